"""The scripts for a double click, with stand-ins for the download and uv. `.ci/windows` runs the one for Windows."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SCRIPT = "start-mac-linux.command"
STAND_INS = {
    "curl": """
        echo curl >>"$HOME/calls"
        [ -z "$NO_INTERNET" ] || { echo "curl: no such host" >&2; exit 6; }
        echo 'cp "$HOME/bin/uv" "$UV_UNMANAGED_INSTALL"'
    """,
    "uv": """
        [ "$1" = pip ] || exit 0
        [ -f "$4/requirements.txt" ] || exit 2
        case "$*" in *--offline) exec test -x "$6/bin/fda-core" ;; esac
        echo packages >>"$HOME/calls"
        [ -z "$DISK_FULL" ] || exit 2
        mkdir -p "$6/bin" && cp "$HOME/bin/fda-core" "$6/bin"
    """,
    "fda-core": """
        echo "fda-core in ${PWD##*/} with $# arguments" >>"$HOME/calls"
        exit ${STATUS:-0}
    """,
    "gnome-terminal": """
        echo window >>"$HOME/calls"
        shift && DISPLAY= exec "$@"
    """,
}
STARTED = "fda-core in home with 0 arguments"


@pytest.fixture
def home(tmp_path):
    if os.name == "nt":
        pytest.skip("Windows has a script of its own")
    home = tmp_path / "a user's" / "home"
    for folder in "bin", "FDA Core (1)":
        (home / folder).mkdir(parents=True)
    for name in SCRIPT, "requirements.txt":
        shutil.copy(ROOT / name, home / "FDA Core (1)")
    for name, text in STAND_INS.items():
        (home / "bin" / name).write_text(f"#!/bin/sh{text}")
        (home / "bin" / name).chmod(0o755)
    return home


@pytest.fixture
def start(home):
    def run(typed, *arguments, **settings):
        """Return the exit status, what was printed, and what the stand-ins were asked to do."""
        (home / "calls").write_text("")
        done = subprocess.run(
            [f"FDA Core (1)/{SCRIPT}", *arguments],
            cwd=home,
            env={"HOME": str(home), "PATH": f"{home / 'bin'}:{os.defpath}", **settings},
            input=typed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return done.returncode, done.stdout, (home / "calls").read_text().splitlines()

    return run


def test_it_asks_and_installs_the_first_time_and_then_only_starts(start):
    status, printed, calls = start("y\n")
    assert (status, calls) == (0, ["curl", "packages", STARTED]) and "Install them?" in printed
    status, printed, calls = start("")
    assert (status, calls) == (0, [STARTED]) and "Install them?" not in printed


@pytest.mark.parametrize("typed", ["n\n", "\n", ""])
def test_nothing_is_installed_without_a_yes(start, home, typed):
    status, printed, calls = start(typed)
    assert (status, calls) == (1, []) and "Nothing was installed" in printed
    assert not list(home.rglob("program"))


@pytest.mark.parametrize("trouble", ["NO_INTERNET", "DISK_FULL"])
def test_a_failed_installation_keeps_the_window_open_and_can_be_tried_again(start, trouble):
    status, printed, calls = start("y\n", **{trouble: "1"})
    assert status == 1 and STARTED not in calls
    assert "The installation failed" in printed and printed.endswith("Press Enter to close.\n")
    assert start("y\n")[2][-2:] == ["packages", STARTED]


def test_a_crash_keeps_the_window_open_and_ctrl_c_does_not(start):
    assert "Press Enter to close" in start("y\n", STATUS="1")[1]
    assert "Press Enter to close" not in start("", STATUS="130")[1]


def test_a_command_keeps_its_folder_its_arguments_and_its_exit_status(start):
    start("y\n")
    assert start("", "inspect", "my scans", STATUS="3") == (3, "", ["fda-core in home with 2 arguments"])


def test_a_double_click_without_a_window_opens_one(start):
    assert start("y\n", DISPLAY=":0")[2] == ["window", "curl", "packages", STARTED]


def test_a_script_that_was_moved_alone_says_so(start, home):
    (home / "FDA Core (1)" / "requirements.txt").unlink()
    status, printed, calls = start("y\n")
    assert (status, calls) == (1, []) and "Unpack the whole folder" in printed


def test_each_script_has_the_line_ends_of_its_system_and_both_get_the_same_uv():
    windows, others = (ROOT / "start-windows.bat").read_bytes(), (ROOT / SCRIPT).read_bytes()
    assert windows.count(b"\r\n") == windows.count(b"\n") and b"\r" not in others
    (version,) = re.findall(rb"astral.sh/uv/[\d.]+/", windows)
    assert version in others
