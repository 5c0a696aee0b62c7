"""A watched folder, on a clock that the tests turn themselves."""

import csv
import io
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fda_core as fda
from fda_core.watching.ledger import Ledger, ledger_path
from fda_core.watching.watcher import PATIENCE, Watcher, row_maker
from tests.calibration.test_every_kind import KINDS
from tests.cli.running import status_of

MEAT = fda.load_example("tecator")
SETTLE = 2


def table(*rows, **columns):
    """The bytes of a CSV file with these spectra of Tecator."""
    ids = pd.Index([f"S{row}" for row in rows], name="id")
    spectra = pd.DataFrame(MEAT.values[list(rows)], ids, MEAT.wavelengths)
    return pd.DataFrame(columns, ids).join(spectra).to_csv(float_format="%.5f", lineterminator="\n").encode()


@pytest.fixture(scope="module")
def fat():
    return fda.calibrate(MEAT[:60], "fat", "plsr", "snv", folds=2)


class Bench:
    def __init__(self, root, calibration):
        self.folder, self.output = root / "scans", root / "results.csv"
        self.folder.mkdir()
        self.calibration, self.now, self.notes, self.watcher = calibration, 0, [], None

    def start(self, calibration=None, pattern="*", **options):
        if self.watcher:
            self.watcher.close()
        maker = row_maker(calibration or self.calibration, None, 0.95, False, fda.ReadOptions(**options), "command")
        self.watcher = Watcher(maker, self.folder, self.output, pattern=pattern, settle=SETTLE, tell=self.notes.append)
        return self

    def wait(self, seconds=PATIENCE * SETTLE):
        self.watcher.poll(self.now)
        self.now += seconds
        self.watcher.poll(self.now)
        return self

    def drop(self, name, content, seconds=PATIENCE * SETTLE):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        os.utime(path, (1e9 + self.now, 1e9 + self.now))
        return self.wait(seconds)

    def rows(self):
        text = self.output.read_bytes().decode("utf-8-sig") if self.output.exists() else ""
        return list(csv.DictReader(io.StringIO(text, newline="")))

    def cells(self, *names):
        return [tuple(row[name] for name in names) if names[1:] else row[names[0]] for row in self.rows()]

    def codes(self):
        return [note.code for note in self.notes]


@pytest.fixture
def bench(tmp_path, fat):
    bench = Bench(tmp_path, fat).start()
    yield bench
    bench.watcher.close()


def test_each_spectrum_gets_the_row_of_predict_once_its_file_has_settled(bench, fat):
    assert bench.drop("day/a.csv", table(70, 71, lot=["x", "y"]), SETTLE / 2).rows() == []
    bench.wait(SETTLE / 2)
    assert bench.cells("file", "sample", "lot", "row") == [
        ("day/a.csv", "S70", "x", "1"),
        ("day/a.csv", "S71", "y", "2"),
    ]
    np.testing.assert_allclose(pd.read_csv(bench.output)["prediction"], fat.predict(MEAT[70:72])["prediction"])
    assert len(bench.wait().start().wait().rows()) == 2


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_the_same_columns_for_a_bad_file_as_for_a_good_one(bench, kind):
    bench.start(KINDS[kind]()).drop("bad.csv", b"no spectra\n")
    [bad] = bench.rows()
    _, good = bench.drop("good.csv", table(10)).rows()
    answer = "fat" if kind == "several numbers" else "prediction"
    assert list(bad) == list(good) and good[answer] and not bad[answer]
    assert bad["reason"].count("not predicted: ") == 1 and bad["sample"] == ""
    assert bad.get("in_domain", bad.get("member")) == "False" and bad.get("result", "retest") == "retest"


def test_temporary_hidden_and_own_files_are_passed_over(tmp_path, fat):
    bench = Bench(tmp_path, fat)
    bench.output = bench.folder / "results.csv"
    fat.save(bench.folder / "fat.fdacal")
    bench.start()
    for name in ".a.csv", "~$a.csv", ".git/a.csv", "water.csv.ledger", "a.csv.part":
        bench.drop(name, table(70))
    assert bench.rows() == []
    (bench.folder / "a.csv.part").rename(bench.folder / "a.csv")
    shutil.copy(bench.wait().output, bench.folder / "yesterday.csv")
    assert bench.wait().cells("file") == ["a.csv"]
    assert bench.start(pattern="*.CSV").drop("b.log", b"lamp on\n").drop("b.csv", table(71)).cells("file")[1:] == [
        "b.csv"
    ]
    bench.watcher.close()


def test_a_file_that_pauses_half_written_gets_one_row(bench):
    whole = table(70)
    for end in 0, 500, len(whole) - 300, len(whole) - 2, len(whole):
        bench.drop("a.csv", whole[:end], 2 * SETTLE)
    assert bench.cells("sample", "replaces") == [("S70", "")] and bench.cells("prediction") != [""]


def test_a_file_that_stalls_gets_its_cause_and_later_a_row_that_replaces_it(bench):
    bench.drop("scan.csv", table(69)).drop("scan.csv", table(70)[:-300]).drop("scan.csv", table(70))
    assert bench.cells("sample", "replaces") == [("S69", ""), ("", ""), ("S70", "2")]
    assert "cut off" in bench.rows()[1]["reason"] and bench.rows()[1]["prediction"] == ""


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["rows", "columns"])
def test_no_cut_of_a_file_gives_a_trusted_number_that_is_wrong(fat, layout):
    in_columns = "".join(f"{x:.3f},{y:g}\n" for x, y in zip(MEAT.wavelengths, MEAT.values[10], strict=True)).encode()
    whole = table(10) if layout == "rows" else in_columns
    maker = row_maker(fat, None, 0.95, False, fda.ReadOptions(), "python")
    [right] = maker.rows(fda.NamedBytes("a.csv", whole))
    width = float(right.cells["upper"]) - float(right.cells["lower"])
    trusted = []
    for end in [*range(0, len(whole), 41), *range(len(whole) - 35, len(whole))]:
        try:
            rows = maker.rows(fda.NamedBytes("a.csv", whole[:end]))
        except fda.DataError:
            continue
        trusted += [row.cells for row in rows if row.cells["in_domain"] == "True"]
    assert trusted and all("may be unfinished" in cells["notes"] for cells in trusted)
    assert [float(cells["prediction"]) for cells in trusted] == pytest.approx(
        [float(right.cells["prediction"])] * len(trusted), abs=width / 100
    )


def test_a_growing_table_gives_only_its_new_rows(bench):
    bench.drop("log.csv", table(70)).drop("log.csv", table(70, 71)[:-200]).drop("log.csv", table(70, 71, 72))
    assert bench.cells("sample", "replaces") == [("S70", ""), ("", ""), ("S71", "2"), ("S72", "")]


def test_a_cut_or_corrected_label_is_replaced(bench):
    headings, spectrum = table(70).splitlines()
    whole = headings + b",lot\n" + spectrum + b",north\n"
    bench.drop("a.csv", whole[:-3]).drop("a.csv", whole).drop("a.csv", whole.replace(b"north", b"south"))
    assert bench.cells("lot", "replaces") == [("nor", ""), ("north", "1"), ("south", "2")]


def test_a_copy_counts_but_a_file_that_is_moved_or_touched_does_not(bench):
    bench.drop("a.csv", table(70)).drop("a.csv", table(70))
    (bench.folder / "done").mkdir()
    (bench.folder / "a.csv").rename(bench.folder / "done/a.csv")
    assert bench.wait().cells("file") == ["a.csv"]
    shutil.copy2(bench.folder / "done/a.csv", bench.folder / "b.csv")
    assert bench.wait().cells("file") == ["a.csv", "b.csv"]


def test_new_columns_are_added_at_the_right_and_text_stays_text(bench):
    bench.drop("a.csv", table(70, lot=["x"]))
    before = list(bench.rows()[0])
    bench.drop("=b.csv", table(71, remark=['=1+1, "é"\nmore'], result=["good"], time=["09:30"]))
    first, second = bench.rows()
    assert list(first) == [*before, "remark", "result_", "time_"] and (first["lot"], second["lot"]) == ("x", "")
    assert (second["file"], second["remark"], second["time_"]) == ("'=b.csv", '\'=1+1, "é" more', "09:30")


def test_a_failed_file_is_tried_again_at_each_start(bench):
    bench.start(id_column="code").drop("a.csv", table(70)).start(id_column="code").wait()
    assert "--id-column" in bench.cells("reason")[0] and len(bench.rows()) == 1
    assert bench.start().wait().cells("sample", "replaces") == [("", ""), ("S70", "1")]


def refuse_to_open(monkeypatch, name):
    """Do as Windows does while another program holds the file."""
    real_open = Path.open

    def guarded_open(path, *arguments, **keywords):
        if path.name == name:
            raise PermissionError(13, "Permission denied")
        return real_open(path, *arguments, **keywords)

    monkeypatch.setattr(Path, "open", guarded_open)


def test_a_file_that_cannot_be_opened_is_read_once_it_can(bench, monkeypatch):
    (bench.folder / "a.csv").write_bytes(table(70))
    with monkeypatch.context() as patch:
        refuse_to_open(patch, "a.csv")
        bench.wait().wait().wait()
    assert bench.wait().cells("sample", "replaces") == [("", ""), ("S70", "1")]
    assert "Permission denied" in bench.cells("reason")[0]


def test_a_locked_results_file_loses_no_row_even_if_the_scans_are_gone(bench, monkeypatch):
    bench.drop("a.csv", table(70))
    with monkeypatch.context() as patch:
        refuse_to_open(patch, "results.csv")
        bench.drop("b.csv", table(71)).drop("c.csv", table(72, lot=["x"]))
        assert bench.codes().count("results_held") == 1
        (bench.folder / "b.csv").unlink()
        bench.start().wait()
    assert bench.wait().cells("sample", "lot") == [("S70", ""), ("S71", ""), ("S72", "x")]


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows locks a file that is open")
def test_results_that_are_held_as_excel_holds_them_lose_no_row(bench):
    import _winapi

    others_may_only_read = 1
    bench.drop("a.csv", table(70))
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    held = _winapi.CreateFile(str(bench.output), access, others_may_only_read, 0, _winapi.OPEN_EXISTING, 0, 0)
    while_held = bench.drop("b.csv", table(71)).drop("c.csv", table(72, lot=["x"])).cells("sample")
    _winapi.CloseHandle(held)
    assert while_held == ["S70"] and bench.wait().cells("sample") == ["S70", "S71", "S72"]


@pytest.mark.slow
@pytest.mark.parametrize("files_before", [0, 1])
def test_a_kill_at_any_byte_of_a_row_is_mended(bench, monkeypatch, files_before):
    if files_before:
        bench.drop("a.csv", table(70, lot=["é"]))
    start = bench.output.stat().st_size if files_before else 0
    with monkeypatch.context() as patch:
        refuse_to_open(patch, "results.csv")
        bench.drop("b.csv", table(71, 72, lot=["é", "ü"]))
    bench.watcher.close()
    ledger = ledger_path(bench.output).read_bytes()
    whole = bench.start().wait().output.read_bytes()
    assert len(bench.rows()) == files_before + 2
    for end in [*range(start, len(whole), 29), *range(len(whole) - 4, len(whole) + 1)]:
        bench.watcher.close()
        ledger_path(bench.output).write_bytes(ledger)
        bench.output.write_bytes(whole[:end])
        assert bench.start().wait().output.read_bytes() == whole


@pytest.mark.parametrize("left", [None, 0, 1])
def test_rows_that_a_lims_took_do_not_come_back(bench, left):
    headings = bench.drop("a.csv", table(70, lot=["x"])).output.read_bytes().splitlines(keepends=True)[0]
    bench.output.unlink()
    if left is not None:
        bench.output.write_bytes(headings * left)
    bench.start().drop("b.csv", table(71))
    assert bench.cells("sample", "row") == [("S71", "2")] and bench.output.read_bytes().startswith(headings)


def test_an_older_copy_that_is_saved_over_the_results_gets_the_later_rows_again(bench):
    opened = pd.read_csv(bench.drop("a.csv", table(70, 71)).output)
    bench.drop("b.csv", table(72))
    opened.iloc[::-1, ::-1].assign(seen="yes").to_csv(bench.output, index=False)
    assert bench.wait().cells("sample", "seen") == [("S71", "yes"), ("S70", "yes"), ("S72", "")]


def test_a_last_row_that_an_editor_left_without_a_line_end_is_kept(bench):
    bench.output.write_bytes(bench.drop("a.csv", table(70)).output.read_bytes().rstrip())
    assert bench.drop("b.csv", table(71)).cells("sample") == ["S70", "S71"]


@pytest.mark.parametrize("form", [{"sep": ";", "decimal": ","}, {"encoding": "cp1252"}, {"lineterminator": "\r"}])
def test_results_that_were_saved_in_another_form_are_set_aside_and_written_again(bench, form):
    pd.read_csv(bench.drop("a.csv", table(70, lot=["é"])).output).to_csv(bench.output, index=False, **form)
    saved = bench.output.read_bytes()
    assert bench.drop("b.csv", table(71)).cells("sample", "lot") == [("S70", "é"), ("S71", "")]
    assert [path.read_bytes() for path in bench.output.parent.glob("*.saved-*")] == [saved]


def test_a_line_of_totals_or_rows_that_the_ledger_lacks_hold_back_no_new_row(bench):
    bench.drop("a.csv", table(61, 62))
    totals = ",".join("6" if name == "row" else "" for name in bench.rows()[0])
    bench.output.write_bytes(bench.output.read_bytes() + f"{totals}\r\n".encode())
    assert bench.drop("b.csv", table(63)).cells("sample") == ["S61", "S62", "", "S63"]

    bench.output.write_bytes(bench.output.read_bytes().replace(b",3,", b",30,"))
    assert bench.drop("c.csv", table(64)).cells("sample") == ["S61", "S62", "S63", "S64"]
    assert "results_set_aside" in bench.codes()


def test_a_last_line_without_an_end_is_kept_whatever_it_holds(bench):
    bench.drop("a.csv", table(61, 62, 63))
    headings, *lines = bench.output.read_bytes().splitlines()
    bench.output.write_bytes(b"\r\n".join([headings, *reversed(lines)]))
    assert bench.drop("b.csv", table(64)).cells("row") == ["3", "2", "1", "4"]
    bench.output.write_bytes(bench.output.read_bytes().rstrip() + b"looks odd")
    assert bench.drop("c.csv", table(65)).cells("row", "replaces")[3:] == [("4", "looks odd"), ("5", "")]


def test_results_that_were_away_for_a_moment_do_not_count_as_taken(bench):
    content = bench.drop("a.csv", table(61, 62)).output.read_bytes()
    bench.output.unlink()
    bench.wait().output.write_bytes(content)
    bench.wait().output.write_bytes(content.replace(b",", b";"))
    assert bench.wait().cells("sample") == ["S61", "S62"]


def test_codes_stay_as_they_were_typed(bench):
    barcodes = ["12345678901234567891", "12345678901234567892"]
    bench.drop(
        "a.csv", table(61, 62, tray=["001", "010"], lot=["1.10", "2.5"], scanned=barcodes, drift=["-0.50", "1.0"])
    )
    assert bench.cells("tray", "lot", "scanned") == [("001", "1.10", barcodes[0]), ("010", "2.5", barcodes[1])]
    assert bench.cells("drift") == ["-0.5", "1.0"]


def test_a_huge_cell_stops_nothing(bench):
    bench.drop("huge.csv", table(61, remark=["x" * 140_000])).drop("b.csv", table(62))
    assert bench.cells("file") == ["huge.csv", "b.csv"]


@pytest.mark.skipif(sys.platform == "win32", reason="making a link takes special rights there")
def test_a_link_to_itself_and_a_closed_subfolder_stop_nothing(bench, monkeypatch):
    (bench.folder / "loop.csv").symlink_to("loop.csv")
    (bench.folder / "closed").mkdir()
    scandir = os.scandir

    def guarded(path):
        if path.endswith("closed"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", guarded)
        assert bench.drop("a.csv", table(61)).cells("sample") == ["S61"]
    assert bench.codes().count("subfolder_passed_over") == 1


def test_replicates_are_averaged_by_a_column_and_a_lone_spectrum_is_predicted(bench, fat):
    bench.watcher.close()
    (bench.folder / "a.csv").write_bytes(table(61, 62, 63, cup=["x", "x", "y"]))
    (bench.folder / "b.csv").write_bytes(table(64))
    fda.watch(fat, bench.folder, bench.output, average=True, groups="cup", settle=0, once=True)
    assert sorted(bench.cells("sample")) == ["S61", "S63", "S64"] and all(bench.cells("prediction"))


def test_a_share_that_drops_out_is_waited_for(bench):
    away = bench.drop("a.csv", table(70)).folder.rename(bench.folder.with_name("away"))
    (away / "b.csv").write_bytes(table(71))
    bench.wait().wait().folder.mkdir()  # as a mount point with nothing mounted
    bench.wait().folder.rmdir()
    away.rename(bench.folder)
    assert bench.wait().cells("file") == ["a.csv", "b.csv"]
    assert bench.codes().count("folder_out_of_reach") == bench.codes().count("back_in_reach") == 1


def test_a_ledger_that_fails_is_opened_again_and_the_file_is_not_lost(bench, monkeypatch):
    def fail(*arguments):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Ledger, "enter", fail)
        assert bench.drop("a.csv", table(70)).rows() == [] and "ledger_out_of_reach" in bench.codes()
    assert bench.wait().cells("sample") == ["S70"]


def test_another_calibration_takes_only_the_new_files_and_only_for_the_same_target(bench, fat):
    bench.drop("a.csv", table(70)).start(fat.with_limits(None, 90).named("New")).drop("b.csv", table(10))
    assert bench.cells("calibration", "result") == [("fat", ""), ("New", "pass")]
    assert len(set(bench.cells("calibration_id"))) == 2
    with pytest.raises(fda.DataError, match="results for 'fat', but this calibration is for 'water'"):
        bench.start(fda.calibrate(MEAT[:30], "water", "plsr", "snv", folds=2))


def test_what_cannot_be_watched_is_refused_and_left_as_it_is(bench, fat):
    other = bench.output.with_name("other.csv")
    other.write_text("mine")
    for folder, output, cause in [
        (bench.folder, bench.output, "Another watcher"),
        (bench.folder, other, "other.csv.ledger is not beside it"),
        (bench.folder, other.with_suffix(".xlsx"), "End the name in .csv"),
        (other, other, "is not a folder"),
    ]:
        with pytest.raises(fda.DataError, match=cause):
            fda.watch(fat, folder, output, once=True)
    assert other.read_text() == "mine" and not ledger_path(other).exists()


def test_the_call_ends_when_it_is_stopped(tmp_path, fat):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_bytes(table(70, 71))
    stop = threading.Event()

    def tell(note):
        if note.code == "file_predicted":
            stop.set()

    assert fda.watch(fat, tmp_path, tmp_path / "results.csv", settle=0, stop=stop, tell=tell) == 2


def test_the_command_takes_limits_averaging_and_the_readers_options(tmp_path, monkeypatch, fat):
    monkeypatch.chdir(tmp_path)
    fat.save("fat.model")
    Path("a.csv").write_bytes(table(10, 11, code=["k", "k"]))
    options = "--settle 0 --once --limits :90 --level 0.8 --average --id-column code"
    assert status_of(f"watch fat.model . -o results.csv {options}") == 0
    rows = pd.read_csv("results.csv")[["sample", "result", "level", "calibration"]]
    assert rows.to_numpy().tolist() == [["k", "pass", 0.8, "fat.model"]]


@pytest.mark.slow
def test_the_command_goes_on_after_it_was_killed(tmp_path, fat):
    (tmp_path / "scans").mkdir()
    for row in range(30):
        (tmp_path / f"scans/{row}.csv").write_bytes(table(row))
    paths = [fat.save(tmp_path / "fat.fdacal"), tmp_path / "scans", "--output", tmp_path / "results.csv"]
    command = [sys.executable, "-m", "fda_core.cli", "watch", *map(str, paths), "--settle=0", "--once"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, cwd=Path(__file__).parents[2]) as first:
        for _ in range(4):
            first.stderr.readline()
        first.kill()
    assert first.returncode and status_of("", *command[3:]) == 0
    assert sorted(pd.read_csv(tmp_path / "results.csv")["sample"]) == sorted(f"S{row}" for row in range(30))
