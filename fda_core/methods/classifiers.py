"""Methods that tell classes apart. Each is a regression on a point for every class, with a link to probabilities."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import ClassifierMixin
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from fda_core._base.arrays import Floats, as_columns
from fda_core._base.checks import axis_or_channels, require_choice
from fda_core._base.errors import DataError
from fda_core._base.estimators import checked_input, checked_pair
from fda_core._base.progress import Progress, reporting, share, steps
from fda_core._base.scaling import rms
from fda_core.methods.auto import AutoMethod
from fda_core.methods.band_growing import BandGrower, GrownBands, most_evident
from fda_core.methods.bands import BandsMethod
from fda_core.methods.base import Method, require_enough
from fda_core.methods.baselines import PLSR_FOLDS, ComponentMethod
from fda_core.methods.fit import Fit, fit_on
from fda_core.methods.result import MethodResult
from fda_core.methods.training import TrainingSet, Treated
from fda_core.methods.variables import RIDGE_PENALTIES
from fda_core.models.components import PLS2
from fda_core.models.formulas import mixed
from fda_core.models.predictor import ClassPredictor, Predictor
from fda_core.models.probabilities import class_points, fit_link
from fda_core.models.regressor import Regressor
from fda_core.models.ridge import Ridge
from fda_core.notes.classes import no_few_bands
from fda_core.preprocessing import Preprocess
from fda_core.samples.groups import independence, number_groups
from fda_core.samples.labels import MOST_CLASSES, read_labels
from fda_core.selection.greedy import BandLimits

PRIORS = ("equal", "observed")
MAX_COVERAGE = 0.3  # by default: telling classes apart takes less of the spectrum than measuring an amount
SHORTFALL = 1.1  # times the held-out error of a model on the whole spectrum
CLEAR_LOSS = 0.05  # in balanced accuracy
USUAL_SEARCH_SHARE = 0.8  # of the progress bar


class Classifier(ClassifierMixin, Method):
    """A `Method` for classes. Make one with `make_classifier`.

    Parameters
    ----------
    priors : "equal" or "observed"
        How likely each class is before its spectrum is seen. With "equal", a small class is found as readily as a
        large one. With "observed", the probabilities hold where the classes are as common as in the calibration set.

    Attributes
    ----------
    classes_ : array of shape (k,)
        In the order of the columns of `predict_proba`.

    Examples
    --------
    >>> from fda_core import make_classifier, simulate
    >>> spectra = simulate(60, 50, classes=2).spectra
    >>> model = make_classifier("plsda", spectra.wavelengths).fit(spectra.values, spectra.samples["target"])
    >>> model.classes_.tolist(), model.predict_proba(spectra.values).shape
    (['A', 'B'], (60, 2))
    """

    robust = False
    transforms_target = False
    priors: str

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, progress: Progress | None = None
    ) -> Self:
        """Learn the classes from spectra `X` and a label in `y` for each: text, or a code. See `Method.fit`.

        Examples
        --------
        >>> from fda_core import make_classifier, simulate
        >>> X = simulate(20, 30).spectra.values
        >>> make_classifier("plsda").fit(X, ["old", "Old ", "new", "new"] * 5).classes_.tolist()
        ['new', 'old']
        """
        given = _checked_labels(y)
        labels = read_labels(pd.Series(given))
        if np.isnan(labels.codes).any():
            raise DataError(f"Row {np.isnan(labels.codes).argmax() + 1} has no label. Leave it out, or give it one.")
        values, codes = checked_pair(self, X, labels.codes)
        if not 2 <= len(labels.classes) <= MOST_CLASSES:
            raise DataError(f"The labels name {len(labels.classes)} class(es). Give from 2 to {MOST_CLASSES}.")
        group_ids = number_groups(values, groups)
        require_enough(values, group_ids)
        axis = axis_or_channels(self.wavelengths, values.shape[1])
        rows = np.arange(len(values))
        with reporting(progress):
            self.fit_training(
                TrainingSet(values, rows, codes, group_ids, axis, self.random_state, classes=labels.classes)
            )
        self.restore(replace(self.result_, notes=(*labels.notes, *self.result_.notes)))
        if not isinstance(given[0], str):
            self.classes_ = given[np.unique(codes, return_index=True)[1]]
        return self

    def fit_training(self, training: TrainingSet) -> Self:
        """Fit on checked rows, sharing work with other methods. A class that these rows lack is never predicted."""
        require_choice("priors", self.priors, PRIORS)
        present, self._codes = np.unique(training.y.astype(int), return_inverse=True)
        if len(present) < 2:
            raise DataError("Only one class is left to learn from. Add samples of the others.")
        classes = tuple(training.classes[code] for code in present)
        return super().fit_training(replace(training, y=class_points(self._codes)[self._codes], classes=classes))

    def _predictor(self, fits: list[Fit], training: TrainingSet) -> Predictor:
        held_out = training.y - np.sum([fit.weight * fit.errors for fit in fits], axis=0)
        shares = independence(training.y, training.group_ids)
        slopes, offsets = fit_link(held_out, self._codes, shares)
        if self.priors == "observed":
            offsets = offsets + np.log(np.bincount(self._codes, shares))
        members = (replace(fit.member(), formula=mixed(fit.model.formula_, slopes, offsets)) for fit in fits)
        return ClassPredictor(tuple(members), training.classes)

    def restore(self, result: MethodResult) -> Self:
        assert isinstance(result.predictor, ClassPredictor)
        self.classes_ = np.array(result.predictor.classes, dtype=object)
        return super().restore(result)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each of `classes_`, shape (n, k), for spectra of shape (n, m)."""
        values = checked_input(self, X, fitting=False)
        return self.result_.predictor.predict(values)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest class of each spectrum, shape (n,). Only a calibration can say "none of these"."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags = None
        return tags


def _checked_labels(y: ArrayLike) -> np.ndarray:
    try:
        labels = column_or_1d(y, warn=True)
        if labels.dtype.kind == "f":
            check_classification_targets(labels)
    except ValueError as error:
        raise DataError(f"{error} Give one label a spectrum: text, or a whole number.") from error
    return labels


class PLSDAClassifier(Classifier, ComponentMethod):
    """Partial least squares discriminant analysis, the yardstick for classes."""

    name = "plsda"
    title = "Partial least squares (PLS-DA)"
    is_baseline = True
    complexity = 0
    cost = 0.2

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        n_components: int | None = None,
        priors: str = "equal",
        random_state: int = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.n_components = n_components
        self.priors = priors
        self.random_state = random_state

    def _model(self) -> Regressor:
        return PLS2(self.n_components, folds=PLSR_FOLDS, random_state=self.random_state)


class BandsClassifier(Classifier, BandsMethod):
    """The few wavelength ranges that separate the classes, found as in `BandsMethod`."""

    explanation = "Looks for a few wavelength ranges that tell the classes apart on their own."
    usual_coverage = MAX_COVERAGE

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        max_bands: int | None = None,
        max_coverage: float = MAX_COVERAGE,
        order: int | None = None,
        size: int | None = None,
        priors: str = "equal",
        random_state: int = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.max_bands = max_bands
        self.max_coverage = max_coverage
        self.order = order
        self.size = size
        self.priors = priors
        self.random_state = random_state

    def _best_bands(
        self, growers: list[BandGrower], plain: Treated, ranked: list[Treated], limits: BandLimits
    ) -> GrownBands:
        """Where the bands fall short of the whole spectrum, search under every pretreatment and in both ways.

        The best ones for the whole spectrum are often derivatives, whose windows use up the limit on a short axis.
        """
        with share(0, USUAL_SEARCH_SHARE):
            best = super()._best_bands(growers, plain, ranked, limits)
        # With few samples, a process on the whole spectrum may find nothing where a linear model does. Its
        # relevance is then no guide.
        on_whole = [fit_on(treated, best.grower.projection, Ridge(grid=RIDGE_PENALTIES)) for treated in ranked]
        process = min((grower.whole_fit for grower in growers), key=lambda fit: rms(fit.errors))
        whole = min([*on_whole, process], key=lambda fit: rms(fit.errors))
        if max(rms(best.fit.errors), rms(process.errors)) <= SHORTFALL * rms(whole.errors):
            return best
        grown = [best]
        with share(USUAL_SEARCH_SHARE, 1):
            for treated in steps(ranked):
                grower = BandGrower(treated, best.grower.basis)
                if grower.can_start(limits):
                    grown += filter(None, [grower.in_order_of(grower.merit(), limits), grower.by_windows(limits)])
        best = most_evident(grown)
        missed, missed_by_whole = self._missed(best.fit), self._missed(whole)
        if missed > missed_by_whole + CLEAR_LOSS:
            self._limit_notes += (no_few_bands(1 - missed, 1 - missed_by_whole),)
        return best

    def _missed(self, fit: Fit) -> float:
        """The mean share of a class whose held-out outputs lie nearest to the point of another."""
        points, codes = np.unique(fit.treated.training.y, axis=0, return_inverse=True)
        held_out = as_columns(fit.treated.training.y - fit.model.cv_residuals_)
        nearest = cdist(held_out, as_columns(points)).argmin(axis=1)
        return 1 - balanced_accuracy_score(codes.ravel(), nearest)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on scikit-learn's two columns, of which a band may hold only one
        return tags


class AutoClassifier(Classifier, AutoMethod):
    """The committee of `AutoMethod`, for classes."""

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        priors: str = "equal",
        random_state: int = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.priors = priors
        self.random_state = random_state
