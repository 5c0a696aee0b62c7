"""One class, learnt from genuine samples alone, and the test of whether a new sample belongs to it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from fda_core._base.array_api import namespace
from fda_core._base.arrays import Floats
from fda_core.calibration.domain import PEAK, RESIDUAL, SCORES, Domain, Region, Subspace
from fda_core.calibration.input import require_computed
from fda_core.calibration.intervals import checked_level
from fda_core.calibration.leaks import leaks_of
from fda_core.calibration.qualitative import Qualitative
from fda_core.calibration.record import disclosure
from fda_core.notes import Note
from fda_core.notes.batches import rough_limit
from fda_core.notes.classes import limit_extrapolated
from fda_core.spectra import Spectra
from fda_core.spectra.distances import log_spread

SMALLEST_SPREAD = 0.05  # of the log of a distance; genuine samples are never all equally far out
TOO_EXTREME = "far beyond the usual variation of the genuine samples (mostly T²)"
UNEXPLAINED = "has features that the genuine samples lack (mostly Q)"
ACCEPTED = "accepted"
REJECTED = "rejected"
STRETCHES = 16  # of the axis, for Q; 8 reject fewer impostors, and 64 hardly more
PEAK_SHARE = 0.1  # of Q; without it, the mean over stretches would all but overlook one narrow foreign band


def t2_and_q(distances: Floats, subspace: Subspace) -> Floats:
    """Make an identity's two distances (n, 2) from the three that its subspace measures."""
    share = PEAK_SHARE if subspace.stretches else 0.0
    q = (1 - share) * distances[:, RESIDUAL] + share * distances[:, PEAK]
    return namespace(distances).stack([distances[:, SCORES], q], axis=1)


def shares_of(held_out: Floats) -> Floats:
    """The weights of T² and Q in the distance: as their degrees of freedom (Pomerantsev and Rodionova, 2014)."""
    freedom = np.maximum(log_spread(held_out)[1], SMALLEST_SPREAD) ** -2
    freedom[SCORES] *= np.ptp(held_out[:, SCORES]) > 0  # without components, there is no T²
    return freedom / freedom.sum()


@dataclass(frozen=True, eq=False, repr=False)
class Identity(Qualitative):
    """A SIMCA model of one class. Make one with `fit_identity`.

    Attributes
    ----------
    genuine : str
        What the class is called. `target` is the column that it came from, or "".
    subspace : Subspace
        The class's principal components. Q is the geometric mean of what they leave in each of its `stretches` of
        the axis, with a tenth for the largest residual. In a file of version 2 it has none, and Q is the plain sum.
    held_out : array of shape (n, 2)
        T² and Q of the genuine spectra, each from a model that was fitted without its sample, or its batch.
    samples : int
        How many different samples those are.

    Predictions
    -----------
    `predict` gives member, the distance as a multiple of its limit, the reason for a rejection, and t2 and q as
    multiples of the genuine samples' median. Its `level` is the share of genuine samples to accept: a higher one
    lets more impostors through. A spectrum that `skip_unusable` passes over is no member.

    Examples
    --------
    >>> from fda_core import fit_identity, load_example
    >>> meat = load_example("tecator")
    >>> identity = fit_identity(meat[:100])
    >>> spiked = meat[172:].replace(values=meat.values[172:] + 0.02 * (meat.wavelengths > 1000))
    >>> bool(identity.predict(spiked)["member"].any()), identity.diagnose(spiked).distance
    (False, 'Q')
    >>> identity.limit(0.99) > identity.limit(0.95)
    True
    """

    genuine: str
    subspace: Subspace
    held_out: Floats
    samples: int

    def __repr__(self) -> str:
        return f"Identity({self.genuine!r}, {self.takes})"

    @property
    def subspaces(self) -> tuple[Subspace, ...]:
        return (self.subspace,)

    @property
    def subject(self) -> str:
        return self.genuine

    @property
    def answers(self) -> tuple[str, ...]:
        return ACCEPTED, REJECTED

    @property
    def discloses(self) -> str:
        """What someone who is given the file learns about the genuine samples."""
        return disclosure(self.record, *self.leaks)

    @property
    def leaks(self) -> list[str]:
        return leaks_of(self.record, self.subspaces)

    @property
    def shares(self) -> Floats:
        """The distance is ``shares @ (T², Q)``."""
        return shares_of(self.held_out)

    def _rank(self, level: float) -> int:
        """Return the rank of the held-out sample that a new one stays below with probability `level`."""
        return math.ceil(round(level * (self.samples + 1), 9))

    def limit(self, level: float = 0.95) -> float:
        """The distance that this share of genuine samples stays within.

        It is the larger of the held-out distances' own quantile, and what a log-normal fit to them gives.
        For a new batch, both are taken more cautiously.
        """
        level, distances = checked_level(level), self.held_out @ self.shares
        if self.subspace.stretches and not self.record.batches:
            center, deviation = np.log(distances).mean(), np.log(distances).std(ddof=1)
            by_rank = np.quantile(distances, level)
        else:
            # The samples of one batch tell less than their number suggests. Files of version 2 have no stretches and
            # always took this rule, so a change to it would change their verdicts.
            center, deviation = log_spread(distances)
            by_rank = np.quantile(distances, min(self._rank(level) / self.samples, 1), method="inverted_cdf")
        factor = scipy.special.stdtrit(self.samples - 1, level) * math.sqrt(1 + 1 / self.samples)
        by_shape = np.exp(center + factor * max(float(deviation), SMALLEST_SPREAD))
        return float(max(by_shape, by_rank))

    def level_notes(self, level: float) -> tuple[Note, ...]:
        found = [limit_extrapolated(self.samples, level)] if self._rank(level) > self.samples else []
        if (batches := self.record.batches) and batches.are_few:
            found.append(rough_limit(batches.noun, batches.count))
        return tuple(found)

    def numbers_for(self, X: Floats) -> Floats:
        """T² and Q of spectra on this very axis, shape (n, 2)."""
        measured = self._measure(X)
        require_computed(measured.sum(axis=1))
        return measured

    def _measure(self, X: Floats) -> Floats:
        return t2_and_q(self._three_distances(X), self.subspace)

    def _three_distances(self, X: Floats) -> Floats:
        return Region((self.subspace,), np.ones(3)).measure(X)[0]

    def _verdicts(self, measured: Floats, level: float) -> dict[str, Any]:
        distance = namespace(measured).sum(measured * self.shares / self.limit(level), axis=1)
        return {"member": distance <= 1, "distance": distance}

    def outputs_for(self, X: Floats, level: float) -> dict[str, Any]:
        return self._verdicts(self._measure(X), level)

    def said(self, predictions: pd.DataFrame) -> pd.Series:
        return predictions["member"].map({True: ACCEPTED, False: REJECTED}).where(predictions["distance"].notna())

    def _predict(self, spectra: Spectra, level: float, skip_unusable: bool) -> pd.DataFrame:
        checked_level(level)
        measured = np.full((len(spectra), 2), np.nan)

        def measure(rows: slice, X: Floats) -> None:
            measured[rows] = self.numbers_for(X)

        unusable, notes = self.input.on_usable_rows(spectra, measure, skip_unusable)
        verdicts, parts = self._verdicts(measured, level), measured * self.shares
        causes = np.where(parts[:, 0] > parts[:, 1], TOO_EXTREME, UNEXPLAINED)
        reasons = [unusable.get(row, "" if verdicts["member"][row] else str(cause)) for row, cause in enumerate(causes)]
        columns = verdicts | {"reason": reasons}
        table = pd.DataFrame(columns | {"t2": measured[:, 0], "q": measured[:, 1]}, spectra.samples.index)
        table.attrs = {"level": float(level), "notes": (*notes, *self.level_notes(level))}
        return table

    def domain_for(self, prediction: pd.Series, X: Floats) -> Domain:
        """Give limits that the larger part of the distance exceeds just where the whole of it exceeds its own."""
        parts = prediction[["t2", "q"]].to_numpy(dtype=float) * self.shares
        excesses = prediction["distance"] * parts / parts.max()
        with np.errstate(divide="ignore"):  # a part with no share has no limit
            limits = self._three_distances(X)[0] / np.r_[excesses, 0]
        return Domain(Region((self.subspace,), limits), None)
