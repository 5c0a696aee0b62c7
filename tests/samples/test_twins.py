"""Scans of one sample must not make noise look like a calibration, however they are named."""

import numpy as np
import pandas as pd
import pytest

from fda_core import Recipe, Spectra, Study, compare, read_spectra, simulate
from fda_core.project.sample_list import list_samples
from fda_core.samples import twins
from tests.samples.test_grouping import assert_samples_stay_together, codes


def noise(ids, scans=3, value_error=0.0, scan_error=0.1):
    random = np.random.default_rng(0)
    samples = len(ids) // scans
    X = np.repeat(random.normal(size=(samples, 80)), scans, axis=0) + random.normal(0, scan_error, (len(ids), 80))
    y = np.repeat(random.normal(10, 2, samples), scans) + random.normal(0, value_error, len(ids))
    return Spectra(X, 900.0 + np.arange(80), pd.DataFrame({"y": y}, index=ids))


@pytest.mark.parametrize(("pattern", "groups"), [("S{0}_{1}_dry", "id part"), ("u{2}", "twins")])
def test_noise_gives_no_calibration(pattern, groups):
    spectra = noise([pattern.format(row // 3, row % 3, row) for row in range(72)], value_error=0.01)
    result = compare(spectra, "y", ["ridge"], "none")
    assert result.study.groups == groups
    assert result.table.loc["ridge", ["cv_r2", "test_r2"]].max() < 0.3
    assert result.recommended is None
    assert list_samples(spectra, Recipe(target="y"))["group"].nunique() == 24
    assert len(Study(spectra, "y", average=True).spectra) == 24


@pytest.mark.parametrize("scans", [2, 3, 20])
@pytest.mark.parametrize("value_error", [0, 0.01, 0.1])
@pytest.mark.parametrize("scan_error", [0.01, 0.4])
def test_twins_that_nothing_names_stay_together(scans, value_error, scan_error):
    study = Study(noise(range(24 * scans), scans, value_error, scan_error), "y")
    assert_samples_stay_together(study, scans)
    assert codes(study) == ["twins_grouped", "split_chosen"]


def test_twins_stay_together_where_the_names_mark_only_some_of_them():
    ids = [f"S{row // 4}_fill{row // 2 % 2}_scan{row % 2}" for row in range(96)]
    assert_samples_stay_together(Study(noise(ids, scans=4), "y"), scans=4)


@pytest.mark.parametrize(("samples", "scans"), [(24, 3), (5, 3), (20, 10)])
def test_a_folder_for_each_sample(tmp_path, samples, scans):
    made = noise(range(samples * scans), scans)
    for row, values in enumerate(made.values):
        path = tmp_path / f"S{row // scans:02}" / f"scan{row % scans}.csv"
        path.parent.mkdir(exist_ok=True)
        pd.DataFrame({"nm": made.wavelengths, "Abs": values}).to_csv(path, index=False)
    spectra = read_spectra(tmp_path)
    spectra.samples["y"] = made.samples["y"].to_numpy()
    study = Study(spectra, "y")
    assert study.groups == "folder"
    assert_samples_stay_together(study, scans)
    assert not study.notes


@pytest.mark.parametrize("pattern", ["corn_{0}", "202{1}-{2}", "{2}_field{1}_dry", "{3}_plot{4}_x"])
@pytest.mark.parametrize("count", [20, 80, 600])
@pytest.mark.parametrize("constituents", [1, 2])
@pytest.mark.parametrize("is_even", [False, True])
def test_neighbours_in_a_series_of_mixtures_are_no_twins(pattern, count, constituents, is_even):
    random = np.random.default_rng(count)
    amounts = random.uniform(size=(count, constituents))
    if is_even:
        amounts[:, 0] = random.permutation(count) / count
    X = amounts @ random.normal(size=(constituents, 40)) + random.normal(0, 1e-4, (count, 40))
    ids = [pattern.format(row, row // 40, row % 40, row % 4, row // 4) for row in range(count)]
    study = Study(Spectra(X, 900.0 + np.arange(40), pd.DataFrame({"y": amounts[:, 0]}, index=ids)), "y")
    assert (study.groups, codes(study)) == (None, ["split_chosen"])


def test_twins_are_found_among_spectra_that_differ_mainly_in_height():
    spectra = noise(range(90), value_error=0.01, scan_error=0)
    random = np.random.default_rng(0)
    heights = np.repeat(random.permutation(30), 3) + random.normal(0, 0.1, 90)
    study = Study(spectra.replace(values=heights[:, None] + random.normal(0, 0.1, (90, 80))), "y")
    assert_samples_stay_together(study)


@pytest.mark.slow
def test_twins_among_many_spectra_are_found_without_comparing_all_pairs(monkeypatch):
    X = simulate(1500, 30, replicates=3).spectra.values
    pairs, compare = [], twins.squared_distances
    monkeypatch.setattr(twins, "squared_distances", lambda a, b: pairs.append(len(a) * len(b)) or compare(a, b))
    found = twins.twin_labels(X, np.zeros(len(X)))
    assert sum(pairs) <= 2 * 1500 * len(X)  # in two views
    assert not np.ptp(found.reshape(-1, 3), axis=1).any()
    monkeypatch.setattr(twins, "LARGEST_POOL", len(X))
    assert found.max() == pytest.approx(twins.twin_labels(X, np.zeros(len(X))).max(), rel=0.01)
