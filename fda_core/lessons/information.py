"""What mutual information sees that correlation does not, and how the forward-backward search uses it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats
from fda_core.selection import mutual_information
from fda_core.selection.forward_backward import Move, before_first_fall, search_path
from fda_core.selection.kraskov import Information

SAMPLES = 400
NOISES = range(10, 101)  # in per cent of the signal's standard deviation
SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "line": lambda x: x,
    "parabola": np.square,
    "wave": lambda x: np.cos(2 * np.pi * x),
    "none": np.zeros_like,
}
VARIABLES = ("a", "b", "decoy", "noise 1", "noise 2", "noise 3")
CURVE_NOISES = NOISES[::5]  # enough for a smooth curve
DECOY_NOISE = 0.8  # alone, the decoy tells more than a or b, but it tells less than both together
TARGET_NOISE = 0.1


def _draws() -> tuple[Floats, Floats]:
    """Two uniform variables, and standard normal noise."""
    random = np.random.default_rng(1)
    return random.uniform(-1, 1, size=(SAMPLES, 2)), random.normal(size=SAMPLES)


@dataclass(frozen=True)
class Dependence:
    """A noisy relation. `curves` has, by noise, the estimated "information" and the "linear" part that r implies."""

    shape: str
    noise: int
    x: Floats
    y: Floats
    correlation: float
    information: float
    curves: pd.DataFrame

    @property
    def takeaway(self) -> str:
        if self.shape == "line":
            moral = "Both measures see a straight line, and both fall as noise drowns it."
        elif self.shape == "none":
            moral = "With nothing to find, both are near zero; an estimate of information can dip below it."
        else:
            moral = "Correlation looks only for a straight line and misses this one; information sees any shape."
        return f"Here r = **{self.correlation:z.2f}** and the information is **{self.information:z.2f} nats**. {moral}"


def _pair(shape: str, noise: int) -> tuple[Floats, Floats, float]:
    """A variable, a target that depends on it in this shape, and their correlation."""
    variables, errors = _draws()
    x = variables[:, 0]
    signal = SHAPES[shape](x)
    y = signal / (signal.std() or 1.0) + noise / 100 * errors
    return x, y, float(np.corrcoef(x, y)[0, 1])


@cache
def _curves(shape: str) -> pd.DataFrame:
    rows = []
    for noise in CURVE_NOISES:
        x, y, correlation = _pair(shape, noise)
        linear = -np.log1p(-(correlation**2)) / 2  # the information in two normal variables with this correlation
        rows.append({"information": mutual_information(x, y), "linear": linear})
    return pd.DataFrame(rows, index=list(CURVE_NOISES))


def dependence(shape: str, noise: int) -> Dependence:
    """Measure the correlation and mutual information of simulated pairs, for one of `SHAPES` and one of `NOISES`."""
    x, y, correlation = _pair(shape, noise)
    return Dependence(shape, noise, x, y, correlation, mutual_information(x, y), _curves(shape))


@dataclass(frozen=True)
class Interaction:
    """Two variables, and the information about `y` in each alone and in both together."""

    noise: int
    X: Floats
    y: Floats
    alone: tuple[float, float]
    together: float

    @property
    def takeaway(self) -> str:
        return (
            f"Alone, x₁ and x₂ carry {self.alone[0]:z.2f} and {self.alone[1]:z.2f} nats, which is next to nothing; "
            f"together they carry **{self.together:.2f}**. Ranking variables one at a time would discard both, so the "
            "search scores sets."
        )


@lru_cache(maxsize=32)
def interaction(noise: int) -> Interaction:
    """A target that is high where two variables have the same sign."""
    X, errors = _draws()
    y = np.sign(X.prod(axis=1)) + noise / 100 * errors
    alone = (mutual_information(X[:, 0], y), mutual_information(X[:, 1], y))
    return Interaction(noise, X, y, alone, together=mutual_information(X, y))


@dataclass(frozen=True)
class SearchStep:
    """Step `step` (from 0) of `path`. `scores` has the information after each move that was open, by variable."""

    path: tuple[Move, ...]
    step: int
    scores: pd.Series

    @property
    def move(self) -> Move:
        return self.path[self.step]

    @property
    def stop(self) -> int:
        """Where the published rule ends."""
        return before_first_fall(self.path)

    @property
    def takeaway(self) -> str:
        move = self.move
        if self.step > self.stop:
            moral = f"This is below the peak at step {self.stop + 1}, where the published rule stops."
        elif move.action == "drop":
            moral = "What was best alone has become redundant, and only a backward step can remove it."
        else:
            moral = "A forward step takes the variable that tells most together with those already held."
        dropped = [VARIABLES[each.variable] for each in self.path[: self.step] if each.action == "drop"]
        if dropped and move.action == "add":
            moral += f" What was dropped ({', '.join(dropped)}) cannot return, or the search could go in circles."
        held = ", ".join(VARIABLES[variable] for variable in move.subset)
        return (
            f"Step {self.step + 1} **{move.action}s {VARIABLES[move.variable]}**: the set {{{held}}} carries "
            f"{move.information:.2f} nats. {moral}"
        )


@cache
def search_steps() -> tuple[SearchStep, ...]:
    """The search for y = a + b among `VARIABLES`. The decoy is a noisy copy of the sum."""
    random = np.random.default_rng(0)
    X = random.normal(size=(SAMPLES, len(VARIABLES)))
    total = X[:, 0] + X[:, 1]
    X[:, 2] = total + DECOY_NOISE * X[:, 2]
    y = total + TARGET_NOISE * random.normal(size=SAMPLES)
    information = Information(X, y, group_ids=np.arange(SAMPLES), k=6)
    path = tuple(search_path(information, max_variables=4))

    def scores(step: int) -> pd.Series:
        held = list(path[step - 1].subset) if step else []
        if path[step].action == "drop":  # the newest variable stays
            return pd.Series(information.without_each(held)[:-1], index=held[:-1])
        moved = {move.variable for move in path[:step]}
        unused = [variable for variable in range(len(VARIABLES)) if variable not in moved]
        return pd.Series(information.with_each(held, unused), index=unused)

    return tuple(SearchStep(path, step, scores(step)) for step in range(len(path)))
