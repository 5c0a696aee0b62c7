"""Test a calibration on new samples or chart its drift, and correct it if they call for that."""

from fda_core.ui.screens.checking import CANNOT_CHECK, QUESTIONS, show_checks
from fda_core.ui.screens.in_use import choose_numbers
from fda_core.ui.server.visitor import current_project, current_workspace
from fda_core.ui.widgets.outputs import downloads_marked
from fda_core.ui.widgets.question import choose_question, frame

places = frame("Check", "Whether a calibration still holds.")
workspace = current_workspace()
opened = current_project()

if chosen := choose_numbers(places, workspace, opened, CANNOT_CHECK, ("predict", "Go to Predict")):
    with downloads_marked(is_current=chosen.is_current):
        show_checks(places, workspace, opened, chosen)
else:
    choose_question(places, QUESTIONS, "validation")
