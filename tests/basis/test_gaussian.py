import numpy as np
import pytest
from scipy.optimize import approx_fprime

from fda_core import SNV, GaussianBasis, load_example
from fda_core.basis.gaussian import gaussian_kernels
from fda_core.basis.kernel_fit import fit_kernels

TECATOR = load_example("tecator")[:60]


@pytest.mark.slow
def test_the_gradient_and_the_hessian_agree_with_finite_differences():
    random = np.random.default_rng(0)
    arguments = np.linspace(0, 5, 40), random.uniform(0.5, 1, 40), random.normal(size=(4, 40))
    parameters = np.r_[0.5:5:1, random.normal(0, 0.2, 5)]
    gradient, hessian = fit_kernels(parameters, *arguments).derivatives()
    slopes = approx_fprime(parameters, lambda point: fit_kernels(point, *arguments).error, 1e-7)
    curvatures = approx_fprime(parameters, lambda point: fit_kernels(point, *arguments).derivatives()[0], 1e-7)
    assert np.allclose(gradient, slopes, atol=1e-4)
    assert np.allclose(hessian, curvatures, atol=1e-3)


@pytest.mark.parametrize("size", [6, 13, 22, 35])
def test_the_fit_converges_so_that_rounding_the_axis_does_not_move_the_kernels(size):
    for X in TECATOR.values, SNV().fit_transform(TECATOR.values):
        exact = GaussianBasis(TECATOR.wavelengths, size).fit(X)
        rounded = GaussianBasis(TECATOR.wavelengths.round(4), size).fit(X)
        assert exact.n_iter_ < exact.max_iter
        assert np.allclose(rounded.centers_, exact.centers_, atol=0.05)


@pytest.mark.parametrize(
    "axis",
    [np.linspace(0, 100, 200), np.linspace(0, 100, 3001), np.r_[0:60:0.03, 70:100:0.02]],
    ids=["short", "long", "long with a gap"],
)
def test_kernels_move_to_the_peaks(axis):
    centers, widths = np.array([20.0, 45, 85]), np.array([5.0, 9, 4])
    X = np.random.default_rng(0).uniform(0.2, 1, (40, 3)) @ gaussian_kernels(axis, centers, widths)
    basis = GaussianBasis(axis, 3).fit(X)
    assert np.allclose(basis.centers_, centers, atol=0.01)
    assert np.allclose(basis.widths_, widths, atol=0.01)
    assert basis.error_ < 1e-4 * basis.initial_error_


def test_on_a_long_axis_the_path_ends_at_the_error_of_the_fit():
    axis, random = np.linspace(0, 100, 1500), np.random.default_rng(0)
    X = random.uniform(0.2, 1, (20, 1)) * np.exp(-(((axis - 40) / 9) ** 2)) + random.normal(0, 0.05, (20, 1500))
    basis = GaussianBasis(axis, 3).fit(X)
    assert basis.error_path_[-1] == pytest.approx(basis.error_) == pytest.approx(0.05**2, rel=0.05)


@pytest.mark.parametrize("size", [3, 13, 35])
def test_distances_between_coefficients_are_distances_between_fitted_functions(size):
    basis = GaussianBasis(TECATOR.wavelengths, size).fit(TECATOR.values)
    coefficients, kernels = basis.transform(TECATOR.values), basis.kernels().T
    fitted = (kernels @ np.linalg.lstsq(kernels, TECATOR.values.T, rcond=1e-15)[0]).T
    integrals = np.square(np.diff(fitted, axis=0)).sum(axis=1) * 200 / 99
    assert np.allclose(np.square(np.diff(coefficients, axis=0)).sum(axis=1), integrals, rtol=1e-6)


def test_the_map_is_the_papers_cholesky_factor():
    basis = GaussianBasis(TECATOR.wavelengths, 5).fit(TECATOR.values)
    kernels = basis.kernels()
    weights = np.linalg.lstsq(kernels.T, TECATOR.values.T)[0]
    upper = np.linalg.cholesky(kernels @ kernels.T * 200 / 99).T
    assert np.allclose(basis.transform(TECATOR.values), (upper @ weights).T, atol=1e-6)


def test_the_direction_of_the_axis_and_the_unit_do_not_matter():
    forward = GaussianBasis(TECATOR.wavelengths, 9).fit_transform(TECATOR.values)
    backward = GaussianBasis(TECATOR.wavelengths[::-1], 9).fit_transform(1e6 * TECATOR.values[:, ::-1])
    assert np.allclose(backward, 1e6 * forward)
