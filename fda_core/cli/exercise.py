"""What `fda-core key` does."""

from fda_core.cli import terminal
from fda_core.lessons.exercise.key import exercise_key
from fda_core.lessons.exercise.student_data import checked_name


def key(names: list[str], course_word: str) -> None:
    checked = [checked_name(name) for name in names]  # a mistake is met before anything is fitted
    which = "with a course word" if course_word.strip() else "without a course word"
    terminal.note([f"This is for a server {which}. Check each data code against that in the student's report."])
    for position, name in enumerate(checked):
        heading, *answers = exercise_key(name, course_word).lines()
        terminal.say(*([""] if position else []), heading, style="bold")
        terminal.say(*answers)
