import numpy as np
import pytest

from fda_core import Spectra, compare, simulate
from fda_core.ui.screens.explore_state import ExploreView

SCREENS = "data", "explore", "basis", "selection", "compare", "predict", "check", "maintain"


@pytest.fixture
def kinds():
    made = simulate(60, 41, classes=3, interfering=3).spectra
    kind = made.samples["target"]
    samples = made.samples[[]].assign(
        fat=made.values[:, 20].round(3), kind=kind, code=kind.map({"A": 1, "B": 2, "C": 3})
    )
    return Spectra(made.values.round(5), np.arange(1000, 1082, 2), samples)


@pytest.fixture
def visitor(dashboard, kinds, as_csv):
    dashboard.upload("data_files", ("kinds.csv", as_csv(kinds)))
    dashboard.project.edit(preprocess="none", folds=2)
    return dashboard.set("target", "kind")


@pytest.mark.slow
def test_from_a_column_of_text_to_predicted_classes(visitor, kinds, as_csv):
    assert [trace["name"] for trace in visitor.chart("spectra")["data"]] == ["A", "B", "C"]
    visitor.compare("bands")
    expected = compare(kinds, "kind", ["plsda", "bands"], "none", folds=2)
    shown = visitor.app.dataframe[0].value
    assert shown["Balanced accuracy, CV"].tolist() == [f"{each:.1%}" for each in expected.table["cv_balanced_accuracy"]]
    counts = visitor.set("detail", "bands").set("part", "test").chart("confusion")["data"][0]["text"]
    assert counts == expected.confusion("bands", "test").astype(str).to_numpy().tolist()

    visitor.open("selection").do("selection bands").do("stability bands")
    assert [trace["name"] for trace in visitor.chart("bands")["data"]] == ["A", "B", "C", "reliance"]
    assert "balanced accuracy" in visitor.app.success[0].value
    assert visitor.metrics()["Balanced accuracy"] == shown["Balanced accuracy, CV"].iloc[1]

    visitor.fitting().do("calibration").set("use_validation_set", True)
    assert "Of 15 spectra" in visitor.text() and "balanced accuracy is" in visitor.text()
    visitor.upload("predict_files", ("odd.csv", as_csv(kinds[:4].replace(values=kinds.values[:4, ::-1]))))
    assert "4 none of these" in visitor.text()
    for screen in SCREENS:
        visitor.open(screen)


@pytest.mark.slow
def test_every_tab_of_explore_opens_with_classes(visitor):
    visitor.open("explore")
    for tab in [each.label for each in visitor.app.tabs]:
        visitor.workspace.current.views.get(ExploreView).tab = tab
        assert not visitor.run().app.error


@pytest.mark.slow
def test_each_kind_of_target_keeps_its_own_methods_and_results(visitor):
    visitor.set("target", "fat").compare("ridge")
    visitor.open("data").set("target", "code").set("as_classes", True)
    assert "Out of date" in visitor.open("compare").text()
    assert visitor.compare("auto").project.compare().classes == ["1", "2", "3"]
    visitor.open("data").set("target", "fat").open("compare")
    assert visitor.project.recipe.methods == ("plsr", "ridge") and "Out of date" not in visitor.text()


@pytest.mark.slow
def test_an_identity_is_fitted_and_tried(visitor):
    visitor.fitting_an_identity()
    assert visitor.app.button(key="fit_identity").disabled
    visitor.set("genuine", "B").click("fit_identity").set("use_validation_set", True)
    assert "tests whether a sample is B" in visitor.text() and "Of 40 spectra" in visitor.text()
    assert [trace["name"] for trace in visitor.chart("acceptance")["data"]][2:] == ["accepted", "rejected"]
    assert "Save the calibration" in visitor.downloads()
    for screen in SCREENS:
        visitor.open(screen)


@pytest.mark.slow
def test_the_simulated_classes_are_an_example(dashboard):
    dashboard.set("source", "classes").set("simulated_classes", 4)
    assert dashboard.project.study.task.classes == ("A", "B", "C", "D") and dashboard.project.origin.true_bands
    assert dashboard.set("source", "simulated").project.study.task.classes == ()


@pytest.mark.slow
def test_codes_with_fractions_can_be_declared_as_classes(dashboard, small, as_csv):
    content = as_csv(small.replace(samples=small.samples.assign(site=["1.1", "1.10", "1.2"] * 12)))
    dashboard.upload("data_files", ("oils.csv", content))
    dashboard.set("target", "site").set("as_classes", True)
    assert dashboard.project.study.task.classes == ("1.1", "1.10", "1.2")
