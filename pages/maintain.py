"""Move a calibration to another instrument, or add samples and fit it again."""

from fda_core.ui.screens.transfer import show_transfer
from fda_core.ui.screens.update import show_update
from fda_core.ui.server.visitor import current_project, current_workspace
from fda_core.ui.widgets.question import choose_question, frame

QUESTIONS = {"instrument": "I have a new instrument", "samples": "I have more samples"}

places = frame("Maintain", "Keep a calibration working when things change.")
workspace = current_workspace()
opened = current_project()

if choose_question(places, QUESTIONS, "instrument") == "instrument":
    show_transfer(places, workspace, opened)
else:
    show_update(places, workspace, opened)
