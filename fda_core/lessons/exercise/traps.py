"""The faults of which each student's data has one. Each can be found, and dealt with, on the ordinary screens."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from fda_core._base.arrays import Ints
from fda_core.datasets.simulator import Simulation
from fda_core.preprocessing import ExcludeBands
from fda_core.spectra import Spectra
from fda_core.spectra.axis import inside

TARGET = "analyte"
UNIT = "g/kg"
DAY = "day"
SPLIT = "split"

PLAUSIBLE = (20, 80)  # g/kg; a mistyped value stays within this, so that the histogram does not show it
JUMP = 2.0  # absorbance
INTERFERENT_HALF_WIDTH = 12.5  # nm
INTERFERENT_CLEARANCE = 100  # nm, from the true bands and the ends of the axis
INTERFERENT_HEIGHT = 0.01  # absorbance for each g/kg
INTERFERENT_SPREAD = 1.0  # g/kg, by which it strays from the target
RIPPLE = 0.08  # absorbance
RIPPLE_PERIODS = (140, 280)  # nm; as wide as the peaks, so that no pretreatment removes it


class Trap(NamedTuple):
    """A planted fault in words, and the `choices` of a recipe that deal with it."""

    kind: str
    fault: str
    sign: str  # where it shows
    remedy: str
    choices: Mapping[str, Any]


def _calibration_rows(spectra: Spectra) -> Ints:
    """Faults of single samples go here, since no screen lets the validation set's values guide a choice."""
    return np.flatnonzero(spectra.samples[SPLIT] == "train")


def _mistyped_value(simulation: Simulation, random: np.random.Generator) -> Trap:
    samples = simulation.spectra.samples
    true = samples[TARGET].iloc[_calibration_rows(simulation.spectra)]
    tens, rest = np.divmod(true, 10)
    typed = (10 * np.floor(rest) + tens + rest % 1).round(1)
    name = (typed - true)[typed.between(*PLAUSIBLE)].abs().idxmax()
    fault = f"The reference value of {name} has two digits swapped: {typed[name]:.1f} for {true[name]:.1f} {UNIT}."
    samples.loc[name, TARGET] = typed[name]
    sign = "Its spectrum is ordinary, but it is poorly predicted: see the tab Target on Explore."
    return Trap("mistyped value", fault, sign, f"Leave out {name}.", {"exclude": [name]})


def _swapped_values(simulation: Simulation, random: np.random.Generator) -> Trap:
    samples = simulation.spectra.samples
    ranked = samples[TARGET].iloc[_calibration_rows(simulation.spectra)].sort_values(kind="stable")
    tenth = len(ranked) // 10
    names = sorted([ranked.index[random.integers(tenth)], ranked.index[-1 - random.integers(tenth)]])
    first, second = samples.loc[names, TARGET]
    samples.loc[names, TARGET] = second, first
    fault = (
        f"The reference values of {names[0]} and {names[1]} are swapped. "
        f"They should be {first:.1f} and {second:.1f} {UNIT}."
    )
    sign = "Their spectra are ordinary, but one is predicted too high and one too low: see the tab Target on Explore."
    return Trap("swapped values", fault, sign, f"Leave out {names[0]} and {names[1]}.", {"exclude": names})


def _broken_scan(simulation: Simulation, random: np.random.Generator) -> Trap:
    spectra = simulation.spectra
    row = random.choice(_calibration_rows(spectra))
    low, high = np.round(simulation.true_bands[random.integers(len(simulation.true_bands))])
    spectra.values[row, inside([(low, high)], spectra.wavelengths)] += JUMP
    name = spectra.samples.index[row]
    fault = f"The scan of {name} is broken: its absorbance is too high by {JUMP:g} from {low:g} to {high:g} nm."
    sign = "It is the most extreme spectrum on Explore, and the tab Selected shows the jump."
    return Trap("broken scan", fault, sign, f"Leave out {name}.", {"exclude": [name]})


def _deepest_valley(simulation: Simulation) -> float:
    """Find where another peak would show best, and could be excluded without touching a true band."""
    axis, mean = simulation.spectra.wavelengths, simulation.spectra.values.mean(axis=0)
    taken = [*simulation.true_bands, (axis[0], axis[0]), (axis[-1], axis[-1])]
    near = inside(np.add(taken, (-INTERFERENT_CLEARANCE, INTERFERENT_CLEARANCE)), axis)
    return float(axis[~near][mean[~near].argmin()])


def _interferent(simulation: Simulation, random: np.random.Generator) -> Trap:
    spectra = simulation.spectra
    center = _deepest_valley(simulation)
    rows = _calibration_rows(spectra)
    amounts = spectra.samples[TARGET].to_numpy()[rows] + random.normal(scale=INTERFERENT_SPREAD, size=len(rows))
    peak = 0.5 ** (((spectra.wavelengths - center) / INTERFERENT_HALF_WIDTH) ** 2)
    spectra.values[rows] += INTERFERENT_HEIGHT * np.outer(amounts, peak)
    low, high = center - 4 * INTERFERENT_HALF_WIDTH, center + 4 * INTERFERENT_HALF_WIDTH
    fault = (
        f"An interferent absorbs at {center:g} nm. It came with the {TARGET} in the calibration samples, so a model "
        "relies on it, but the validation samples have none."
    )
    sign = f"RMSEP is far above RMSECV. The two sets differ on Explore: see the tab Classes, by {SPLIT}."
    remedy = f"Exclude {low:g} to {high:g} nm on Data, under Preprocessing."
    return Trap("interferent", fault, sign, remedy, {"preprocess": [ExcludeBands([(low, high)]), "auto"]})


def _daily_drift(simulation: Simulation, random: np.random.Generator) -> Trap:
    spectra = simulation.spectra
    days = spectra.samples[DAY]
    periods = random.permutation(np.linspace(*RIPPLE_PERIODS, days.nunique()))  # so that no day is like another
    for day, period in zip(days.unique(), periods, strict=True):
        turns = spectra.wavelengths / period + random.uniform()
        spectra.values[(days == day).to_numpy()] += RIPPLE * np.sin(2 * np.pi * turns)
    fault = "The instrument drifts: each day adds a ripple of its own to the baseline."
    sign = "RMSECV and RMSEP hide it. The days' means differ between the peaks: see the tab Classes on Explore."
    remedy = f"Choose {DAY} under Batches on Data. That mends nothing, but gives the error to expect on a new day."
    return Trap("daily drift", fault, sign, remedy, {"batches": DAY})


# Each changes the spectra of the simulation in place. Adding or moving one changes every student's data.
TRAPS: tuple[Callable[[Simulation, np.random.Generator], Trap], ...] = (
    _mistyped_value,
    _swapped_values,
    _broken_scan,
    _interferent,
    _daily_drift,
)
