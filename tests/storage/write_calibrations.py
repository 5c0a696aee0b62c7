"""Write one small saved calibration a method, and what each must predict, into saved/vN for the current format.

    python tests/storage/write_calibrations.py [--overwrite]

Every later release must open these files, so never write a format's folder again once it has been released.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from fda_core import (
    CLASSIFIERS,
    EPO,
    METHODS,
    Absorbance,
    Calibrations,
    Crop,
    ExcludeBands,
    Study,
    calibrate,
    calibrate_in,
    fit_identity,
    load_example,
)
from fda_core.calibration.base import SUFFIX
from fda_core.io.writing import write_file
from fda_core.storage.file_kinds import CALIBRATION_FILE

SAVED = Path(__file__).parent / "saved" / "calibration"
SEVERAL = f"several/meat{SUFFIX}"
SEVERAL_NAME = "Minced meat, line 2"
QUALITATIVE = "qualitative"
LEVEL = 0.9
# Between them, these chains hold every step.
PREPROCESS = {
    "pcr": [Crop(860, 1040), ExcludeBands([(900, 920)]), Absorbance(quantity="reflectance"), "detrend"],
    "plsr": "msc+d2",
    "ridge": "baseline+snv+smooth+autoscale",
    "spline-mi-rbfn": ["snv", EPO(0.01 * np.sin(np.arange(50) / [[3], [7]]), 1)],
    "spline-mi-linear": "despike+emsc+peak=960-990",
}


def thinned_tecator():
    spectra = load_example("tecator")
    return spectra.replace(values=spectra.values[:, ::2], wavelengths=spectra.wavelengths[::2])


def new_spectra():
    return thinned_tecator()[172:184]


def drifted(spectra):
    """As another instrument would see them, with a laboratory that reads higher."""
    ripple = 0.01 * np.sin(spectra.wavelengths / 5)
    return spectra.replace(values=spectra.values + ripple, samples=spectra.samples[["fat"]] + 5)


def write_qualitative(folder, overwrite):
    """Each classifier and an identity, each beside what it must say."""
    folder.mkdir(exist_ok=True)
    spectra = thinned_tecator()[:40]
    spectra = spectra.replace(
        samples=spectra.samples.assign(kind=pd.qcut(spectra.samples["fat"], 3, ["lean", "mid", "fat"]))
    )
    models = {name: calibrate(spectra, "kind", name, "snv") for name in CLASSIFIERS} | {
        "identity": fit_identity(spectra)
    }
    for name, model in models.items():
        model.save(folder / f"{name}{SUFFIX}", overwrite)
        write_file(folder / f"{name}.csv", model.predict(new_spectra(), LEVEL).to_csv().encode(), overwrite)


def write(folder, overwrite=False):
    (folder / SEVERAL).parent.mkdir(parents=True, exist_ok=True)
    write_qualitative(folder / QUALITATIVE, overwrite)
    spectra, expected = thinned_tecator(), {}
    study = Study(spectra[:40], "fat", split="none")
    for name in METHODS:
        calibration = calibrate_in(study, name, PREPROCESS.get(name, "auto"))
        if name == "plsr":
            calibration = calibration.corrected(spectra[40:60], even_if_not_needed=True)
        if name == "ridge":
            calibration = calibration.corrected(drifted(spectra[40:60]))
        if name == "pcr":
            shifted = drifted(spectra[:10]).replace(wavelengths=spectra.wavelengths + 0.5)
            calibration = calibration.transferred(source=spectra[:10], to=shifted, names=("A", "B"))
        calibration.save(folder / f"{name}{SUFFIX}", overwrite)
        expected[name] = calibration.predict(new_spectra(), LEVEL).loc[:, :"in_domain"]
    in_lots = spectra[:40].replace(samples=spectra.samples[:40].assign(lot=np.arange(40) // 10))
    several = Calibrations(
        [calibration.shown_as("%", 1).with_limits(high=20), calibrate(in_lots, "water", "plsr", "snv")]
    ).named(SEVERAL_NAME)
    several.save(folder / SEVERAL, overwrite)
    write_file(folder / "several" / "expected.csv", several.predict(new_spectra(), LEVEL).to_csv().encode(), overwrite)
    write_file(folder / "expected.csv", pd.concat(expected, names=["method"]).to_csv().encode(), overwrite)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--overwrite", action="store_true")
    write(SAVED / f"v{CALIBRATION_FILE.version}", parser.parse_args().overwrite)
