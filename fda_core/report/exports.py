"""The tables that users take away: of a fitted method, and the numbers behind its plotted curves."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from fda_core._base.arrays import Floats
from fda_core._base.display import Display, with_unit_in_brackets
from fda_core._base.errors import DataError
from fda_core.basis import GaussianBasis
from fda_core.comparison.selections import ranked_bands
from fda_core.methods import Method, MethodResult
from fda_core.methods.result import Search
from fda_core.plots.style import AXIS_TITLES, unit_text
from fda_core.report.tables import with_axis_title
from fda_core.spectra import Spectra
from fda_core.spectra.axis import EPSILON, supports

PLACES = ("low", "high", "centre", "width", "peak")  # the columns of a band


def bands_table(models: Mapping[str, BaseEstimator], unit: str | None) -> pd.DataFrame:
    """One row a band of each fitted method that selects. `also_needs` is any step that uses the whole spectrum.

    Examples
    --------
    >>> from fda_core import Study, load_example
    >>> model = Study(load_example("tecator"), "fat").fit("bands", "d1")
    >>> list(bands_table({"bands": model}, "nm"))
    ['method', 'band', 'low', 'high', 'unit', 'also_needs', 'reliance', 'candidates']
    """
    rows = []
    for name, model in models.items():
        if isinstance(model, Method) and model.result_.selection:
            also_needs = ", ".join(model.result_.whole_spectrum_steps)
            ranked = ranked_bands(model.result_, EPSILON, unit).sort_values("low")
            for number, band in enumerate(ranked.itertuples(), start=1):
                rows.append((name, number, band.low, band.high, unit or "", also_needs, band.reliance, band.candidates))
    return pd.DataFrame(rows, columns=["method", "band", "low", "high", "unit", "also_needs", "reliance", "candidates"])


def committee_table(result: MethodResult) -> pd.DataFrame:
    rows = [(each.model, each.preprocessing, each.weight, each.cv_rmse) for each in result.committee]
    return pd.DataFrame(rows, columns=["Model", "Preprocessing", "Weight", "Tuning RMSE"])


def coefficients_table(model: BaseEstimator, spectra: Spectra) -> pd.DataFrame:
    """Each spectrum's coefficients in a fitted method's basis, after its preprocessing.

    Returns
    -------
    DataFrame of shape (n, size of the basis)
        A heading gives the coefficient's number from 1, its wavelength range, and whether the model selected it.

    Examples
    --------
    >>> from fda_core import Study, load_example, make_method
    >>> meat = load_example("tecator")
    >>> model = Study(meat, "fat").fit(make_method("bands", preprocess="d1", size=20))
    >>> coefficients_table(model, meat).shape
    (215, 20)
    """
    if not isinstance(model, Method) or model.result_.basis is None:
        raise DataError("This method has no single basis. Choose one that uses B-splines or Gaussian kernels.")
    result = model.result_
    projection = model.result_.basis.projection
    selected = set(result.selection.selected) if result.selection else set()
    headings = []
    for index, in_range in enumerate(supports(projection, EPSILON)):
        wavelengths = result.chain.wavelengths_[in_range]
        mark = ", selected" if index in selected else ""
        headings.append(f"c{index + 1} ({wavelengths[0]:g} to {wavelengths[-1]:g}{mark})")
    ids = spectra.samples.index
    return pd.DataFrame(
        np.asarray(result.chain.transform(spectra.values)) @ projection.T, ids.rename(ids.name or "sample"), headings
    )


def by_wavelength(wavelengths: Floats, **columns: Floats) -> pd.DataFrame:
    return pd.DataFrame(columns, pd.Index(wavelengths, name="wavelength"))


def headed(table: pd.DataFrame, unit: str | None, target: Display | None = None) -> pd.DataFrame:
    """Make a table stand alone in a file: places on the axis are headed with its unit, and a column names the target.

    Examples
    --------
    >>> table = pd.DataFrame({"wavelength": [4000.0], "low": [3990.0]})
    >>> list(headed(table, "cm-1", Display.of("oil", [3.0], "%")))
    ['Wavenumber (cm⁻¹)', 'low (cm⁻¹)', 'target']
    """
    places = {name: with_unit_in_brackets(name, unit_text(unit)) for name in PLACES}
    table = with_axis_title(table, AXIS_TITLES.get(unit, str(unit))).rename(columns=places)
    return table.assign(target=target.label) if target else table


def numbered(counter: str, first: int, **columns: Floats) -> pd.DataFrame:
    """The columns, beside a `counter` that starts at `first`."""
    table = pd.DataFrame(columns)
    return table.set_axis(pd.RangeIndex(first, first + len(table), name=counter))


def importance(result: MethodResult) -> pd.DataFrame:
    return by_wavelength(result.chain.axis_, importance=result.importance)


def search_path(search: Search) -> pd.DataFrame:
    rows = [(step.action, step.variable + 1, len(step.subset), step.information, step.error) for step in search.steps]
    table = pd.DataFrame(rows, columns=["action", "coefficient", "coefficients held", "information", "tuning rmse"])
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="step")).dropna(axis=1, how="all")


def selected_weights(result: MethodResult) -> pd.DataFrame:
    """Each selected coefficient's weights on the treated spectrum."""
    assert result.basis and result.selection
    columns = {
        f"coefficient {index + 1}": result.basis.projection[index] for index in np.sort(result.selection.selected)
    }
    return by_wavelength(result.chain.wavelengths_, **columns)


def kernels(basis: GaussianBasis) -> pd.DataFrame:
    return numbered("kernel", 1, centre=basis.centers_, width=basis.widths_)


def sample_list_for_display(samples: pd.DataFrame) -> pd.DataFrame:
    """The table of `list_samples` under plain headings, without the columns that have nothing to say."""
    headings = {
        "problem": "No partner",
        "nearest": "Nearest candidate",
        "file": "File",
        "id": "Sample id",
        "paired_with": "Reference row",
        "reference": f"Reference value ({samples.attrs['target']})",
        "group": "Group",
        "side": "Set",
    }
    return samples[list(headings)].dropna(axis="columns", how="all").rename(columns=headings)
