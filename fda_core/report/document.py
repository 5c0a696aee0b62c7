"""One HTML file that opens offline and prints well."""

from datetime import date
from importlib.resources import files

import pandas as pd

from fda_core.calibration import Calibration, Check
from fda_core.calibration.record import versions
from fda_core.errors import DataError
from fda_core.report import blocks, calibration_sections, study_sections, summaries
from fda_core.report.blocks import Section
from fda_core.report.script import Origin, calibration_script, comparison_script
from fda_core.validation import Comparison


def _code(comparison: Comparison, calibration: Calibration | None, origin: Origin) -> Section:
    try:
        script = comparison_script(comparison, origin)
    except DataError as error:
        return Section("The code", [blocks.text(str(error))])
    parts = [blocks.text("This script computes the comparison again."), blocks.code(script)]
    if calibration and (model := comparison.models.get(calibration.record.method)):
        purpose = f"This one fits the calibration{', without its correction' * bool(calibration.correction)}."
        parts += [blocks.text(purpose), blocks.code(calibration_script(comparison.study, model, origin))]
    return Section("The code", parts)


def _versions(calibration: Calibration | None) -> Section:
    def listed(found: dict[str, str]) -> str:
        return ", ".join(f"{name} {version}" for name, version in found.items())

    now = versions()
    fitted = listed(calibration.record.versions) if calibration and calibration.record.versions != now else None
    return Section("Versions", [blocks.facts([("This report", listed(now)), ("The calibration", fitted)])])


def html_report(
    comparison: Comparison | None = None,
    *,
    calibration: Calibration | None = None,
    predictions: pd.DataFrame | Check | None = None,
    origin: Origin | None = None,
) -> str:
    """A report on a comparison, a calibration or both, with the calibration's `predictions` if there are any.

    With the `origin` of the comparison's spectra, it names them and holds the script that computes it again.
    It shows sample ids, reference values and predictions, but of the spectra only their mean and spread.
    """
    # Both are slow to import, and most commands write no report.
    from jinja2 import Environment, StrictUndefined
    from plotly.offline import get_plotlyjs

    sections: list[Section] = []
    if calibration:
        title, lead = f"Calibration for {calibration.target}", calibration_sections.headline(calibration)
        sections.append(calibration_sections.about(calibration, with_notes=comparison is None))
        if predictions is not None:
            sections += calibration_sections.predicted(calibration, predictions)
            lead += f" {summaries.domain_sentence(getattr(predictions, 'table', predictions))}"
    elif comparison and predictions is None:
        title = f"Comparison of methods for {comparison.study.target}"
        lead = f"Recommended: {comparison.recommended}. {comparison.recommendation}"
    else:
        raise DataError("A report needs a comparison or a calibration, and predictions need their calibration.")
    if comparison:
        featured = calibration.record.method if calibration else None
        sections += study_sections.of(comparison, featured if featured in comparison.models else comparison.recommended)
        sections += [_code(comparison, calibration, origin)] if origin else []
    sections.append(_versions(calibration))

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string(files("fda_core.report").joinpath("report.html.jinja").read_text("utf-8"))
    has_figures = any(block.kind == "figures" for section in sections for block in section.blocks)
    return template.render(
        title=title,
        subtitle=" · ".join(filter(None, [origin.name if origin else None, date.today().isoformat(), "FDA Core"])),
        lead=lead,
        sections=sections,
        width=blocks.PAGE_WIDTH,
        plotly=get_plotlyjs() if has_figures else "",
    )
