"""Choosing test rows. Every rule keeps a group, and exact copies of a spectrum, on one side."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.checks import require_choice
from fda_core._base.compute import squared_distances
from fda_core._base.errors import DataError
from fda_core.notes.phrases import listed
from fda_core.samples.groups import group_means, number_groups, require_two_groups
from fda_core.samples.names import as_names, rows_named
from fda_core.spectra import Spectra
from fda_core.spectra.distances import principal_axes

NO_SPLIT = "none"
SPLIT_COLUMN = "split"
LAST_BATCHES = "last-batches"
EXACT_GROUPS = 2000  # above this, distances between spectra are taken on their leading components
COMPONENTS = 50
CHUNK = 500  # rows whose distances to all others are held at once
MOST_LABELS = 10  # a column with more different values is not offered as a split
# A label names a side by one of these whole words, perhaps with a number or one of `FILLER_WORDS` beside it.
SIDE_WORDS = {
    "train": {"c", "cal", "calib", "calibrate", "calibration", "learn", "learning", "train", "training"},
    "test": {
        "v",
        "val",
        "valid",
        "validate",
        "validation",
        "test",
        "testing",
        "pred",
        "predict",
        "prediction",
        "holdout",
        "heldout",
    },
}
FILLER_WORDS = {
    "set",
    "data",
    "sample",
    "samples",
    "is",
    "in",
    "for",
    "use",
    "external",
    "independent",
    "split",
    "flag",
}


def _stratified(X: Floats, y: Floats, wanted: int, random_state: int) -> Ints:
    """One group at random from each of `wanted` equal slices of the target."""
    random = np.random.default_rng(random_state)
    shuffled = random.permutation(len(y))
    by_target = shuffled[np.argsort(y[shuffled], kind="stable")]
    edges = np.linspace(0, len(y), wanted + 1).round().astype(int)
    return by_target[random.integers(edges[:-1], edges[1:])]


def _last(X: Floats, y: Floats, wanted: int, random_state: int) -> Ints:
    return np.arange(len(y) - wanted, len(y))


def _not_spread_out(spaces: list[Floats], wanted: int) -> Ints:
    count = len(spaces[0])
    return np.setdiff1d(np.arange(count), spread_out(spaces, count - wanted))


def spread_out(spaces: list[Floats], wanted: int) -> Ints:
    """The rows that Kennard and Stone's rule takes, by the sum of the distances in `spaces`, each scaled to 1."""
    count = len(spaces[0])
    chunks = [slice(start, start + CHUNK) for start in range(0, count, CHUNK)]
    scaled = []
    for space in spaces:
        largest = max(squared_distances(space[rows], space).max() for rows in chunks) or 1.0
        scaled.append((space - space.mean(axis=0)) / np.sqrt(largest))
    squared_lengths = [np.square(space).sum(axis=1) for space in scaled]

    def distances(rows: slice) -> Floats:
        in_each_space = []
        for space, lengths in zip(scaled, squared_lengths, strict=True):
            squares = lengths[rows, None] + lengths - 2 * space[rows] @ space.T
            # Rounding makes ties exact, whatever the unit of the spectra.
            in_each_space.append(np.sqrt(np.maximum(squares.round(12), 0)))
        return np.sum(in_each_space, axis=0)

    latest = int(np.concatenate([distances(rows).max(axis=1) for rows in chunks]).argmax())
    nearest = np.full(count, np.inf)
    taken = []
    for _ in range(wanted):
        taken.append(latest)
        nearest = np.minimum(nearest, distances(slice(latest, latest + 1))[0])
        nearest[latest] = -1.0  # so that it is not taken again
        latest = int(nearest.argmax())
    return np.array(taken, dtype=np.int64)


def _scores(X: Floats) -> Floats:
    if len(X) <= EXACT_GROUPS:
        return X
    vectors, values, _ = principal_axes(X - X.mean(axis=0), COMPONENTS)
    return vectors * values


def _kennard_stone(X: Floats, y: Floats, wanted: int, random_state: int) -> Ints:
    return _not_spread_out([_scores(X)], wanted)


def _spxy(X: Floats, y: Floats, wanted: int, random_state: int) -> Ints:
    return _not_spread_out([_scores(X), y[:, None]], wanted)


class Rule(NamedTuple):
    """A way to split. `choose` picks the test groups from each group's mean spectrum and target, a count and a seed."""

    title: str
    description: str
    choose: Callable[[Floats, Floats, int, int], Ints]


RULES = {
    "random": Rule("Random, stratified by the target", "a random split, stratified by the target", _stratified),
    "kennard-stone": Rule(
        "Kennard-Stone", "Kennard-Stone, which calibrates on the most varied spectra", _kennard_stone
    ),
    "spxy": Rule("SPXY", "SPXY, which calibrates on the most varied spectra and targets", _spxy),
    "last": Rule("The last samples", "the last samples", _last),
    LAST_BATCHES: Rule("The last batches, whole", "the last batches, whole", _last),
}


@dataclass(frozen=True)
class Split:
    """A rule that sets aside a share of the samples as the validation set.

    Parameters
    ----------
    rule : "random", "kennard-stone", "spxy", "last" or "last-batches"
    test_share : float
        Of the groups, or of the spectra where there are no groups. Whole batches come as near to it as they can.
    random_state : int, optional
        By default, the seed of the analysis that the split is given to.

    Examples
    --------
    >>> from fda_core import Study, simulate
    >>> len(Study(simulate(40, 30).spectra, "target", split=Split("kennard-stone", 0.3)).rows.test)
    12
    """

    rule: str = "random"
    test_share: float = 0.25
    random_state: int | None = None

    def __post_init__(self) -> None:
        require_choice("The splitting rule", self.rule, RULES)
        if not 0 < self.test_share < 1:
            raise DataError(f"The test share must lie between 0 and 1, but it is {self.test_share}. Try 0.25.")

    def test_rows(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Mask:
        """Which of the spectra `X` (n, m), with targets `y` (n,) and group labels (n,), are for testing."""
        from fda_core._base.estimators import checked_pair  # slow to import, and a validation needs no rule

        values, target = checked_pair(None, X, y)
        group_ids = number_groups(values, groups)
        require_two_groups(group_ids)
        count = int(group_ids.max()) + 1
        wanted = int(np.clip(round(self.test_share * count), 1, count - 1))
        means = group_means(values, group_ids)
        chosen = RULES[self.rule].choose(means, group_means(target, group_ids), wanted, self.random_state or 0)
        return np.isin(group_ids, chosen)


def last_batches(batch_ids: Ints, test_share: float) -> Mask:
    """Mark the rows of the last batches: one at least, and as many as come nearest to this share."""
    present, sizes = np.unique(batch_ids, return_counts=True)
    if len(present) < 2:
        raise DataError("All samples are of one batch, so none can be set aside. Choose another split.")
    shares_from = np.cumsum(sizes[::-1])[::-1] / len(batch_ids)
    return batch_ids >= present[1 + np.abs(shares_from[1:] - test_share).argmin()]


# A column, the name of a rule, a rule, or the ids of the samples that were picked for the validation set.
SplitChoice: TypeAlias = str | Split | Sequence[object]


def checked_split(split: SplitChoice | None) -> str | Split | tuple[str, ...] | None:
    """Give picked samples as names in a tuple, and any other choice as it is. To pick none is to have no split."""
    if split is None or isinstance(split, str | Split) or not isinstance(split, Iterable):
        return split
    return tuple(sorted(as_names(split))) or NO_SPLIT


def picked_rows(spectra: Spectra, names: Collection[str]) -> Mask:
    return rows_named(spectra, names, "for the validation set")


def describe_split(split: str | Split | tuple[str, ...], targets: Sequence[str] = ()) -> str:
    """Where the validation set comes from. Two splits that can differ are described differently."""
    if isinstance(split, tuple):
        return f"samples that were picked by hand ({listed(split)})"
    if not isinstance(split, Split):
        return "none" if split == NO_SPLIT else f"the column {split!r}"
    seed = f", seed {split.random_state or 0}" if split.rule == "random" else ""
    description = RULES[split.rule].description
    if len(targets) > 1:
        description = description.replace("by the target", "by the first target")
    about = "about " if split.rule == LAST_BATCHES else ""
    return f"{description} ({about}{100 * split.test_share:.4g}% of the samples{seed})"


def _words(label: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower()
    joined = re.sub(r"(hold|held)[\W_]out", r"\1out", spaced)
    return {word.removesuffix("set") or word for word in re.findall(r"[^\W\d_]+", joined)}


def _side_named(label: str) -> str | None:
    """The side that a label names. Any other word in it, such as "not", may turn its sense, so then it names none."""
    words = _words(label) - FILLER_WORDS
    return next((side for side, known in SIDE_WORDS.items() if words and words <= known), None)


def sides_of(column: pd.Series, *, needs_training: bool = True) -> tuple[Mask, Mask]:
    """The training rows and the test rows that a column names. A row with an empty cell is in neither.

    Cells say train, calibration, test, validation or the like. They may also be 1 and 0, or true and false, if
    the column's own name says which side the ones are on.
    """
    cells = column.astype("string").str.strip().str.removesuffix(".0").fillna("")
    labels = set(cells) - {""}
    if labels and {label.lower() for label in labels} <= {"0", "1", "true", "false", "yes", "no"}:
        marked = cells.str.lower().isin(["1", "true", "yes"]).to_numpy()
        unmarked = (cells != "").to_numpy(dtype=bool) & ~marked
        side = _side_named(str(column.name))
        if side is None:
            raise DataError(
                f"The name of the column {column.name!r} does not say which of its values marks the validation set. "
                "Write 'train' or 'test' in each cell, or name the column 'train' or 'test' after its ones."
            )
        return (marked, unmarked) if side == "train" else (unmarked, marked)
    side_of = {label: _side_named(label) for label in labels}
    if unknown := sorted(label for label, side in side_of.items() if side is None):
        raise DataError(
            f"The column {column.name!r} holds {unknown[0]!r}, which does not say whether a sample is for calibration "
            "or validation. Write 'train' or 'test' in each cell, empty it to leave the sample out, or use a "
            "splitting rule."
        )
    if needs_training and "train" not in side_of.values():
        raise DataError(f"The column {column.name!r} names no calibration set. Write 'train' in their cells.")
    sides = cells.astype(object).map(side_of).to_numpy()
    return sides == "train", sides == "test"


def held_out_by(column: pd.Series) -> Mask:
    """Mark the test rows of a split column. An unclear one marks none, and is refused when the rows are divided."""
    return sides_of(column)[1] if names_sides(column) else np.zeros(len(column), dtype=bool)


def mentions_sides(column: pd.Series) -> bool:
    """Whether a column is evidently meant as a split: some of its cells name the calibration set."""
    return any(_side_named(str(label)) == "train" for label in column.dropna().unique())


def names_sides(column: pd.Series) -> bool:
    """Whether a column can serve as a split."""
    try:
        sides_of(column)
    except DataError:
        return False
    return True


def split_columns(samples: pd.DataFrame) -> list[str]:
    """The columns that can serve as a split."""
    return [name for name in samples if samples[name].nunique() <= MOST_LABELS and names_sides(samples[name])]
