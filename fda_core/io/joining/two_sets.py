"""Reading a training set and a test set as one batch, with a column that says which is which."""

from dataclasses import replace

from fda_core._base.errors import DataError
from fda_core._base.wording import with_options
from fda_core.io.joining.batch import Batch
from fda_core.io.joining.loading import load
from fda_core.io.joining.references import UnrelatedTableError
from fda_core.io.joining.stacking import stack
from fda_core.io.options import ReadOptions
from fda_core.io.sources import Source
from fda_core.notes import Note, with_code
from fda_core.notes import reading as notes
from fda_core.samples import headings as labels
from fda_core.samples.spellings import renamed

SPLIT_COLUMN = "split"
RENAMED_SPLIT_COLUMN = "split in file"
# The parts of these formats are sets of samples. Those of the others are signals, the same for both sets.
FORMATS_WITH_SHEETS = ("Excel", "MATLAB")


def load_two_sets(
    source: Source, references: Source | None, test: Source | None, test_references: Source | None, options: ReadOptions
) -> Batch:
    """The training rows, and below them the test rows. The arguments are those of `inspect_spectra`."""
    training = load(source, references, options)
    if isinstance(test, str) and test in training.parts:
        options = replace(options, test_part=test)
        test = None
        _drop_notices(training, with_code(training.notices, notes.part_chosen))
    if test is None:
        _check_test_part(training, options.test_part or "")
        test = source

    shares_references = references is not None and test_references is None
    # Values that were joined by row order belong to the training rows alone.
    if shares_references and training.used_options.join == "id":
        test_references = references
    test_options = _options_for_test_set(
        training, options, has_same_references=references is not None and test_references is references
    )
    try:
        test_set = load(test, test_references, test_options)
    except UnrelatedTableError:
        if not shares_references:
            raise
        # The references may be those of the training set alone, with the test set holding its own values.
        test_set = load(test, None, replace(test_options, reference_part=None))
        targets = training.samples.frame.select_dtypes("number").columns
        if test_set.samples.frame.columns.intersection(targets).empty:
            raise
    return _combine(training, test_set, options, shares_references=shares_references)


def _drop_notices(batch: Batch, unwanted: list[Note]) -> None:
    batch.notices = [notice for notice in batch.notices if notice not in unwanted]


def _check_test_part(training: Batch, test_part: str) -> None:
    if labels.fold(test_part) == labels.fold(training.used_options.part or ""):
        raise DataError(
            with_options(f"{test_part!r} is the training set as well.", "Set {part} or {test_part} to another.")
        )
    if not training.parts:
        raise DataError(f"The file has no part {test_part!r}, only one table. Give the test set as a file.")


def _options_for_test_set(training: Batch, options: ReadOptions, *, has_same_references: bool) -> ReadOptions:
    signal = None if training.format in FORMATS_WITH_SHEETS else options.part
    reference_part = options.reference_part if has_same_references else None
    return replace(options, part=options.test_part or signal, test_part=None, reference_part=reference_part)


def _combine(training: Batch, test_set: Batch, options: ReadOptions, *, shares_references: bool) -> Batch:
    if shares_references:
        # Each set has no spectra for the other's rows, which is no news.
        for batch in (training, test_set):
            _drop_notices(batch, with_code(batch.notices, notes.references_without_spectrum))
    _match_headings(training, test_set)
    both = stack([training, test_set], options, first_leads=True)
    both.files = tuple(dict.fromkeys(both.files))
    if shares_references:
        in_neither = sorted(set(training.references_without_spectrum) & set(test_set.references_without_spectrum))
        both.references_without_spectrum = tuple(in_neither)
        if in_neither:
            both.notices.append(notes.references_in_neither_set(in_neither))

    test_rows = both.samples.frame.iloc[len(training) :]
    absent = [name for name in training.samples.frame if test_rows[name].isna().all()]
    if absent:
        both.notices.append(notes.columns_missing_from_test_set(absent))
    if SPLIT_COLUMN in both.samples.frame:
        both.samples.frame = both.samples.frame.rename(columns={SPLIT_COLUMN: RENAMED_SPLIT_COLUMN})
        both.notices.append(notes.split_column_renamed(RENAMED_SPLIT_COLUMN))
    both.samples.frame[SPLIT_COLUMN] = ["train"] * len(training) + ["test"] * len(test_set)
    return both


def _match_headings(training: Batch, test_set: Batch) -> None:
    """Give the test set's columns the training set's names, so that `Ycal` and `Ytest` become one column."""
    samples = test_set.samples
    only_in_training = [name for name in training.samples.frame if name not in samples.frame]
    only_in_test = [name for name in samples.frame if name not in training.samples.frame]
    training_names = {labels.without_set_name(name): name for name in only_in_training}
    for name in only_in_test:
        new_name = training_names.pop(labels.without_set_name(name), None)
        if new_name:
            samples.frame = renamed(samples.frame, {name: new_name})
            samples.made_missing[new_name] = samples.made_missing.pop(name, [])
