"""Every kind of calibration goes through the same calls, in Python and on the command line."""

import json
import subprocess
import sys
import typing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fda_core as fda
from fda_core.calibration.predictions import Predictions
from fda_core.cli import main
from fda_core.report import html_report, predictions_table, to_csv
from fda_core.report.calibration import PRESENTERS, presenter_for

MEAT = fda.load_example("tecator")
MEAT = MEAT.replace(samples=MEAT.samples.assign(cut=np.where(MEAT.samples["fat"] > 15, "fatty", "lean")))
OLD, NEW = MEAT[:70], MEAT[172:184]


def number():
    return fda.calibrate(OLD, "fat", "plsr", "snv+d1", folds=2)


KINDS = {
    "a number": number,
    "a number, corrected": lambda: number().corrected(MEAT[190:], even_if_not_needed=True),
    "a number, moved": lambda: number().transferred(
        source=OLD[:10], to=OLD[:10].replace(values=OLD.values[:10] * 1.01)
    ),
    "filters": lambda: fda.calibrate(OLD[:30], "fat", fda.make_method("filters", n_filters=2), folds=2),
    "several numbers": lambda: fda.calibrate(OLD, ["fat", "water"], "plsr", "snv", folds=2).with_limits(
        {"fat": (5, 20)}
    ),
    "classes": lambda: fda.calibrate(OLD, "cut", "plsda", "snv", folds=2),
    "an identity": lambda: fda.fit_identity(OLD),
}


@pytest.fixture(scope="module")
def made():
    return {name: make() for name, make in KINDS.items()}


def run(capsys, *arguments):
    with pytest.raises(SystemExit, match=r"^0$"):
        main([str(each) for each in arguments])
    return capsys.readouterr().out


def test_these_are_all_the_kinds(made):
    assert {type(each) for each in made.values()} == set(PRESENTERS)


@pytest.mark.parametrize("kind", KINDS)
def test_predict_save_load_describe_and_report(kind, made, tmp_path, capsys):
    calibration = made[kind]
    table = calibration.predict(NEW, 0.9, skip_unusable=True, warn=False)
    assert table.index.equals(NEW.samples.index)

    path = calibration.save(tmp_path / "model.fdacal")
    loaded = fda.load_calibration(path)
    assert type(loaded) is type(calibration) and isinstance(loaded, fda.BaseCalibration)
    pd.testing.assert_frame_equal(loaded.predict(NEW, 0.9, warn=False), table)
    np.testing.assert_array_equal(loaded.wavelengths, MEAT.wavelengths)
    assert loaded.records == calibration.records and loaded.unit == "nm"
    assert loaded.diagnose(NEW, 2, 0.9).sample == str(NEW.samples.index[2])

    described = run(capsys, "describe", path)
    assert loaded.discloses in described and all(record.title in described for record in loaded.records)
    document = json.loads(run(capsys, "describe", path, "--json"))
    assert [each["target"] for each in document.get("targets", [document])] == list(loaded.by_target)

    predictions = Predictions.of(loaded, table).checked(NEW, loaded.reference_columns(NEW))
    report = html_report(calibration=loaded, predictions=predictions)
    assert presenter_for(loaded).title in report and f">{NEW.samples.index[-1]}</td>" in report

    spectra = pd.concat([NEW.samples, pd.DataFrame(NEW.values, NEW.samples.index, NEW.wavelengths)], axis=1)
    spectra.to_csv(tmp_path / "new.csv")
    run(capsys, "predict", path, tmp_path / "new.csv", "--level", 0.9, "--output", tmp_path / "command.csv")
    (tmp_path / "python.csv").write_bytes(to_csv(predictions_table(predictions)))
    pd.testing.assert_frame_equal(*(pd.read_csv(tmp_path / f"{way}.csv") for way in ("command", "python")))


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "classes"])
def test_every_export_states_the_level(kind, made):
    calibration = made[kind]
    table = calibration.predict(NEW, 0.7)
    assert set(predictions_table(table, calibration)["level"]) == set(predictions_table(table)["level"]) == {0.7}
    assert "70%" in html_report(calibration=calibration, predictions=table).partition("<script>")[0]
    document = presenter_for(calibration).predictions_document(Predictions.of(calibration, table))
    assert {each["level"] for each in document.get("targets", [document])} == {0.7}


def test_several_targets_downloads_hold_each_samples_overall_result(made):
    calibrations = made["several numbers"].with_limits({"water": (55, 80)})
    table = calibrations.predict(NEW)
    of_targets = table[["fat_result", "water_result"]]
    expected = np.select(
        [(of_targets == "fail").any(axis=1), (of_targets == "retest").any(axis=1)], ["fail", "retest"], "pass"
    )
    assert len(set(expected)) > 1 and (expected != table["water_result"]).any()

    for exported in predictions_table(table, calibrations), predictions_table(table):
        assert exported["result"].tolist() == expected.tolist()
        assert exported["in_domain"].tolist() == (table["fat_in_domain"] & table["water_in_domain"]).tolist()
    overview = html_report(calibration=calibrations, predictions=table).partition("</section>")[0]
    assert "<th>Result</th>" in overview and "<th>fat result</th>" in overview
    document = presenter_for(calibrations).predictions_document(Predictions.of(calibrations, table))
    assert document["results"]["result"].tolist() == expected.tolist()


def test_one_targets_record_does_not_pass_for_that_of_several(made):
    with pytest.raises(fda.DataError, match=r"\['fat'\].record"):
        _ = made["several numbers"].record


@pytest.mark.slow
@pytest.mark.parametrize("way", ["python", "command"])
def test_using_a_calibration_imports_no_code_that_fits_one(way, made, tmp_path):
    paths = [str(each.save(tmp_path / f"{number}.fdacal")) for number, each in enumerate(made.values())]
    pd.DataFrame(NEW.values, NEW.samples.index, NEW.wavelengths).to_csv(new := tmp_path / "new.csv")
    use = {
        "python": f"fda_core.load_calibration(path).predict(fda_core.read_spectra({str(new)!r}), warn=False)",
        "command": f"fda_core.cli.app(['predict', path, {str(new)!r}], standalone_mode=False)",
    }[way]
    script = f"import sys, fda_core, fda_core.cli\nfor path in {paths!r}: {use}\nprint(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    heavy = {"sklearn", "numba", "scipy.stats", "fda_core.methods", "fda_core.calibration.fitting", "fda_core.routine"}
    assert "fda_core.calibration.identity" in imported and heavy.isdisjoint(imported)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [*KINDS, "auto"])
def test_the_command_predicts_without_the_slow_libraries(kind, made, tmp_path):
    saved = Path(__file__).parents[1] / "storage/saved/calibration/v3/auto.fdacal"
    calibration = fda.load_calibration(saved) if kind == "auto" else made[kind]
    path = calibration.save(tmp_path / "model.fdacal")
    spectrum = calibration.mean_spectrum if kind == "auto" else NEW.values[0]
    pd.DataFrame([spectrum], ["new"], calibration.wavelengths).to_csv(new := tmp_path / "new.csv")
    script = (
        "import sys, fda_core.cli\n"
        "assert 'numpy' not in sys.modules, 'too early for starting_quickly'\n"
        "fda_core.cli.app(sys.argv[1:], standalone_mode=False)\n"
        "print(*sys.modules)"
    )
    imported = subprocess.check_output([sys.executable, "-c", script, "predict", path, new], text=True).split()
    slow = {"scipy.linalg", "scipy.sparse", "scipy.ndimage", "scipy.interpolate", "plotly.basedatatypes", "jinja2"}
    slow |= {"xlsxwriter", "rich.progress", "joblib", "streamlit", "onnx", "ndonnx", "watchdog"}
    if kind not in ("a number, corrected", "a number, moved", "an identity"):  # whose limits need Student's t
        slow.add("scipy.special")
    assert "fda_core.calibration.base" in imported and not slow.intersection(imported)


@pytest.mark.slow
def test_a_report_on_predictions_and_the_routine_commands_import_no_code_that_fits():
    script = "import sys, fda_core.cli.routine, fda_core.report.document, fda_core.routine.transfer.fitting\n"
    script += "import fda_core.routine.validation\nprint(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"sklearn", "numba", "scipy.stats", "fda_core.methods"}.isdisjoint(imported)


def public_calls():
    for name in fda.__all__:
        value = getattr(fda, name)
        members = (
            {f"{name}.{own}": getattr(value, own) for own in dir(value) if own[0] != "_"}
            if isinstance(value, type)
            else {}
        )
        for label, member in ({name: value} | members).items():
            call = member.fget if isinstance(member, property) else member
            if isinstance(call, typing.Callable) and str(getattr(call, "__module__", "")).startswith("fda_core"):
                yield label, call


def test_no_public_call_returns_any():
    returned = {label: getattr(call, "__annotations__", {}).get("return") for label, call in public_calls()}
    assert returned["load_calibration"] is fda.BaseCalibration
    assert [label for label, kind in returned.items() if kind is typing.Any] == []
