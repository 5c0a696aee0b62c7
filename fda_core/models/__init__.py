"""Regression models that tune themselves."""

from fda_core.models.bayesian_networks import BayesianNetworks
from fda_core.models.components import PCR, PLSR
from fda_core.models.formulas import Formula, GaussianSum, Linear, TanhSum
from fda_core.models.gaussian_process import GaussianProcess
from fda_core.models.lssvm import LSSVM
from fda_core.models.rbf_network import RBFNetwork
from fda_core.models.regressor import Regressor
from fda_core.models.ridge import LeastSquares, Ridge

__all__ = [
    "LSSVM",
    "PCR",
    "PLSR",
    "BayesianNetworks",
    "Formula",
    "GaussianProcess",
    "GaussianSum",
    "LeastSquares",
    "Linear",
    "RBFNetwork",
    "Regressor",
    "Ridge",
    "TanhSum",
]
