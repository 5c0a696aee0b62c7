"""From spectra with reference values to a `Validation`."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from fda_core._base.arrays import Ints, Mask
from fda_core._base.errors import DataError
from fda_core.calibration.base import TargetCalibration
from fda_core.calibration.check import Check
from fda_core.calibration.number import Calibration
from fda_core.calibration.validation import ENOUGH_SAMPLES, Estimate, Validation
from fda_core.comparison.splits import SPLIT_COLUMN, names_sides, sides_of
from fda_core.notes import Note
from fda_core.notes import validation as notes
from fda_core.routine.advice import Advice, advise
from fda_core.routine.order import FEWEST_BASELINE, group_checked, known_turns
from fda_core.routine.remedy import SEP_THAT_MATTERS, criteria_of
from fda_core.routine.validation_statistics import OUTLIER_CHANCE, Pairs, scatter_within
from fda_core.samples.averaging import mean_of_each_group
from fda_core.samples.group_rules import NO_GROUPS
from fda_core.samples.grouping import with_order_kept
from fda_core.samples.groups import copy_labels, group_means, renumbered, replicate_labels
from fda_core.samples.names import Exclusions, as_names, rows_named, scan_names
from fda_core.spectra import Spectra
from fda_core.spectra.spectra import require_spectra

FEWEST_SAMPLES = 3  # a line through fewer has no scatter
FEW_DEGREES = 10  # of freedom in the calibration's error; its F test then passes an SEP of 1.7 times that error
NARROW_SHARE = 0.5  # of the calibrated range


class Independence(NamedTuple):
    holds: bool  # as far as fingerprints can tell
    seen: dict[str, str]  # why each of these spectra is not independent, or may not be
    notes: list[Note]


def validate(
    calibration: Calibration,
    spectra: Spectra,
    level: float,
    target: str,
    groups: str | None,
    reference_error: float | None,
    skip_unusable: bool,
    order: str | None,
    date_format: str | None,
    exclude: Exclusions,
) -> Validation:
    """Test a calibration's promise on spectra whose reference values are in the column `target`."""
    require_spectra(spectra)
    _require_error(reference_error)
    left_out = _with_reasons(exclude)

    def checked(samples: Spectra) -> Check:
        predictions = calibration.predict(samples, level, skip_unusable=skip_unusable, warn=False)
        return cast(Check, calibration.against(samples, predictions, target))

    spectra = with_order_kept(spectra, [target], groups)
    kept = ~rows_named(spectra, left_out)
    _require_enough(int(kept.sum()), left_out)
    check = checked(spectra[kept])
    _require_enough(check.count, left_out)
    known = _known(check)
    used = spectra[np.flatnonzero(kept)[known]]
    names = pd.Index(scan_names(spectra), name="sample")[kept][known]

    reference = check.table["reference"].to_numpy()[known]
    grouping = group_checked(used, target, reference, groups)
    scans = _pairs(check, replicate_labels(reference, grouping.ids))
    _require_enough(scans.samples, left_out, len(used))
    independence = _independence(calibration, used, names, scans.sample_ids)
    found = [*independence.notes, *_on_samples(check, scans, grouping.by, grouping.ids)]
    repeatability = _repeatability(used, scans)
    pairs = scans
    turns, on_order = _turns(used, order, date_format)
    if calibration.record.averaged and scans.samples < len(used):  # its error and its intervals are those of means
        used = mean_of_each_group(used, scans.sample_ids, grouping.by, split=None)
        check = checked(used)
        pairs, groups = _pairs(check, np.arange(len(used))), NO_GROUPS
        turns = None if turns is None else pd.Series(turns).groupby(scans.sample_ids).min().to_numpy()
        names = used.samples.index.astype(str).rename("sample")

    expected = calibration.expected_error
    error = expected.estimate if expected else None
    criteria = criteria_of(pairs, error, calibration.target_range)
    model = calibration.model
    unbounded = replace(pairs, predicted=model.corrected(model.estimate(used, skip_unusable=False).uncorrected))
    advice = advise(calibration, unbounded, error, turns, used.__getitem__, target, groups)
    advice = advice or Advice("none", notes.no_correction_called_for())
    judged = check.table.loc[_known(check), ["reference", "prediction", "residual"]].set_axis(names)
    validation = Validation(
        calibration=calibration,
        display=calibration.display,
        target_range=calibration.target_range,
        check=check,
        samples=pairs.samples,
        bias=criteria.bias,
        slope=criteria.slope,
        sep=criteria.sep,
        remedy=advice.remedy,
        advice=advice.words,
        correct=advice.correct,
        assumes_order=advice.assumes_order,
        rmsep=pairs.rmsep,
        expected=expected,
        outliers=judged[pairs.outliers()],
        covered=(float(pairs.reference.min()), float(pairs.reference.max())),
        repeatability=repeatability,
        detection_limit=pairs.detection_limit(),
        reference_error=None if reference_error is None else float(reference_error),
        seen=independence.seen,
        is_independent=independence.holds,
        left_out=left_out,
        notes=(),
    )
    return replace(validation, notes=(*found, *on_order, *_on_figures(validation), *check.table.attrs["notes"]))


def _turns(spectra: Spectra, order: str | None, date_format: str | None) -> tuple[Ints | None, list[Note]]:
    """The tests need no order, so unclear dates stop a validation only if an order was asked for."""
    try:
        return known_turns(spectra, order, date_format), []
    except DataError as error:
        if order is not None or date_format is not None:
            raise
        return None, [notes.order_unclear(str(error))]


def _known(check: Check) -> Mask:
    return check.table["residual"].notna().to_numpy()


def _pairs(check: Check, sample_ids: Ints) -> Pairs:
    table = check.table[_known(check)]
    return Pairs(table["prediction"].to_numpy(), table["reference"].to_numpy(), sample_ids)


def _with_reasons(exclude: Exclusions) -> dict[str, str]:
    if isinstance(exclude, Mapping):
        return {str(name): str(reason or "").strip() for name, reason in exclude.items()}
    return dict.fromkeys(as_names(exclude), "")


def _require_error(error: object) -> None:
    if error is not None and (isinstance(error, bool) or not isinstance(error, Real) or not 0 < float(error) < np.inf):
        raise DataError(
            f"The reference method's error must be a number above 0, but it is {error!r}. Give the standard deviation "
            "of one reference value, in the target's unit."
        )


def _require_enough(samples: int, left_out: Mapping[str, str], spectra: int = 0) -> None:
    if samples < FEWEST_SAMPLES:
        after = f" once {len(left_out):,} are left out" if left_out else ""
        remedy = notes.ONE_CHECK_SAMPLE if spectra > FEWEST_BASELINE * samples else "Add samples."
        raise DataError(
            f"A validation needs at least {FEWEST_SAMPLES} different samples with a prediction and a reference value, "
            f"better {ENOUGH_SAMPLES}, and there are {samples}{after}. {remedy}"
        )


def _repeatability(spectra: Spectra, scans: Pairs) -> Estimate | None:
    """An exact copy of a spectrum is no second scan, and would flatter it."""
    is_original = copy_labels(spectra.values) == np.arange(len(spectra))
    return scatter_within(scans.predicted[is_original], renumbered(scans.sample_ids[is_original]))


def _on_samples(check: Check, scans: Pairs, groups: str, group_ids: Ints) -> list[Note]:
    found = []
    if scans.samples < ENOUGH_SAMPLES:
        found.append(notes.few_to_validate(scans.samples, ENOUGH_SAMPLES))
    if scans.samples < check.count:
        found.append(notes.replicates_count_once(check.count, scans.samples, None if groups == NO_GROUPS else groups))
    if groups != NO_GROUPS and (batches := int(group_ids.max()) + 1) < scans.samples:
        found.append(notes.validated_in_batches(groups, batches))
    if check.count < len(check.table):
        found.append(notes.not_in_validation(len(check.table) - check.count))
    return found


def _on_figures(validation: Validation) -> list[Note]:
    check = validation.check
    found = []
    if len(validation.outliers):
        worst_first = (validation.outliers["residual"] - validation.bias.value).abs().sort_values(ascending=False)
        found.append(notes.residual_outliers(worst_first.index.tolist(), OUTLIER_CHANCE * check.count))
    if validation.covered_share < NARROW_SHARE:
        found.append(notes.narrow_validation())
    if validation.expected and validation.expected.estimate.freedom < FEW_DEGREES:
        found.append(notes.lenient_sep_limit(validation.expected.estimate.freedom))
    batches, expected = validation.calibration.record.batches, validation.expected
    is_as_promised = expected and validation.rmsep <= SEP_THAT_MATTERS * expected.estimate.value
    if batches and is_as_promised and validation.bias.passed is False:
        found.append(notes.bias_of_a_batch(batches.noun))
    if (validation.reference_share or 0) >= 1:
        found.append(notes.reference_error_too_large())
    if doubtful := int((_known(check) & ~check.table["in_domain"].to_numpy()).sum()):
        found.append(notes.doubtful_in_validation(doubtful))
    return found


def _independence(calibration: TargetCalibration, spectra: Spectra, names: pd.Index, sample_ids: Ints) -> Independence:
    """Find the samples that the calibration has seen. If one scan was fitted on, its replicates count as seen too."""
    alignment = calibration.input.alignment(spectra)
    fitted = calibration.fitted_on(alignment.apply(spectra.values))
    if sample_ids.max() + 1 < len(spectra):  # a correction or a transfer may have been fitted on their means
        for part, matches in calibration.fitted_on(alignment.apply(group_means(spectra.values, sample_ids))).items():
            fitted[part] = matches[sample_ids] | fitted.get(part, False)
    seen: dict[str, str] = {}
    found = []
    for part, matches in fitted.items():
        of_those_samples = np.isin(sample_ids, sample_ids[matches])
        seen |= dict.fromkeys(names[of_those_samples], f"The {part} was fitted on this sample.")
        found.append(notes.not_independent(part, int(matches.sum()), len(spectra)))
    marked = names[_marked_for_calibration(spectra) & ~names.isin(list(seen))]
    if len(marked):
        seen |= dict.fromkeys(marked, "The file marks it as part of a calibration set.")
        found.append(notes.marked_as_calibration_set(len(marked)))
    if calibration.fingerprints is None:
        found.append(notes.independence_unknown())
    elif calibration.input.transfer:
        found.append(notes.independence_unknown_once_moved())
    return Independence(not fitted, seen, found)


def _marked_for_calibration(spectra: Spectra) -> Mask:
    """Mark the rows that the file puts in a calibration set. No fingerprint knows a new scan of such a sample."""
    if SPLIT_COLUMN in spectra.samples and names_sides(spectra.samples[SPLIT_COLUMN]):
        return sides_of(spectra.samples[SPLIT_COLUMN])[0]
    return np.zeros(len(spectra), dtype=bool)
