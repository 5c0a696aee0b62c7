"""A classifier to keep."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fda_core._base.array_api import namespace
from fda_core._base.arrays import Floats, Ints
from fda_core.calibration.domain import Domain, Subspace
from fda_core.calibration.input import require_computed
from fda_core.calibration.leaks import leaks_of
from fda_core.calibration.qualitative import Qualitative
from fda_core.calibration.record import disclosure
from fda_core.models.predictor import ClassPredictor, holds_centers
from fda_core.spectra import Spectra

NONE_OF_THESE = "none of these"


@dataclass(frozen=True, eq=False, repr=False)
class ClassCalibration(Qualitative):
    """A fitted classifier that knows what its classes look like. `calibrate` gives one for a target of classes.

    Attributes
    ----------
    classes : tuple of str
    domains : tuple of Domain
        Where each class lies.
    compared_accuracy : float or None
        Where its centres are made up: the cross-validated balanced accuracy that it had before.

    Predictions
    -----------
    `predict` gives the prediction, its probability, in_domain, and the reason where that is false. A spectrum that
    is unlike every class gets "none of these", and no probability. Then come the `likeliest` class all the same, and
    each one's probability, as in ``probability of Spain``.

    Examples
    --------
    >>> from fda_core import calibrate, simulate
    >>> spectra = simulate(60, 50, classes=2).spectra
    >>> calibration = calibrate(spectra[:50], "target", "plsda", "none")
    >>> list(calibration.predict(spectra[50:]))[:4]
    ['prediction', 'probability', 'in_domain', 'reason']
    >>> calibration.predict(spectra[50:].replace(values=spectra.values[50:, ::-1]))["prediction"].iloc[0]
    'none of these'
    """

    predictor: ClassPredictor
    domains: tuple[Domain, ...]
    compared_accuracy: float | None

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the classes, in the order of the columns of probabilities."""
        return self.predictor.classes

    @property
    def subspaces(self) -> tuple[Subspace, ...]:
        return self.domains[0].treated.subspaces

    @property
    def leaks(self) -> list[str]:
        keeps_centers = holds_centers(self.predictor) and self.compared_accuracy is None
        return leaks_of(self.record, self.subspaces, self.predictor.members, keeps_centers=keeps_centers)

    @property
    def discloses(self) -> str:
        """What someone who is given the file learns about the calibration set."""
        text = disclosure(self.record, *self.leaks)
        if self.compared_accuracy is not None:
            text += " The model rests on synthetic spectra, which show how small clusters of samples lie."
        return f"{text} It gives the mean spectrum of each class."

    @property
    def answers(self) -> tuple[str, ...]:
        return self.classes

    def said(self, predictions: pd.DataFrame) -> pd.Series:
        return predictions["prediction"]

    def domain_for(self, prediction: pd.Series, X: Floats) -> Domain:
        return self.domains[self.classes.index(prediction["likeliest"])]

    def _predict(self, spectra: Spectra, level: float, skip_unusable: bool) -> pd.DataFrame:
        probabilities = np.full((len(spectra), len(self.classes)), np.nan)
        reasons = np.full(len(spectra), "", dtype=object)

        def predict(rows: slice, X: Floats) -> None:
            found = self.numbers_for(X)
            reasons[rows] = self._doubts(X, found.argmax(axis=1))
            probabilities[rows] = found

        unusable, notes = self.input.on_usable_rows(spectra, predict, skip_unusable)
        reasons[list(unusable)] = list(unusable.values())
        in_domain = reasons == ""
        likeliest = np.array(self.classes, dtype=object)[probabilities.argmax(axis=1)]
        prediction = np.where(in_domain, likeliest, NONE_OF_THESE)
        likeliest[list(unusable)] = prediction[list(unusable)] = None
        columns = {
            "prediction": prediction,
            "probability": np.where(in_domain, probabilities.max(axis=1), np.nan),
            "in_domain": in_domain,
            "reason": reasons,
            "likeliest": likeliest,
            **{f"probability of {name}": column for name, column in zip(self.classes, probabilities.T, strict=True)},
        }
        table = pd.DataFrame(columns, spectra.samples.index)
        table.attrs = {"notes": tuple(notes)}
        return table

    def numbers_for(self, X: Floats) -> Floats:
        """The probabilities of spectra on this very axis, shape (n, classes)."""
        probabilities = self.predictor.predict(X)
        require_computed(probabilities.sum(axis=1))
        return probabilities

    def outputs_for(self, X: Floats, level: float) -> dict[str, Any]:
        xp, probabilities = namespace(X), self.predictor.predict(X)
        judgements = [domain.judge(X, self.unit) for domain in self.domains]
        is_computed = xp.isfinite(xp.sum(probabilities, axis=1) + xp.sum(judgements[0].distances, axis=1))
        in_domain = is_computed & ~xp.all(xp.stack([each.is_doubted for each in judgements], axis=1), axis=1)
        answer = xp.where(in_domain, xp.argmax(probabilities, axis=1), len(self.classes))
        names = xp.asarray(np.array([*self.classes, NONE_OF_THESE]))
        return {"prediction": xp.take(names, answer), "probabilities": probabilities, "in_domain": in_domain}

    def _doubts(self, X: Floats, likeliest: Ints) -> list[str]:
        """Why each spectrum is unlike every class, or ""."""
        reasons = [""] * len(X)
        for code in np.unique(likeliest):
            rows = np.flatnonzero(likeliest == code)
            judgement = self.domains[code].judge(X[rows], self.unit)
            require_computed(np.bincount(rows, judgement.distances.sum(axis=1)).astype(float))
            for row, own in zip(rows, judgement.reasons, strict=True):
                reasons[row] = f"unlike every class; against {self.classes[code]}, a {'; '.join(own)}" if own else ""
        for domain in self.domains:  # only the few that are unlike their likeliest class need the others
            rows = np.flatnonzero([bool(reason) for reason in reasons])
            for row in rows[~domain.judge(X[rows], self.unit).is_doubted]:
                reasons[row] = ""
        return reasons
