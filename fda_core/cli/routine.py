"""The commands for a calibration in routine use: validate, correct, chart, standards and transfer."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fda_core._base.errors import DataError
from fda_core._base.typed import typed_number
from fda_core.calibration.advice import Advised
from fda_core.calibration.base import BaseCalibration
from fda_core.calibration.input import UnusableSpectrum
from fda_core.calibration.names import title_of
from fda_core.calibration.several import Calibrations, numbers_in, of_numbers
from fda_core.calibration.validation import Validation
from fda_core.cli import terminal
from fda_core.cli.files import Outputs, origin_of, paths_of, read_with_notes
from fda_core.cli.naming import by_target, excluded_names, exclusions_of
from fda_core.cli.options import Files, Validating
from fda_core.cli.prediction import NewSpectra, show_calibration
from fda_core.notes.calibration import not_averaged
from fda_core.notes.phrases import quoted
from fda_core.report import validation as summaries
from fda_core.report.calibration import presenter_for
from fda_core.report.calibration.number import OneNumberPresenter, SeveralNumbersPresenter
from fda_core.report.control_chart import charts_report, charts_table, runs_to_look_at
from fda_core.report.document import html_report
from fda_core.report.tables import to_csv
from fda_core.report.transfer import costs_table, standards_list, ways_table
from fda_core.report.validation_page import validation_report
from fda_core.routine.control_chart.chart import control_charts
from fda_core.storage.calibration_file import load_calibration


def _reference_errors(texts: list[str], targets: list[str]) -> dict[str, float]:
    if len(targets) > 1 and not all("=" in text for text in texts):
        raise DataError(f"Each target has its own reference method. Give --reference-error as in {targets[0]}=0.2.")
    errors = {}
    for target, text in by_target("--reference-error", texts, targets).items():
        try:
            errors[target] = typed_number(text)
        except DataError as error:
            raise DataError(f"--reference-error needs a number such as 0.2. {error}") from None
    return errors


def _validation_document(validation: Validation) -> dict[str, Any]:
    """Return a validation's results for a program to read, with nothing rounded."""
    expected = validation.expected
    return {
        "target": validation.calibration.target,
        "target_unit": validation.display.unit,
        "verdict": validation.verdict,
        "conclusion": validation.conclusion,
        "remedy": validation.remedy,
        "samples": validation.samples,
        **{
            name.lower(): asdict(each) | {"passed": each.passed, "is_seen": each.is_seen}
            for name, each in validation.criteria.items()
        },
        "rmsep": validation.rmsep,
        "expected": expected.estimate._asdict() | {"source": expected.source} if expected else None,
        "outliers": validation.outliers,
        "covered": validation.covered,
        "covered_share": validation.covered_share,
        "repeatability": validation.repeatability._asdict() if validation.repeatability else None,
        "detection_limit": validation.detection_limit,
        "reference_share": validation.reference_share,
        "own_error": validation.own_error,
        "left_out": validation.left_out,
        "notes": validation.notes,
    }


def _show_validations(validations: dict[str, Validation]) -> None:
    for target, validation in validations.items():
        terminal.say(f"For {target!r}: {validation.conclusion}", *validation.notes, "")
        terminal.show_table(summaries.tests_table(validation))
        terminal.say("")
        terminal.show_facts(summaries.further_figures(validation))
        terminal.say("")
    if len(validations) > 1:
        terminal.show_table(summaries.overview(validations))


def _save_corrected(loaded: BaseCalibration, results: Iterable[Advised], outputs: Outputs, path: Path | None) -> None:
    """Save the corrections that these results call for. Where there are none, say that no file is written."""
    if path is None:
        return
    if corrected := [each.corrected() for each in results if each.correct]:
        outputs.write(path, loaded.replaced(*corrected).to_bytes())
    else:
        terminal.say(f"No correction is called for, so {path} was not written.", stderr=True)


def validate(model: str, new: NewSpectra, choices: Validating, outputs: Outputs, as_json: bool, **runs: Any) -> bool:
    """Validate a saved calibration on new spectra, show the results, and return whether every target passed."""
    outputs.require_writable([model, *paths_of(new.source)])
    loaded = load_calibration(model)
    targets = list(of_numbers(loaded))
    units = by_target("--target-unit", choices.units or [], targets)
    calibrations = Calibrations(
        each.shown_as(units.get(target, each.target_unit), each.decimals) for target, each in numbers_in(loaded).items()
    )
    spectra = new.read_for(loaded)
    try:
        validations = calibrations.validate(
            spectra,
            references=new.references(loaded, spectra),
            reference_error=_reference_errors(choices.reference_errors or [], targets),
            groups=new.groups,
            exclude=exclusions_of(choices.exclude or [], choices.reasons or [], spectra),
            only_independent=choices.only_independent,
            skip_unusable=new.skip_unusable,
            **runs,
        )
    except UnusableSpectrum as error:
        raise DataError(f"{error} To go on without it, add --skip-unusable.") from error
    if outputs.report:
        report = validation_report(
            validations,
            product=choices.product,
            analyst=choices.analyst,
            instrument=choices.instrument,
            calibration_name=title_of(loaded, Path(model).name),
            spectra_name=origin_of(new.source).name,
        )
        outputs.write(outputs.report, report)
    _save_corrected(loaded, [each for each in validations.values() if each.is_independent], outputs, outputs.main)
    if as_json:
        documents = [_validation_document(each) for each in validations.values()]
        terminal.show_json(presenter_for(loaded).documents(documents))
    else:
        _show_validations(validations)
    return all(each.verdict == "passed" for each in validations.values())


def correct(model: str, new: NewSpectra, outputs: Outputs, *, slope: bool, even_if_not_needed: bool) -> None:
    outputs.require_writable(paths_of(new.source))
    loaded = load_calibration(model)
    original = of_numbers(loaded)
    spectra = new.read_for(original)
    if not new.average and any(record.averaged for record in original.records):
        terminal.note([not_averaged()])
    corrected = original.corrected(
        spectra,
        references=new.references(original, spectra),
        warn=False,
        slope=slope,
        groups=new.groups,
        skip_unusable=new.skip_unusable,
        even_if_not_needed=even_if_not_needed,
    )
    if refusal := corrected.refusal_since(original):
        raise DataError(refusal)  # so that a script does not go on to use a file that is not there
    assert outputs.main
    outputs.write(outputs.main, loaded.replaced(*corrected.values()).to_bytes())
    terminal.say(*SeveralNumbersPresenter(corrected).corrections())
    if untouched := [target for target in original if target not in corrected.corrections_since(original)]:
        terminal.say(f"Left as they were: {quoted(untouched, len(untouched))}.")


def chart(
    model: str,
    files: Files,
    outputs: Outputs,
    corrected: Path | None,
    exclude: list[str],
    as_json: bool,
    **options: Any,
) -> None:
    """Chart check samples. `options` go to `control_chart`."""
    outputs.require_writable([model, *paths_of(files)])
    others = [str(path) for path in (outputs.main, outputs.report) if path]
    Outputs(main=corrected, overwrite=outputs.overwrite).require_writable([model, *paths_of(files), *others])
    calibration = load_calibration(model)
    spectra = read_with_notes(files)
    charts = control_charts(of_numbers(calibration), spectra, exclude=excluded_names(exclude, spectra), **options)
    _save_corrected(calibration, charts.values(), outputs, corrected)
    if outputs.main:
        outputs.write(outputs.main, to_csv(charts_table(charts)))
    if outputs.report:
        outputs.write(outputs.report, charts_report(charts, title_of(calibration, Path(model).name)))
    if as_json:
        fields = ("order", "warning", "action", "is_stable", "remedy", "advice", "notes", "table")
        documents = [
            {"target": target} | {name: vars(each)[name] for name in fields} for target, each in charts.items()
        ]
        terminal.show_json({"targets": documents})
        return
    for target, each in charts.items():
        terminal.say(f"For {target!r}: {each.advice}", *each.notes, "")
        if len(marked := runs_to_look_at(each)):
            terminal.show_table(marked)
            terminal.say("")


def standards(model: str, files: Files, count: int, outputs: Outputs) -> None:
    outputs.require_writable([model, *paths_of(files)])
    calibration = of_numbers(load_calibration(model))
    spectra = read_with_notes(files)
    table = standards_list(spectra, calibration.choose_standards(spectra, count))
    if outputs.main:
        outputs.write(outputs.main, to_csv(table))
    terminal.show_table(table.reset_index())


def transfer(model: str, source: Files, to: Files, names: tuple[str, str], outputs: Outputs, as_json: bool) -> None:
    outputs.require_writable([model, *paths_of(source), *paths_of(to)])
    loaded = load_calibration(model)
    numbers = of_numbers(loaded).transferred(source=read_with_notes(source), to=read_with_notes(to), names=names)
    moved = loaded.replaced(*numbers.values())
    assert outputs.main
    outputs.write(outputs.main, moved.to_bytes())
    if outputs.report:
        outputs.write(outputs.report, html_report(calibration=moved))
    if as_json:
        show_calibration(moved, as_json=True)
        return
    for each in numbers.values():
        assert each.transfer
        terminal.say(f"For {each.target!r}:")
        terminal.show_table(ways_table(each.transfer, each.display))
        terminal.say("", *OneNumberPresenter(each).transfers(), "")
    terminal.show_table(costs_table(moved))
