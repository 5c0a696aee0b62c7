"""Time `fda-core predict` on one file against importing pandas, each in a new Python. It needs Linux or macOS.

python -m benchmarks.starting [FILE ...] [--repeats 7]

Each FILE, such as one from an instrument, is predicted by a calibration that is made up for its axis.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

import fda_core as fda
from fda_core.cli.starting import BLAS_THREADS

BASELINE = "import pandas"
TO_TERMINAL = "`plsr`, to a terminal"


def calibrations_of_each_kind(meat: fda.Spectra) -> dict[str, fda.BaseCalibration]:
    old, standards = meat[:172], meat[:10]
    plsr = fda.calibrate(old, "fat", "plsr", "snv+d2")
    return {
        "`plsr`": plsr,
        "`auto`": fda.calibrate(old, "fat"),
        "three targets": fda.calibrate(old, ["fat", "water", "protein"], "plsr", "snv+d2"),
        "classes": fda.calibrate(old, "cut", "plsda", "snv+d2"),
        "an identity": fda.fit_identity(old),
        "corrected": plsr.corrected(meat[172:], even_if_not_needed=True),
        "moved": plsr.transferred(source=standards, to=standards.replace(values=standards.values * 1.01)),
        "`plsr` with an asymmetric baseline": fda.calibrate(old, "fat", "plsr", "baseline"),
    }


def calibration_for(file: Path) -> fda.BaseCalibration:
    """Fit on copies of the file's first spectrum, to which a band of varying height and some noise are added."""
    spectra = fda.read_spectra(file)
    spectrum = spectra.values[0]
    random = np.random.default_rng(0)
    heights = random.uniform(-1, 1, 40)
    band = np.exp(-(np.linspace(-10, 10, len(spectrum)) ** 2))
    changes = np.outer(heights, band) + random.normal(0, 0.01, (len(heights), len(spectrum)))
    values = spectrum + 0.1 * spectrum.std() * changes
    copies = spectra[[0]].replace(values=values, samples=pd.DataFrame({"y": heights}))
    return fda.calibrate(copies, "y", "plsr", "snv+d1", folds=2)


def commands_to_time(folder: Path, files: list[Path]) -> dict[str, list[str | Path]]:
    """Write the calibrations and one new spectrum, and give Python's arguments for each row of the table."""
    meat = fda.load_example("tecator")
    meat = meat.replace(samples=meat.samples.assign(cut=np.where(meat.samples["fat"] > 15, "fatty", "lean")))
    new, workbook = folder / "new.csv", folder / "new.xlsx"
    last_spectrum = pd.DataFrame(meat.values, meat.samples.index, meat.wavelengths).tail(1)
    last_spectrum.to_csv(new)
    last_spectrum.to_excel(workbook)

    cases = {name: (calibration, new) for name, calibration in calibrations_of_each_kind(meat).items()}
    cases |= {f"`plsr`, {file.name}": (calibration_for(file), file) for file in [workbook, *files]}
    commands: dict[str, list[str | Path]] = {BASELINE: ["-c", BASELINE]}
    commands[f"{BASELINE}, with no BLAS threads"] = ["-c", f"import os; os.environ[{BLAS_THREADS!r}] = '1'; {BASELINE}"]
    for number, (name, (calibration, file)) in enumerate(cases.items()):
        commands[name] = ["-m", "fda_core.cli", "predict", calibration.save(folder / f"{number}.fdacal"), file]
    commands[TO_TERMINAL] = commands["`plsr`"]
    for output in "out.csv", "out.xlsx":
        commands[f"`plsr`, `--output {output}`"] = [*commands["`plsr`"], "--output", folder / output, "--overwrite"]
    return commands


def seconds(arguments: list[str | Path], on_terminal: bool) -> tuple[float, float]:
    """Return the time on the clock, and the processor time of Python and of any worker that it starts."""
    reading_end, writing_end = os.openpty() if on_terminal else os.pipe()
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=writing_end, stderr=writing_end)
    os.close(writing_end)
    printed = b""
    with suppress(OSError):  # which is how a terminal ends on Linux
        while chunk := os.read(reading_end, 65536):
            printed += chunk
    _, status, usage = os.wait4(process.pid, 0)
    on_clock = time.perf_counter() - start
    os.close(reading_end)
    if status:
        raise RuntimeError(printed.decode())
    return on_clock, usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--repeats", type=int, default=7)
    settings = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        commands = commands_to_time(Path(folder), settings.files)
        # The commands take turns and the least time counts, so that other work on the machine disturbs little.
        rounds = [
            [seconds(arguments, name == TO_TERMINAL) for name, arguments in commands.items()]
            for _ in range(settings.repeats)
        ]
    least = np.min(rounds, axis=0)
    print("| what is run | clock | ratio | processor | ratio |\n|---|---|---|---|---|")
    for name, times in zip(commands, least, strict=True):
        cells = [f"{own:.2f} s | {own / baseline:.2f}" for own, baseline in zip(times, least[0], strict=True)]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
