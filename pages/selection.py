"""The Selection screen."""

from fda_core.ui.navigation import heading

heading("Selection", "")
