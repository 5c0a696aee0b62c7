"""The calibration that a project keeps for several targets."""

import numpy as np
import pytest

from fda_core import Calibration, DataError, NamedBytes, Origin, Project, Recipe, calibrate, load_example, load_project
from fda_core.report.document import entry_report
from fda_core.report.script import entry_script

MEAT = load_example("tecator")
NEW = MEAT[172:]
TARGETS = ["fat", "water"]
ORIGIN = Origin("load_example", ("tecator",))


@pytest.fixture
def project():
    return Project(MEAT, Recipe(TARGETS, ["plsr"], "snv", folds=3), ORIGIN)


def is_current(project):
    return [project.is_current(kept) for kept in project.library.entries]


@pytest.mark.slow
def test_it_is_one_entry_that_agrees_with_calibrate_and_is_fitted_once(project):
    calibrations = project.calibrate("plsr")
    assert project.calibrate("plsr") is calibrations and list(project.calibrations) == ["fat-water-plsr.fdacal"]
    assert calibrations.predict(NEW).equals(calibrate(MEAT, TARGETS, "plsr", "snv", folds=3).predict(NEW))
    assert isinstance(project.calibrate("plsr", target="water"), Calibration)
    assert is_current(project) == [True, True]
    with pytest.raises(DataError, match="'oil' is not a target"):
        project.calibrate({"oil": "plsr"})


def test_each_target_gets_what_its_own_comparison_recommends(project):
    for target, method in ("fat", "pcr"), ("water", "ridge"):
        project.edit(methods=[method])
        project.compare(target)
    project.edit(methods=["pcr", "ridge", "plsr"])
    calibrations = project.calibrate()
    assert [(each.record.method, each.record.test_rows) for each in calibrations.values()] == [
        ("pcr", 43),
        ("ridge", 43),
    ]


@pytest.mark.slow
def test_it_is_out_of_date_if_any_target_is(project):
    project.calibrate({"fat": "plsr", "water": "ridge"})
    recipe = project.recipe
    for change, expected in [
        ({"focus": "water"}, True),
        ({"units": {"fat": "%"}}, True),
        ({"settings": {"pcr": {"n_components": 2}}}, True),
        ({"settings": {"ridge": {"alpha": 1.0}}}, False),
        ({"target": "fat"}, False),
        ({"target": [*TARGETS, "protein"]}, False),
    ]:
        project.recipe = recipe.changed(**change)
        assert is_current(project) == [expected], change


@pytest.mark.slow
def test_units_follow_the_recipe_without_a_refit_but_not_onto_other_values(project):
    before = project.calibrate("plsr")
    project.edit(units={"fat": "%", "water": "%"}, decimals={"fat": 1})
    after = project.calibrate("plsr")
    assert after["fat"].predictor is before["fat"].predictor and (after["fat"].target_unit, after["fat"].decimals) == (
        "%",
        1,
    )

    rescaled = project.with_spectra(MEAT.replace(samples=MEAT.samples.assign(fat=10 * MEAT.samples["fat"])))
    rescaled.edit(units={"fat": "g/kg", "water": "g/100 g"})
    (kept,) = rescaled.calibrations.values()
    assert [each.target_unit for each in kept.values()] == ["%", "g/100 g"]


@pytest.mark.slow
def test_it_is_saved_with_the_project_and_its_scripts_fit_it_again(project):
    project.edit(units={"water": "%"}, settings={"pcr": {"n_components": 4}}, fit_on="training", focus="water")
    expected = project.calibrate({"fat": "ridge", "water": "pcr"}).predict(NEW)
    opened = load_project(NamedBytes("saved", project.to_bytes()))
    (kept,) = opened.library.entries
    assert is_current(opened) == [True]
    variables = {}
    exec(entry_script(kept, ORIGIN), variables)
    for calibrations in kept.calibration, variables["calibration"]:
        np.testing.assert_allclose(calibrations.predict(NEW)[TARGETS], expected[TARGETS])
        assert calibrations["water"].display.label == "water (%)"
    page = entry_report(kept, ORIGIN, opened.recipe)
    assert page.count("project.compare(") == page.count("project.calibrate(") == 2 and "n_components=4" in page


def test_a_correction_is_kept_only_if_some_target_needs_it(project):
    project.edit(fit_on="training")
    project.calibrate("plsr")
    name = "fat-water-plsr.fdacal"
    with pytest.raises(DataError, match=r"For 'fat': No correction is needed.*For 'water': No correction is needed"):
        project.correct(name, NEW)
    drifted = NEW.replace(samples=NEW.samples.assign(water=NEW.samples["water"] + 5))
    corrected_name = project.correct(name, drifted)
    corrected = project.calibrations[corrected_name]
    assert [each.correction.changes_predictions for each in corrected.values()] == [False, True]
    assert project.library.uncorrected(project.library.entries[-1]).name == name


@pytest.fixture
def one_fit():
    project = Project(MEAT[:40], Recipe("fat", preprocess="snv", folds=2), ORIGIN)
    project.calibrate("plsr")
    return project


def correct(project, name):
    return project.correct(name, NEW, even_if_not_needed=True)


def move(project, name):
    return project.transfer(name, source=NEW[:10], to=NEW[:10].replace(values=NEW.values[:10] + 0.1))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Scatter corrected fat, line 2", "Lab moved 2", "Fat corrected"])
def test_copies_keep_the_whole_name_and_say_what_was_done(one_fit, name):
    library = one_fit.library
    original = one_fit.rename_calibration("fat-plsr.fdacal", name)
    corrected = correct(one_fit, original)
    correct(one_fit, corrected)
    correct(one_fit, move(one_fit, original))
    endings = ["", ", corrected", ", corrected, no. 2", ", moved", ", moved, corrected"]
    assert [entry.title for entry in library] == [name + ending for ending in endings]
    assert {entry.calibration.name for entry in library} == {name}
    one_fit.remove_calibration(original)
    restored = library.uncorrected(library[corrected])
    assert (restored.name, restored.title) == (original, name)


@pytest.mark.slow
def test_a_renamed_copy_still_says_what_was_done_and_keeps_its_first_name(one_fit):
    name = one_fit.rename_calibration(correct(one_fit, "fat-plsr.fdacal"), "Line 2 May")
    correct(one_fit, "fat-plsr.fdacal")  # it takes the name that is free again
    library = load_project(NamedBytes("saved", one_fit.to_bytes())).library
    assert (name, library[name].title) == ("Line-2-May-corrected.fdacal", "Line 2 May, corrected")
    stems = ["fat-plsr", "fat-plsr-corrected", "fat-plsr-corrected-2"]
    assert [entry.first_name for entry in library] == [f"{stem}.fdacal" for stem in stems]


@pytest.mark.slow
def test_a_moved_copy_stays_current_when_the_recipe_changes(one_fit):
    correct(one_fit, move(one_fit, "fat-plsr.fdacal"))
    one_fit.edit(preprocess="d1")
    assert (
        is_current(one_fit) == is_current(load_project(NamedBytes("saved", one_fit.to_bytes()))) == [False, True, True]
    )
