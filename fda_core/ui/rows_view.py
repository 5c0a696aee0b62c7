"""The controls for the target, the groups, the split, and the samples that are left out."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import streamlit as st

from fda_core.spectra import Spectra
from fda_core.ui.dataset import Dataset
from fda_core.ui.settings import COLUMN, RowSettings
from fda_core.ui.text import counted, literal
from fda_core.ui.widgets import bound
from fda_core.validation import Study
from fda_core.validation.partition import NO_SPLIT
from fda_core.validation.splits import RULES

SPLIT_TEXTS = {
    "random": "Random, stratified by the target",
    "kennard-stone": "Kennard-Stone",
    "spxy": "SPXY",
    "last": "The last rows",
    NO_SPLIT: "None: cross-validation only",
}
SPLIT_HELP = (
    "Test rows take no part in any choice; they only give the final error. Kennard-Stone trains on the most varied "
    "spectra, and SPXY on the most varied spectra and targets. Every rule keeps a group on one side."
)
GROUPS_HELP = (
    "A column whose equal values mark rows that belong together, such as repeated scans of one sample. They are held "
    "out together; otherwise the error would look better than it is."
)
LISTED = 40


def _split_text(split: str) -> str:
    return (
        f"From the column “{split.removeprefix(COLUMN)}”" if split.startswith(COLUMN) else SPLIT_TEXTS.get(split, split)
    )


def choose_rows(dataset: Dataset, rows: RowSettings) -> None:
    def regrouped() -> None:
        if rows.average:
            rows.exclusions.clear()  # they named means that no longer exist
        rows.average &= rows.groups is not None

    def group_text(name: str | None) -> str:
        likely = " (looks like replicates)" * (name in dataset.likely_groups)
        return "None: each row is its own sample" if name is None else f"{name}{likely}"

    target, groups, split, more = st.columns([3, 4, 4, 1.7], vertical_alignment="bottom")
    with target:
        bound(st.selectbox, "What to predict", rows, "target", options=dataset.targets, placeholder="No numeric column")
    with groups:
        columns = [None, *dict.fromkeys([*dataset.likely_groups, *dataset.spectra.samples])]
        texts: dict[str, Any] = {"format_func": group_text, "placeholder": group_text(None), "help": GROUPS_HELP}
        bound(st.selectbox, "Groups of replicates", rows, "groups", then=regrouped, options=columns, **texts)
    with split:
        splits = [*(COLUMN + name for name in dataset.split_columns), *RULES, NO_SPLIT]
        bound(st.selectbox, "Test rows", rows, "split", options=splits, format_func=_split_text, help=SPLIT_HELP)
    with more, st.popover("More", width="stretch"):
        limits: dict[str, Any] = {
            "min_value": 5,
            "max_value": 50,
            "step": 5,
            "format": "%d%%",
            "disabled": rows.split not in RULES,
        }
        bound(st.slider, "Share of test rows, under a rule", rows, "test_percent", **limits)
        bound(st.number_input, "Cross-validation folds", rows, "folds", min_value=2, max_value=20)
        bound(st.number_input, "Random seed of the split and the folds", rows, "seed", min_value=0, max_value=9999)
    if rows.groups is not None:
        meaning = "One mean spectrum for each group. Changing this puts back any samples that were left out."
        bound(st.toggle, "Average each group's spectra", rows, "average", then=rows.exclusions.clear, help=meaning)


def rows_summary(study: Study) -> str:
    rows = study.rows
    test = f"{counted(len(rows.test), 'test row')}, from {rows.description}" if len(rows.test) else "no test rows"
    return literal(f"{counted(len(rows.train), 'training row')} in {study.fold.max() + 1} folds, and {test}.")


def leave_out(rows: RowSettings, samples: Iterable[object]) -> None:
    if new := tuple(str(sample) for sample in samples if str(sample) not in rows.excluded):
        rows.exclusions.append(new)


def show_exclusions(rows: RowSettings) -> None:
    """The samples that were left out by hand, with the means to put them back."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if excluded := rows.excluded:
            names = ", ".join(excluded[:LISTED]) + " …" * (len(excluded) > LISTED)
            st.markdown(f"**{counted(len(excluded), 'sample')} left out:** {literal(names)}", width="stretch")
            st.button("Undo", key="undo_exclusion", icon=":material/undo:", on_click=_undo, args=(rows,))
            st.button("Put all back", key="clear_exclusions", on_click=rows.exclusions.clear)


def _undo(rows: RowSettings) -> None:
    del rows.exclusions[-1:]


def offer_to_leave_out_gaps(spectra: Spectra, rows: RowSettings) -> None:
    """Spectra with a missing or infinite point cannot be analysed."""
    ids = spectra.samples.index[~np.isfinite(spectra.values).all(axis=1)].astype(str)
    if len(ids) == len(spectra):
        st.caption("Every spectrum has such a point. Correct the first or last column of the spectrum to avoid it.")
    elif broken := [sample for sample in ids if sample not in rows.excluded]:
        text = f"Leave out {counted(len(broken), 'spectrum', 'spectra')} with missing points"
        st.button(text, key="leave_out_gaps", type="primary", on_click=leave_out, args=(rows, broken))
