"""Notes on whether more samples would help."""

from collections.abc import Sequence

from fda_core.notes.note import note
from fda_core.notes.phrases import listed

LISTED = 10
OPENINGS = {
    "falling": "More samples would help: the error is still falling.",
    "flat": "More samples would help little: the error has levelled off.",
    "unclear": "It is not clear whether the error is still falling.",
}


@note
def more_samples(trend: str, samples: int, figure: str, batch: str, now: str, doubled: str, low: str, high: str) -> str:
    where = f" in a new {batch}" if batch else ""
    if now == doubled:
        outcome = f"leave the {figure}{where} at about {now}"
    else:
        outcome = f"take the {figure}{where} from {now} to about {doubled}"
    spread = "" if low == high else f" (roughly {low} to {high})"
    return f"{OPENINGS[trend]} Doubling the {samples:,} samples would {outcome}{spread}."


@note
def nothing_learnt_yet(samples: int) -> str:
    return (
        f"On these {samples:,} samples the method does no better than guessing, so the curve cannot tell whether more "
        "would help. Check the reference values, or try another method."
    )


@note
def curve_ends_at(fitted_on: int, samples: int, batch: str) -> str:
    error = f"the error in a new {batch}" if batch else "the cross-validated error"
    return (
        f"The curve ends at {error} that a comparison gives this method, where each model is fitted on about "
        f"{fitted_on:,} of the {samples:,} samples. The validation set is not used."
    )


@note
def same_batches(batch: str) -> str:
    return f"The forecast is for more samples from each known {batch}. Those from another {batch} may help more."


@note
def what_else_may_help() -> str:
    return "What limits the error now is the method, the spectra, or the error of the reference values themselves."


@note
def curve_dominated(samples: Sequence[str]) -> str:
    return (
        f"Most of the error comes from a few samples ({listed(samples, LISTED)}), which can hide a fall. Check their "
        "spectra and reference values first."
    )


@note
def curve_cut_short(share: float, reason: str) -> str:
    return f"The curve has no point at {share:.0%} of the samples or below, where the method failed: {reason}"
