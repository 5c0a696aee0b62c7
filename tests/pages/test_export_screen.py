import pytest

from fda_core.export.onnx_file import onnx_bytes

pytestmark = pytest.mark.slow


def test_both_exports_are_one_click_and_follow_the_level_and_the_recipe(loaded, offered):
    loaded.fitting().set("method", "plsr").do("calibration")
    [calibration] = loaded.project.calibrations.values()
    loaded.project.edit(level=0.8)
    downloads = offered(loaded)
    assert downloads["export_onnx"][1]() == onnx_bytes(calibration, 0.8)
    assert downloads["export_workbook"][1]().startswith(b"PK") and "export_readings" not in downloads
    assert not any(downloads[key][2] for key in ("export_onnx", "export_workbook"))

    loaded.project.edit(preprocess="msc")
    assert offered(loaded)["export_onnx"][0].endswith("-out-of-date.onnx")


def test_an_export_that_cannot_be_had_is_greyed_out_with_the_way_out(loaded, offered):
    loaded.project.edit(preprocess="despike+snv")
    loaded.fitting().set("method", "plsr").do("calibration")
    assert all(offered(loaded)[key][2] for key in ("export_onnx", "export_workbook"))
    button = next(each for each in loaded.app.get("download_button") if each.label == "Model as ONNX")
    assert "spike removal" in button.help and "Data screen" in button.help
