import pandas as pd
import pytest

import fda_core as fda
from tests.cli.running import status_of


def run(command):
    assert status_of(command) == 0


@pytest.mark.slow
def test_a_design_from_a_list_is_written_and_predicts_from_readings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    meat = fda.load_example("tecator")[:40]
    pd.DataFrame(meat.values, columns=meat.wavelengths).assign(fat=meat.samples["fat"].to_numpy()).to_csv("meat.csv")
    run("fit meat.csv --target fat --method filters --set n_filters=3 --set catalog=900/10,930,950,970/30 -o f.fdacal")
    run("describe f.fdacal --design design.csv")
    centers = pd.read_csv("design.csv")["center"]
    assert len(centers) == 3
    assert set(centers) < {900, 930, 950, 970}
    calibration = fda.load_calibration("f.fdacal")
    pd.DataFrame(calibration.readings(meat).values, columns=centers).to_csv("readings.csv", index_label="sample")
    run("predict f.fdacal readings.csv -o fat.csv")
    expected = calibration.predict(meat)["prediction"].tolist()
    assert pd.read_csv("fat.csv")["prediction"].tolist() == pytest.approx(expected)
