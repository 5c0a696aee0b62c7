"""A fresh installation has nothing compiled, so the first verdict must need nothing of the kind."""

import os
import subprocess
import sys

import pytest


@pytest.mark.slow
def test_the_first_verdict_compiles_nothing(tmp_path):
    script = (
        "import fda_core as fda; spectra = fda.simulate(20, 60, replicates=2).spectra;"
        "fda.compare(spectra, 'target', {}, groups='group', folds=2)"
    )

    def compiled_for(methods):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        subprocess.run([sys.executable, "-c", script.format(methods)], env=environment, check=True)
        return list(tmp_path.rglob("*.nbc"))

    assert not compiled_for(["pcr", "plsr", "auto"])
    assert compiled_for(["gaussian-lssvm"])
