"""The advice on errors against reference values, which a validation and a control chart both give."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fda_core._base.arrays import Ints, Mask
from fda_core.calibration.advice import Remedy
from fda_core.calibration.number import Calibration
from fda_core.calibration.validation import Estimate
from fda_core.notes import Note
from fda_core.notes import validation as notes
from fda_core.routine.changes import SLIP
from fda_core.routine.following import refitted
from fda_core.routine.remedy import Need, fails, find_need, need_as_filed
from fda_core.routine.validation_statistics import Pairs
from fda_core.spectra import Spectra


class Advice(NamedTuple):
    remedy: Remedy
    words: Note
    correct: Callable[[], Calibration] | None = None
    assumes_order: bool = False  # it holds only if the file is in the order of the runs


def advise(
    calibration: Calibration,
    pairs: Pairs,
    expected: Estimate | None,
    turns: Ints | None,
    spectra_of: Callable[[Mask], Spectra],
    target: str,
    groups: str | None,
) -> Advice | None:
    """Say what the errors call for. None if nothing is wrong with them, and nothing has been.

    The predictions are not raised to zero, since a correction is fitted to those below it too. Without `turns`, where
    the order of the file changes the advice, it gives both. `spectra_of` gives those behind some of the pairs.
    """
    display, target_range = calibration.display, calibration.target_range
    shown = replace(pairs, predicted=calibration.predictor.scale.bounded(pairs.predicted))
    fail = partial(fails, shown, expected, target_range)
    has_failed = fail(np.ones(len(pairs.reference), dtype=bool))

    def bias_of(need: Need) -> str:
        return display.with_unit(display.error(need.bias))

    def advice_on_scatter(rows: Mask) -> Advice:
        sizes = np.abs(shown.errors) * rows
        is_worst = pairs.sample_ids == pairs.sample_ids[sizes.argmax()]
        if expected and sizes.max() > SLIP * expected.value and not fail(rows & ~is_worst):
            return Advice("repeat", notes.one_sample_to_repeat(str(spectra_of(is_worst).samples.index[0])))
        return Advice("new samples", notes.new_samples_called_for())

    def advice_on(need: Need) -> Advice | None:
        errors, has_changed = need.errors_of(pairs), not need.is_current.all()
        if need.remedy != "none":
            words = notes.correction_called_for(need.remedy, bias_of(need), len(errors), has_changed)
            correct = partial(refitted, calibration, need.remedy, spectra_of(need.rows), errors, target, groups)
            return Advice(need.remedy, words, correct)
        if has_failed and fail(need.is_current):
            return advice_on_scatter(need.is_current)
        return Advice("none", notes.errors_have_ended(len(errors))) if has_changed else None

    in_any_order = find_need(pairs, expected, target_range, turns)
    as_filed = need_as_filed(pairs, expected, target_range, in_any_order) if turns is None else None
    advice = advice_on(as_filed or in_any_order)
    if not (advice and as_filed):
        return advice
    bias_of_all = None if in_any_order.remedy == "none" else bias_of(in_any_order)
    return advice._replace(words=notes.if_in_file_order(str(advice.words), bias_of_all), assumes_order=True)
