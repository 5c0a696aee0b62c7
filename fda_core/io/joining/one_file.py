"""Reading one file, as a batch of spectra or as reference values for one."""

from dataclasses import replace

from fda_core._base.errors import DataError
from fda_core.io.formats.registry import format_of
from fda_core.io.joining.batch import Batch, file_stem
from fda_core.io.joining.columns import as_samples, find_heading
from fda_core.io.joining.ids import guess_id_column, is_row_count
from fda_core.io.joining.merging import settled
from fda_core.io.joining.references import join
from fda_core.io.options import AmbiguousFileError, ReadOptions, choice_needed
from fda_core.io.parts import EMPTY_FILE, Contents, NoSpectraError, Part, Table, sheet_of
from fda_core.io.sources import NamedBytes, errors_naming
from fda_core.io.tables import cells
from fda_core.io.tables.body import MIN_POINTS_WITH_AXIS
from fda_core.notes import reading as notes
from fda_core.samples import headings as labels


def read_spectra_file(file: NamedBytes, options: ReadOptions, *, joins_own_tables: bool) -> Batch:
    """Read the chosen or evident part. With `joins_own_tables`, other sheets or arrays give reference values."""
    with errors_naming(file.name):
        if not file.content:
            raise NoSpectraError(EMPTY_FILE)
        file_format = format_of(file.content, file.name)
        contents = file_format.read(file.content, options)
        part = settled(_choose_part(contents, options), options, file.name)
        part_names = tuple(other.name for other in contents.parts if other.name)
        batch = _as_batch(part, options, file_name=file.name, format_name=file_format.name, part_names=part_names)
        unused = [name for name in part_names if name not in (part.name, options.test_part)]
        if unused and not options.part:
            batch.notices.insert(0, notes.part_chosen(part.name, unused))

        tables = _tables_beside(part, contents)
        batch.reference_parts = tuple(table.name for table in tables)
        if joins_own_tables and tables:
            if options.reference_part is None:
                _join_those_that_fit(batch, _for_same_set(tables, part, contents), options)
            elif options.reference_part:
                join(batch, _named_table(tables, options.reference_part), options)
        elif tables and options.reference_part is None:
            batch.left_out += [f"{table.name!r}, since other reference values were given" for table in tables]
    return batch


def _choose_part(contents: Contents, options: ReadOptions) -> Part:
    names = [part.name for part in contents.parts]
    has_named_parts = any(names) or any(contents.faults)
    if options.part and has_named_parts:
        for part in contents.parts:
            if options.part.casefold() in (part.name.casefold(), sheet_of(part.name).casefold()):
                return part
        if options.part in contents.faults:
            raise contents.faults[options.part]
        if names:
            raise choice_needed(f"It has no part {options.part!r}.", "part", names)

    faults_in_spectra = [error for error in contents.faults.values() if not isinstance(error, NoSpectraError)]
    if not contents.parts:
        errors = faults_in_spectra or list(contents.faults.values())
        raise errors[0] if errors else NoSpectraError("It holds no spectra. Check the file.")
    if faults_in_spectra:  # the sheet with the fault may be the one that was meant
        raise choice_needed(
            f"{faults_in_spectra[0].wording.statement} Another part can be read instead.", "part", names
        )
    first = contents.parts[0]
    if first.doubt:
        raise choice_needed(f"{first.doubt}.", "part", names)
    return first


def _as_batch(
    part: Part, options: ReadOptions, *, file_name: str, format_name: str, part_names: tuple[str, ...]
) -> Batch:
    assert part.axis is not None
    rows = len(part.values)
    id_column = _id_column(part.table, options)
    samples = as_samples(part.table, rows, id_column)
    ids_have_no_heading = id_column in part.table.unnamed
    has_no_real_ids = samples.ids is None or (ids_have_no_heading and is_row_count(samples.ids))
    named_after_file = rows == 1 and has_no_real_ids
    if named_after_file:
        samples.ids = [file_stem(file_name)]
        samples.id_column = None
    return Batch(
        values=part.values,
        axis=part.axis,
        unit=part.unit,
        quantity=part.quantity,
        has_axis=part.has_axis,
        samples=samples,
        file_of_row=[file_name] * rows,
        files=(file_name,),
        format=format_name,
        used_options=replace(part.used_options, part=part.name or None),
        parts=part_names,
        id_heading=None if ids_have_no_heading else id_column,
        named_after_files=named_after_file,
        notices=part.notices + samples.notices,
        left_out=list(part.left_out),
    )


def _id_column(table: Table, options: ReadOptions) -> str | None:
    if options.id_column is None:
        return guess_id_column(table)
    if options.id_column == "":
        return None
    return find_heading(table, options.id_column, option="id_column")


def _tables_beside(part: Part, contents: Contents) -> list[Table]:
    """The file's other sheets or arrays that could hold reference values for this part."""
    hold_spectra = {sheet_of(part.name)}
    for other in contents.parts:
        # A sheet of sorted values can pass for spectra in columns, with one "point" for each sample.
        if other.points >= MIN_POINTS_WITH_AXIS and other.points != len(part.values):
            hold_spectra.add(other.name)
    return [table for table in contents.tables if len(table) and table.name not in hold_spectra]


def _for_same_set(tables: list[Table], part: Part, contents: Contents) -> list[Table]:
    """Leave out the tables that are named for the other set, in a file with a training set and a test set."""
    test_parts = [other for other in contents.parts if labels.set_named_in(other.name) == "test"]
    if not 0 < len(test_parts) < len(contents.parts):
        return tables
    own_set = labels.set_named_in(part.name) or "train"
    return [table for table in tables if labels.set_named_in(table.name) in (None, own_set)]


def _join_those_that_fit(batch: Batch, tables: list[Table], options: ReadOptions) -> None:
    for table in tables:
        try:
            join(batch, table, options)
        except AmbiguousFileError:
            batch.left_out.append(f"{table.name!r}, which does not fit these spectra")
            if len(table) == len(batch):
                batch.notices.append(notes.table_not_joined(table.name))


def _named_table(tables: list[Table], name: str) -> Table:
    for table in tables:
        if table.name.casefold() == name.casefold():
            return table
    names = [table.name for table in tables]
    raise choice_needed(f"It has no table {name!r}.", "reference_part", names)


def join_reference_file(
    batch: Batch, file: NamedBytes, options: ReadOptions, *, needs_ids: bool = False, replaces: bool = False
) -> None:
    """Join every table in the file that fits the spectra, as `join` does. At least one must."""
    with errors_naming(file.name):
        tables = _read_tables(file, options)
        batch.reference_parts = tuple(table.name for table in tables if table.name)
        if options.reference_part and tables[0].name:
            tables = [_named_table(tables, options.reference_part)]
        refused = []
        for table in tables:
            try:
                name = f"{file.name}, {table.name}" if len(batch.reference_parts) > 1 else file.name
                join(batch, replace(table, name=name), options, needs_ids=needs_ids, replaces=replaces)
            except AmbiguousFileError as error:
                refused.append((table, error))
        if len(refused) == len(tables):
            _, error_of_longest = max(refused, key=lambda refusal: len(refusal[0]))
            raise error_of_longest
        for table, _ in refused:
            batch.left_out.append(f"{table.name!r} in {file.name}, which does not fit these spectra")


def holds_numbers(file: NamedBytes, options: ReadOptions) -> bool:
    """Whether some column of the file's tables is mostly numbers, as reference values are and prose is not."""
    with errors_naming(file.name):
        columns = [texts for table in _read_tables(file, options) for texts in table.columns.values()]
    return any(len(texts) > 1 and sum(map(cells.is_number, texts)) > len(texts) / 2 for texts in columns)


def _read_tables(file: NamedBytes, options: ReadOptions) -> list[Table]:
    file_format = format_of(file.content, file.name)
    if file_format.read_tables is None:
        raise DataError(f"It is a spectrum ({file_format.name}). Give reference values as CSV, Excel or MATLAB.")
    # The user's decimal mark is that of the spectra. It counts here only if this file does not show its own.
    try:
        contents = file_format.read_tables(
            file.content, ReadOptions(encoding=options.encoding, reference_part=options.reference_part)
        )
    except AmbiguousFileError:
        contents = file_format.read_tables(file.content, replace(options, delimiter=None))
    tables = [table for table in contents.tables if len(table)]
    if not tables:
        raise NoSpectraError("It holds no reference values. Give a table with one row a sample.")
    return tables
