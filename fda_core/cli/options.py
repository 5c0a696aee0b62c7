"""Options that several commands share. Nothing heavy is imported here, so that help is quick."""

import inspect
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from fda_core._base.errors import DataError
from fda_core._base.typed import typed_number


def number(given: str | float) -> float:
    """The parser of every option that takes a fraction. Typer also passes it the default, and shows its name."""
    try:
        return typed_number(str(given))
    except DataError as error:
        raise typer.BadParameter(str(error)) from None


def _reading(text: str, metavar: str | None = None, *names: str, **options: Any) -> Any:
    panel = "Reading the files (guessed unless given)"
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel=panel, **options)


def _fitting(text: str, *names: str, **options: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Samples and settings", **options)


Range = Annotated[
    tuple[float, float] | None, _fitting("Keep this range of the axis.", metavar="LOW HIGH", parser=number)
]
Repeats = Annotated[
    list[str] | None,
    _fitting(
        "Repeat scans of a few samples at other temperatures or on other instruments. The directions in which they "
        "differ are removed last. Repeat it for several files.",
        metavar="FILE",
    ),
]
RepeatsBy = Annotated[
    str | None, _fitting("The column that pairs those scans; by default, their ids.", metavar="COLUMN")
]
Directions = Annotated[int | None, _fitting("How many directions --epo removes; 2 by default.", min=1)]
Encoding = Annotated[str | None, _reading("Of a text file, such as cp1250.")]
Decimal = Annotated[str | None, _reading("The decimal mark: . or ,")]
ReferencePart = Annotated[str | None, _reading("The sheet or array of reference values.")]
Join = Annotated[str | None, _reading("id, number or order: how reference values find their spectra.")]
JoinColumn = Annotated[str | None, _reading("The heading of the ids among the reference values.")]
Pairs = Annotated[list[str] | None, _reading("A spectrum's id and its reference id, as in 9=9a.", "ID=ID", "--pair")]


@dataclass(frozen=True, kw_only=True)
class Layout:
    encoding: Encoding = None
    delimiter: Annotated[str | None, _reading("comma, semicolon, tab, space or bar, or the sign itself.")] = None
    decimal: Decimal = None
    orientation: Annotated[str | None, _reading("rows or columns: how one spectrum lies.")] = None
    header_row: Annotated[int | None, _reading("The row of headings, from 1; 0 for none.")] = None
    part: Annotated[str | None, _reading("The sheet, array or signal block.")] = None
    id_column: Annotated[str | None, _reading('The heading of the sample ids; "" numbers them.')] = None
    spectrum_columns: Annotated[tuple[int, int] | None, _reading("Counted from 1.", "FIRST LAST")] = None
    axis_ends: Annotated[
        tuple[float, float] | None, _reading("Where the file has no axis.", "FIRST LAST", parser=number)
    ] = None
    unit: Annotated[str | None, _reading("nm or cm-1.")] = None
    quantity: Annotated[
        str | None, _reading("What the values are, such as absorbance, reflectance or transmittance-percent.")
    ] = None


@dataclass(frozen=True)
class Files(Layout):
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Files, folders or zip archives of spectra.")]
    references: Annotated[list[str] | None, _reading("A table of reference values.", "FILE")] = None
    reference_part: ReferencePart = None
    join: Join = None
    join_column: JoinColumn = None
    pairs: Pairs = None


@dataclass(frozen=True)
class Joining:
    encoding: Encoding = None
    decimal: Decimal = None
    reference_part: ReferencePart = None
    join: Join = None
    join_column: JoinColumn = None
    pairs: Pairs = None


@dataclass(frozen=True)
class FilesWithTest(Files):
    test: Annotated[list[str] | None, _reading("A test set in another file or sheet.", "FILE")] = None
    test_references: Annotated[list[str] | None, _reading("The test set's reference values.", "FILE")] = None
    test_part: Annotated[str | None, _reading("The sheet or array that holds the test set.")] = None


@dataclass(frozen=True)
class Fitting:
    target: Annotated[list[str], typer.Option(help="The column to predict. Repeat it for several.", metavar="COLUMN")]
    as_classes: Annotated[bool, _fitting("The target's numbers are codes for classes, as text is.", "--classes")] = (
        False
    )
    preprocess: Annotated[str, _fitting("auto, none, or steps joined by +, from: {steps}. auto may come last.")] = (
        "auto"
    )
    crop: Range = None
    epo: Repeats = None
    epo_by: RepeatsBy = None
    epo_directions: Directions = None
    groups: Annotated[
        str | None,
        _fitting(
            "A column that marks replicates, 'every 3 rows', or none. By default, what is evident.", metavar="COLUMN"
        ),
    ] = None
    average: Annotated[bool, _fitting("Average the spectra of each group first.", "--average")] = False
    batches: Annotated[
        str | None,
        _fitting(
            "A column of years, lots or sites, 'month of COLUMN' for dates, or none. By default, what is evident.",
            metavar="COLUMN",
        ),
    ] = None
    next_batch: Annotated[bool, _fitting("Also predict each batch from the earlier ones.", "--next-batch")] = False
    split: Annotated[str | None, _fitting("A column of train and test labels, or one of: {splits}.")] = None
    test_samples: Annotated[
        list[str] | None, _fitting("Sample ids for the validation set, separated by commas.", metavar="IDS")
    ] = None
    test_share: Annotated[
        float | None, _fitting("What a splitting rule sets aside; 0.25 by default.", parser=number)
    ] = None
    exclude: Annotated[
        list[str] | None, _fitting("Sample ids or single scans to leave out, separated by commas.", metavar="IDS")
    ] = None
    reasons: Annotated[
        list[str] | None, _fitting("Leave a sample out, with a reason for the report.", "--reason", metavar="ID=TEXT")
    ] = None
    units: Annotated[
        list[str] | None, _fitting("The targets' unit, or one's own as in oil=%.", "--target-unit", metavar="UNIT")
    ] = None
    decimals: Annotated[
        list[str] | None, _fitting("The targets' decimals, or one's own as in oil=2.", metavar="NUMBER")
    ] = None
    settings: Annotated[
        list[str] | None, _fitting("Pin a method's setting, such as max_bands=3.", "--set", metavar="NAME=VALUE")
    ] = None
    splines: Annotated[tuple[int, int] | None, _fitting("Set the B-spline basis by hand.", metavar="ORDER SIZE")] = None
    kernels: Annotated[int | None, _fitting("Set the number of Gaussian kernels by hand.")] = None
    folds: Annotated[int, _fitting("Outer folds of the cross-validation.", min=2)] = 5
    seed: Annotated[int, _fitting("Of a random split, the folds and the fits.", min=0, max=10**9)] = 0
    jobs: Annotated[int | None, _fitting("Processes; all cores by default. The numbers are the same.", min=1)] = None


@dataclass(frozen=True)
class Genuine:
    target: Annotated[str | None, _fitting("A column of labels, where not all are genuine.", metavar="COLUMN")] = None
    genuine: Annotated[str | None, _fitting("The label of the genuine samples.", metavar="LABEL")] = None
    preprocess: Annotated[str, _fitting("As for compare. Here auto stands for snv+d1.")] = "auto"
    crop: Range = None
    epo: Repeats = None
    epo_by: RepeatsBy = None
    epo_directions: Directions = None
    components: Annotated[int | None, _fitting("By default, one for every four samples, up to 10.", min=1)] = None
    groups: Annotated[str | None, _fitting("As for compare.", metavar="COLUMN")] = None
    average: Annotated[bool, _fitting("As for compare.", "--average")] = False
    batches: Annotated[str | None, _fitting("As for compare. The limit is then for a new one.", metavar="COLUMN")] = (
        None
    )
    split: Annotated[str | None, _fitting("Its test rows take no part; none uses all.", metavar="COLUMN")] = None
    exclude: Annotated[list[str] | None, _fitting("As for compare.", metavar="IDS")] = None
    reasons: Annotated[list[str] | None, _fitting("As for compare.", "--reason", metavar="ID=TEXT")] = None


@dataclass(frozen=True)
class Exploring:
    preprocess: Annotated[str, _fitting("none, or steps joined by +, from: {steps}.")] = "snv"
    crop: Range = None
    epo: Repeats = None
    epo_by: RepeatsBy = None
    epo_directions: Directions = None
    components: Annotated[int | None, _fitting("Principal components; 5 by default.", min=1)] = None
    level: Annotated[float, _fitting("Of the limits, between 0.5 and 1.", parser=number)] = 0.99
    exclude: Annotated[list[str] | None, _fitting("As for compare.", metavar="IDS")] = None
    groups: Annotated[str | None, _fitting("As for compare.", metavar="COLUMN")] = None
    by: Annotated[str | None, _fitting("The column of classes, for --table classes.", metavar="COLUMN")] = None
    target: Annotated[
        list[str] | None, _fitting("Correlate each wavelength with it, in the calibration set.", metavar="COLUMN")
    ] = None
    split: Annotated[str | None, _fitting("As for compare.")] = None
    seed: Annotated[int, _fitting("As for compare.", min=0, max=10**9)] = 0


def _for_report(text: str, *names: str, **options: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="For the report", **options)


@dataclass(frozen=True)
class Validating:
    exclude: Annotated[list[str] | None, _fitting("As for compare.", metavar="IDS")] = None
    reasons: Annotated[list[str] | None, _fitting("As for compare.", "--reason", metavar="ID=TEXT")] = None
    only_independent: Annotated[
        bool, _fitting("Leave out the samples that the calibration has seen.", "--only-independent")
    ] = False
    reference_errors: Annotated[
        list[str] | None,
        _fitting(
            "The reference method's standard deviation, as in 0.2 or oil=0.2.", "--reference-error", metavar="SEL"
        ),
    ] = None
    product: Annotated[str, _for_report("What the samples are.")] = ""
    analyst: Annotated[str, _for_report("Who validated it.")] = ""
    instrument: Annotated[str, _for_report("What scanned the samples.")] = ""
    units: Annotated[list[str] | None, _for_report("As for fit.", "--target-unit", metavar="UNIT")] = None


def _refuse_repeated_options(command: TyperCommand | TyperGroup, context: Any, arguments: list[str]) -> None:
    """Typer would keep the last value of an option that takes one, and drop the others without a word."""
    _, _, given = command.make_parser(context).parse_args(list(arguments))
    for option, count in Counter(given).items():
        if count > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
            context.fail(f"{option.opts[0]} was given {count} times, but it counts only once. Give one of them.")


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take options such as `Files` as one parameter, which Typer sees as that class's fields."""
    own = inspect.signature(command).parameters
    bundles = {
        name: each.annotation
        for name, each in own.items()
        if each.annotation in (Files, FilesWithTest, Fitting, Exploring, Genuine, Joining, Layout, Validating)
    }
    members = {name: inspect.signature(bundle).parameters for name, bundle in bundles.items()}

    @wraps(command)
    def bundled(**given: Any) -> None:
        values = {name: bundle(**{key: given.pop(key) for key in members[name]}) for name, bundle in bundles.items()}
        command(**given, **values)

    flat = [each for name in own for each in members.get(name, {name: own[name]}).values()]
    bundled.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])  # type: ignore[attr-defined]
    bundled.__annotations__ = {each.name: each.annotation for each in flat}
    return bundled
