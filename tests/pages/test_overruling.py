"""Where the product guesses, one control says otherwise."""

import pandas as pd
import pytest

from fda_core import NamedBytes, load_project, simulate
from fda_core.ui.screens.explore_state import ExploreView

pytestmark = pytest.mark.slow


def select(dashboard, names):
    dashboard.workspace.current.views.get(ExploreView).selected = list(names)
    return dashboard.open("explore")


def test_scans_can_be_counted_and_a_date_is_offered_as_a_batch(dashboard, as_csv):
    spectra = simulate(40, 30).spectra
    days = pd.date_range("2026-03-01", periods=20).strftime("%d.%m.%Y").repeat(2)
    dated = spectra.replace(samples=spectra.samples[["target"]].assign(Received=days))
    dashboard.open("data").upload("data_files", ("dated.csv", as_csv(dated)))
    assert "Received (holds different samples)" in dashboard.control("groups").options
    assert dashboard.control("batches").value.endswith(" of Received") and dashboard.project.study.groups is None
    assert "quite different values" in dashboard.set("groups", "Received").set("average", True).text()
    dashboard.set("average", False).set("groups", "every 4 rows")
    assert dashboard.project.study.prepared.grouping.ids.max() == 9


def test_the_validation_set_is_picked_by_name_or_on_explore(loaded):
    names = loaded.project.spectra.samples.index.astype(str)
    loaded.open("data").set("split", "picked").set("picked", list(names[:3]))
    assert loaded.project.study.rows.test.tolist() == [0, 1, 2]
    select(loaded, names[4:6]).click("pick_selection").open("data")
    assert loaded.project.study.rows.test.tolist() == [4, 5] and loaded.control("split").value == "picked"
    assert loaded.set("picked", []).control("split").value == "picked" and not len(loaded.project.study.rows.test)


def test_explore_says_what_it_hides_and_no_target_shows_it(loaded):
    hidden = len(loaded.project.study.rows.test)
    assert f"The target of {hidden} spectra is hidden" in loaded.open("explore").text()
    assert "No target is chosen" in loaded.open("data").set("target", "").text()
    assert "is hidden" not in loaded.open("explore").set("color_by", "target").text()
    for screen in "basis", "selection", "compare", "predict":
        loaded.open(screen)
    assert loaded.open("data").set("target", "target").project.target == "target"


def test_a_saved_project_has_the_settings_of_explore(loaded):
    loaded.open("explore").set("explored_steps", ["d2"]).set("up", 3).set("color_by", "")
    recipe = load_project(NamedBytes("saved.fdaproj", loaded.project.to_bytes())).recipe
    assert (recipe.explored_steps, recipe.explored_components, recipe.explored_column) == (("d2",), (1, 3), "")


def test_a_cluster_is_left_out_at_once_with_one_reason(loaded):
    names = list(loaded.project.spectra.samples.index.astype(str)[:4])
    select(loaded, names)
    next(box for box in loaded.app.text_input if "reason" in box.key).set_value("wet")
    assert loaded.click("leave_out_selected").project.recipe.reasons == dict.fromkeys(names, "wet")
