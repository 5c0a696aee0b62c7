import subprocess
import sys

import pytest

# A prediction does not load SciPy's BLAS, so a fit that follows it in the same process loads it late.
LATE_SCIPY = """
from threadpoolctl import threadpool_info, threadpool_limits
from fda_core._base.compute import one_blas_thread

def threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

with one_blas_thread():
    pass
import scipy.linalg
with threadpool_limits(2), one_blas_thread():
    assert threads() <= {1}
"""


@pytest.mark.slow
def test_a_blas_that_is_loaded_late_is_held_to_one_thread_too():
    subprocess.run([sys.executable, "-c", LATE_SCIPY], check=True)
