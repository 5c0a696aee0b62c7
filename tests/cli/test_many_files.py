"""`predict` on a folder: the samples' other columns, and files that cannot be read."""

from pathlib import Path

import pandas as pd
import pytest

from tests.cli.running import FIT, table_of


@pytest.fixture
def folder(run):
    assert run(FIT).status == 0
    Path("june").mkdir()
    for row in range(3):
        table = table_of(slice(172 + row, 173 + row))
        table.insert(0, "lot", 7 + row)
        table.insert(0, "result", "=good")
        table.to_csv(f"june/{row}.csv")
    return Path("june")


def test_the_other_columns_come_after_the_results_and_under_no_name_of_theirs(run, folder):
    run("predict fat.fdacal new.csv -o plain.csv")
    run("predict fat.fdacal june -o june.csv")
    table = pd.read_csv("june.csv")
    assert list(table) == [*pd.read_csv("plain.csv"), "result_", "lot"]
    assert table["lot"].tolist() == [7, 8, 9] and set(table["result_"]) == {"'=good"}
    assert [row["lot"] for row in run("predict fat.fdacal june --json").json["predictions"]] == [7, 8, 9]


def test_any_number_of_codes_keep_their_zeros(run):
    run(FIT)
    trays = [f"{number:04}" for number in range(70)]
    table = table_of(slice(70))
    table.insert(0, "tray", trays)
    table[:65].to_csv("first.csv")
    table[65:].to_csv("second.csv")
    run("predict fat.fdacal first.csv second.csv -o trays.csv")
    assert pd.read_csv("trays.csv", dtype=str)["tray"].tolist() == trays


@pytest.mark.slow
def test_each_file_that_cannot_be_used_gets_a_row_with_its_cause(run, folder):
    run("predict fat.fdacal june --limits :60 -o good.csv")
    (folder / "cut.csv").write_bytes((folder / "0.csv").read_bytes()[:-60])
    (folder / "damaged.zip").write_bytes(b"PK\x03\x04 and no more")
    (folder / "empty.csv").touch()
    table_of(slice(180, 181)).iloc[:, :-1].to_csv(folder / "short.csv")
    refused = run("predict fat.fdacal june")
    assert refused.status == 1 and "cut.csv" in refused.err and "--skip-unusable" in refused.err

    done = run("predict fat.fdacal june --limits :60 --skip-unusable -o june.csv --report june.html")
    assert "4 more could not be predicted" in done.out and "damaged.zip" in Path("june.html").read_text("utf-8")
    assert Path("june.csv").read_bytes().startswith(Path("good.csv").read_bytes())
    bad = pd.read_csv("june.csv", index_col="sample")[3:]
    assert bad["prediction"].isna().all() and not bad["in_domain"].any() and set(bad["result"]) == {"retest"}
    causes = {"cut.csv": "cut off", "damaged.zip": "damaged", "empty.csv": "empty", "short.csv": "33 points"}
    assert all(cause in bad["reason"][name] for name, cause in causes.items())
    assert len(run("predict fat.fdacal june --skip-unusable --json").json["predictions"]) == 7
