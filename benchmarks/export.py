"""An ONNX export beside the calibration that it came from: its size, its agreement and its speed.

python -m benchmarks.export FILE --target oil --target protein [--methods plsr,auto]
"""

import argparse
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd

import fda_core as fda
from benchmarks.tables import markdown
from fda_core.export.onnx_file import onnx_bytes


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeats))


def measure(spectra: fda.Spectra, targets: list[str], method: str) -> dict[str, str]:
    calibration = fda.calibrate(spectra, targets, method, split="split" if "split" in spectra.samples else None)
    content = onnx_bytes(calibration)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # as `predict` has
    session = onnxruntime.InferenceSession(content, options)
    [predicted] = session.run(["prediction"], {"spectra": spectra.values})
    figures = {
        "export": f"{seconds(lambda: onnx_bytes(calibration), 1):.1f} s",
        "size": f"{len(content) / 1e6:.1f} MB",
        "over the calibration's": f"{len(content) / len(calibration.to_bytes()):.1f}",
        "largest difference": f"{np.abs(predicted - calibration.predict(spectra)[targets].to_numpy()).max():.0e}",
    }
    for name, some in {"one spectrum": spectra[:1], f"{len(spectra):,} spectra": spectra}.items():
        exported = seconds(lambda some=some: session.run(None, {"spectra": some.values}))
        figures[f"time over `predict`'s, {name}"] = (
            f"{exported / seconds(lambda some=some: calibration.predict(some)):.2f}"
        )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--target", action="append", required=True)
    parser.add_argument("--methods", type=lambda names: names.split(","), default=["plsr", "auto"])
    arguments = parser.parse_args()
    spectra = fda.read_spectra(arguments.file)
    rows = [measure(spectra, arguments.target, method) for method in arguments.methods]
    print(markdown(pd.DataFrame(rows, pd.Index(arguments.methods, name="method"))))


if __name__ == "__main__":
    main()
