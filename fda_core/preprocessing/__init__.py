"""Scatter correction, derivatives, baselines and wavelength windows."""

from fda_core.preprocessing.absorbance import Absorbance
from fda_core.preprocessing.autoscale import Autoscale
from fda_core.preprocessing.baselines import AsymmetricBaseline, Detrend
from fda_core.preprocessing.chain import (
    AUTO_CANDIDATES,
    NAMED_STEPS,
    Chain,
    Preprocess,
    candidate_steps,
    for_quantity,
    with_pretreatment,
    without_smoothing,
)
from fda_core.preprocessing.epo import EPO
from fda_core.preprocessing.normalising import Normalise
from fda_core.preprocessing.savitzky_golay import SavitzkyGolay
from fda_core.preprocessing.scatter import EMSC, MSC, SNV
from fda_core.preprocessing.spikes import Despike
from fda_core.preprocessing.step import Step
from fda_core.preprocessing.windows import Crop, ExcludeBands

__all__ = [
    "AUTO_CANDIDATES",
    "EMSC",
    "EPO",
    "MSC",
    "NAMED_STEPS",
    "SNV",
    "Absorbance",
    "AsymmetricBaseline",
    "Autoscale",
    "Chain",
    "Crop",
    "Despike",
    "Detrend",
    "ExcludeBands",
    "Normalise",
    "Preprocess",
    "SavitzkyGolay",
    "Step",
    "candidate_steps",
    "for_quantity",
    "with_pretreatment",
    "without_smoothing",
]
