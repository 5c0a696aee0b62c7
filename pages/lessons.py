"""Choose a lesson."""

from fda_core.ui.screens.exercise import offer_exercise
from fda_core.ui.widgets.lesson import show_lessons, start_lessons
from fda_core.ui.widgets.navigation import heading

with heading("Lessons", "Each is one experiment with a few controls. None needs or changes your data."):
    start_lessons()
show_lessons()
offer_exercise()
