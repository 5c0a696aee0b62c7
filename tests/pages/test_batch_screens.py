import pytest

from fda_core._base.scaling import rms
from tests.calibration.in_lots import in_lots


@pytest.fixture
def lots(dashboard, as_csv):
    spectra = in_lots(4, 12)
    dashboard.upload("data_files", ("lots.csv", as_csv(spectra.replace(wavelengths=spectra.wavelengths.round()))))
    dashboard.project.edit(preprocess="none", folds=3)
    return dashboard.run()


def test_an_evident_column_is_taken_with_a_note_and_can_be_overruled(lots):
    assert lots.control("batches").value == "lot" and "come in 4 batches" in lots.text()
    assert "batches, by" not in lots.set("batches", "none").text() and lots.project.study.batching is None


@pytest.mark.slow
def test_the_error_in_a_new_lot_goes_from_compare_to_the_saved_model(lots, offered):
    lots.open("compare").set("next_batch", True).compare("plsr")
    error = f"{lots.project.compare().table.at['plsr', 'new_batch_rmse']:#.3g}"
    assert f"{error} in a new lot" in lots.text()
    [by_lot] = [table.value for table in lots.app.dataframe if "Lot" in table.value]
    assert by_lot["Bias"][:4].tolist() == lots.project.compare().by_batch("plsr")["bias"].tolist()
    offered(lots)["save_recommended"][1]()
    assert lots.open("predict").metrics()["RMSE in a new lot"] == error
    assert "Out of date" in lots.open("data").set("batches", "none").open("predict").text()


@pytest.mark.slow
def test_a_filter_design_states_its_error_in_a_new_lot(lots):
    lots.open("selection").set("goal", "filters").do("filter_design")
    plsr = lots.project.study.evaluate("plsr", "none").predicted("new_batch") - lots.project.study.training.y
    assert f"in a new lot.** PLSR on the whole spectrum has {rms(plsr):#.3g}" in lots.text()
