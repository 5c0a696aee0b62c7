"""Users' text on a page.

Streamlit reads nearly every label and message as Markdown, which would fetch images and make links. Pass anything
that may hold a file name, a column name or a sample id through `literal`. Tables made with `st.dataframe` and the
options of `st.selectbox` and `st.multiselect` are safe as they are.
"""

import re
from collections.abc import Iterable

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.notes import Note

_HARMLESS = re.compile(r"[+=/-]|(?:[\w,.;%'\"()?!“”…·–°⁻±√−]|(?<=\w)[-+/=](?=\w)|^-(?=\d))+:?")


def code(text: object) -> str:
    """The text as a Markdown code span, inside which nothing is interpreted."""
    words = " ".join(str(text).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", words)), default=0))
    return f"{fence} {words} {fence}"


def literal(text: object) -> str:
    """Markdown that shows the text as it is. Ordinary words stay in ordinary type; any other becomes a code span.

    A note or an error gives the advice that suits a screen.
    """
    if isinstance(text, Note | DataError):
        text = text.worded_for("screen")
    words = [
        word.replace("_", r"\_") if _HARMLESS.fullmatch(word) and "www." not in word.lower() else code(word)
        for word in str(text).split()
    ]
    return re.sub(r"^(\d+(?=[.)])|(?=[+-]))(?=. |.$)", r"\1\\", " ".join(words))  # not the start of a list


def with_bold_lead(text: object) -> str:
    """The text as `literal` gives it, with its first sentence in bold."""
    words = text.worded_for("screen") if isinstance(text, Note) else str(text)
    lead, *rest = re.split(r"(?<=[.?]) ", words, maxsplit=1)
    return " ".join([f"**{literal(lead)}**", *map(literal, rest)])


def bullets(sentences: Iterable[object]) -> str:
    lines = [literal(each) for each in sentences]
    return lines[0] if len(lines) == 1 else "\n".join(f"- {line}" for line in lines)


def show_error(problem: object) -> None:
    st.error(literal(problem), icon=":material/error:")


def show_notes(sentences: Iterable[object], *, warning: bool = False) -> None:
    """One box for all the sentences, or nothing where there are none."""
    text = bullets(sentences)
    if text and warning:
        st.warning(text, icon=":material/warning:")
    elif text:
        st.info(text, icon=":material/info:")
