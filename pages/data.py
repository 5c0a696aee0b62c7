"""The Data screen."""

from fda_core.ui.navigation import heading

heading("Data", "")
