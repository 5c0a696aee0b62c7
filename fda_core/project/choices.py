"""The groups of choices that a `Recipe` is made of. Each checks its own, and the recipe describes them all."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import KW_ONLY, dataclass, field
from numbers import Real
from typing import Any, Literal, TypeAlias

from sklearn.base import clone

from fda_core._base.checks import require_choice, require_count, require_name
from fda_core._base.display import require_decimals, require_unit
from fda_core._base.errors import DataError
from fda_core._base.keys import is_estimator
from fda_core.calibration.columns import MOST_TARGETS
from fda_core.calibration.limits import GivenLimits, checked_limits
from fda_core.comparison.compare import Methods, by_name
from fda_core.comparison.permutation import ROUNDS, require_rounds
from fda_core.comparison.splits import SplitChoice, checked_split
from fda_core.methods import CLASSIFIERS, METHODS
from fda_core.preprocessing.chain import NAMED_STEPS, Preprocess, candidate_steps
from fda_core.preprocessing.step import Step
from fda_core.samples.names import as_names
from fda_core.spectra.axis import EPSILON

Target: TypeAlias = str | Sequence[str]
FitOn: TypeAlias = Literal["all", "training"]

NO_TARGET: tuple[str, ...] = ()  # where None leaves the choice open
AS_ON_DATA = "fixed"  # among `explored_steps`, the fixed steps of `preprocess`
SELECTORS = tuple(name for name, method in METHODS.items() if method.selects)
SHARED_SETTINGS = frozenset({"wavelengths", "preprocess", "random_state"})  # the recipe sets these for all methods


@dataclass(frozen=True, eq=False, repr=False)
class TargetChoices:
    """What is predicted."""

    target: Target | None = None
    _: KW_ONLY
    as_classes: bool = False
    genuine: str | None = None
    focus: str | None = None

    def _checked(self) -> dict[str, object]:
        require_choice("as_classes", self.as_classes, (False, True))
        target = as_target(self.target)
        targets = TargetChoices(target).targets
        if self.focus is not None and self.focus not in targets:
            raise DataError(f"The focus {self.focus!r} is not among the targets. Add it to them, or leave it out.")
        return {
            "target": target,
            "genuine": None if self.genuine is None else str(self.genuine),
            "focus": None if self.focus in targets[:1] else self.focus,  # so that equal choices make equal recipes
        }

    @property
    def targets(self) -> tuple[str, ...]:
        """The names in `target`, as a tuple of none, one or more."""
        if isinstance(self.target, str) or not isinstance(self.target, Sequence):
            return () if self.target is None else (self.target,)
        return tuple(self.target)

    @property
    def lists_targets(self) -> bool:
        """Whether `target` is a list, even of one. Comparisons and calibrations then come by target."""
        return isinstance(self.target, tuple) and self.target != NO_TARGET

    @property
    def target_in_focus(self) -> str | None:
        """The `focus`, or else the first target."""
        return self.focus if self.focus is not None else next(iter(self.targets), None)


@dataclass(frozen=True, eq=False, repr=False)
class MethodChoices:
    """What is compared, what is set by hand in it, and how often it is tried on shuffled values."""

    methods: Methods | None = None
    preprocess: Preprocess = "auto"
    _: KW_ONLY
    settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    splines: tuple[int, int] | None = None
    kernels: int | None = None
    rounds: int = ROUNDS

    def _checked(self) -> dict[str, object]:
        require_rounds(self.rounds)
        if self.kernels is not None:
            require_count("kernels", self.kernels, 1)
        candidate_steps(self.preprocess)  # refuses an unknown step
        for method in by_name(self.methods).values():
            if isinstance(method, str):
                require_choice("The method", method, METHODS | CLASSIFIERS)
        for name, pinned in (self.settings or {}).items():
            _require_settings(name, pinned)
        return {
            "methods": _copied([self.methods] if isinstance(self.methods, str) else self.methods),
            "preprocess": _copied(self.preprocess),
            "settings": {name: _copied(pinned) for name, pinned in (self.settings or {}).items() if pinned},
            "splines": _checked_pair("splines", self.splines),
        }

    @property
    def screening(self) -> bool:
        """Whether every method that can set gross errors aside does so."""
        return all(self.settings.get(name, {}).get("screening", True) for name in METHODS)

    @property
    def fixed_steps(self) -> list[Step]:
        """The preprocessing that was asked for by name, before any that a method chooses."""
        return candidate_steps(self.preprocess)[0]

    @property
    def chooses_pretreatment(self) -> bool:
        """Whether each method adds a pretreatment of its own choice."""
        return len(candidate_steps(self.preprocess)) > 1

    def basis_pins(self, method: str) -> dict[str, int]:
        """The settings that a basis set by hand pins in this method."""
        kind = (METHODS | CLASSIFIERS)[method].basis_kind
        if kind == "splines" and self.splines is not None:
            order, size = self.splines
            return {"order": order, "size": size}
        if kind == "kernels" and self.kernels is not None:
            return {"size": self.kernels}
        return {}


@dataclass(frozen=True, eq=False, repr=False)
class RowChoices:
    """Which spectra are used, and how they are divided."""

    groups: str | None = None
    split: SplitChoice | None = None
    _: KW_ONLY
    batches: str | None = None
    next_batch: bool = False
    exclude: Iterable[object] = ()
    average: bool = False
    folds: int = 5
    random_state: int = 0

    def _checked(self) -> dict[str, object]:
        require_name("groups", self.groups)
        require_name("batches", self.batches)
        require_choice("next_batch", self.next_batch, (False, True))
        require_choice("average", self.average, (False, True))
        require_count("The number of folds", self.folds, 2)
        require_count("The random seed", self.random_state, 0)
        return {"split": checked_split(self.split), "exclude": as_names(self.exclude)}

    @property
    def excluded(self) -> tuple[str, ...]:
        """The samples in `exclude`, each named as text."""
        return as_names(self.exclude)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SelectionChoices:
    """How wavelengths are selected, and how their stability is measured."""

    selector: str = "bands"
    epsilon: float = EPSILON
    subsamples: int = 20

    def _checked(self) -> dict[str, object]:
        require_choice("The selector", self.selector, SELECTORS)
        require_count("The number of subsamples", self.subsamples, 2)
        _require_share("epsilon", self.epsilon)
        return {}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CalibrationChoices:
    """Which model is kept."""

    calibration_method: str | None = None
    fit_on: FitOn | None = None
    keep_spectra: bool = False

    def _checked(self) -> dict[str, object]:
        if self.fit_on is not None:
            require_choice("fit_on", self.fit_on, ("all", "training"))
        require_choice("keep_spectra", self.keep_spectra, (False, True))
        return {}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Annotations:
    """What is said about the targets and the exclusions. No fit depends on it."""

    reasons: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    decimals: Mapping[str, int] = field(default_factory=dict)
    limits: Mapping[str, GivenLimits] = field(default_factory=dict)

    def _checked(self) -> dict[str, object]:
        for name in "reasons", "units", "decimals", "limits":
            if not isinstance(vars(self)[name] or {}, Mapping):
                raise DataError(f"{name} must be a dict by name, but it is {vars(self)[name]!r}.")
        for unit in _texts(self.units).values():
            require_unit(unit)
        for count in (self.decimals or {}).values():
            require_decimals(count)
        limits = {target: checked_limits(given) for target, given in (self.limits or {}).items()}
        return {
            "reasons": {str(name): reason for name, reason in _texts(self.reasons).items()},
            "units": _texts(self.units),
            "decimals": {target: int(count) for target, count in (self.decimals or {}).items()},
            "limits": {target: tuple(own) for target, own in limits.items() if own},
        }


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScreenChoices:
    """What Predict, Explore and Basis show. No result that a project keeps depends on it."""

    level: float = 0.95
    identity_level: float = 0.95
    outlier_level: float = 0.99
    outlier_components: int | None = None
    explored_steps: Sequence[str] | None = None
    explored_column: str | None = None
    explored_components: tuple[int, int] = (1, 2)
    search_orders: tuple[int, int] | None = None
    search_sizes: tuple[int, int] | None = None

    def _checked(self) -> dict[str, object]:
        for name in "level", "identity_level", "outlier_level":
            _require_share(name, vars(self)[name])
        steps = None if self.explored_steps is None else as_names(self.explored_steps)
        for step in steps or ():
            require_choice("Each of explored_steps", step, [AS_ON_DATA, *NAMED_STEPS])
        if self.outlier_components is not None:
            require_count("outlier_components", self.outlier_components, 1)
        pairs = "explored_components", "search_orders", "search_sizes"
        return {"explored_steps": steps} | {name: _checked_pair(name, vars(self)[name]) for name in pairs}


def as_target(target: Target | None) -> str | tuple[str, ...] | None:
    """A name as it is, and a list of them as a tuple with each name once."""
    if isinstance(target, str) or not isinstance(target, Iterable):
        return target
    if isinstance(target, Set | Mapping):
        raise DataError("The targets must be in a list, since the first one decides the split.")
    names = tuple(dict.fromkeys(target))
    if len(names) > MOST_TARGETS:
        raise DataError(
            f"The list of targets has {len(names):,} entries. Name from 1 to {MOST_TARGETS} columns of the samples."
        )
    return names


def _require_settings(name: str, pinned: Mapping[str, Any]) -> None:
    """Refuse what the method of this name does not have, neither for numbers nor for classes."""
    require_choice("The method", name, METHODS | CLASSIFIERS)
    kinds = [methods[name] for methods in (METHODS, CLASSIFIERS) if name in methods]
    known = dict.fromkeys(setting for kind in kinds for setting in kind().get_params(deep=False))
    if unknown := sorted(pinned.keys() - known.keys()):
        raise DataError(f"The method {name} has no setting {unknown[0]!r}. Its settings are: {', '.join(known)}.")
    if shared := pinned.keys() & SHARED_SETTINGS:
        raise DataError(f"{min(shared)} is not one method's setting. Give a configured method in `methods`.")


def _require_share(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise DataError(f"{name} must lie between 0 and 1, but it is {value!r}. For 95%, give 0.95.")


def _checked_pair(name: str, value: object) -> tuple[int, ...] | None:
    if value is None:
        return None
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise DataError(f"{name} must be two whole numbers, but it is {value!r}.")
    return tuple(require_count(f"Each number of {name}", number, 1) for number in value)


def _texts(by_name: Mapping[Any, object] | None) -> dict[Any, str]:
    """The entries that say something, without their padding."""
    texts = {name: str(text).strip() for name, text in (by_name or {}).items() if text is not None}
    return {name: text for name, text in texts.items() if text}


def _copied(value: Any) -> Any:
    """Lists become tuples, and estimators unfitted copies."""
    if isinstance(value, Mapping):
        return {name: _copied(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return tuple(_copied(item) for item in value)
    return clone(value) if is_estimator(value) else value
