import numpy as np
import pytest
from scipy import optimize

from fda_core._base.descent import Terrain, descend


def valley(point):
    return Terrain(optimize.rosen(point), lambda: (optimize.rosen_der(point), optimize.rosen_hess(point)))


@pytest.mark.parametrize("high", [2.0, 0.6], ids=["inside the bounds", "on a bound"])
def test_every_step_falls_and_the_last_is_where_scipy_ends(high):
    start, bounds = np.array([-0.5, 0.5, 0.0]), (np.full(3, -2.0), np.full(3, high))
    points, values = zip(*descend(valley, start, bounds, damping=1.0, smallest_fall=1e-14), strict=True)
    theirs = optimize.minimize(optimize.rosen, start, jac=optimize.rosen_der, bounds=np.transpose(bounds), tol=1e-14)
    assert (np.diff(values) < 0).all()
    assert np.allclose(points[-1], theirs.x, atol=1e-5)
