"""Notes on the validation of a calibration."""

from collections.abc import Sequence

from fda_core._base.wording import Wording
from fda_core.notes.note import note
from fda_core.notes.phrases import counted, quoted, spectra_count

LEAVE_THEM_OUT = {
    "python": "To leave them out, give only_independent=True.",
    "screen": "To leave them out, turn on “Only independent samples”.",
    "command": "To leave them out, add --only-independent.",
}
ONE_CHECK_SAMPLE = (
    "The runs of a check sample belong on the control chart, which also corrects by them. If these are different "
    "samples, set the replicates to 'none'."
)


@note
def correction_called_for(remedy: str, bias: str, samples: int, is_since_change: bool) -> str:
    """The advice of a validation and of a control chart alike."""
    which = f"the latest {counted(samples, 'run')}" if is_since_change else f"these {counted(samples, 'sample')}"
    since = "The errors changed part way. " if is_since_change else ""
    fault = f"off by {bias} on average" + (", and their slope is wrong" if remedy.startswith("slope") else "")
    return (
        f"A {remedy} is called for. {since}Over {which}, predictions are {fault}. Rule out a change in the reference "
        "method first, and validate the correction on other samples."
    )


@note
def no_correction_called_for() -> str:
    return "No correction is called for."


@note
def new_samples_called_for() -> str:
    return (
        "The errors are larger than the calibration promised. No correction mends that. Check the reference "
        "values, or calibrate with samples like these."
    )


@note
def one_sample_to_repeat(name: str) -> str:
    return (
        f"No correction is called for. The errors are too large only because of {quoted([name])}: check its reference "
        "value, and scan it again."
    )


@note
def if_in_file_order(then: str, bias_of_all: str | None) -> str:
    """`bias_of_all` is given if the samples call for a correction in any order."""
    otherwise = "no correction is called for"
    if bias_of_all:
        otherwise = f"correct by all the samples instead, which are off by {bias_of_all}"
    return (
        f"No dates give the order of the runs, and it matters here. If it is that of the file: {then} If it is not, "
        f"{otherwise}."
    )


@note
def changed_in_file_order() -> str:
    return (
        "The errors change part way through the file, and no dates give the order of the runs. If it is that of the "
        "file, follow the validation or the control chart instead."
    )


@note
def order_unclear(cause: str) -> str:
    return f"The dates were not used to look for a change part way. {cause}"


@note
def errors_have_ended(runs: int) -> str:
    return f"No correction is called for: the errors changed part way, and the latest {counted(runs, 'run')} need none."


@note
def correction_since_change(samples: int, earlier: int) -> str:
    return (
        f"The errors changed part way, so the correction rests on the latest {counted(samples, 'sample')}, and leaves "
        f"out {spectra_count(earlier)} from before."
    )


@note
def not_independent(part: str, count: int, checked: int) -> Wording:
    return Wording(f"The {part} was fitted on {count:,} of these {spectra_count(checked)}.", **LEAVE_THEM_OUT)


@note
def marked_as_calibration_set(count: int) -> Wording:
    return Wording(
        f"The column 'split' puts {spectra_count(count)} here in a calibration set. New scans of the samples that the "
        "calibration was fitted on are not independent, and would flatter it.",
        **LEAVE_THEM_OUT,
    )


@note
def independence_unknown() -> str:
    return "This calibration's file is too old to know its own spectra again. Make sure that none of them is here."


@note
def independence_unknown_once_moved() -> str:
    return (
        "The calibration cannot know its own samples again on another instrument. The figures hold only if none of "
        "them is here."
    )


@note
def few_to_validate(samples: int, enough: int) -> str:
    return f"A validation should have at least {enough} samples, and this one has {samples}."


@note
def replicates_count_once(spectra: int, samples: int, groups: str | None) -> str:
    by = f", by {groups!r}" if groups else ", since some are exact copies"
    return f"The {spectra_count(spectra)} are of {samples:,} samples{by}. Each sample counts once."


@note
def validated_in_batches(groups: str, batches: int) -> str:
    return (
        f"The samples come in {counted(batches, 'group')} by {groups!r}, and count singly since their reference values "
        "differ. An error that a whole group shares makes the tests fail more often than they should."
    )


@note
def not_in_validation(count: int) -> str:
    return f"The figures leave out {spectra_count(count)} without a reference value or a prediction."


@note
def residual_outliers(names: Sequence[str], by_chance: float) -> str:
    return (
        f"The figures include {counted(len(names), 'residual outlier')}, where chance gives {by_chance:.2g}: "
        f"{quoted(names)}. Check each one's reference value and scan."
    )


@note
def narrow_validation() -> str:
    return "The samples span under half of the calibrated range. They say nothing of the rest, and little of the slope."


@note
def lenient_sep_limit(freedom: float) -> str:
    return f"The limit of SEP is lenient, since the calibration's error has only {freedom:.2g} degrees of freedom."


@note
def bias_of_a_batch(noun: str) -> str:
    return (
        f"RMSEP is about what was promised for a new {noun}, since each has a bias of its own. A correction helps "
        f"in this {noun}, and may not hold in the next."
    )


@note
def reference_error_too_large() -> str:
    return (
        "The error given for the reference method is no smaller than RMSEP, which includes it. Either it is "
        "overstated, or these samples are too few to tell the two apart."
    )


@note
def doubtful_in_validation(count: int) -> str:
    return (
        f"The figures include {counted(count, 'prediction')} that would not be trusted in routine use, as a spectral "
        "outlier or outside the calibrated range."
    )
