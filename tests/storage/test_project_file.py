import ast
import io
import json
import runpy
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from fda_core import SNV, DataError, Despike, NamedBytes, Project, Recipe, Spectra, load_calibration, load_project
from fda_core._base.keys import key_of
from fda_core.storage.archive import _checksum, unpack
from fda_core.storage.file_kinds import PROJECT_FILE
from fda_core.storage.schemas import project_v2

WRITER = runpy.run_path(str(Path(__file__).with_name("write_projects.py")))
SAVED = WRITER["SAVED"]
CONTENT = (SAVED / f"v{PROJECT_FILE.version}" / "meat.fdaproj").read_bytes()


def reopened(project):
    return load_project(NamedBytes("again.fdaproj", project.to_bytes()))


def assert_shows(project, expected):
    found = WRITER["shown"](project)
    for name, numbers in expected["numbers"].items():
        np.testing.assert_allclose(found["numbers"][name], numbers, rtol=1e-7, err_msg=name)
    choices = choices_in(expected["recipe"])
    of_version_1 = {} if "identity_level" in choices else {"identity_level": choices["level"], "batches": "'none'"}
    assert choices_in(found["recipe"]) == choices | of_version_1
    assert found | {"numbers": None, "recipe": None} == expected | {"numbers": None, "recipe": None}


def choices_in(recipe):
    """The keywords of a recipe's repr, in whatever order they stand."""
    return {keyword.arg: ast.unparse(keyword.value) for keyword in ast.parse(recipe, mode="eval").body.keywords}


@pytest.mark.slow
@pytest.mark.parametrize("version", range(1, PROJECT_FILE.version + 1))
def test_every_released_version_opens_whole_with_nothing_fitted_again(version, fits):
    project = load_project(SAVED / f"v{version}" / "meat.fdaproj")
    expected = json.loads((SAVED / f"v{version}" / "expected.json").read_text(encoding="utf-8"))
    assert_shows(reopened(project), expected)
    assert_shows(project, expected)
    assert project.calibrate("bands") is project.calibrations["fat-bands.fdacal"]
    assert fits == []


def test_a_result_whose_basis_switched_the_pretreatment_off_keeps_its_numbers_and_is_out_of_date():
    saved = load_project(SAVED / "v1" / "basis.fdaproj")
    for project in saved, reopened(saved):
        (result,) = project.results.finished
        assert result.value.table["cv_rmse"].tolist() == pytest.approx([2.727752507766919])
        assert not project.is_current(result)
        assert project.is_current(project.library["fat-plsr.fdacal"])  # it has no basis


def test_a_result_whose_configured_method_skipped_the_fixed_steps_is_out_of_date():
    project = load_project(SAVED / "v1" / "configured.fdaproj")
    assert not project.is_current(*project.results.finished)


def test_the_file_holds_every_choice_of_a_recipe():
    assert {field.name for field in fields(Recipe)} == set(project_v2.Recipe.__struct_fields__)


@pytest.mark.parametrize("version", range(1, PROJECT_FILE.version + 1))
def test_a_project_on_classes_from_an_earlier_day_shows_what_it_did(version, fits):
    project = load_project(SAVED / f"v{version}" / "classes.fdaproj")
    expected = json.loads((SAVED / f"v{version}" / "classes.json").read_text(encoding="utf-8"))
    for name, numbers in WRITER["shown_of_classes"](project).items():
        assert numbers == pytest.approx(expected[name], rel=1e-6), name
    assert not fits


def test_a_saved_comparison_is_built_upon(small, fits):
    project = Project(small, Recipe("target", ["plsr", "ridge"], "snv", folds=2))
    project.compare()
    project = reopened(project)
    fits.clear()
    project.edit(methods=["plsr", "ridge", "pcr"])
    assert len(project.compare().table) == 3 and set(fits) == {"pcr"}


def test_the_sample_table_comes_back_as_it_was(small):
    columns = {
        "text": ["=1+1", None, "é"],
        "mixed": [1, "<0.1", 2.5],
        "count": [1, 2, 2**60],
        "gaps": [np.nan, np.inf, 0.1],
        "flag": [True, False, True],
        "day": pd.to_datetime(["2026-01-02 03:04", None, "2026-05-06 00:00"]),
        7: [0.5, 1.5, 2.5],
    }
    samples = pd.DataFrame(columns, pd.Index(["007", "007", "b"], name="id"))
    spectra = reopened(Project(Spectra(small.values[:3], small.wavelengths, samples))).spectra
    pd.testing.assert_frame_equal(spectra.samples, samples)


def test_a_file_is_replaced_only_when_asked(small, tmp_path):
    path = tmp_path / "work.fdaproj"
    path.write_text("precious")
    with pytest.raises(DataError, match="already exists"):
        Project(small).save(path)
    assert path.read_text() == "precious"
    assert len(load_project(Project(small).save(path, overwrite=True)).spectra) == 30


class OwnStep(SNV):
    pass


@pytest.mark.parametrize("choice", [{"methods": [LinearRegression()]}, {"preprocess": OwnStep()}])
def test_the_users_own_code_is_refused_only_while_the_recipe_holds_it(small, choice):
    recipe = Recipe("target", ["plsr"], "none", folds=2)
    project = Project(small, recipe.changed(**choice))
    project.compare()
    with pytest.raises(DataError, match="holds no code"):
        project.to_bytes()
    project.recipe = recipe
    assert reopened(project).recipe == recipe


def test_a_choice_that_would_not_open_again_is_not_saved(small):
    with pytest.raises(DataError, match="cannot be saved"):
        Project(small, Recipe(groups=("a", "b"))).to_bytes()


def edited(change):
    """The frozen file after a change to its document, with a checksum that holds."""
    contents = unpack(PROJECT_FILE, CONTENT)
    header = {"format": PROJECT_FILE.format, "format_version": contents.version}
    change(header, contents.body)
    document = header | {"checksum": _checksum(contents.body, contents.arrays.arrays)} | contents.body
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(CONTENT)) as source, zipfile.ZipFile(buffer, "w") as target:
        for name in source.namelist():
            target.writestr(name, json.dumps(document) if name == PROJECT_FILE.document else source.read(name))
    return buffer.getvalue()


def swap_rows(header, body):
    rows = body["results"][1]["rows"]
    rows["train"], rows["test"] = rows["test"], rows["train"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"id,fat\n", "not a saved project"),
        (CONTENT[: len(CONTENT) // 2], "damaged, cut off or edited"),
        (CONTENT[:-40_000] + bytes(50) + CONTENT[-39_950:], "damaged, cut off or edited"),
        (edited(lambda header, body: header.update(format_version=PROJECT_FILE.version + 1)), "newer FDA Core"),
        (edited(lambda header, body: body["recipe"].update(folds="five")), r"\$.recipe.folds"),
        (edited(lambda header, body: body["origin"].update(function="exec")), "function"),
        (edited(lambda header, body: body["origin"].update(keywords={"a=print(1),b": 1})), "keywords"),
        (edited(swap_rows), "folds do not match|past the end"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_clear_error(content, cause):
    with pytest.raises(DataError, match=f"^bad.fdaproj: .*({cause})"):
        load_project(NamedBytes("bad.fdaproj", content))


def test_a_project_is_not_taken_for_a_calibration():
    with pytest.raises(DataError, match="not a saved calibration"):
        load_calibration(NamedBytes("meat.fdaproj", CONTENT))


def test_the_limit_holds_for_saving_and_for_opening(small, monkeypatch):
    monkeypatch.setattr("fda_core.storage.project_file.PROJECT_FILE", replace(PROJECT_FILE, max_bytes=5000))
    with pytest.raises(DataError, match="too large for a project"):
        Project(small).to_bytes()
    with pytest.raises(DataError, match="too large for a project"):
        load_project(NamedBytes("meat.fdaproj", CONTENT))


def test_means_that_are_now_grouped_otherwise_open_with_their_numbers_and_out_of_date(fits):
    """The file was saved by 0.2.0, which took the labels g1 and G1 for two samples."""
    project = load_project(SAVED / "v1" / "averaged.fdaproj")
    expected = json.loads((SAVED / "v1" / "averaged.json").read_text(encoding="utf-8"))
    for opened in project, reopened(project):
        [result] = opened.results.finished
        assert len(result.study.spectra) == expected["means"] > len(opened.study.spectra)
        assert result.value.table.at["plsr", "cv_rmse"] == pytest.approx(expected["cv_rmse"])
        assert not opened.is_current(result)
    assert fits == []


def test_a_result_that_took_counts_for_spikes_keeps_its_numbers_and_is_computed_afresh():
    saved = load_project(SAVED / "v1" / "counts.fdaproj")
    expected = pd.read_csv(SAVED.parent / "calibration" / "v2" / "counts" / "expected.csv")["prediction"]
    fresh = Project(saved.spectra, saved.recipe).compare().table["cv_rmse"].item()
    for project in reopened(saved), saved:
        (result,), (entry,) = project.results.finished, project.library
        assert not project.is_current(result) and not project.is_current(entry)
        np.testing.assert_allclose(entry.calibration.predict(project.spectra)["prediction"], expected, rtol=1e-7)
        assert project.compare().table["cv_rmse"].item() == pytest.approx(fresh)
        assert result.value.table["cv_rmse"].item() != pytest.approx(fresh)


def test_a_result_whose_spikes_are_found_as_before_stays_current():
    project = load_project(SAVED / "v1" / "spikes.fdaproj")
    (result,) = project.results.finished
    assert project.is_current(result) and key_of(project.recipe.preprocess) == key_of(Despike(2))
    assert result.value.results["plsr"].predictor.members[0].chain.steps_[0].spare_counts
