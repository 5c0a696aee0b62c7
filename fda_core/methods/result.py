"""What a fitted method found, as plain typed data. Screens, reports and saved projects know only this form."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fda_core._base.arrays import Band, Floats, Ints
from fda_core._base.errors import MissingPart
from fda_core.basis import BSplineBasis, GaussianBasis
from fda_core.models.predictor import Predictor
from fda_core.notes import Note
from fda_core.preprocessing import Chain
from fda_core.spectra.axis import EPSILON, bands_of, inside, supports

BasisKind: TypeAlias = Literal["splines", "kernels"]
NEARLY_ALL = 0.9  # of the wavelengths; bands that cover more say nothing about which ones matter


@dataclass(frozen=True)
class BasisPart:
    """The basis that a method worked on, along the axis that its preprocessing leaves."""

    projection: Floats  # (size, points): coefficients = projection @ treated spectrum
    order: int | None = None  # of B-splines
    centers: Floats | None = None  # of Gaussian kernels
    functions: Floats | None = None  # (size, points), the kernels made orthonormal

    @classmethod
    def of_splines(cls, basis: BSplineBasis) -> Self:
        return cls(basis.projection_, order=basis.order_)

    @classmethod
    def of_kernels(cls, basis: GaussianBasis) -> Self:
        return cls(basis.projection_, centers=basis.centers_, functions=basis.functions_)

    @property
    def size(self) -> int:
        return len(self.projection)

    def describe(self) -> str:
        if self.order is None:
            return f"{self.size} Gaussian kernels"
        return f"{self.size} B-splines of order {self.order}"


@dataclass(frozen=True)
class SearchStep:
    """One step of a search among coefficients, and the coefficients that are in after it."""

    action: str  # "add" or "drop"
    variable: int
    subset: tuple[int, ...]
    information: float | None  # the mutual information with the target, where the search measures it
    error: float | None  # the held-out RMSE that guided the choice, where there is one


@dataclass(frozen=True)
class Search:
    steps: tuple[SearchStep, ...]
    taken: int  # the position of the step whose coefficients the model uses


@dataclass(frozen=True)
class Scaling:
    """The scalars that the Delta Test found, and the test before scaling and at each step of its search."""

    scalars: Floats
    unscaled_delta: float
    path: Floats


@dataclass(frozen=True)
class SelectionPart:
    """The coefficients that a method kept, and how it came to them: by a `search` or by a `scaling`."""

    selected: Ints
    search: Search | None = None
    scaling: Scaling | None = None


@dataclass(frozen=True)
class CommitteeMember:
    model: str
    preprocessing: str
    weight: float
    cv_rmse: float


@dataclass(frozen=True)
class ComponentPart:
    """The inside of PCR or PLSR, along the axis that the preprocessing leaves."""

    errors: Floats  # the tuning RMSE with 1, 2, ... components
    loadings: Floats  # (components used, points)
    importance: Floats  # each |coefficient| of the standardised variables over the largest
    vip: Floats | None  # variable importance in projection; PCR in a version 1 project has none
    mean: Floats | None = None  # a version 1 project has neither this nor the rotations
    rotations: Floats | None = None

    def scores(self, treated: Floats) -> Floats:
        """Give the scores of treated spectra, shape (n, components used)."""
        if self.mean is None or self.rotations is None:
            raise MissingPart(
                "This method comes from a project of an earlier release, which keeps no scores. Fit it again."
            )
        return (treated - self.mean) @ self.rotations.T


@dataclass(frozen=True)
class MethodResult:
    """A fitted method. A part that the method does not have is None, or empty."""

    name: str
    title: str
    predictor: Predictor
    summary: str
    n_variables: int
    importance: Floats  # (points,), how much the predictions lean on each wavelength; the largest is 1
    notes: tuple[Note, ...]
    set_aside: Ints  # positions among the training rows of those that were left out as gross outliers
    basis: BasisPart | None = None
    selection: SelectionPart | None = None
    committee: tuple[CommitteeMember, ...] = ()
    components: ComponentPart | None = None

    @property
    def chain(self) -> Chain:
        """The fitted preprocessing; in a committee, that of the heaviest member."""
        return self.predictor.members[0].chain

    @property
    def preprocessing(self) -> str:
        """The preprocessing in words; in a committee, each kind that its members have."""
        *others, last = dict.fromkeys(member.chain.describe() for member in self.predictor.members)
        return f"averaged over “{'”, “'.join(others)}” and “{last}”" if others else last

    @property
    def whole_spectrum_steps(self) -> list[str]:
        """The preprocessing that needs every wavelength, whatever the bands."""
        return sorted({step for member in self.predictor.members for step in member.chain.whole_spectrum_steps()})

    def ranges(self, epsilon: float = EPSILON) -> list[Band]:
        """The merged wavelength ranges of the model's variables, widened by any smoothing or derivative."""
        return self.predictor.ranges(epsilon)

    def bands(self, epsilon: float = EPSILON) -> list[Band]:
        """The `ranges` of a method that selects, and none for any other."""
        return self.ranges(epsilon) if self.selection else []

    def coverage(self, epsilon: float = EPSILON) -> float:
        """The share of the wavelengths that lie in the `ranges`."""
        return float(inside(self.ranges(epsilon), self.chain.axis_).mean())

    def narrows_down(self, epsilon: float = EPSILON) -> bool:
        """Whether the method selects, and its bands leave out enough to say which wavelengths matter."""
        return self.selection is not None and self.coverage(epsilon) <= NEARLY_ALL

    def bands_of_coefficients(self, coefficients: ArrayLike, epsilon: float = EPSILON) -> list[Band]:
        """The bands that the model would have with these coefficients of its basis."""
        if self.basis is None:
            return []
        used = np.logical_or.reduce(supports(self.basis.projection[np.asarray(coefficients)], epsilon))
        return bands_of(self.chain.reach(used), self.chain.axis_)
