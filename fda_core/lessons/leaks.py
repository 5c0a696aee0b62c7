"""Three ways to report an error that is too good, each beside the honest way, on data whose answer is known."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.compute import one_blas_thread
from fda_core.comparison.figures import figures_of_merit
from fda_core.datasets import simulate
from fda_core.models.lssvm import LSSVM
from fda_core.models.ridge import LeastSquares
from fda_core.samples.folds import assign_folds
from fda_core.samples.groups import renumbered
from fda_core.selection.greedy import forward_selection

FOLDS = 5
DRAWS = range(1, 5)  # seeds, so that the reader can try other random data

# Choosing variables on all rows.
NOISE_SAMPLES = 50
NOISE_POINTS = 500  # so many that some match the target by chance
KEPT = range(3, 13)

# Dividing a sample's scans among the folds.
MIXTURES = 40
MIXTURE_POINTS = 60
SCANS = range(1, 5)

# Choosing a model on the validation set.
TEST_ROWS = (5, 10, 20, 50)
MODELS = 100
MODEL_POINTS = 100
WINDOW = 4  # each model reads one random wavelength in every window, so all are about as good
TRAINING_ROWS = 60
NEW_ROWS = 2000  # enough to stand for all future samples
STUDIES = 400  # test sets to average over, which smooths the curves


@dataclass(frozen=True)
class TwoWays:
    """Cross-validated predictions of a target that cannot be predicted, made the wrong way and the right way."""

    reference: Floats
    wrong: Floats
    right: Floats
    moral: str

    @property
    def wrong_r2(self) -> float:
        return figures_of_merit(self.reference, self.wrong)["r2"]

    @property
    def right_r2(self) -> float:
        return figures_of_merit(self.reference, self.right)["r2"]

    @property
    def takeaway(self) -> str:
        return (
            f"There is nothing to predict: the wrong way claims **R² = {self.wrong_r2:z.2f}**, and the right way "
            f"gives **{self.right_r2:z.2f}**. {self.moral}"
        )


@one_blas_thread()
def _cross_validated(group_ids: Ints, predict: Callable[[Mask], Floats]) -> Floats:
    """Return cross-validated predictions. `predict` is given the rows to learn from, and predicts the others."""
    fold = assign_folds(group_ids, FOLDS, random_state=0)
    predictions = np.empty(len(group_ids))
    for number in range(FOLDS):
        predictions[fold == number] = predict(fold != number)
    return predictions


@lru_cache(maxsize=256)
def selection_leak(kept: int, draw: int) -> TwoWays:
    """Keep this many of 500 random variables, chosen on all rows or afresh in each fold."""
    random = np.random.default_rng(draw)
    rows = np.arange(NOISE_SAMPLES)
    X = random.normal(size=(NOISE_SAMPLES, NOISE_POINTS))
    y = random.normal(size=NOISE_SAMPLES)

    def predict(train: Mask, columns: Ints) -> Floats:
        model = LeastSquares().fit_grouped(X[train][:, columns], y[train], group_ids=np.arange(train.sum()))
        return model.predict(X[~train][:, columns])

    chosen_on_all = forward_selection(X, y, kept)
    wrong = _cross_validated(rows, lambda train: predict(train, chosen_on_all))
    right = _cross_validated(rows, lambda train: predict(train, forward_selection(X[train], y[train], kept)))
    moral = "Variables chosen on all rows have already seen the held-out ones, so choose afresh inside each fold."
    return TwoWays(y, wrong, right, moral)


@lru_cache(maxsize=256)
def replicate_leak(scans: int, draw: int) -> TwoWays:
    """Scan each mixture this many times and give it a random target. Folds divide the scans, or the mixtures."""
    X = simulate(MIXTURES, MIXTURE_POINTS, replicates=scans, random_state=draw).spectra.values
    mixture = np.repeat(np.arange(MIXTURES), scans)
    y = np.random.default_rng([draw, 1]).normal(size=MIXTURES)[mixture]

    def validated(group_ids: Ints) -> Floats:
        def predict(train: Mask) -> Floats:
            model = LSSVM(grid=3, rounds=1)  # coarse tuning, to keep up with a slider
            model.fit_grouped(X[train], y[train], renumbered(group_ids[train]))
            return model.predict(X[~train])

        return _cross_validated(group_ids, predict)

    moral = "A model can recognise a sample from its other scans, so keep all of them in one fold."
    if scans == 1:
        moral = "With one scan a sample the two ways are the same: add scans to open the leak."
    return TwoWays(y, wrong=validated(np.arange(len(y))), right=validated(mixture), moral=moral)


@dataclass(frozen=True)
class Tuning:
    """Two ways to tune: by models tried, the RMSE "reported" from the validation set, and that on "new" samples."""

    tried: int
    test_rows: int
    wrong: pd.DataFrame
    right: pd.DataFrame

    @property
    def takeaway(self) -> str:
        wrong = self.wrong.loc[self.tried]
        right = self.right.loc[self.tried]
        moral = (
            "The winner on the validation set was partly lucky there, so choose on the calibration set and test once."
        )
        if self.tried == 1:
            moral = "With one model nothing is chosen, and the two ways are the same."
        return (
            f"The wrong way reports an RMSE of **{wrong['reported']:.2f}** and delivers **{wrong['new']:.2f}**; the "
            f"right way reports {right['reported']:.2f} and delivers {right['new']:.2f}. {moral}"
        )


@cache
@one_blas_thread()
def _candidates() -> tuple[Floats, Floats]:
    """Linear models on random wavelengths: their leave-one-out errors, and their squared errors on unseen rows."""
    spectra = simulate(TRAINING_ROWS + NEW_ROWS, MODEL_POINTS, informative=2, interfering=2, noise=0.15).spectra
    X = spectra.values
    y = spectra.samples["target"].to_numpy()
    random = np.random.default_rng(0)
    train = np.arange(TRAINING_ROWS)
    window_starts = np.arange(0, MODEL_POINTS, WINDOW)
    cv_errors = []
    squares = []
    for _ in range(MODELS):
        variables = X[:, window_starts + random.integers(WINDOW, size=len(window_starts))]
        model = LeastSquares().fit_grouped(variables[train], y[train], group_ids=train)
        cv_errors.append(model.cv_rmse_)
        squares.append(np.square(model.formula_.predict(variables) - y)[TRAINING_ROWS:])
    return np.array(cv_errors), np.array(squares)


def _best_so_far(errors: Floats) -> Ints:
    """Return for each position in `errors` where the least error up to there lies."""
    is_record = errors == np.minimum.accumulate(errors)
    return np.maximum.accumulate(np.where(is_record, np.arange(len(errors)), 0))


@lru_cache(maxsize=64)
def _tuning_curves(test_rows: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The errors of the model that the test rows pick, and of the one that the training rows pick."""
    cv_errors, squares = _candidates()
    random = np.random.default_rng(0)
    totals = squares.sum(axis=1)
    wrong = np.zeros((MODELS, 2))
    right = np.zeros((MODELS, 2))
    for _ in range(STUDIES):
        order = random.permutation(MODELS)
        test = random.choice(NEW_ROWS, test_rows, replace=False)
        on_test = squares[:, test].sum(axis=1)
        reported = on_test / test_rows
        on_new = (totals - on_test) / (NEW_ROWS - test_rows)
        errors = np.column_stack([reported, on_new])[order]
        wrong += errors[_best_so_far(on_test[order])]
        right += errors[_best_so_far(cv_errors[order])]
    return _rmse_table(wrong), _rmse_table(right)


def _rmse_table(sums: Floats) -> pd.DataFrame:
    return pd.DataFrame(np.sqrt(sums / STUDIES), index=range(1, MODELS + 1), columns=["reported", "new"])


def tuning_leak(tried: int, test_rows: int) -> Tuning:
    """Take the best of `tried` models by the test rows, or by the training rows: the mean of many such studies."""
    wrong, right = _tuning_curves(test_rows)
    return Tuning(tried, test_rows, wrong, right)
