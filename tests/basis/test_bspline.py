import numpy as np
import pytest
from scipy.interpolate import make_lsq_spline

from fda_core import BSplineBasis, DataError, load_example, search_bspline

AXES = {
    "even": np.linspace(400, 700, 48),
    "descending": np.linspace(700, 400, 48),
    "uneven": 1e7 / np.linspace(4000, 10000, 48),
    "gapped": np.r_[0:28, 60:80].astype(float),
}


def spectra(axis, count=5):
    random = np.random.default_rng(0)
    phase = 9 * (axis - axis.min()) / np.ptp(axis)
    return np.sin(phase + random.normal(size=(count, 1))) + random.normal(0, 0.05, (count, len(axis)))


def error_by_refitting(X, design):
    errors = []
    for point in range(X.shape[1]):
        others = np.arange(X.shape[1]) != point
        errors.append(X[:, point] - design[point] @ np.linalg.lstsq(design[others], X[:, others].T)[0])
    return np.mean(np.square(errors))


@pytest.mark.parametrize("name", AXES)
@pytest.mark.parametrize("count", [5, 150])
def test_the_leave_one_out_error_equals_really_refitting(name, count):
    axis = AXES[name]
    X = spectra(axis, count)
    errors = search_bspline(X, axis, orders=(1, 2, 4, 6), sizes=(12, 17)).errors
    for (size, order), error in errors.stack().items():
        design = BSplineBasis(axis, order, size).fit(X).functions_.T
        assert error == pytest.approx(error_by_refitting(X, design), rel=1e-7)


@pytest.mark.parametrize(("decimals", "error"), [(4, 7.95725e-09), (12, 8.079e-09)])
def test_the_best_basis_for_tecator(decimals, error):
    tecator = load_example("tecator")[:172]
    axis = [float(f"{wavelength:.{decimals + 3}g}") for wavelength in tecator.wavelengths]
    search = search_bspline(tecator.values, axis, orders=range(3, 7), sizes=range(8, 81))
    assert (search.order, search.size, search.at_edge) == (4, 48, False)
    assert search.error == pytest.approx(error, rel=1e-4)


def test_a_best_size_at_the_edge_is_reported():
    search = search_bspline(spectra(AXES["even"]), AXES["even"], sizes=range(3, 6))
    assert search.size == 5
    assert [note.code for note in search.notes] == ["size_at_edge"]


def test_coefficients_are_scipys_least_squares_spline():
    axis = AXES["even"]
    X, knots = spectra(axis), np.r_[[400] * 3, np.linspace(400, 700, 8), [700] * 3]
    assert np.allclose(BSplineBasis(axis, 4, 10).fit_transform(X), make_lsq_spline(axis, X.T, knots, 3).c.T)


def test_no_coefficient_looks_across_a_gap():
    basis = BSplineBasis(AXES["gapped"], 4, 16).fit(spectra(AXES["gapped"]))
    assert not (basis.projection_[:, :28].any(axis=1) & basis.projection_[:, 28:].any(axis=1)).any()


def test_a_lone_point_between_gaps_is_kept():
    axis = np.r_[0:30, 60, 90:120].astype(float)
    basis = BSplineBasis(axis).fit(spectra(axis))
    assert np.allclose(basis.inverse_transform(basis.transform(spectra(axis)))[:, 30], spectra(axis)[:, 30])


@pytest.mark.parametrize("epsilon", [0.01, 0.05, 0.5])
def test_ranges_hold_exactly_the_weights_above_epsilon(epsilon):
    axis = np.linspace(900, 400, 200)
    basis = BSplineBasis(axis, 5, 40).fit(spectra(axis))
    for row, (low, high) in zip(np.abs(basis.projection_), basis.ranges(epsilon), strict=True):
        large = axis[row >= epsilon * row.max()]
        assert (low, high) == (large.min(), large.max())


def test_overlapping_ranges_merge_into_bands():
    axis = np.arange(300.0)
    basis = BSplineBasis(axis, 3, 60).fit(spectra(axis))
    ranges = basis.ranges()
    assert basis.bands([10, 12, 45]) == [(ranges[10, 0], ranges[12, 1]), tuple(ranges[45])]


@pytest.mark.parametrize("size", [3, 49])
def test_an_impossible_size_is_explained(size):
    with pytest.raises(DataError, match="from 4 to 48"):
        BSplineBasis(AXES["even"], 4, size).fit(spectra(AXES["even"]))


@pytest.mark.parametrize("points", [50, 101, 151])
def test_knots_that_fall_on_the_points_leave_no_interval_empty(points):
    axis = np.linspace(1000, 2500, points)
    basis = BSplineBasis(axis, order=1, size=points - 1).fit(np.ones((1, points)))
    assert basis.functions_.sum(axis=1).tolist() == [1] * (points - 2) + [2]
