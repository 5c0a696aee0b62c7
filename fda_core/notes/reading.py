"""Notes on what the reader guessed, changed or left out."""

from collections.abc import Sequence

from fda_core._base.wording import FORM, Wording, with_options
from fda_core.notes.note import Note, note
from fda_core.notes.phrases import counted, listed, quoted


def about_files(original: Note, files: Sequence[str]) -> Note:
    """Return the note headed by the names of `files`, where it holds for only some of the files that were read."""
    wording = original.wording.about(quoted(files, most=3))
    return Note(original.code, wording, {**original.values, "files": tuple(files)})


def file_unread(file: str, cause: Wording) -> Note:
    """Return the error that a file was passed over for, as a note."""
    return Note("file_unread", cause, {"file": file})


@note
def part_chosen(part: str, others: Sequence[str]) -> Wording:
    return Wording(
        f"{part!r} was read.",
        python=f"Set part to read {quoted(others)} instead.",
        command=f"Use --part to read {quoted(others)} instead.",
        screen=f"To read {quoted(others)} instead, choose it under “{FORM}”.",
    )


@note
def western_encoding() -> Wording:
    return Wording(
        "The text was read as Western European.",
        python="If its letters look wrong, set encoding.",
        command="If its letters look wrong, use --encoding.",
        screen=f"If its letters look wrong, choose the text encoding under “{FORM}”.",
    )


@note
def stray_columns(columns: Sequence[int]) -> Wording:
    noun = "column" if len(columns) == 1 else "columns"
    return Wording(
        f"The values in {noun} {listed(columns)} do not continue the spectra, so they were taken as sample data.",
        python="Set spectrum_columns if that is wrong.",
        command="Use --spectrum-columns if that is wrong.",
        screen=f"If that is wrong, give the spectrum's first and last column under “{FORM}”.",
    )


@note
def stacked_spectra(count: int) -> str:
    return f"The file holds {count:,} spectra one below the other."


@note
def reflectance_computed() -> str:
    return "The reflectance is the stored signal divided by the stored white reference."


@note
def panel_applied() -> str:
    return (
        "The reflectance is absolute: the stored signal divided by the stored white reference, times the stored "
        "reflectance of the white panel."
    )


@note
def transmittance_computed() -> str:
    return "The transmittance is the stored signal divided by the stored reference."


@note
def absorbance_computed() -> str:
    return "The absorbance is log10 of the stored reference divided by the stored signal."


@note
def header_disagrees(label: str) -> str:
    return f"The {label} in the file's header disagrees with its data. The data were read as they stand."


@note
def line_starts_drift() -> str:
    return "The x values that start the lines drift from the axis in the file's header. The header's axis was taken."


@note
def single_channel(part: str) -> str:
    return f"The file holds no finished spectrum, so the single channel {part!r} was read."


@note
def dataset_exclusions_ignored() -> str:
    return "The DataSet marks some rows or points as excluded. They were all read."


@note
def left_out_of_files(items: Sequence[str]) -> str:
    shown = "; ".join(items[:5])
    if len(items) > 5:
        return f"Left out: {shown}; and more."
    return f"Left out: {shown}."


@note
def axis_from_sheet(sheet: str) -> str:
    return f"The wavelengths were taken from the sheet {sheet!r}."


@note
def axis_from_variable(variable: str) -> str:
    return f"The wavelengths were taken from the variable {variable!r}."


@note
def points_numbered(count: int) -> Wording:
    return Wording(
        f"The file gives no wavelengths, so the points are numbered, from 1 to {count:,}.",
        python="Give axis_ends to set the axis.",
        command="Use --axis-ends to set the axis.",
        screen=f"To set the axis, give the first and last wavelength under “{FORM}”.",
    )


@note
def micrometres_converted() -> str:
    return "The axis was converted from micrometres to nm."


@note
def axis_spread_evenly(first: float, last: float) -> Wording:
    return Wording(
        f"The wavelengths are rounded so far that many repeat. The points were spaced evenly from {first:g} to "
        f"{last:g}.",
        python="Give axis_ends if you know the exact ends.",
        command="Use --axis-ends if you know the exact ends.",
        screen=f"If you know the exact ends, give them under “{FORM}”.",
    )


@note
def ranges_overlap(overlap: tuple[float, float], kept: tuple[float, float], points_left_out: int) -> str:
    return (
        f"Two ranges overlap from {overlap[0]:g} to {overlap[1]:g}, as at a change of detector. The range from "
        f"{kept[0]:g} to {kept[1]:g} was kept whole, and {points_left_out} points of the other were left out."
    )


@note
def axis_sorted() -> str:
    return "The wavelengths were out of order, and were sorted."


@note
def wavelengths_merged(wavelengths: Sequence[float]) -> str:
    shown = listed([f"{wavelength:g}" for wavelength in wavelengths], most=5)
    return f"Repeated wavelengths ({shown}) were each merged into one point, the mean of their values."


@note
def axes_aligned(files: Sequence[str], aligned_to: str, points_left_out: int) -> str:
    aligned = (
        f"The axis of {quoted(files)} differs slightly from that of {aligned_to!r}, and was aligned to it by linear "
        "interpolation."
    )
    if points_left_out:
        return f"{aligned} {points_left_out} points at the ends, which not all files cover, were left out."
    return aligned


@note
def missing_points(points: int, spectra: int, sample: str, wavelength: float) -> str:
    return (
        f"Points without a value: {points:,}, in {spectra:,} of the spectra. The first is in sample {sample!r} at "
        f"{wavelength:g}."
    )


@note
def cells_read_as_missing(column: str, count: int, texts: Sequence[str]) -> str:
    cells_hold = counted(count, "cell holds", "cells hold")
    return f"In the column {column!r}, {cells_hold} {quoted(texts, most=3)}, read as missing."


@note
def similar_labels(column: str, labels: Sequence[str]) -> str:
    return (
        f"In the column {column!r}, {quoted(labels)} and another label differ only in letter case or spaces, and "
        "count as one."
    )


@note
def labels_with_full_stop(column: str, labels: Sequence[str]) -> str:
    return (
        f"In the column {column!r}, {quoted(labels)} and another label differ only in a full stop, which makes them "
        "different labels. Retype them if they mean the same."
    )


@note
def replicates_found(ids: Sequence[str], column: str) -> str:
    return f"Some ids have several spectra ({quoted(ids, most=3)}). The column {column!r} marks them."


@note
def same_name_in_folders() -> str:
    return "Files in different folders have the same name. Check that they are of the same sample."


@note
def joined_by_id(table: str, column: str) -> str:
    return f"The values in {table!r} were joined to the spectra by the ids in {column!r}."


@note
def joined_by_number(table: str, column: str) -> str:
    return f"The values in {table!r} were joined to the spectra by the numbers in their ids and in {column!r}."


@note
def affixes_ignored(table: str, pattern: str) -> str:
    return f"The ids of the spectra and of {table!r} differ by {pattern!r} throughout, which was ignored."


@note
def order_against_ids(table: str, count: int) -> Wording:
    return with_options(
        f"By row order, {counted(count, 'spectrum gets', 'spectra get')} the values of another id in {table!r}.",
        "Set {join} to {=id} if the ids are right.",
    )


@note
def rows_merged(table: str, ids: Sequence[str]) -> str:
    return f"Ids with several rows in {table!r}: {quoted(ids)}. Their filled cells agree, and were used."


@note
def rows_clash(table: str, ids: Sequence[str], columns: Sequence[str]) -> str:
    return (
        f"Ids with several rows in {table!r} that disagree: {quoted(ids)}. They got no value of {quoted(columns)}. "
        "Keep one row an id, or give different samples different ids."
    )


@note
def values_replaced(table: str, column: str, changed: int, kept: int) -> str:
    replaced = f"{table!r} changed {counted(changed, 'earlier value')} of {column!r}."
    if kept:
        return (
            f"{replaced} {counted(kept, 'spectrum has', 'spectra have')} no row or an empty cell there, and kept the "
            "earlier value. To take a value out, type NA in its cell."
        )
    return replaced


@note
def values_emptied(table: str, column: str, ids: Sequence[str]) -> str:
    return f"Spectra that lost their earlier value of {column!r}, since {table!r} has none for them: {quoted(ids)}."


@note
def joined_by_stem(table: str, ids: Sequence[str], example: str) -> Wording:
    return Wording(
        f"Spectra that have no row of their own in {table!r} were taken for scans, and got that of their sample: "
        f"{quoted(ids, most=3)}. The first is a scan of {example!r}.",
        python="If one is another sample, give it a row of its own, or name its row in pairs.",
        command="If one is another sample, give it a row of its own, or name its row with --pair.",
        screen="If one is another sample, give it a row of its own in that file.",
    )


@note
def paired_by_hand(table: str, ids: Sequence[str], reference_ids: Sequence[str]) -> str:
    pairs = [f"{own_id!r} with {reference_id!r}" for own_id, reference_id in zip(ids, reference_ids, strict=True)]
    return f"Paired by hand with rows of {table!r}: {listed(pairs, most=5)}."


@note
def pairs_not_used(ids: Sequence[str]) -> str:
    return f"The pairing of {quoted(ids)} was not used: there is no such spectrum, or no such reference id to join by."


@note
def joined_by_order(table: str) -> str:
    return f"The values in {table!r} were joined to the spectra by row order."


@note
def table_not_joined(table: str) -> Wording:
    return with_options(
        f"{table!r} has a row for each spectrum, but could not be joined by id.",
        "Make the ids agree, or set {join_column}, or set {join} to {=order} to pair the rows as they come.",
    )


@note
def spectra_without_reference(table: str, ids: Sequence[str]) -> str:
    return f"Spectra with no row in {table!r}: {quoted(ids)}."


@note
def references_without_spectrum(table: str, ids: Sequence[str]) -> str:
    return f"Rows of {table!r} with no spectrum: {quoted(ids)}."


@note
def column_in_both_tables(column: str, renamed: str) -> str:
    return f"Both tables have a column {column!r}, with different values. One is now {renamed!r}."


@note
def references_in_neither_set(ids: Sequence[str]) -> str:
    return f"Reference values with no spectrum in either set: {quoted(ids)}."


@note
def columns_missing_from_test_set(columns: Sequence[str]) -> str:
    return f"The test set has no values for {quoted(columns)}."


@note
def split_column_renamed(renamed: str) -> str:
    return f"The file's own column 'split' is now {renamed!r}."


@note
def option_without_effect(option: str) -> str:
    return f"--{option.replace('_', '-')} does not apply to these files, and had no effect."
