"""What was understood about an upload, and the form that corrects it."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from fda_core._base.errors import DataError
from fda_core._base.typed import typed_number
from fda_core._base.wording import FIELD_LABELS, RANGE_LABELS, VALUE_LABELS
from fda_core.io import CHOICES, Reading, ReadOptions
from fda_core.notes.phrases import listed, spectra_count
from fda_core.plots.style import band_text
from fda_core.spectra import Spectra
from fda_core.spectra.quantity import Quantity
from fda_core.ui.widgets.text import literal, show_error, show_notes

ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "shift_jis", "gb18030")


def option_text(value: object) -> str:
    if value in CHOICES["quantity"]:
        return Quantity(str(value)).words
    return VALUE_LABELS.get(str(value), str(value))


def reading_facts(spectra: Spectra, reading: Reading | None) -> str:
    """Say in Markdown what the spectra are, and how their file is laid out if there is one."""
    ends = band_text((spectra.wavelengths[0], spectra.wavelengths[-1]), spectra.unit)
    facts = [
        f"{spectra_count(len(spectra))} of {len(spectra.wavelengths):,} points",
        "no axis in the file" if reading and not reading.has_axis else ends,
        spectra.quantity and spectra.quantity.words,
    ]
    if reading:
        facts += [reading.format, reading.orientation and option_text(reading.orientation), reading.part]
    return literal(" · ".join(filter(None, facts)))


def show_reading(reading: Reading, name: str) -> None:
    others = listed([column.name for column in reading.columns], 12)
    st.success(
        f"**{literal(name)}**: {reading_facts(reading.spectra, reading)}  \nOther columns: {literal(others or 'none')}",
        icon=":material/check_circle:",
    )
    show_notes(reading.notices)
    unmatched = {
        "Spectra with no reference value": reading.spectra_without_reference,
        "Reference values with no spectrum": reading.references_without_spectrum,
    }
    if reading.columns or reading.left_out or any(unmatched.values()):
        with st.expander("The other columns, and anything left out"):
            show_columns(reading)
            for title, entries in unmatched.items():
                if entries:
                    st.dataframe(pd.DataFrame({title: entries}), hide_index=True)


def show_columns(reading: Reading) -> None:
    """List the columns beside the spectra, and what of the files was not used."""
    if reading.columns:
        st.dataframe(_column_table(reading), hide_index=True)
    if reading.left_out:
        st.dataframe(pd.DataFrame({"Left out": reading.left_out}), hide_index=True)


def show_reading_in_brief(reading: Reading, name: str) -> None:
    spectra = reading.spectra
    ends = band_text((spectra.wavelengths[0], spectra.wavelengths[-1]), spectra.unit)
    about = f"has {spectra_count(len(spectra))}, {ends if reading.has_axis else 'with no axis'}."
    st.caption(" ".join([f"**{literal(name)}**", *map(literal, [about, *reading.notices])]))


def _column_table(reading: Reading) -> pd.DataFrame:
    rows = [
        (
            column.name,
            "numbers" if column.numeric else "text",
            column.missing,
            column.made_missing,
            ", ".join(column.examples),
        )
        for column in reading.columns
    ]
    return pd.DataFrame(rows, columns=["Column", "Holds", "Missing", "Of which were text", "Examples"])


class _OptionFields:
    """Widgets for the fields of `ReadOptions`. An empty one leaves the choice to the reader, and shows its guess."""

    def __init__(self, key: str, options: ReadOptions, reading: Reading | None) -> None:
        self.key = key
        self.options = options
        self.reading = reading
        self.values: dict[str, Any] = {}
        self.mistyped: DataError | None = None

    def _guess(self, name: str) -> Any:
        if self.reading is None:
            return None
        holder = self.reading.spectra if name in ("unit", "quantity") else self.reading
        return vars(holder).get(name)

    def choice(self, name: str, choices: tuple[str, ...] | None = None) -> None:
        """Draw the drop-down list for the option `name`. With `choices` of its own, it also takes what is typed."""
        value, guess = getattr(self.options, name), self._guess(name)
        offered = list(CHOICES[name] if choices is None else choices)
        if value is not None and value not in offered:
            offered.append(value)
        self.values[name] = st.selectbox(
            FIELD_LABELS[name],
            [None, *offered],
            0 if value is None else 1 + offered.index(value),
            lambda choice: option_text(choice) if choice is not None else _automatic(guess),
            key=f"{self.key}_{name}",
            placeholder=_automatic(guess),
            accept_new_options=choices is not None,
            help=_named(name) if choices is None else f"{_named(name)} Choose one, or type it.",
        )

    def for_references(self) -> None:
        reading = self.reading
        self.choice("reference_part", ("", *(reading.reference_parts if reading else ())))
        self.choice("join")
        self.choice("join_column", tuple(column.name for column in reading.columns) if reading else ())

    def number(self, name: str, label: str, value: float | None, guess: object, **options: Any) -> Any:
        key = f"{self.key}_{name}"
        st.session_state.setdefault(key, value)  # a field that starts with a value could never be emptied
        option = _named(name.rstrip("_01"))
        return st.number_input(label, value=None, key=key, placeholder=_automatic(guess), help=option, **options)

    def fraction(self, name: str, label: str, value: float | None, guess: object) -> float | None:
        """A text field, since the browser's field for numbers drops a decimal comma."""
        key = f"{self.key}_{name}"
        st.session_state.setdefault(key, "" if value is None else f"{value:.15g}")
        text = st.text_input(label, key=key, placeholder=_automatic(guess), help=_named(name.rstrip("_01")))
        try:
            return typed_number(text) if text.strip() else None
        except DataError as error:
            self.mistyped = error
            return None

    def pair(self, name: str, guess: Any, field: Callable[..., Any], **options: Any) -> None:
        """One end that is left empty keeps its guess."""
        labels = RANGE_LABELS[name]
        values, guesses = getattr(self.options, name) or (None, None), guess or (None, None)
        ends = [field(f"{name}_{end}", labels[end], values[end], guesses[end], **options) for end in (0, 1)]
        filled = tuple(guessed if end is None else end for end, guessed in zip(ends, guesses, strict=True))
        self.values[name] = None if ends == [None, None] else filled


def _named(option: str) -> str:
    return f"Python calls this `{option}`."


def _automatic(guess: object) -> str:
    return "automatic" if guess is None else f"automatic: {option_text(guess)}"


def correction_form(key: str, options: ReadOptions, reading: Reading | None, *, test_set: bool) -> ReadOptions | None:
    """The corrected options, once they are submitted."""
    fields = _OptionFields(key, options, reading)
    parts = reading.parts if reading else ()
    headings = tuple(column.name for column in reading.columns) if reading else ()
    with st.form(f"{key}_corrections", border=False):
        text, layout, axis, references = st.columns(4)
        with text:
            fields.choice("part", parts)
            fields.choice("delimiter")
            fields.choice("decimal")
            fields.choice("encoding", ENCODINGS)
        with layout:
            fields.choice("orientation")
            guess = reading and reading.header_row
            fields.values["header_row"] = fields.number(
                "header_row", f"{FIELD_LABELS['header_row']} (0 for none)", options.header_row, guess, min_value=0
            )
            fields.pair("spectrum_columns", reading and reading.spectrum_columns, fields.number, min_value=1)
        with axis:
            fields.choice("unit")
            fields.pair("axis_ends", None, fields.fraction)
            fields.choice("quantity")
            fields.choice("id_column", ("", *headings))
        with references:
            fields.for_references()
            if test_set:
                fields.choice("test_part", parts)
        if not st.form_submit_button("Read again", type="primary"):
            return None
    try:
        if fields.mistyped:
            raise fields.mistyped
        if any(isinstance(value, tuple) and None in value for value in fields.values.values()):
            raise DataError("A range has only one end. Give both its first and its last value, or neither.")
        return ReadOptions(**fields.values, pairs=options.pairs, skip_unreadable=options.skip_unreadable)
    except DataError as error:
        show_error(error)
        return None


def reference_form(key: str, options: ReadOptions, reading: Reading | None) -> ReadOptions | None:
    """As `correction_form`, for reference values that come without spectra."""
    fields = _OptionFields(key, options, reading)
    with st.form(f"{key}_corrections", border=False):
        with st.container(horizontal=True):
            fields.for_references()
            fields.choice("decimal")
            fields.choice("encoding", ENCODINGS)
        is_submitted = st.form_submit_button("Read again", type="primary")
    return ReadOptions(**fields.values, pairs=options.pairs) if is_submitted else None
