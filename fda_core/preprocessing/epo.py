"""External parameter orthogonalisation: removing the directions in which repeat scans differ."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from fda_core._base.arrays import Floats, Mask
from fda_core._base.checks import require_count
from fda_core._base.errors import DataError, PointError
from fda_core._base.secret import secret_generator
from fda_core.notes.phrases import counted, listed
from fda_core.preprocessing.repeats import RepeatScans
from fda_core.preprocessing.step import Step
from fda_core.spectra import Spectra
from fda_core.spectra.mismatch import evident_mismatch, typical_spectrum

ROUNDING = 1e-9  # of the size of the spectra; a smaller difference is none
TYPICAL_ROWS = 256  # enough for a typical spectrum
SINGLED_OUT = 0.1  # the directions leave so little of a scan, against what they leave of a typical spectrum


class Earlier(NamedTuple):
    """What comes before a step: the training spectra as `measured`, and the steps that `treat` such spectra."""

    measured: Floats
    axis: Floats
    needed: Mask  # the points that those steps read
    treat: Callable[[Floats], Floats]


class Removal(NamedTuple):
    """What a fitted `EPO` removes. It is all that a calibration file holds of it."""

    directions: Floats  # (k, m), orthonormal
    share: float  # of the differences' sum of squares
    samples: int  # of repeat scans that were given; 0 for plain differences
    samples_used: int
    shows_scan: bool  # the directions all but rebuild one of the scans


class EPO(Step):
    """External parameter orthogonalisation (Roger, Chauchard and Bellon-Maurel, 2003), against a known nuisance.

    With the leading right singular vectors V of the differences, a spectrum x becomes x - x V Vᵀ. A model after this
    step is blind to those directions.

    The differences are always those of spectra *as measured*, and go through the steps that come before this one.
    Put it last. If it ends the fixed steps, the pretreatment that "auto" chooses goes before it.

    Parameters
    ----------
    differences : the result of `repeat_scans`, or array of shape (k, m)
        Repeat scans are treated one by one, and their samples are held out wherever a model is judged on them. An
        array has a row for each difference between two scans of a sample, in the columns of the spectra before any
        crop. Each row is treated as a change to a typical training spectrum, which is exact for linear steps, and
        close for SNV and its like.
    n_components : int
        The number of directions. Fewer are removed if the treated differences have fewer.
    wavelengths : array of shape (m,), optional
        In any order. A `Chain` or a method fills it in.

    Attributes
    ----------
    directions_ : array of shape (k, len(wavelengths_))
    share_removed_ : float
        The share of the treated differences' sum of squares that lies in those directions.

    Examples
    --------
    >>> EPO([[0, 2, 0]], n_components=1).fit_transform([[1, 5, 3]])
    array([[1., 0., 3.]])
    """

    whole_spectrum = True
    removal_: Removal

    def __init__(
        self,
        differences: RepeatScans | ArrayLike | None = None,
        n_components: int = 2,
        *,
        wavelengths: ArrayLike | None = None,
    ) -> None:
        super().__init__(wavelengths=wavelengths)
        self.differences = differences
        self.n_components = n_components

    @property
    def directions_(self) -> Floats:
        return self.removal_.directions

    @property
    def share_removed_(self) -> float:
        return self.removal_.share

    @property
    def scans(self) -> RepeatScans | None:
        """The repeat scans, unless plain differences were given."""
        return self.differences if isinstance(self.differences, RepeatScans) else None

    def most_components(self) -> int:
        """Count the independent differences. The n scans of one sample give n - 1."""
        return len(self.scans.labels) - len(self.scans.samples) if self.scans else len(self.table())

    def checked_count(self) -> int:
        return require_count("The number of directions that EPO removes", self.n_components, 1, self.most_components())

    def require_scans_left(self) -> None:
        """Refuse repeat scans that are all held out, as samples of the validation set."""
        if self.scans and len(self.scans.held_out) == len(self.scans.samples):
            raise DataError(
                f"All repeat scans are of samples in the validation set ({listed(self.scans.samples, 4)}), which EPO "
                "must not learn from. Scan other samples, or choose another validation set. If they are other samples "
                "already, give them ids of their own."
            )

    def table(self) -> Floats:
        """Give plain differences as a table of numbers, or refuse them."""
        if isinstance(self.differences, Spectra):
            raise DataError("EPO cannot tell how these spectra pair up. Give it repeat_scans(spectra).")
        try:
            table = np.atleast_2d(np.asarray(self.differences, dtype=float))
        except (TypeError, ValueError):
            table = np.empty(0)
        if self.differences is None or table.ndim != 2 or not table.size:
            raise DataError("EPO needs the result of repeat_scans, or a table of numbers with one difference a row.")
        return table

    def _learn(self, X: Floats) -> None:
        self.fit_after(Earlier(X, self.wavelengths_, np.ones(X.shape[1], dtype=bool), np.asarray), X)

    def fit_after(self, earlier: Earlier, X: Floats) -> Self:
        """Find the directions after the `earlier` steps, which gave the training spectra `X`. It must be prepared."""
        count = self.checked_count()
        if scans := self.scans:
            treated, differences = _of_scans(scans, earlier)
        else:
            treated, differences = _of_table(self.table(), earlier)
        _, sizes, directions = np.linalg.svd(differences, full_matrices=False)
        sizes = sizes[sizes > ROUNDING * np.linalg.norm(treated)]
        directions = directions[: min(count, len(sizes))]
        self.removal_ = Removal(
            directions,
            share=float(np.sum(sizes[:count] ** 2) / np.sum(sizes**2)) if len(sizes) else 1.0,
            samples=len(scans.samples) if scans else 0,
            samples_used=len(scans.samples) - len(scans.held_out) if scans else 0,
            shows_scan=bool(scans) and _shows_one(directions, treated, X),
        )
        return self

    def apply(self, X: Floats) -> Floats:
        return X - X @ self.directions_.T @ self.directions_

    def describe(self) -> str:
        if "removal_" not in vars(self):
            return "EPO"
        directions, _, samples, used, _ = self.removal_
        of_all = f"{used} of " if used < samples else ""
        source = f" from {of_all}{counted(samples, 'sample')}" if samples else ""
        return f"EPO ({counted(len(directions), 'direction')}{source})"


def _of_scans(scans: RepeatScans, earlier: Earlier) -> tuple[Floats, Floats]:
    """Treat the scans that are not held out. Give them, and each less the mean of its sample."""
    values = scans.on_axis(earlier.axis, earlier.needed)
    if mismatch := evident_mismatch(typical_spectrum(values), typical_spectrum(earlier.measured)):
        raise DataError(
            f"The repeat scans look like {mismatch.seems}, unlike the spectra. Export both as the same quantity."
        )
    used = ~np.isin(scans.labels, scans.held_out)
    if not used.any():
        nothing = earlier.treat(earlier.measured[:1])[:0]
        return nothing, nothing
    values, labels = values[used], np.array(scans.labels)[used]
    try:
        _require_whole(values, earlier)
        treated = earlier.treat(values)
    except PointError as error:
        raise DataError(f"A repeat scan of sample {labels[error.row]} {error.problem}") from None
    differences = treated.copy()
    for label in np.unique(labels):
        differences[labels == label] -= treated[labels == label].mean(axis=0)
    return treated, differences


def _of_table(table: Floats, earlier: Earlier) -> tuple[Floats, Floats]:
    """Treat a typical spectrum plus and minus half of each difference. Give the first, and the change."""
    if table.shape[1] != len(earlier.axis):
        raise DataError(
            f"EPO's differences have {table.shape[1]} points, but the spectra have {len(earlier.axis)}. Give them on "
            "the whole axis of the spectra as measured, before any crop."
        )
    if not table.any():
        raise DataError("EPO's differences are all zero. Give differences between scans under other conditions.")
    # With a plain mean, the directions in two files would differ by any spectrum that only one of them was fitted on.
    some = earlier.measured[:: 1 + len(earlier.measured) // TYPICAL_ROWS]
    typical = np.average(some, axis=0, weights=secret_generator(some).uniform(size=len(some)))
    try:
        _require_whole(table, earlier)
        above, below = earlier.treat(typical + table / 2), earlier.treat(typical - table / 2)
    except PointError as error:
        raise DataError(f"A typical spectrum with EPO's difference {error.row + 1} {error.problem}") from None
    return above, above - below


def _require_whole(values: Floats, earlier: Earlier) -> None:
    missing = np.argwhere(~np.isfinite(values) & earlier.needed)
    if len(missing):
        row, column = missing[0]
        raise PointError(int(row), f"has no value at {earlier.axis[column]:g}. Leave it out, or crop that region.")


def _shows_one(directions: Floats, scans: Floats, X: Floats) -> bool:
    """Whether one of the treated `scans` lies far closer to the directions than the training spectra `X` do."""

    def share_left(spectra: Floats) -> Floats:
        spectra = spectra[spectra.any(axis=1)]
        return np.linalg.norm(spectra - spectra @ directions.T @ directions, axis=1) / np.linalg.norm(spectra, axis=1)

    usual = share_left(X)
    return bool(len(usual) and (share_left(scans) < SINGLED_OUT * np.median(usual)).any())
