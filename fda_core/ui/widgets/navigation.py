"""The menu of screens, links between them, and the frame that they share."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import streamlit as st
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.routing import Route

from fda_core.ui.server.streamlit_internals import Container


class Screen(NamedTuple):
    """A screen of the app. The stem of `file`, under pages/, is its name and address; `icon` is a Material symbol."""

    file: str
    title: str
    icon: str | None = None
    question: str = ""  # that a lesson answers

    @property
    def name(self) -> str:
        return Path(self.file).stem


def navigate(
    folder: Path,
    sections: Mapping[str, Sequence[Screen]],
    lessons: Sequence[Screen],
    exercise: Screen,
    start: str | None = None,
) -> Any:
    """Show the menu, and give the page that was asked for. The front page is `start`, or else the first screen.

    The `lessons` and the `exercise` have addresses, but no entries in the menu.
    """
    unlisted = [*lessons, exercise]

    def page(screen: Screen) -> Any:
        icon = screen.icon and f":material/{screen.icon}:"
        visibility: Any = "hidden" if screen in unlisted else "visible"
        return st.Page(folder / screen.file, title=screen.title, icon=icon, visibility=visibility)

    pages = {screen.name: page(screen) for screens in (*sections.values(), unlisted) for screen in screens}
    menu = {section: [pages[screen.name] for screen in screens] for section, screens in sections.items()}
    # Streamlit's default page has no address but "/", so a hidden page there passes the visitor on.
    first = pages[start] if start else next(iter(pages.values()))
    front = st.Page(
        lambda: st.switch_page(first), title="FDA Core", url_path="front", default=True, visibility="hidden"
    )
    next(iter(menu.values())).extend([front, *(pages[screen.name] for screen in unlisted)])
    chosen = st.navigation(menu, expanded=True)
    st.session_state["screens"] = pages
    st.session_state["lessons"] = lessons
    st.session_state["screen"] = chosen.url_path
    return chosen


def folder_redirects(screens: Sequence[Screen]) -> list[Route]:
    """A screen's address is its name alone. Under its folder's name, the page would look for its scripts there."""

    def redirect(request: Request) -> RedirectResponse:
        query = f"?{request.url.query}" if request.url.query else ""
        return RedirectResponse(f"../{quote(request.path_params['name'], safe='')}{query}")

    folders = {Path(screen.file).parent.name for screen in screens}
    return [Route(f"/{folder}/{{name}}", redirect) for folder in sorted(folders) if folder]


def current_screen() -> str:
    return str(st.session_state["screen"])


def all_lessons() -> list[Screen]:
    return list(st.session_state["lessons"])


def link(
    name: str, label: str, icon: str | None = "arrow_forward", parameters: Mapping[str, str] | None = None
) -> None:
    """A link to the screen of this name, if there is one."""
    if page := st.session_state["screens"].get(name):
        st.page_link(page, label=label, icon=icon and f":material/{icon}:", query_params=dict(parameters or {}))


def open_screen(name: str, parameters: Mapping[str, str] | None = None) -> None:
    st.switch_page(st.session_state["screens"][name], query_params=dict(parameters or {}))


def heading(title: str, purpose: str) -> Container:
    """Draw a screen's top line. Return the place at its right for the next step, which is then always in view."""
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        st.title(title, anchor=False, width="content")
        st.caption(purpose)
        return st.container(horizontal=True, vertical_alignment="center", width="content", key="next_step")


def answer() -> Container:
    """Return the place for what a screen is there to show. It must fit a window of 1280 x 720 without scrolling."""
    return st.container(key="answer")


def next_screen(name: str, label: str) -> None:
    """Draw a main button that opens another screen."""
    if st.button(label, key=f"go_to_{name}", type="primary", icon=":material/arrow_forward:", icon_position="right"):
        open_screen(name)
