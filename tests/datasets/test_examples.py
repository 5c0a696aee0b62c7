import numpy as np
import pytest

from fda_core import DataError, load_example, simulate
from fda_core.datasets import tecator_permission, terms_of


def test_tecator_is_the_published_set_with_its_credit():
    tecator = load_example("tecator")
    assert tecator.values.shape == (215, 100)
    assert tecator.axis_range == "850 to 1050 nm"
    assert tecator.samples["split"].tolist() == ["train"] * 172 + ["test"] * 43
    assert tecator.samples["fat"].var(ddof=0) == pytest.approx(161.56, abs=0.01)
    assert "Tecator AB" in tecator.notes[0]
    assert "permission note is attached" in tecator_permission()


def test_peach_has_its_split_and_its_licence():
    peach = load_example("peach")
    assert repr(peach) == "Spectra(50 spectra, 600 points, 1100 to 2298 nm)"
    assert (peach.samples["brix"].iloc[0], peach.values[0, 0]) == (15.5, -1.032355)
    assert set(peach.samples["split"]) == {"train", "test"}
    assert "Daniel Pelliccia" in peach.notes[0] and "Daniel Pelliccia" in terms_of("peach")


def test_the_simulated_target_follows_the_true_peaks_alone():
    simulation = simulate(300, 1501, noise=0, scatter=0, baseline=0)
    axis, spectra = simulation.spectra.wavelengths, simulation.spectra
    at_peaks = spectra.values[:, np.searchsorted(axis, simulation.centers)].sum(axis=1)
    assert np.corrcoef(at_peaks, spectra.samples["target"])[0, 1] > 0.98
    assert np.linalg.matrix_rank(spectra.values) == 16
    assert "Simulated" in spectra.notes[0]


def test_replicates_share_a_target_and_a_group_but_not_a_spectrum():
    spectra = simulate(10, replicates=3).spectra
    assert spectra.samples.groupby("group")["target"].nunique().tolist() == [1] * 10
    assert len(np.unique(spectra.values, axis=0)) == 30


@pytest.mark.parametrize("settings", [{"noise": -1}, {"informative": 0}, {"n_samples": 10**6}])
def test_impossible_settings_are_explained(settings):
    with pytest.raises(DataError):
        simulate(**settings)


def test_narrower_peaks_keep_their_places():
    usual, narrow = simulate(), simulate(peak_width=0.5)
    assert narrow.centers.tolist() == usual.centers.tolist()
    assert np.diff(narrow.true_bands) == pytest.approx(np.diff(usual.true_bands) / 2)
    with pytest.raises(DataError, match="peak_width"):
        simulate(peak_width=0)
