"""Notes on classes, and on identity."""

from collections.abc import Sequence

from fda_core.notes.note import note
from fda_core.notes.phrases import counted, listed, quoted


@note
def spellings_joined(name: str, spellings: Sequence[str]) -> str:
    return f"The labels {quoted(spellings)} differ only in case or spaces, and count as the one class {name!r}."


@note
def labels_conflict(column: str, samples: Sequence[str]) -> str:
    return (
        f"Spectra that are taken for one sample have different labels in {column!r}: {listed(samples, 5)}. Check "
        "them. Each scan keeps its own label, and their mean has none."
    )


@note
def classes_too_small(names: Sequence[str], counts: Sequence[int], fewest: int) -> str:
    sizes = listed([f"{name!r} has {count}" for name, count in zip(names, counts, strict=True)], 10)
    return (
        f"A class needs {fewest} different samples in the calibration set to be validated, but {sizes}. Such a class "
        "is left out, of the validation set too, and is never predicted. Check the spelling, or add samples."
    )


@note
def classes_not_validated(names: Sequence[str]) -> str:
    return f"The validation set has no sample of {quoted(names)}, so its figures are about the other classes alone."


@note
def no_better_than_chance() -> str:
    return (
        "No method tells the classes apart better than chance would, so nothing is recommended. Check that the labels "
        "belong to these spectra, or add samples."
    )


@note
def made_up_centers_cost(saved: float, compared: float) -> str:
    return (
        f"Keeping the calibration spectra out of the model takes its cross-validated balanced accuracy from "
        f"{compared:.1%} to {saved:.1%}. Fit again and keep the spectra, if whoever gets the file may have them."
    )


@note
def limit_extrapolated(samples: int, level: float) -> str:
    return (
        f"{counted(samples, 'genuine sample')} cannot show where the limit at {100 * level:g}% lies, so it rests on "
        "the shape of their distances. It may accept more or fewer genuine samples than that."
    )


@note
def odd_genuine_samples(names: Sequence[str]) -> str:
    return (
        f"{counted(len(names), 'genuine sample')} lay far from the others, and had no part in the limit: "
        f"{listed(names, 10)}. Check the scans, since samples like that will be rejected."
    )


@note
def unknown_reference_classes(names: Sequence[str]) -> str:
    return f"The calibration does not know {quoted(names)}. For such samples, the right answer is none of these."


@note
def no_few_bands(accuracy: float, on_whole_spectrum: float) -> str:
    return (
        f"No few bands were found that separate these classes as the whole spectrum does: about {accuracy:.0%} right, "
        f"against {on_whole_spectrum:.0%}. Allow more bands or a larger share of the wavelengths, or use PLS-DA."
    )
