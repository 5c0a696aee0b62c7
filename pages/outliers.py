"""The Outliers screen."""

from fda_core.ui.navigation import heading

heading("Outliers", "")
