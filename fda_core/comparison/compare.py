"""Running a comparison."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from sklearn.base import BaseEstimator

from fda_core._base.errors import DataError
from fda_core._base.progress import Progress, reporting, share, steps
from fda_core.comparison.class_comparison import ClassComparison
from fda_core.comparison.comparison import Comparison, name_of
from fda_core.comparison.dominance import refitted_without
from fda_core.comparison.evaluation import Evaluation
from fda_core.comparison.recommendation import is_committee
from fda_core.comparison.study import Study
from fda_core.methods import Method, methods_for
from fda_core.preprocessing import Preprocess

Methods: TypeAlias = Sequence[str | BaseEstimator] | Mapping[str, str | BaseEstimator]
KNOWN_COST = 1e-6  # of a method that the study has already evaluated
FOREIGN_COST = 1.0


def kind_of_comparison(study: Study) -> type[Comparison]:
    return ClassComparison if study.plan.as_classes else Comparison


def by_name(methods: Methods | None, as_classes: bool = False) -> dict[str, str | BaseEstimator]:
    """The methods under the names that they have in the table. A name that repeats is numbered."""
    known = methods_for(as_classes)
    if methods is None:
        methods = [name for name, method in known.items() if method.is_default]
    elif isinstance(methods, str):
        methods = [methods]
    if not methods:
        raise DataError(f"There are no methods to compare. Choose some of: {', '.join(known)}.")
    if isinstance(methods, Mapping):
        return dict(methods)
    names = [name_of(method) for method in methods]
    named = {}
    for position, (name, method) in enumerate(zip(names, methods, strict=True)):
        earlier = names[:position].count(name)
        named[f"{name} ({earlier + 1})" if earlier else name] = method
    return named


def compare_in(
    study: Study,
    methods: Methods | None = None,
    preprocess: Preprocess = "auto",
    *,
    n_jobs: int = 1,
    progress: Progress | None = None,
    on_update: Callable[[Comparison], None] | None = None,
) -> Comparison:
    """Compare methods within a study, which reuses what it has already fitted.

    Parameters
    ----------
    study : Study
    methods, preprocess, n_jobs, progress
        As in `compare`.
    on_update : callable, optional
        Gets the comparison so far after each method. The baselines and the committee run first, since they nearly
        always decide the verdict, and then the others, the cheapest first.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from fda_core import Study, load_example
    >>> study = Study(load_example("tecator"), "fat")
    >>> list(compare_in(study, ["pcr", "plsr"], "snv").table.index)
    ['pcr', 'plsr']
    """
    named = by_name(methods, study.plan.as_classes)
    estimators = {name: study.estimator(method, preprocess) for name, method in named.items()}
    costs = {name: _cost(study, estimator) for name, estimator in estimators.items()}
    baseline_name = study.task.baseline
    order = sorted(estimators, key=lambda name: (not _runs_first(estimators[name], costs[name]), costs[name]))
    order.sort(key=lambda name: name != baseline_name)  # every verdict quotes it
    baseline_method = estimators.get(baseline_name)
    if not isinstance(baseline_method, study.methods[baseline_name]):
        baseline_method = study.estimator(baseline_name, preprocess)
    baseline_cost = study.methods[baseline_name].cost
    baseline_share = baseline_cost / (baseline_cost + sum(costs.values()))

    done: dict[str, Evaluation] = {}
    with reporting(progress):
        with share(0, baseline_share, baseline_name):
            baseline = study.evaluate(baseline_method, n_jobs=n_jobs)
            refit = None if study.plan.as_classes else refitted_without(study, baseline)
        with share(baseline_share, 1):
            for name in steps(order, str, [costs[name] for name in order]):
                is_baseline = estimators[name] is baseline_method
                done[name] = baseline if is_baseline else study.evaluate(estimators[name], n_jobs=n_jobs)
                so_far = {each: done[each] for each in estimators if each in done}
                comparison = kind_of_comparison(study)(study.naming(so_far), so_far, baseline, tuple(estimators), refit)
                if on_update:
                    on_update(comparison)
    return comparison


def _runs_first(estimator: BaseEstimator, cost: float) -> bool:
    is_baseline = isinstance(estimator, Method) and estimator.is_baseline
    return is_baseline or is_committee(estimator) or cost == KNOWN_COST


def _cost(study: Study, estimator: BaseEstimator) -> float:
    if study.is_evaluated(estimator):
        return KNOWN_COST
    return estimator.cost if isinstance(estimator, Method) else FOREIGN_COST
