"""What more or fewer filters would give, and what filters that are off centre would cost."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from fda_core._base.arrays import Floats
from fda_core._base.errors import DataError
from fda_core._base.progress import Progress, reporting, steps
from fda_core._base.scaling import rms
from fda_core.comparison.differences import paired_ratio
from fda_core.comparison.evaluation import Evaluation
from fda_core.comparison.holdouts import CV
from fda_core.comparison.study import Study
from fda_core.methods import Method
from fda_core.methods.filters import FiltersMethod
from fda_core.models.instrument import Instrument
from fda_core.models.predictor import Predictor
from fda_core.preprocessing import Preprocess

USUAL_COUNTS = (2, 3, 4, 6, 8, 10)


class FilterPoint(NamedTuple):
    """One row of the result of `filter_curve`."""

    n_filters: int
    cv_rmse: float
    cv_rmse_low: float
    cv_rmse_high: float
    centers: tuple[float, ...]


def filter_table(points: Iterable[FilterPoint]) -> pd.DataFrame:
    return pd.DataFrame(points).set_index("n_filters")


def _instrument_of(predictor: Predictor) -> Instrument:
    instrument = Instrument.of(predictor)
    if instrument is None:
        raise DataError("This model has no filters. Use the method 'filters'.")
    return instrument


def errors_with_noise(study: Study, evaluation: Evaluation, part: str = CV) -> Floats:
    """The held-out errors of a design, each with the error that one draw of the sensor's noise adds."""
    training = study.training
    predictor = evaluation.model.result_.predictor
    X = training.spectra()
    noisy = _instrument_of(predictor).with_noise(X, study.random_state)
    return evaluation.predicted(part) - training.y + predictor.predict(noisy) - predictor.predict(X)


def filter_curve(
    study: Study,
    method: str | Method = "filters",
    preprocess: Preprocess | None = None,
    *,
    counts: Iterable[int] = USUAL_COUNTS,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Give the nested cross-validated error of `filters` for each number of filters, with the sensor's noise.

    The filters are chosen afresh in each fold. The validation set is not used, so a number can be chosen from this.

    Parameters
    ----------
    study : Study
    method, preprocess, progress
        As in `Study.fit`. The method is "filters", with any settings.
    counts : ints
        The curve ends where there are no more filters to choose from.

    Returns
    -------
    DataFrame
        One row a number of filters: cv_rmse with its 95% interval (_low and _high), and the centers of the design
        on the whole calibration set.

    Examples
    --------
    >>> from fda_core import Study, load_example
    >>> curve = filter_curve(Study(load_example("tecator")[:40], "fat", split="none", folds=2), counts=[1, 3])
    >>> curve["centers"].map(len).tolist()
    [1, 3]
    """
    estimator = study.estimator(method, preprocess)
    if not isinstance(estimator, FiltersMethod):
        raise DataError("Only the method 'filters' has a number of filters. Use that one.")
    ascending = sorted(set(counts))
    if not ascending:
        raise DataError("There is no number of filters to try. Give counts such as [2, 4, 6].")
    points: dict[int, FilterPoint] = {}
    with reporting(progress):
        for count in steps(ascending, lambda count: f"{count} filter(s)"):
            evaluation = study.evaluate(clone(estimator).set_params(n_filters=count))
            errors = errors_with_noise(study, evaluation)
            ones = np.ones(len(errors))  # a ratio to these is the error itself
            spread = paired_ratio(errors, ones, study.training.group_ids, study.random_state)
            centers = tuple(evaluation.model.centers_.tolist())
            points[len(centers)] = FilterPoint(len(centers), rms(errors), spread.low, spread.high, centers)
            if len(centers) < count:
                break
    return filter_table(points.values())


def shift_costs(study: Study, method: str | Method = "filters", shift: float = 2.0) -> pd.DataFrame:
    """Give the error of a design if one filter is off centre, and the calibration stays as it is.

    The change in each prediction is added to that sample's cross-validated error, with the sensor's noise.

    Parameters
    ----------
    study : Study
    method : str or Method
        As in `Study.fit`. The method is "filters", with any settings.
    shift : float
        In the unit of the axis, and at most a filter's width. Each centre is moved up and down, and the worse counts.

    Returns
    -------
    DataFrame
        One row a filter, by its center: the `rmse`, and the `rmse_corrected` after a slope and bias correction.
        ``attrs["unshifted"]`` is the error with every filter in its place.

    Examples
    --------
    >>> from fda_core import Study, load_example, make_method
    >>> study = Study(load_example("tecator")[:40], "fat", split="none", folds=2)
    >>> costs = shift_costs(study, make_method("filters", n_filters=3), shift=2)
    >>> costs.shape, bool(costs["rmse"].max() > costs.attrs["unshifted"])
    ((3, 2), True)
    """
    if not isinstance(study.estimator(method), FiltersMethod):
        raise DataError("Only the method 'filters' has filters to shift. Use that one.")
    evaluation = study.evaluate(method)
    predictor = evaluation.model.result_.predictor
    instrument = _instrument_of(predictor)
    widest = instrument.widths.max()
    if not 0 <= shift <= widest:
        raise DataError(f"The shift must lie between 0 and the width of the filters, {widest:g}, but it is {shift:g}.")
    X = study.training.spectra()
    errors = errors_with_noise(study, evaluation)
    unshifted = predictor.predict(X)
    in_place = instrument.readings(X)
    both_ways = [instrument.readings(X, shift), instrument.readings(X, -shift)]

    def costs(column: int, moved: Floats) -> tuple[float, float]:
        readings = in_place.copy()
        readings[:, column] = moved[:, column]
        shifted = predictor.predict(instrument.spectra_reading(readings))
        # A line to the reference values would also shrink a poor model's errors, and pass that off as the shift's.
        line = np.polynomial.Polynomial.fit(shifted, unshifted, deg=1)
        return rms(errors + shifted - unshifted), rms(errors + line(shifted) - unshifted)

    rows = [np.max([costs(column, moved) for moved in both_ways], axis=0) for column in range(in_place.shape[1])]
    table = pd.DataFrame(rows, pd.Index(instrument.centers, name="center"), ["rmse", "rmse_corrected"])
    table.attrs["unshifted"] = rms(errors)
    return table
