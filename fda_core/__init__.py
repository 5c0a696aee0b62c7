"""Spectroscopic calibration that treats spectra as functions."""

from fda_core.basis import BSplineBasis, BSplineSearch, GaussianBasis, search_bspline
from fda_core.calibration import Calibration, calibrate, calibrate_in, load_calibration
from fda_core.datasets import Simulation, load_example, simulate
from fda_core.errors import DataError
from fda_core.io import AmbiguousFileError, NamedBytes, Reading, ReadOptions, inspect_spectra, read_spectra
from fda_core.methods import METHODS, Method, make_method
from fda_core.models import LSSVM, PCR, PLSR, BayesianNetworks, GaussianProcess, LeastSquares, RBFNetwork, Ridge
from fda_core.preprocessing import (
    MSC,
    SNV,
    Absorbance,
    AsymmetricBaseline,
    Chain,
    Crop,
    Detrend,
    ExcludeBands,
    SavitzkyGolay,
    average_replicates,
)
from fda_core.progress import Cancelled
from fda_core.selection import DeltaTestScaler, MutualInfoSelector, delta_test, mutual_information
from fda_core.spectra import Spectra
from fda_core.validation import (
    FIGURES,
    Comparison,
    Split,
    Study,
    band_curve,
    compare,
    compare_in,
    figures_of_merit,
    find_outliers,
    selection_stability,
)

__all__ = [
    "FIGURES",
    "LSSVM",
    "METHODS",
    "MSC",
    "PCR",
    "PLSR",
    "SNV",
    "Absorbance",
    "AmbiguousFileError",
    "AsymmetricBaseline",
    "BSplineBasis",
    "BSplineSearch",
    "BayesianNetworks",
    "Calibration",
    "Cancelled",
    "Chain",
    "Comparison",
    "Crop",
    "DataError",
    "DeltaTestScaler",
    "Detrend",
    "ExcludeBands",
    "GaussianBasis",
    "GaussianProcess",
    "LeastSquares",
    "Method",
    "MutualInfoSelector",
    "NamedBytes",
    "RBFNetwork",
    "ReadOptions",
    "Reading",
    "Ridge",
    "SavitzkyGolay",
    "Simulation",
    "Spectra",
    "Split",
    "Study",
    "average_replicates",
    "band_curve",
    "calibrate",
    "calibrate_in",
    "compare",
    "compare_in",
    "delta_test",
    "figures_of_merit",
    "find_outliers",
    "inspect_spectra",
    "load_calibration",
    "load_example",
    "make_method",
    "mutual_information",
    "read_spectra",
    "search_bspline",
    "selection_stability",
    "simulate",
]
