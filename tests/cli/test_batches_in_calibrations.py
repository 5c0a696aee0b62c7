import json

import pandas as pd
import pytest

from fda_core import load_calibration
from tests.calibration.in_lots import in_lots
from tests.cli.running import status_of


@pytest.fixture(autouse=True)
def _file_of_lots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = in_lots(4)
    table = made.samples.rename(columns={"lot": "drum"})
    table.join(pd.DataFrame(made.values, table.index, made.wavelengths.round())).to_csv("drums.csv")


@pytest.mark.slow
def test_each_command_gives_the_error_in_a_new_batch_first_and_calls_the_intervals_rough_once(capsys):
    fit = "fit drums.csv --target target --method plsr --preprocess none --batches drum --jobs 1 -o m.fdacal"
    for command in fit, "describe m.fdacal":
        assert status_of(command) == 0
        text = " ".join("".join(capsys.readouterr()).split())
        assert text.index("RMSE in a new batch") < text.index("RMSECV") and text.count("are rough") == 1
    assert status_of("predict m.fdacal drums.csv -o results.csv") == 0
    assert " ".join("".join(capsys.readouterr()).split()).count("are rough") == 1
    assert status_of("describe m.fdacal --json") == 0
    document = json.loads(capsys.readouterr().out)
    assert document["expected_error"] == document["figures"]["new_batch_rmse"]
    assert document["batches"]["count"] == 4 and len(document["level_notes"]) == 1


def test_an_identity_takes_named_batches():
    assert status_of("identity drums.csv --batches drum -o genuine.fdacal") == 0
    assert load_calibration("genuine.fdacal").record.batches.by == "drum"
