"""The named methods. Adding one is a new module here and a line in `METHODS`."""

from collections.abc import Mapping
from typing import Any, cast

from numpy.typing import ArrayLike

from fda_core._base.checks import require_choice
from fda_core._base.errors import DataError
from fda_core._base.wording import Wording
from fda_core.methods.auto import AutoMethod
from fda_core.methods.bands import BandsMethod
from fda_core.methods.base import Method
from fda_core.methods.baselines import PCRMethod, PLSRMethod, RidgeMethod
from fda_core.methods.classifiers import AutoClassifier, BandsClassifier, Classifier, PLSDAClassifier
from fda_core.methods.filters import FiltersMethod
from fda_core.methods.gaussian import GaussianDeltaLSSVM, GaussianLSSVM
from fda_core.methods.intervals import IntervalPLSMethod
from fda_core.methods.result import MethodResult
from fda_core.methods.spline_mi import SplineMILinear, SplineMINetwork
from fda_core.methods.training import TrainingSet
from fda_core.preprocessing import Preprocess

METHODS: dict[str, type[Method]] = {
    method.name: method
    for method in (
        PCRMethod,
        PLSRMethod,
        RidgeMethod,
        SplineMILinear,
        SplineMINetwork,
        GaussianLSSVM,
        GaussianDeltaLSSVM,
        BandsMethod,
        AutoMethod,
        FiltersMethod,
        IntervalPLSMethod,
    )
}
COMMITTEE = AutoMethod.name  # for numbers and for classes
DEFAULT_METHODS = tuple(name for name, method in METHODS.items() if method.is_default)
CLASSIFIERS: dict[str, type[Method]] = {
    method.name: method for method in (PLSDAClassifier, BandsClassifier, AutoClassifier)
}


def method_title(name: str) -> str:
    """A method's name in plain words. A name that the user gave stays as it is."""
    method = METHODS.get(name) or CLASSIFIERS.get(name)
    return method.title if method else name


def short_name(baseline: str) -> str:
    """How a sentence calls the baseline of a comparison."""
    return "PLS-DA" if baseline in CLASSIFIERS else "PLSR"


def methods_for(as_classes: bool) -> dict[str, type[Method]]:
    return CLASSIFIERS if as_classes else METHODS


def with_codes_as_classes(problem: str) -> Wording:
    """Add to a problem that a target of numbers can be taken as classes."""
    return Wording(
        problem,
        python="If the target's numbers are codes for classes, give as_classes=True.",
        command="If the target's numbers are codes for classes, add --classes.",
        screen="If the target's numbers are codes for classes, say so on the Data screen.",
    )


def make_method(
    name: str, wavelengths: ArrayLike | None = None, preprocess: Preprocess = "auto", **settings: Any
) -> Method:
    """Make an unfitted method by its name.

    Parameters
    ----------
    name : str
        One of `METHODS`.
    wavelengths : array of shape (m,), optional
        In any order. `compare` and `calibrate` fill it in.
    preprocess : str, step or list of them
        "auto" lets the method choose, and may follow fixed steps.
    **settings
        Pin what the method would otherwise choose, such as ``n_components=8``.

    Returns
    -------
    Method

    Examples
    --------
    >>> make_method("bands", preprocess="d1", max_bands=3).pinned()
    {'max_bands': 3, 'preprocess': 'd1'}
    """
    return method_from(METHODS, name, wavelengths, preprocess, settings)


def make_classifier(
    name: str, wavelengths: ArrayLike | None = None, preprocess: Preprocess = "auto", **settings: Any
) -> Classifier:
    """Make an unfitted classifier by its name: "plsda", "bands" or "auto". The arguments are those of `make_method`.

    Examples
    --------
    >>> make_classifier("bands", max_bands=3).pinned()
    {'max_bands': 3}
    """
    return cast(Classifier, method_from(CLASSIFIERS, name, wavelengths, preprocess, settings))


def method_from(
    methods: Mapping[str, type[Method]],
    name: str,
    wavelengths: ArrayLike | None,
    preprocess: Preprocess,
    settings: Mapping[str, Any],
) -> Method:
    """The method of this name among `METHODS` or `CLASSIFIERS`."""
    if name not in methods and name in METHODS | CLASSIFIERS:
        predicts, wanted = ("a number", "classes") if name in METHODS else ("classes", "a number")
        problem = f"The method {name} predicts {predicts}. For {wanted}, choose among: {', '.join(methods)}."
        raise DataError(problem if name in METHODS else with_codes_as_classes(problem))
    require_choice("The method", name, methods)
    method = methods[name]().set_params(wavelengths=wavelengths, preprocess=preprocess)
    known = method.get_params(deep=False)
    if unknown := sorted(settings.keys() - known.keys()):
        raise DataError(f"The method {name} has no setting {unknown[0]!r}. Its settings are: {', '.join(known)}.")
    return method.set_params(**settings)


__all__ = [
    "CLASSIFIERS",
    "COMMITTEE",
    "DEFAULT_METHODS",
    "METHODS",
    "Classifier",
    "Method",
    "MethodResult",
    "TrainingSet",
    "make_classifier",
    "make_method",
    "method_from",
    "method_title",
    "methods_for",
    "short_name",
]
