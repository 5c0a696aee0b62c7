"""A folder of data sets: tasks.csv lists "data" and "target", and each DATA.csv has a "split" column.

A column named "group" marks replicates.
"""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fda_core import Spectra, read_spectra

FIRST_VERDICT = ["pcr", "plsr", "auto"]  # the methods that a comparison runs first


@dataclass(frozen=True)
class Task:
    name: str
    spectra: Spectra
    target: str
    groups: str | None


def load_tasks(folder: Path, listing: str = "tasks") -> list[Task]:
    listed = pd.read_csv(Path(folder) / f"{listing}.csv")
    spectra = {data: read_spectra(Path(folder) / f"{data}.csv") for data in listed["data"].unique()}
    return [
        Task(f"{data}:{target}", spectra[data], target, "group" if "group" in spectra[data].samples else None)
        for data, target in zip(listed["data"], listed["target"], strict=True)
    ]
