"""Choosing and scaling variables."""

from fda_core.selection.delta import DeltaTestScaler, delta_test
from fda_core.selection.forward_backward import MutualInfoSelector
from fda_core.selection.kraskov import mutual_information

__all__ = ["DeltaTestScaler", "MutualInfoSelector", "delta_test", "mutual_information"]
