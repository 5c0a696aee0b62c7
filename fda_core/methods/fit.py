"""A model fitted on variables of treated spectra: what a method chooses among, and builds its members from."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

import numpy as np

from fda_core._base.array_api import in_chunks
from fda_core._base.arrays import Floats, Ints
from fda_core._base.keys import key_of
from fda_core._base.scaling import first_best, spread
from fda_core.methods.training import TrainingSet, Treated
from fda_core.models.predictor import Member, project
from fda_core.models.regressor import Regressor

WORST_MEMBER = 1.5  # times the held-out error of the first; a poorer fit would spoil a plain average

Model = TypeVar("Model", bound=Regressor, covariant=True)
Unfitted = TypeVar("Unfitted", bound=Regressor)


@dataclass(frozen=True)
class Fit(Generic[Model]):
    """A model on the variables ``projection @ treated spectrum``. Without a projection, it takes every point."""

    treated: Treated
    projection: Floats | None
    model: Model
    weight: float = 1.0
    sources: Floats | None = None  # as in `Member`
    fair_errors: Floats | None = None  # where the model's own are flattered by what was learned for it

    @property
    def errors(self) -> Floats:
        """Held-out errors that can be believed, on the scale that it was fitted on."""
        return self.model.cv_residuals_ if self.fair_errors is None else self.fair_errors

    def refitted(self, training: TrainingSet) -> Self:
        """Return a fit of the same variables, with the model fitted on these rows."""

        def variables_of(rows: Ints) -> Floats:
            return project(self.treated.chain.apply(training.spectra(rows)), self.projection)

        variables = in_chunks(variables_of, np.arange(len(training)))
        model = self.model.refitted(variables, training.y, training.group_ids)
        return replace(self, model=model, fair_errors=None)

    def member(self) -> Member:
        return Member(self.treated.chain, self.projection, self.model.formula_, self.weight, self.sources)


def fit_on(treated: Treated, projection: Floats | None, model: Unfitted) -> Fit[Unfitted]:
    """Fit the model on these variables of the treated training spectra."""
    training = treated.training
    return Fit(treated, projection, model.fit_grouped(project(treated.X, projection), training.y, training.group_ids))


@dataclass(frozen=True, eq=False)
class Variables:
    """The variables ``projection @ treated spectrum``. Methods and targets share those of one `name`."""

    treated: Treated
    name: Hashable
    projection: Floats

    @property
    def values(self) -> Floats:
        return self.treated.once_for_spectra(("values", self.name), lambda: project(self.treated.X, self.projection))

    @property
    def spreads(self) -> Floats:
        """The standard deviation of each. It is infinite for one that holds only rounding error."""
        return self.treated.once_for_spectra(
            ("spreads", self.name),
            lambda: np.where(self.treated.varies(self.projection, self.values), spread(self.values), np.inf),
        )


def shared_fit(treated: Treated, model: Unfitted, variables: Variables | None = None) -> Fit[Unfitted]:
    """Fit the model on the variables, or else on every point, once for all the methods that want it."""
    training = treated.training
    fitted = treated.once_for_target(
        (variables.name if variables else "spectrum", key_of(model)),
        lambda: model.fit_grouped(variables.values if variables else treated.X, training.y, training.group_ids),
    )
    return Fit(treated, variables.projection if variables else None, fitted)


def best_of(fits: Sequence[Fit]) -> int:
    """The position of the fit with the least held-out error."""
    return first_best([fit.model.cv_rmse_ for fit in fits])
