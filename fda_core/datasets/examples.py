"""The bundled examples."""

from collections.abc import Callable
from importlib.resources import files

import numpy as np
import pandas as pd

from fda_core._base.checks import require_choice
from fda_core.datasets.simulator import simulate
from fda_core.notes.models import peach_credit, tecator_credit
from fda_core.spectra import Spectra

TECATOR_TRAINING_ROWS = 172
SIMULATED_CLASSES = 3
TERMS_FILES = {"tecator": "TECATOR_PERMISSION.txt", "peach": "PEACH_LICENSE.txt"}
TARGET_UNITS = {"tecator": {"fat": "%", "water": "%", "protein": "%"}, "peach": {"brix": "°Bx"}}


def terms_of(name: str) -> str:
    """The text that must travel with a measured example."""
    return files("fda_core.datasets").joinpath(TERMS_FILES[name]).read_text(encoding="utf-8")


def tecator_permission() -> str:
    """Give the note under which the Tecator data may be passed on.

    Returns
    -------
    str

    Examples
    --------
    >>> "Tecator" in tecator_permission()
    True
    """
    return terms_of("tecator")


def _tecator() -> Spectra:
    with files("fda_core.datasets").joinpath("tecator.csv").open("rb") as file:
        table = pd.read_csv(file)
    table.index = pd.RangeIndex(1, len(table) + 1, name="sample")
    split = np.where(table.index <= TECATOR_TRAINING_ROWS, "train", "test")
    samples = table[["fat", "water", "protein"]].assign(split=split)
    wavelengths = np.linspace(850, 1050, num=100)
    return Spectra(
        table.filter(like="x_"), wavelengths, samples, unit="nm", notes=(tecator_credit(),), quantity="absorbance"
    )


def _peach() -> Spectra:
    with files("fda_core.datasets").joinpath("peach.csv").open("rb") as file:
        table = pd.read_csv(file, index_col="sample")
    samples = table[["brix", "split"]]
    values = table.drop(columns=samples.columns)
    return Spectra(values, values.columns.astype(float), samples, unit="nm", notes=(peach_credit(),))


# The names that `load_example` takes, and the function that makes each example.
EXAMPLES: dict[str, Callable[[], Spectra]] = {
    "tecator": _tecator,
    "peach": _peach,
    "simulated": lambda: simulate().spectra,
    "classes": lambda: simulate(classes=SIMULATED_CLASSES).spectra,
}


def load_example(name: str = "tecator") -> Spectra:
    """Load one of the bundled examples.

    Parameters
    ----------
    name : "tecator", "peach", "simulated" or "classes"
        Tecator is the absorbance of meat, with fat, water, protein and the published split. Peach is a small and
        noisy set of 50 fruits, with their sugar content. The last two come from `simulate`: its default, and three
        classes. The credit is in the `notes`.

    Returns
    -------
    Spectra

    Examples
    --------
    >>> meat = load_example("tecator")
    >>> meat
    Spectra(215 spectra, 100 points, 850 to 1050 nm)
    >>> list(meat.samples)
    ['fat', 'water', 'protein', 'split']
    """
    require_choice("The example", name, EXAMPLES)
    return EXAMPLES[name]()
