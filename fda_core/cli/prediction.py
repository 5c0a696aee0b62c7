"""The commands that use a calibration file: predict, limits and describe. They import no code that fits one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fda_core._base.errors import DataError
from fda_core._base.typed import typed_number
from fda_core.calibration.base import BaseCalibration
from fda_core.calibration.input import UnusableSpectrum
from fda_core.calibration.intervals import checked_level
from fda_core.calibration.limits import Limits, checked_limits
from fda_core.calibration.predictions import Predictions
from fda_core.calibration.record import averaging_note
from fda_core.calibration.several import numbers_in, of_numbers
from fda_core.cli import terminal
from fda_core.cli.files import Outputs, paths_of, read, read_with_notes
from fda_core.cli.options import Files
from fda_core.io import Reading
from fda_core.notes import with_code
from fda_core.notes.classes import labels_conflict
from fda_core.notes.phrases import quoted
from fda_core.report.calibration import presenter_for
from fda_core.report.filters import design_table
from fda_core.report.tables import to_csv, to_excel
from fda_core.spectra import Spectra
from fda_core.storage.calibration_file import load_calibration

OTHER_SPREADSHEETS = (".xls", ".xlsm", ".xlsb", ".ods")


@dataclass(frozen=True)
class NewSpectra:
    """The options of `predict` and `correct` about the spectra that they are given."""

    source: Files
    targets: list[str]
    average: bool
    groups: str | None
    skip_unusable: bool

    def read_for(self, calibration: BaseCalibration) -> Spectra:
        return self.averaged_for(calibration, read_with_notes(self.source))

    def reading(self) -> Reading:
        """Read the files. With `skip_unusable`, go on past those that cannot be read."""
        try:
            reading = read(self.source, skip_unreadable=self.skip_unusable)
        except DataError as error:
            has_several = len(self.source.files) > 1 or Path(self.source.files[0]).is_dir()
            if self.skip_unusable or not has_several:
                raise
            raise DataError(f"{error.worded_for('command')} To go on past a file, add --skip-unusable.") from error
        terminal.note(reading.notices)
        return reading

    def averaged_for(self, calibration: BaseCalibration, spectra: Spectra) -> Spectra:
        if not self.average:
            return spectra
        means = calibration.averaged(spectra, self.groups)
        terminal.note([*with_code(means.notes, labels_conflict), averaging_note(means, calibration.records)])
        return means

    def references(self, calibration: BaseCalibration, spectra: Spectra) -> dict[str, str]:
        """Give the column of reference values of each target that is to be checked or corrected."""
        evident, targets = calibration.reference_columns(spectra), list(calibration.by_target)
        if not self.targets:
            return evident
        if len(targets) == 1:
            if len(self.targets) > 1:
                raise DataError(f"--target was given {len(self.targets)} times, but the file has one target. Give one.")
            return {targets[0]: self.targets[0].removeprefix(f"{targets[0]}=")}

        references = {}
        for text in self.targets:
            target = max((name for name in targets if f"{text}=".startswith(f"{name}=")), key=len, default=None)
            if target is None or target in references:
                raise DataError(
                    f"--target got {text!r}. For a file of several targets, give each at most once, as TARGET or "
                    f"TARGET=COLUMN. They are {quoted(targets, len(targets))}."
                )
            references[target] = text[len(target) + 1 :] or evident.get(target, target)
        return references


def predict(model: str, new: NewSpectra, outputs: Outputs, *, level: float, limits: list[str], as_json: bool) -> None:
    outputs.require_writable([model, *paths_of(new.source)])
    if outputs.main and outputs.main.suffix.lower() in OTHER_SPREADSHEETS:
        raise DataError(f"No {outputs.main.suffix} file can be written. End the name in .xlsx for Excel, or in .csv.")
    level = checked_level(level)
    if new.groups and not new.average:
        raise DataError("--groups says which spectra to average. Add --average, or leave it out.")
    calibration = load_calibration(model)
    if limits:
        calibration = with_limits(calibration, limits)
    reading = new.reading()
    spectra = new.averaged_for(calibration, reading.spectra)
    try:
        table = calibration.predict(spectra, level, skip_unusable=new.skip_unusable, warn=False)
    except UnusableSpectrum as error:
        raise DataError(f"{error} To predict the others, add --skip-unusable.") from error
    presenter = presenter_for(calibration)
    predictions = Predictions.of(calibration, table).checked(spectra, new.references(calibration, spectra))
    predictions = predictions.with_unread({name: why.worded_for("command") for name, why in reading.unread.items()})
    terminal.note([*predictions.notes, *presenter.changes()])

    if outputs.main:
        write = to_excel if outputs.main.suffix.lower() == ".xlsx" else to_csv
        outputs.write(outputs.main, write(presenter.file_table(predictions)))
    if outputs.report:
        from fda_core.report.document import html_report  # slow to import

        outputs.write(outputs.report, html_report(calibration=calibration, predictions=predictions))
    if as_json:
        terminal.show_json(presenter.predictions_document(predictions))
    else:
        _show_predictions(predictions, is_saved=outputs.main is not None)


def _show_predictions(predictions: Predictions, *, is_saved: bool) -> None:
    """Print a table on a terminal and CSV in a pipe, unless it was saved. The summary never mixes with CSV."""
    presenter = presenter_for(predictions.calibration)
    is_piped = not is_saved and terminal.is_piped()
    if is_piped:
        terminal.show_csv(presenter.file_table(predictions))
    elif not is_saved:
        terminal.show_table(presenter.reader_table(predictions))
        terminal.say("")
    terminal.say(presenter.summary(predictions), stderr=is_piped)
    terminal.show_blocks(presenter.check_blocks(predictions), stderr=is_piped)


def with_limits(calibration: BaseCalibration, texts: list[str]) -> BaseCalibration:
    numbers = of_numbers(calibration)
    return calibration.replaced(*numbers.with_limits(limits_by_target(texts, list(numbers))).values())


def specify(model: str, limits: list[str], outputs: Outputs) -> None:
    outputs.require_writable([])
    calibration = with_limits(load_calibration(model), limits)
    assert outputs.main
    outputs.write(outputs.main, calibration.to_bytes())
    for target, each in numbers_in(calibration).items():
        terminal.say(f"{target}: {each.limits.describe(each.display) if each.limits else 'no limits'}")
        terminal.note(each.limit_notes)


def describe(model: str, outputs: Outputs, as_json: bool) -> None:
    outputs.require_writable([model])
    calibration = load_calibration(model)
    if outputs.main:
        outputs.write(outputs.main, to_csv(design_table(calibration)))
    show_calibration(calibration, as_json=as_json)


def show_calibration(calibration: BaseCalibration, *, as_json: bool) -> None:
    presenter = presenter_for(calibration)
    if as_json:
        terminal.show_json(presenter.document())
    else:
        terminal.show_blocks(presenter.description())


def _limits(text: str) -> Limits | None:
    if text == "none":
        return None
    form = "Give LOW:HIGH, as in 10:12.5. Leave out a limit that is absent, as in :12.5, or give none."
    if text.count(":") != 1:
        raise DataError(f"--limits got {text!r}. {form}")
    try:
        ends = [typed_number(end) if end.strip() else None for end in text.split(":")]
    except DataError as error:
        raise DataError(f"--limits got {text!r}. {error} {form}") from None
    return checked_limits(ends)


def limits_by_target(texts: list[str], targets: Sequence[str]) -> dict[str, Limits | None]:
    """Limits are never shared, so among several targets each must be named."""
    found = {}
    for text in texts:
        target, is_named, pair = text.rpartition("=")
        if not is_named and len(targets) == 1:
            target = targets[0]
        if target not in targets or target in found:
            raise DataError(
                f"--limits got {text!r}. Give each target at most once, as TARGET=LOW:HIGH. The targets are "
                f"{quoted(targets, len(targets))}."
            )
        found[target] = _limits(pair)
    return found
