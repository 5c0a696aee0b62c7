import numpy as np
import pytest

import fda_core as fda
from fda_core.axis import inside

SIMULATION = fda.simulate(90, 120, informative=2, interfering=8, scatter=0, baseline=0)
SPECTRA = SIMULATION.spectra


def test_each_kind_of_outlier_is_flagged_for_its_own_reason():
    values, samples = SPECTRA.values.copy(), SPECTRA.samples.copy()
    values[0] = values.mean(axis=0) + 4 * (values[0] - values.mean(axis=0))
    values[1, 60] += 0.2
    samples.iloc[2, 0] += 3
    outliers = fda.find_outliers(fda.Study(fda.Spectra(values, SPECTRA.wavelengths, samples), "target", split="none"))
    assert [("T²" in reason, "(Q)" in reason) for reason in outliers.table["reason"][1:3]] == [
        (False, True),
        (False, False),
    ]
    assert "T²" in outliers.table["reason"].iloc[0]
    assert outliers.table["reason"].iloc[2] == "large residual"
    assert outliers.table["flagged"][3:].mean() < 0.1


def test_the_outlier_view_has_training_rows_only():
    study = fda.Study(SPECTRA, "target")
    assert fda.find_outliers(study).table.index.equals(study.training_spectra.samples.index)


@pytest.mark.parametrize("name", ["bands", "spline-mi-linear"])
def test_true_peaks_are_selected_in_nearly_every_subsample(name):
    frequency = fda.selection_stability(fda.Study(SPECTRA, "target"), name, "none", subsamples=6)
    assert all(frequency[inside([band], SPECTRA.wavelengths)].max() > 0.8 for band in SIMULATION.true_bands)
    assert frequency.min() < 0.5


def test_the_error_falls_until_there_is_a_band_for_each_peak():
    method = fda.make_method("bands", preprocess="none", max_coverage=0.15)
    curve = fda.band_curve(fda.Study(SPECTRA, "target"), method, caps=[1, 3])
    assert np.all(curve["n_bands"] <= curve.index)
    assert curve.at[3, "cv_rmse"] < curve.at[1, "cv_rmse"] / 3
