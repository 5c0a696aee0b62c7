"""The report on a comparison, a calibration or both: one HTML file that opens offline and prints well."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from fda_core._base.errors import DataError
from fda_core.calibration.base import BaseCalibration, TargetCalibration
from fda_core.calibration.predictions import Predicted, Predictions
from fda_core.calibration.several import numbers_in
from fda_core.notes.phrases import listed
from fda_core.report.blocks import MOST_NAMED, Section
from fda_core.report.calibration import presenter_for
from fda_core.report.page import html_page, versions_section

if TYPE_CHECKING:  # these import all that fits a model, which would double the wait for a report on predictions
    from fda_core.comparison.comparison import Comparison, Comparisons
    from fda_core.project.library import LibraryEntry
    from fda_core.project.origin import Origin
    from fda_core.project.recipe import Recipe
    from fda_core.report.comparison_in_report import ComparisonInReport


def html_report(
    comparison: Comparison | Comparisons | None = None,
    *,
    calibration: BaseCalibration | None = None,
    predictions: Predicted | Predictions | None = None,
    origin: Origin | None = None,
    recipe: Recipe | None = None,
    warning: str = "",
    calibration_name: str = "",
    title: str = "",
    preface: Sequence[Section] = (),
) -> str:
    """Write a report on a comparison, a calibration or both.

    It shows sample ids, reference values and predictions. Of the spectra, it has their mean and spread, and for a
    comparison the scores and loadings of two components, which give a rough likeness of each.

    Parameters
    ----------
    comparison : Comparison or Comparisons, optional
    calibration : BaseCalibration, optional
    predictions : DataFrame or Check, or a dict of them by target, optional
        What the calibration's `predict` or `check` gave.
    origin : Origin, optional
        Of the comparison's spectra. With it, the report names them and holds the script that computes it again.
    recipe : Recipe, optional
        Gives the units, the decimals and the reasons for exclusions.
    warning : str
        Stands at the top, such as that the result is out of date.
    calibration_name : str
        What to call the calibration, in place of its own `name`.
    title : str
        In place of the usual one.
    preface : list of Section
        Sections that come before the report's own, as a student's answers do.

    Returns
    -------
    str
        One HTML page, which needs no other file.

    Examples
    --------
    >>> from fda_core import compare, load_example
    >>> "Comparison of methods for fat" in html_report(compare(load_example("tecator"), "fat", ["plsr"], "snv"))
    True
    """
    if isinstance(comparison, BaseCalibration):
        raise DataError("The first argument is for a comparison. Give a calibration as calibration=.")
    comparisons = comparison.by_target if comparison else {}
    _require_one_subject(comparisons, calibration, has_predictions=predictions is not None)
    compared = None
    if comparison:
        from fda_core.report.comparison_in_report import ComparisonInReport  # slow to import

        compared = ComparisonInReport(comparison, calibration.by_target if calibration else {}, recipe)
    if calibration is None:
        title = title or f"Comparison of methods for {listed(list(comparisons), MOST_NAMED)}"
        lead, sections = _about_all(compared, None, None)
    else:
        title = title or presenter_for(calibration).title
        predicted = None if predictions is None else Predictions.of(calibration, predictions)
        lead, sections = _about_all(compared, calibration, predicted)

    if compared:
        sections += compared.last_sections(origin)
    sections.append(versions_section(calibration.records if calibration else ()))
    about = [calibration_name or (calibration.name if calibration else ""), origin.name if origin else ""]
    return html_page(title, " · ".join(filter(None, about)), lead, [*preface, *sections], warning)


def entry_report(
    entry: LibraryEntry,
    origin: Origin | None,
    recipe: Recipe,
    predictions: Predictions | None = None,
    warning: str = "",
) -> str:
    """Write the report on a calibration of a project, with any comparisons that it was judged by."""
    from fda_core.comparison.comparison import Comparisons  # slow to import

    judged = {target: each.value for target, each in entry.comparisons.items()}
    compared = Comparisons(judged) if len(judged) > 1 else next(iter(judged.values()), None)
    return html_report(
        compared,
        calibration=entry.calibration,
        predictions=predictions,
        origin=origin,
        recipe=recipe,
        warning=warning,
        calibration_name=entry.title,
    )


def _require_one_subject(
    comparisons: Mapping[str, Comparison], calibration: BaseCalibration | None, *, has_predictions: bool
) -> None:
    if calibration is None:
        if has_predictions or not comparisons:
            raise DataError("A report needs a comparison or a calibration, and predictions need their calibration.")
        return
    for target, comparison in comparisons.items():
        if comparison.study.plan.as_classes == bool(numbers_in(calibration)):
            raise DataError("One of the comparison and the calibration is about classes, and the other about a number.")
        if target not in calibration.by_target:
            raise DataError(f"The comparison is about {target!r}, which the calibration does not predict.")


def _about_all(
    compared: ComparisonInReport | None, calibration: BaseCalibration | None, predictions: Predictions | None
) -> tuple[str, list[Section]]:
    """Give the conclusion and the sections. With several targets an overview comes first, and titles name theirs."""
    comparisons = compared.by_target if compared else {}
    calibrations = calibration.by_target if calibration else {}
    targets = list(calibrations or comparisons)
    predicted = {target: predictions.only(target) for target in predictions.predicted} if predictions else {}
    parts = {}
    for target in targets:
        recommendation, judged = compared.about(target) if compared and target in comparisons else ("", [])
        lead, own = _about_calibration(
            calibrations.get(target), predicted.get(target), with_notes=not judged, is_alone=len(targets) == 1
        )
        parts[target] = lead or recommendation, own + judged
    if len(targets) == 1 and (calibration or len(comparisons[targets[0]].study.plan.targets) == 1):
        return parts[targets[0]]

    if calibration:
        lead = "Each target has its own model. Their errors are in the overview."
        overview = presenter_for(calibration).overview_blocks(predictions)
    elif compared:
        lead, overview = compared.overview()
    of_targets = [section.about(target) for target, (_, own) in parts.items() for section in own]
    return lead, [Section("Overview", overview), *of_targets]


def _about_calibration(
    calibration: TargetCalibration | None, predictions: Predictions | None, *, with_notes: bool, is_alone: bool
) -> tuple[str, list[Section]]:
    """Give the conclusion about one target's calibration, and its sections."""
    if calibration is None:
        return "", []
    presenter = presenter_for(calibration)
    lead = presenter.headline() + (f" {presenter.summary(predictions)}" if predictions else "")
    return lead, presenter.sections(predictions, with_notes=with_notes, is_alone=is_alone)
