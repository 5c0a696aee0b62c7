"""Putting the spectra of several files one below the other, on one axis."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import TypeVar

import pandas as pd

from fda_core.io.joining.batch import Batch, file_stem
from fda_core.io.joining.columns import Samples
from fda_core.io.joining.ids import is_row_count
from fda_core.io.joining.merging import merged
from fda_core.io.options import ReadOptions
from fda_core.notes import Note
from fda_core.notes import reading as notes
from fda_core.notes.phrases import quoted
from fda_core.samples.spellings import one_below_the_other, renamed

Remark = TypeVar("Remark", bound=str)


def stack(batches: list[Batch], options: ReadOptions, *, first_leads: bool = False) -> Batch:
    """One batch below the other, with the commonest axis and quantity, or with those of the first."""
    if len(batches) == 1:
        return batches[0]
    whole = merged([batch.as_part() for batch in batches], options, first_leads=first_leads)
    assert whole.axis is not None
    starts = accumulate(map(len, batches[:-1]), initial=0)
    return replace(
        batches[0],
        values=whole.values,
        axis=whole.axis,
        unit=whole.unit,
        quantity=whole.quantity,
        has_axis=whole.has_axis,
        samples=_stack_samples(batches),
        file_of_row=list(chain.from_iterable(batch.file_of_row for batch in batches)),
        files=tuple(chain.from_iterable(batch.files for batch in batches)),
        named_after_files=all(batch.named_after_files for batch in batches),
        reference_ids=_stack_reference_ids(batches),
        spectra_without_reference=tuple(chain.from_iterable(batch.spectra_without_reference for batch in batches)),
        references_without_spectrum=tuple(chain.from_iterable(batch.references_without_spectrum for batch in batches)),
        paired_by_hand=tuple(chain.from_iterable(batch.paired_by_hand for batch in batches)),
        paired_with={
            start + spectrum: partner
            for start, batch in zip(starts, batches, strict=True)
            for spectrum, partner in batch.paired_with.items()
        },
        spectra_with_clash=tuple(chain.from_iterable(batch.spectra_with_clash for batch in batches)),
        joined_columns={name: is_given for batch in batches for name, is_given in batch.joined_columns.items()},
        ids_matched=tuple(chain.from_iterable(batch.ids_matched for batch in batches)),
        notices=_merge_notices(batches) + whole.notices,
        left_out=_merge_left_out(batches),
        unread={name: cause for batch in batches for name, cause in batch.unread.items()},
    )


def _merge_notices(batches: list[Batch]) -> list[Note]:
    """Each note once, with the files that it is about unless it is about all."""
    files_of = _files_of_remarks(batches, [batch.notices for batch in batches])
    return [note if len(files) == len(batches) else notes.about_files(note, files) for note, files in files_of.items()]


def _merge_left_out(batches: list[Batch]) -> list[str]:
    files_of = _files_of_remarks(batches, [batch.left_out for batch in batches])
    return [
        phrase if len(files) == len(batches) else f"{quoted(files, most=3)}: {phrase}"
        for phrase, files in files_of.items()
    ]


def _files_of_remarks(batches: list[Batch], remarks: Sequence[list[Remark]]) -> dict[Remark, list[str]]:
    files_of: dict[Remark, list[str]] = {}
    for batch, own_remarks in zip(batches, remarks, strict=True):
        for remark in dict.fromkeys(own_remarks):
            files_of.setdefault(remark, []).append(batch.first_file)
    return files_of


def _stack_samples(batches: list[Batch]) -> Samples:
    """Headings that differ only in letter case are one column, spelled as in the first file that has it."""
    spellings: dict[str, str] = {}
    made_missing: dict[str, list[str]] = {}
    frames = []
    for batch in batches:
        frame = batch.samples.frame
        new_names = {name: spellings.setdefault(str(name).casefold(), name) for name in frame.columns}
        stay_distinct = len(set(new_names.values())) == len(new_names)
        frames.append(renamed(frame, new_names) if new_names and stay_distinct else frame)
        for name, texts in batch.samples.made_missing.items():
            made_missing.setdefault(new_names[name], []).extend(texts)
    if spellings:
        stacked = one_below_the_other(frames).reset_index(drop=True)
    else:  # thousands of empty frames are slow to concatenate
        stacked = pd.DataFrame(index=pd.RangeIndex(sum(map(len, batches))))
    return Samples(stacked, _stack_ids(batches), batches[0].samples.id_column, made_missing)


def _stack_ids(batches: list[Batch]) -> list[str] | None:
    """Row numbers start again in each file and would pass for replicates, so they get the name of their file."""
    if all(batch.samples.ids is None for batch in batches):
        return None
    ids: list[str] = []
    seen: set[str] = set()
    for batch in batches:
        own_ids = batch.ids_or_row_numbers
        are_row_numbers = batch.samples.ids is None or (len(own_ids) > 1 and is_row_count(own_ids))
        if are_row_numbers and not seen.isdisjoint(own_ids):
            is_from_first_file = batch.first_file == batches[0].first_file
            prefix = batch.used_options.part if is_from_first_file else file_stem(batch.first_file)
            own_ids = [f"{prefix} {number}" for number in own_ids]
        ids += own_ids
        seen.update(own_ids)
    return ids


def _stack_reference_ids(batches: list[Batch]) -> list[str] | None:
    if all(batch.reference_ids is None for batch in batches):
        return None
    return list(chain.from_iterable(batch.reference_ids or [""] * len(batch) for batch in batches))
