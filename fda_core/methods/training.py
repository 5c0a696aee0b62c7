"""One set of training rows, and the work on it that several methods, and several targets, share."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self, TypeVar

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Ints, Mask, as_columns
from fda_core._base.errors import DataError
from fda_core._base.keys import key_of
from fda_core._base.scaling import rms, scale_of
from fda_core.basis import BSplineBasis, BSplineSearch, GaussianBasis, search_bspline
from fda_core.basis.search import ORDERS, default_sizes
from fda_core.methods.work import Work, once, worth_sending
from fda_core.models.predictor import TargetScale
from fda_core.preprocessing import (
    EPO,
    AsymmetricBaseline,
    Autoscale,
    Chain,
    Despike,
    Preprocess,
    SavitzkyGolay,
    Step,
    candidate_steps,
    with_pretreatment,
    without_smoothing,
)
from fda_core.preprocessing.candidates import further_candidates
from fda_core.preprocessing.pairing import holding_out
from fda_core.samples.groups import renumbered, replicate_labels, subsample

Value = TypeVar("Value")

TUNING_ROWS = 1000  # choices are made on at most this many rows; the final model is fitted on all
COMMITTEE_ROWS = 400  # the same for `auto` and `bands`, which try dozens of Gaussian processes
BASIS_ROWS = 256  # spectra are so alike that these are enough for a method to choose its basis
FULL_SEARCH_VALUES = 125_000  # in those rows; with more, sizes are tried at intervals, and then all around the best
NUDGE = 1e-12  # as a share of each measured value: far above rounding error, and far below any instrument's noise
NUDGED_ROWS = 5


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Checked training rows. What is computed from them is kept, and never seen by another set of rows.

    Attributes
    ----------
    table, rows
        The training spectra are ``table[rows]``, so that the folds of a large table need no copies of it.
    y, group_ids : (len(rows),)
        Groups are numbered from 0.
    samples
        The sample table of `table`, where it is known.
    spectra_work
        Results that never saw the target, such as treated spectra and bases. Sets on the same rows may share it.
    target_work
        Results that depend on the target.
    scale
        The scale that `y` is on.
    classes
        Where the target is classes, `y` holds positions among these.
    judged_on
        The rows of `table` on which a model of this set is judged.
    """

    table: Floats
    rows: Ints
    y: Floats
    group_ids: Ints
    wavelengths: Floats
    random_state: int
    samples: pd.DataFrame | None = None
    spectra_work: Work = field(default_factory=dict)
    target_work: Work = field(default_factory=dict)
    scale: TargetScale = field(default_factory=TargetScale)
    classes: tuple[str, ...] = ()
    judged_on: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def works(self) -> list[Work]:
        return [self.spectra_work, self.target_work]

    def __getstate__(self) -> dict[str, object]:
        """A copy for another process leaves out the work that is quicker to do again than to send."""
        spectra_work, target_work = (worth_sending(work, known=set()) for work in self.works)
        return vars(self) | {"spectra_work": spectra_work, "target_work": target_work}

    @property
    def group_count(self) -> int:
        return int(self.group_ids.max()) + 1

    @property
    def sample_ids(self) -> Ints:
        """Which rows are measurements of one sample."""
        return replicate_labels(as_columns(self.y) if self.classes else self.y, self.group_ids)

    def spectra(self, rows: Ints | slice = slice(None)) -> Floats:
        return self.table[self.rows[rows]]

    def names(self, rows: Ints) -> list[str]:
        """How a note calls these rows: by their sample ids, or else by their numbers."""
        if self.samples is None:
            return [f"row {row + 1}" for row in self.rows[rows]]
        return [f"sample {sample}" for sample in self.samples.index[self.rows[rows]].unique()]

    def subset(self, rows: Ints) -> Self:
        """Return a training set of these rows, with nothing computed yet."""
        group_ids = renumbered(self.group_ids[rows])
        return replace(self, rows=self.rows[rows], y=self.y[rows], group_ids=group_ids, spectra_work={}, target_work={})

    def _kept_subset(self, rows: Ints) -> Self:
        """A subset whose work is kept for the next method that asks for the same rows."""
        if len(rows) == len(self):
            return self
        key = ("subset", rows.tobytes())
        return replace(
            self.subset(rows),
            spectra_work=once(self.spectra_work, key, dict),
            target_work=once(self.target_work, key, dict),
        )

    def without(self, rows: Ints) -> Self:
        return self._kept_subset(np.delete(np.arange(len(self)), rows))

    def sample(self, limit: int = TUNING_ROWS) -> Self:
        """Return this training set if it has at most `limit` rows, and otherwise a subsample."""
        return self._kept_subset(subsample(self.group_ids, limit, self.random_state, self.y))

    def on_scale(self, scale: TargetScale) -> Self:
        """Return these rows with their target moved from its own unit to this scale."""
        work = self.target_work if scale.transform == "none" else once(self.target_work, scale, dict)
        return replace(self, y=scale.apply(self.y), target_work=work, scale=scale)

    def in_unit(self, residuals: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """Errors in `y`, as errors in the target's own unit."""
        if self.scale.transform == "none":
            return residuals
        return self.scale.undo(self.y[rows]) - self.scale.undo(self.y[rows] - residuals)

    def fair_steps(self, steps: Sequence[Step]) -> list[Step]:
        """Return the steps without any repeat scans of the samples that a model of this set is judged on."""
        if self.samples is None:
            return list(steps)
        return holding_out(steps, self.table, self.wavelengths, self.samples, self.judged_on)

    def treated(self, steps: Sequence[Step]) -> "Treated":
        """Return these rows after the preprocessing `steps`."""
        steps = self.fair_steps(steps)
        key = key_of([[type(step), step.settings()] for step in steps])

        def treat() -> tuple[Chain, Floats]:
            chain = Chain(list(steps), wavelengths=self.wavelengths)
            return chain, chain.fit_apply(self.spectra())

        chain, X = once(self.spectra_work, key, treat)
        return Treated(self, key, chain, X)

    def candidates(self, preprocess: Preprocess) -> list["Treated"]:
        """The rows under each chain that `preprocess` offers. An automatic one that cannot apply is passed over."""
        fixed, *others = candidate_steps(preprocess)
        candidates = [self.treated(fixed).varying()]
        if others:
            unprojected = self.treated([step for step in fixed if not isinstance(step, EPO | Autoscale)])
            others += [with_pretreatment(fixed, name) for name in unprojected.further_candidates()]
        for steps in others:
            try:
                candidates.append(self.treated(steps).varying())
            except DataError:
                continue
        latest_basis: Work = {}
        return [replace(treated, latest_basis=latest_basis) for treated in candidates]


@dataclass(frozen=True)
class Treated:
    """Training rows after one chain of preprocessing, and the bases fitted to them."""

    training: TrainingSet
    key: Hashable
    chain: Chain
    X: Floats
    # A B-spline basis depends on the axis alone, so the candidates of one fit share it. It is quick to build, and on
    # a long axis larger than the spectra, so only the latest is kept.
    latest_basis: Work = field(default_factory=dict)

    def once_for_spectra(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Work that never sees the target, and so serves every target."""
        return once(self.training.spectra_work, (self.key, key), compute)

    def once_for_target(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Work that serves every method on this target."""
        return once(self.training.target_work, (self.key, key), compute)

    def further_candidates(self) -> list[str]:
        """The automatic steps that these spectra call for, beside the usual ones."""
        if any(isinstance(step, AsymmetricBaseline | Despike | SavitzkyGolay) for step in self.chain.steps_):
            return []
        return self.once_for_spectra(
            "further candidates", lambda: further_candidates(self._basis_rows, self.chain.wavelengths_)
        )

    @cached_property
    def _basis_rows(self) -> Floats:
        return self.X[subsample(self.training.group_ids, BASIS_ROWS, self.training.random_state)]

    def _rounding(self) -> Floats:
        """How far a `NUDGE` to the measured values moves each treated point. Less than that is rounding error."""

        def nudge() -> Floats:
            spectra = self.training.spectra(slice(NUDGED_ROWS))
            factors = 1 + NUDGE * np.random.default_rng(0).normal(size=spectra.shape)
            treated = self.X[:NUDGED_ROWS]
            moves = np.abs(self.chain.apply(spectra * factors) - treated) + NUDGE * np.abs(treated)
            return np.median(moves, axis=0)

        return self.once_for_spectra("rounding", nudge)

    def varying(self) -> Self:
        """Return these rows, or refuse them if the preprocessing has left no difference between them."""
        if self.chain.steps_ and (np.ptp(self.X, axis=0) <= self._rounding()).all():
            raise DataError(
                f"After the preprocessing ({self.chain.describe()}), all spectra are the same but for rounding error. "
                "Choose other steps."
            )
        return self

    def varies(self, projection: Floats, values: Floats) -> Mask:
        """Which variables of the projection differ by more than rounding error, given their `values` (n, d)."""
        return np.ptp(values, axis=0) > np.abs(projection) @ self._rounding()

    def share_described(self, basis: BSplineBasis) -> float:
        """The share of the variance between these spectra that their fits by the basis keep."""

        def compute() -> float:
            centred = self._basis_rows - self._basis_rows.mean(axis=0)
            fitted = centred @ basis.projection_.T @ basis.functions_
            return (rms(fitted) / scale_of(centred)) ** 2

        return self.once_for_spectra(("share described", basis.order_, basis.size_), compute)

    def before_smoothing(self) -> "Treated":
        """Return these rows treated without smoothing, which would hide the noise that stops a search for a basis."""
        return self.training.treated(without_smoothing(self.chain.steps_))

    def spline_search(self, orders: Sequence[int] = ORDERS, sizes: Sequence[int] | None = None) -> BSplineSearch:
        """The leave-one-out search that a method makes, on at most `BASIS_ROWS` of these spectra."""
        rough = self.before_smoothing()
        search = partial(search_bspline, rough._basis_rows, rough.chain.wavelengths_, orders)

        def coarse_then_fine() -> BSplineSearch:
            every = default_sizes(len(rough.chain.wavelengths_))
            if rough._basis_rows.size <= FULL_SEARCH_VALUES:
                return search(every)
            stride = math.isqrt(len(every) // 2) or 1  # makes the two searches together shortest
            coarse = search([*every[::stride], every[-1]])
            fine = search(size for size in every if abs(size - coarse.size) < stride)
            return replace(fine, errors=fine.errors.combine_first(coarse.errors))

        key = ("search", key_of([tuple(orders), sizes]))
        return rough.once_for_spectra(key, coarse_then_fine if sizes is None else partial(search, sizes))

    def splines(self, order: int | None = None, size: int | None = None) -> BSplineBasis:
        """The B-spline basis. Whichever of `order` and `size` is not given is searched for."""
        if order is None or size is None:
            search = self.spline_search(ORDERS if order is None else [order], None if size is None else [size])
            order = search.order
            size = search.size
        axis = self.chain.wavelengths_
        key = (order, size, axis.tobytes())
        if key not in self.latest_basis:
            self.latest_basis.clear()
        return once(self.latest_basis, key, lambda: BSplineBasis(axis, order, size).fit(self.X[:1]))

    def kept_splines(self, order: int, size: int) -> BSplineBasis:
        """Return the B-spline basis, and keep it for every pretreatment and method that works on this axis."""
        key = ("splines", order, size, self.chain.wavelengths_.tobytes())
        return once(self.training.spectra_work, key, lambda: self.splines(order, size))

    def gaussians(self, size: int) -> GaussianBasis:
        """Return `size` Gaussian kernels, fitted to at most `BASIS_ROWS` of these spectra."""
        basis = GaussianBasis(self.chain.wavelengths_, size)
        return self.once_for_spectra(("gaussians", size), lambda: basis.fit(self._basis_rows))
