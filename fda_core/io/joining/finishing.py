"""From a batch to the `Reading` that the user gets: its index, its groups and its last notes."""

from collections import Counter

import numpy as np

from fda_core.io.joining import columns
from fda_core.io.joining.batch import Batch
from fda_core.io.joining.candidates import nearest_candidates
from fda_core.io.joining.ids import as_index
from fda_core.io.joining.quantities import check_odd_rows, with_final_quantity
from fda_core.io.options import ReadOptions
from fda_core.io.reading import Reading
from fda_core.notes import Note
from fda_core.notes import reading as notes
from fda_core.samples import headings as labels
from fda_core.samples.columns import group_columns
from fda_core.spectra import Spectra
from fda_core.spectra.quantity import quantity_of

# The column that marks replicates gets the first of these names that the file does not use.
GROUP_COLUMN_NAMES = ("group", "replicate group", "repeated id", "same id")


def as_reading(batch: Batch, options: ReadOptions) -> Reading:
    frame = batch.samples.frame
    whole = with_final_quantity(batch.as_part(), options, batch.file_of_row)
    notices = [*batch.notices, *whole.notices]
    grouping_columns = group_columns(frame)
    ids = None
    if batch.samples.ids:
        ids = [own_id or f"unnamed {number}" for number, own_id in enumerate(batch.samples.ids, start=1)]
        if name := mark_replicates(batch, ids, notices):
            grouping_columns.insert(0, name)
    frame.index = as_index(ids, len(batch), _index_name(batch))
    notices += notes_on_cells(batch) + _notes_on_missing_points(batch)
    notices += check_odd_rows(whole.values, frame.index, options)
    notices += notes_on_what_is_unused(batch, options)
    values = np.ascontiguousarray(whole.values)
    spectra = Spectra(
        values, batch.axis.copy(), frame, batch.unit, tuple(notices), quantity=quantity_of(whole.quantity)
    )
    return reading_of(spectra, batch, grouping_columns)


def reading_of(spectra: Spectra, batch: Batch, grouping_columns: list[str]) -> Reading:
    ids = batch.ids_or_row_numbers
    sample_of = dict(zip(ids, _group_of_each_spectrum(batch, ids), strict=True))
    unmatched = {own_id: sample_of.get(own_id, own_id) for own_id in batch.spectra_without_reference}
    used = batch.used_options
    return Reading(
        spectra=spectra,
        files=batch.files,
        file_of_spectrum=tuple(batch.file_of_row),
        format=batch.format,
        encoding=used.encoding,
        delimiter=used.delimiter,
        decimal=used.decimal,
        orientation=used.orientation,
        header_row=used.header_row,
        spectrum_columns=used.spectrum_columns,
        part=used.part,
        parts=batch.parts,
        has_axis=batch.has_axis,
        id_column=batch.samples.id_column,
        columns=columns.summarise(batch.samples),
        reference_parts=batch.reference_parts,
        join=used.join,
        join_column=used.join_column,
        left_out=tuple(batch.left_out),
        unread={name: notes.file_unread(name, cause) for name, cause in batch.unread.items()},
        spectra_without_reference=batch.spectra_without_reference,
        references_without_spectrum=batch.references_without_spectrum,
        candidates=nearest_candidates(unmatched, batch.references_without_spectrum),
        paired_with=tuple(map(batch.paired_with.get, range(len(batch)))),
        spectra_with_clash=tuple(dict.fromkeys(batch.spectra_with_clash)),
        group_columns=tuple(grouping_columns),
        notices=spectra.notes,
    )


def mark_replicates(batch: Batch, ids: list[str], notices: list[Note]) -> str | None:
    """Add a column of groups, and a note on it, if some spectra are replicates. Return its name."""
    frame = batch.samples.frame
    groups = _group_of_each_spectrum(batch, ids)
    repeated = [group for group, size in Counter(groups).items() if size > 1]
    if not repeated:
        return None
    name = next(name for name in GROUP_COLUMN_NAMES if name not in frame)
    frame[name] = as_index(groups, len(batch), name)
    notices.append(notes.replicates_found(repeated, column=name))
    return name


def notes_on_what_is_unused(batch: Batch, options: ReadOptions) -> list[Note]:
    notices = []
    if unused := [own_id for own_id, _ in options.pairs or () if own_id not in batch.paired_by_hand]:
        notices.append(notes.pairs_not_used(unused))
    if batch.left_out:
        notices.append(notes.left_out_of_files(batch.left_out))
    return notices


def _group_of_each_spectrum(batch: Batch, ids: list[str]) -> list[str]:
    """Spectra that share one row of reference values, or one id, are replicates."""
    if batch.reference_ids is None:
        return ids
    return [reference_id or own_id for reference_id, own_id in zip(batch.reference_ids, ids, strict=True)]


def _index_name(batch: Batch) -> str:
    """The file's own heading for the ids, if it says what they are and no column has it."""
    frame = batch.samples.frame
    heading = batch.id_heading or batch.samples.id_column
    if heading and heading not in frame and labels.suggests_id(heading):
        return heading
    return "row" if "sample" in frame else "sample"


def notes_on_cells(batch: Batch) -> list[Note]:
    return [
        notes.cells_read_as_missing(column, len(texts), texts=list(dict.fromkeys(texts)))
        for column, texts in batch.samples.made_missing.items()
        if texts
    ]


def _notes_on_missing_points(batch: Batch) -> list[Note]:
    notices = []
    is_missing = np.isnan(batch.values)
    if is_missing.any():
        first_row, first_point = np.unravel_index(is_missing.argmax(), is_missing.shape)
        notice = notes.missing_points(
            points=int(is_missing.sum()),
            spectra=int(is_missing.any(axis=1).sum()),
            sample=str(batch.samples.frame.index[first_row]),
            wavelength=batch.axis[first_point],
        )
        notices.append(notice)
    return notices
