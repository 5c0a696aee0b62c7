"""Every export is run by onnxruntime, and held against `predict`."""

import json

import numpy as np
import onnx
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import fda_core as fda
from fda_core import EPO, Absorbance, Crop, DataError, ExcludeBands, make_method
from fda_core.export.onnx_file import onnx_bytes
from fda_core.preprocessing import NAMED_STEPS
from fda_core.storage.steps import STEP_FORMATS
from tests.storage import write_calibrations as saved

onnxruntime = pytest.importorskip("onnxruntime")

MEAT = saved.thinned_tecator()
OLD, NEW = MEAT[:60], MEAT[172:]
SPIKE = 0.02 * (np.arange(50) == 20)
# Ordinary spectra, and others that each test of the domain must catch.
MIXED = NEW.replace(
    values=np.vstack([NEW.values[:31], NEW.values[31:35] + SPIKE, NEW.values[35:39] * 3, NEW.values[39:, ::-1]])
)
EXPORTABLE = [name for name, step in NAMED_STEPS.items() if step.is_exportable]


def run(content, values):
    session = onnxruntime.InferenceSession(content)
    outputs = session.run(None, {"spectra": np.asarray(values)})
    return {each.name: output for each, output in zip(session.get_outputs(), outputs, strict=True)}


def metadata(content):
    return {each.key: json.loads(each.value) for each in onnx.load_from_string(content).metadata_props}


def require_same(calibration, spectra=MIXED, level=0.95, **options):
    """Give the table, once the export has given the same, and has passed its own test case."""
    content = onnx_bytes(calibration, level, **options)
    outputs, table = run(content, spectra.values), calibration.predict(spectra, level, warn=False)
    if "probabilities" in outputs:
        np.testing.assert_allclose(outputs.pop("probabilities"), table.filter(like="probability of"), atol=1e-8)
    for name, values in outputs.items():
        if isinstance(calibration, fda.Calibrations):
            expected = table[[each if name == "prediction" else f"{each}_{name}" for each in calibration]].to_numpy()
        else:
            expected = table[name].to_numpy()
        assert values.shape == expected.shape
        if values.dtype.kind == "f":
            # An LS-SVM's weights can cancel to ten digits, so even NumPy's result depends on the order of its sums.
            np.testing.assert_allclose(values, expected, rtol=1e-7, atol=1e-5, err_msg=name)
        else:
            assert values.tolist() == expected.tolist(), name
    about = metadata(content)
    assert about["wavelengths"] == spectra.wavelengths.tolist()
    for name, values in run(content, [about["test_input"]]).items():
        expected = np.array(about["test_output"][name])
        assert np.allclose(values[0], expected) if values.dtype.kind == "f" else np.array_equal(values[0], expected)
    return table


@pytest.fixture(scope="module")
def plain():
    return fda.calibrate(OLD, "fat", "plsr", "snv+d1", folds=2)


@pytest.mark.parametrize("method", fda.METHODS)
@pytest.mark.slow
def test_every_method(method):
    table = require_same(fda.calibrate(OLD, "fat", method, folds=2))
    assert table["in_domain"].any() and not table["in_domain"].all()


@pytest.mark.parametrize("step", [*EXPORTABLE, "peak=960-990"])
@pytest.mark.slow
def test_every_named_step(step):
    require_same(fda.calibrate(OLD[:30], "fat", "ridge", step, folds=2))


@pytest.mark.slow
def test_windows_epo_and_other_quantities_with_unused_points_missing():
    steps = [Crop(860, 1040), ExcludeBands([(900, 920)]), Absorbance(quantity="kubelka-munk"), "d1"]
    calibration = fda.calibrate(OLD.replace(quantity=None), "fat", "plsr", [*steps, EPO(SPIKE[None], 1)], folds=2)
    holed = MIXED.replace(values=np.where(calibration.needed_points, MIXED.values, np.nan), quantity=None)
    assert require_same(calibration, holed)["prediction"].notna().all()
    assert metadata(onnx_bytes(calibration))["unused_points"] == np.flatnonzero(~calibration.needed_points).tolist()


def test_no_kind_of_step_is_left_untried():
    tried = {type(NAMED_STEPS[name]) for name in EXPORTABLE} | {Crop, ExcludeBands}
    assert {step.__name__ for step in STEP_FORMATS.keys() - tried} == {
        "FilterReadings",
        "Despike",
        "AsymmetricBaseline",
    }


@pytest.mark.parametrize("transform", ["sqrt", "log"])
@pytest.mark.slow
def test_a_transformed_target_with_growing_intervals_at_another_level(transform):
    skewed = MEAT.replace(samples=MEAT.samples.assign(fat=np.exp(MEAT.samples["fat"] / 8) - 1))
    calibration = fda.calibrate(skewed[:120], "fat", make_method("bands", target_transform=transform), "snv", folds=2)
    assert calibration.intervals.growth
    require_same(calibration, level=0.8)


@pytest.mark.slow
def test_a_network():
    require_same(fda.calibrate(OLD[:30], "fat", fda.BayesianNetworks(), [Crop(920, 950), "snv"], folds=2))


@pytest.mark.slow
def test_several_targets_have_a_column_each():
    both = fda.calibrate(OLD, ["fat", "water"], "plsr", "snv", folds=2).with_limits({"fat": (None, 20)})
    both = both.replaced(both["fat"].shown_as("%"))
    require_same(both)
    about = metadata(onnx_bytes(both))
    assert (about["targets"], about["target_units"], about["limits"]) == (
        ["fat", "water"],
        ["%", ""],
        [[None, 20], None],
    )


@pytest.mark.slow
def test_a_correction_that_moves_the_domain_refuses_the_original_spectra(plain):
    corrected = plain.corrected(saved.drifted(MEAT[60:100]))
    assert corrected.correction.moved.refuses_original
    assert "before the correction" in require_same(corrected)["reason"].iloc[0]
    assert require_same(corrected, saved.drifted(MIXED))["in_domain"].any()


@pytest.mark.parametrize("is_other_axis", [False, True])
@pytest.mark.slow
def test_a_moved_calibration_takes_the_new_instruments_spectra(plain, tecator, is_other_axis):
    source = tecator if is_other_axis else MEAT
    other = source.replace(values=0.97 * source.values + 0.01 * np.sin(source.wavelengths / 5))
    moved = plain.transferred(source=MEAT[:12], to=other[:12])
    assert require_same(moved, other[172:])["in_domain"].any()
    assert not require_same(moved, source[172:])["in_domain"].any()
    require_same(moved.corrected(other[100:130], even_if_not_needed=True), other[172:])
    with pytest.raises(DataError, match="Export each target"):
        onnx_bytes(
            fda.Calibrations(
                [plain.transferred(source=MEAT[:12], to=tecator[:12]), fda.calibrate(OLD, "water", "plsr")]
            )
        )


@pytest.mark.slow
def test_a_filter_instrument_takes_its_readings_also_once_it_is_moved(plain):
    filters = fda.calibrate(OLD, "fat", make_method("filters", n_filters=4), folds=2)
    require_same(filters, filters.readings(MIXED), readings=True)
    standards = filters.readings(MEAT[:12])
    moved = filters.transferred(source=standards, to=standards.replace(values=standards.values * 0.98))
    require_same(moved, filters.readings(MIXED))
    with pytest.raises(DataError, match="whole spectra"):
        onnx_bytes(plain, readings=True)


@pytest.mark.parametrize("method", fda.CLASSIFIERS)
@pytest.mark.slow
def test_every_classifier(method):
    kinds = pd.qcut(OLD.samples["fat"], 3, labels=["lean", "médium", "fat"]).astype(str)
    calibration = fda.calibrate(OLD.replace(samples=OLD.samples.assign(kind=kinds)), "kind", method, "snv", folds=2)
    assert set(require_same(calibration)["prediction"]) == {"lean", "médium", "fat", "none of these"}


def test_a_domain_without_components():
    identity = fda.fit_identity(OLD[:6], groups="none")
    assert len(identity.subspace.loadings) == 0
    require_same(identity)


def test_an_identity():
    assert set(require_same(fda.fit_identity(OLD), level=0.9)["member"]) == {True, False}


@pytest.mark.parametrize("steps", ["absorbance", "peak=960-990"])
@pytest.mark.slow
def test_a_spectrum_that_predict_refuses_has_no_number_and_spoils_no_other(steps):
    calibration = fda.calibrate(OLD.replace(quantity=None), "fat", "plsr", steps, folds=2)
    values = np.vstack([NEW.values[:1], -NEW.values[:1], np.where(SPIKE, np.nan, NEW.values[:1])])
    outputs = run(onnx_bytes(calibration), values)
    assert np.isfinite(outputs["prediction"]).tolist() == outputs["in_domain"].tolist() == [True, False, False]


@pytest.mark.parametrize(("step", "name"), [("despike", "spike removal"), ("baseline", "asymmetric baseline")])
def test_a_step_that_cannot_be_exported_is_named(step, name, tmp_path):
    with pytest.raises(DataError, match=f"{name}.*preprocess='snv\\+d1'"):
        fda.calibrate(OLD[:20], "fat", "plsr", step, folds=2).export(tmp_path / "fat.onnx")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_mistakes_are_explained_and_nothing_is_replaced(plain, tmp_path):
    with pytest.raises(DataError, match=r"End it in \.onnx"):
        plain.export(tmp_path / "fat.pkl")
    with pytest.raises(DataError, match="exists"):
        plain.export(plain.export(tmp_path / "fat.onnx"))
    with pytest.raises(DataError, match="holds no code"):
        fda.calibrate(OLD, "fat", LinearRegression(), "snv", folds=2).export(tmp_path / "own.onnx")
    with pytest.warns(UserWarning, match="99.9%"):
        path = plain.export(tmp_path / "sure.onnx", level=0.999)
    assert run(path.read_bytes(), NEW.values)["upper"].min() == np.inf


@pytest.mark.slow
def test_it_holds_no_id_and_no_spectrum_and_is_the_same_from_the_saved_file(tmp_path):
    named = OLD.replace(samples=OLD.samples.set_axis([f"secret{number}" for number in range(60)]))
    calibration = fda.calibrate(named, "fat", "auto", "none", folds=2, exclude=["secret3"])
    content = onnx_bytes(calibration)
    assert content == onnx_bytes(fda.load_calibration(calibration.save(tmp_path / "fat.fdacal")))
    assert b"secret" not in content and not any(value.tobytes() in content for value in OLD.values.ravel()[::7])
    onnx.checker.check_model(content, full_check=True)
