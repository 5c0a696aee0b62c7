# The public names. `__init__.py` reads this list, and imports each name when it is first used.

from ._base.errors import DataError
from ._base.progress import Cancelled
from .basis.bspline import BSplineBasis
from .basis.gaussian import GaussianBasis
from .basis.search import BSplineSearch, search_bspline
from .calibration.base import BaseCalibration
from .calibration.classes import ClassCalibration
from .calibration.fitting.calibrate import calibrate_in
from .calibration.identity import Identity
from .calibration.number import Calibration
from .calibration.qualitative import Answers
from .calibration.several import Calibrations
from .calibration.transfer import Transfer
from .calibration.validation import Validation
from .comparison.class_comparison import ClassComparison
from .comparison.class_figures import CLASS_FIGURES
from .comparison.compare import compare_in
from .comparison.comparison import Comparison, Comparisons
from .comparison.figures import FIGURES, figures_of_merit
from .comparison.filter_design import filter_curve, shift_costs
from .comparison.learning import learning_curve
from .comparison.outliers import find_outliers
from .comparison.permutation import permutation_test
from .comparison.pls_view import pls_view
from .comparison.selections import band_curve, selection_stability
from .comparison.splits import Split
from .comparison.study import Study
from .datasets.examples import load_example
from .datasets.simulator import Simulation, simulate
from .exploration.exploration import Exploration
from .io.api import inspect_spectra, join_references, read_spectra
from .io.options import AmbiguousFileError, ReadOptions
from .io.reading import Reading
from .io.sources import NamedBytes
from .methods import CLASSIFIERS, METHODS, make_classifier, make_method
from .methods.base import Method
from .methods.classifiers import Classifier
from .models.bayesian_networks import BayesianNetworks
from .models.components import PCR, PLSR
from .models.gaussian_process import GaussianProcess
from .models.lssvm import LSSVM
from .models.rbf_network import RBFNetwork
from .models.ridge import LeastSquares, Ridge
from .notes import Note
from .plots.permutation import permutation_plot
from .plots.pls_view import pls_plots
from .plots.selection import reliance_plot
from .preprocessing.absorbance import Absorbance
from .preprocessing.autoscale import Autoscale
from .preprocessing.baselines import AsymmetricBaseline, Detrend
from .preprocessing.chain import Chain
from .preprocessing.epo import EPO
from .preprocessing.normalising import Normalise
from .preprocessing.pairing import repeat_scans
from .preprocessing.savitzky_golay import SavitzkyGolay
from .preprocessing.scatter import EMSC, MSC, SNV
from .preprocessing.spikes import Despike
from .preprocessing.windows import Crop, ExcludeBands
from .project.lab_samples import choose_samples
from .project.origin import Origin
from .project.project import Project
from .project.recipe import Recipe
from .project.sample_list import list_samples
from .project.shortcuts import calibrate, compare, explore, fit_identity
from .project.working_set import basis_table, treated_table
from .report.filters import design_table
from .report.paragraph import methods_paragraph
from .report.validation_page import validation_report
from .routine.control_chart.chart import ControlChart, control_chart
from .samples.averaging import average_replicates
from .selection.delta import DeltaTestScaler, delta_test
from .selection.forward_backward import MutualInfoSelector
from .selection.kraskov import mutual_information
from .spectra.quantity import Quantity
from .spectra.spectra import Spectra
from .storage.calibration_file import load_calibration
from .storage.project_file import load_project
from .watching.watcher import watch

__all__ = [
    "CLASSIFIERS",
    "CLASS_FIGURES",
    "EMSC",
    "EPO",
    "FIGURES",
    "LSSVM",
    "METHODS",
    "MSC",
    "PCR",
    "PLSR",
    "SNV",
    "Absorbance",
    "AmbiguousFileError",
    "Answers",
    "AsymmetricBaseline",
    "Autoscale",
    "BSplineBasis",
    "BSplineSearch",
    "BaseCalibration",
    "BayesianNetworks",
    "Calibration",
    "Calibrations",
    "Cancelled",
    "Chain",
    "ClassCalibration",
    "ClassComparison",
    "Classifier",
    "Comparison",
    "Comparisons",
    "ControlChart",
    "Crop",
    "DataError",
    "DeltaTestScaler",
    "Despike",
    "Detrend",
    "ExcludeBands",
    "Exploration",
    "GaussianBasis",
    "GaussianProcess",
    "Identity",
    "LeastSquares",
    "Method",
    "MutualInfoSelector",
    "NamedBytes",
    "Normalise",
    "Note",
    "Origin",
    "Project",
    "Quantity",
    "RBFNetwork",
    "ReadOptions",
    "Reading",
    "Recipe",
    "Ridge",
    "SavitzkyGolay",
    "Simulation",
    "Spectra",
    "Split",
    "Study",
    "Transfer",
    "Validation",
    "average_replicates",
    "band_curve",
    "basis_table",
    "calibrate",
    "calibrate_in",
    "choose_samples",
    "compare",
    "compare_in",
    "control_chart",
    "delta_test",
    "design_table",
    "explore",
    "figures_of_merit",
    "filter_curve",
    "find_outliers",
    "fit_identity",
    "inspect_spectra",
    "join_references",
    "learning_curve",
    "list_samples",
    "load_calibration",
    "load_example",
    "load_project",
    "make_classifier",
    "make_method",
    "methods_paragraph",
    "mutual_information",
    "permutation_plot",
    "permutation_test",
    "pls_plots",
    "pls_view",
    "read_spectra",
    "reliance_plot",
    "repeat_scans",
    "search_bspline",
    "selection_stability",
    "shift_costs",
    "simulate",
    "treated_table",
    "validation_report",
    "watch",
]
