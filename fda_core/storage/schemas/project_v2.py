"""Version 2 of the project file, as docs/reference/project-format.md describes it.

Saved files depend on every name. What is not defined here is as in version 1.
"""

from typing import Annotated, TypeAlias

from msgspec import Meta, field

from fda_core.storage.schemas import calibration_v3, parts, project_v1
from fda_core.storage.schemas.arrays import ArrayRef
from fda_core.storage.schemas.calibration_v3 import Chains, Step
from fda_core.storage.schemas.parts import MAX_STEPS, Note
from fda_core.storage.schemas.project_v1 import MAX_METHODS, MAX_RESULTS, Label, Origin, Pair, Rows, Spectra, Split
from fda_core.storage.schemas.schema import Count, Schema

Preprocess: TypeAlias = str | Step | Annotated[tuple[str | Step, ...], Meta(max_length=MAX_STEPS)]


# From here to `Value`, a schema differs from that of version 1 in the steps that it holds, and in batches.
class Method(project_v1.Method, frozen=True):
    preprocess: Preprocess  # type: ignore[assignment]


class NamedMethod(project_v1.NamedMethod, frozen=True):
    method: str | Method


class Predictor(parts.Predictor, frozen=True):
    chains: Chains  # type: ignore[assignment]


class Components(project_v1.Components, frozen=True):
    mean: ArrayRef | None = None  # version 1 had neither
    rotations: ArrayRef | None = None


class FittedMethod(project_v1.FittedMethod, frozen=True):
    method: Method
    predictor: Predictor
    components: Components | None


class Evaluation(project_v1.Evaluation, frozen=True):
    model: FittedMethod
    across_batches: dict[str, ArrayRef] = field(default_factory=dict)  # by part; version 1 had none


class NamedEvaluation(project_v1.NamedEvaluation, frozen=True):
    evaluation: Evaluation


class Comparison(project_v1.Comparison, frozen=True, tag="comparison"):
    evaluations: Annotated[tuple[NamedEvaluation, ...], Meta(min_length=1, max_length=MAX_METHODS)]
    baseline: str | Evaluation


class Selection(project_v1.Selection, frozen=True, tag="selection"):
    comparison: Comparison
    on_bands: Evaluation | None = None  # version 1 had none


class Stability(project_v1.Stability, frozen=True, tag="stability"):
    plsr: FittedMethod


class LearningCurve(project_v1._Value, frozen=True, tag="learning_curve"):
    samples: ArrayRef
    errors: ArrayRef  # (sizes, 3): each error, and the ends of its interval
    forecast: ArrayRef  # the same three, for twice the samples
    beats_guessing: bool
    warnings: tuple[Note, ...]


class PermutationTest(project_v1._Value, frozen=True, tag="permutation_test"):
    observed: float
    shuffled: ArrayRef


Value: TypeAlias = (
    Comparison | Selection | Stability | LearningCurve | PermutationTest | project_v1.BandCurve | project_v1.FilterCurve
)


class Recipe(project_v1.Recipe, frozen=True):
    methods: Annotated[tuple[NamedMethod, ...], Meta(max_length=MAX_METHODS)] | None
    preprocess: Preprocess  # type: ignore[assignment]
    split: str | Split | tuple[str, ...] | None  # type: ignore[assignment]
    batches: Label | None
    next_batch: bool
    rounds: Count
    identity_level: float
    explored_steps: Annotated[tuple[str, ...], Meta(max_length=MAX_STEPS)] | None
    explored_column: Label | None
    explored_components: Pair


class Result(Schema, frozen=True):
    spectra: Count  # a position in the project's list of spectra
    origin: Origin | None
    recipe: Recipe  # with its target, groups, batches and split filled in
    is_repeatable: bool  # false where the recipe meant something else to the release that computed it
    decisions: tuple[Note, ...]
    rows: Rows
    value: Value


class KeptCalibration(Schema, frozen=True):
    name: str
    data_name: str | None
    calibration: calibration_v3.AnyCalibration
    validations: Annotated[tuple[Result, ...], Meta(max_length=calibration_v3.MOST_TARGETS)]  # one a target, or none
    first_name: str | None = None  # None stands for `name`


class TypedFloats(project_v1.Floats, frozen=True, tag="typed floats"):
    spellings: tuple[str, ...]


class TypedIntegers(project_v1.Integers, frozen=True, tag="typed integers"):
    spellings: tuple[str, ...]


class TypedSpectra(Spectra, frozen=True):
    columns: tuple[project_v1.Column | TypedFloats | TypedIntegers, ...]


class Document(Schema, frozen=True):
    versions: dict[str, str]
    # The project's own come first. Any others are earlier readings of them, which older results were made from.
    spectra: Annotated[tuple[TypedSpectra, ...], Meta(min_length=1, max_length=MAX_RESULTS)]
    origin: Origin | None
    recipe: Recipe
    results: Annotated[tuple[Result, ...], Meta(max_length=MAX_RESULTS)]
    unfinished: Result | None
    calibrations: Annotated[tuple[KeptCalibration, ...], Meta(max_length=MAX_RESULTS)]
