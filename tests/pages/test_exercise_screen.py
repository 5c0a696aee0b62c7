import pytest

from fda_core.lessons.exercise.student_data import COURSE_WORD_SETTING, data_code, student_data
from fda_core.ui.screens.exercise import ExerciseView
from fda_core.ui.server.memory import Views

pytestmark = pytest.mark.slow


def start(dashboard, name):
    dashboard.open("exercise").app.text_input(key="student_name").set_value(name)
    return dashboard.click("start_exercise").open("exercise")


def write(dashboard, text):
    dashboard.app.text_area[0].set_value(text)
    return dashboard.run()


def links(dashboard):
    return [each.proto.label for each in dashboard.app.sidebar.get("page_link")]


def test_starting_keeps_open_work_and_adds_the_way_back(loaded):
    own = loaded.workspace.current
    assert links(loaded) == []
    assert "Your work on **small.csv** stays" in loaded.open("exercise").text()
    assert student_data("group 3").is_in(start(loaded, "Group 3").project)
    assert links(loaded.open("data")) == ["**Back to the exercise**"]
    assert loaded.click("back_1").workspace.current is own


def test_a_missing_name_starts_nothing(dashboard):
    dashboard.open("exercise").click("start_exercise")
    assert "at least one letter or digit" in dashboard.app.error[0].value
    assert not dashboard.workspace.has_work


def test_answers_and_work_outlive_other_data_another_tab_and_another_name(dashboard):
    exercise = write(start(dashboard, "group 3"), "ours").workspace.current
    dashboard.open("data").set("source", "peach").open("exercise")
    assert "other data: Peach" in dashboard.text() and "Report to hand in" not in dashboard.downloads()
    assert dashboard.click("own_data").workspace.current is exercise
    assert dashboard.second_tab().open("exercise").app.text_area[0].value == "ours"

    assert start(dashboard.click("leave_exercise"), "group 4").app.text_area[0].value == ""
    assert start(dashboard.click("leave_exercise"), "GROUP3").app.text_area[0].value == "ours"
    assert dashboard.workspace.current is exercise
    as_autosaved = Views(dashboard.workspace.views.plain())
    assert as_autosaved.get(ExerciseView).answers["group3"] == {"first": "ours"}


def test_a_saved_project_is_taken_up_under_its_name(dashboard):
    project = student_data("1002").new_project()
    project.edit(exclude=["S007"])
    dashboard.upload("project_file", ("work.fdaproj", project.to_bytes()))
    assert "S007" in start(dashboard, "1002").project.recipe.excluded


def test_the_servers_course_word_decides_the_data_and_is_not_shown(dashboard, monkeypatch):
    monkeypatch.setenv(COURSE_WORD_SETTING, "autumn")
    text = start(dashboard, "![x](x.png)").text()
    assert data_code(student_data("![x](x.png)", "autumn").spectra) in text and "autumn" not in text
    assert text.count("![x](x.png)") == text.count("` ![x](x.png) `") > 0


def test_a_report_on_an_earlier_comparison_is_marked(dashboard, offered):
    start(dashboard, "1002").compare("plsr")
    assert offered(dashboard.open("exercise"))["hand_in"][0] == "exercise-1002.html"
    name, build, _ = offered(dashboard.leave_out("S007").open("exercise"))["hand_in"]
    assert name == "exercise-1002-out-of-date.html" and "Out of date" in build()
    assert "Your comparison is out of date" in dashboard.text()
