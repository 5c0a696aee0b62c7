"""Time every feature through Python, the command and the screens, and print a Markdown table for each file.

python -m benchmarks.waits FILE:TARGET ... [--only NAME ...] [--ways python command screen]

Each file needs a column "split". It runs on Linux or macOS.
"""

import argparse
import compileall
import tempfile
import warnings
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

import fda_core as fda
from benchmarks.tables import markdown
from benchmarks.waits.case import Case
from benchmarks.waits.features import FEATURES, yardstick
from benchmarks.waits.screens import screen_seconds
from benchmarks.waits.timing import command_seconds, seconds, tell, warm_up, written

WAYS = ["python", "command", "screen"]


def report(case: Case, name: str, only: list[str], ways: list[str]) -> str:
    unit = seconds(yardstick, case)
    taken: dict[str, dict[str, float]] = {way: {} for way in ways}
    peers = {}
    for key in only:
        feature = FEATURES[key]
        if "python" in ways:
            taken["python"][key] = seconds(feature.python, case)
            if feature.peer:
                peer, prepare = feature.peer
                peers[key] = f"{taken['python'][key] / seconds(prepare, case):.1f} times {peer}"
        if "command" in ways and feature.command:
            taken["command"][key] = command_seconds(feature.command(case))
        tell(key, *(f"{way} {each[key]:.3f} s" for way, each in taken.items() if key in each))
    if "screen" in ways:
        taken["screen"] = screen_seconds(case, only)

    cells = pd.DataFrame(taken, only).map(lambda own: f"{written(own)} s ({written(own / unit)})", na_action="ignore")
    table = cells.rename(columns={"python": "Python"}).assign(**{"Python beside a peer": pd.Series(peers)}).fillna("")
    table.index = pd.Index([FEATURES[key].title for key in only], name="feature")
    rows, points = case.spectra.values.shape
    return f"### {name}: {rows:,} x {points:,}\n\nThe yardstick took {written(unit)} s.\n\n{markdown(table)}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="+", metavar="FILE:TARGET")
    parser.add_argument(
        "--only", nargs="+", choices=FEATURES, default=list(FEATURES), help="some of %(choices)s", metavar="NAME"
    )
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    settings = parser.parse_args()
    compileall.compile_dir(Path(fda.__file__).parent, quiet=1)  # as an installer does
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        with tempfile.TemporaryDirectory() as folder:
            warm_up(settings.only, Path(folder), "auto")
        for each in settings.inputs:
            file, target = each.rsplit(":", 1)
            with tempfile.TemporaryDirectory() as folder:
                case = Case(fda.read_spectra(file), target, Path(folder))
                print(report(case, f"{Path(file).stem}, {target}", settings.only, settings.ways), flush=True)


if __name__ == "__main__":
    main()
