"""Rossi et al., section 4: B-splines, mutual information and an RBF network, against three linear models."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from fda_core._base.progress import Progress, reporting, steps
from fda_core.basis import BSplineSearch
from fda_core.comparison.study import Study
from fda_core.lessons.papers import published
from fda_core.lessons.papers.protocol import DEFAULT, RAW, compared, describe_data, own_study, row_notes, scored
from fda_core.methods import Method, make_method
from fda_core.spectra.axis import EPSILON

FOLDS = 3
AS_PUBLISHED: dict[str, Any] = {"preprocess": "none", "folds": FOLDS}
ONE_PLAIN_NETWORK: dict[str, Any] = {"max_variables": 16, "decorrelate": False, "members": 1}
PROTOCOL: dict[str, tuple[str, dict[str, Any]]] = {
    "PCR": ("pcr", AS_PUBLISHED),
    "PLSR": ("plsr", AS_PUBLISHED),
    "MI + RBFN": ("spline-mi-rbfn", AS_PUBLISHED | {"stop": "first-fall"} | ONE_PLAIN_NETWORK),
    "MI + LR": ("spline-mi-linear", AS_PUBLISHED | {"stop": "first-fall"}),
    DEFAULT: ("spline-mi-rbfn", {}),
}
UNSTATED = (
    "The paper cites its search and does not describe its network. Ours: Kraskov's estimate with k = 6, a stop at the "
    "first fall or 16 variables, and 6, 20 or 60 Ward centres with one width and a small ridge."
)


def grass_difference(study: Study) -> str:
    return (
        f"Published: {published.GRASS_DATA}. That data is not available, so the errors cannot be compared. "
        f"Ours: {describe_data(study)}."
    )


def published_table() -> pd.DataFrame:
    return pd.DataFrame(published.GRASS.values(), list(published.GRASS)).add_prefix("published_")


@dataclass(frozen=True)
class SplineRerun:
    """The spline paper, rerun. `table` has our variables, nmse and rmse beside its figures, under its method names."""

    study: Study
    search: BSplineSearch
    models: dict[str, Method]
    table: pd.DataFrame

    @property
    def differences(self) -> list[str]:
        sizes, orders = self.search.errors.index, self.search.errors.columns
        return [
            grass_difference(self.study),
            f"Published: {published.GRASS_BASIS}. Ours: {self.search.size} of order {self.search.order}, from sizes "
            f"{sizes[0]} to {sizes[-1]} and orders {orders[0]} to {orders[-1]}.",
            *self.search.notes,
            UNSTATED,
            "It does not define NMSE or say whether PCR and PLSR scale the spectra. Ours divides by the variance of "
            "all targets, and only centres, with up to 40 and 25 components.",
            *row_notes(self.study),
            RAW,
            f"{DEFAULT} is not in the paper: it is MI + RBFN with the search walking past the first fall, partly "
            "decorrelated coefficients, and the best few networks averaged, with preprocessing chosen on the "
            f"calibration set ({self.models[DEFAULT].preprocessing_}).",
        ]

    @property
    def verdict(self) -> str:
        """The paper's data is not available, so this only sets our order of the methods beside its own."""
        network, plsr = self.table.loc[["MI + RBFN", "PLSR"], "nmse"]
        return (
            f"**No verdict** without the paper's grass data. Here the NMSE of MI + RBFN is {compared(network, plsr)} "
            f"that of PLSR. Published, on grass: {published.GRASS['MI + RBFN'].nmse:g} against "
            f"{published.GRASS['PLSR'].nmse:g}."
        )

    @property
    def takeaway(self) -> str:
        network = self.models["MI + RBFN"]
        importance = self.models["PLSR"].model_.importance_
        ranges = "one range" if len(network.bands_) == 1 else f"{len(network.bands_)} ranges"
        return (
            f"Of the paper's four, **{self.table['nmse'].drop(DEFAULT).idxmin()}** errs least here; on the paper's "
            f"data, MI + RBFN did. The search keeps {len(network.selected_)} of {self.search.size} coefficients, in "
            f"{ranges}, while PLSR leans on {(importance > EPSILON).sum():,} of {len(importance):,} wavelengths."
        )


def rerun_splines(study: Study, progress: Progress | None = None) -> SplineRerun:
    """Everything is tuned on the calibration set, and then tried once on the validation set."""
    study = own_study(study)
    models = {}
    rows = []
    with reporting(progress):
        for title in steps(list(PROTOCOL), str):
            name, settings = PROTOCOL[title]
            model = models[title] = study.fit(make_method(name, random_state=study.random_state, **settings))
            rows.append({"variables": model.n_variables_} | scored(study, model))
    search = study.training.sample().treated([]).spline_search()
    return SplineRerun(study, search, models, pd.DataFrame(rows, list(PROTOCOL)).join(published_table()))
