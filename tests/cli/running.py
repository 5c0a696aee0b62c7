"""Running the command inside a test, and the table that it is tried on."""

import pandas as pd
import pytest

from fda_core import load_example
from fda_core.cli import main

FIT = "fit train.csv --target fat --method plsr --preprocess snv --output fat.fdacal"
COMPARE = "compare train.csv --target fat --methods plsr,ridge --preprocess snv"


def status_of(command, *more):
    """Run the words of `command`, with `more` as arguments that are not split, and give the exit status."""
    with pytest.raises(SystemExit) as stop:
        main([*command.split(), *more])
    return stop.value.code


def table_of(rows):
    spectra = load_example("tecator")[rows]
    return spectra.samples[["fat"]].join(
        pd.DataFrame(spectra.values[:, ::3], spectra.samples.index, spectra.wavelengths[::3].round(3))
    )
