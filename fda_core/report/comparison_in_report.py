"""What a comparison adds to a report. It is apart, so that a report on a calibration imports no code that fits one."""

import math
from collections.abc import Mapping

from fda_core._base.errors import OwnCodeError
from fda_core.calibration.base import TargetCalibration
from fda_core.calibration.leaks import KEPT_SPECTRA
from fda_core.calibration.several import numbers_in
from fda_core.comparison.comparison import Comparison, Comparisons
from fda_core.comparison.pretreated import bare
from fda_core.comparison.study import Study
from fda_core.methods import method_title
from fda_core.methods.base import Method
from fda_core.project.origin import Origin
from fda_core.project.recipe import Recipe
from fda_core.report import blocks
from fda_core.report import calibration as of_calibrations
from fda_core.report.blocks import Block, Section
from fda_core.report.comparison import presenter_for
from fda_core.report.comparison.number import overview_sentence, overview_table
from fda_core.report.script import comparison_script, script_of_target


class ComparisonInReport:
    """The comparison of one target or several, beside the calibrations that the report is also about."""

    def __init__(
        self,
        compared: Comparison | Comparisons,
        calibrations: Mapping[str, TargetCalibration],
        recipe: Recipe | None,
    ) -> None:
        self.compared, self.by_target = compared, compared.by_target
        self.calibrations = calibrations
        self.recipe = recipe or Recipe()

    def overview(self) -> tuple[str, list[Block]]:
        return overview_sentence(self.by_target), [blocks.table(overview_table(self.by_target, self.recipe))]

    def about(self, target: str) -> tuple[str, list[Section]]:
        """Give the recommendation for one target, and its sections."""
        comparison, calibration = self.by_target[target], self.calibrations.get(target)
        number = numbers_in(calibration).get(calibration.target) if calibration else None
        presenter = presenter_for(comparison, self.recipe, shown_as=number.display if number else None)
        featured = (calibration and _name_in(comparison, calibration)) or comparison.featured
        return presenter.recommendation(), presenter.sections(featured)

    def last_sections(self, origin: Origin | None) -> list[Section]:
        first = presenter_for(next(iter(self.by_target.values())))
        return [
            *_left_out(first.comparison.study, self.recipe.reasons),
            _settings(*self.by_target.values()),
            Section(first.formulas_title, [blocks.table(first.formulas())]),
            *([_code(self.compared, self.calibrations, origin, self.recipe)] if origin else []),
        ]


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
