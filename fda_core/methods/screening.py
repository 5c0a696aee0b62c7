"""Setting aside spectra whose reference value is plainly wrong.

A large error alone does not show that. Errors often grow with the value, a spectrum far from the others is predicted
less surely, and a rare high value may be the very signal. So a spectrum goes only if all of these hold:

1. Its error is gross for its own uncertainty, in models that were fitted without it and the other suspects.
2. It is gross beside the errors of the samples that are predicted to be like it.
3. The spectrum does not point to a value that extreme.
4. All that is still so when errors are taken in proportion to the value.
"""

import math
from dataclasses import replace

import numpy as np

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.keys import key_of
from fda_core._base.progress import steps
from fda_core._base.scaling import MEDIAN_SIZE
from fda_core.methods.fit import Fit
from fda_core.methods.training import TUNING_ROWS, TrainingSet
from fda_core.methods.variables import plain_process
from fda_core.methods.work import once
from fda_core.models.gaussian_process import GaussianProcess
from fda_core.models.predictor import project
from fda_core.preprocessing import Chain, Preprocess

SUSPECT_LIMIT = 3.5  # robust standard deviations
LIMIT = 5.5
PROPORTIONAL_LIMIT = 4.0  # lower, since that model is only a second opinion and may suit the data less
ROUNDS = 3  # the worst rows hide the next worst
FEWEST_GROUPS = 15  # with fewer, the typical error is not known well enough
FEWEST_VALUES = 6  # a target with fewer different values is a set of classes
PEERS = 21  # groups: enough for a steady median, and few enough to follow errors that grow with the value
PEERS_CHANCE = 1.25  # the median of so few is this much too high by chance, at one standard error
UNEXPLAINED_SHARE = 1 / 3  # of a value's distance from the typical one; with less, the spectrum points to it
CODE_SHARE = 0.2  # a value that more samples than this share, such as 0 for "none found", is a code
MOST_SET_ASIDE = 0.15
JUDGES = 3  # pretreatments
SMALLEST_DEVIATION = 0.05  # so that a near-perfect fit does not make every residual gross


def _robust_error(model: GaussianProcess) -> float:
    sizes = np.abs(model.cv_residuals_)
    return np.median(sizes) + np.mean(sizes) / 2


def _measured(training: TrainingSet) -> Mask:
    """The rows whose value is no code. A model learns a code almost exactly, which says nothing of usual errors."""
    by_group = training.y[np.unique(training.group_ids, return_index=True)[1]]
    values, counts = np.unique(by_group, return_counts=True)
    return ~np.isin(training.y, values[counts > CODE_SHARE * len(by_group)])


def _suspects(judges: list[Fit[GaussianProcess]], measured: Mask) -> Ints:
    """The rows with the largest errors, in models that they may themselves have bent."""
    sizes = np.abs([fit.model.studentized_ for fit in judges])
    deviation = np.median(sizes[:, measured], axis=1, keepdims=True) / MEDIAN_SIZE
    largeness = np.median(sizes / np.maximum(deviation, SMALLEST_DEVIATION), axis=0)
    # A model that bends to a wrong value misses many others for their uncertainty, but that one most in plain size.
    worst = np.argsort(-np.median(np.abs([fit.model.cv_residuals_ for fit in judges]), axis=0), kind="stable")
    return np.sort(worst[largeness[worst] > SUSPECT_LIMIT][: int(MOST_SET_ASIDE * len(largeness))])


def _deviation_among_peers(model: GaussianProcess, others: TrainingSet, measured: Mask, predicted: Floats) -> Floats:
    """Return for each prediction the robust deviation of the errors of the measured `others` predicted most like it."""
    theirs = (others.y - model.cv_residuals_)[measured]
    sizes = np.abs(model.studentized_)[measured]
    rows_a_group = len(sizes) / len(np.unique(others.group_ids[measured]))
    nearest = np.argsort(np.abs(predicted[:, None] - theirs), axis=1)[:, : round(PEERS * rows_a_group)]
    deviation = np.maximum(np.median(sizes[nearest], axis=1) / PEERS_CHANCE, np.median(sizes)) / MEDIAN_SIZE
    return np.maximum(deviation, SMALLEST_DEVIATION)


def _grossness(training: TrainingSet, chain: Chain, suspects: Ints, measured: Mask) -> Floats:
    """Each suspect's error in a model without any of them, in robust standard deviations.

    It is 0 where the spectrum points to the value.
    """
    others = training.without(suspects)
    fit = plain_process(others.treated(chain.steps_))
    variables = project(fit.treated.chain.apply(training.spectra(suspects)), fit.projection)
    predicted = fit.model.formula_.predict(variables)
    errors = np.abs(training.y[suspects] - predicted)
    uncertainty = fit.model.uncertainty(variables, project(fit.treated.X, fit.projection), others.y, others.group_ids)
    deviation = _deviation_among_peers(fit.model, others, np.delete(measured, suspects), predicted)
    typical = np.median(others.y)
    distance = np.maximum(np.abs(training.y[suspects] - typical), np.abs(predicted - typical))
    return np.where(errors < UNEXPLAINED_SHARE * distance, 0.0, errors / uncertainty / deviation)


def _in_proportion(training: TrainingSet) -> TrainingSet:
    """Put the target on a scale that is logarithmic but for the smallest values, and so takes zeros and any sign."""
    small = np.percentile(np.abs(training.y[training.y != 0]), 10)
    return replace(training, y=np.arcsinh(training.y / small), target_work={})


def _worst_rows(training: TrainingSet, preprocess: Preprocess) -> Mask:
    gross = np.zeros(len(training), dtype=bool)
    measured = _measured(training)
    if len(np.unique(training.group_ids[measured])) < FEWEST_GROUPS or len(np.unique(training.y)) < FEWEST_VALUES:
        return gross
    fits = [plain_process(treated) for treated in steps(training.candidates(preprocess))]
    judges = sorted(fits, key=lambda fit: _robust_error(fit.model))[:JUDGES]
    suspects = _suspects(judges, measured)
    if not len(suspects) or not np.delete(measured, suspects).any():
        return gross
    chains = [fit.treated.chain for fit in judges]

    def judged(rows: Ints) -> Floats:
        return np.median([_grossness(training, chain, rows, measured) for chain in chains], axis=0)

    grossness = judged(suspects)
    is_cleared = grossness < SUSPECT_LIMIT
    if is_cleared.any() and not is_cleared.all():  # often extremes, which are needed to judge the others
        suspects = suspects[~is_cleared]
        grossness = judged(suspects)
    is_gross = grossness > LIMIT
    if is_gross.any():
        is_gross &= _grossness(_in_proportion(training), chains[0], suspects, measured) > PROPORTIONAL_LIMIT
    gross[suspects[is_gross]] = True
    return gross


def _gross_rows(training: TrainingSet, preprocess: Preprocess) -> Ints:
    gross = np.zeros(len(training), dtype=bool)
    for _ in steps(range(ROUNDS)):
        more = gross.copy()
        more[~gross] = _worst_rows(training.without(np.flatnonzero(gross)), preprocess)
        if more.sum() == gross.sum() or more.mean() > MOST_SET_ASIDE or not np.ptp(training.y[~more]):
            break
        gross = more
    return np.flatnonzero(gross)


def gross_outliers(training: TrainingSet, preprocess: Preprocess) -> Ints:
    """The positions in `training` of the rows to set aside. A large set is screened in parts, group after group.

    Smaller parts would be quicker, but they miss gross errors that these find.
    """
    if len(training) <= TUNING_ROWS:
        return _gross_rows(training, preprocess)

    def screen() -> Ints:
        place_of_group = np.random.default_rng(training.random_state).permutation(len(training))
        shuffled = np.argsort(place_of_group[training.group_ids], kind="stable")
        parts = np.array_split(shuffled, math.ceil(len(training) / TUNING_ROWS))
        return np.sort(np.concatenate([rows[_gross_rows(training.subset(rows), preprocess)] for rows in steps(parts)]))

    return once(training.target_work, ("gross outliers", key_of(preprocess)), screen)
