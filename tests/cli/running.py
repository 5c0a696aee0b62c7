"""Running the command inside a test."""

import pytest

from fda_core.cli import main


def status_of(command, *more):
    """Run the words of `command`, with `more` as arguments that are not split, and give the exit status."""
    with pytest.raises(SystemExit) as stop:
        main([*command.split(), *more])
    return stop.value.code
