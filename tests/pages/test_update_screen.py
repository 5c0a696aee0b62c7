import numpy as np
import pytest


@pytest.fixture
def added(dashboard, small, as_csv):
    dashboard.upload("data_files", ("first.csv", as_csv(small[:24])))
    dashboard.fitting().set("method", "plsr").set("fit_on", "training").do("calibration")
    return (
        dashboard.open("maintain")
        .set("maintain_question", "samples")
        .upload("added_files", ("june.csv", as_csv(small[24:])))
        .click("add_samples")
    )


@pytest.mark.slow
def test_added_samples_are_fitted_and_set_beside_the_old_calibration(added):
    assert "Added 12 spectra" in added.text()
    shown = added.do("refit").app.dataframe[0].value
    result = added.project.side_by_side("target-plsr.fdacal", "target-plsr-2.fdacal")
    expected = result.table
    assert result.advice in added.text().replace("**", "")
    assert shown["RMSEP, new"].astype(float).tolist() == pytest.approx(expected["new_rmsep"].tolist(), rel=5e-3)
    assert shown["Samples"].tolist() == ["all", "the first samples", "addition 1"]
    assert "target-plsr.fdacal" in added.open("predict").control("in_use").value
    assert (
        "target-plsr-2.fdacal"
        in added.open("maintain")
        .set("maintain_question", "samples")
        .click("use_new")
        .open("predict")
        .control("in_use")
        .value
    )


@pytest.mark.slow
def test_too_few_samples_to_compare_on_are_named_before_the_fit_and_the_old_one_stays_in_use(dashboard, small, as_csv):
    dashboard.upload("data_files", ("first.csv", as_csv(small[:31])))
    dashboard.fitting().set("method", "plsr").set("fit_on", "all").do("calibration")
    dashboard.open("maintain").set("maintain_question", "samples").upload(
        "added_files", ("june.csv", as_csv(small[31:]))
    ).click("add_samples")
    assert "cannot be compared" in dashboard.app.warning[0].value and len(dashboard.project.calibrations) == 1
    assert not dashboard.do("refit").app.error and "Save the new one" in dashboard.downloads()
    assert "Keep the old calibration until" in dashboard.text()
    assert list(dashboard.project.calibrations) == ["target-plsr-2.fdacal", "target-plsr.fdacal"]
    assert "target-plsr.fdacal" in dashboard.open("predict").control("in_use").value


@pytest.mark.slow
def test_the_old_one_that_is_advised_is_not_out_of_date_on_predict(dashboard, small, as_csv, offered):
    dashboard.upload("data_files", ("first.csv", as_csv(small[:24])))
    dashboard.fitting().set("method", "plsr").set("fit_on", "training").do("calibration")
    wrong = small.samples["target"][24:] + np.r_[[5, -5] * 3, [0] * 6]
    new = small[24:].replace(samples=wrong.to_frame().assign(split=["train"] * 6 + ["test"] * 6))
    dashboard.open("maintain").set("maintain_question", "samples").upload("added_files", ("june.csv", as_csv(new)))
    assert "improves on target · PLSR" in dashboard.click("add_samples").text()
    assert "Keep the old calibration" in dashboard.do("refit").text() and ".fdacal" not in dashboard.text()
    downloads = offered(dashboard.open("predict").upload("predict_files", ("new.csv", as_csv(small[24:]))))
    assert "Out of date" not in dashboard.text()
    assert downloads["download_predictions"][0] == "new-by-target-plsr.csv"


@pytest.mark.slow
def test_the_old_one_stays_the_old_one_after_a_rename(added):
    added.do("refit").open("predict").set("calibration_name", "Old one")
    added.open("maintain").set("maintain_question", "samples").click("use_new")
    assert "The old one is “Old one”, and the new one “target · PLSR, no. 2”" in added.text().replace("\\", "")


def test_the_addition_outlives_a_visit_to_the_data_screen_and_can_be_undone(added):
    assert len(added.open("data").project.spectra) == 36
    assert len(added.click("back_1").project.spectra) == 24


@pytest.mark.slow
def test_the_same_file_is_not_added_twice(added, small, as_csv):
    added.upload("added_files", ("june.csv", as_csv(small[24:]))).click("add_samples")
    assert "in the project already" in added.text()


@pytest.mark.slow
def test_a_moved_copy_is_not_taken_for_the_old_calibration(dashboard, small, as_csv):
    dashboard.upload("data_files", ("first.csv", as_csv(small)))
    project = dashboard.fitting().set("method", "plsr").set("fit_on", "training").do("calibration").project
    standards = project.spectra[:10]
    project.transfer("target-plsr.fdacal", source=standards, to=standards.replace(values=standards.values + 0.1))
    assert dashboard.open("maintain").set("maintain_question", "samples").control("old").value == "target-plsr.fdacal"


@pytest.mark.slow
def test_the_new_one_is_the_old_one_of_the_next_update(added, small, as_csv):
    more = small[:9].replace(values=small.values[:9] * 1.001)
    added.do("refit").click("use_new").upload("added_files", ("july.csv", as_csv(more))).click("add_samples")
    assert added.control("old").value == "target-plsr-2.fdacal"
