"""A mistake in a call gets an error that names the remedy, and never a bare one from deep inside."""

import numpy as np
import pytest

import fda_core as fda
from fda_core import DataError


@pytest.fixture(scope="module")
def meat(tecator):
    few = tecator[:40]
    return few.replace(samples=few.samples.assign(lean=(few.samples["fat"] < 15).astype(int), a=np.arange(40) // 2))


@pytest.fixture(scope="module")
def classifier(meat):
    return fda.calibrate(meat, "lean", "plsda", "snv", as_classes=True, folds=2)


@pytest.mark.parametrize("size", [1e300, -1e160])
@pytest.mark.parametrize(
    "call",
    [
        lambda spectra: fda.compare(spectra, "fat", ["plsr"]),
        lambda spectra: fda.calibrate(spectra, "fat", "plsr"),
        fda.fit_identity,
        fda.explore,
    ],
)
def test_an_enormous_point_is_named(meat, call, size):
    values = meat.values.copy()
    values[3, 0] = size
    with pytest.raises(DataError, match=r"Sample 4 has a value of .*, too large to compute with, at 850"):
        call(meat.replace(values=values))


def test_an_enormous_point_can_be_passed_over(meat, calibration):
    values = meat.values.copy()
    values[3, 0] = 1e300
    table = calibration.predict(meat.replace(values=values), skip_unusable=True)
    assert np.flatnonzero(table["prediction"].isna()).tolist() == [3]


def test_an_enormous_reference_value_is_named(meat, calibration):
    fat = meat.samples["fat"].mask(np.arange(40) == 3, 1e300)
    spectra = meat.replace(samples=meat.samples.assign(fat=fat))
    for call in lambda: fda.compare(spectra, "fat", ["plsr"]), lambda: calibration.validate(spectra):
        with pytest.raises(DataError, match=r"too large to compute with \(1e\+300\) for sample 4"):
            call()
    with pytest.raises(DataError, match="too large to compute with"):
        fda.make_method("plsr").fit(meat.values, fat)


@pytest.mark.parametrize("names", [["a", "b"], np.arange(40)], ids=["list", "array"])
@pytest.mark.parametrize(
    "call",
    [
        lambda spectra, _, names: fda.compare(spectra, "fat", ["plsr"], groups=names),
        lambda spectra, _, names: fda.Study(spectra, "fat", groups=names),
        lambda spectra, _, names: fda.fit_identity(spectra, groups=names),
        lambda spectra, _, names: fda.average_replicates(spectra, names),
        lambda spectra, calibration, names: calibration.validate(spectra, groups=names),
        lambda spectra, calibration, names: calibration.corrected(spectra, groups=names),
        lambda spectra, calibration, names: calibration.averaged(spectra, names),
        lambda spectra, calibration, names: fda.control_chart(calibration, spectra, groups=names),
    ],
)
def test_several_values_in_place_of_a_columns_name(meat, calibration, call, names):
    with pytest.raises(DataError, match="must be the name of one column"):
        call(meat, calibration, names)


def test_a_method_from_a_saved_project_says_what_it_lacks(meat, tmp_path):
    project = fda.Project(meat, fda.Recipe("fat", ["plsr"], "snv", folds=2))
    assert project.compare().models["plsr"].model_ is not None
    model = fda.load_project(project.save(tmp_path / "meat.fdaproj")).compare().models["plsr"]
    with pytest.raises(DataError, match=r"saved project.* no model_.*fit it again"):
        _ = model.model_
    assert not hasattr(model, "model_")


@pytest.mark.parametrize("method", ["plsda", fda.make_classifier("plsda")], ids=["by name", "configured"])
def test_a_classifier_for_codes_points_to_as_classes(meat, method):
    with pytest.raises(DataError, match="as_classes=True") as raised:
        fda.compare(meat, "lean", [method])
    assert "--classes" in raised.value.worded_for("command")


@pytest.mark.parametrize(
    "call",
    [
        lambda model, spectra: model.predict(spectra, limits=(0, 1)),
        lambda model, _: model.with_limits(0, 1),
        lambda model, spectra: model.corrected(spectra),
        lambda model, spectra: model.validate(spectra),
        lambda model, spectra: model.transferred(source=spectra, to=spectra),
        fda.control_chart,
    ],
)
def test_what_needs_a_number_is_refused_for_classes(classifier, meat, call):
    with pytest.raises(DataError, match="for one that predicts a number"):
        call(classifier, meat)


@pytest.mark.parametrize("methods", [["plsr"], ("plsr", "pcr"), {"mine": "plsr"}])
def test_a_list_of_methods_to_calibrate_points_to_compare(meat, methods):
    with pytest.raises(DataError, match=r"one method.*use compare"):
        fda.calibrate(meat, "fat", methods)
