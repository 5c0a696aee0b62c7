import json
from typing import NamedTuple

import pytest

from tests.cli.running import status_of, table_of


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds train.csv and new.csv."""
    monkeypatch.chdir(tmp_path)
    table_of(slice(60)).to_csv("train.csv")
    table_of(slice(172, 192)).to_csv("new.csv")

    def run(command, *more):
        return Result(status_of(command, *more), *capsys.readouterr())

    return run
