"""Finding the few samples that decide an error by themselves."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.errors import DataError
from fda_core._base.scaling import rms
from fda_core.comparison.evaluation import Evaluation
from fda_core.comparison.study import Study
from fda_core.notes import Note
from fda_core.notes import comparison as notes
from fda_core.samples.groups import group_means, renumbered

MOST_SHARE = 0.1  # of the groups; more than that are the data's tail, and not single mistakes
MOST_IN_SMALL_SET = 3
FEWEST_OTHERS = 7  # fewer do not show the usual error
DOMINANT_SHARE = 0.5  # of the squared error, together
TIMES_USUAL = 5  # each one's error over the RMSE of the others; normal errors hardly ever reach it


def _worst_few(squares: Floats, most: int) -> int:
    """How many of these descending squared errors it takes to dominate them all; 0 if `most` do not."""
    for count in range(1, min(most, len(squares) - FEWEST_OTHERS) + 1):
        is_far = squares[count - 1] > TIMES_USUAL**2 * squares[count:].mean()
        if is_far and squares[:count].sum() > DOMINANT_SHARE * squares.sum():
            return count
    return 0


def dominant(errors: Floats, group_ids: Ints) -> Mask:
    """The rows of the few groups that make up most of the squared error, and lie far beyond all others."""
    if not len(errors):
        return np.zeros(0, dtype=bool)
    groups = renumbered(group_ids)
    by_group = group_means(np.square(errors), groups)
    worst_first = np.argsort(-by_group, kind="stable")
    most = max(MOST_IN_SMALL_SET, int(MOST_SHARE * len(by_group)))
    found = 0
    while more := _worst_few(by_group[worst_first[found:]], most - found):  # the worst can hide the next
        found += more
    return np.isin(groups, worst_first[:found])


def _predicted(study: Study, evaluation: Evaluation, part: str) -> tuple[Ints, Floats]:
    return study.rows_of(part), evaluation.predicted(part)


def dominant_rows(study: Study, evaluation: Evaluation, part: str) -> Ints:
    """Return the rows that make up most of the squared error in `part`, such as "cv" or "test"."""
    rows, predicted = _predicted(study, evaluation, part)
    return rows[dominant(study.task.errors(rows, predicted), study.rows.group_ids[rows])]


def dominance_notes(
    study: Study, evaluations: Mapping[str, Evaluation], baseline: Evaluation, title: Callable[[str], str]
) -> list[Note]:
    """One note for each set of samples, with all the methods whose error it dominates.

    The baseline's error on the same rows is always given, since its error on all rows would flatter the others.
    """
    found = []
    for part, figure in ("cv", "RMSECV"), ("test", "RMSEP"):
        affected: defaultdict[tuple[int, ...], list[tuple[str, float, float]]] = defaultdict(list)
        for name, evaluation in evaluations.items():
            rows, predicted = _predicted(study, evaluation, part)
            errors = study.task.errors(rows, predicted)
            spoiled = dominant(errors, study.rows.group_ids[rows])
            if spoiled.any():
                affected[tuple(rows[spoiled])].append((name, rms(errors), rms(errors[~spoiled])))
        for spoiled_rows, methods in affected.items():
            names, with_them, without_them = zip(*methods, strict=True)
            samples = study.names(np.array(spoiled_rows))
            beside = None
            if not any(evaluations[name] is baseline for name in names):
                rows, predicted = _predicted(study, baseline, part)
                errors = study.task.errors(rows, predicted)
                beside = title(study.task.baseline), rms(errors[~np.isin(rows, spoiled_rows)])
            found.append(notes.dominated(samples, figure, list(map(title, names)), with_them, without_them, beside))
    return found


def refitted_without(study: Study, baseline: Evaluation) -> Note | None:
    """Refit the quick baseline without the samples that dominate its error, and note how much they spoiled it."""
    spoiled = dominant_rows(study, baseline, "cv")
    if not len(spoiled):
        return None
    plan = replace(study.plan, exclude=(*study.plan.exclude, *study.scans_of(spoiled)), next_batch=False)
    try:
        others = Study.of_plan(study.prepared.loaded, study.target, plan)
    except DataError:  # nothing is left to learn from without them
        return None
    errors = others.task.errors(others.rows.train, others.evaluate(baseline.model).held_out)
    before = rms(study.task.errors(study.rows.train, baseline.held_out))
    return notes.baseline_refitted(study.names(spoiled), before, rms(errors))
