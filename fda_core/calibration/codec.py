"""Dataclasses to JSON and arrays, and back.

The type annotations are the schema. A file supplies values and short tags, and never says which class to build:
a formula is found by its `kind` among the annotated types, and a step by its `name` in `STEPS`.
"""

import hashlib
import math
from dataclasses import MISSING, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from fda_core.arrays import Floats, Ints, Mask
from fda_core.calibration.archive import Damage
from fda_core.errors import DataError
from fda_core.preprocessing import STEPS, Chain, Step

ARRAY_TYPES: dict[Any, str] = {Floats: "<f8", Ints: "<i8", Mask: "|b1"}
MAX_CHAINS = 100
MAX_STEPS = 30
MAX_FILTER_CELLS = 200_000_000  # points × window × terms, over all smoothing steps


def _setting(value: Any) -> Any:
    """JSON has no infinity, and a limit beyond every wavelength means the same."""
    return None if value is None else np.nan_to_num(np.asarray(value)).tolist()


class Encoder:
    """Collects the `arrays` and `chains` that encoded values refer to. Each is stored once."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self.chains: list[list[dict[str, Any]]] = []
        self._array_names: dict[tuple[Any, ...], str] = {}
        self._chain_numbers: dict[Chain, int] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return self._array(value) if value.ndim else value.item()
        if isinstance(value, Chain):
            if value not in self._chain_numbers:
                self._chain_numbers[value] = len(self.chains)
                self.chains.append([self._step(step) for step in value.steps_])
            return self._chain_numbers[value]
        if is_dataclass(value):
            tag = {"kind": value.kind} if hasattr(value, "kind") else {}
            return tag | {field.name: self.encode(getattr(value, field.name)) for field in fields(value)}
        if isinstance(value, dict):
            return {key: self.encode(item) for key, item in value.items()}
        if isinstance(value, tuple | list):
            return [self.encode(item) for item in value]
        return value.item() if isinstance(value, np.generic) else value

    def _array(self, array: np.ndarray) -> dict[str, str]:
        array = np.asarray(array, {"f": "<f8", "i": "<i8", "b": "|b1"}[array.dtype.kind])
        key = array.shape, array.dtype.str, hashlib.sha256(array.tobytes()).digest()
        name = self._array_names.setdefault(key, f"arrays/{len(self.arrays)}.npy")
        self.arrays.setdefault(name, array)
        return {"array": name}

    def _step(self, step: Step) -> dict[str, Any]:
        if type(step) not in STEPS:
            raise DataError(
                f"The step {type(step).__name__} is not one of FDA Core's, and a calibration file holds no code. "
                "Apply it to the spectra before calibrating."
            )
        settings = {key: _setting(value) for key, value in step.settings().items()}
        learned = {key.rstrip("_"): self.encode(getattr(step, key)) for key in step.learned}
        return {"name": step.name, "settings": settings, "learned": learned}


class Decoder:
    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self._arrays = arrays
        self._chains: list[Chain] = []

    def restore_chains(self, chains: Any, axis: Floats) -> None:
        """Must come before any value that refers to a chain."""
        if not isinstance(chains, list) or len(chains) > MAX_CHAINS or any(len(own) > MAX_STEPS for own in chains):
            raise Damage(f"it must list at most {MAX_CHAINS} chains of at most {MAX_STEPS} steps")
        restored = [[self._step(step) for step in steps] for steps in chains]
        filters = [step.settings() for steps in restored for step in steps if "polyorder" in step.settings()]
        terms = [(abs(int(own["window"] or 21)), abs(int(own["polyorder"])) + 1) for own in filters]
        if len(axis) * sum(max(window, count) * count for window, count in terms) > MAX_FILTER_CELLS:
            raise Damage("its smoothing windows are too large")
        try:
            self._chains = [Chain.restored(axis, steps) for steps in restored]
        except DataError as error:
            raise Damage("a preprocessing step has settings that cannot be used") from error

    def _step(self, saved: dict[str, Any]) -> Step:
        known = {step.name: step for step in STEPS}
        if saved["name"] not in known:
            raise Damage(f"it names the unknown preprocessing step {str(saved['name'])[:40]!r}")
        step = known[saved["name"]](**saved["settings"])
        for key in step.learned:
            value = saved["learned"][key.rstrip("_")]
            decoded = self.decode(value, Floats | float, key)
            if np.ndim(decoded) > 1:
                raise Damage(f"{key} has too many dimensions")
            setattr(step, key, decoded)
        return step

    def decode(self, value: Any, hint: Any, where: str) -> Any:
        """The value as an instance of the annotation `hint`, or `Damage` that names the field."""
        for option in get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,):
            decoded = self._decode_as(value, option, where)
            if decoded is not MISSING:
                return decoded
        raise Damage(f"the field {where} holds something else than it should")

    def _decode_as(self, value: Any, hint: Any, where: str) -> Any:
        origin, inner = get_origin(hint), get_args(hint)
        if hint in ARRAY_TYPES and isinstance(value, dict):
            array = self._arrays.get(value.get("array", ""))
            return MISSING if array is None or array.dtype.str != ARRAY_TYPES[hint] else array
        if hint is Chain and type(value) is int and 0 <= value < len(self._chains):
            return self._chains[value]
        if is_dataclass(hint) and isinstance(value, dict) and value.get("kind") == getattr(hint, "kind", None):
            return self._instance({key: item for key, item in value.items() if key != "kind"}, hint, where)
        if origin is dict and isinstance(value, dict):
            return {key: self.decode(item, inner[1], where) for key, item in value.items()}
        if origin in (tuple, list) and isinstance(value, list):
            hints = inner[:1] * len(value) if origin is list or inner[-1] is ... else inner
            if len(hints) == len(value):
                return origin(self.decode(item, own, where) for item, own in zip(value, hints, strict=True))
        if hint is float and type(value) in (int, float) and math.isfinite(value):
            return float(value)
        if hint is str and type(value) is str:
            return value.encode(errors="replace").decode()  # JSON can spell half a character, which nothing prints
        return value if hint in (int, bool, NoneType) and type(value) is hint else MISSING

    def _instance(self, value: dict[str, Any], cls: Any, where: str) -> Any:
        hints, known = get_type_hints(cls), {field.name: field for field in fields(cls)}
        if unknown := value.keys() - known.keys():
            raise Damage(f"{where} has the unknown field {min(unknown)[:40]!r}")
        for name, field in known.items():
            if name not in value and field.default is MISSING and field.default_factory is MISSING:
                raise Damage(f"the field {where}.{name} is missing")
        return cls(**{name: self.decode(item, hints[name], f"{where}.{name}") for name, item in value.items()})
