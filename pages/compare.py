"""Judge the methods against PCR and PLSR, on the same folds and validation set."""

from fda_core.project.runs import ComparisonRun, PermutationRun
from fda_core.ui.screens.comparison import choose_methods, run_and_show
from fda_core.ui.screens.permutation import show_permutation_test
from fda_core.ui.screens.pls_view import show_pls_view
from fda_core.ui.server.visitor import current_project
from fda_core.ui.widgets.navigation import heading

next_step = heading("Compare", "Which model to keep, and what error to expect.")
opened = current_project()
with next_step:
    choose_methods(opened.project)
run_and_show(opened, next_step)
if any(opened.project.results.latest_of_kind(run.kind) for run in (ComparisonRun, PermutationRun)):
    show_pls_view(opened)
    show_permutation_test(opened)
