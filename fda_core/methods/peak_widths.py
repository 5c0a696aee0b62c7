"""A Gaussian process that learns the width of the features that matter, as well as their place.

The spectrum is divided into details of width 1, 2, 4, ... variables. Weighting those does the work of a whole bank of
smoothing and derivative filters, and the evidence sets the weights.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from fda_core._base.arrays import Floats, Ints
from fda_core.methods.cross_fitting import learnt_relevance
from fda_core.methods.fit import Fit, Variables
from fda_core.models.gaussian_process import GaussianProcess, broken_line

FEWEST_DETAILS = 6  # across the axis; what is broader stays together as the last level
KNOTS = 16  # of the relevance along the axis: about one for each broad absorption band


def details(size: int) -> tuple[Floats, Ints, Ints]:
    """The matrix (details, size) that gives the details of `size` variables, and each one's level and place."""
    rows, places = [], []
    remainder = np.eye(size)
    width = 1
    while width < size / FEWEST_DETAILS:
        smooth = gaussian_filter1d(np.eye(size), width, axis=0, mode="nearest")
        rows.append((remainder - smooth)[::width])
        places.append(np.arange(0, size, width))
        remainder = smooth
        width *= 2
    rows.append(remainder[::width])
    places.append(np.arange(0, size, width))
    return np.vstack(rows), np.repeat(np.arange(len(rows)), [len(level) for level in rows]), np.concatenate(places)


def relevant_widths(means: Variables) -> Fit[GaussianProcess]:
    """The log relevance of a detail is the sum of one for its width and one for its place."""
    size = len(means.projection)
    matrix, levels, places = details(size)
    variables = Variables(means.treated, ("details", size), matrix @ means.projection)
    layout = np.hstack([np.eye(levels.max() + 1)[levels], broken_line(size, KNOTS)[places]])
    scales = 1 / variables.spreads / np.sqrt(np.bincount(levels))[levels]  # the levels start as equals
    return learnt_relevance(variables, scales, layout)
