"""Principal components: the direction of most variance, how many a set of mixtures has, and what they mean."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats
from fda_core._base.scaling import rms
from fda_core.datasets import simulate
from fda_core.lessons.mixtures import WAVELENGTHS, pure_spectra
from fda_core.lessons.tecator import fat_study
from fda_core.notes.phrases import counted
from fda_core.preprocessing import Chain
from fda_core.spectra import Spectra
from fda_core.spectra.distances import PCA

ANGLES = range(180)  # degrees
TWO_WAVELENGTHS = (1660, 1740)  # nm
SAME_ANGLE = 2  # degrees either way that count as on a component
MIXTURES = 40
COUNTS = range(1, 11)
SUBSTANCES = (2, 4, 6)
NOISE = 0.01  # absorbance
ONLY_NOISE = 1.1  # times the noise, below which a residual holds nothing else
TECATOR_COMPONENTS = range(1, 7)


@dataclass(frozen=True)
class Direction:
    """Centred absorbances at two wavelengths, (n, 2), and the `shares` of their variance along a line at each angle."""

    angle: int
    centred: Floats
    shares: pd.Series
    pca: PCA

    @property
    def unit_vector(self) -> Floats:
        return _unit_vector(self.angle)

    @property
    def component(self) -> int | None:
        """The principal component, counted from 1, that the line lies along."""
        cosines = np.abs(self.pca.loadings @ self.unit_vector)
        return int(cosines.argmax()) + 1 if cosines.max() >= np.cos(np.radians(SAME_ANGLE)) else None

    @property
    def takeaway(self) -> str:
        if self.component == 1:
            moral = "This is the **first principal component**: no line keeps more, or lies closer to the samples."
        elif self.component == 2:
            moral = "This is the **second principal component**, at right angles to the first. It keeps the rest."
        else:
            moral = "A sample's score is its place along the line. The grey distances are what the scores leave out."
        return f"At {self.angle}°, the scores keep **{self.shares[self.angle]:.1%}** of the variance. {moral}"


def _unit_vector(angle: int) -> Floats:
    return np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])


@cache
def _cloud() -> tuple[Floats, pd.Series, PCA]:
    concentrations = np.random.default_rng(2).uniform(1, (8, 5), size=(MIXTURES, 2))
    absorbances = (concentrations @ pure_spectra(1680, 1750))[:, np.isin(WAVELENGTHS, TWO_WAVELENGTHS)]
    pca = PCA.of(absorbances, 2)
    centred = absorbances - pca.mean
    shares = {angle: np.var(centred @ _unit_vector(angle), ddof=1) / pca.total for angle in ANGLES}
    return centred, pd.Series(shares), pca


def turn_line(angle: int) -> Direction:
    """Project simulated mixtures, read at `TWO_WAVELENGTHS`, on a line at one of the `ANGLES`."""
    return Direction(angle, *_cloud())


@dataclass(frozen=True)
class Rebuilding:
    """Mixtures rebuilt from `count` components. `explained` has each component's share of the variance."""

    count: int
    substances: int
    spectra: Spectra
    residuals: Floats
    explained: pd.Series

    @property
    def residual(self) -> float:
        """The root mean square of the residuals, as a multiple of the noise."""
        return rms(self.residuals.ravel()) / NOISE

    @property
    def spare(self) -> int:
        """How many of the components are no larger than noise makes them."""
        noise_level = 2 * self.explained.iloc[-1]
        return int((self.explained.loc[: self.count] < noise_level).sum())

    @property
    def takeaway(self) -> str:
        if self.residual > ONLY_NOISE:
            moral = "The residuals still have bands in them, so a component is missing."
        elif self.spare:
            moral = f"Only noise is left, and {counted(self.spare, 'component')} could go with no loss."
        else:
            moral = "Only noise is left, and every component is needed."
        explained = self.explained.loc[: self.count].sum()
        return (
            f"With {counted(self.count, 'component')}, **{explained:.1%}** of the variance is explained, "
            f"and the residuals are **{self.residual:.1f} times** the noise. {moral}"
        )


@cache
def rebuild(count: int, substances: int) -> Rebuilding:
    """Rebuild mixtures of this many substances, with no scatter or baseline, from `count` principal components."""
    others = substances - 1
    spectra = simulate(MIXTURES, 120, informative=1, interfering=others, noise=NOISE, scatter=0, baseline=0).spectra
    residuals = PCA.of(spectra.values, count).distances(spectra.values).residuals
    explained = pd.Series(PCA.of(spectra.values, COUNTS[-1]).explained, index=COUNTS)
    return Rebuilding(count, substances, spectra, residuals, explained)


@dataclass(frozen=True)
class MeatComponent:
    """One principal component of Tecator's calibration set, with its share of the variance, and each sample's fat."""

    number: int
    pretreatment: str
    wavelengths: Floats
    loading: Floats
    scores: Floats
    explained: float
    fat: Floats

    @property
    def correlation(self) -> float:
        return float(np.corrcoef(self.scores, self.fat)[0, 1])

    @property
    def takeaway(self) -> str:
        if self.loading.min() > 0:
            moral = "Its loading has one sign throughout, so it lifts the whole spectrum, as scatter does."
        else:
            moral = "A high score means more absorbance where the loading is positive, and less where it is negative."
        return (
            f"Component {self.number} explains **{100 * self.explained:.3g}%** of the variance, and its scores "
            f"follow fat with **r = {self.correlation:z.2f}**. {moral}"
        )


@cache
def meat_component(number: int, pretreatment: str) -> MeatComponent:
    """Find one of the `TECATOR_COMPONENTS`, after a pretreatment such as "none" or "snv"."""
    spectra = fat_study().training_spectra
    treated = Chain(pretreatment, wavelengths=spectra.wavelengths).fit_transform(spectra.values)
    pca = PCA.of(treated, number)
    return MeatComponent(
        number,
        pretreatment,
        spectra.wavelengths,
        loading=pca.loadings[-1],
        scores=pca.scores(treated)[:, -1],
        explained=float(pca.explained[-1]),
        fat=spectra.samples["fat"].to_numpy(dtype=float),
    )
