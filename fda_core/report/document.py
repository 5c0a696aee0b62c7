"""The report on a comparison, a calibration or both: one HTML file that opens offline and prints well."""

import math
from collections.abc import Mapping, Sequence

from fda_core._base.errors import DataError, OwnCodeError
from fda_core.calibration.base import BaseCalibration, TargetCalibration
from fda_core.calibration.leaks import KEPT_SPECTRA
from fda_core.calibration.predictions import Predicted, Predictions
from fda_core.calibration.several import numbers_in
from fda_core.comparison.comparison import Comparison, Comparisons
from fda_core.comparison.pretreated import bare
from fda_core.comparison.study import Study
from fda_core.methods import method_title
from fda_core.methods.base import Method
from fda_core.notes.phrases import listed
from fda_core.project.library import LibraryEntry
from fda_core.project.origin import Origin
from fda_core.project.recipe import Recipe
from fda_core.report import blocks
from fda_core.report import calibration as of_calibrations
from fda_core.report import comparison as of_comparisons
from fda_core.report.blocks import MOST_NAMED, Section
from fda_core.report.comparison.number import overview_sentence, overview_table
from fda_core.report.page import html_page, versions_section
from fda_core.report.script import comparison_script, script_of_target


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
    recipe = recipe or Recipe()
    comparisons = comparison.by_target if comparison else {}
    _require_one_subject(comparisons, calibration, has_predictions=predictions is not None)
    if calibration is None:
        title = title or f"Comparison of methods for {listed(list(comparisons), MOST_NAMED)}"
        lead, sections = _about_all(comparisons, None, None, recipe)
    else:
        title = title or of_calibrations.presenter_for(calibration).title
        predicted = None if predictions is None else Predictions.of(calibration, predictions)
        lead, sections = _about_all(comparisons, calibration, predicted, recipe)

    if comparison:
        first = of_comparisons.presenter_for(next(iter(comparisons.values())))
        sections += _left_out(first.comparison.study, recipe.reasons)
        sections += [_settings(*comparisons.values()), Section(first.formulas_title, [blocks.table(first.formulas())])]
        if origin:
            sections.append(_code(comparison, calibration.by_target if calibration else {}, origin, recipe))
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
    comparisons: Mapping[str, Comparison],
    calibration: BaseCalibration | None,
    predictions: Predictions | None,
    recipe: Recipe,
) -> tuple[str, list[Section]]:
    """Give the conclusion and the sections. With several targets an overview comes first, and titles name theirs."""
    calibrations = calibration.by_target if calibration else {}
    targets = list(calibrations or comparisons)
    predicted = {target: predictions.only(target) for target in predictions.predicted} if predictions else {}
    parts = {
        target: _about_target(
            comparisons.get(target), calibrations.get(target), predicted.get(target), recipe, is_alone=len(targets) == 1
        )
        for target in targets
    }
    if len(targets) == 1 and (calibration or len(comparisons[targets[0]].study.plan.targets) == 1):
        return parts[targets[0]]

    if calibration:
        lead = "Each target has its own model. Their errors are in the overview."
        overview = of_calibrations.presenter_for(calibration).overview_blocks(predictions)
    else:
        lead = overview_sentence(comparisons)
        overview = [blocks.table(overview_table(comparisons, recipe))]
    of_targets = [section.about(target) for target, (_, own) in parts.items() for section in own]
    return lead, [Section("Overview", overview), *of_targets]


def _about_target(
    comparison: Comparison | None,
    calibration: TargetCalibration | None,
    predictions: Predictions | None,
    recipe: Recipe,
    *,
    is_alone: bool,
) -> tuple[str, list[Section]]:
    """Give the conclusion about one target, and its sections."""
    lead = ""
    sections: list[Section] = []
    if calibration:
        presenter = of_calibrations.presenter_for(calibration)
        lead = presenter.headline()
        sections += presenter.sections(predictions, with_notes=comparison is None, is_alone=is_alone)
        if predictions:
            lead += f" {presenter.summary(predictions)}"
    if comparison:
        number = numbers_in(calibration).get(calibration.target) if calibration else None
        compared = of_comparisons.presenter_for(comparison, recipe, shown_as=number.display if number else None)
        lead = lead or compared.recommendation()
        sections += compared.sections((calibration and _name_in(comparison, calibration)) or comparison.featured)
    return lead, sections


def _name_in(comparison: Comparison, calibration: TargetCalibration) -> str | None:
    """Find the calibration's model in the comparison, by its method and its cross-validated figure."""
    figures = comparison.table[f"cv_{comparison.study.task.error}"]
    as_compared = of_calibrations.presenter_for(calibration).compared_figure
    for name, result in comparison.results.items():
        if result.name == calibration.record.method and math.isclose(figures[name], as_compared):
            return name
    return None


def _left_out(study: Study, reasons: Mapping[str, str]) -> list[Section]:
    """List each exclusion with its reason, if there are any."""
    own = {name: reasons.get(name, "") for name in study.plan.exclude}
    return [Section("Left out by hand", [blocks.exclusions(own)])] if own else []


def _settings(*comparisons: Comparison) -> Section:
    study = comparisons[0].study
    facts = [
        ("Groups", "none; exact copies of a spectrum stay together" if study.groups is None else study.groups),
        ("Outer folds", study.rows.folds),
        ("Random seed", str(study.random_state)),
    ]
    models = {name: model for comparison in comparisons for name, model in comparison.models.items()}
    for name, model in models.items():
        pinned = model.pinned() if isinstance(model, Method) else bare(model).get_params(deep=False)
        settings = ", ".join(f"{setting}={value!r}" for setting, value in pinned.items())
        facts.append((method_title(name), settings or "the defaults"))
    return Section("Settings", [blocks.facts(facts)])


def _code(
    compared: Comparison | Comparisons, calibrations: Mapping[str, TargetCalibration], origin: Origin, recipe: Recipe
) -> Section:
    comparisons = compared.by_target.values()
    have_same_methods = len({each.planned for each in comparisons}) == 1  # not so where each judges its calibration's
    try:
        scripts = [
            comparison_script(each, origin, recipe) for each in ([compared] if have_same_methods else comparisons)
        ]
    except OwnCodeError as error:
        return Section("The recipe", [blocks.text(str(error))])
    purpose = "This script holds every choice, and computes the comparison again."
    if not have_same_methods:
        purpose = "These scripts hold every choice, and each computes one target's comparison again."
    parts = [blocks.text(purpose), *map(blocks.code, scripts)]
    for target, comparison in compared.by_target.items():
        calibration = calibrations.get(target)
        if calibration and (name := _name_in(comparison, calibration)):
            purpose = "This one fits the calibration" + (f" for {target}" if len(calibrations) > 1 else "")
            purpose += (
                ", without its correction."
                if any(each.correction for each in numbers_in(calibration).values())
                else "."
            )
            keep_spectra = KEPT_SPECTRA in calibration.leaks
            script = script_of_target(calibration, comparison.study, comparison.models[name], origin, keep_spectra)
            parts += [blocks.text(purpose), blocks.code(script)]
    return Section("The recipe", parts)
