"""The dashboard: ``streamlit run app.py``."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from fda_core.ui.screens import shell
from fda_core.ui.server.start_up import STARTING_FILE, warm_up
from fda_core.ui.server.visitor import VisitorCookie
from fda_core.ui.widgets.navigation import Screen, folder_redirects, navigate

PAGES = Path(__file__).parent / "pages"
SCREENS = {
    "Build": [
        Screen("data.py", "Data", "table_chart"),
        Screen("explore.py", "Explore", "scatter_plot"),
        Screen("basis.py", "Basis", "ssid_chart"),
        Screen("selection.py", "Selection", "filter_alt"),
        Screen("compare.py", "Compare", "leaderboard"),
    ],
    "Use": [
        Screen("predict.py", "Predict", "science"),
        Screen("check.py", "Check", "verified"),
        Screen("maintain.py", "Maintain", "build"),
    ],
    "Learn": [Screen("lessons.py", "Lessons", "school")],
}
LESSONS = [
    Screen("lessons/spectrum.py", "Beer's law and scatter", question="What is a spectrum made of?"),
    Screen("lessons/components.py", "Principal components", question="What do principal components find?"),
    Screen("lessons/pls.py", "PLS components", question="How many components does PLS need?"),
    Screen("lessons/outliers.py", "Outliers and the domain", question="What makes a sample an outlier?"),
    Screen("lessons/smoothing.py", "Spectra as functions", question="How many B-splines does a spectrum need?"),
    Screen("lessons/ranges.py", "Wavelength ranges", question="Which wavelengths does a coefficient read?"),
    Screen(
        "lessons/information.py",
        "Mutual information",
        question="What does mutual information see that correlation misses?",
    ),
    Screen("lessons/kernels.py", "Gaussian kernels", question="Can a basis fit itself to the spectra?"),
    Screen("lessons/delta.py", "The Delta Test", question="How much noise is there, before any model is fitted?"),
    Screen("lessons/leaks.py", "Fooling yourself", question="How can you fool yourself about an error?"),
    Screen("lessons/papers.py", "The papers, rerun", question="Do the papers' results hold when we rerun them?"),
]
EXERCISE = Screen("exercise.py", "Exercise")


def main() -> None:
    # An emoji, because a Material icon here would be fetched from the internet.
    st.set_page_config(page_icon="🌈", layout="wide", initial_sidebar_state=230)
    shell.show(navigate(PAGES, SCREENS, LESSONS, EXERCISE, "predict" if STARTING_FILE.name else None))
    warm_up()


# With a callable, Streamlit does not make its own menu from pages/, and a link to any screen works on a cold server.
app = st.App(main, routes=folder_redirects(LESSONS), middleware=[Middleware(VisitorCookie)])
