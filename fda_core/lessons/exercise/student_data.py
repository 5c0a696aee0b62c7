"""The data that a student's name gives, with the truth about it."""

import hashlib
import unicodedata
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fda_core._base.arrays import Band
from fda_core._base.errors import DataError
from fda_core.datasets.simulator import REFERENCE_ERROR, TARGET_DEVIATION, simulate
from fda_core.io.writing import file_stem
from fda_core.lessons.exercise.traps import DAY, SPLIT, TARGET, TRAPS, UNIT, Trap
from fda_core.project.origin import PROJECT_SUFFIX, Origin
from fda_core.project.project import Project
from fda_core.project.recipe import Recipe
from fda_core.samples.batches import NO_BATCHES
from fda_core.spectra import Spectra

COURSE_WORD_SETTING = "FDA_CORE_COURSE_WORD"  # an environment variable
LONGEST_NAME = 60
SAMPLES = 120
DAYS = 6  # the fewest batches on which a comparison can tell methods apart
VALIDATED_EVERY = 4  # of the samples
POINTS = 151  # one every 10 nm
INTERFERING_PEAKS = 7
PEAK_WIDTH = 0.6  # with more overlap, a model needs the neighbours of the true bands as much as those
SCATTER = 0.01
SCALE = 5  # brings the target to 50 ± 10, so that every value has two digits before the point
LAB_ERROR = SCALE * TARGET_DEVIATION * REFERENCE_ERROR
DECIMALS = 5  # of the absorbances. The last bits of a computed number differ between machines.

# Few methods, since a class shares one queue. The days are left for the student to think of.
STARTING_RECIPE = Recipe(TARGET, ["pcr", "plsr", "bands", "auto"], batches=NO_BATCHES, units={TARGET: UNIT})


@dataclass(frozen=True)
class StudentData:
    """One student's spectra. `true_bands` and `trap` are for the key alone."""

    name: str
    spectra: Spectra
    true_bands: list[Band]
    trap: Trap

    @property
    def title(self) -> str:
        """What screens and reports call the data."""
        return f"Exercise of {self.name}"

    @property
    def stem(self) -> str:
        """The start of the names of the student's files."""
        return file_stem("exercise", self.name)

    def new_project(self) -> Project:
        """Make the project that the student starts with. It holds neither the seed nor the true bands."""
        origin = Origin("load_project", (self.stem + PROJECT_SUFFIX,), name=self.title)
        return Project(self.spectra, STARTING_RECIPE, origin)

    def is_in(self, project: Project) -> bool:
        """Say whether a project has these spectra, whatever was done to its reference values."""
        return np.array_equal(project.spectra.values, self.spectra.values)


def _visible(text: str) -> str:
    """Drop the invisible marks that come with pasted text, and leave single spaces between the words."""
    return " ".join("".join(sign for sign in text if unicodedata.category(sign) != "Cf").split())


def checked_name(name: str | int) -> str:
    """Give a student's name or number as it is shown."""
    if not isinstance(name, str | int | np.integer):
        raise DataError(f"A student's name or number must be text or a whole number, but it is {name!r}.")
    shown = unicodedata.normalize("NFC", _visible(str(name)))
    if not any(sign.isalnum() for sign in shown):
        raise DataError("A student's name or number needs at least one letter or digit.")
    if len(shown) > LONGEST_NAME:
        raise DataError(f"A student's name may have {LONGEST_NAME} characters, but this has {len(shown)}. Shorten it.")
    if not shown.isprintable():
        raise DataError(f"The name {shown!r} holds a character that cannot be printed. Type it again without that.")
    return shown


def standard_form(text: str) -> str:
    """Give one form for all spellings that differ only in case, spacing or Unicode form."""
    folded = unicodedata.normalize("NFKC", _visible(text)).casefold()
    return "".join(unicodedata.normalize("NFKC", folded).split())


def data_code(spectra: Spectra) -> str:
    """Give a short code of the absorbances, such as "3F0A-91C2", by which a report is matched with a key."""
    whole_numbers = np.rint(spectra.values * 10**DECIMALS).astype("<i8")
    digits = hashlib.sha256(whole_numbers.tobytes()).hexdigest().upper()
    return f"{digits[:4]}-{digits[4:8]}"


def _sample_table(target: pd.Series) -> pd.DataFrame:
    rows = np.arange(SAMPLES)
    columns = {
        TARGET: (SCALE * target.to_numpy()).round(1),
        DAY: [f"day {1 + row * DAYS // SAMPLES}" for row in rows],
        SPLIT: np.where((rows + 1) % VALIDATED_EVERY, "train", "test"),
    }
    return pd.DataFrame(columns, pd.Index([f"S{row + 1:03}" for row in rows], name="sample"))


def student_data(name: str | int, course_word: str = "") -> StudentData:
    """Simulate the data of this name or number. Another `course_word` gives every name other data.

    Examples
    --------
    >>> data_code(student_data("Group 3").spectra) == data_code(student_data("group3").spectra)
    True
    """
    name = checked_name(name)
    both = f"{standard_form(course_word)} {standard_form(name)}".encode(errors="surrogatepass")
    seed = int.from_bytes(hashlib.sha256(both).digest(), "big")
    simulation = simulate(
        SAMPLES, POINTS, interfering=INTERFERING_PEAKS, peak_width=PEAK_WIDTH, scatter=SCATTER, random_state=seed
    )
    samples = _sample_table(simulation.spectra.samples["target"])
    spectra = simulation.spectra.replace(samples=samples, quantity="absorbance")
    plant = TRAPS[seed % len(TRAPS)]
    trap = plant(replace(simulation, spectra=spectra), np.random.default_rng([seed, 1]))
    return StudentData(name, spectra.replace(values=spectra.values.round(DECIMALS)), simulation.true_bands, trap)
