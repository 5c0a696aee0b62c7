"""Python and the command give the same exports."""

import io
import zipfile
from pathlib import Path

import pytest

import fda_core as fda
from fda_core import DataError
from tests.cli.running import status_of


def sheets(content):
    """A workbook's content, without its date."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.startswith("xl/")}


@pytest.mark.slow
def test_the_command_writes_what_python_does(calibration, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    calibration.save("fat.fdacal")
    assert (
        status_of("export fat.fdacal -o command.onnx --level 0,9")
        == status_of("export fat.fdacal -o command.XLSX")
        == 0
    )
    assert Path("command.onnx").read_bytes() == calibration.export("python.onnx", level=0.9).read_bytes()
    assert sheets(Path("command.XLSX").read_bytes()) == sheets(calibration.export("python.xlsx").read_bytes())

    for mistake, cause in [
        ("-o command.onnx", "--overwrite"),
        ("-o fat.fdacal --overwrite", "also an input"),
        ("-o new.xlsx --level 0.9", "no intervals"),
        ("-o new.onnx --level 95", "0.95"),
    ]:
        assert status_of(f"export fat.fdacal {mistake}") == 1 and cause in capsys.readouterr().err
    assert not list(tmp_path.glob("new*"))


@pytest.mark.slow
def test_a_model_that_holds_spectra_says_so_and_one_that_is_not_linear_has_no_workbook(small, tmp_path):
    kept = fda.calibrate(small, "target", "gaussian-lssvm", "none", folds=2, keep_spectra=True)
    with pytest.warns(UserWarning, match="can be rebuilt"):
        kept.export(tmp_path / "kept.onnx")
    with pytest.raises(DataError, match="linear"):
        kept.export(tmp_path / "kept.xlsx")
