"""Putting a table's columns beside the spectra, which may have columns of those names already."""

import re

import pandas as pd

from fda_core._base.arrays import Ints
from fda_core.io.joining.batch import Batch
from fda_core.io.joining.columns import Samples
from fda_core.io.parts import Table
from fda_core.notes import reading as notes
from fda_core.samples import headings as labels
from fda_core.samples.columns import holds_named_codes, is_numeric, names_codes
from fda_core.samples.labels import holds_text, holds_typed_numbers
from fda_core.samples.spellings import as_typed, keep_spellings, spellings_in

# In place of the row of a spectrum that has no reference values.
NO_ROW = -1

_DATE_OR_TIME = re.compile(r"\d+[-/. ]\w+[-/. ]\d+|\d:\d\d")


def add_columns(batch: Batch, table: Table, references: Samples, row_of_spectrum: Ints, *, replaces: bool) -> None:
    """Add each column, or fill the gaps of the one of its name. Where the two disagree, both are kept.

    With `replaces`, it takes the place of a column from a table that came with the spectra. In a column of the
    spectra's own, it changes only the spectra that it has a row for. An empty cell changes nothing in either.
    """
    frame = batch.samples.frame
    added = references.frame.reindex(row_of_spectrum).reset_index(drop=True)
    has_row = pd.Series(row_of_spectrum != NO_ROW)
    name_of = {labels.fold(str(name)): name for name in frame}
    for heading in added.columns:
        name = heading if heading in frame else name_of.get(labels.fold(heading), heading)
        column = added[heading]
        old = column
        keeps = pd.Series(False, frame.index)
        if name in frame and frame[name].notna().any():
            old = frame[name]
            typed = pd.Series(table.columns[heading]).reindex(row_of_spectrum).reset_index(drop=True)
            if not typed.fillna("").any():
                continue
            if holds_typed_numbers(old) or holds_text(old):  # a short table cannot show that 1.10 is a code
                column = typed.str.replace(",", ".").where(column.notna()) if is_numeric(column) else column
            elif not is_numeric(column):
                old = as_typed(old)
            if replaces and not batch.joined_columns.get(name) and not _describes_scans(old):
                keeps = old.notna() & ((typed == "") | (~has_row & (name not in batch.joined_columns)))
                column = _filled(column, old, keeps)
                changed = _differ(old, column) & old.notna()
                if changed.any() or keeps.any():
                    batch.notices.append(notes.values_replaced(table.name, name, changed.sum(), keeps.sum()))
                if emptied := [batch.ids_or_row_numbers[row] for row in old.index[old.notna() & column.isna()]]:
                    batch.notices.append(notes.values_emptied(table.name, name, emptied))
                batch.samples.made_missing.pop(name, None)
            elif (_differ(old, column) & old.notna() & column.notna()).any():
                name = f"{heading} ({table.name})"
                batch.notices.append(notes.column_in_both_tables(heading, renamed=name))
            else:
                keeps = old.notna()
                column = _filled(column, old, keeps)
        frame[name] = column
        if is_numeric(column):
            keep_spellings(frame, name, spellings_in(old[keeps]) + spellings_in(added[heading][~keeps]))
        elif holds_typed_numbers(old) or holds_typed_numbers(references.frame[heading]):
            _restore_numbers(frame, name)
        batch.joined_columns[name] = replaces or batch.joined_columns.get(name, False)
        if heading in references.made_missing:
            texts = table.columns[heading]
            missing_rows = row_of_spectrum[(has_row & column.isna()).to_numpy()]
            batch.samples.made_missing[name] = [texts[row] for row in missing_rows if texts[row]]
    batch.notices += references.notices


def forget_superseded(batch: Batch, table: Table) -> None:
    """Drop what was found about the tables that came with the spectra, if this one replaces all their values."""
    earlier = {labels.fold(str(name)) for name in batch.joined_columns if not names_codes(str(name))}
    if any(batch.joined_columns.values()) or not earlier or not earlier <= set(map(labels.fold, table.columns)):
        return
    batch.notices = [notice for notice in batch.notices if "table" not in notice.values]
    batch.spectra_without_reference = batch.references_without_spectrum = batch.spectra_with_clash = ()
    batch.paired_with = {}
    batch.reference_ids = None


def _restore_numbers(frame: pd.DataFrame, name: str) -> None:
    """A column that was text for having both 0.5 and 0.50 is one of numbers once either is gone."""
    column = frame[name]
    numbers = pd.to_numeric(column, errors="coerce")
    if numbers.count() == column.count() and not holds_typed_numbers(column):
        frame[name] = numbers
        keep_spellings(frame, name, map(str, column.dropna()))


def _describes_scans(column: pd.Series) -> bool:
    """A lab's own date or batch is another fact than the instrument's, and no correction of it."""
    first = str(column.dropna().iloc[0])
    return holds_named_codes(column) or bool(_DATE_OR_TIME.search(first))


def _differ(old: pd.Series, new: pd.Series) -> pd.Series:
    return old.astype(object) != new.astype(object)


def _filled(column: pd.Series, old: pd.Series, keeps: pd.Series) -> pd.Series:
    if keeps.all():
        return old
    return column.astype(object).mask(keeps, old.astype(object)).infer_objects() if keeps.any() else column
