"""The exercise: a student's own data, questions on it, and a report to hand in."""

from fda_core.ui.screens.exercise import ExerciseView, ask_for_name, show_sheet
from fda_core.ui.server.visitor import current_workspace
from fda_core.ui.widgets.navigation import heading

next_step = heading("Exercise", "Find the fault, and make a calibration that can be trusted.")
workspace = current_workspace()
if workspace.views.get(ExerciseView).name:
    show_sheet(workspace, next_step)
else:
    ask_for_name(workspace)
