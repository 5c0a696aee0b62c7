"""Write a small project that uses every part of the format, and what it must show, into saved/vN.

    python tests/storage/write_projects.py

Every later release must open these files, so never write a format's folder again once it has been released.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from fda_core import (
    EPO,
    METHODS,
    Cancelled,
    Crop,
    Origin,
    Project,
    Recipe,
    Spectra,
    Split,
    load_example,
    make_method,
    repeat_scans,
)
from fda_core.project.runs import ComparisonRun
from fda_core.storage.file_kinds import PROJECT_FILE

SAVED = Path(__file__).parent / "saved" / "project"


def spectra(unit):
    meat = load_example("tecator")[np.repeat(np.arange(28), 2)]
    values = meat.values[:, ::3] + np.random.default_rng(0).normal(0, 1e-4, (56, 34))
    values[5, 2] = np.nan
    samples = meat.samples[["fat", "water"]].assign(
        batch=np.arange(56) // 8,
        checked=np.arange(56) % 2 == 0,
        day=pd.date_range("2026-03-01", periods=56),
        remark=["=wet", None] * 28,
    )
    samples.iloc[-2:, 0] = np.nan
    return Spectra(values, meat.wavelengths[::3], samples, unit, meat.notes)


def stop(so_far):
    raise Cancelled


def make():
    origin = Origin("read_spectra", (["a.csv", "b.csv"],), {"references": "lab.csv"}, name="a.csv and 1 more")
    mine = {"mine": make_method("plsr", preprocess="msc", n_components=3), "ridge": "ridge"}
    cool = spectra(None)[20:28:2]
    warm = cool.replace(values=cool.values + 0.01 * np.sin(cool.wavelengths / 9))
    mine["epo"] = make_method("plsr", preprocess=["snv", EPO(repeat_scans(cool, warm), 1)], n_components=3)
    mine["scaled"] = make_method("plsr", preprocess="snv+autoscale", n_components=3)
    project = Project(spectra(None), Recipe("water", mine, exclude=["3 (scan 2)"], folds=2), origin)
    project.compare()
    project.edit(target=["fat", "water"], focus="water", reasons={"3 (scan 2)": "a gap"})
    project.edit(units={"fat": "%"}, decimals={"fat": 1}, limits={"fat": (None, 20)})
    project.compare()
    project = project.with_spectra(spectra("nm"), origin)
    project.edit(target="fat", methods=list(METHODS), preprocess=[Crop(860, np.inf), "d1"], random_state=3)
    project.edit(split=Split("spxy", 0.3), average=True, splines=(3, 10), kernels=5, subsamples=3, epsilon=0.05)
    project.edit(rounds=19)
    project.edit(settings={"bands": {"max_bands": 2}}, level=0.9, search_sizes=(5, 15), outlier_components=3)
    project.edit(identity_level=0.8, explored_steps=["fixed", "snv"], explored_column="day", explored_components=(2, 3))
    project.compare()
    for selector in "gaussian-delta-lssvm", "spline-mi-linear":
        project.edit(selector=selector)
        project.select()
    project.selection_stability()
    project.band_curve()
    project.filter_curve()
    project.learning_curve("ridge")
    project.permutation_test("ridge")
    project.calibrate("bands")
    project.correct("fat-bands.fdacal", project.spectra[6:30], even_if_not_needed=True)
    try:
        project.run(ComparisonRun(project.recipe.changed(folds=3)), on_update=stop)
    except Cancelled:
        return project


def make_classes():
    meat = spectra("nm")[6:54]
    meat = meat.replace(samples=meat.samples.assign(grade=pd.qcut(meat.samples["fat"], 3, labels=False)))
    project = Project(meat, Recipe("grade", preprocess="snv", as_classes=True, genuine="1", folds=2))
    project.edit(split=["4", "10", "11", "20"])
    project.compare()
    project.select()
    project.calibrate("plsda")
    project.fit_identity()
    return project


def shown_of_classes(project):
    classifier, identity = project.calibrations.values()
    return {
        "brier": project.compare().table["cv_brier"].tolist(),
        "selected": np.ravel(project.select().model.bands()).tolist(),
        "probability": classifier.predict(project.spectra[:4])["probability of 0"].tolist(),
        "distance": identity.predict(project.spectra[:4])["distance"].tolist(),
    }


def shown(project):
    """What a colleague would see, as plain data."""
    new = project.spectra[:4]
    comparison = project.compare()
    return {
        "recipe": repr(project.recipe),
        "samples": project.spectra.samples.astype(str).to_csv(),
        "test rows": comparison.study.rows.test.tolist(),
        "results": [result.run.topic for result in project.results.finished if not project.is_current(result)],
        "unfinished": list(project.results.unfinished.value.evaluations),
        "numbers": {
            "spectra": [float(np.nansum(project.spectra.values))],
            "errors": comparison.table[["cv_rmse", "test_rmse"]].to_numpy().ravel().tolist(),
            **{name: model.predict(new.values).tolist() for name, model in comparison.models.items()},
            "selected": np.ravel(project.select().model.bands(0.05)).tolist(),
            "stability": project.selection_stability().frequency.tolist(),
            "filter curve": project.filter_curve().table["cv_rmse"].tolist(),
            "curve": project.band_curve().table["cv_rmse"].tolist(),
            **{name: each.predict(new, 0.8)["upper"].tolist() for name, each in project.calibrations.items()},
        },
    }


if __name__ == "__main__":
    folder = SAVED / f"v{PROJECT_FILE.version}"
    folder.mkdir(parents=True)
    made = make()
    made.save(folder / "meat.fdaproj")
    (folder / "expected.json").write_text(json.dumps(shown(made), indent=1), encoding="utf-8")
    made = make_classes()
    made.save(folder / "classes.fdaproj")
    (folder / "classes.json").write_text(json.dumps(shown_of_classes(made), indent=1), encoding="utf-8")
