"""The control chart of one target."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.checks import require_name
from fda_core._base.display import Display
from fda_core._base.errors import DataError
from fda_core.calibration.advice import BIAS, Advised, Remedy
from fda_core.calibration.base import BaseCalibration
from fda_core.calibration.number import Calibration
from fda_core.calibration.several import Calibrations, of_numbers
from fda_core.calibration.validation import Estimate
from fda_core.notes import Note
from fda_core.notes import control_chart as notes
from fda_core.routine.advice import advise
from fda_core.routine.changes import level_of, since_last_step
from fda_core.routine.control_chart.advice import ACTION, LATEST_SPECTRA, WARNING, Finding, find_remedy, signals
from fda_core.routine.control_chart.baseline import baseline_of
from fda_core.routine.control_chart.runs import number_samples, rows_of_check_sample, runs_of
from fda_core.routine.following import shifted
from fda_core.routine.order import FEWEST_BASELINE, FILE_ORDER, RUN_ORDER, are_stable, order_of
from fda_core.routine.remedy import BIAS_THAT_MATTERS
from fda_core.routine.validation_statistics import Pairs
from fda_core.samples.columns import reference_column, target_values
from fda_core.samples.grouping import replicate_column
from fda_core.samples.groups import group_means, renumbered
from fda_core.samples.names import Exclusions, as_names, rows_named
from fda_core.spectra import Spectra
from fda_core.spectra.spectra import require_spectra


class NothingToChart(DataError):
    """The spectra have neither reference values of the target, nor samples that come back."""


@dataclass(frozen=True, eq=False, repr=False)
class ControlChart(Advised):
    """Check samples in the order that they were run. Make one with `control_chart`.

    Attributes
    ----------
    table : DataFrame
        One row a run, by sample id: `when`, `prediction`, what was `expected`, their `difference`, whether it is a
        `spectral_outlier`, and the rules that it breaks as `signal`.
    warning, action : float
        The limits on the difference, each way.
    is_stable : bool
        Whether the same samples were run again and again. Each is then expected to give what it gave at first.
    samples : int
        The different samples on the chart.
    remedy : str
        "none", "repeat", "bias correction", "slope and bias correction", "transfer", "new samples" or "service".
        `corrected` makes the correction.
    advice : Note
        That in words, with its reason.
    notes : tuple of Note
        Where the limits come from, what gave the order, and what was left out.

    Examples
    --------
    >>> from fda_core import calibrate, control_chart, load_example
    >>> meat = load_example("tecator")
    >>> chart = control_chart(calibrate(meat[:172], "fat", "plsr", "snv"), meat[172:])
    >>> round(chart.action / chart.warning, 1), list(chart.table)[:4]
    (1.5, ['when', 'prediction', 'expected', 'difference'])
    """

    display: Display
    order: str
    table: pd.DataFrame
    warning: float
    action: float
    is_stable: bool
    samples: int
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        return f"ControlChart({len(self.table)} runs of {self.display.name!r}, remedy: {self.remedy})"


def _unexplained(calibration: Calibration, X: Floats) -> Floats:
    subspace = calibration.model.domain_in_use.treated.subspaces[0]
    return subspace.distances(subspace.chain.apply(X)).residuals


@dataclass(frozen=True)
class _Runs:
    table: pd.DataFrame  # when, prediction, expected and spectral_outlier
    samples: Ints
    aligned: Floats
    is_corrected_by: Mask  # the calibration's correction was fitted on this run
    scans: Spectra  # in order
    run_of_scan: Ints
    order: str
    is_order_known: bool  # a column gives it, or it was named
    reference_column: str | None
    groups: str | None
    unusable_last: int  # runs after the last one that could be predicted
    notes: list[Note]

    def scans_of(self, runs: Ints) -> Spectra:
        return self.scans[np.isin(self.run_of_scan, runs)]


def written_when(when: pd.Series) -> pd.Series:
    """Dates or run numbers as text, without a time of day where there is none."""
    return when.astype(str).str.removesuffix("+00:00").str.removesuffix(" 00:00:00")


def _runs(
    calibration: Calibration,
    given: Spectra,
    *,
    target: str | None,
    order: str | None,
    date_format: str | None,
    groups: str | None,
    check_sample: str | None,
    left_out: tuple[str, ...],
) -> _Runs:
    """The mean of each run's scans. A spectrum that cannot be predicted is left out."""
    is_wanted = ~rows_named(given, left_out)
    if check_sample is not None:
        is_wanted &= rows_of_check_sample(given, check_sample)
    if not is_wanted.any():
        raise DataError("Every run is left out. Keep some.")
    spectra = given[is_wanted]
    by, rows, when = order_of(spectra, order, date_format)
    if by == FILE_ORDER:
        when = pd.Series(np.flatnonzero(is_wanted) + 1)
    spectra = spectra[rows]
    model = calibration.model
    uncorrected, _, _, reasons, found = model.estimate(spectra, skip_unusable=True)
    predicted = model.corrected(uncorrected)  # not raised to zero, so that a blank can show a drift downwards
    column = target or reference_column(spectra, calibration.target)
    reference = np.full(len(spectra), np.nan) if column is None else target_values(spectra, column)
    ids = spectra.samples.index.astype(str)
    is_usable = ~np.isnan(predicted)
    if not is_usable.any():
        raise DataError(f"None of the spectra can be predicted: the first is {reasons[0][0]}.")
    if not is_usable.all():
        found.append(notes.not_charted(ids[~is_usable].unique().tolist(), "they cannot be predicted"))
    if left_out:
        found.append(notes.not_charted(left_out, "they were left out"))
    record = calibration.record
    groups = groups or replicate_column(spectra, record.groups, column or calibration.target, averaged=record.averaged)
    if check_sample is None:
        samples = number_samples(spectra, reference, predicted, calibration.error_size, groups)
    else:
        samples = np.zeros(len(spectra), dtype=int)
    every_run = runs_of(samples, when, is_dated=by != FILE_ORDER)
    run = renumbered(every_run[is_usable])
    scans = pd.DataFrame(
        {
            "sample": ids,
            "when": when.array,
            "prediction": predicted,
            "expected": reference,
            "spectral_outlier": [bool(own) for own in reasons],
        }
    )
    how = {"sample": "first", "when": "first", "prediction": "mean", "expected": "mean", "spectral_outlier": "all"}
    aligned = model.input.alignment(spectra).apply(spectra.values[is_usable])
    found += calibration.notes_on_seen(aligned)
    if run.max() + 1 < len(run):
        found.append(notes.scans_averaged(len(run), int(run.max()) + 1))
    first, last = written_when(when.iloc[[0, -1]])
    found.append(notes.in_order_of(None if by == FILE_ORDER else str(by), first, last, by not in spectra.samples))
    corrected_by = calibration.fitted_on(aligned).get("correction", np.zeros(len(run), dtype=bool))
    return _Runs(
        table=scans[is_usable].groupby(run).agg(how).set_index("sample"),
        samples=renumbered(samples[is_usable][np.unique(run, return_index=True)[1]]),
        aligned=group_means(aligned, run),
        is_corrected_by=np.bincount(run, corrected_by) > 0,
        scans=spectra[is_usable],
        run_of_scan=run,
        order=RUN_ORDER if by == FILE_ORDER else by,
        is_order_known=by != FILE_ORDER or order is not None,
        reference_column=column,
        groups=groups,
        unusable_last=int(every_run[-1] - every_run[is_usable][-1]),
        notes=found,
    )


class _Limits(NamedTuple):
    expected: Floats  # of each run, NaN where there is nothing to set it against
    spread: float
    freedom: float  # infinite unless the spread comes from these runs
    center_variance: float
    first_judged: int  # earlier runs are history
    notes: list[Note]


def _limits_of_stable(runs: _Runs, chosen: tuple[int, int] | None, deviation: float | None) -> _Limits:
    predicted = runs.table["prediction"].to_numpy()
    baseline = baseline_of(predicted, runs.samples, chosen, deviation)
    expected, spread = baseline.usual, baseline.deviation * np.sqrt(1 + 1 / baseline.runs)
    numbers = np.flatnonzero(baseline.is_baseline) + 1
    found = [notes.limits_from_baseline(len(numbers), int(numbers[0]), int(numbers[-1]), deviation is not None)]
    first, centred_by = chosen[0] - 1 if chosen else 0, len(numbers)
    corrected_by = np.flatnonzero(runs.is_corrected_by & ~np.isnan(expected))
    if len(corrected_by) and corrected_by[0] >= numbers[-1]:
        # A correction moves the baseline too, and would be called for again. So its runs are the new centre line.
        off = (predicted - expected)[corrected_by]
        centred_by = since_last_step(off / spread)
        first = int(corrected_by[-centred_by])
        expected = expected + off[-centred_by:].mean() * (np.arange(len(expected)) >= first)
        found.append(notes.corrected_since(first + 1))
    return _Limits(expected, float(spread), baseline.freedom, 1 / centred_by, first, found)


def _limits_of_different(calibration: Calibration, runs: _Runs, deviation: float | None) -> _Limits:
    spread, display = deviation or calibration.error_size, calibration.display
    batch = calibration.record.batches.noun if calibration.record.batches else None
    note = notes.limits_from_error(display.with_unit(display.error(spread)), deviation is not None, batch)
    return _Limits(runs.table["expected"].to_numpy(), spread, np.inf, 0.0, 0, [note])


def _advise(
    calibration: Calibration, runs: _Runs, table: pd.DataFrame, charted: Ints, finding: Finding, spread: float
) -> tuple[Remedy, Note, Callable[[], Calibration] | None]:
    """Turn the finding into advice. Different samples get that of a validation, unless their latest runs show more."""
    display, error = calibration.display, calibration.error_size

    def amount(size: float) -> str:
        return display.with_unit(display.error(size))

    remedy, points = finding
    is_stable = are_stable(runs.samples)
    unjudged = runs.unusable_last + len(runs.table) - 1 - int(charted[-1])
    differences = table["difference"].to_numpy()
    is_of_spectra = remedy in ("transfer", "new samples") and points == LATEST_SPECTRA
    if not (is_stable or is_of_spectra) and runs.reference_column is not None:
        pairs = Pairs(table["prediction"].to_numpy(), table["expected"].to_numpy(), renumbered(runs.samples[charted]))
        freedom = calibration.expected_error.estimate.freedom if calibration.expected_error else len(table)
        turns = np.arange(len(table)) if runs.is_order_known else None
        shared = advise(
            calibration,
            pairs,
            Estimate(spread, freedom),
            turns,
            lambda rows: runs.scans_of(charted[rows]),
            runs.reference_column,
            runs.groups,
        )
        if shared and (shared.remedy != "none" or shared.assumes_order or remedy == "none"):
            return shared.remedy, notes.with_unjudged(shared.words, unjudged, bool(runs.unusable_last)), shared.correct
    latest = np.arange(len(table))[-points:]
    latest = latest[level_of(differences[latest] / spread)]
    shift = differences[latest].mean()
    wording, correct = str(remedy), None
    if remedy == BIAS and is_stable:
        correct = partial(shifted, calibration, runs.scans_of(charted[latest]), differences[latest])
    elif remedy == BIAS:
        remedy, wording = ("none", "harmless") if abs(shift) <= BIAS_THAT_MATTERS * spread else ("repeat", "repeat")
    if remedy == "none" and runs.unusable_last:
        remedy = "repeat"
    beside = amount(error) if abs(shift) <= BIAS_THAT_MATTERS * error else ""
    advice = notes.advice(wording, points, amount(shift), int((table["signal"] != "").sum()), beside, bool(unjudged))
    return remedy, notes.with_unjudged(advice, unjudged, bool(runs.unusable_last)), correct


def control_chart(
    calibration: BaseCalibration,
    spectra: Spectra,
    *,
    order: str | None = None,
    target: str | None = None,
    groups: str | None = None,
    deviation: float | None = None,
    check_sample: str | None = None,
    exclude: Exclusions = (),
    baseline: tuple[int, int] | None = None,
    date_format: str | None = None,
) -> ControlChart:
    """Chart check samples with warning and action limits, and say whether the calibration needs anything.

    Different samples are set against their reference values. Stable samples, which come back under one id, are set
    against their own first runs, and need none.

    Parameters
    ----------
    calibration : Calibration
        Of several targets, give one, as in ``calibrations["oil"]``.
    spectra : Spectra
    order : str, optional
        A column of dates or run numbers, "sample id" if the ids are dates, or "file" for the order of the spectra.
        By default, the dates.
    target : str, optional
        The column of reference values, if it is not named as the calibration's target.
    groups : str, optional
        What marks the scans of one sample, as in `Recipe`. By default, their ids, or the calibration set's column.
    deviation : float, optional
        The standard deviation for the limits, such as the SEP of a validation. By default, the calibration's own
        error, or the spread of stable samples' first runs.
    check_sample : str, optional
        "all" if every spectrum is a run of one sample, whatever its id. Or the name of the one sample to chart.
    exclude : list or dict
        What to leave out, as in `Recipe`.
    baseline : (first, last), optional
        The runs, counted from 1, that set the centre line and the limits of stable samples.
    date_format : "dmy", "mdy" or "ymd", optional
        For dates that can be read in several ways.

    Returns
    -------
    ControlChart

    Examples
    --------
    >>> from fda_core import calibrate, load_example
    >>> meat = load_example("tecator")
    >>> checks = meat[172:].replace(samples=meat[172:].samples[["fat"]] - 4)
    >>> control_chart(calibrate(meat[:172], "fat", "plsr", "snv"), checks).remedy
    'bias correction'
    """
    calibration, *others = of_numbers(calibration).values()
    if others:
        raise DataError("A control chart is of one target. Give its calibration, as in calibrations['oil'].")
    if deviation is not None and not (isinstance(deviation, Real) and 0 < deviation < np.inf):
        raise DataError(f"The standard deviation must be a positive number, but it is {deviation!r}.")
    require_spectra(spectra)
    require_name("groups", groups)
    require_name("order", order)
    require_name("check_sample", check_sample)
    runs = _runs(
        calibration,
        spectra,
        target=target,
        order=order,
        date_format=date_format,
        groups=groups,
        check_sample=check_sample,
        left_out=as_names(exclude),
    )
    is_stable = are_stable(runs.samples)
    if is_stable:
        limits = _limits_of_stable(runs, baseline, deviation)
    elif check_sample is not None:
        raise DataError(f"A check sample needs more than {FEWEST_BASELINE} runs, and this one has {len(runs.table)}.")
    elif baseline is not None:
        raise DataError("Only stable samples have a baseline, and these are different ones. Name the check sample.")
    else:
        limits = _limits_of_different(calibration, runs, deviation)
    table = runs.table.assign(expected=limits.expected)
    is_charted = table["expected"].notna().to_numpy()
    if not is_charted.any():
        raise NothingToChart(
            f"These spectra have no reference values of {calibration.target!r}, and no sample comes back more than "
            f"{FEWEST_BASELINE} times under one id. If they are all runs of one sample, set the check sample to 'all'."
        )
    found = [*limits.notes, *runs.notes]
    if not is_charted.all():
        cause = "they have too few runs in the baseline" if is_stable else "they have no reference value"
        found.append(notes.not_charted(table.index[~is_charted].unique().tolist(), cause))
    table, charted = table[is_charted], np.flatnonzero(is_charted)
    table.insert(3, "difference", table["prediction"] - table["expected"])
    z = table["difference"].to_numpy() / limits.spread
    multiples, as_if_known = np.array([WARNING, ACTION]), z
    if np.isfinite(limits.freedom):  # Student's limits have the same chance as the usual ones
        multiples = scipy.stats.t.isf(scipy.stats.norm.sf(multiples), limits.freedom)
        tails = np.maximum(scipy.stats.t.sf(np.abs(z), limits.freedom), np.finfo(float).tiny)
        as_if_known = np.sign(z) * scipy.stats.norm.isf(tails)
    table = table.assign(signal=signals(as_if_known))
    judged = charted >= limits.first_judged
    finding = find_remedy(
        z[judged],
        (table["signal"] != "").to_numpy()[judged],
        table["spectral_outlier"].to_numpy()[judged],
        _unexplained(calibration, runs.aligned[charted[judged]]),
        limits.center_variance,
        is_stable,
        limits.freedom,
    )
    remedy, advice, correct = _advise(calibration, runs, table, charted, finding, limits.spread)
    warning, action = (limits.spread * multiples).tolist()
    return ControlChart(
        calibration.display,
        runs.order,
        table,
        warning,
        action,
        is_stable,
        len(np.unique(runs.samples[charted])),
        tuple(found),
        remedy=remedy,
        advice=advice,
        correct=correct,
    )


def control_charts(calibrations: Calibrations, spectra: Spectra, **options: Any) -> dict[str, ControlChart]:
    """A chart for each target that can have one. If none can, the first one's error says why."""
    charts = {}
    errors = []
    for target, calibration in calibrations.items():
        try:
            charts[target] = control_chart(calibration, spectra, **options)
        except NothingToChart as error:
            errors.append(error)
    if not charts:
        raise errors[0]
    return charts
