"""The commands and their options. Their work is slow to import, so each command imports its own."""

import sys
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from fda_core._base.errors import DataError
from fda_core.cli import failures
from fda_core.cli.failures import stopping_in_good_order
from fda_core.cli.options import (
    Exploring,
    Files,
    FilesWithTest,
    Fitting,
    Genuine,
    Joining,
    Layout,
    Validating,
    _refuse_repeated_options,
    number,
    with_shared_options,
)
from fda_core.cli.starting import end_quickly, narrowed, starting_quickly

NOT_PASSED = 3  # an exit status
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", "--force", help="Replace output files that exist.")]
Report = Annotated[Path | None, typer.Option(help="Write an HTML report.", metavar="FILE")]
ProjectFile = Annotated[
    Path | None, typer.Option(help="Save the spectra, choices and results as a project (.fdaproj).", metavar="FILE")
]
Model = Annotated[str, typer.Argument(metavar="MODEL", help="A saved calibration.")]
SavedProject = Annotated[str, typer.Argument(metavar="PROJECT", help="A saved project.")]
GivenName = Annotated[str | None, typer.Option(help="What screens and reports call the calibration.", metavar="TEXT")]
TestedMethod = Annotated[
    str | None, typer.Option(help="One of {methods}; by default plsr. For classes: {classifiers}.")
]
NewModel = Annotated[Path, typer.Option("--output", "-o", help="The calibration to write (.fdacal).", metavar="MODEL")]
Table = Annotated[Path | None, typer.Option("--output", "-o", help="Write the table as CSV.", metavar="FILE")]
PredictionTable = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write the table: for Excel if it ends in .xlsx, else as CSV.", metavar="FILE"),
]
References = Annotated[
    list[str] | None,
    typer.Option(
        help="The column of reference values, if not named as the target. For a file of several targets, repeat it as "
        "TARGET or TARGET=COLUMN for each one to use.",
        metavar="COLUMN",
    ),
]
LIMITS_OPTION = typer.Option(
    help="Specification limits, such as 10:20, :20 or none. For several targets, repeat it as TARGET=LOW:HIGH.",
    metavar="LOW:HIGH",
)
Limits = Annotated[list[str] | None, LIMITS_OPTION]
Replicates = Annotated[str | None, typer.Option(help="A column that marks replicates.", metavar="COLUMN")]
Average = Annotated[bool, typer.Option("--average", help="Average the replicates of each sample first.")]
EveryRow = Annotated[bool, typer.Option("--all", help="List every spectrum, not only the first.")]
Skip = Annotated[bool, typer.Option("--skip-unusable", help="Go on past spectra with missing or unusable points.")]


class CommandGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _refuse_repeated_options(self, ctx, args)
        return super().parse_args(ctx, args)


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _refuse_repeated_options(self, ctx, args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with stopping_in_good_order():
            return super().invoke(ctx)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Fill {methods}, {steps} and {splits} into the options' help, only now that it is shown."""
        for parameter in self.params:
            if isinstance(parameter, TyperOption) and parameter.help and "{" in parameter.help:
                from fda_core.cli.recipes import names_for_help  # slow to import

                parameter.help = parameter.help.format(**names_for_help())
        super().format_help(ctx, formatter)


app = typer.Typer(
    cls=CommandGroup,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def dashboard(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(help="By default, the first free one from 8501.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open the browser.")] = False,
    classroom: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HOST",
            help="Serve other computers too, which reach this one by this name or address. There is no password "
            "and no encryption.",
        ),
    ] = None,
    no_autosave: Annotated[bool, typer.Option("--no-autosave", help="Keep no visitor's work on disk.")] = False,
    calibration: Annotated[
        Path | None, typer.Option(help="Start on the Predict screen with this saved calibration.", metavar="MODEL")
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Calibrate spectra, and find the wavelengths that matter. Without a command, start the dashboard."""
    if context.invoked_subcommand and (
        port is not None or classroom or no_browser or no_autosave or calibration or version
    ):
        raise DataError(
            "--port, --classroom, --no-browser, --no-autosave, --calibration and --version belong to the dashboard. "
            "Give them without a command."
        )
    if version:
        print(f"fda-core {metadata.version('fda-core')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from fda_core.ui.server.launch import launch  # no other command needs the dashboard

        with stopping_in_good_order():
            launch(port, not no_browser, classroom, not no_autosave, calibration)


@app.command(cls=Command)
@with_shared_options
def inspect(
    source: FilesWithTest,
    target: Annotated[str | None, typer.Option(help="The reference values to list.", metavar="COLUMN")] = None,
    groups: Annotated[str | None, typer.Option(help="As for compare.", metavar="COLUMN")] = None,
    split: Annotated[str | None, typer.Option(help="As for compare.")] = None,
    seed: Annotated[int, typer.Option(help="As for compare.", min=0, max=10**9)] = 0,
    every_row: EveryRow = False,
    as_json: Json = False,
) -> None:
    """Show what is read from the files, and each spectrum's id, reference value, group and side of the split.

    A saved calibration is shown as by describe.
    """
    from fda_core.cli import inspection

    inspection.inspect(
        source, target=target, groups=groups, split=split, seed=seed, every_row=every_row, as_json=as_json
    )


@app.command(cls=Command)
def example(
    name: Annotated[str, typer.Argument(metavar="NAME", help="tecator, peach, simulated or classes.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The CSV file to write.", metavar="FILE")],
    overwrite: Overwrite = False,
) -> None:
    """Write a bundled example as CSV, with its credit and terms in a file beside it."""
    from fda_core.cli import inspection

    inspection.example(name, inspection.Outputs(main=output, overwrite=overwrite))


@app.command(cls=Command)
@with_shared_options
def choose(
    source: Files,
    count: Annotated[int, typer.Option(help="How many samples to choose.", min=1)] = 20,
    target: Annotated[
        str | None, typer.Option(help="Samples with a value here are measured already.", metavar="COLUMN")
    ] = None,
    afresh: Annotated[bool, typer.Option("--afresh", help="Choose as if no sample were measured.")] = False,
    preprocess: Annotated[str, typer.Option(help="As for compare. Here auto stands for snv+d1.")] = "auto",
    groups: Replicates = None,
    exclude: Annotated[list[str] | None, typer.Option(help="As for compare.", metavar="IDS")] = None,
    output: Table = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """List the samples that are most worth sending to the lab for a reference value."""
    from fda_core.cli import inspection

    recipe = inspection.Recipe(target, preprocess=preprocess, groups=groups)
    outputs = inspection.Outputs(main=output, overwrite=overwrite)
    inspection.choose(source, count, recipe, outputs, exclude=exclude or [], afresh=afresh, as_json=as_json)


@app.command(cls=Command)
@with_shared_options
def explore(
    source: FilesWithTest,
    choices: Exploring,
    output: Table = None,
    table: Annotated[
        str | None,
        typer.Option(help="To write: scores, or else loadings, variance, treated, replicates, classes, correlation."),
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Find the principal components, the most extreme spectra and odd replicates. No target is needed."""
    from fda_core.cli import exploration

    exploration.explore(source, choices, table, exploration.Outputs(main=output, overwrite=overwrite), as_json)


@app.command(cls=Command)
@with_shared_options
def compare(
    source: FilesWithTest,
    fitting: Fitting,
    methods: Annotated[
        str | None,
        typer.Option(help="Separated by commas. Of {methods}; by default all but filters. For classes: {classifiers}."),
    ] = None,
    output: Table = None,
    report: Report = None,
    code: Annotated[Path | None, typer.Option(help="Write a Python script that does the same.", metavar="FILE")] = None,
    project: ProjectFile = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Compare methods by nested cross-validation, and on a validation set.

    Without --split, the validation set comes from a column named split, or else from a random quarter.
    """
    from fda_core.cli import modelling

    outputs = modelling.Outputs(main=output, report=report, code=code, project=project, overwrite=overwrite)
    modelling.compare(source, fitting, methods, outputs, as_json)


@app.command("learning-curve", cls=Command)
@with_shared_options
def learning_curve(
    source: FilesWithTest,
    fitting: Fitting,
    method: TestedMethod = None,
    output: Table = None,
    project: ProjectFile = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Say whether more samples would help, from the error against the number of samples."""
    from fda_core.cli import modelling

    outputs = modelling.Outputs(main=output, project=project, overwrite=overwrite)
    modelling.learning_curve(source, fitting, method, outputs, as_json)


@app.command("permutation-test", cls=Command)
@with_shared_options
def permutation_test(
    source: FilesWithTest,
    fitting: Fitting,
    method: TestedMethod = None,
    rounds: Annotated[int, typer.Option(help="How often the reference values are shuffled.", metavar="N")] = 99,
    output: Table = None,
    project: ProjectFile = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Say whether a method's error could be chance, from its errors on shuffled reference values."""
    from fda_core.cli import modelling

    outputs = modelling.Outputs(main=output, project=project, overwrite=overwrite)
    modelling.permutation_test(source, fitting, method, rounds, outputs, as_json)


@app.command(cls=Command)
@with_shared_options
def fit(
    source: FilesWithTest,
    fitting: Fitting,
    output: NewModel,
    method: Annotated[str, typer.Option(help="One of: {methods}. For classes: {classifiers}.")] = "auto",
    keep_spectra: Annotated[
        bool, typer.Option("--keep-spectra", help="Let the file hold the spectra, where that makes the model better.")
    ] = False,
    limits: Limits = None,
    name: GivenName = None,
    report: Report = None,
    project: ProjectFile = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Fit a calibration and save it.

    It is fitted on every spectrum, or with --split or --test on the calibration set alone. Repeat --target for one
    file that predicts several.
    """
    from fda_core.cli import modelling

    outputs = modelling.Outputs(main=output, report=report, project=project, overwrite=overwrite)
    modelling.fit(
        source, fitting, method, outputs, name=name, limits=limits or [], keep_spectra=keep_spectra, as_json=as_json
    )


@app.command(cls=Command)
@with_shared_options
def identity(
    source: Files,
    choices: Genuine,
    output: NewModel,
    name: GivenName = None,
    report: Report = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Learn one class from genuine spectra and save it, so that predict accepts or rejects new ones."""
    from fda_core.cli import modelling

    modelling.identity(
        source, choices, modelling.Outputs(main=output, report=report, overwrite=overwrite), name, as_json
    )


@app.command(cls=Command)
@with_shared_options
@starting_quickly()
def predict(
    model: Model,
    source: Files,
    level: Annotated[
        float, typer.Option(help="Of the intervals, or of an identity; between 0 and 1.", parser=number)
    ] = 0.95,
    limits: Limits = None,
    target: References = None,
    average: Average = False,
    groups: Replicates = None,
    skip_unusable: Annotated[
        bool, typer.Option("--skip-unusable", help="Go on past unreadable files, and spectra with unusable points.")
    ] = False,
    output: PredictionTable = None,
    report: Report = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Predict new spectra, each with an interval and a verdict on whether to trust it.

    With limits, saved or given here, each gets pass, fail or retest. Where the files hold reference values, the errors
    are shown too.
    """
    from fda_core.cli import prediction

    outputs = prediction.Outputs(main=output, report=report, overwrite=overwrite)
    new = prediction.NewSpectra(
        source, targets=target or [], average=average, groups=groups, skip_unusable=skip_unusable
    )
    prediction.predict(model, new, outputs, level=level, limits=limits or [], as_json=as_json)


@app.command(cls=Command)
@with_shared_options
def watch(
    model: Model,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where the instrument puts its files.")],
    layout: Layout,
    output: Annotated[Path, typer.Option("--output", "-o", help="The CSV file to append to.", metavar="FILE")],
    level: Annotated[float, typer.Option(help="As for predict.", parser=number)] = 0.95,
    limits: Limits = None,
    average: Annotated[bool, typer.Option("--average", help="Average the replicates within each file.")] = False,
    groups: Annotated[
        str | None, typer.Option(help="With --average, what marks the replicates.", metavar="COLUMN")
    ] = None,
    pattern: Annotated[str, typer.Option(help='Read only files with such a name, as in "*.spc".')] = "*",
    settle: Annotated[
        float, typer.Option(help="How long a file must stay unchanged.", metavar="SECONDS", parser=number)
    ] = 2,
    once: Annotated[bool, typer.Option("--once", help="End when every file in the folder has its rows.")] = False,
) -> None:
    """Predict each new file in a folder, and append its rows to one CSV file. Ctrl+C ends it.

    A file that fails gets a row with the cause. When started again, it goes on where it ended.
    """
    from fda_core.cli import watching

    watching.watch(
        model,
        folder,
        output,
        layout,
        level=level,
        limits=limits or [],
        average=average,
        groups=groups,
        pattern=pattern,
        settle=settle,
        once=once,
    )


@app.command(cls=Command)
def specify(
    model: Model, limits: Annotated[list[str], LIMITS_OPTION], output: NewModel, overwrite: Overwrite = False
) -> None:
    """Save a calibration with specification limits, so that each prediction gets pass, fail or retest."""
    from fda_core.cli import prediction

    prediction.specify(model, limits, prediction.Outputs(main=output, overwrite=overwrite))


@app.command(cls=Command)
def export(
    model: Model,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Ending in .onnx, or for a linear model in .xlsx.", metavar="FILE")
    ],
    level: Annotated[
        float | None,
        typer.Option(
            help="Of the intervals or the identity, in ONNX; by default 0.95.", parser=number, metavar="SHARE"
        ),
    ] = None,
    readings: Annotated[
        bool, typer.Option("--readings", help="For filters, in ONNX: take their readings in place of spectra.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a calibration that runs without Python: as ONNX, or as a workbook with live formulas."""
    from fda_core.cli import export

    export.export(model, export.Outputs(main=output, overwrite=overwrite), level, readings)


Order = Annotated[
    str | None, typer.Option(help="A column of dates or run numbers, or file for the file's order.", metavar="COLUMN")
]
DateFormat = Annotated[
    str | None, typer.Option(help="For dates that can be read in several ways.", metavar="dmy|mdy|ymd")
]
Corrected = Annotated[
    Path | None, typer.Option(help="Save the calibration with the correction that is called for.", metavar="FILE")
]


@app.command(cls=Command)
@with_shared_options
@starting_quickly()
def validate(
    model: Model,
    source: Files,
    choices: Validating,
    target: References = None,
    groups: Replicates = None,
    order: Order = None,
    date_format: DateFormat = None,
    skip_unusable: Skip = False,
    report: Report = None,
    corrected: Corrected = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Test a calibration's bias, slope and SEP on independent spectra with reference values.

    The exit status is 3 unless it passed.
    """
    from fda_core.cli import routine

    new = routine.NewSpectra(source, targets=target or [], average=False, groups=groups, skip_unusable=skip_unusable)
    outputs = routine.Outputs(main=corrected, report=report, overwrite=overwrite)
    if not routine.validate(model, new, choices, outputs, as_json, order=order, date_format=date_format):
        raise typer.Exit(NOT_PASSED)


@app.command(cls=Command)
@with_shared_options
@starting_quickly()
def correct(
    model: Model,
    source: Files,
    output: NewModel,
    bias_only: Annotated[bool, typer.Option("--bias-only", help="Leave the slope as it is.")] = False,
    target: References = None,
    average: Average = False,
    groups: Replicates = None,
    even_if_not_needed: Annotated[
        bool, typer.Option("--even-if-not-needed", help="Save a correction that does not clearly lower the error.")
    ] = False,
    skip_unusable: Skip = False,
    overwrite: Overwrite = False,
) -> None:
    """Save a calibration with a slope and bias correction, fitted on spectra that have reference values."""
    from fda_core.cli import routine

    outputs = routine.Outputs(main=output, overwrite=overwrite)
    new = routine.NewSpectra(source, targets=target or [], average=average, groups=groups, skip_unusable=skip_unusable)
    routine.correct(model, new, outputs, slope=not bias_only, even_if_not_needed=even_if_not_needed)


@app.command(cls=Command)
@with_shared_options
@starting_quickly()
def standards(
    model: Model,
    source: Files,
    count: Annotated[int, typer.Option(help="How many samples to list.")] = 10,
    output: Table = None,
    overwrite: Overwrite = False,
) -> None:
    """List the samples to scan on both instruments, for a transfer."""
    from fda_core.cli import routine

    routine.standards(model, source, count, routine.Outputs(main=output, overwrite=overwrite))


@app.command(cls=Command)
@with_shared_options
@starting_quickly()
def transfer(
    model: Model,
    to: Files,
    source: Annotated[list[str], typer.Option(help="The same samples on the first instrument.", metavar="FILE")],
    output: NewModel,
    names: Annotated[
        tuple[str, str] | None, typer.Option(help="Of the instruments, for the record.", metavar="FIRST NEW")
    ] = None,
    report: Report = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Save a calibration for another instrument. FILE holds a few standards as that instrument scanned them.

    They are paired with those of --source by id. The options for reading apply to FILE alone.
    """
    from fda_core.cli import routine

    outputs = routine.Outputs(main=output, report=report, overwrite=overwrite)
    names = names or (Path(source[0]).name, Path(to.files[0]).name)
    routine.transfer(model, Files(source), to, names, outputs, as_json)


@app.command(cls=Command)
@with_shared_options
@starting_quickly()
def chart(
    model: Model,
    source: Files,
    order: Order = None,
    date_format: DateFormat = None,
    check_sample: Annotated[
        str | None, typer.Option(help="The one sample to chart, or all if every row is that sample.", metavar="NAME")
    ] = None,
    groups: Replicates = None,
    exclude: Annotated[list[str] | None, typer.Option(help="Runs to leave out, as for compare.", metavar="IDS")] = None,
    baseline: Annotated[
        tuple[int, int] | None, typer.Option(help="The runs that set a check sample's limits.", metavar="FIRST LAST")
    ] = None,
    corrected: Corrected = None,
    output: Table = None,
    report: Report = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Chart check samples, and say whether a bias correction, a transfer or new samples are called for."""
    from fda_core.cli import routine

    outputs = routine.Outputs(main=output, report=report, overwrite=overwrite)
    runs = {"order": order, "date_format": date_format, "check_sample": check_sample, "baseline": baseline}
    routine.chart(model, source, outputs, corrected, exclude or [], as_json, groups=groups, **runs)


@app.command(cls=Command)
@with_shared_options
def update(
    saved: SavedProject,
    source: Files,
    old: Annotated[
        str | None, typer.Option(help="One of the project's calibrations, or a saved one.", metavar="MODEL")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The new calibration.", metavar="FILE")] = None,
    project: ProjectFile = None,
    overwrite: Overwrite = False,
) -> None:
    """Add samples to a project, fit again, and show old and new on the same validation rows."""
    from fda_core.cli import modelling

    modelling.update(saved, source, modelling.Outputs(main=output, project=project, overwrite=overwrite), old)


@app.command(cls=Command)
@with_shared_options
def references(
    saved: SavedProject,
    joining: Joining,
    output: Annotated[Path, typer.Option("--output", "-o", help="The project to write (.fdaproj).", metavar="FILE")],
    tables: Annotated[list[str] | None, typer.Argument(metavar="[TABLE...]", help="Of reference values.")] = None,
    remove: Annotated[list[str] | None, typer.Option(help="A column to take out first.", metavar="COLUMN")] = None,
    every_row: EveryRow = False,
    overwrite: Overwrite = False,
) -> None:
    """Add, replace or remove the reference values of a saved project, and show which row each spectrum got."""
    from fda_core.cli import references

    outputs = references.Outputs(main=output, overwrite=overwrite)
    references.references(saved, tables or [], joining, outputs, remove=remove or [], every_row=every_row)


@app.command(cls=Command)
def describe(
    model: Model,
    design: Annotated[Path | None, typer.Option(help="Write the filters of a design as CSV.", metavar="FILE")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Show what a saved calibration is, and how well it did."""
    from fda_core.cli import prediction

    prediction.describe(model, prediction.Outputs(main=design, overwrite=overwrite), as_json)


@app.command(cls=Command)
def key(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="Names or numbers. Quote one with spaces.")],
    course_word: Annotated[
        str, typer.Option(help="That of the class's server, if any.", metavar="WORD", envvar="FDA_CORE_COURSE_WORD")
    ] = "",
) -> None:
    """Print the answers to the exercise of each student."""
    from fda_core.cli import exercise

    exercise.key(names, course_word)


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit: with status 1 for a problem with the data, and 2 for a mistyped command."""
    failures.stand_in_for_closed_streams()
    failures.keep_every_letter()
    end_quickly()
    try:
        narrowed(app, sys.argv[1:] if arguments is None else arguments)(arguments, prog_name="fda-core")
    except (DataError, MemoryError, OSError) as error:
        with failures.printing(sys.stderr):
            typer.secho(failures.printable(f"Error: {failures.cause_of(error)}"), err=True, fg="red")
        sys.exit(1)
