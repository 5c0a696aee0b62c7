"""Judge the methods against PCR and PLSR, on the same folds and validation set."""

from fda_core.ui.screens.baselines import baseline_panel
from fda_core.ui.screens.comparison import choose_methods, run_and_show
from fda_core.ui.server.visitor import current_project
from fda_core.ui.widgets.navigation import heading

next_step = heading("Compare", "Which model to keep, and what error to expect.")
opened = current_project()
with next_step:
    choose_methods(opened.project)
run_and_show(opened, next_step)
if not opened.project.typed_recipe.as_classes:
    baseline_panel(opened)
