"""The spectra that preprocessing and bases are tried on, with quick looks and tables. None needs a target."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from fda_core._base.checks import require_choice, whole_rows
from fda_core._base.errors import DataError, PointError
from fda_core._base.keys import key_of
from fda_core.basis import BSplineBasis, BSplineSearch, GaussianBasis, search_bspline
from fda_core.basis.search import ORDERS
from fda_core.comparison.plan import Prepared, prepare
from fda_core.methods.gaussian import MOST_KERNELS
from fda_core.methods.training import TrainingSet, Treated
from fda_core.preprocessing import Chain, Preprocess, Step, candidate_steps, for_quantity, with_pretreatment
from fda_core.preprocessing.chain import points_needed
from fda_core.project.project import Project
from fda_core.samples.names import scan_names
from fda_core.spectra import Spectra
from fda_core.spectra.axis import EPSILON

PREVIEW_KERNELS = 13  # as Kärnä and Lendasse found for Tecator


@dataclass(frozen=True, eq=False)
class WorkingSet:
    """A project's calibration set, or where it has none, all its whole spectra that were not left out."""

    prepared: Prepared
    training: TrainingSet
    is_calibration_set: bool

    @property
    def spectra(self) -> Spectra:
        return self.prepared.spectra[self.training.rows]

    def treated(self, steps: Sequence[Step], training: TrainingSet | None = None) -> Treated:
        """Run the steps on these spectra, or a `training` subset. A value that a step refuses is named by sample."""
        training = self.training if training is None else training
        spectra = self.prepared.spectra
        try:
            return training.treated(candidate_steps(for_quantity(steps, spectra.quantity))[0])
        except PointError as error:
            raise error.naming(scan_names(spectra)[training.rows[error.row]]) from None


def working_set(project: Project) -> WorkingSet:
    """The calibration set is that of the project's study, so a comparison finds the work on it done."""
    try:
        study = project.study
    except DataError:  # no reference values yet, or too few
        return _whole_set(project)
    return WorkingSet(study.prepared, study.training, is_calibration_set=True)


def prepared_spectra(project: Project) -> Prepared:
    """The project's spectra with its exclusions and averaging."""
    studies = project.studies
    return prepare(studies.spectra, studies.plan(project.recipe)[1])


def _whole_set(project: Project) -> WorkingSet:
    studies = project.studies
    plan = studies.plan(project.recipe)[1]
    key = key_of([vars(plan), project.recipe.fixed_steps])
    if (kept := studies.whole_sets.get(key)) is not None:
        return kept
    prepared = prepared_spectra(project)
    spectra = prepared.spectra
    needed = points_needed(project.recipe.preprocess, spectra.wavelengths)
    rows = np.flatnonzero(whole_rows(spectra.values[:, needed]) & ~prepared.excluded)
    if not len(rows):
        raise DataError("Every spectrum has a missing point or is left out. Mend the file, or put some samples back.")
    group_ids = prepared.grouping.ids_among(rows)
    no_values = np.full(len(rows), np.nan)
    training = TrainingSet(spectra.values, rows, no_values, group_ids, spectra.wavelengths, plan.random_state)
    whole_set = WorkingSet(prepared, training, is_calibration_set=False)
    studies.whole_sets = {key: whole_set}
    return whole_set


def treated_spectra(project: Project) -> Treated:
    """The whole working set after the recipe's fixed steps."""
    return working_set(project).treated(project.recipe.fixed_steps)


def fitted_chain(project: Project, *more: Step) -> Chain:
    """The recipe's fixed steps and `more`, fitted as the methods fit them."""
    working = working_set(project)
    return working.treated(with_pretreatment(project.recipe.fixed_steps, more), working.training.sample()).chain


def spline_search(
    project: Project, orders: tuple[int, int] | None = None, sizes: tuple[int, int] | None = None
) -> BSplineSearch:
    """Search B-splines on every spectrum of the working set. `orders` and `sizes` are each (lowest, highest)."""
    rough = treated_spectra(project).before_smoothing()
    tried_orders = ORDERS if orders is None else range(orders[0], orders[1] + 1)
    tried_sizes = None if sizes is None else range(sizes[0], sizes[1] + 1)
    return rough.once_for_spectra(
        ("search of all spectra", orders, sizes),
        lambda: search_bspline(rough.X, rough.chain.wavelengths_, tried_orders, tried_sizes),
    )


def spread_between(treated: Treated) -> float:
    """The root mean square distance of a point from the mean spectrum: what the error of a basis is held against."""
    return treated.once_for_spectra("spread between spectra", lambda: float(np.sqrt(treated.X.var(axis=0).mean())))


def most_kernels(project: Project) -> int:
    points = len(fitted_chain(project).wavelengths_)
    return max(2, min(max(MOST_KERNELS, project.recipe.kernels or 0), points // 2))


def kernel_count(project: Project) -> int:
    """The number that was set by hand, or else that of a preview, as far as the axis has room."""
    return min(project.recipe.kernels or PREVIEW_KERNELS, most_kernels(project))


def kernel_basis(project: Project, size: int) -> GaussianBasis:
    """Return `size` Gaussian kernels, fitted to every spectrum of the working set."""
    treated = treated_spectra(project)
    basis = GaussianBasis(treated.chain.wavelengths_, size)
    return treated.once_for_spectra(("kernels of all spectra", size), lambda: basis.fit(treated.X))


def treated_table(project: Project, pretreatment: Preprocess = "none") -> pd.DataFrame:
    """Give the spectra after the preprocessing that the recipe sets by hand.

    A step that learns from the spectra, such as MSC, is fitted on the calibration set, or without one on all spectra.

    Parameters
    ----------
    project : Project
    pretreatment : str, step or list of them
        More steps, after those of the recipe.

    Returns
    -------
    DataFrame of shape (n, points)
        A row for each spectrum that is not left out, by its id, and a column for each wavelength. The row is empty
        where a spectrum has a missing point, or a value that a step refuses.

    Examples
    --------
    >>> from fda_core import Project, Recipe, load_example
    >>> treated_table(Project(load_example("peach"), Recipe(preprocess="snv"))).shape
    (50, 600)
    """
    more, *alternatives = candidate_steps(pretreatment)
    if alternatives:
        raise DataError("Each method chooses its own automatic pretreatment. Name the steps, such as 'snv+d1'.")
    return _after(project, working_set(project).treated(with_pretreatment(project.recipe.fixed_steps, more)).chain)


def basis_table(project: Project, kind: Literal["splines", "kernels"] = "splines") -> pd.DataFrame:
    """Give each treated spectrum's coefficients in a basis, as the Basis screen does.

    Parameters
    ----------
    project : Project
        Its recipe's `splines` or `kernels` sets the basis. Otherwise it is the B-splines with the least
        leave-one-out error, or 13 kernels.
    kind : "splines" or "kernels"

    Returns
    -------
    DataFrame of shape (n, size of the basis)
        With the rows of `treated_table`. A heading gives the coefficient's number from 1, and its wavelength range.

    Examples
    --------
    >>> from fda_core import Project, Recipe, load_example
    >>> basis_table(Project(load_example("peach"), Recipe(splines=(4, 30)))).shape
    (50, 30)
    """
    require_choice("The kind of basis", kind, ("splines", "kernels"))
    if kind == "kernels":
        return coefficients_in(project, kernel_basis(project, project.recipe.kernels or kernel_count(project)))
    if project.recipe.splines:
        order, size = project.recipe.splines
    else:
        search = spline_search(project)
        order, size = search.order, search.size
    return coefficients_in(project, treated_spectra(project).splines(order, size))


def coefficients_in(project: Project, basis: BSplineBasis | GaussianBasis) -> pd.DataFrame:
    """Tabulate the coefficients of the project's treated spectra in a basis that was fitted to them."""
    treated = treated_table(project)
    ranges = enumerate(basis.ranges(EPSILON), start=1)
    headings = [f"c{number} ({low:g} to {high:g})" for number, (low, high) in ranges]
    return pd.DataFrame(treated.to_numpy() @ basis.projection_.T, treated.index, headings)


def _after(project: Project, chain: Chain) -> pd.DataFrame:
    prepared = prepared_spectra(project)
    spectra = prepared.spectra[~prepared.excluded]
    whole = np.flatnonzero(whole_rows(spectra.values[:, chain.points_read(spectra.wavelengths)]))
    treated = np.full((len(spectra), len(chain.wavelengths_)), np.nan)
    try:
        treated[whole] = chain.apply(spectra.values[whole])
    except PointError:  # in a spectrum that the chain was not fitted on
        for row in whole:
            with suppress(PointError):
                treated[row] = chain.apply(spectra.values[[row]])[0]
    ids = spectra.samples.index
    return pd.DataFrame(treated, ids.rename(ids.name or "sample"), chain.wavelengths_)
