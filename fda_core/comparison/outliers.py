"""Finding unusual samples. Nothing here drops one: that is the user's decision."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone

from fda_core._base.arrays import Floats, Ints
from fda_core._base.checks import require_count
from fda_core._base.compute import one_blas_thread
from fda_core.comparison.study import Study
from fda_core.methods.baselines import PLSR_FOLDS
from fda_core.methods.fit import Fit, shared_fit
from fda_core.methods.training import Treated
from fda_core.models.components import PLSR
from fda_core.preprocessing import Preprocess, for_quantity
from fda_core.spectra.distances import (
    PCA,
    component_count,
    excesses_over,
    gross_excess,
    held_out_t2_and_q,
    require_level,
    robust_limits,
    verdicts,
)

LARGE_RESIDUAL = "large residual"
ODD_AS_MEASURED = "unlike the others before the pretreatment"


@dataclass(frozen=True)
class Outliers:
    """The result of `find_outliers`.

    Attributes
    ----------
    table : DataFrame
        A row for each spectrum of the calibration set: pc1, pc2, t2, q, reference, residual, severity, flagged and
        reason. t2 is Hotelling's distance within the principal components, q the squared distance from them, and
        residual PLSR's held-out prediction less the reference. severity is how many times its limit the worst of
        those is, with distances unsquared.
    test_table : DataFrame
        A row for each spectrum of the validation set: t2, q, severity, flagged and reason. Their reference values
        are not looked at.
    explained : array
        Each component's share of the variance.
    preprocessing : str
        What the spectra were looked at after.
    """

    table: pd.DataFrame
    test_table: pd.DataFrame
    explained: Floats
    t2_limit: float
    q_limit: float
    residual_limit: float
    preprocessing: str


@dataclass(frozen=True)
class Residuals:
    """The result of a search for outliers by PLSR's residuals alone, laid out like `Outliers`."""

    table: pd.DataFrame
    residual_limit: float
    preprocessing: str


def _distances(study: Study, treated: Treated, count: int) -> tuple[Floats, Floats]:
    """T² and Q of both sets, each spectrum from components that it had no part in."""
    new = treated.chain.apply(study.spectra.values[study.rows.test])
    return held_out_t2_and_q(treated.X, study.rows.fold, count), PCA.of(treated.X, count).measure(new)


def _table(study: Study, rows: Ints, columns: dict[str, Floats], excesses: dict[str, Floats]) -> pd.DataFrame:
    return pd.DataFrame(columns | verdicts(excesses), study.spectra.samples.index[rows])


def _best_plsr(study: Study, candidates: list[Treated]) -> Fit[PLSR]:
    """Fit PLSR to each candidate, and keep the one of least mean absolute error, which an outlier cannot decide."""
    model = PLSR(folds=PLSR_FOLDS, random_state=study.random_state)
    fits = [shared_fit(treated, clone(model)) for treated in candidates]
    return min(fits, key=lambda fit: np.abs(fit.model.cv_residuals_).mean())


def _pretreated(study: Study, preprocess: Preprocess) -> tuple[Treated, Treated]:
    """The calibration set under PLSR's best pretreatment, and a sample of it after the fixed steps alone."""
    study.require_treatable(preprocess, study.rows.used)
    candidates = study.training.sample().candidates(for_quantity(preprocess, study.spectra.quantity))
    return study.training.treated(_best_plsr(study, candidates).treated.chain.steps_), candidates[0]


def _residuals(study: Study, treated: Treated, level: float) -> tuple[Floats, float]:
    """PLSR's held-out predictions less the reference values, and their limit."""
    residual = -_best_plsr(study, [treated]).model.cv_residuals_
    deviation = np.max(np.percentile(np.abs(residual), [50, 90]) / stats.norm.ppf([0.75, 0.95]))
    return residual, float(stats.t.ppf((1 + level) / 2, len(residual) - 1) * deviation)


@one_blas_thread()
def large_residuals(study: Study, preprocess: Preprocess, level: float) -> Residuals:
    """The check of `find_outliers` that needs reference values, alone."""
    treated, _ = _pretreated(study, preprocess)
    residual, limit = _residuals(study, treated, level)
    columns = {"reference": study.training.y, "residual": residual}
    table = _table(study, study.rows.train, columns, {LARGE_RESIDUAL: np.abs(residual) / (limit or 1.0)})
    return Residuals(table, limit, treated.chain.describe())


@one_blas_thread()
def find_outliers(
    study: Study, preprocess: Preprocess = "auto", *, n_components: int | None = None, level: float = 0.99
) -> Outliers:
    """Flag spectra beyond a limit of Hotelling's T², of Q, or of PLSR's held-out residuals.

    Parameters
    ----------
    study : Study
    preprocess : str, step or list of them
        "auto" is the pretreatment under which PLSR does best. Since that can hide a broken scan, gross outliers
        are also looked for before it.
    n_components : int, optional
        By default, as many as explain 99.9% of the variance, from 2 to 10.
    level : float
        At 0.99, about one ordinary sample in a hundred passes each limit.

    Returns
    -------
    Outliers

    Examples
    --------
    >>> from fda_core import Study, load_example
    >>> outliers = find_outliers(Study(load_example("tecator"), "fat"), "snv")
    >>> len(outliers.table), len(outliers.test_table)
    (172, 43)
    """
    require_level(level)
    rows = study.rows
    treated, fixed = _pretreated(study, preprocess)
    if n_components is None:
        count = component_count(treated.X)
    else:
        count = require_count("n_components", n_components, 1, len(rows.train) - 2)

    own, new = _distances(study, treated, count)
    limits = robust_limits(own, level)
    excesses = [excesses_over(each, limits) for each in (own, new)]
    if treated.key != fixed.key:
        plain = study.training.treated(fixed.chain.steps_)
        as_measured = _distances(study, plain, component_count(plain.X))
        for excess, distances in zip(excesses, as_measured, strict=True):
            excess[ODD_AS_MEASURED] = gross_excess(distances, as_measured[0], level)

    residual, residual_limit = _residuals(study, treated, level)
    excesses[0][LARGE_RESIDUAL] = np.abs(residual) / (residual_limit or 1.0)

    components = PCA.of(treated.X, count)
    pc1, pc2 = np.pad(PCA.of(treated.X, 2).scores(treated.X), ((0, 0), (0, 2))).T[:2]
    columns = {"pc1": pc1, "pc2": pc2, "t2": own[:, 0], "q": own[:, 1]}
    return Outliers(
        table=_table(study, rows.train, columns | {"reference": study.training.y, "residual": residual}, excesses[0]),
        test_table=_table(study, rows.test, {"t2": new[:, 0], "q": new[:, 1]}, excesses[1]),
        explained=components.explained,
        t2_limit=float(limits[0]),
        q_limit=float(limits[1]),
        residual_limit=residual_limit,
        preprocessing=treated.chain.describe(),
    )
