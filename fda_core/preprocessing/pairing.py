"""Which repeat scans are of one sample, and which are of samples that a model is judged on."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.errors import DataError
from fda_core._base.wording import Wording
from fda_core.io import NamedBytes, Source, match_ids, read_spectra
from fda_core.notes.phrases import listed
from fda_core.preprocessing.epo import EPO
from fda_core.preprocessing.repeats import ABSENT, RepeatScans, columns_at
from fda_core.preprocessing.step import Step
from fda_core.samples.group_rules import BY_ID, BY_STEM
from fda_core.samples.groups import copy_labels
from fda_core.samples.labels import read_labels
from fda_core.samples.replicates import stems
from fda_core.spectra import Spectra

MOST_SCANS = 1000


def repeat_scans(*sources: Spectra | Source, by: str | None = None) -> RepeatScans:
    """Pair the scans of a few samples at other temperatures or on other instruments, for `EPO`.

    Parameters
    ----------
    *sources : Spectra, or what `read_spectra` takes
        One with all the scans, or one for each condition. They need no reference values.
    by : str, optional
        The column that names each scan's sample. By default, scans pair by id. With "sample name", S01_1 and S01_2 are
        scans of S01.

    Returns
    -------
    RepeatScans
        On the points that all sources have. Samples with a single scan are dropped, and listed in `unpaired`.

    Examples
    --------
    >>> from fda_core import EPO, Chain, load_example
    >>> meat = load_example("tecator")
    >>> warm = meat[:5].replace(values=meat.values[:5] + 0.01 * np.sin(meat.wavelengths / 20))
    >>> scans = repeat_scans(meat[:5], warm)
    >>> Chain(["d1", EPO(scans, n_components=1)], wavelengths=meat.wavelengths).fit(meat.values).describe()
    '1st derivative (7 points), then EPO (1 direction from 5 samples)'
    """
    if not sources:
        raise DataError("No repeat scans were given. Give spectra, or their files.")
    sets = [source if isinstance(source, Spectra) else read_spectra(source) for source in sources]
    if sum(map(len, sets)) > MOST_SCANS:
        raise DataError(f"EPO takes at most {MOST_SCANS:,} repeat scans. Those of ten samples are usual.")
    scans = _stacked(sets, _labels(sets, by))
    labels = pd.Series(scans.labels)
    is_paired = (labels.duplicated(keep=False) & (labels != "")).to_numpy()
    if not is_paired.any():
        raise DataError(
            Wording(
                f"No two repeat scans are of the same sample: they are named {listed(scans.labels, 4)}. Give the scans "
                "of one sample the same id.",
                python="Or name the column that marks the sample with `by`.",
                command="Or name the column that marks the sample with --epo-by.",
                screen="Or choose the column that marks the sample.",
            )
        )
    values = scans.values[is_paired]
    if len(set(copy_labels(values))) <= labels[is_paired].nunique():
        raise DataError("The repeat scans of each sample are exact copies. Give scans under other conditions.")
    are_files = not any(isinstance(source, Spectra) for source in sources)
    return replace(
        scans,
        values=values,
        labels=tuple(labels[is_paired]),
        by=by,
        files=tuple(_file_names(source) for source in sources if are_files and not isinstance(source, Spectra)),
        unpaired=tuple(label or "one with no label" for label in labels[~is_paired]),
    )


def _file_names(source: Source) -> tuple[str, ...]:
    files = [source] if isinstance(source, str | os.PathLike | NamedBytes) else source
    return tuple(file.name if isinstance(file, NamedBytes) else os.fspath(file) for file in files)


def _ids(sets: Sequence[Spectra]) -> list[str]:
    """Give each scan its id as the first source that has it spells it."""
    labels: list[str] = []
    for spectra in sets:
        ids = spectra.samples.index.astype(str).tolist()
        matches = match_ids([[name] for name in ids], labels)
        labels += [labels[found[0]] if found else name for name, found in zip(ids, matches, strict=True)]
    return labels


def _labels(sets: Sequence[Spectra], by: str | None) -> list[str]:
    if by in (None, BY_ID):
        return _ids(sets)
    if by == BY_STEM:  # never guessed, since A_1 and A_2 could as well be two samples on the instrument A
        return stems(_ids(sets))
    try:
        return _texts(pd.concat([spectra.column(str(by)) for spectra in sets]))
    except DataError as error:
        error.add_place("In the repeat scans")
        raise


def _texts(column: pd.Series) -> list[str]:
    """Spell each label in one way, and a missing one as empty."""
    return [name or "" for name in read_labels(column).names]


def _stacked(sets: Sequence[Spectra], labels: list[str]) -> RepeatScans:
    """Put all scans on the points that they share, and in the first quantity that is stated."""
    first = sets[0]
    columns = np.array([columns_at(first.wavelengths, spectra.wavelengths) for spectra in sets])
    for spectra, own in zip(sets, columns, strict=True):
        has_other_unit = first.unit and spectra.unit and first.unit != spectra.unit
        if has_other_unit or (own == ABSENT).all():
            raise DataError(
                f"The repeat scans share no axis: some are {first!r}, and others {spectra!r}. Export them at the same "
                "points."
            )
    shared = (columns != ABSENT).all(axis=0)
    axis = first.wavelengths[shared]
    quantity = next((spectra.quantity for spectra in sets if spectra.quantity), None)
    blocks = []
    for spectra, own in zip(sets, columns[:, shared], strict=True):
        ids = tuple(spectra.samples.index.astype(str))
        block = RepeatScans(spectra.values[:, own], axis, first.unit, spectra.quantity, ids)
        blocks.append((block.in_quantity(quantity) if quantity else block).values)
    return RepeatScans(np.vstack(blocks), axis, first.unit, quantity, tuple(labels))


def holding_out(steps: Sequence[Step], table: Floats, axis: Floats, samples: pd.DataFrame, rows: Ints) -> list[Step]:
    """Give the steps, with no EPO learning from the repeat scans of the samples in these `rows` of the spectra.

    It would remove those samples' very own differences, and so flatter the error on them.
    """

    def without_them(step: EPO, scans: RepeatScans) -> EPO:
        is_held_out = _are_named_in(scans, samples.iloc[rows]) | _are_copies(scans, table, axis, rows)
        held_out = tuple(sorted({scans.labels[row] for row in np.flatnonzero(is_held_out)}))
        return step.unfitted().set_params(differences=replace(scans, held_out=held_out))

    return [without_them(step, step.scans) if isinstance(step, EPO) and step.scans else step for step in steps]


def _are_named_in(scans: RepeatScans, samples: pd.DataFrame) -> Mask:
    """Mark the scans whose label is among these samples: in the column that paired the scans, or else as an id."""
    ids = samples.index.astype(str).tolist()
    names = _texts(samples[scans.by]) if scans.by in samples else [*ids, *stems(ids)]
    matches = match_ids([[name] for name in dict.fromkeys(names)], list(scans.labels))
    return np.isin(np.arange(len(scans.labels)), [row for found in matches for row in found])


def _are_copies(scans: RepeatScans, table: Floats, axis: Floats, rows: Ints) -> Mask:
    """Mark the scans that are among these rows of the table, whatever their names."""
    values = scans.on_axis(axis, np.zeros(len(axis), dtype=bool))
    known = np.isfinite(values).all(axis=0)
    if not known.any():
        return np.zeros(len(values), dtype=bool)
    first = known.argmax()
    alike = rows[np.isin(table[rows, first], values[:, first])]  # spares a copy of the table
    return copy_labels(np.vstack([table[alike], values])[:, known])[len(alike) :] < len(alike)
