"""Finding unusual training samples. Nothing here drops one: that is the user's decision."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from fda_core.arrays import Floats
from fda_core.checks import require_count
from fda_core.compute import one_blas_thread
from fda_core.errors import DataError
from fda_core.models.smoother import principal_axes
from fda_core.preprocessing import Preprocess, candidate_steps
from fda_core.validation.study import Study

EXPLAINED = 0.99
MAX_COMPONENTS = 10


@dataclass(frozen=True)
class Outliers:
    """`table` has a row for each training sample: pc1, pc2, t2, q, reference, residual, flagged and reason.

    t2 is Hotelling's distance within the principal components, q the squared distance from them, and residual
    PLSR's held-out prediction less the reference.
    """

    table: pd.DataFrame
    explained: Floats  # each component's share of the variance
    t2_limit: float
    q_limit: float
    residual_limit: float


def _q_limit(q: Floats, level: float) -> float:
    """Box's scaled χ², matched to the median and quartiles so that outliers cannot raise their own limit."""
    low, middle, high = np.percentile(q, [25, 50, 75])
    if middle <= 0:
        return float(q.max())
    freedom = np.geomspace(0.5, 250, 200)
    quartiles = stats.chi2.ppf([[0.25], [0.5], [0.75]], freedom)
    best = np.abs((quartiles[2] - quartiles[0]) / quartiles[1] - (high - low) / middle).argmin()
    return float(middle / quartiles[1, best] * stats.chi2.ppf(level, freedom[best]))


@one_blas_thread()
def find_outliers(
    study: Study, preprocess: Preprocess = "none", *, n_components: int | None = None, level: float = 0.99
) -> Outliers:
    """Flag training rows beyond the `level` limit of Hotelling's T², of Q, or of PLSR's held-out residuals.

    By default there are as many components as explain 99% of the variance, from 2 to 10. At this level, about
    one ordinary sample in a hundred passes each limit. With "auto", only the fixed steps are applied.
    """
    if not 0.5 <= level < 1:
        raise DataError(f"The level must be at least 0.5 and below 1, but it is {level}. Try 0.99.")
    fixed, training = candidate_steps(preprocess)[0], study.training
    plsr = study.fit("plsr", fixed or "none")
    centred = plsr.chain_.apply(training.spectra())
    centred = centred - centred.mean(axis=0)
    rows, total = len(centred), np.vdot(centred, centred) or 1.0
    most = (
        min(MAX_COMPONENTS, rows // 3)
        if n_components is None
        else require_count("n_components", n_components, 1, rows - 2)
    )
    vectors, values, _ = principal_axes(centred, max(most, 2))
    explained = values**2 / total
    count = min(n_components or max(2, int(np.searchsorted(np.cumsum(explained), EXPLAINED)) + 1), len(values))
    scores = vectors * values
    t2 = (rows - 1) * np.square(vectors[:, :count]).sum(axis=1)
    q = np.einsum("nm,nm->n", centred, centred) - np.square(scores[:, :count]).sum(axis=1)
    q[q < 1e-10 * total / rows] = 0.0
    residual = -plsr.model_.cv_residuals_
    # For the rows that made the components, T² follows a scaled beta distribution.
    t2_limit = float((rows - 1) ** 2 / rows * stats.beta.ppf(level, max(count, 1) / 2, (rows - count - 1) / 2))
    q_limit = _q_limit(q, level)
    residual_limit = float(stats.t.ppf((1 + level) / 2, rows - 1) * np.median(np.abs(residual)) / stats.norm.ppf(0.75))
    flags = {"extreme scores (T²)": t2 > t2_limit, "unexplained features (Q)": q > q_limit}
    flags["large residual"] = np.abs(residual) > residual_limit
    reason = ["; ".join(name for name, flag in flags.items() if flag[row]) for row in range(rows)]
    pc1, pc2 = np.pad(scores, ((0, 0), (0, 2))).T[:2]
    columns = {"pc1": pc1, "pc2": pc2, "t2": t2, "q": q, "reference": training.y, "residual": residual}
    table = pd.DataFrame(columns, study.spectra.samples.index[study.rows.train])
    table = table.assign(flagged=np.any(list(flags.values()), axis=0), reason=reason)
    return Outliers(table, explained[:count], t2_limit, q_limit, residual_limit)
