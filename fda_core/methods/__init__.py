"""The named methods. Adding one is a new module here and a line in `METHODS`."""

from typing import Any

from numpy.typing import ArrayLike

from fda_core.checks import require_choice
from fda_core.errors import DataError
from fda_core.methods.auto import AutoMethod
from fda_core.methods.bands import BandsMethod
from fda_core.methods.base import Method
from fda_core.methods.baselines import PCRMethod, PLSRMethod, RidgeMethod
from fda_core.methods.gaussian import GaussianDeltaLSSVM, GaussianLSSVM
from fda_core.methods.predictor import Member, Predictor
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
    )
}


def make_method(
    name: str, wavelengths: ArrayLike | None = None, preprocess: Preprocess = "auto", **settings: Any
) -> Method:
    """An unfitted method, by its name in `METHODS`. More keywords pin what it would otherwise choose."""
    require_choice("The method", name, METHODS)
    method = METHODS[name]().set_params(wavelengths=wavelengths, preprocess=preprocess)
    known = method.get_params(deep=False)
    if unknown := sorted(settings.keys() - known.keys()):
        raise DataError(f"The method {name} has no setting {unknown[0]!r}. Its settings are: {', '.join(known)}.")
    return method.set_params(**settings)


__all__ = ["METHODS", "Member", "Method", "Predictor", "TrainingSet", "make_method"]
