"""The pieces that any saved file can hold."""

import json

import msgspec
import numpy as np
import pytest

from fda_core import DataError, calibrate
from fda_core._base.keys import key_of
from fda_core._base.wording import Wording
from fda_core.notes import Note
from fda_core.preprocessing import NAMED_STEPS, Absorbance, Crop, Despike, ExcludeBands, SavitzkyGolay
from fda_core.preprocessing.filters import FilterReadings
from fda_core.storage.archive import plain
from fda_core.storage.plain import notes_from_stored, notes_to_stored
from fda_core.storage.predictors import predictor_from_stored, predictor_to_stored
from fda_core.storage.schemas import calibration_v3, parts, project_v2
from fda_core.storage.schemas.arrays import ArrayReader, ArrayWriter
from fda_core.storage.schemas.schema import Damage
from fda_core.storage.steps import STEP_FORMATS, step_from_stored, step_to_stored

EXAMPLES = [
    *NAMED_STEPS.values(),
    Absorbance(percent=True),
    Crop(None, 1000.5),
    Crop(np.int64(900), np.inf),
    Despike(spare_counts=False),
    ExcludeBands(),
    FilterReadings([910, 940.5], [10, 50], noise=0.001),
    ExcludeBands([(-np.inf, 900), (950, 960)]),
    SavitzkyGolay(np.int64(11), 3, 1),
]


def through_json(value, schema):
    return msgspec.convert(json.loads(json.dumps(plain(value), allow_nan=False)), schema)


def test_every_step_keeps_its_settings_as_given():
    assert {type(step) for step in EXAMPLES} == set(STEP_FORMATS)
    for step in EXAMPLES:
        assert key_of(step_from_stored(through_json(step_to_stored(step), calibration_v3.Step))) == key_of(step)


@pytest.mark.parametrize("step", [SavitzkyGolay(window=7.5), Crop("low"), ExcludeBands([1, 2, 3])])
def test_a_setting_that_would_not_load_is_not_stored(step):
    with pytest.raises(DataError, match="cannot be saved"):
        step_to_stored(step)


def test_a_note_keeps_its_code_values_and_wording():
    wording = Wording("It is so.", python="Pass x.", command="Give --x.", screen="Tick X.")
    values = {"count": 3, "ids": ("a", 2), "ratio": 0.5, "sure": True, "none": None}
    note = Note("code", wording, values | {"undefined": np.nan})
    (loaded,) = notes_from_stored(through_json(notes_to_stored([note]), tuple[parts.Note, ...]))
    assert (loaded.code, loaded.wording, loaded.values) == ("code", wording, values | {"undefined": None})


@pytest.mark.parametrize("preprocess", ["msc+d1", [Crop(900, 912), "d1"], [SavitzkyGolay(polyorder=8)]])
def test_a_predictor_predicts_the_same_even_where_its_default_window_did_not_fit(tecator, new, preprocess):
    predictor = calibrate(tecator[:30], "fat", "plsr", preprocess).predictor
    arrays = ArrayWriter()
    document = through_json(predictor_to_stored(predictor, arrays), project_v2.Predictor)
    loaded = predictor_from_stored(document, tecator.wavelengths, ArrayReader(arrays.arrays))
    np.testing.assert_array_equal(loaded.predict(new.values), predictor.predict(new.values))
    with pytest.raises(Damage):
        predictor_from_stored(document, tecator.wavelengths[::2], ArrayReader(arrays.arrays))
