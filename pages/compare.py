"""The Compare screen."""

from fda_core.ui.navigation import heading

heading("Compare", "")
