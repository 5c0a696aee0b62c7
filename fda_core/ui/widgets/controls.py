"""Widgets whose values live outside Streamlit: in the recipe, or in a view. They outlive page changes and reloads."""

import math
import secrets
from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any, NamedTuple, TypeAlias, TypeVar

import streamlit as st

from fda_core._base.errors import DataError
from fda_core._base.typed import typed_number
from fda_core.methods.settings import Amount, Choice, Count, Setting, Share
from fda_core.project.project import Project
from fda_core.ui.widgets.download_guard import show_field_error

Widget: TypeAlias = Callable[..., Any]
Value = TypeVar("Value")
NUMBER_OPTIONS = ("value", "min_value", "max_value", "step", "format")  # those that a text field lacks


class _Typed(NamedTuple):
    """What the user last typed in a field, while the field stands for this value."""

    text: str
    value: object
    problem: str = ""  # why the text was refused, which left the value as it was


def _default(widget: Widget, value: object, options: dict[str, Any]) -> dict[str, Any]:
    """The argument under which this widget takes the value that it starts with."""
    parameters = signature(widget).parameters
    if "index" in parameters:
        choices = list(options["options"])
        return {"index": choices.index(value)} if value in choices else {}
    return {"default" if "default" in parameters else "value": value}


def _key_for(name: str, shown: object, options: dict[str, Any]) -> str:
    """A widget whose value was changed from elsewhere gets a new key, and so becomes another widget.

    A message that left the browser before it heard of the change still holds the old value. Under the old key, that
    would be taken for the user's own change. The browser knows a choice by its text, so the same goes for a new text.
    """
    keys = st.session_state.setdefault("control_keys", {})
    key = keys.get(name, name)
    has_text = "format_func" in options and shown in list(options["options"])
    text = options["format_func"](shown) if has_text else None
    last_drawn = st.session_state.setdefault("control_texts", {})
    shown_before, text_before = last_drawn.get(name, (shown, text))
    last_drawn[name] = shown, text
    is_reworded = shown == shown_before and text != text_before
    if key in st.session_state and (st.session_state[key] != shown or is_reworded):
        key = keys[name] = f"{name}--{secrets.token_hex(4)}"
    return key


def control(
    widget: Widget, label: str, shown: Value, store: Callable[[Any], object], /, *, key: str, **options: Any
) -> Value:
    """A Streamlit widget that shows a value, and calls `store` when the user changes it. Drawing stores nothing.

    For a widget that may be emptied, pass ``value=None`` or ``index=None``, as Streamlit asks.

    Text that `store` refuses with a `DataError` stays in its field, above the reason, and stops the downloads. A
    `st.number_input` for fractions is drawn as such a field, since the browser's own would take 10,4 for 104.
    """
    if widget == st.text_input:
        _typed_field(label, shown, str(shown or ""), str, store, key, options)
    elif widget == st.number_input and _takes_fractions(shown, options):
        text = "" if shown is None else f"{shown:.15g}"
        others = {name: option for name, option in options.items() if name not in NUMBER_OPTIONS}
        _typed_field(label, shown, text, partial(_number_within, options), store, key, others)
    else:
        _draw(widget, label, shown, store, key, options)
    return shown


def _takes_fractions(shown: object, options: dict[str, Any]) -> bool:
    return any(isinstance(each, float) for each in (shown, *map(options.get, NUMBER_OPTIONS)))


def _number_within(options: dict[str, Any], text: str) -> float | None:
    """Read a number as `st.number_input` with these options would allow it."""
    if not text.strip() and "value" in options:
        return None
    number = typed_number(text)
    low, high = options.get("min_value", -math.inf), options.get("max_value", math.inf)
    if not low <= number <= high:
        allowed = f"at least {low:g}" if number < low else f"at most {high:g}"
        raise DataError(f"This must be {allowed}, but it is {number:g}.")
    return number


def _typed_field(
    label: str,
    shown: object,
    text: str,
    read: Callable[[str], object],
    store: Callable[[Any], object],
    key: str,
    options: dict[str, Any],
) -> None:
    """Draw a text field for the value `shown`, which is written as `text` unless the user wrote it otherwise."""
    fields: dict[str, _Typed] = st.session_state.setdefault("typed_fields", {})

    def take(entered: str) -> None:
        try:
            value = read(entered)
            store(value)
            fields[key] = _Typed(entered, value)
        except DataError as error:
            fields[key] = _Typed(entered, shown, error.worded_for("screen"))

    if key not in fields or fields[key].value != shown or options.get("disabled"):
        fields[key] = _Typed(text, shown)
    with st.container(width=options.get("width", "stretch")):
        _draw(st.text_input, label, fields[key].text, take, key, options)
        if fields[key].problem:
            show_field_error(label, fields[key].problem)


def _draw(
    widget: Widget, label: str, shown: object, store: Callable[[Any], object], key: str, options: dict[str, Any]
) -> None:
    name, key = key, _key_for(key, shown, options)

    def take_change() -> None:
        # Streamlit calls back for a widget that is gone too, if a late message still holds it.
        if key == st.session_state["control_keys"].get(name, name):
            store(st.session_state[key])

    # The browser hears of a set value in one run only. A widget that it draws later (in a closed popover, or while
    # its code is still loading) starts from its default and reports that back, so the default is the value too.
    can_be_emptied = "value" in options or "index" in options  # whose default has to stay None
    if key not in st.session_state or (can_be_emptied and shown is not None):
        st.session_state[key] = shown
    elif not can_be_emptied:
        options |= _default(widget, shown, options)
    widget(label, key=key, on_change=take_change, **options)


def view_control(widget: Widget, label: str, view: object, name: str, /, **options: Any) -> Any:
    """A `control` for one field of a view."""
    return control(widget, label, getattr(view, name), partial(setattr, view, name), key=name, **options)


def recipe_control(widget: Widget, label: str, project: Project, name: str, /, **options: Any) -> Any:
    """A `control` for one choice of the project's recipe. Its limits widen to hold a choice that was made elsewhere."""
    shown = getattr(project.recipe, name)
    return control(
        widget, label, shown, lambda value: project.edit(**{name: value}), key=name, **holding(shown, options)
    )


def holding(value: Any, options: dict[str, Any]) -> dict[str, Any]:
    """A widget's options, widened so that it can show this value."""
    if value is None:
        return options
    if "options" in options and value not in options["options"]:
        return options | {"options": [*options["options"], value]}
    if "min_value" in options and "max_value" in options:
        return options | {"min_value": min(options["min_value"], value), "max_value": max(options["max_value"], value)}
    return options


def setting_control(project: Project, method: str, setting: Setting) -> None:
    """A `control` for a setting that a method declares."""

    def store(value: object) -> None:
        project.recipe = project.recipe.with_setting(method, setting.name, value, project.typed_recipe.as_classes)

    default = project.typed_recipe.known_methods[method]().get_params()[setting.name]
    shown = project.recipe.settings.get(method, {}).get(setting.name, default)
    common: dict[str, Any] = {"key": f"{method}_{setting.name}", "help": setting.help or None}
    match setting:
        case Count():
            limits = holding(shown, {"min_value": setting.low, "max_value": setting.high})
            if setting.empty:
                limits |= {"value": None, "placeholder": setting.empty}
            control(st.number_input, setting.label, shown, store, **limits, **common)
        case Amount():
            limits = {"min_value": 0.0, "step": setting.step, "value": None, "placeholder": setting.empty}
            amount = None if shown is None else float(shown)
            control(st.number_input, setting.label, amount, store, **limits, **common)
        case Share():
            percent = round(100.0 * shown, 10)
            limits = holding(percent, {"min_value": 1.0, "max_value": 100.0})
            control(st.number_input, setting.label, percent, lambda value: store(value / 100), **limits, **common)
        case Choice():
            labels = setting.options
            control(st.radio, setting.label, shown, store, options=list(labels), format_func=labels.get, **common)
