"""A selection's bands: their rank, how far they can be trusted, and what fewer would cost."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from fda_core._base.arrays import Band, Floats
from fda_core._base.checks import require_count
from fda_core._base.errors import DataError
from fda_core._base.progress import Progress, reporting, share, steps
from fda_core._base.scaling import rms
from fda_core.comparison.differences import paired_ratio
from fda_core.comparison.dominance import dominant
from fda_core.comparison.evaluation import Evaluation
from fda_core.comparison.study import Study
from fda_core.methods import Method, MethodResult
from fda_core.methods.bands import BandsMethod
from fda_core.models.predictor import Predictor
from fda_core.preprocessing import Autoscale, ExcludeBands, Preprocess, candidate_steps
from fda_core.spectra.axis import EPSILON, bands_of, inside
from fda_core.spectra.vibrations import vibrations_in

SUBSAMPLE_SHARE = 0.7
FIRST_FIT_SHARE = 0.2  # of the time, for the progress bar
MOST_CANDIDATES = 3  # a wide band overlaps many, and a long list tells nothing


def selection_stability(
    study: Study,
    method: str | Method = "bands",
    preprocess: Preprocess | None = None,
    *,
    epsilon: float = EPSILON,
    subsamples: int = 20,
    progress: Progress | None = None,
) -> pd.Series:
    """Refit a method on subsamples, and give how often each wavelength lies in its bands.

    A subsample is 70% of the groups of the calibration set, drawn without replacement, since copies would inflate
    mutual information. The preprocessing and the basis stay as chosen on the whole calibration set.

    Parameters
    ----------
    study : Study
    method, preprocess, progress
        As in `Study.fit`. The method must select wavelengths.
    epsilon : float
        The cut-off of the bands, as in `Method.bands`.
    subsamples : int

    Returns
    -------
    Series of shape (m,)
        From 0 to 1, by wavelength.

    Examples
    --------
    >>> from fda_core import Study, simulate
    >>> study = Study(simulate(30, 40, interfering=3).spectra, "target")
    >>> selection_stability(study, "spline-mi-linear", "none", subsamples=3).shape
    (40,)
    """
    estimator = study.estimator(method, preprocess)
    if not (isinstance(estimator, Method) and estimator.selects):
        raise DataError("This method selects no wavelengths. Use 'bands' or a method with mutual information.")
    draws = range(require_count("The number of subsamples", subsamples, 2))
    axis = study.spectra.wavelengths
    training = study.training
    groups_drawn = max(2, round(SUBSAMPLE_SHARE * training.group_count))
    random = np.random.default_rng(study.random_state)
    hits = np.zeros(len(axis))
    with reporting(progress):
        with share(0, FIRST_FIT_SHARE, "all spectra"):
            pinned = study.fit(estimator).with_basis_pinned()
        with share(FIRST_FIT_SHARE, 1):
            for _ in steps(draws, lambda draw: f"subsample {draw + 1} of {subsamples}"):
                drawn = random.choice(training.group_count, groups_drawn, replace=False)
                subsample = training.subset(np.flatnonzero(np.isin(training.group_ids, drawn)))
                hits += inside(clone(pinned).fit_training(subsample).bands(epsilon), axis)
    return frequency_series(hits / subsamples, axis)


def evaluate_on_bands(study: Study, selector: Evaluation, baseline: Method, n_jobs: int = 1) -> Evaluation:
    """Evaluate the baseline on the bands of a selector, after the pretreatment under which those were found.

    Each fold has the bands and the pretreatment that were chosen without its samples.
    """
    axis = study.spectra.wavelengths

    def on_bands(predictor: Predictor) -> Method:
        outside = bands_of(~inside(predictor.ranges(EPSILON), axis), axis)
        own = [step.unfitted() for step in predictor.members[0].chain.steps_]
        own += [ExcludeBands(outside)] if outside else []
        preprocess = sorted(own, key=lambda step: isinstance(step, Autoscale))  # which must stay last
        return clone(baseline).set_params(preprocess=preprocess, n_components=None)

    predictors = [*study.fold_predictors(selector, n_jobs), selector.model.result_.predictor]
    return study.evaluate_each([on_bands(each) for each in predictors])


def frequency_series(frequency: Floats, axis: Floats) -> pd.Series:
    return pd.Series(frequency, pd.Index(axis, name="wavelength"), name="frequency")


class CurvePoint(NamedTuple):
    """One row of the result of `band_curve`."""

    max_bands: int
    cv_rmse: float
    cv_rmse_low: float
    cv_rmse_high: float
    cv_rmse_without: float
    cv_dominated_by: str
    n_bands: int
    coverage: float
    bands: list[Band]


def curve_table(points: Iterable[CurvePoint]) -> pd.DataFrame:
    return pd.DataFrame(points).set_index("max_bands")


def _curve_point(study: Study, cap: int, evaluation: Evaluation) -> CurvePoint:
    train = study.rows.train
    group_ids = study.training.group_ids
    errors = study.task.errors(train, evaluation.held_out)
    spread = paired_ratio(errors, np.ones(len(errors)), group_ids, study.random_state)  # over 1, that is the error
    spoiled = dominant(errors, group_ids)
    bands = evaluation.model.bands_
    return CurvePoint(
        max_bands=cap,
        cv_rmse=rms(errors),
        cv_rmse_low=spread.low,
        cv_rmse_high=spread.high,
        cv_rmse_without=rms(errors[~spoiled]),
        cv_dominated_by=", ".join(study.names(train[spoiled])),
        n_bands=len(bands),
        coverage=float(inside(bands, study.spectra.wavelengths).mean()),
        bands=bands,
    )


def band_curve(
    study: Study,
    method: str | Method = "bands",
    preprocess: Preprocess | None = None,
    *,
    caps: Iterable[int] = (1, 2, 3, 4, 6, 8),
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Give the nested cross-validated error of `bands` under each cap on the number of bands.

    The validation set is not used, so a cap can be chosen from it.

    Parameters
    ----------
    study : Study
    method, preprocess, progress
        As in `Study.fit`. The method is "bands", with any settings.
    caps : ints

    Returns
    -------
    DataFrame
        One row a cap: cv_rmse with its 95% interval (_low and _high), cv_dominated_by and cv_rmse_without as in
        `Comparison`, and for the model on the whole calibration set its n_bands, coverage (the share of the
        wavelengths) and bands.

    Examples
    --------
    >>> from fda_core import Study, simulate
    >>> study = Study(simulate(30, 40, interfering=3).spectra, "target", folds=2)
    >>> band_curve(study, preprocess="none", caps=[1])["n_bands"].tolist()
    [1]
    """
    estimator = study.estimator(method, preprocess)
    if not isinstance(estimator, BandsMethod):
        raise DataError("Only the method 'bands' takes a cap on the number of bands. Use that one.")
    if whole := [step.describe() for step in candidate_steps(estimator.preprocess)[0] if step.whole_spectrum]:
        raise DataError(
            f"This curve is for models that need nothing outside their bands, but {whole[0]} uses the whole spectrum. "
            "Remove that step from the preprocessing to draw it."
        )
    points = []
    with reporting(progress):
        for cap in steps(list(caps), lambda cap: f"at most {cap} band(s)"):
            evaluation = study.evaluate(clone(estimator).set_params(max_bands=cap))
            points.append(_curve_point(study, cap, evaluation))
    return curve_table(points)


def _candidates(band: Band, weights: Floats, axis: Floats, unit: str | None) -> str:
    """The known vibrations in the band, led by the one where most of its weight lies."""
    found = vibrations_in(band, unit)
    found.sort(key=lambda each: weights[inside([(each.low, each.high)], axis)].sum(), reverse=True)
    return "; ".join(each.name for each in found[:MOST_CANDIDATES])


def ranked_bands(
    result: MethodResult, epsilon: float, unit: str | None, frequency: Floats | None = None
) -> pd.DataFrame:
    """One row a band, by rank from 1. Its stability needs the `frequency` with which other fits chose each point."""
    bands = result.bands(epsilon)
    axis = result.chain.axis_
    total = result.importance[inside(bands, axis)].sum()
    rows = []
    for low, high in bands:
        points = inside([(low, high)], axis)
        importance = result.importance * points
        weights = importance if importance.any() else points.astype(float)
        rows.append(
            {
                "low": low,
                "high": high,
                "centre": (low + high) / 2,
                "width": high - low,
                "peak": axis[weights.argmax()],
                "reliance": importance.sum() / total if total else 0.0,
                "stability": np.nan if frequency is None else np.average(frequency, weights=weights),
                "candidates": _candidates((low, high), weights, axis, unit),
            }
        )
    table = pd.DataFrame(rows).sort_values("reliance", ascending=False, kind="stable")
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="rank"))
