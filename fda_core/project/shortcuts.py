"""One call from spectra to a result. Each builds a recipe, and runs it in a project."""

from collections.abc import Iterable, Mapping
from typing import TypedDict, Unpack, overload

from sklearn.base import BaseEstimator

from fda_core._base.errors import DataError
from fda_core._base.progress import Progress
from fda_core.calibration.base import BaseCalibration
from fda_core.calibration.classes import ClassCalibration
from fda_core.calibration.fitting.calibrate import warn_of_cost
from fda_core.calibration.identity import Identity
from fda_core.calibration.number import Calibration
from fda_core.calibration.several import Calibrations
from fda_core.comparison.compare import Methods
from fda_core.comparison.comparison import Comparison, Comparisons, name_of
from fda_core.comparison.splits import NO_SPLIT, SplitChoice
from fda_core.exploration import COMPONENTS, PRETREATMENT, Exploration, exploration_of
from fda_core.preprocessing import Preprocess
from fda_core.project.choices import Target
from fda_core.project.exploration import RecipeSamples
from fda_core.project.fitting_runs import CalibrationAloneRun
from fda_core.project.project import Project
from fda_core.project.recipe import Recipe
from fda_core.spectra import Spectra


class Options(TypedDict, total=False):
    """The keywords that `compare` and `calibrate` share."""

    batches: str | None
    next_batch: bool
    as_classes: bool
    exclude: Iterable[object]
    average: bool
    folds: int
    random_state: int
    n_jobs: int
    progress: Progress | None


@overload
def compare(
    spectra: Spectra,
    target: str,
    methods: Methods | None = ...,
    preprocess: Preprocess = ...,
    groups: str | None = ...,
    split: SplitChoice | None = ...,
    **options: Unpack[Options],
) -> Comparison: ...
@overload
def compare(
    spectra: Spectra,
    target: list[str] | tuple[str, ...],
    methods: Methods | None = ...,
    preprocess: Preprocess = ...,
    groups: str | None = ...,
    split: SplitChoice | None = ...,
    **options: Unpack[Options],
) -> Comparisons: ...
def compare(
    spectra: Spectra,
    target: Target,
    methods: Methods | None = None,
    preprocess: Preprocess = "auto",
    groups: str | None = None,
    split: SplitChoice | None = None,
    *,
    batches: str | None = None,
    next_batch: bool = False,
    as_classes: bool = False,
    exclude: Iterable[object] = (),
    average: bool = False,
    folds: int = 5,
    random_state: int = 0,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> Comparison | Comparisons:
    """Judge methods by nested cross-validation, and on a validation set that had no part in any choice.

    Parameters
    ----------
    spectra : Spectra
    target, methods, preprocess, groups, split, batches, next_batch, as_classes, exclude, average, folds, random_state
        As in `Recipe`.
    n_jobs : int
        Processes, through joblib; 0 takes all cores once the run proves long. The numbers do not depend on it.
    progress : callable, optional
        Called with the fraction done and a message. It cancels by raising.

    Returns
    -------
    Comparison, ClassComparison for a target of classes, or Comparisons for a list of targets

    Examples
    --------
    >>> from fda_core import load_example
    >>> result = compare(load_example("tecator"), "fat", ["pcr", "plsr"], "snv")
    >>> result.table["cv_rmse"].round(0).to_dict()
    {'pcr': 2.0, 'plsr': 2.0}
    """
    recipe = Recipe(
        target,
        methods,
        preprocess,
        groups,
        split,
        batches=batches,
        next_batch=next_batch,
        as_classes=as_classes,
        exclude=exclude,
        average=average,
        folds=folds,
        random_state=random_state,
    )
    return _project(spectra, recipe).compare(n_jobs=n_jobs, progress=progress)


@overload
def calibrate(
    spectra: Spectra,
    target: str,
    method: str | BaseEstimator = ...,
    preprocess: Preprocess = ...,
    groups: str | None = ...,
    split: SplitChoice | None = ...,
    *,
    keep_spectra: bool = ...,
    **options: Unpack[Options],
) -> Calibration | ClassCalibration: ...
@overload
def calibrate(
    spectra: Spectra,
    target: list[str] | tuple[str, ...],
    method: str | BaseEstimator = ...,
    preprocess: Preprocess = ...,
    groups: str | None = ...,
    split: SplitChoice | None = ...,
    *,
    keep_spectra: bool = ...,
    **options: Unpack[Options],
) -> Calibrations: ...
def calibrate(
    spectra: Spectra,
    target: Target,
    method: str | BaseEstimator = "auto",
    preprocess: Preprocess = "auto",
    groups: str | None = None,
    split: SplitChoice | None = None,
    *,
    batches: str | None = None,
    next_batch: bool = False,
    as_classes: bool = False,
    exclude: Iterable[object] = (),
    average: bool = False,
    folds: int = 5,
    random_state: int = 0,
    keep_spectra: bool = False,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> BaseCalibration:
    """Fit a method to keep: on every usable spectrum, or with `split` on the calibration set alone.

    The method is also fitted afresh in each fold, which gives the validation figures and the intervals.

    Parameters
    ----------
    spectra : Spectra
    method : str or estimator
    target, preprocess, groups, split, batches, next_batch, as_classes, exclude, average, folds, random_state
        As in `Recipe`.
    n_jobs, progress
        As in `compare`.
    keep_spectra : bool
        As in `Recipe`.

    Returns
    -------
    Calibration, ClassCalibration for a target of classes, or Calibrations for a list of targets

    Examples
    --------
    >>> from fda_core import load_example
    >>> calibrate(load_example("tecator"), "fat", "plsr", "snv").record.training_rows
    215
    """
    if isinstance(method, list | tuple | set | Mapping):
        raise DataError("calibrate fits one method, such as 'plsr', and takes no list. To judge several, use compare.")
    recipe = Recipe(
        target,
        [method],
        preprocess,
        groups,
        split,
        batches=batches,
        next_batch=next_batch,
        as_classes=as_classes,
        exclude=exclude,
        average=average,
        folds=folds,
        random_state=random_state,
        fit_on="all" if split is None else "training",
        keep_spectra=keep_spectra,
    )
    project = _project(spectra, recipe)
    runs = [CalibrationAloneRun(run.recipe) for run in project.calibration_runs(name_of(method)).values()]
    calibration = project.fit(*runs, as_list=recipe.lists_targets, n_jobs=n_jobs, progress=progress).calibration
    warn_of_cost(*calibration.records)
    return calibration


def _project(spectra: Spectra, recipe: Recipe) -> Project:
    if not recipe.targets:
        raise DataError("No target was named. Give the name of a column of the samples, or a list of them.")
    return Project(spectra, recipe)


def fit_identity(
    spectra: Spectra,
    preprocess: Preprocess = "auto",
    groups: str | None = None,
    *,
    batches: str | None = None,
    exclude: Iterable[object] = (),
    average: bool = False,
    n_components: int | None = None,
    random_state: int = 0,
) -> Identity:
    """Learn one class from genuine spectra alone, to accept or reject new ones.

    Parameters
    ----------
    spectra : Spectra
        All genuine: at least 5 different samples, and better 20 or more, from every batch that should pass.
        Without `batches`, give them in the order in which they were measured.
    preprocess : str, step or list of them
        Here "auto" stands for SNV and a first derivative.
    groups, batches, exclude, average, random_state
        As in `Recipe`. With batches, the limit comes from holding out whole ones, and is for a new one.
    n_components : int, optional
        By default, one for every four samples, up to 10.

    Returns
    -------
    Identity

    Examples
    --------
    >>> from fda_core import load_example
    >>> meat = load_example("tecator")
    >>> list(fit_identity(meat[:100]).predict(meat[172:], level=0.95))
    ['member', 'distance', 'reason', 't2', 'q']
    """
    recipe = Recipe(
        preprocess=preprocess,
        groups=groups,
        split=NO_SPLIT,
        batches=batches,
        exclude=exclude,
        average=average,
        random_state=random_state,
    )
    return Project(spectra, recipe).fit_identity(n_components)


def explore(
    spectra: Spectra,
    preprocess: Preprocess = PRETREATMENT,
    n_components: int = COMPONENTS,
    *,
    level: float = Recipe.outlier_level,
    exclude: Iterable[object] = (),
    groups: str | None = None,
    target: Target | None = None,
    split: SplitChoice | None = None,
    random_state: int = 0,
) -> Exploration:
    """Find the principal components of spectra, and the spectra that are unusual. No target is needed.

    Parameters
    ----------
    spectra : Spectra
    preprocess : str, step or list of them
        "none", a chain such as "snv+d1", or steps. Here "auto" stands for SNV.
    n_components : int
        Where the spectra have fewer, a note says so.
    level : float
        At 0.99, about one ordinary spectrum in a hundred passes each limit.
    exclude : list
        Sample ids, or single spectra such as "S1 (scan 2)", to leave out.
    groups, target, split, random_state
        As in `Recipe`. They matter only to the result's `replicates` and `correlation`.

    Returns
    -------
    Exploration
        With `scores` of shape (n, k), `loadings` of shape (k, m), `t2` and `q` of shape (n,), and a `table` that has
        the most extreme spectra first.

    Examples
    --------
    >>> from fda_core import load_example
    >>> view = explore(load_example("tecator"), "snv", n_components=3)
    >>> view.scores.shape, view.loadings.shape
    ((215, 3), (3, 100))
    >>> list(view.table)
    ['severity', 'flagged', 'reason', 't2', 'q', 'pc1', 'pc2', 'pc3']
    """
    recipe = Recipe(target, None, preprocess, groups, split, exclude=exclude, random_state=random_state)
    samples = RecipeSamples(Project(spectra).studies, recipe)
    return exploration_of(samples, preprocess, n_components, level, recipe.excluded)
