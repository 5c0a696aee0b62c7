"""The commands that need no model: inspect, example and choose."""

import shlex

import numpy as np
import pandas as pd

from fda_core._base.errors import DataError
from fda_core.cli import terminal
from fda_core.cli.files import Outputs, is_calibration, paths_of, read, read_with_notes
from fda_core.cli.naming import excluded_names
from fda_core.cli.options import Files, FilesWithTest
from fda_core.cli.prediction import show_calibration
from fda_core.comparison.plan import default_target
from fda_core.datasets import load_example, terms_of
from fda_core.datasets.examples import TERMS_FILES
from fda_core.io import Reading
from fda_core.notes.phrases import listed
from fda_core.project.lab_samples import sample_pool
from fda_core.project.recipe import Recipe
from fda_core.project.sample_list import list_samples
from fda_core.report.exports import sample_list_for_display
from fda_core.report.tables import to_csv
from fda_core.spectra.axis import describe_axis
from fda_core.storage.calibration_file import load_calibration

LISTED_SPECTRA = 50


def inspect(
    source: FilesWithTest,
    *,
    target: str | None,
    groups: str | None,
    split: str | None,
    seed: int,
    every_row: bool,
    as_json: bool,
) -> None:
    if len(source.files) == 1 and is_calibration(source.files[0]):
        if source != FilesWithTest(source.files) or target or groups or split or seed or every_row:
            raise DataError(
                f"{source.files[0]} is a saved calibration, so only --json applies. Drop the other options."
            )
        show_calibration(load_calibration(source.files[0]), as_json=as_json)
        return
    reading = read(source)
    samples = list_samples(reading, Recipe(target=target, groups=groups, split=split, random_state=seed))
    if as_json:
        about_samples = {"target": samples.attrs["target"], "samples": samples.set_index("id")}
        terminal.show_json(reading.to_dict() | about_samples | {"notes": samples.attrs["notes"]})
    else:
        _show_reading(reading)
        show_samples(samples, reading.candidates, every_row=every_row)


def example(name: str, outputs: Outputs) -> None:
    """The credit and the terms go in a file beside the spectra, since they must travel with them."""
    spectra = load_example(name)
    assert outputs.main
    outputs.require_writable([])
    if name in TERMS_FILES:
        terms = outputs.main.with_name(f"{outputs.main.stem}-terms.txt")
        Outputs(main=terms, overwrite=outputs.overwrite).require_writable([])
        outputs.write(terms, f"{spectra.notes[0]}\n\n{terms_of(name)}")
    headings = [f"{wavelength:.10g} {spectra.unit}" for wavelength in spectra.wavelengths]
    values = pd.DataFrame(spectra.values, spectra.samples.index, headings)
    outputs.write(outputs.main, to_csv(pd.concat([spectra.samples, values], axis=1)))
    terminal.note(spectra.notes)


def choose(
    source: Files, count: int, recipe: Recipe, outputs: Outputs, *, exclude: list[str], afresh: bool, as_json: bool
) -> None:
    outputs.require_writable(paths_of(source))
    spectra = read_with_notes(source)
    recipe = recipe.changed(target=recipe.target or default_target(spectra), exclude=excluded_names(exclude, spectra))
    pool = sample_pool(spectra, recipe, np.zeros(len(spectra), dtype=bool) if afresh else None)
    chosen = pool.choose(count)
    notes = pool.notes_on(chosen, count)
    terminal.note(notes)
    if not len(chosen):
        raise DataError("No sample is left to choose. To choose as if none were measured, add --afresh.")
    table = pool.list_for_lab(chosen)
    if outputs.main:
        outputs.write(outputs.main, to_csv(table))
    if as_json:
        terminal.show_json({"samples": table, "preprocessing": pool.preprocessing, "notes": notes})
    else:
        terminal.show_table(table.reset_index())


def _show_reading(reading: Reading) -> None:
    spectra = reading.spectra
    axis = describe_axis(spectra.wavelengths, spectra.unit)
    facts = [
        ("Files", listed(reading.files, 5)),
        ("Format", reading.format),
        ("Spectra", f"{len(spectra):,}"),
        ("Axis", axis if reading.has_axis else f"{axis}, not in the file"),
        ("Quantity", spectra.quantity.label if spectra.quantity else "not in the file"),
        ("Parts", ", ".join(map(repr, reading.parts)) if len(reading.parts) > 1 else None),
    ]
    guesses = "part encoding delimiter decimal orientation header_row spectrum_columns id_column join join_column"
    for name in guesses.split():
        if (value := getattr(reading, name)) is not None:
            shown = " ".join(map(str, value)) if isinstance(value, tuple) else repr(value)
            facts.append((f"--{name.replace('_', '-')}", shown))
    terminal.show_facts(facts)
    if reading.columns:
        rows = [
            (column.name, "numbers" if column.numeric else "text", column.missing, ", ".join(column.examples))
            for column in reading.columns
        ]
        terminal.say("")
        terminal.show_table(pd.DataFrame(rows, columns=["Other columns", "Holds", "Missing", "Examples"]))
    if reading.notices:
        terminal.say("", *reading.notices)


def show_samples(samples: pd.DataFrame, candidates: dict[str, str], *, every_row: bool) -> None:
    """All that found no partner, and the first of the rest."""
    count = len(samples) if every_row else samples["problem"].count() + LISTED_SPECTRA
    shown = sample_list_for_display(samples).head(count)
    terminal.say("")
    terminal.show_table(shown.astype("string").fillna(""))  # as text, so that no reference value is rounded
    if len(samples) > count:
        terminal.say(f"... and {len(samples) - count:,} more. To list them, add --all.")
    if candidates:
        options = [f"--pair {shlex.quote(f'{own_id}={partner}')}" for own_id, partner in candidates.items()]
        terminal.say("", f"If the nearest candidates are right, add: {' '.join(options)}")
    if notes := samples.attrs["notes"]:
        terminal.say("", *notes)
