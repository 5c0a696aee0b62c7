"""The parts of a calibration that turn spectra into numbers, and doubt them. Intervals and limits come after."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fda_core._base.array_api import has_values
from fda_core._base.arrays import Floats
from fda_core.calibration.correction import Correction
from fda_core.calibration.domain import DISTANCES, Domain, Judgement
from fda_core.calibration.input import Input, require_computed
from fda_core.calibration.transfer import LIKE_THE_FIRST
from fda_core.models.predictor import Predictor
from fda_core.notes.note import Note
from fda_core.spectra import Spectra
from fda_core.spectra.spectra import require_spectra


class Estimates(NamedTuple):
    """What a model makes of some spectra. One that could not be used has NaN, and a reason."""

    uncorrected: Floats  # and not yet raised to zero, since a correction needs the values below it too
    distances: Floats
    raw_ratios: Floats
    reasons: list[list[str]]  # why each spectrum is in doubt
    notes: list[Note]  # on any conversion or interpolation


@dataclass(frozen=True, eq=False)
class Model:
    """A predictor with its way in, its domain, and any slope and bias correction."""

    input: Input
    predictor: Predictor
    domain: Domain
    correction: Correction | None

    @property
    def domain_in_use(self) -> Domain:
        """The `domain`, or the one that a correction put in its place."""
        return self.correction.moved.domain if self.correction and self.correction.moved else self.domain

    def corrected(self, uncorrected: Floats) -> Floats:
        return self.correction.apply(uncorrected) if self.correction else uncorrected

    def estimate(self, spectra: Spectra, skip_unusable: bool) -> Estimates:
        """Predict every spectrum, and measure its distances. One that cannot be used is an error, or skipped."""
        require_spectra(spectra)
        uncorrected = np.full(len(spectra), np.nan)
        distances = np.full((len(spectra), DISTANCES), np.nan)
        raw_ratios = np.full(len(spectra), np.nan)
        reasons: list[list[str]] = [[] for _ in range(len(spectra))]

        def estimate(rows: slice, X: Floats) -> None:
            predicted, judgement = self.estimate_aligned(X)
            uncorrected[rows], distances[rows], reasons[rows] = predicted, judgement.distances, judgement.reasons
            if judgement.raw_ratios is not None:
                raw_ratios[rows] = judgement.raw_ratios

        unusable, notes = self.input.on_usable_rows(spectra, estimate, skip_unusable)
        for row, reason in unusable.items():
            reasons[row].append(reason)
        return Estimates(uncorrected, distances, raw_ratios, reasons, notes)

    def estimate_aligned(self, X: Floats) -> tuple[Floats, Judgement]:
        """Give the uncorrected predictions of spectra on the model's axis, and the verdict on each spectrum."""
        predicted = self.predictor.unbounded(X)
        if self.correction and self.correction.moved:
            judgement = self.correction.moved.judge(X, self.input.unit, self.domain)
        else:
            judgement = self.domain.judge(X, self.input.unit)
        if self.input.transfer:
            judgement = judgement.doubting_first(self.input.transfer.from_first_instrument(X), LIKE_THE_FIRST)
        if has_values(X):
            require_computed(predicted + judgement.distances.sum(axis=1))
        return predicted, judgement
