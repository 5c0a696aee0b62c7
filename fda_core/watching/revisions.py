"""Which rows of a file are new, where the file has been read before, and which earlier rows they replace."""

from collections import defaultdict, deque
from itertools import count

from fda_core.watching.folder import Stamp
from fda_core.watching.ledger import Cells, EnteredRow, FileEntry
from fda_core.watching.rows import Row, digest_of, is_open_ended


def revised(
    earlier: FileEntry | None, name: str, stamp: Stamp, content: bytes, rows: list[Row], first_number: int
) -> tuple[FileEntry, list[Cells]]:
    """Give the entry of a file that was read, and the rows to append, numbered from `first_number`."""
    entry = FileEntry(name, stamp, digest_of(content), is_open_ended=is_open_ended(content))
    old_rows = earlier.rows if earlier else []
    failure = cut_row = None
    is_continued = False
    if earlier:
        has_grown = _has_grown(earlier, content)
        is_same_file = has_grown or earlier.digest in (
            entry.digest,
            "",
        )  # the digest is empty if it could not be opened
        failure = earlier.failure if is_same_file else None
        is_continued = has_grown and not earlier.is_overwritten
        if old_rows and earlier.is_open_ended:  # that row may have lacked a part of its id, or of another column
            cut_row = old_rows[-1]
    with_values: dict[str, deque[EnteredRow]] = defaultdict(deque)
    for each in old_rows:
        with_values[each.values].append(each)

    numbers = count(first_number)
    added = []
    for position, row in enumerate(rows):
        same = with_values[row.values].popleft() if with_values[row.values] else None
        # As a table grows, the reader may name its first rows differently. They are still the same rows.
        if same and (same.labels == row.labels or (is_continued and same is not cut_row)):
            entry.rows.append(EnteredRow(same.number, row.values, row.labels))
            continue
        replaced = same or (old_rows[position] if is_continued and position < len(old_rows) else None)
        if failure and not replaced:
            replaced, failure = failure, None
        entry.rows.append(EnteredRow(next(numbers), row.values, row.labels))
        added.append(_numbered(row, entry.rows[-1].number, replaced))
    return entry, added


def failed(
    earlier: FileEntry | None, name: str, stamp: Stamp, content: bytes | None, row: Row, number: int
) -> tuple[FileEntry, list[Cells]]:
    """Give the entry of a file that failed, and its row unless it has failed in just this way before.

    The `content` is None if the file could not be opened.
    """
    entry = FileEntry(name, stamp, "" if content is None else digest_of(content))
    if earlier:  # its spectra may be back once it is whole, and must not count again
        entry.rows, entry.is_open_ended = earlier.rows, earlier.is_open_ended
        is_continued = earlier.digest == entry.digest or _has_grown(earlier, content or b"")
        entry.is_overwritten = earlier.is_overwritten or not is_continued
    repeated = earlier.failure if earlier and earlier.digest == entry.digest else None
    if repeated and repeated.labels == row.labels:
        entry.failure = repeated
        return entry, []
    entry.failure = EnteredRow(number, row.values, row.labels)
    return entry, [_numbered(row, number, repeated)]


def _has_grown(earlier: FileEntry, content: bytes) -> bool:
    size = earlier.stamp.size
    return len(content) > size and digest_of(content[:size]) == earlier.digest


def _numbered(row: Row, number: int, replaced: EnteredRow | None) -> Cells:
    return row.cells | {"row": str(number), "replaces": str(replaced.number) if replaced else ""}
