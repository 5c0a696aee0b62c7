"""The `Exploration` of some spectra. Nothing here drops a spectrum: that is the user's decision."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Ints
from fda_core._base.checks import require_count
from fda_core._base.compute import one_blas_thread
from fda_core._base.errors import DataError, PointError
from fda_core.notes import Note
from fda_core.notes.models import fewer_components
from fda_core.notes.phrases import spectra_count
from fda_core.preprocessing import (
    Absorbance,
    Chain,
    Crop,
    ExcludeBands,
    Preprocess,
    Step,
    candidate_steps,
    for_quantity,
    with_pretreatment,
)
from fda_core.samples.folds import assign_folds
from fda_core.samples.groups import group_means, number_groups, number_replicates, subsample
from fda_core.samples.labels import with_one_spelling
from fda_core.samples.names import as_names, rows_named, scan_names
from fda_core.spectra import Spectra
from fda_core.spectra.distances import (
    PCA,
    ROUNDING,
    component_count,
    excesses_over,
    gross_excess,
    held_out_t2_and_q,
    require_level,
    robust_limits,
    verdicts,
)

COMPONENTS = 5
PRETREATMENT = "snv"  # what "auto" stands for, since there may be no target to choose by
FEWEST_SPECTRA = 3
FEWEST_TO_HOLD_OUT = 8  # samples; the limits of fewer held-out distances mean nothing
FOLDS = 5
FITTED_ROWS = 500  # enough for components that only have to show a gross outlier
SAME_VALUES = 1e-12  # spectra that differ by less than this share of their values are the same
ODD_AS_MEASURED = "unlike the others as measured"


class Samples(Protocol):
    """The loaded spectra, and what the user's choices say about them. Each answer has a value for every spectrum."""

    @property
    def loaded(self) -> Spectra: ...

    def group_labels(self) -> np.ndarray | None:
        """What marks replicates, if anything does."""

    def calibration_values(self, target: str) -> Floats:
        """The reference values of the calibration set, and NaN elsewhere."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Exploration:
    """The result of `explore`: n spectra of m points after the preprocessing, and k principal components.

    Attributes
    ----------
    scores : array of shape (n, k)
    loadings : array of shape (k, m)
        Of unit length, on `wavelengths`.
    explained : array of shape (k,)
        Each component's share of the variance.
    t2, q : arrays of shape (n,)
        Hotelling's T² within the components, and the sum of squares that they leave.
    t2_limit, q_limit, level : float
        About the share `level` of ordinary spectra lies within each limit.
    flags : DataFrame
        severity, flagged and reason, by the name of each spectrum. severity is how many times its limit the worst
        distance is, unsquared.
    rows : array of shape (n,)
        The positions of these spectra among those that were given. They are all but those left out.
    treated : Spectra
        The spectra after `chain`, the fitted preprocessing.
    notes : tuple of Note

    Examples
    --------
    >>> from fda_core import explore, load_example
    >>> explore(load_example("tecator")).explained[:2].round(2)
    array([0.68, 0.29])
    """

    scores: Floats
    t2: Floats
    q: Floats
    t2_limit: float
    q_limit: float
    level: float
    flags: pd.DataFrame
    rows: Ints
    treated: Spectra
    chain: Chain
    notes: tuple[Note, ...]
    _components: PCA
    _samples: Samples

    def __repr__(self) -> str:
        return f"Exploration({len(self.scores)} spectra, {len(self.explained)} components, {self.chain.describe()})"

    def about(self, samples: Samples) -> Self:
        """Return these components and spectra with the groups, targets or splits of other `samples`."""
        return replace(self, _samples=samples)

    @property
    def loadings(self) -> Floats:
        return self._components.loadings

    @property
    def explained(self) -> Floats:
        return self._components.explained

    @property
    def wavelengths(self) -> Floats:
        return self.treated.wavelengths

    @cached_property
    def ids(self) -> pd.Index:
        """Each spectrum's sample id, as text."""
        return self.treated.samples.index.astype(str).astype(object)

    @property
    def names(self) -> pd.Index:
        """Each spectrum's id, or where that repeats, a name such as "S1 (scan 2)"."""
        return self.flags.index

    @property
    def groups(self) -> np.ndarray:
        """Each spectrum's group of replicates. Without groups, it is its name."""
        labels = self._samples.group_labels()
        return self.names.to_numpy() if labels is None else labels[self.rows]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each spectrum, the most extreme first: `flags`, t2, q, and the scores pc1, pc2 and so on."""
        table = self.flags.assign(t2=self.t2, q=self.q, **dict(zip(self._headings, self.scores.T, strict=True)))
        return table.sort_values("severity", ascending=False, kind="stable")

    @property
    def loadings_table(self) -> pd.DataFrame:
        """A row for each wavelength, and a column for each component."""
        return pd.DataFrame(self.loadings.T, self._axis, self._headings)

    @property
    def variance_table(self) -> pd.DataFrame:
        """Each component's share of the variance, and the running total."""
        columns = {"explained": self.explained, "cumulative": np.cumsum(self.explained)}
        return pd.DataFrame(columns, pd.Index(self._headings, name="component"))

    @property
    def _headings(self) -> list[str]:
        return [f"pc{number + 1}" for number in range(len(self.explained))]

    @property
    def _axis(self) -> pd.Index:
        return pd.Index(self.wavelengths, name="wavelength")

    def positions(self, samples: Iterable[object]) -> Ints:
        """The rows of `scores` that these sample ids, or `names` of single spectra, stand for."""
        wanted = as_names(samples)
        if unknown := set(wanted).difference(self.ids, self.names):
            raise DataError(f"There is no sample {min(unknown)!r} among these spectra. Use an id that is not left out.")
        return np.flatnonzero(self.ids.isin(wanted) | self.names.isin(wanted))

    def contributions(self, samples: Iterable[object]) -> pd.DataFrame:
        """Show which wavelengths make some spectra unusual.

        Parameters
        ----------
        samples : id or list of ids

        Returns
        -------
        DataFrame of shape (m, 2)
            Each wavelength's part of t2 and of q. The columns add up to the mean T² and Q of these spectra.
            With loadings P, scores t and their variances λ, T²'s part is (Pᵀ(t/√λ))², and Q's the squared residual.

        Examples
        --------
        >>> from fda_core import explore, load_example
        >>> meat = load_example("tecator")
        >>> meat.values[6, 0] += 0.05
        >>> float(explore(meat).contributions(7)["q"].idxmax())
        850.0
        """
        positions = self.positions(samples)
        if not len(positions):
            raise DataError("No sample was named. Give an id, or a list of them.")
        within = self._components.t2_by_point(self.treated.values[positions])
        beyond = self._components.distances(self.treated.values[positions]).residuals
        return pd.DataFrame({"t2": np.square(within).mean(axis=0), "q": np.square(beyond).mean(axis=0)}, self._axis)

    def by_class(self, column: str) -> pd.DataFrame:
        """Give the mean treated spectrum of each class or batch, and its spread.

        Parameters
        ----------
        column : str
            Its equal values mark a class, whatever their case or padding. Spectra without a value are in none.

        Returns
        -------
        DataFrame
            The columns count, mean and sd, indexed by class and wavelength. A class of one spectrum has no sd.

        Examples
        --------
        >>> from fda_core import explore, load_example
        >>> explore(load_example("tecator")).by_class("split").loc["test"].shape
        (100, 3)
        """
        labels = with_one_spelling(self._samples.loaded.column(column)).iloc[self.rows]
        codes, classes = pd.factorize(labels, sort=True)
        if not len(classes):
            raise DataError(f"The column {column!r} has no values. Choose another.")
        grouped = pd.DataFrame(self.treated.values[codes >= 0]).groupby(codes[codes >= 0])
        parts = {"count": grouped.count(), "mean": grouped.mean(), "sd": grouped.std()}
        index = pd.MultiIndex.from_product([classes, self._axis], names=["class", "wavelength"])
        return pd.DataFrame({name: part.to_numpy().ravel() for name, part in parts.items()}, index)

    def correlation(self, target: str) -> pd.Series:
        """Give Pearson's correlation of each treated wavelength with a target, in that target's calibration set.

        Parameters
        ----------
        target : str

        Returns
        -------
        Series of length m
            NaN where the spectra do not vary. ``attrs["count"]`` is the number of spectra.

        Examples
        --------
        >>> from fda_core import explore, load_example
        >>> explore(load_example("tecator")).correlation("fat").attrs["count"]
        172
        """
        y = self._samples.calibration_values(target)[self.rows]
        known = ~np.isnan(y)
        X = self.treated.values[known]
        deviations = X - X.mean(axis=0)
        centred = y[known] - y[known].mean()
        lengths = np.linalg.norm(deviations, axis=0)
        lengths[lengths <= ROUNDING * np.linalg.norm(X, axis=0)] = np.nan
        correlation = pd.Series(centred @ deviations / (lengths * np.linalg.norm(centred)), self._axis, name="r")
        correlation.attrs["count"] = int(known.sum())
        return correlation

    def replicates(self) -> pd.DataFrame:
        """Show how well the scans of each group agree, the worst group first.

        Returns
        -------
        DataFrame
            A row for each group of several spectra, and none where there are no groups.

            - `scans`: their number
            - `spread`: their standard deviation, as a root mean square over the wavelengths
            - `severity`, `flagged`: how many times the limit that is, and whether it is beyond it
            - `odd_scan`: the one farthest from the group's mean; of two, the more extreme among all spectra

        Examples
        --------
        >>> from fda_core import explore, simulate
        >>> spectra = simulate(20, 30, replicates=3).spectra
        >>> spectra.values[4, 10] += 1
        >>> explore(spectra, groups="group").replicates()["odd_scan"].iloc[0] == str(spectra.samples.index[4])
        True
        """
        return replicate_agreement(self.treated.values, self.groups, self.flags["severity"], self.level)


@one_blas_thread()
def exploration_of(
    samples: Samples, preprocess: Preprocess, n_components: int, level: float, exclude: Collection[str]
) -> Exploration:
    """The work of `explore`, which describes the arguments."""
    require_level(level)
    n_components = require_count("n_components", n_components, 1)
    loaded = samples.loaded
    rows = np.flatnonzero(~rows_named(loaded, exclude))
    if len(rows) < FEWEST_SPECTRA:
        raise DataError(
            f"Exploring needs at least {FEWEST_SPECTRA} spectra, but has {spectra_count(len(rows))}. Add spectra, or "
            "leave fewer out."
        )
    measured = loaded if len(rows) == len(loaded) else loaded[rows]
    names = pd.Index(scan_names(loaded), dtype=object, name="sample")[rows]
    steps = _steps(for_quantity(preprocess, loaded.quantity))
    chain = Chain(steps, wavelengths=loaded.wavelengths)
    try:
        X = chain.fit_apply(measured.values)
    except PointError as error:
        raise error.naming(names[error.row]) from None
    _require_differences(X, chain)

    components = PCA.of(X, n_components)
    t2, q, _ = components.distances(X)
    distances = components.above_zero(t2, q)
    limits = robust_limits(distances, level)
    excesses = excesses_over(distances, limits)
    excesses[ODD_AS_MEASURED] = _excess_as_measured(measured, steps, level)
    count = len(components.score_variances)
    return Exploration(
        scores=components.scores(X),
        t2=t2,
        q=q,
        t2_limit=float(limits[0]),
        q_limit=float(limits[1]),
        level=level,
        flags=pd.DataFrame(verdicts(excesses), names),
        rows=rows,
        treated=measured.replace(values=X, wavelengths=chain.wavelengths_, quantity=None, notes=()),
        chain=chain,
        notes=(fewer_components(count, n_components),) if count < n_components else (),
        _components=components,
        _samples=samples,
    )


def _steps(preprocess: Preprocess) -> list[Step]:
    fixed, *automatic = candidate_steps(preprocess)
    return with_pretreatment(fixed, PRETREATMENT) if automatic else fixed


def _require_differences(X: Floats, chain: Chain) -> None:
    if np.ptp(X, axis=0).max() <= SAME_VALUES * np.abs(X[0]).max():
        raise DataError(
            f"All spectra are the same (preprocessing: {chain.describe()}), so there is nothing to explore. Choose "
            "other preprocessing, or add other spectra."
        )


def _excess_as_measured(spectra: Spectra, steps: list[Step], level: float) -> Floats:
    """Find gross outliers that the preprocessing hides, or that have taken a component for themselves."""
    # By ids and copies alone: other rules for groups may look at reference values.
    group_ids = number_groups(spectra.values, spectra.samples.index)
    if group_ids.max() + 1 < FEWEST_TO_HOLD_OUT:
        return np.zeros(len(spectra))
    plain = [step for step in steps if isinstance(step, Absorbance | Crop | ExcludeBands)]
    X = Chain(plain, wavelengths=spectra.wavelengths).fit_apply(spectra.values)
    fit_on = subsample(group_ids, FITTED_ROWS, random_state=0)
    fold = assign_folds(group_ids, FOLDS, random_state=0)
    distances = held_out_t2_and_q(X, fold, component_count(X[fit_on]), fit_on)
    return gross_excess(distances, distances, level)


def replicate_agreement(X: Floats, labels: np.ndarray, severity: pd.Series, level: float) -> pd.DataFrame:
    """See `Exploration.replicates`. `severity` is indexed by the names of the spectra."""
    numbers = number_replicates(labels)
    sizes = np.bincount(numbers)
    squares = np.square(X - group_means(X, numbers)[numbers]).mean(axis=1)
    # Two scans are equally far from their mean, so there the other spectra decide.
    oddness = pd.Series(np.where(sizes[numbers] == 2, severity, squares))
    repeated = sizes > 1
    odd_rows = oddness.groupby(numbers).idxmax().to_numpy()[repeated]
    spread = np.sqrt(np.bincount(numbers, squares)[repeated] / (sizes[repeated] - 1))

    # Exact copies say nothing about how well measurements repeat.
    differ = spread > ROUNDING * np.abs(X[odd_rows]).max(axis=1)
    limit = robust_limits(spread[differ], level) if differ.any() else np.inf
    columns = {
        "scans": sizes[repeated],
        "spread": spread,
        "severity": spread / limit,
        "flagged": spread > limit,
        "odd_scan": severity.index[odd_rows],
    }
    table = pd.DataFrame(columns, pd.Index(labels[odd_rows], name="group"))
    return table.sort_values("spread", ascending=False, kind="stable")
