import numpy as np

from fda_core.ui.screens.preprocessing_form import epo_of


def test_repeat_scans_outlive_other_changes_until_they_are_removed(loaded, small, as_csv):
    cool = small[:6]
    warm = cool.replace(values=cool.values + np.random.default_rng(0).normal(0, 0.01, cool.values.shape))
    assert "No two repeat scans" in loaded.open("data").upload("repeat_files", ("cool.csv", as_csv(cool))).text()
    loaded.upload("repeat_files", ("cool.csv", as_csv(cool)), ("warm.csv", as_csv(warm)))
    assert "removing 2 directions" in loaded.text() and "12 scans of 6 samples" in loaded.text()
    loaded.set("epo_directions", 1).set("crop_low", 1010).open("explore").open("basis").open("data")
    assert [step.n_components for step in epo_of(loaded.project.recipe)] == [1]
    assert "EPO (1 direction" in loaded.project.study.fit("plsr", loaded.project.recipe.preprocess).preprocessing_
    assert not epo_of(loaded.click("remove_repeats").project.recipe)
