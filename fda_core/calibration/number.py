"""The calibration of a number: a prediction with its interval, a verdict on the spectrum, and any limits."""

import warnings
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from fda_core._base.array_api import namespace
from fda_core._base.arrays import Band, Floats, Ints, Mask
from fda_core._base.display import Display, decimals_for, require_decimals, require_unit
from fda_core._base.errors import DataError
from fda_core._base.progress import Progress, reporting
from fda_core.calibration.base import TargetCalibration
from fda_core.calibration.check import Check, check_of
from fda_core.calibration.correction import Correction
from fda_core.calibration.domain import PEAK, RESIDUAL, SCORES, Domain, Subspace
from fda_core.calibration.fingerprints import Fingerprints
from fda_core.calibration.input import Input
from fda_core.calibration.intervals import Intervals, checked_level
from fda_core.calibration.leaks import STANDARDS, leaks_of
from fda_core.calibration.limits import GivenLimits, Limits, checked_limits, results_of
from fda_core.calibration.model import Model
from fda_core.calibration.record import disclosure
from fda_core.calibration.transfer import SHOWS_STANDARDS, USUAL_STANDARDS, Transfer
from fda_core.calibration.validation import ExpectedError, Validation, expected_error
from fda_core.models.instrument import Instrument
from fda_core.models.predictor import Predictor, holds_centers
from fda_core.notes.batches import rough_intervals
from fda_core.notes.calibration import limit_far_outside
from fda_core.notes.note import Note
from fda_core.samples.columns import reference_column, target_values
from fda_core.samples.grouping import replicate_column
from fda_core.samples.names import Exclusions
from fda_core.spectra import Spectra


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(TargetCalibration):
    """A fitted model with all that it needs to judge its own predictions. Make one with `calibrate`.

    Attributes
    ----------
    target : str
        What is predicted.
    target_range : (float, float)
        The calibrated range: the lowest and highest reference value that was fitted.
    wavelengths : array of shape (m,)
        The ascending axis that it was fitted on.
    unit : "nm", "cm-1" or None
    mean_spectrum : array of shape (m,)
        Of the calibration set.
    record : Record
        How it was made, and its validation figures.
    predictor, domain, intervals
        The model, the limits for spectral outliers, and the errors that the intervals come from.
    correction : Correction or None
        The slope and bias correction.
    fingerprints : Fingerprints or None
        By which `check` knows a spectrum of the calibration set. A file of format version 1 has none.
    quantity : Quantity or None
        What the values of the calibration set are. New spectra that state another are converted, or refused.
    target_unit : str
    decimals : int or None
        How the target is shown. See `shown_as`.
    transfer : Transfer or None
        How it was moved to another instrument. It then takes that instrument's spectra alone.
    limits : (low, high) or None
        The specification limits. See `with_limits`.

    Predictions
    -----------
    `predict` gives prediction, lower, upper, in_domain, and the reason where that is false. With limits, it adds the
    result: pass where the interval lies inside them, fail where it lies outside, and retest where it straddles one
    or in_domain is false. Then come the distances t2, q and peak, as multiples of the calibration set's median and
    each beside its limit, and raw_ratio for the test before preprocessing, whose limit is 1. ``attrs`` holds the
    level and the limits.

    Examples
    --------
    >>> from fda_core import calibrate, load_example
    >>> calibration = calibrate(load_example("tecator")[:60], "fat", "plsr", "snv")
    >>> calibration
    Calibration(plsr for 'fat', 850 to 1050 nm (100 points))
    >>> calibration.record.training_rows
    60
    >>> new = load_example("tecator")[172:]
    >>> calibration.check_predictions(new, calibration.predict(new)).count
    43
    >>> calibration.corrected(new, even_if_not_needed=True).uncorrected().correction is None
    True
    """

    target_range: Band
    predictor: Predictor
    domain: Domain
    intervals: Intervals
    correction: Correction | None = None
    transfer: Transfer | None = None
    target_unit: str = ""
    decimals: int | None = None
    limits: Limits | None = None

    def __post_init__(self) -> None:
        if self.correction and self.correction.display != self.display:
            object.__setattr__(self, "correction", replace(self.correction, display=self.display))

    @property
    def display(self) -> Display:
        """How the target's numbers are written. By default, with enough decimals to show an error of RMSECV."""
        display = Display.of(self.target, self.target_range, self.target_unit, self.decimals)
        if display.is_chosen:
            return display
        return replace(display, decimals=max(display.decimals, decimals_for(self.record.figures.get("cv_rmse") or 0)))

    @property
    def calibrated_range(self) -> str:
        """The `target_range` in words, without the unit."""
        display = self.display
        low, high = (display.value(end) if display.is_chosen else f"{end:g}" for end in self.target_range)
        return f"{low} to {high}"

    @property
    def limit_notes(self) -> tuple[Note, ...]:
        """A query on each specification limit that lies far outside the calibrated range."""
        far = self.limits.far_outside(*self.target_range) if self.limits else []
        calibrated = self.display.with_unit(self.calibrated_range)
        return tuple(limit_far_outside(self.target, limit, calibrated) for limit in far)

    @property
    def leaks(self) -> list[str]:
        keeps_centers = holds_centers(self.predictor) and self.record.compared_cv_rmse is None
        found = leaks_of(self.record, self.subspaces, self.predictor.members, keeps_centers=keeps_centers)
        return [*found, STANDARDS] if self.transfer and self.transfer.holds_standards else found

    @property
    def discloses(self) -> str:
        """What someone who is given the file learns about the calibration set."""
        text = disclosure(self.record, *self.leaks)
        return f"{text} {SHOWS_STANDARDS}" if self.transfer and not self.transfer.holds_standards else text

    @property
    def instrument(self) -> Instrument | None:
        """The filters of the method "filters". Such a calibration takes their readings wherever it takes spectra."""
        return Instrument.of(self.predictor)

    @property
    def subspaces(self) -> tuple[Subspace, ...]:
        return self.domain.treated.subspaces

    @property
    def input(self) -> Input:
        return replace(super().input, instrument=self.instrument, transfer=self.transfer)

    @property
    def model(self) -> Model:
        """The parts that turn spectra into numbers."""
        return Model(self.input, self.predictor, self.domain, self.correction)

    @property
    def expected_error(self) -> ExpectedError | None:
        """The error to expect on the instrument that it serves. None if that is not known."""
        return expected_error(self.record, self.correction, self.transfer)

    @property
    def error_size(self) -> float:
        """The size of the `expected_error`, or NaN."""
        return self.expected_error.estimate.value if self.expected_error else np.nan

    def level_notes(self, level: float) -> tuple[Note, ...]:
        batches = self.record.batches
        rough = rough_intervals(batches.noun, batches.count) if batches and batches.are_few else None
        return tuple(filter(None, [self.intervals.shortfall(level) or rough]))

    def shown_as(self, unit: str = "", decimals: int | None = None) -> Self:
        """Make a copy whose target has this unit and these decimals on screens, in tables and in reports.

        Nothing is converted, and the numbers that `predict` gives are never rounded.

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> calibrate(load_example("tecator")[:60], "fat", "plsr", "snv").shown_as("%", 1).display.label
        'fat (%)'
        """
        require_unit(unit)
        if decimals is not None:
            require_decimals(decimals)
        return replace(self, target_unit=unit.strip(), decimals=None if decimals is None else int(decimals))

    def with_limits(self, low: float | None = None, high: float | None = None) -> Self:
        """Make a copy with these specification limits, in the target's unit. Either may be None, or both.

        Nothing is refitted. They are saved with the calibration, and `predict` then gives pass, fail or retest.

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> meat = load_example("tecator")
        >>> calibration = calibrate(meat[:172], "fat", "plsr", "snv").with_limits(high=20)
        >>> sorted(set(calibration.predict(meat[172:])["result"]))
        ['fail', 'pass', 'retest']
        """
        return replace(self, limits=checked_limits((low, high)))

    def _judged_by(self, limits: GivenLimits) -> Self:
        return replace(self, limits=checked_limits(limits))

    def numbers_for(self, X: Floats) -> Floats:
        return self.model.estimate_aligned(X)[0]

    def outputs_for(self, X: Floats, level: float) -> dict[str, Any]:
        uncorrected, judgement = self.model.estimate_aligned(X)
        columns, is_out_of_range = self._results(uncorrected, judgement.distances, level)
        is_computed = namespace(X).isfinite(uncorrected + namespace(X).sum(judgement.distances, axis=1))
        return columns | {"in_domain": is_computed & ~judgement.is_doubted & ~is_out_of_range}

    def domain_for(self, prediction: pd.Series, X: Floats) -> Domain:
        return self.model.domain_in_use

    def reference_column(self, spectra: Spectra) -> str | None:
        return reference_column(spectra, self.target)

    def _fingerprints_by_part(self) -> dict[str, Fingerprints | None]:
        parts = {"calibration": self, "correction": self.correction, "transfer": self.transfer}
        return {name: part.fingerprints for name, part in parts.items() if part}

    def _predict(self, spectra: Spectra, level: float, skip_unusable: bool) -> pd.DataFrame:
        checked_level(level)
        model = self.model
        uncorrected, distances, raw_ratios, reasons, notes = model.estimate(spectra, skip_unusable)
        results, is_out_of_range = self._results(uncorrected, distances, level)
        calibrated = self.display.with_unit(self.calibrated_range)
        for row in np.flatnonzero(is_out_of_range):
            reasons[row].append(f"prediction outside the calibrated range ({calibrated})")

        columns = {
            **results,
            "in_domain": np.array([not own for own in reasons], dtype=bool),
            "reason": ["; ".join(own) for own in reasons],
        }
        table = pd.DataFrame(columns, spectra.samples.index)
        if self.limits:
            table["result"] = results_of(table, self.limits)
            notes = [*notes, *self.limit_notes]
        for name, position in ("t2", SCORES), ("q", RESIDUAL), ("peak", PEAK):
            table[name] = distances[:, position]
            table[f"{name}_limit"] = float(model.domain_in_use.treated.limits[position])
        table["raw_ratio"] = raw_ratios
        table.attrs = {"level": float(level), "notes": (*notes, *self.level_notes(level)), "limits": self.limits}
        return table

    def _results(self, uncorrected: Floats, distances: Floats, level: float) -> tuple[dict[str, Floats], Mask]:
        """Give each prediction with the ends of its interval, and mark those outside the calibrated range."""
        predicted = self.model.corrected(uncorrected)
        margin = self._half_widths(predicted, uncorrected, distances, level)
        bounded = self.predictor.scale.bounded
        shown = bounded(predicted)
        low, high = self.target_range
        # A blank scatters around zero, and is in range. One that is below zero by more than its error is not.
        is_out_of_range = (shown < low) | (predicted + margin < low) | (predicted > high)
        return {"prediction": shown, "lower": bounded(predicted - margin), "upper": shown + margin}, is_out_of_range

    def _half_widths(self, predicted: Floats, uncorrected: Floats, distances: Floats, level: float) -> Floats:
        own_distances = self.transfer.own_distances(distances) if self.transfer else distances
        margin = self.intervals.half_widths(predicted, own_distances, level)
        if self.correction:
            margin = self.correction.half_widths(margin, uncorrected, distances, level)
        return self.transfer.widened(margin, level) if self.transfer else margin

    def readings(self, spectra: Spectra) -> Spectra:
        """Give what the calibration's filters would read from these spectra, without noise.

        The result has one point a filter, at its centre.

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> meat = load_example("tecator")
        >>> calibration = calibrate(meat[:40], "fat", "filters")
        >>> readings = calibration.readings(meat[172:])
        >>> readings.values.shape, len(calibration.predict(readings))
        ((43, 6), 43)
        """
        instrument = self.instrument
        if instrument is None:
            raise DataError("This calibration has no filters. Fit one with the method 'filters'.")
        values = instrument.readings(self.input.aligned(spectra))
        return spectra.replace(values=values, wavelengths=instrument.centers, quantity=self.quantity)

    def check(
        self,
        spectra: Spectra,
        level: float = 0.95,
        *,
        target: str | None = None,
        skip_unusable: bool = False,
        warn: bool = True,
    ) -> Check:
        """Predict spectra that have reference values, and measure the errors.

        Parameters
        ----------
        spectra : Spectra
        level, skip_unusable, warn
            As for `predict`.
        target : str, optional
            The column of reference values. By default it has the name of the calibration's target.

        Returns
        -------
        Check
            Its `notes` say if the figures are flattered, because the calibration or its correction was fitted on
            some of these spectra.

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> meat = load_example("tecator")
        >>> calibration = calibrate(meat[:60], "fat", "plsr", "snv")
        >>> check = calibration.check(meat[172:])
        >>> check.count, check.figures["rmsep"] < 5
        (43, True)
        >>> calibration.check(meat[:10]).notes[0].code
        'checked_on_calibration_set'
        """
        predictions = self.predict(spectra, level, skip_unusable=skip_unusable, warn=warn)
        return self.check_predictions(spectra, predictions, target)

    def check_predictions(self, spectra: Spectra, predictions: pd.DataFrame, target: str | None = None) -> Check:
        """Do as `check` does, given the `predictions` that this calibration's `predict` gave for these spectra."""
        alignment = self.input.alignment(spectra)
        if not predictions.index.equals(spectra.samples.index):
            raise DataError("The predictions are of other samples than the spectra. Give what predict gave for them.")
        reference = target_values(spectra, target or self.target)
        known = ~np.isnan(predictions["prediction"].to_numpy() - reference)
        return check_of(predictions, reference, self.notes_on_seen(alignment.apply(spectra.values[known])))

    def against(self, spectra: Spectra, predictions: pd.DataFrame, column: str | None) -> Check | None:
        return None if column is None else self.check_predictions(spectra, predictions, column)

    def validate(
        self,
        spectra: Spectra,
        level: float = 0.95,
        *,
        target: str | None = None,
        groups: str | None = None,
        exclude: Exclusions = (),
        only_independent: bool = False,
        reference_error: float | None = None,
        order: str | None = None,
        date_format: str | None = None,
        skip_unusable: bool = False,
    ) -> Validation:
        """Test the bias, the slope and SEP on independent samples, and say what they call for.

        Parameters
        ----------
        spectra : Spectra
            At least 3 samples with reference values, better 20, that the calibration has not seen.
        level, target, skip_unusable
            As for `check`. The level is that of the intervals, and changes no test.
        groups : str, optional
            What marks the replicates of one sample, as in `Recipe`.
        exclude : list or dict
            What to leave out, as in `Recipe`. A dict gives each its reason, for the report.
        only_independent : bool
            Also leave out those that would be in the result's `seen`.
        reference_error : float, optional
            The standard deviation of one reference value (SEL), in the target's unit.
        order, date_format : str, optional
            As for `control_chart`. Where the order is known and the errors changed part way, the advice rests on the
            runs since. The tests are always of all.

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> meat = load_example("tecator")
        >>> calibrate(meat[:60], "fat", "plsr", "snv").validate(meat[:30])
        Validation('fat' on 29 samples: not independent)
        """
        from fda_core.routine.validation import validate  # routine stands above this package

        run = partial(
            validate,
            self,
            spectra,
            level,
            target or self.target,
            groups,
            reference_error,
            skip_unusable,
            order,
            date_format,
        )
        found = run(exclude)
        return run({**found.left_out, **found.seen}) if only_independent and found.seen else found

    def corrected(
        self,
        spectra: Spectra,
        *,
        slope: bool = True,
        target: str | None = None,
        groups: str | None = None,
        skip_unusable: bool = False,
        even_if_not_needed: bool = False,
        warn: bool = True,
    ) -> Self:
        """Make a copy whose predictions are corrected to new reference values, in place of any earlier correction.

        Its intervals rest on the errors on these spectra, and its domain moves to them if they are unlike the
        calibration set. Where no correction is needed, the copy predicts as the uncorrected model does, and its
        `correction.describe()` says so.

        Parameters
        ----------
        spectra : Spectra
            At least 5 different samples with reference values, or 3 for the bias alone.
        slope : bool
            Correct the slope too, where the samples span enough of the range to show it.
        target : str, optional
            As for `check`.
        groups : str, optional
            What marks the replicates of one sample, as in `Recipe`.
        skip_unusable : bool
            As for `predict`.
        even_if_not_needed : bool
            Apply the line although these samples show no bias or slope that matters.
        warn : bool
            Warn of a gross error, or if no correction is needed. `correction.describe()` says both too.

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> meat = load_example("tecator")
        >>> new = meat[172:].replace(samples=meat[172:].samples[["fat"]] + 5)
        >>> corrected = calibrate(meat[:60], "fat", "plsr", "snv").corrected(new, slope=False)
        >>> corrected.correction.slope, corrected.correction.offset > 3
        (1.0, True)
        """
        from fda_core.routine.correction import fit_correction  # routine stands above this package

        expected = expected_error(self.record, None, self.transfer)  # of the model that the new line is fitted to
        correction = fit_correction(
            self.model,
            spectra,
            target or self.target,
            groups,
            target_range=self.target_range,
            display=self.display,
            expected=expected.estimate if expected else None,
            slope=slope,
            skip_unusable=skip_unusable,
            even_if_not_needed=even_if_not_needed,
        )
        if warn and correction.warning:
            warnings.warn(str(correction.warning), stacklevel=2)
        return replace(self, correction=correction)

    def uncorrected(self) -> Self:
        """Make a copy without the slope and bias correction."""
        return replace(self, correction=None)

    def choose_standards(self, spectra: Spectra, count: int = USUAL_STANDARDS) -> Ints:
        """Say which samples to scan on both instruments for `transferred`.

        They differ most in their spectra and predictions, and none is a spectral outlier or another's replicate.

        Parameters
        ----------
        spectra : Spectra
            Of samples that are still at hand, on the instrument that this calibration serves.
        count : int

        Returns
        -------
        array of shape (count,)
            Positions in `spectra`.

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> meat = load_example("tecator")
        >>> len(meat[calibrate(meat[:60], "fat", "plsr", "snv").choose_standards(meat)])
        10
        """

        from fda_core.routine.transfer.standards import choose_standards  # routine stands above this package

        groups = replicate_column(spectra, self.record.groups, self.target, averaged=self.record.averaged)
        return choose_standards(self.model, spectra, count, groups)

    def transferred(
        self, *, source: Spectra, to: Spectra, names: tuple[str, str] = ("", ""), progress: Progress | None = None
    ) -> Self:
        """Make a copy for another instrument, from a few samples that were scanned on both. No reference is needed.

        Its intervals and its check for outliers allow for what the transfer cannot make up for.

        Parameters
        ----------
        source : Spectra
            At least 5 standards, better 10, on the instrument that this calibration serves. See `choose_standards`.
        to : Spectra
            The same samples under the same ids, on the new instrument. Its axis may differ.
        names : (str, str)
            What the two instruments are called, for the record.
        progress : callable, optional

        Returns
        -------
        Calibration
            Its `transfer` tells what was tried, and what the move costs.

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> meat = load_example("tecator")
        >>> other = meat.replace(values=meat.values[:, ::2] + 0.1, wavelengths=meat.wavelengths[::2])
        >>> moved = calibrate(meat[:172], "fat", "plsr", "snv").transferred(source=meat[:10], to=other[:10])
        >>> moved.check(other[172:]).figures["rmsep"] < 3
        True
        """
        from fda_core.routine.transfer.fitting import moved_calibrations  # routine stands above this package

        with reporting(progress):
            return moved_calibrations([self], source, to, names)[0]
