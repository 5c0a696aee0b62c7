"""The command that adds, replaces and removes the reference values of a saved project."""

from fda_core._base.errors import DataError
from fda_core.cli import terminal
from fda_core.cli.files import Outputs, read_options, refuse_saved_work
from fda_core.cli.inspection import show_samples
from fda_core.cli.options import Joining
from fda_core.io import join_references
from fda_core.notes.phrases import quoted
from fda_core.project.origin import origin_with_other_references
from fda_core.project.project import Project
from fda_core.project.recipe import Recipe
from fda_core.project.sample_list import list_samples
from fda_core.samples.columns import possible_classes, possible_targets
from fda_core.storage.project_file import load_project


def references(
    saved: str, tables: list[str], joining: Joining, outputs: Outputs, *, remove: list[str], every_row: bool
) -> None:
    """Columns are removed first, so that a table can replace one whole."""
    if not tables and not remove:
        raise DataError("There is nothing to change. Give a table of reference values, or a column to --remove.")
    if not tables and (every_row or joining != Joining()):
        raise DataError("The options for joining, and --all, need a table of reference values. Give one, or drop them.")
    assert outputs.main
    outputs.require_writable([saved, *tables])
    for name in tables:
        refuse_saved_work(name)
    before = load_project(saved)
    project = before.without_references(*remove) if remove else before
    reading = join_references(project.spectra, tables, options=read_options(joining)) if tables else None
    if reading:  # from `before`, which has the choices about a column that is removed and given again
        project = before.with_spectra(reading.spectra, origin_with_other_references(before.origin))
    outputs.write(outputs.main, project.to_bytes())
    if reading:
        terminal.note(reading.notices)
        show_samples(
            list_samples(reading, _showing_what_changed(before, project)), reading.candidates, every_row=every_row
        )
    if stale := [entry.name for entry in project.library if not project.is_current(entry)]:
        terminal.say(f"Out of date until fitted again: {quoted(stale)}.")


def _showing_what_changed(before: Project, after: Project) -> Recipe:
    """The list of samples has one column of values: the project's target, unless only others have changed."""
    old, new = before.spectra.samples, after.spectra.samples
    columns = possible_targets(after.spectra) + possible_classes(after.spectra)
    changed = [name for name in columns if name not in old or not old[name].equals(new[name])]
    if not changed or after.recipe.target_in_focus in changed:
        return after.recipe
    return after.recipe.changed(target=changed[0], as_classes=False)
