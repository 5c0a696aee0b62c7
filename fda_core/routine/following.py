"""Making the correction that a validation or a control chart called for."""

from dataclasses import replace

import numpy as np

from fda_core._base.arrays import Floats
from fda_core._base.scaling import rms
from fda_core.calibration.advice import SLOPE, Remedy
from fda_core.calibration.correction import Correction
from fda_core.calibration.fingerprints import Fingerprints
from fda_core.calibration.number import Calibration
from fda_core.spectra import Spectra


def shifted(calibration: Calibration, spectra: Spectra, errors: Floats) -> Calibration:
    """Take the mean of these runs' `errors` off every prediction. The domain stays, and so does an earlier slope."""
    X = calibration.input.aligned(spectra)
    needed = calibration.needed_points
    shift, runs = float(errors.mean()), len(errors)
    earlier = calibration.correction
    if earlier and not earlier.refusal:
        fingerprints = earlier.fingerprints.joined_by(X, needed) if earlier.fingerprints else Fingerprints.of(X, needed)
        correction = replace(earlier, offset=earlier.offset - shift, is_needed=True, fingerprints=fingerprints)
        return replace(calibration, correction=correction)
    held_out = rms(errors - shift) * runs / (runs - 1)
    correction = Correction(
        slope=1.0,
        offset=-shift,
        samples=runs,
        center=float(np.mean(calibration.numbers_for(X))),
        slope_leverage=0.0,
        rmse_before=rms(errors),
        rmse_after=held_out,
        is_needed=True,
        scatter=held_out,
        fingerprints=Fingerprints.of(X, needed),
    )
    return replace(calibration, correction=correction)


def refitted(
    calibration: Calibration, remedy: Remedy, spectra: Spectra, errors: Floats, target: str, groups: str | None
) -> Calibration:
    """Correct by these spectra's reference values. `errors` has one for each of their samples."""
    if remedy != SLOPE and calibration.correction and calibration.correction.changes_predictions:
        return shifted(calibration, spectra, errors)
    corrected = calibration.corrected(
        spectra, slope=remedy == SLOPE, target=target, groups=groups, even_if_not_needed=True, warn=False
    )
    # The advice has dealt with the order.
    return replace(corrected, correction=corrected.correction and replace(corrected.correction, order_matters=False))
