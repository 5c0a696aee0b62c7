"""Look at the spectra, with or without a target, and leave samples out by choice."""

from fda_core.ui.screens import explore_details as details
from fda_core.ui.screens.exclusions import show_exclusions
from fda_core.ui.screens.explore import explore_and_plot, show_open_tab
from fda_core.ui.screens.explore_selection import show_selection
from fda_core.ui.screens.lab_samples import show_lab_samples
from fda_core.ui.server.visitor import current_project
from fda_core.ui.widgets.navigation import heading, link, next_screen

next_step = heading("Explore", "Which spectra are unusual? Click a point, or draw round several.")
opened = current_project()
if screen := explore_and_plot(opened):
    with next_step:
        if opened.project.targets:
            link("compare", "Skip to Compare", None)
        next_screen("basis", "Next: Basis")
    tabs = {
        "Selected": lambda: show_selection(screen),
        "All samples": lambda: details.show_all_samples(screen),
        "Loadings": lambda: details.show_loadings(screen),
        "Classes": lambda: details.show_classes(screen),
        "Replicates": lambda: details.show_replicates(screen),
        "Target": lambda: details.show_target(screen),
        "For the lab": lambda: show_lab_samples(opened),
    }
    show_open_tab(opened, tabs)
show_exclusions(opened)
