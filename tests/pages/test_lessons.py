from itertools import cycle

import pytest

from fda_core._base.display import number
from fda_core.lessons import components, delta, information, kernels, leaks, outliers, pls, ranges, smoothing, spectrum
from fda_core.lessons.questions import delta as delta_questions

LINKS = [
    ("spectrum", {"wavelength": "1600", "scatter": "9"}, lambda: spectrum.read_standards(1600, 0, 9)),
    ("spectrum", {"part": "pretreatment", "pretreatment": "d2"}, lambda: spectrum.treat("offset", "d2")),
    ("components", {"angle": "40"}, lambda: components.turn_line(40)),
    ("components", {"part": "rebuilding", "count": "7"}, lambda: components.rebuild(7, 4)),
    ("components", {"part": "meaning", "pretreatment": "snv"}, lambda: components.meat_component(1, "snv")),
    ("pls", {"count": "9", "method": "pcr", "samples": "80"}, lambda: pls.fit_components(9, "pcr", 80)),
    ("outliers", {"impurity": "70", "place": "apart"}, lambda: outliers.new_sample(4, 70, "apart")),
    ("outliers", {"part": "reference", "mistake": "-2"}, lambda: outliers.wrong_reference(4, -2)),
    ("smoothing", {"size": "70", "order": "3", "noise": "0.15"}, lambda: smoothing.smooth(70, 3, 0.15)),
    ("ranges", {"coefficient": "48", "epsilon": "0.01", "component": "8"}, lambda: ranges.ranges(48, 8, 0.01)),
    ("information", {"shape": "wave", "noise": "63"}, lambda: information.dependence("wave", 63)),
    ("information", {"part": "together", "noise": "90"}, lambda: information.interaction(90)),
    ("information", {"part": "search", "step": "6"}, lambda: information.search_steps()[5]),
    ("kernels", {"step": "8"}, lambda: kernels.kernel_step("peaks", 8)),
    ("kernels", {"data": "tecator", "step": "12"}, lambda: kernels.kernel_step("tecator", 12)),
    ("kernels", {"part": "distances", "weights": "orthonormal"}, lambda: kernels.distances(6, True)),
    ("delta", {"samples": "333"}, lambda: delta.estimate_noise(333, 0.25)),
    ("delta", {"part": "scaling", "useless": "2", "scalar": "0"}, lambda: delta.scale(2, 0)),
    ("leaks", {"kept": "12"}, lambda: leaks.selection_leak(12, 3)),
    ("leaks", {"part": "replicates", "draw": "1"}, lambda: leaks.replicate_leak(3, 1)),
    ("leaks", {"part": "tuning", "tried": "100"}, lambda: leaks.tuning_leak(100, 10)),
]


def follow(dashboard, screen, query):
    dashboard.app.switch_page(f"../../pages/lessons/{screen}.py")
    dashboard.app.query_params = dict(query)
    return dashboard.run()


def address(dashboard):
    return {name: value if isinstance(value, str) else value[-1] for name, value in dashboard.app.query_params.items()}


def takeaway(dashboard):
    return dashboard.app.info[-1].value


@pytest.mark.slow
def test_a_link_opens_a_whole_lesson_with_the_librarys_numbers(dashboard):
    for screen, query, compute in LINKS:
        app = follow(dashboard, screen, query).app
        assert (takeaway(dashboard), address(dashboard)) == (compute().takeaway, query)
        assert app.title[0].value.endswith("?") and len(app.latex) == 1 and "Source: " in dashboard.text()
        assert len(app.get("plotly_chart")) == 2


@pytest.mark.slow
def test_nonsense_in_the_address_gives_the_defaults_and_is_removed(dashboard):
    names = sorted({name for _, query, _ in LINKS for name in query} | {"visitor", "question"})
    for screen in dict.fromkeys([*(screen for screen, _, _ in LINKS), "papers"]):
        usual = takeaway(follow(dashboard, screen, {}))
        nonsense = dict(zip(names, cycle(["-1", "nan", "9" * 5000, "![x](x.png)"])))
        assert (takeaway(follow(dashboard, screen, nonsense)), address(dashboard)) == (usual, {})


def test_a_choice_goes_into_the_address_and_reset_keeps_only_the_experiment(dashboard):
    follow(dashboard, "leaks", {"kept": "5"}).set("leaks_part", "tuning").set("leaks_rows", 50)
    assert address(dashboard) == {"part": "tuning", "rows": "50"}
    assert takeaway(dashboard) == leaks.tuning_leak(30, 50).takeaway
    assert address(dashboard.click("reset")) == {"part": "tuning"}
    assert takeaway(dashboard) == leaks.tuning_leak(30, 10).takeaway


@pytest.mark.slow
def test_a_question_opens_its_experiment_at_the_defaults_and_is_checked_at_the_settings(dashboard):
    [question] = delta_questions.SCALING
    app = follow(dashboard, "delta", {"noise": "0.5", "scalar": "5"}).click("question_2").app
    assert address(dashboard) == {"part": "scaling", "question": "2"}
    assert question.text in dashboard.text() and not app.latex and not app.success and not app.warning
    assert dashboard.click("check").app.warning[0].value == f"**Not yet.** {question.hint}"

    follow(dashboard, "delta", address(dashboard) | {"useless": "6", "scalar": "5"})
    assert not app.success and takeaway(dashboard) == delta.scale(6, 5).takeaway
    assert dashboard.click("check").app.success[0].value == f"**Right.** {question.explanation(delta.scale(6, 5))}"
    assert address(dashboard.click("reset")) == {"part": "scaling", "question": "2"} and not app.success


@pytest.mark.slow
def test_a_question_is_closed_by_its_button_or_by_another_experiment(dashboard):
    follow(dashboard, "delta", {"question": "1", "samples": "12"}).click("question_1")
    assert address(dashboard) == {"samples": "12"} and len(dashboard.app.latex) == 1
    assert address(dashboard.click("question_1").set("delta_part", "scaling")) == {"part": "scaling"}


@pytest.mark.slow
def test_a_click_that_arrives_with_an_old_address_keeps_the_click_before_it(dashboard):
    follow(dashboard, "smoothing", {}).set("smoothing_order", 2)
    dashboard.app.query_params = {}
    assert address(dashboard.set("smoothing_noise", 0.15)) == {"order": "2", "noise": "0.15"}


@pytest.mark.slow
def test_a_paper_is_rerun_on_the_loaded_data_and_leaves_the_analysis_alone(loaded):
    study = loaded.project.study
    computed = set(study.training.spectra_work)
    follow(loaded, "papers", {"data": "loaded"})
    assert all(heading.startswith("Published") for heading in loaded.app.table[0].value)
    loaded.do("rerun_splines_loaded")
    expected, shown = loaded.workspace.reruns["rerun_splines_loaded"][1], loaded.app.table[0].value
    assert expected.study.spectra is study.spectra
    assert expected.study.rows.test.tolist() == study.rows.test.tolist()
    assert shown["Our test NMSE"].tolist() == expected.table["nmse"].map(number).tolist()
    assert shown.at["PLSR", "Published NMSE, grass"] == "0.151" and "cannot be compared" in loaded.text()
    follow(loaded, "smoothing", {"size": "70"})
    assert loaded.project.study is study and set(study.training.spectra_work) == computed

    follow(loaded.open("data").set("split", "last"), "papers", {"data": "loaded"})
    assert "Our test NMSE" in loaded.app.table[0].value and "Out of date" in loaded.text()
    assert expected.verdict not in loaded.text()


@pytest.mark.slow
@pytest.mark.parametrize(("question", "part"), [(1, "splines"), (2, "headline")])
def test_a_question_on_the_papers_is_checked_against_the_run_on_the_chosen_data(dashboard, question, part):
    app = follow(dashboard, "papers", {}).click(f"question_{question}").app
    assert "Not yet." in dashboard.do(f"rerun_{part}_tecator").click("check").app.warning[-1].value
    assert "no result to check" in dashboard.set("papers_data", "simulated").click("check").app.warning[-1].value
    dashboard.do(f"rerun_{part}_simulated").click("check")
    assert app.success[-1].value.startswith("**Right.**")


@pytest.mark.slow
def test_one_click_gives_the_table_and_the_figures(loaded):
    for part, figures, column in ("gaussians", 4, "Our kernels"), ("headline", 2, "Our time (s)"):
        follow(loaded, "papers", {"part": part, "data": "loaded"})
        loaded.click(f"run_rerun_{part}_loaded").finish(f"rerun_{part}_loaded")
        assert column in loaded.app.table[0].value and len(loaded.app.get("plotly_chart")) == figures
        assert takeaway(loaded) == loaded.workspace.reruns[f"rerun_{part}_loaded"][1].takeaway
        assert loaded.workspace.reruns[f"rerun_{part}_loaded"][1].verdict in loaded.text()

    follow(loaded, "papers", {"part": "gaussians", "data": "loaded", "beside": "wine"})  # an older link
    assert loaded.app.table[0].value.filter(like="Published").empty and "No verdict" in loaded.text()


@pytest.mark.slow
def test_data_with_nothing_to_predict_is_explained(dashboard, small, as_csv):
    del small.samples["target"]
    dashboard.upload("data_files", ("bare.csv", as_csv(small)))
    assert "no column of numbers or classes" in follow(dashboard, "papers", {"data": "loaded"}).text()
