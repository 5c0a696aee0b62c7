"""One new spectrum against the calibration set: where it differs, and which wavelengths make it an outlier."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd

from fda_core._base.arrays import Band, Floats
from fda_core._base.errors import DataError
from fda_core.calibration.domain import PEAK, RESIDUAL, SCORES, Domain, Region, Subspace
from fda_core.preprocessing import Chain
from fda_core.spectra import Spectra
from fda_core.spectra.axis import bands_of
from fda_core.spectra.spectra import require_spectra

DISTANCE_NAMES = {SCORES: "T²", RESIDUAL: "Q", PEAK: "the peak residual"}
AT_FAULT = 0.25  # of the largest contribution; they are squares, so this is a feature's width at half its height


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """One spectrum against the calibration set. `Calibration.diagnose` makes one.

    Attributes
    ----------
    sample : str
    reason : str
        As `predict` gives it.
    distance : str
        The one that is furthest beyond its limit, or else nearest to it: "T²", "Q" or "the peak residual".
    excess : float
        That distance over its limit. Above 1, it makes the spectrum an outlier.
    at_fault : tuple of (float, float)
        The ranges of wavelengths that add most to it, the largest share first. Empty within the limits.
    table : DataFrame
        By wavelength, after `chain`: the `spectrum`, the calibration set's `mean` and standard `deviation`, the
        `residual` that its components leave, and each point's `share` of the distance.
    chain : Chain
        The preprocessing under which the distance was taken.
    measured : DataFrame or None
        `spectrum`, `mean` and `deviation` before preprocessing, where `table` is after it.
    unit : "nm", "cm-1" or None
    """

    sample: str
    reason: str
    distance: str
    excess: float
    at_fault: tuple[Band, ...]
    table: pd.DataFrame
    chain: Chain
    measured: pd.DataFrame | None
    unit: str | None


def _against(subspace: Subspace, X: Floats) -> pd.DataFrame:
    """The file holds no spectrum, so the spread is what its components and residual variances add up to."""
    variance = subspace.score_variances @ np.square(subspace.loadings) + subspace.residual_variances
    columns = {"spectrum": subspace.chain.apply(X)[0], "mean": subspace.mean, "deviation": np.sqrt(variance)}
    return pd.DataFrame(columns, pd.Index(subspace.chain.wavelengths_, name="wavelength"))


def _excess(region: Region, X: Floats) -> Floats:
    return region.measure(X)[0][0] / region.limits


def _telling_subspace(region: Region, X: Floats, distance: int) -> Subspace:
    """Pick a committee's heaviest subspace if it shows the fault, or else the one that adds most to the distance."""
    own = np.array([each.measure(each.chain.apply(X))[0][0, distance] for each in region.subspaces])
    if own[0] > region.limits[distance]:
        return region.subspaces[0]
    return region.subspaces[np.argmax(own * [each.weight for each in region.subspaces])]


def _with_shares(subspace: Subspace, X: Floats, distance: int) -> pd.DataFrame:
    table = _against(subspace, X)
    treated = table["spectrum"].to_numpy()[None]
    residual = subspace.distances(treated).residuals[0]
    relative = np.square(residual) / subspace.residual_variances
    squares = {
        SCORES: np.square(subspace.t2_by_point(treated)[0]),
        RESIDUAL: relative if subspace.stretches else np.square(residual),
        PEAK: relative,
    }[distance]
    return table.assign(residual=residual, share=squares / (squares.sum() or 1.0))


def _largest_ranges(share: pd.Series) -> tuple[Band, ...]:
    shares, axis = share.to_numpy(), share.index.to_numpy()
    ranges = bands_of(shares >= AT_FAULT * shares.max(), axis)
    return tuple(sorted(ranges, key=lambda band: -shares[(axis >= band[0]) & (axis <= band[1])].sum()))


def one_spectrum(spectra: Spectra, position: int) -> Spectra:
    require_spectra(spectra)
    if not isinstance(position, Integral) or not -len(spectra) <= position < len(spectra):
        raise DataError(f"Give the spectrum's position, from 0 to {len(spectra) - 1}, and not {position!r}.")
    return spectra[[position]]


def diagnosis_in(domain: Domain, X: Floats, sample: str, reason: str, unit: str | None) -> Diagnosis:
    """Set one aligned spectrum, shape (1, m), against a domain."""
    region = next((each for each in domain.regions if _excess(each, X).max() > 1), domain.treated)
    excess = _excess(region, X)
    distance = int(excess.argmax())
    subspace = _telling_subspace(region, X, distance)
    table = _with_shares(subspace, X, distance)
    measured = None
    if domain.measured and region is domain.treated:
        measured = _against(domain.measured.subspaces[0], X)
    return Diagnosis(
        sample=sample,
        reason=reason,
        distance=DISTANCE_NAMES[distance],
        excess=float(excess[distance]),
        at_fault=_largest_ranges(table["share"]) if excess[distance] > 1 else (),
        table=table,
        chain=subspace.chain,
        measured=measured,
        unit=unit,
    )
