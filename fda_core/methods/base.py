"""What the named methods have in common."""

import math
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone

from fda_core._base.arrays import Band, Floats, Ints, Mask
from fda_core._base.checks import axis_or_channels, require_varying
from fda_core._base.compute import one_blas_thread
from fda_core._base.errors import DataError, MissingPart
from fda_core._base.estimators import checked_input, checked_pair
from fda_core._base.keys import key_of
from fda_core._base.progress import Progress, reporting, share, steps
from fda_core.methods.fit import Fit
from fda_core.methods.result import BasisKind, MethodResult
from fda_core.methods.screening import gross_outliers
from fda_core.methods.settings import Setting
from fda_core.methods.target_scale import chosen_scale
from fda_core.methods.training import TUNING_ROWS, TrainingSet, Treated
from fda_core.models.predictor import Predictor
from fda_core.notes import Note
from fda_core.notes import methods as notes
from fda_core.preprocessing import Preprocess, SavitzkyGolay
from fda_core.preprocessing.chain import points_needed
from fda_core.samples.groups import copy_labels, number_groups
from fda_core.spectra.axis import EPSILON

FEWEST_SPECTRA = 5
FEWEST_GROUPS = 2
TYPICAL_ROWS = 100  # spectra over which a wavelength's importance is averaged
SCREENING_SHARE = 0.3  # of a robust fit's time, for the progress bar
CHOOSING_SHARE = 0.6  # of the time, where the model is then fitted again on all rows


def describe_chain(treated: Treated) -> str:
    return f"preprocessing: {treated.chain.describe()}"


def require_enough(X: Floats, group_ids: Ints, spectra: int = FEWEST_SPECTRA, groups: int = FEWEST_GROUPS) -> None:
    """Refuse training rows with fewer different `spectra`, or fewer `groups`, than these."""
    different = len(np.unique(copy_labels(X)))
    if different < spectra:
        raise DataError(
            f"There are {different} different spectra to calibrate on, and at least {spectra} are needed. Add samples."
        )
    count = len(np.unique(group_ids))
    if count < groups:
        raise DataError(
            f"The spectra to calibrate on form {count} group(s), and at least {groups} are needed so that one can be "
            "held out. Add samples, or choose a column with more groups."
        )


class Method(RegressorMixin, BaseEstimator):
    """A whole calibration as one estimator, from raw spectra to predictions. Make one with `make_method`.

    Parameters
    ----------
    wavelengths : array of shape (m,), optional
        In any order. Without it, the points are numbered.
    preprocess : str, step or list of them
        "auto" lets the method choose.
    random_state : int

    Attributes
    ----------
    result_ : MethodResult
        All that the fit found, as typed data. The attributes below are read from it.
    chain_ : Chain
        The fitted preprocessing; in a committee, that of the heaviest member.
    n_variables_ : int
    preprocessing_, summary_ : str
        What was chosen, in a few words.
    importance_ : array of shape (m,)
        How much the predictions lean on each point of `wavelengths_`. The largest is 1.
    notes_ : tuple of Note
    bands_, selected_
        In methods that select: the merged (low, high) ranges at epsilon 0.01, and the coefficients kept.
    outliers_ : array of int
        In robust methods: the training rows that were set aside.
    whole_spectrum_steps_ : list of str
        Preprocessing that needs every wavelength, whatever the bands.
    model_ : Regressor
        The first regression model, which predicts any transform of the target. It is not kept in a saved project.

    Examples
    --------
    >>> from fda_core import load_example, make_method
    >>> spectra = load_example("tecator")
    >>> model = make_method("plsr", spectra.wavelengths, "snv", n_components=8)
    >>> model.fit(spectra.values, spectra.samples["fat"]).summary_
    '8 components'
    """

    name: ClassVar[str]
    title: ClassVar[str]  # in plain words, for screens and reports
    explanation: ClassVar[str] = ""  # a sentence or two, for a screen
    paper: ClassVar[str] = ""  # where it was published, if it is one of the papers' methods
    is_baseline: ClassVar[bool] = False
    complexity: ClassVar[int]  # of those that tie with the best, the lowest is a comparison's `simplest`
    cost: ClassVar[float]  # rough time for one fit, which orders a comparison and paces its progress bar
    is_default: ClassVar[bool] = True  # is compared where no methods are named
    selects: ClassVar[bool] = False
    has_exact_bands: ClassVar[bool] = False  # its bands do not depend on a cut-off
    robust: ClassVar[bool] = False  # sets gross errors aside, unless its `screening` is off
    transforms_target: ClassVar[bool] = False  # has the setting `target_transform`, and keeps amounts above zero
    tuning_rows: ClassVar[int] = TUNING_ROWS
    basis_kind: ClassVar[BasisKind | None] = None  # the basis that the settings `order` and `size` pin
    offered_settings: ClassVar[tuple[Setting, ...]] = ()  # those that a screen draws

    wavelengths: ArrayLike | None
    preprocess: Preprocess
    random_state: int
    screening: bool  # in robust methods
    target_transform: str

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, progress: Progress | None = None
    ) -> Self:
        """Choose all that is not pinned, and fit the model.

        Parameters
        ----------
        X : array of shape (n, m)
        y : array of shape (n,)
        groups : array of shape (n,), optional
            Rows with one label, and exact copies of a spectrum, are held out together.
        progress : callable, optional
            Called with the fraction done and a message. It cancels by raising.
        """
        values, target = checked_pair(self, X, y)
        axis = axis_or_channels(self.wavelengths, values.shape[1])
        group_ids = number_groups(values, groups)
        require_enough(values, group_ids)
        require_varying(target)
        training = TrainingSet(values, np.arange(len(values)), target, group_ids, axis, self.random_state)
        with reporting(progress):
            return self.fit_training(training)

    @one_blas_thread()
    def fit_training(self, training: TrainingSet) -> Self:
        """Fit on rows that are already checked, sharing work with other methods fitted on the same `training`."""
        found: list[Note] = []
        set_aside: Ints = np.empty(0, dtype=np.int64)
        screening = SCREENING_SHARE if self.robust else 0.0
        if self.robust and self.screening:
            with share(0, screening / 2, "looking for gross errors"):
                set_aside = gross_outliers(training, self.preprocess)
        if len(set_aside):
            found.append(notes.set_aside(len(set_aside), training.names(set_aside)))
            training = training.without(set_aside)
        if self.transforms_target:
            with share(screening / 2, screening, "choosing the scale of the target"):
                training = training.on_scale(chosen_scale(training, self.preprocess, self.target_transform))
            if training.scale.transform != "none":
                found.append(notes.target_transformed(training.scale.transform))

        sample = training.sample(self.tuning_rows)
        with share(screening, 1 if sample is training else CHOOSING_SHARE):
            fits = self._choose(sample.candidates(self.preprocess))
        if sample is not training:
            with share(CHOOSING_SHARE, 1, "fitting on all spectra"):
                fits = [fit.refitted(training) for fit in steps(fits)]
            found.append(notes.chosen_on_subsample(len(sample), len(training)))

        self.model_ = fits[0].model
        found += dict.fromkeys(note for fit in fits for note in fit.model.notes_)
        predictor = self._predictor(fits, training)
        result = MethodResult(
            name=self.name,
            title=self.title,
            predictor=predictor,
            summary=self.model_.describe(),
            n_variables=max(fit.model.n_features_in_ for fit in fits),
            importance=_importance(predictor, fits),
            notes=tuple(found),
            set_aside=set_aside,
        )
        result = self._with_parts(result)
        return self.restore(replace(result, notes=(*result.notes, *_band_notes(result))))

    def points_read(self, axis: Floats) -> Mask:
        """Mark the points that a spectrum must have: all but those that the preprocessing starts by leaving out."""
        return points_needed(self.preprocess, axis)

    def _choose(self, candidates: list[Treated]) -> list[Fit]:
        """The members of the final model, the leading one first, given the training rows under each pretreatment."""
        raise NotImplementedError

    def _predictor(self, fits: list[Fit], training: TrainingSet) -> Predictor:
        return Predictor(tuple(fit.member() for fit in fits), scale=training.scale)

    def _with_parts(self, result: MethodResult) -> MethodResult:
        """The result with whatever parts this method has: a basis, a selection, a committee or components."""
        return result

    def restore(self, result: MethodResult) -> Self:
        """Become the fitted method that gave this result, without fitting anything."""
        self.result_ = result
        self.chain_ = result.chain
        self.wavelengths_ = result.chain.axis_
        self.n_features_in_ = len(self.wavelengths_)
        self.n_variables_ = result.n_variables
        self.preprocessing_ = result.preprocessing
        self.summary_ = result.summary
        self.importance_ = result.importance
        self.notes_ = result.notes
        self.whole_spectrum_steps_ = result.whole_spectrum_steps
        if self.robust:
            self.outliers_ = result.set_aside
        if result.selection:
            self.bands_ = result.bands()
            self.selected_ = result.selection.selected
        return self

    def __getattr__(self, name: str) -> Any:
        if name.endswith("_") and not name.startswith("_") and "result_" in vars(self) and "model_" not in vars(self):
            raise MissingPart(
                f"This method comes from a saved project, which keeps its predictions and its result_, but no {name}. "
                "For that, fit it again."
            )
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}", name=name, obj=self)

    def bands(self, epsilon: float = EPSILON) -> list[Band]:
        """The merged (low, high) ranges of the model's variables, widened by any smoothing or derivative.

        A variable's range holds every weight of at least `epsilon` times its largest.
        """
        return self.result_.ranges(epsilon)

    def predict(self, X: ArrayLike) -> Floats:
        """Predictions of shape (n,) for spectra of shape (n, m), on the axis that the method was fitted on."""
        values = checked_input(self, X, fitting=False)
        return self.result_.predictor.predict(values)

    def with_basis_pinned(self) -> Self:
        """An unfitted copy that keeps this fit's preprocessing and basis."""
        copy = clone(self).set_params(preprocess=[clone(step) for step in self.chain_.steps_])
        basis = self.result_.basis
        if basis is None:
            return copy
        if basis.order is not None:
            copy.set_params(order=basis.order)
        return copy.set_params(size=basis.size)

    def pinned(self) -> dict[str, Any]:
        """The settings that were made by hand: those that differ from the defaults, but for the axis and the seed."""
        defaults = type(self)().get_params(deep=False)
        return {
            name: value
            for name, value in self.get_params(deep=False).items()
            if name not in ("wavelengths", "random_state") and key_of(value) != key_of(defaults[name])
        }


def _importance(predictor: Predictor, fits: list[Fit]) -> Floats:
    step = math.ceil(len(fits[0].treated.X) / TYPICAL_ROWS)
    members = zip(predictor.members, fits, strict=True)
    importance = np.sum([member.weight * member.sensitivity(fit.treated.X[::step]) for member, fit in members], axis=0)
    return importance / (importance.max() or 1.0)


def _band_notes(result: MethodResult) -> list[Note]:
    """What the bands of a method that selects leave unsaid."""
    if result.selection is None:
        return []
    found = []
    if result.whole_spectrum_steps:
        found.append(notes.needs_whole_spectrum(result.whole_spectrum_steps))
    all_steps = (step for member in result.predictor.members for step in member.chain.steps_)
    if any(isinstance(step, SavitzkyGolay) and step.window_ > 1 for step in all_steps):
        found.append(notes.bands_widened())
    return found
