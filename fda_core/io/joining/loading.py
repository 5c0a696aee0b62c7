"""From many files to one batch of spectra with their reference values."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from fda_core._base.errors import DataError
from fda_core._base.wording import Wording
from fda_core.io import limits
from fda_core.io.joining.batch import Batch
from fda_core.io.joining.one_file import holds_numbers, join_reference_file, read_spectra_file
from fda_core.io.joining.references import UnrelatedTableError
from fda_core.io.joining.stacking import stack
from fda_core.io.options import AmbiguousFileError, ReadOptions
from fda_core.io.parts import NoSpectraError, ReferenceTableError
from fda_core.io.sources import NamedBytes, Source, each_file, going_past
from fda_core.notes import reading as notes


@dataclass(frozen=True)
class OtherFile:
    """A file that came with the spectra but holds none. `is_named` where the user named it."""

    file: NamedBytes
    is_named: bool
    error: NoSpectraError


def load(source: Source, references: Source | None, options: ReadOptions) -> Batch:
    """Read every file, stack the spectra, and join the reference values."""
    reference_files = [] if references is None else [file for file, _ in each_file(references, options.encoding)]
    has_references = bool(reference_files)
    batches = []
    other_files = []
    total_cells = 0
    unread: dict[str, Wording] = {}
    skipped = unread if options.skip_unreadable else None
    for file, is_named in each_file(source, options.encoding, skipped):
        is_also_reference = any(file.content == other.content for other in reference_files)
        if is_also_reference and not is_named:
            continue
        try:
            batch = read_spectra_file(file, options, joins_own_tables=is_also_reference or not has_references)
        except NoSpectraError as error:
            # Only a small file can be a table of reference values, so a large one need not stay in memory.
            if is_also_reference or len(file.content) >= limits.HARMLESS_BYTES:
                file = NamedBytes(file.name, b"")
            other_files.append(OtherFile(file, is_named=is_named and not is_also_reference, error=error))
            continue
        except DataError:
            with going_past(file.name, skipped):
                raise
            continue
        batches.append(batch)
        reference_files = [other for other in reference_files if other.content != file.content]
        total_cells += batch.values.size
        limits.check_limit(total_cells, limits.MAX_CELLS, "cells or more in these files")
    if not batches:
        _refuse_saved_file([other.file.name for other in other_files])
        if unread:
            raise DataError(next(iter(unread.values())))
        raise other_files[0].error if other_files else DataError("No file of spectra was given. Choose at least one.")

    batch = stack(_those_that_stack(batches, options, unread) if options.skip_unreadable else batches, options)
    _add_origin_columns(batch)
    refusals = []
    for other in other_files:
        with going_past(other.file.name, skipped):
            if refusal := _try_to_join(batch, other, options):
                refusals.append((other, refusal))
    for file in reference_files:
        join_reference_file(batch, file, options, replaces=True)
    for other, refusal in refusals:
        # A named table that does not fit was meant as the reference values, unless another file gave those.
        if other.is_named and isinstance(refusal, UnrelatedTableError) and batch.used_options.join is None:
            raise refusal
        batch.left_out.append(f"the file {other.file.name!r}, which holds no spectra")
        if options.skip_unreadable:
            unread[other.file.name] = refusal.wording
    batch.unread = unread
    empty = {other.file.name for other, _ in refusals}
    batch.left_out += [f"the file {name!r}, which cannot be used" for name in unread if name not in empty]
    return batch


def _those_that_stack(batches: list[Batch], options: ReadOptions, unread: dict[str, Wording]) -> list[Batch]:
    """Pass over the files that do not go with the commonest kind. One that was cut off would shorten them all."""
    kinds = [(batch.axis.tobytes(), batch.unit, batch.quantity) for batch in batches]
    counts = Counter(kinds)
    commonest = max(counts, key=lambda kind: (counts[kind], len(kind[0])))
    usual = batches[kinds.index(commonest)]
    kept = []
    for batch, kind in zip(batches, kinds, strict=True):
        with going_past(batch.first_file, unread):
            if len(batch.axis) < len(usual.axis) and np.isin(batch.axis, usual.axis).all():
                raise DataError(
                    f"{batch.first_file}: It has {len(batch.axis):,} points, where most files have "
                    f"{len(usual.axis):,}. Export it again if it is cut off, or read it apart."
                )
            if kind != commonest:
                stack([usual, batch], options, first_leads=True)
            kept.append(batch)
    return kept


def _refuse_saved_file(names: list[str]) -> None:
    """A saved project or calibration is a zip archive too, and has been unpacked into these files."""
    for kind in ("project", "calibration"):
        if f"{kind}.json" in names and any(name.startswith("arrays/") for name in names):
            wording = Wording(
                f"This is a saved {kind}, and not a file of spectra.",
                python=f"Open it with load_{kind}.",
                screen="Drop it by itself in the box for spectra to open it.",
            )
            raise DataError(wording)


def _add_origin_columns(batch: Batch) -> None:
    """The folder or the table that a spectrum came from often stands for its class or its batch."""
    frame = batch.samples.frame
    folders = [file.rpartition("/")[0] for file in batch.file_of_row]
    has_several_folders = len(set(folders)) > 1
    if has_several_folders and "folder" not in frame:
        frame["folder"] = folders
    if 1 < len(batch.files) < len(batch) and "file" not in frame:
        frame["file"] = batch.file_of_row
    ids = batch.samples.ids or []
    if batch.named_after_files and has_several_folders and len(set(ids)) < len(ids):
        batch.notices.append(notes.same_name_in_folders())


def _try_to_join(batch: Batch, other: OtherFile, options: ReadOptions) -> DataError | None:
    """Join a file that came with the spectra as their reference values, or give the reason why it is none."""
    try:
        holds_values = holds_numbers(other.file, options)
    except DataError as fault:
        if isinstance(fault, AmbiguousFileError) or isinstance(other.error, ReferenceTableError):
            raise  # it is a table, with a fault that the user should hear of
        return other.error
    try:
        # Only a named table of numbers may go by row order: notes can have as many lines as there are spectra.
        join_reference_file(batch, other.file, options, needs_ids=not (other.is_named and holds_values))
    except UnrelatedTableError as refusal:
        return refusal if holds_values else other.error
    return None
