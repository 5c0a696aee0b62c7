"""The commands that fit models: compare, the tests of one method, fit, identity and update. Each writes first."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from fda_core._base.errors import DataError, naming_target
from fda_core._base.progress import reporting, steps
from fda_core.calibration.base import checked_name
from fda_core.calibration.several import numbers_in
from fda_core.cli import terminal
from fda_core.cli.files import Outputs, inputs_of, origin_of, paths_of, read, read_with_notes
from fda_core.cli.naming import comma_separated, exclusions_of
from fda_core.cli.options import Files, FilesWithTest, Fitting, Genuine
from fda_core.cli.prediction import limits_by_target, show_calibration
from fda_core.cli.recipes import predicts_classes, recipe_of, steps_of
from fda_core.comparison.comparison import Comparisons
from fda_core.comparison.splits import NO_SPLIT
from fda_core.comparison.workers import AS_NEEDED, stop_workers
from fda_core.notes.phrases import quoted
from fda_core.project.fitting_runs import IdentityRun
from fda_core.project.library import LibraryEntry
from fda_core.project.project import Project
from fda_core.project.recipe import Recipe
from fda_core.project.runs import LearningCurveRun, MethodRun, PermutationRun, Value
from fda_core.report import blocks
from fda_core.report.comparison import presenter_for
from fda_core.report.comparison.number import overview_sentence, overview_table
from fda_core.report.document import entry_report, html_report
from fda_core.report.script import comparison_script
from fda_core.report.tables import to_csv
from fda_core.report.update import side_by_side_table
from fda_core.storage.calibration_file import load_calibration
from fda_core.storage.project_file import load_project


def _project(source: FilesWithTest, fitting: Fitting, methods: list[str] | None) -> Project:
    spectra = read_with_notes(source)
    return Project(spectra, recipe_of(fitting, methods, source, spectra), origin_of(source))


@contextmanager
def _processes(fitting: Fitting) -> Iterator[int]:
    """The `n_jobs` of the enclosed work. Workers that are still starting at its end are not waited for."""
    try:
        yield AS_NEEDED if fitting.jobs is None else min(fitting.jobs, fitting.folds + 1)  # a method has no more fits
    finally:
        stop_workers()


def compare(source: FilesWithTest, fitting: Fitting, methods: str | None, outputs: Outputs, as_json: bool) -> None:
    outputs.require_writable(inputs_of(source, fitting))
    names = None if methods is None else list(dict.fromkeys(comma_separated(methods)))
    project = _project(source, fitting, names)
    with terminal.progress_bar() as progress, _processes(fitting) as n_jobs:
        comparison = project.compare(n_jobs=n_jobs, progress=progress)
    if outputs.main:
        outputs.write(outputs.main, to_csv(comparison.table))
    if outputs.code:
        outputs.write(outputs.code, comparison_script(comparison, origin_of(source), project.recipe))
    if outputs.report:
        outputs.write(outputs.report, html_report(comparison, origin=project.origin, recipe=project.recipe))
    if outputs.project:
        outputs.write(outputs.project, project.to_bytes())
    presenters = [presenter_for(each, project.recipe, title=str) for each in comparison.by_target.values()]
    if isinstance(comparison, Comparisons):  # the overview comes last, so that it is in sight
        document = {"overview": comparison.overview, "targets": [each.document() for each in presenters]}
        overview = overview_table(comparison, project.recipe, title=str)
        ending = [blocks.text(f"Overview. {overview_sentence(comparison)}"), blocks.table(overview)]
    else:
        document, ending = presenters[0].document(), []
    if as_json:
        terminal.show_json(document)
    else:
        terminal.show_blocks([*(block for each in presenters for block in each.description()), *ending])


def _run_for_each_target(
    kind: type[MethodRun[Value]], source: FilesWithTest, fitting: Fitting, method: str | None, **choices: object
) -> tuple[Project, str, dict[str, Value]]:
    """Test one method, by default the baseline. Give the project, the method's name, and each target's result."""
    if fitting.next_batch:
        raise DataError("This test is for a new batch, whatever their order. Drop --next-batch.")
    spectra = read_with_notes(source)
    method = method or Recipe(as_classes=predicts_classes(fitting, spectra)).baseline
    project = Project(spectra, recipe_of(fitting, [method], source, spectra).changed(**choices), origin_of(source))
    recipes, results = project.recipe.for_each_target(), {}
    with terminal.progress_bar() as progress, _processes(fitting) as n_jobs, reporting(progress):
        for target in steps(list(recipes), str):
            with naming_target(target, recipes):
                results[target] = project.run(kind.of(recipes[target], method), n_jobs=n_jobs)
    studies = [result.study for result in project.results.finished]
    terminal.note(dict.fromkeys(note for study in studies for note in (*study.decisions, *study.notes)))
    return project, method, results


def _hand_over_tests(
    project: Project,
    tables: dict[str, pd.DataFrame],
    outputs: Outputs,
    documents: list[dict[str, object]],
    shown: list[blocks.Block],
    as_json: bool,
) -> None:
    """Write each target's table and the project, and print the `documents` as JSON or else what is `shown`."""
    if outputs.main:
        outputs.write(outputs.main, to_csv(pd.concat(tables, names=["target"])))
    if outputs.project:
        outputs.write(outputs.project, project.to_bytes())
    if as_json:
        terminal.show_json({"targets": documents} if len(documents) > 1 else documents[0])
    else:
        terminal.show_blocks(shown)


def learning_curve(
    source: FilesWithTest, fitting: Fitting, method: str | None, outputs: Outputs, as_json: bool
) -> None:
    outputs.require_writable(inputs_of(source, fitting))
    project, method, curves = _run_for_each_target(LearningCurveRun, source, fitting, method)
    tables = {target: curve.table.set_index("samples") for target, curve in curves.items()}
    documents, shown = [], []
    for target, curve in curves.items():
        verdict, table = curve.verdict(project.recipe.display(curve.study)), tables[target]
        documents.append({"target": target, "method": method, "table": table, **table.attrs, "verdict": verdict})
        shown += [
            blocks.heading(f"{target}, by {method}"),
            blocks.table(curve.table),
            blocks.bullets([verdict, *curve.notes]),
        ]
    _hand_over_tests(project, tables, outputs, documents, shown, as_json)


def permutation_test(
    source: FilesWithTest, fitting: Fitting, method: str | None, rounds: int, outputs: Outputs, as_json: bool
) -> None:
    outputs.require_writable(inputs_of(source, fitting))
    project, method, tests = _run_for_each_target(PermutationRun, source, fitting, method, rounds=rounds)
    documents, shown = [], []
    for target, test in tests.items():
        verdict = test.verdict(project.recipe.display(test.study))
        figures = {"p_value": test.p_value, "observed": test.observed, "shuffled": test.shuffled.tolist()}
        documents.append({"target": target, "method": method, **figures, "verdict": verdict, "notes": test.notes})
        shown += [blocks.heading(f"{target}, by {method}"), blocks.bullets([verdict, *test.notes])]
    tables = {target: test.table for target, test in tests.items()}
    _hand_over_tests(project, tables, outputs, documents, shown, as_json)


def fit(
    source: FilesWithTest,
    fitting: Fitting,
    method: str,
    outputs: Outputs,
    *,
    name: str | None,
    limits: list[str],
    keep_spectra: bool,
    as_json: bool,
) -> None:
    outputs.require_writable(inputs_of(source, fitting))
    checked_name(name or "")  # before the long fit
    project = _project(source, fitting, [method])
    fit_on = "all" if project.recipe.split is None else "training"
    project.edit(calibration_method=method, fit_on=fit_on, keep_spectra=keep_spectra)
    if limits and project.recipe.as_classes:
        raise DataError("The target holds classes, which have no limits. Drop --limits.")
    project.edit(limits=limits_by_target(limits, project.targets))
    with terminal.progress_bar() as progress, _processes(fitting) as n_jobs:
        entry = project.fit(*project.calibration_runs().values(), n_jobs=n_jobs, progress=progress)
    terminal.note(next(iter(entry.comparisons.values())).study.decisions)
    _hand_over(project, entry, outputs, name, as_json)


def identity(source: Files, choices: Genuine, outputs: Outputs, name: str | None, as_json: bool) -> None:
    outputs.require_writable(inputs_of(source, choices))
    if (choices.target is None) != (choices.genuine is None):
        raise DataError("--target and --genuine go together: a column of labels, and the one that is genuine.")
    spectra = read_with_notes(source)
    if choices.split is not None and choices.split != NO_SPLIT:
        spectra.column(choices.split)  # refuses a name that is no column
    reasons = exclusions_of(choices.exclude or [], choices.reasons or [], spectra)
    recipe = Recipe(
        choices.target,
        preprocess=steps_of(choices),
        groups=choices.groups,
        batches=choices.batches,
        split=choices.split,
        genuine=choices.genuine,
        exclude=list(reasons),
        reasons=reasons,
        average=choices.average,
    )
    project = Project(spectra, recipe, origin_of(source))
    _hand_over(project, project.fit(IdentityRun(recipe, choices.components)), outputs, name, as_json)


def _hand_over(project: Project, entry: LibraryEntry, outputs: Outputs, name: str | None, as_json: bool) -> None:
    assert outputs.main
    if checked_name(name or ""):
        entry = project.library.rename(entry.name, str(name))
    outputs.write(outputs.main, entry.calibration.to_bytes())
    if outputs.report:
        outputs.write(outputs.report, entry_report(entry, project.origin, project.recipe))
    if outputs.project:
        outputs.write(outputs.project, project.to_bytes())
    show_calibration(entry.calibration, as_json=as_json)


def update(saved: str, files: Files, outputs: Outputs, old: str | None) -> None:
    outputs.require_writable([saved, *paths_of(files)])
    project = load_project(saved)
    names = list(project.calibrations)
    if old is None and len(names) != 1:
        raise DataError(f"Name the calibration to update with --old. The project has: {quoted(names) or 'none'}.")
    old = old or names[0]
    if old not in names and Path(old).is_file():
        old = project.add_calibration(load_calibration(old), Path(old).name)
    reading = read(files)
    updated = project.with_added(reading.spectra)
    terminal.note([*reading.notices, *updated.spectra.notes[len(project.spectra.notes) :]])
    updated.require_side_by_side(old)
    with terminal.progress_bar() as progress:
        new = updated.refit(old, progress=progress)
    result = updated.side_by_side(old, new)
    calibration = updated.calibrations[new]
    if outputs.main:
        outputs.write(outputs.main, calibration.to_bytes())
    if outputs.project:
        outputs.write(outputs.project, updated.to_bytes())
    displays = {target: each.display for target, each in numbers_in(calibration).items()}
    terminal.show_table(side_by_side_table(result, displays))
    terminal.say(result.advice, *result.notes)
