import numpy as np
import pytest

import fda_core as fda

pytestmark = pytest.mark.slow


def fitted(name, classes, seed, **settings):
    """A classifier of 48 spectra on a short axis, and its accuracy on 300 more."""
    spectra = fda.simulate(360, 50, classes=classes, random_state=seed).spectra
    X, y = spectra.values, spectra.samples["target"].to_numpy()
    model = fda.make_classifier(name, spectra.wavelengths, **settings).fit(X[:48], y[:48])
    return model, model.score(X[60:], y[60:])


@pytest.mark.parametrize(("classes", "seed"), [(3, 0), (4, 3)])
def test_on_a_short_axis_bands_come_close_to_plsda(classes, seed):
    assert fitted("bands", classes, seed)[1] > fitted("plsda", classes, seed)[1] - 0.03


@pytest.mark.parametrize("classes", [3, 4])
def test_on_a_short_axis_bands_are_level_with_plsda_on_average(classes):
    models, accuracies = zip(*(fitted("bands", classes, seed) for seed in range(5)), strict=True)
    assert np.mean(accuracies) > np.mean([fitted("plsda", classes, seed)[1] for seed in range(5)]) - 0.02
    assert "no_few_bands" not in [note.code for model in models for note in model.notes_]


def test_it_says_so_where_no_few_bands_will_do():
    model, accuracy = fitted("bands", 4, 1, max_coverage=0.03)
    assert accuracy < 0.75
    assert "no_few_bands" in [note.code for note in model.notes_]
