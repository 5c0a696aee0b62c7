"""Gaussian processes that learn which variables matter, with held-out errors that this learning does not flatter.

The relevance is learned three times, each without a third of the rows. Those rows' errors are taken under that
relevance, and the final model uses the mean of the three, which is steadier than any one.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fda_core._base.arrays import Floats, Ints
from fda_core._base.progress import steps
from fda_core.methods.fit import Fit, Variables, fit_on
from fda_core.methods.training import Treated
from fda_core.methods.variables import rough_process
from fda_core.models.gaussian_process import GaussianProcess
from fda_core.samples.folds import assign_folds
from fda_core.samples.groups import renumbered
from fda_core.selection.greedy import forward_selection

FOLDS = 3
KNOTS = 40  # of the relevance along the axis: fine enough to tell neighbouring bands apart
FEW_VARIABLES = 10
GROUPS_PER_VARIABLE = 5


def _cross_fitted(treated: Treated, learn: Callable[[Ints], tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """The mean relevance, and the errors. From some rows, `learn` gives a relevance and all rows' errors under it."""
    training = treated.training
    if training.group_count < FOLDS:  # a fold would leave one group, and nothing to learn from
        return learn(np.arange(len(training)))
    fold = assign_folds(training.group_ids, FOLDS, training.random_state)
    relevances, errors = zip(*(learn(np.flatnonzero(fold != number)) for number in steps(range(FOLDS))), strict=True)
    return np.mean(relevances, axis=0), np.array(errors)[fold, np.arange(len(fold))]


def learnt_relevance(variables: Variables, start: Floats, knots: int | Floats) -> Fit[GaussianProcess]:
    """A process on the variables, times `start` and a relevance along the `knots`. Methods share it."""
    treated = variables.treated
    training = treated.training

    def fit() -> tuple[GaussianProcess, Floats]:
        values = variables.values
        # All rows give the searches their start, which holds no relevance and so flatters nothing that they learn.
        near = rough_process(start).tune(values, training.y, training.group_ids).covariance_

        def learn(rows: Ints) -> tuple[Floats, Floats]:
            model = GaussianProcess(relevance=1.0, knots=knots, scales=start)
            model.tune(values[rows], training.y[rows], renumbered(training.group_ids[rows]), near)
            return model.covariance_.relevance, model.refitted(values, training.y, training.group_ids).cv_residuals_

        relevance, errors = _cross_fitted(treated, learn)
        model = GaussianProcess(relevance=0, scales=start * relevance)
        return model.fit_grouped(values, training.y, training.group_ids), errors

    model, errors = treated.once_for_target(("relevance", variables.name), fit)
    return Fit(treated, variables.projection, model, fair_errors=errors)


def relevant_regions(variables: Variables) -> Fit[GaussianProcess]:
    """A process on coefficients, whose relevance is a broken line along the axis."""
    # Half standardised: weak regions get a hearing, but pure noise does not start as an equal.
    return learnt_relevance(variables, variables.spreads**-0.5, KNOTS)


def few_variables(variables: Variables) -> Fit[GaussianProcess]:
    """A process on the few variables that forward selection takes. One that more folds took counts more."""
    treated, projection = variables.treated, variables.projection
    training = treated.training
    scales = 1 / variables.spreads
    values = variables.values * scales
    count = int(np.clip(training.group_count // GROUPS_PER_VARIABLE, 1, FEW_VARIABLES))

    def learn(rows: Ints) -> tuple[Floats, Floats]:
        chosen = forward_selection(values[rows], training.y[rows], count)
        model = rough_process().fit_grouped(values[:, chosen], training.y, training.group_ids)
        return np.bincount(chosen, minlength=len(projection)).astype(float), model.cv_residuals_

    votes, errors = _cross_fitted(treated, learn)
    kept = np.flatnonzero(votes)
    model = GaussianProcess(relevance=0, scales=(scales * np.sqrt(votes))[kept])
    return replace(fit_on(treated, projection[kept], model), fair_errors=errors)
