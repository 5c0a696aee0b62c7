"""Which samples should go to the laboratory for a reference value."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.checks import require_count, whole_rows
from fda_core._base.compute import one_blas_thread
from fda_core._base.errors import DataError, PointError
from fda_core.comparison.tasks import task_for
from fda_core.notes import Note
from fda_core.notes import lab_samples as notes
from fda_core.preprocessing import Chain, Preprocess, candidate_steps, for_quantity, with_pretreatment
from fda_core.preprocessing.chain import points_needed
from fda_core.project.recipe import Recipe
from fda_core.samples.grouping import group_scans
from fda_core.samples.groups import group_means, renumbered
from fda_core.samples.informative import balanced_scores, far_from_all, most_informative
from fda_core.samples.names import known_names, rows_named, scan_names
from fda_core.spectra import Spectra
from fda_core.spectra.spectra import require_spectra

MOST_CHOSEN = 1000
USUAL_COUNT = 20
PRETREATMENT = "snv+d1"  # in place of "auto": without it, the choice follows scatter more than chemistry


@dataclass(frozen=True, eq=False)
class SamplePool:
    """The samples that have a sound spectrum. Once it is made, choosing any number of them is quick.

    Attributes
    ----------
    sample_ids : (len(spectra),), a number that the scans of one sample share
    rows, scores, is_measured : for each sample in the pool, the position of its first sound scan, and so on
    """

    spectra: Spectra
    sample_ids: Ints
    rows: Ints
    scores: Floats
    is_measured: Mask
    preprocessing: str
    notes: tuple[Note, ...]

    @one_blas_thread()
    def choose(self, count: int) -> Ints:
        """Positions in the spectra, the most useful first. There are fewer than `count` if there are no more."""
        count = require_count("The number of samples", count, 1, MOST_CHOSEN)
        candidates = np.flatnonzero(~self.is_measured)
        if not len(candidates):
            return candidates
        measured = np.flatnonzero(self.is_measured)
        return self.rows[most_informative(self.scores, measured, candidates, min(count, len(candidates)))]

    def notes_on(self, chosen: Ints, count: int) -> tuple[Note, ...]:
        if 0 < len(chosen) < count:
            return (*self.notes, notes.few_to_choose(count, len(chosen)))
        return self.notes

    def list_for_lab(self, chosen: Ints) -> pd.DataFrame:
        """The ids by rank, with any other ids that the same sample goes by."""
        ids = self.spectra.samples.index.astype(str)
        table = pd.DataFrame({"sample": ids[chosen]}, pd.RangeIndex(1, len(chosen) + 1, name="rank"))
        others = [", ".join(ids[self.sample_ids == self.sample_ids[row]].unique().drop(ids[row])) for row in chosen]
        return table.assign(same_sample=others) if any(others) else table


def choose_samples(
    spectra: Spectra,
    count: int,
    given: ArrayLike | None = None,
    *,
    preprocess: Preprocess = "auto",
    groups: str | None = None,
) -> Ints:
    """Choose the samples that are most worth a reference value, from their spectra alone.

    Each next one is the sample that tells most about all that are not yet measured. Replicates and copies count once,
    and a scan that is flat, incomplete or far from all others is passed over. The same call gives the same choice.

    Parameters
    ----------
    spectra : Spectra
    count : int
        How many to choose, up to 1,000.
    given : positions, mask of shape (n,), or ids, optional
        Those that are measured already. Whole numbers are positions from 0, and text is ids. So is a pandas Index,
        such as a part of ``spectra.samples.index``.
    preprocess : str, step or list of them
        What the spectra are compared after. "auto" stands for SNV and a first derivative.
    groups : str, optional
        What marks the scans of one sample, as in `Recipe`. By default, what evidently does.

    Returns
    -------
    array of shape (count,)
        Positions in `spectra`, the most useful first.

    Examples
    --------
    >>> from fda_core import load_example
    >>> peaches = load_example("peach")
    >>> first = choose_samples(peaches, 12)
    >>> spectra_for_the_lab = peaches[choose_samples(peaches, 5, given=first)]
    >>> len(spectra_for_the_lab)
    5
    """
    require_spectra(spectra)
    chosen = sample_pool(spectra, Recipe(preprocess=preprocess, groups=groups), _as_mask(spectra, given)).choose(count)
    if len(chosen) < count:
        raise DataError(f"{notes.few_to_choose(count, len(chosen))} Ask for fewer.")
    return chosen


@one_blas_thread()
def sample_pool(spectra: Spectra, recipe: Recipe, given: Mask | None = None) -> SamplePool:
    """What `choose_samples` chooses from, under a recipe's preprocessing, groups and exclusions.

    Without `given`, the spectra with a value of the recipe's target count as measured.
    """
    target = recipe.target_in_focus
    y = np.full(len(spectra), np.nan)
    if target is not None and spectra.column(target).notna().any():
        y = task_for(spectra, target).y
    sample_ids = group_scans(spectra, target, recipe.groups).ids
    is_measured = np.isin(sample_ids, sample_ids[~np.isnan(y) if given is None else given])
    is_wanted = ~rows_named(spectra, recipe.excluded)
    sound, treated, chain = _sound_scans(spectra, np.flatnonzero(is_wanted), sample_ids, recipe)
    of_sound = renumbered(sample_ids[sound])
    rows = sound[np.unique(of_sound, return_index=True)[1]]

    found = []
    if len(rows) < len(sound):
        found.append(notes.scans_count_once(len(sound), len(rows)))
    if given is None and is_measured[rows].any():
        found.append(notes.already_measured(int(is_measured[rows].sum()), str(target)))
    if len(broken := np.setdiff1d(np.flatnonzero(is_wanted & ~is_measured), sound)):
        names = scan_names(spectra)
        found.append(notes.scans_passed_over([names[row] for row in broken]))
    scores = balanced_scores(group_means(treated, of_sound))
    return SamplePool(spectra, sample_ids, rows, scores, is_measured[rows], chain.describe(), tuple(found))


def _as_mask(spectra: Spectra, given: ArrayLike | None) -> Mask:
    mask = np.zeros(len(spectra), dtype=bool)
    if given is None:
        return mask
    values = np.atleast_1d(np.asarray(list(given) if isinstance(given, set | pd.Series) else given))
    if not values.size:
        return mask
    if values.dtype == bool:
        if values.shape != mask.shape:
            raise DataError(f"There are {len(mask)} spectra, but the mask has {values.size}. Give one a spectrum.")
        return values
    if isinstance(given, pd.Index) or values.dtype.kind in "OU":
        ids = [str(each) for each in values]
        if unknown := sorted(set(ids) - known_names(spectra)):
            raise DataError(f"There is no sample {unknown[0]!r}. Give ids as they are in spectra.samples.index.")
        return rows_named(spectra, ids)
    if values.dtype.kind not in "iu" or values.min() < 0 or values.max() >= len(mask):
        raise DataError(
            f"Positions of measured spectra must be whole numbers from 0 to {len(mask) - 1}. Give ids as text."
        )
    mask[values] = True
    return mask


def _sound_scans(spectra: Spectra, rows: Ints, sample_ids: Ints, recipe: Recipe) -> tuple[Ints, Floats, Chain]:
    """Return the rows not plainly broken before or after preprocessing, their treated spectra, and the chain."""
    used = spectra.values[:, points_needed(recipe.preprocess, spectra.wavelengths)]
    rows = rows[whole_rows(used[rows])]
    rows = rows[np.ptp(used[rows], axis=1) > 0]
    if not len(rows):
        raise DataError("Every spectrum is flat, has a missing point or is left out. Check how the file was read.")
    steps = with_pretreatment(recipe.fixed_steps, PRETREATMENT if recipe.chooses_pretreatment else "none")
    chain = Chain(candidate_steps(for_quantity(steps, spectra.quantity))[0], wavelengths=spectra.wavelengths)
    rows = rows[~far_from_all(used[rows], sample_ids[rows])]
    try:
        treated = chain.fit_apply(spectra.values[rows])
    except PointError as error:
        raise error.naming(scan_names(spectra)[rows[error.row]]) from None
    is_sound = ~far_from_all(treated, sample_ids[rows])
    return rows[is_sound], treated[is_sound], chain
