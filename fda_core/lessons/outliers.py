"""What T² and Q see in a new spectrum, and a wrong reference value, which they cannot see."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from fda_core._base.arrays import Floats
from fda_core._base.scaling import rms
from fda_core.lessons.mixtures import pure_spectra
from fda_core.models.components import PLSR
from fda_core.samples.folds import assign_folds
from fda_core.spectra.distances import PCA, held_out_t2_and_q, robust_limits

BANDS = (1660, 1540, 1780)  # nm: the analyte's, and those of two other substances
CALIBRATED = (2, 6)  # g/L of each substance
USUAL = 4
SAMPLES = 120
FEW_SAMPLES = 30  # among which one wrong value does visible harm
NEW_SAMPLES = 200
NOISE = 0.004  # absorbance
SATURATION = 30  # g/L, the most that a band can seem to hold: far above the calibrated range, Beer's law fails
LEVEL = 0.99

CONCENTRATIONS = range(17)  # g/L
IMPURITIES = range(101)  # the height of its band, in thousandths of absorbance
IMPURITY_BANDS = {"under": 1660, "apart": 1940}  # nm
ODD_CONCENTRATIONS = range(4, 11)
MISTAKES = range(-4, 9)  # g/L


def _scanned(concentrations: Floats, seed: int) -> Floats:
    """Return the spectra of samples with these concentrations of the three substances, shape (n, 3)."""
    clean = SATURATION * np.tanh(concentrations / SATURATION) @ pure_spectra(*BANDS)
    return clean + np.random.default_rng(seed).normal(scale=NOISE, size=clean.shape)


@cache
def _ordinary(count: int) -> tuple[Floats, Floats]:
    """Return the spectra of samples within the calibrated range, and their analyte. Each count gives other samples."""
    concentrations = np.random.default_rng(count).uniform(*CALIBRATED, size=(count, len(BANDS)))
    return _scanned(concentrations, seed=count + 1), concentrations[:, 0]


def _one_sample(analyte: int) -> Floats:
    """Return the spectrum, shape (1, m), of a sample with about the usual amounts of the other substances."""
    return _scanned(np.array([[analyte, USUAL + 0.5, USUAL - 0.5]]), seed=1)


def _calibrate(X: Floats, y: Floats) -> PLSR:
    return PLSR(len(BANDS), max_components=len(BANDS)).fit_grouped(X, y, group_ids=np.arange(len(y)))


@dataclass(frozen=True)
class CalibrationSet:
    """The ordinary samples, with their model, their components, and their held-out T² and Q, shape (n, 2)."""

    spectra: Floats
    model: PLSR
    pca: PCA
    distances: Floats
    limits: Floats

    def excesses(self, spectrum: Floats) -> Floats:
        """Return the T² and Q of one spectrum, shape (1, m), each over its limit."""
        return self.pca.measure(spectrum)[0] / self.limits


@cache
def calibration_set(count: int = SAMPLES) -> CalibrationSet:
    X, y = _ordinary(count)
    distances = held_out_t2_and_q(X, assign_folds(np.arange(count), 10, random_state=0), len(BANDS))
    return CalibrationSet(X, _calibrate(X, y), PCA.of(X, len(BANDS)), distances, robust_limits(distances, LEVEL))


@dataclass(frozen=True)
class NewSample:
    """A spectrum that is to be predicted. `t2` and `q` are multiples of their limits."""

    analyte: int
    spectrum: Floats
    residual: Floats
    t2: float
    q: float
    predicted: float

    @property
    def miss(self) -> float:
        """The prediction's error, as a multiple of the model's cross-validated RMSE."""
        return abs(self.predicted - self.analyte) / calibration_set().model.cv_rmse_

    @property
    def takeaway(self) -> str:
        if self.t2 > 1 and self.q > 1:
            verdict = "**T² and Q both flag it:** its scores are extreme, and they leave part of it unexplained."
        elif self.t2 > 1:
            verdict = "**T² flags it:** it has the familiar bands, in amounts that the model has not seen."
        elif self.q > 1:
            verdict = "**Q flags it:** it has a shape that no mixture of the familiar bands can make."
        else:
            verdict = "**Inside the domain:** T² and Q are both below their limits."
        return (
            f"{verdict} PLSR predicts **{self.predicted:z.2f} g/L** for a true {self.analyte}, and so misses by "
            f"{self.miss:.1f} times its usual error."
        )


def new_sample(analyte: int, impurity: int, place: str) -> NewSample:
    """Judge and predict a sample with one of the `IMPURITIES`, whose band is at one of the `IMPURITY_BANDS`."""
    known = calibration_set()
    band = pure_spectra(IMPURITY_BANDS[place], width=40)
    spectrum = _one_sample(analyte) + impurity / 1000 * band / band.max()
    t2, q = known.excesses(spectrum)
    residual = known.pca.distances(spectrum).residuals[0]
    return NewSample(analyte, spectrum[0], residual, t2, q, float(known.model.formula_.predict(spectrum)[0]))


@dataclass(frozen=True)
class WrongReference:
    """A calibration whose last sample has a reference value that is off by `mistake`, and how it does on new samples.

    `t2` has each calibration sample's T² over the limit, and `residuals` its reference value less its held-out
    prediction.
    """

    analyte: int
    mistake: int
    t2: Floats
    residuals: Floats
    new_reference: Floats
    new_predicted: Floats

    @property
    def error(self) -> float:
        return rms(self.new_predicted - self.new_reference)

    @property
    def error_without_mistake(self) -> float:
        return wrong_reference(self.analyte, 0).error

    @property
    def takeaway(self) -> str:
        place = "beyond" if self.t2[-1] > 1 else "within"
        if not self.mistake:
            return (
                f"With every reference value right, the RMSE on new samples is **{self.error:.3f} g/L**. The added "
                f"sample is {place} the limit of T², which looks only at its spectrum."
            )
        return (
            f"One wrong value takes the RMSE on new samples from {self.error_without_mistake:.3f} to "
            f"**{self.error:.3f} g/L**. The mistake shows in the sample's residual, and does not move its T², which "
            f"is {place} the limit."
        )


@lru_cache(maxsize=128)
def wrong_reference(analyte: int, mistake: int) -> WrongReference:
    """Add a sample with this much analyte to the calibration set, with a reference value that is off by `mistake`."""
    known = calibration_set(FEW_SAMPLES)
    X, y = _ordinary(FEW_SAMPLES)
    spectrum = _one_sample(analyte)
    model = _calibrate(np.vstack([X, spectrum]), np.append(y, analyte + mistake))
    t2 = np.append(known.distances[:, 0] / known.limits[0], known.excesses(spectrum)[0])
    new_X, new_y = _ordinary(NEW_SAMPLES)
    return WrongReference(analyte, mistake, t2, model.cv_residuals_, new_y, model.formula_.predict(new_X))
