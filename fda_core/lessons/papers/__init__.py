"""The two papers' protocols, rerun on any study. `published` holds what the papers report, and nothing else does."""
