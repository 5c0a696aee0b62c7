"""Spectra, their sample table and their origin, to and from their schemas."""

import math
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from fda_core.project.origin import Origin
from fda_core.samples.spellings import keep_spellings, kept_spellings
from fda_core.spectra import Spectra
from fda_core.storage.plain import copy_as, notes_from_stored, notes_to_stored
from fda_core.storage.schemas import project_v1 as schema
from fda_core.storage.schemas import project_v2
from fda_core.storage.schemas.arrays import ArrayReader, ArrayWriter
from fda_core.storage.schemas.parts import Scalar
from fda_core.storage.schemas.schema import require


def spectra_to_stored(spectra: Spectra, arrays: ArrayWriter) -> project_v2.TypedSpectra:
    samples = spectra.samples
    return project_v2.TypedSpectra(
        values=arrays.add(spectra.values, compress=False),
        wavelengths=arrays.add(spectra.wavelengths),
        unit=spectra.unit,
        quantity=spectra.quantity,
        ids=_column_to_stored(pd.Series(samples.index.to_flat_index()), arrays),
        columns=tuple(_column_to_stored(column, arrays) for _, column in samples.items()),
        notes=notes_to_stored(spectra.notes),
    )


def spectra_from_stored(stored: schema.Spectra, arrays: ArrayReader) -> Spectra:
    axis = arrays.floats(stored.wavelengths, ndim=1)
    require(len(axis) and (np.diff(axis) > 0).all(), "its axis does not ascend")
    values = arrays.shaped(stored.values, None, len(axis))
    values.flags.writeable = False  # as a project keeps them
    ids, *columns = [_column(column, arrays) for column in (stored.ids, *stored.columns)]
    require(all(len(column) == len(values) for column in (ids, *columns)), "a column of samples has the wrong length")
    samples = pd.concat(columns, axis=1) if columns else pd.DataFrame(index=ids.index)
    for column in stored.columns:
        if isinstance(column, project_v2.TypedFloats | project_v2.TypedIntegers):
            keep_spellings(samples, column.name, column.spellings)
    notes = notes_from_stored(stored.notes)
    return Spectra(values, axis, samples.set_axis(pd.Index(ids)), stored.unit, notes, quantity=stored.quantity)


def _column_to_stored(column: pd.Series, arrays: ArrayWriter) -> schema.Column:
    name: Any = _cell(column.name)
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    if types.is_bool_dtype(column) and not column.hasnans:
        return schema.Booleans(name, arrays.add(column.to_numpy(dtype=bool)))
    spellings = tuple(kept_spellings(column))
    if types.is_integer_dtype(column) and not column.hasnans:
        values = arrays.add(column.to_numpy(dtype=np.int64))
        return project_v2.TypedIntegers(name, values, spellings) if spellings else schema.Integers(name, values)
    if types.is_numeric_dtype(column):
        values = arrays.add(column.to_numpy(dtype=float, na_value=np.nan))
        return project_v2.TypedFloats(name, values, spellings) if spellings else schema.Floats(name, values)
    if types.is_datetime64_dtype(column):
        return schema.Dates(name, tuple(None if pd.isna(cell) else cell.isoformat() for cell in column))
    return schema.Cells(name, tuple(_cell(cell) for cell in column))


def _cell(value: object) -> Scalar:
    """Numbers and text stay as they are, what is missing becomes None, and anything else is written out as text."""
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, int | float) and math.isfinite(value):
        return value
    return str(value)


def _column(stored: schema.Column, arrays: ArrayReader) -> pd.Series:
    match stored:
        case schema.Floats():
            return pd.Series(arrays.floats(stored.values, ndim=1), name=stored.name)
        case schema.Integers():
            return pd.Series(arrays.ints(stored.values, ndim=1), name=stored.name)
        case schema.Booleans():
            return pd.Series(arrays.mask(stored.values, ndim=1), name=stored.name)
        case schema.Dates():
            return pd.to_datetime(pd.Series(stored.cells, name=stored.name), format="ISO8601")
        case schema.Cells():
            all_text = all(isinstance(cell, str | None) for cell in stored.cells)
            return pd.Series(stored.cells, name=stored.name, dtype=None if all_text else object)


def argument_to_stored(value: object) -> schema.Argument:
    """An argument of a call: one number or text, or a list of them or of pairs."""
    if isinstance(value, list | tuple | np.ndarray):
        return tuple(tuple(map(_cell, item)) if isinstance(item, list | tuple) else _cell(item) for item in value)
    return _cell(value)


def origin_to_stored(origin: Origin | None) -> schema.Origin | None:
    if origin is None:
        return None
    return schema.Origin(
        function=origin.function,
        arguments=tuple(argument_to_stored(value) for value in origin.arguments),
        keywords={name: argument_to_stored(value) for name, value in origin.keywords.items()},
        name=origin.name,
        true_bands=tuple(origin.true_bands),
    )


def origin_from_stored(stored: schema.Origin | None) -> Origin | None:
    if stored is None:
        return None
    return copy_as(Origin, stored)
