import subprocess
import sys

import pandas as pd
import pytest

from fda_core import load_calibration
from tests.cli.running import status_of
from tests.preprocessing.test_epo import KNOWN, SPARE, warmed

CHOICES = "known.csv --target target --preprocess snv --folds 3 --jobs 1 --epo cool.csv --epo warm.csv"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    known = KNOWN.replace(samples=KNOWN.samples.assign(drum=[1, 2, 3, 4, 5] * 10))
    for name, spectra in {"known": known, "cool": SPARE, "warm": warmed(SPARE)}.items():
        values = pd.DataFrame(spectra.values, spectra.samples.index, spectra.wavelengths.round(2))
        spectra.samples.join(values).to_csv(f"{name}.csv")


@pytest.mark.slow
def test_the_step_is_saved_and_its_files_are_never_overwritten():
    assert status_of(f"fit {CHOICES} --method plsr --epo-directions 1 -o m.fdacal") == 0
    assert load_calibration("m.fdacal").record.preprocessing == "SNV, then EPO (1 direction from 6 samples)"
    assert status_of(f"compare {CHOICES} --methods plsr -o warm.csv --overwrite") == 1
    assert status_of(f"learning-curve {CHOICES} -o warm.csv --overwrite") == 1


@pytest.mark.slow
def test_the_script_repeats_a_comparison_with_repeat_scans_and_batches():
    assert status_of(f"compare {CHOICES} --methods plsr --batches drum -o table.csv --code again.py") == 0
    printed = subprocess.run([sys.executable, "again.py"], capture_output=True, text=True, check=True).stdout
    assert f"{pd.read_csv('table.csv')['new_batch_rmse'][0]:.6f}"[:-2] in printed
