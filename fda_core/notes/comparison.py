"""Notes on a comparison of methods."""

from collections.abc import Sequence
from dataclasses import replace

from fda_core._base.wording import Wording
from fda_core.notes.note import Note, note
from fda_core.notes.phrases import listed


@note
def unfinished(finished: int, planned: int, waiting: Sequence[str]) -> str:
    return f"Only {finished} of {planned} finished. These were not judged, and may be better: {listed(waiting)}."


@note
def no_better_than_average() -> str:
    return (
        "No method does better than the average, beyond what chance gives, so nothing is recommended. Check that the "
        "reference values belong to these spectra, or add samples."
    )


def _samples(names: Sequence[str]) -> str:
    return f"sample {names[0]}" if len(names) == 1 else f"samples {listed(names)}"


@note
def judged_without(samples: Sequence[str], with_them: str) -> str:
    return (
        f"No method predicts {_samples(samples)}, so check the reference values. On all samples the error is "
        f"{with_them}, and a saved model says so."
    )


def without_samples(samples: Sequence[str]) -> str:
    return f" without {_samples(samples)}" if samples else ""


@note
def dominated(
    samples: Sequence[str],
    figure: str,
    methods: Sequence[str],
    errors: Sequence[float],
    without: Sequence[float],
    baseline: tuple[str, float] | None = None,
) -> str:
    """Say which samples cause most of an error. `baseline`, if not in `methods`, is its name and error without them."""
    changes = [
        f"from {old:.3g} to {new:.3g} for {name}" for name, old, new in zip(methods, errors, without, strict=True)
    ]
    text = f"Most of {figure} comes from {_samples(samples)}. Counting only the others, it goes {'; '.join(changes)}."
    return f"{text} Counted likewise, {baseline[0]} has {baseline[1]:.3g}." if baseline else text


@note
def baseline_refitted(samples: Sequence[str], error: float, without: float) -> Wording:
    return Wording(
        f"Fitted afresh without {_samples(samples)}, PLSR has an RMSECV of {without:.3g} in place of {error:.3g}. "
        "Check the reference values and the scans.",
        python="Leave out what is wrong with exclude=.",
        command="Leave out what is wrong with --exclude.",
    )


def about_method(method: str, own: Note) -> Note:
    """A method's own note, with the method named before it and among its values."""
    wording = replace(own.wording, statement=f"{method}: {own.wording.statement}")
    return Note(own.code, wording, {**own.values, "method": method})
