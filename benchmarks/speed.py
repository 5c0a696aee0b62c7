"""Time FDA Core beside its peers, on one thread each, and print the ratios as Markdown tables.

    python -m benchmarks.speed [FILE --target T] [--only search plsr ...]

The training rows of FILE are used (all rows, if it has no "split" column); without a file, 106 simulated spectra
of 1,050 points. The parts from "spectra" to "parallel" always use simulated spectra,
and "targets" takes the first four numeric columns of FILE.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import fda_core as fda
from benchmarks import scale
from benchmarks.races import Races, Result
from benchmarks.slider import slider_times
from benchmarks.tables import markdown
from fda_core._base.compute import one_blas_thread

RACES = ("search", "information", "plsr", "lssvm", "auto", "permutation", "compare", "slider")
TABLES = {
    "spectra": scale.growth_in_spectra,
    "wavelengths": scale.growth_in_wavelengths,
    "narrow": scale.narrow,
    "approximation": scale.approximation,
    "parallel": scale.parallel,
}
PARTS = [*RACES, *TABLES, "targets"]


def results(names: list[str], file: Path | None, target: str | None) -> Iterator[Result]:
    spectra = fda.simulate(106, 1050).spectra if file is None else fda.read_spectra(file)
    target = target or str(spectra.samples.select_dtypes("number").columns[0])
    races = Races(
        fda.Study(spectra, target, split="split" if "split" in spectra.samples else "none").training_spectra, target
    )
    for name in names:
        if name == "slider":
            times = slider_times(file)
            yield Result(
                "slider to repainted chart", "an almost empty Streamlit page", times.dashboard, times.empty_page, 0.5
            )
        else:
            with one_blas_thread():
                yield from getattr(races, name)()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--target", help="the first numeric column by default")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    rows = [
        {
            "work": result.work,
            "peer": result.peer,
            "ours": f"{result.ours:.3g} s",
            "peer's": f"{result.theirs:.3g} s",
            "speed-up": f"{result.theirs / result.ours:,.1f}x",
            "target": f"{result.target:,.4g}x" + " (missed)" * (result.theirs / result.ours < result.target),
        }
        for result in results([name for name in arguments.only if name in RACES], arguments.file, arguments.target)
    ]
    if rows:
        print(markdown(pd.DataFrame(rows).set_index("work")), end="\n\n", flush=True)
    for name in arguments.only:
        if name in TABLES:
            print(markdown(TABLES[name]()), end="\n\n", flush=True)
    if "targets" in arguments.only:
        print(markdown(scale.several_targets(arguments.file)))


if __name__ == "__main__":
    main()
