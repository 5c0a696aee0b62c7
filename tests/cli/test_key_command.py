import pytest

from fda_core.lessons.exercise.key import exercise_key
from fda_core.lessons.exercise.student_data import COURSE_WORD_SETTING, data_code, student_data


@pytest.mark.slow
def test_the_command_prints_the_key_of_each_name_as_plain_text(run, monkeypatch):
    monkeypatch.setenv(COURSE_WORD_SETTING, "autumn")
    printed = run("key", "[bold]group 3", "1002")
    first, second = printed.out.strip().split("\n\n")
    assert first == str(exercise_key("[bold]group 3", "autumn")) and first.startswith("Key for [bold]group 3 (")
    assert data_code(student_data("1002", "autumn").spectra) in second
    assert "with a course word" in printed.err and "autumn" not in printed.out + printed.err


def test_a_bad_name_is_refused_before_any_key_is_printed(run):
    printed = run("key", "1002", " ")
    assert (printed.status, printed.out) == (1, "") and "at least one letter or digit" in printed.err
