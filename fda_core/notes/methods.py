"""Notes on a fitted method."""

from collections.abc import Sequence

from fda_core.notes.note import note
from fda_core.notes.phrases import listed, spectra_count


@note
def set_aside(count: int, samples: Sequence[str]) -> str:
    return (
        f"Set aside as gross errors, since their spectra contradict their reference values: {listed(samples)} "
        f"({spectra_count(count)}). The cross-validated error still counts them."
    )


@note
def chosen_on_subsample(used: int, total: int) -> str:
    return (
        f"Preprocessing and variables were chosen on {used:,} of the {total:,} spectra of the calibration set; the "
        "model was then fitted on all."
    )


@note
def repeats_unpaired(samples: Sequence[str]) -> str:
    return f"Not used by EPO, for want of a second scan: {listed(samples, 5)}."


@note
def needs_whole_spectrum(steps: Sequence[str]) -> str:
    return (
        f"The preprocessing ({listed(steps)}) uses the whole spectrum, so the model also needs the wavelengths "
        "outside its bands."
    )


@note
def bands_widened() -> str:
    return "Smoothing or a derivative mixes in neighbouring wavelengths; the bands are widened to hold them."


@note
def first_of_several(members: int) -> str:
    return (
        f"The prediction is the mean of {members} models, and the bands cover them all. The basis and the search "
        "are those of the best one."
    )


@note
def too_rough_for_splines(size: int) -> str:
    return (
        "Smooth B-splines lose much of what differs between these spectra. The means over "
        f"{size} narrow ranges predicted better, and are used in their place."
    )


@note
def wider_than_usual(coverage: float, limit: float) -> str:
    return (
        f"The bands cover {coverage:.0%} of the wavelengths, and not the usual {limit:.0%} at most, since no single "
        "coefficient needs fewer. More B-splines, a lower order or less smoothing give narrower ones."
    )


@note
def target_transformed(transform: str) -> str:
    name = "square root" if transform == "sqrt" else "logarithm"
    return f"The model is fitted to the {name} of the target. Predictions and errors are in the target's own unit."
