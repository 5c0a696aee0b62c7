"""What the two nearest-neighbour estimates, mutual information and the Delta Test, have in common."""

import numpy as np

from fda_core._base.arrays import Floats, Ints
from fda_core.samples.groups import renumbered, subsample

SEARCH_ROWS = 1000  # neighbours are found among all pairs, so larger sets are subsampled


def rows_to_search(X: Floats, y: Floats, group_ids: Ints, random_state: int) -> tuple[Floats, Floats, Ints]:
    """The variables, targets and groups of at most `SEARCH_ROWS` rows."""
    rows = subsample(group_ids, SEARCH_ROWS, random_state)
    return np.ascontiguousarray(X[rows]), y[rows], renumbered(group_ids[rows])
