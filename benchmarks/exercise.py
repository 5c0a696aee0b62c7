"""Whether the exercise works for any name: does the trap matter, does it show, and are the planted bands found?

python -m benchmarks.exercise [NAMES]
"""

import sys

import pandas as pd

from fda_core.comparison.outliers import large_residuals
from fda_core.lessons.exercise.student_data import StudentData, student_data
from fda_core.lessons.exercise.traps import DAY, SPLIT, TARGET
from fda_core.project.project import Project
from fda_core.spectra.axis import inside

FIRST_NUMBER = 30_000
CLEARLY_APART = 2  # standard deviations within a class, at some wavelength


def shows_on_explore(data: StudentData, project: Project) -> bool:
    """Whether the trap stands out where the key says that it does."""
    planted = data.trap.choices.get("exclude", [])
    match data.trap.kind:
        case "broken scan":
            return [project.explore().table.index[0]] == planted
        case "mistyped value" | "swapped values":
            worst = large_residuals(project.study, "auto", 0.99).table.nlargest(len(planted), "severity")
            return sorted(worst.index) == planted and worst["flagged"].all()
    column = DAY if data.trap.kind == "daily drift" else SPLIT
    classes = pd.DataFrame(project.explore().treated.values).groupby(data.spectra.samples[column].to_numpy())
    means = classes.mean()
    return ((means.max() - means.min()) / classes.std().max()).max() > CLEARLY_APART


def worked_through(name: str | int) -> dict[str, object]:
    """Give the trap's kind, the factor by which it changes PLSR's error, and what the product finds."""
    data = student_data(name)
    project = data.new_project()
    project.edit(methods=["plsr"])
    before, shows = project.compare(TARGET).table.loc["plsr"], shows_on_explore(data, project)
    project.edit(**data.trap.choices)
    after = project.compare(TARGET).table.loc["plsr"]
    error = "test_rmse" if data.trap.kind == "interferent" else "cv_rmse"
    bands = project.select().ranked_bands()[["low", "high"]].to_numpy()
    centers = pd.DataFrame(data.true_bands).mean(axis="columns").to_numpy()
    return {
        "trap": data.trap.kind,
        "factor": after.get("new_batch_rmse", before[error]) / after[error],
        "shows": bool(shows),
        "centres found": int(inside(bands, centers).sum()),
        "share of axis": inside(bands, data.spectra.wavelengths).mean(),
    }


def main(count: int) -> None:
    names = pd.DataFrame(worked_through(FIRST_NUMBER + number) for number in range(count))
    summary = names.groupby("trap").agg(
        names=("factor", "size"),
        least_factor=("factor", "min"),
        median_factor=("factor", "median"),
        shows=("shows", "sum"),
        all_bands_found=("centres found", lambda found: (found == 3).sum()),
        fewest_found=("centres found", "min"),
        share_of_axis=("share of axis", "median"),
    )
    print(summary.round(2).to_string())


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
