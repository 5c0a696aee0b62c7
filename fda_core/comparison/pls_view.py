"""The inside of PLSR, PCR or PLS-DA, in the tables that a chemometrician expects."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, as_columns
from fda_core._base.compute import one_blas_thread
from fda_core._base.errors import DataError
from fda_core._base.scaling import rms
from fda_core.comparison.evaluation import timed_fit
from fda_core.comparison.study import Study
from fda_core.methods import Method, MethodResult
from fda_core.methods.baselines import ComponentMethod
from fda_core.models.probabilities import class_points
from fda_core.preprocessing import Preprocess

HIGH_LEVERAGE = 3  # times the mean
LARGE_RESIDUAL = 3  # standard deviations
LEAST_FREEDOM = 1e-12  # of a residual; with less, the model passes through the sample whatever its value


@dataclass(frozen=True, eq=False, repr=False)
class PLSView:
    """A model of components on its calibration set. Make one with `pls_view`, and draw it with `pls_plots`.

    Attributes
    ----------
    scores : DataFrame
        One row a calibration spectrum, and one column a component.
    loadings, coefficients, vip : DataFrame
        One row a wavelength of the treated spectra. Scores times loadings give back those spectra, less their mean and
        what is left unexplained. For classes, each has the coefficients of its log probability.
    variance : DataFrame
        One row a component: the share of the variance that it explains in `x` and in `y`, and both summed so far.
    errors : DataFrame
        The `tuning_rmse` with each number of components. It chose their number, so it is a little optimistic.
    influence : DataFrame
        One row a calibration spectrum: its `leverage`, its `residual` (fitted less reference), that over its own
        standard deviation as `studentized`, and `q`, the sum of squares that the components leave of the spectrum.
        For classes, a residual is the distance from the point that stands for the spectrum's class.
    """

    study: Study
    result: MethodResult
    scores: pd.DataFrame
    loadings: pd.DataFrame
    variance: pd.DataFrame
    errors: pd.DataFrame
    coefficients: pd.DataFrame
    vip: pd.DataFrame
    influence: pd.DataFrame

    def __repr__(self) -> str:
        return f"PLSView({self.result.name} for {self.study.target!r}, {self.result.summary})"

    @property
    def leverage_limit(self) -> float:
        return HIGH_LEVERAGE * float(self.influence["leverage"].mean())

    def column(self, name: str) -> pd.Series:
        """Give a column of the samples, or their batches, for the rows of `scores`."""
        return self.study.labels_by(name).iloc[self.study.rows.train]


@one_blas_thread()
def pls_view(study: Study, method: str | Method | None = None, preprocess: Preprocess | None = None) -> PLSView:
    """Give the scores, loadings, explained variance, regression vector, VIP and leverage of PLSR, PCR or PLS-DA.

    The model is that of the whole calibration set. The validation set is not used.

    Parameters
    ----------
    study : Study
        Such as that of a comparison, where a name stands for the method as it was compared.
    method, preprocess
        As in `Study.fit`. By default, "plsr", or "plsda" for classes.

    Returns
    -------
    PLSView

    Examples
    --------
    >>> from fda_core import Study, load_example, make_method
    >>> view = pls_view(Study(load_example("tecator"), "fat"), make_method("plsr", n_components=3), "snv")
    >>> view.scores.shape, list(view.variance)
    ((172, 3), ['x', 'y', 'x_cumulative', 'y_cumulative'])
    """
    estimator = study.estimator(study.task.baseline if method is None else method, preprocess)
    if not isinstance(estimator, ComponentMethod):
        raise DataError("This method has no components to show. Use 'plsr' or 'pcr', or 'plsda' for classes.")
    training = study.training
    model: Any = study.fit(estimator)
    if model.result_.components.rotations is None:  # it comes from a version 1 project
        model = timed_fit(estimator, training).model
    result = model.result_
    treated = result.chain.apply(training.spectra())
    scores = result.components.scores(treated)
    X, Y = _centred(treated), _centred(_outputs(study))

    lengths = np.linalg.norm(scores, axis=0)
    lengths[lengths == 0] = np.inf  # a component beyond the rank of the spectra
    directions = scores / lengths  # orthonormal
    in_x, in_y = directions.T @ X, directions.T @ Y
    shares = {"x": _shares(in_x, X), "y": _shares(in_y, Y)}
    shares |= {f"{name}_cumulative": each.cumsum() for name, each in shares.items()}
    influence = _influence(directions, directions @ in_y - Y, is_signed=not study.plan.as_classes)
    influence["q"] = np.square(X - directions @ in_x).sum(axis=1)

    ids = study.spectra.samples.index[study.rows.train]
    samples, axis = ids.rename(ids.name or "sample"), pd.Index(result.chain.wavelengths_, name="wavelength")
    names = [f"component {number}" for number in _numbers(len(lengths))]
    errors = model.result_.components.errors
    return PLSView(
        study,
        result,
        scores=pd.DataFrame(scores, samples, names),
        loadings=pd.DataFrame(in_x.T / lengths, axis, names),
        variance=pd.DataFrame(shares, _numbers(len(lengths))),
        errors=pd.DataFrame({"tuning_rmse": errors}, _numbers(len(errors))),
        coefficients=pd.DataFrame(model.coef_, axis, getattr(model, "classes_", ["coefficient"])),
        vip=pd.DataFrame({"vip": model.vip_}, axis),
        influence=pd.DataFrame(influence, samples),
    )


def _numbers(count: int) -> pd.RangeIndex:
    return pd.RangeIndex(1, count + 1, name="components")


def _centred(values: Floats) -> Floats:
    return values - values.mean(axis=0)


def _outputs(study: Study) -> Floats:
    """Give what the model was fitted to, shape (n, outputs)."""
    if not study.plan.as_classes:
        return as_columns(study.training.y)
    codes = np.unique(study.training.y, return_inverse=True)[1]
    return class_points(codes)[codes]


def _shares(explained: Floats, centred: Floats) -> Floats:
    return np.square(explained).sum(axis=1) / (np.vdot(centred, centred) or 1.0)


def _influence(directions: Floats, residuals: Floats, *, is_signed: bool) -> dict[str, Floats]:
    """Judge each row in the regression on the orthonormal `directions` (n, k), which leaves these `residuals`."""
    count = len(directions)
    leverage = 1 / count + np.square(directions).sum(axis=1)
    residual = residuals[:, 0] if is_signed else np.linalg.norm(residuals, axis=1)
    spread = rms(residual) * np.sqrt(count / max(count - leverage.sum(), 1))
    deviations = spread * np.sqrt(np.where(1 - leverage > LEAST_FREEDOM, 1 - leverage, np.inf)) if spread else np.inf
    return {"leverage": leverage, "residual": residual, "studentized": residual / deviations}
