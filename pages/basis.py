"""The Basis screen."""

from fda_core.ui.navigation import heading

heading("Basis", "")
