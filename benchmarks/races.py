"""Each piece of work beside its peer. Where both compute the same thing, a race checks that before it counts."""

import contextlib
import io
import timeit
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from ikpls.numpy import PLS
from scipy.spatial import KDTree
from skfda import FDataGrid
from skfda.preprocessing.smoothing import BasisSmoother
from skfda.preprocessing.smoothing.validation import LinearSmootherLeaveOneOutScorer
from skfda.representation.basis import BSplineBasis as TheirBSplines
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, KFold, PredefinedSplit, permutation_test_score

import fda_core as fda
from benchmarks.peers import SQUARED_ERROR, kraskov_on_trees, pls_search, tuned_pls
from benchmarks.tasks import FIRST_VERDICT
from fda_core._base.arrays import Floats
from fda_core._base.compute import squared_distances
from fda_core._base.scaling import standardised
from fda_core.models.lssvm import lssvm_residuals
from fda_core.preprocessing.baselines import kept_baseline
from fda_core.samples.folds import assign_folds
from fda_core.samples.groups import number_groups
from fda_core.selection.kraskov import Information

ORDERS = (3, 4, 5)
KERNEL_OFFSET = 1e4  # a large constant in KernelRidge's kernel stands in for the LS-SVM's free bias


class Result(NamedTuple):
    work: str
    peer: str
    ours: float  # seconds
    theirs: float
    target: float  # the least wanted value of theirs / ours


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    return min(timeit.repeat(work, setup=kept_baseline.cache_clear, number=1, repeat=repeats))


class Races:
    def __init__(self, spectra: fda.Spectra, target: str) -> None:
        self.spectra, self.target = spectra, target
        self.X, self.axis, self.y = spectra.values, spectra.wavelengths, spectra.samples[target].to_numpy(float)
        self.fold = assign_folds(number_groups(self.X), 10, 0)
        self.most = min(500, len(self.axis) // 2)

    def _coefficients(self) -> Floats:
        return fda.BSplineBasis(self.axis, 5, min(155, self.most)).fit_transform(self.X)

    def _fold_errors(self, residuals: Floats) -> Floats:
        """The mean over folds of each fold's mean squared error, as GridSearchCV has it."""
        return np.mean(
            [np.square(residuals[..., self.fold == fold]).mean(axis=-1) for fold in np.unique(self.fold)], axis=0
        )

    def search(self) -> Iterator[Result]:
        sizes, grid = range(self.most // 10, self.most + 1), FDataGrid(self.X, self.axis)
        errors = fda.search_bspline(self.X, self.axis, ORDERS, sizes).errors

        def theirs(order: int, size: int) -> None:
            smoother = BasisSmoother(TheirBSplines(grid.domain_range, n_basis=size, order=order))
            error = -LinearSmootherLeaveOneOutScorer()(smoother.fit(grid), grid, grid)
            np.testing.assert_allclose(error, errors.loc[size, order], rtol=1e-4)

        sample = [(order, size) for order in ORDERS for size in sizes[len(sizes) // 12 :: len(sizes) // 6]]
        theirs(*sample[0])
        each = seconds(lambda: [theirs(*basis) for basis in sample], 1) / len(sample)
        ours = seconds(lambda: fda.search_bspline(self.X, self.axis, ORDERS, sizes))
        yield Result("leave-one-out search", f"scikit-fda, from {len(sample)} bases", ours, each * errors.size, 1000)

    def information(self) -> Iterator[Result]:
        information = Information(self._coefficients(), self.y, np.arange(len(self.y)), 6)
        columns = np.arange(information.X.shape[1])
        chosen = columns[:: len(columns) // 3][1:4]

        def theirs() -> list[float]:
            tree = KDTree(information.y[:, None])
            return [kraskov_on_trees(information.X[:, [*chosen, other]], information.y, tree, 6) for other in columns]

        np.testing.assert_allclose(information.with_each(chosen, columns), theirs(), atol=1e-9)
        ours = seconds(lambda: information.with_each(chosen, columns), 20)
        yield Result("one forward step of mutual information", "SciPy KD-trees", ours, seconds(theirs), 30)

    def plsr(self) -> Iterator[Result]:
        model, search = fda.PLSR(25), pls_search(PredefinedSplit(self.fold))
        expected = self._fold_errors(model.fit(self.X, self.y).cv_residuals_)
        ours, theirs = (
            seconds(lambda: fda.PLSR().fit(self.X, self.y), 20),
            seconds(lambda: search.fit(self.X, self.y), 2),
        )
        np.testing.assert_allclose(-search.cv_results_["mean_test_score"][-1], expected, rtol=1e-4)
        yield Result("PLSR, 25 components, 10 folds", "GridSearchCV", ours, theirs, 60)

        def ikpls() -> Floats:
            with contextlib.redirect_stdout(io.StringIO()):
                errors = PLS(algorithm=1, scale_X=False, scale_Y=False).cross_validate(
                    self.X,
                    self.y,
                    25,
                    self.fold,
                    lambda y, fit: np.square(fit - y).mean(axis=(1, 2)),
                    n_jobs=1,
                    verbose=0,
                )
            return np.mean(list(errors.values()), axis=0)

        np.testing.assert_allclose(ikpls()[-1], expected, rtol=1e-4)
        yield Result("PLSR, 25 components, 10 folds", "ikpls", ours, seconds(ikpls, 20), 1)

    def lssvm(self) -> Iterator[Result]:
        variables = standardised(self._coefficients())
        widths, gammas = np.sqrt(variables.shape[1]) * np.logspace(0, 1.5, 10), np.logspace(0, 4, 10)
        distances = squared_distances(variables, variables)

        def ours() -> Floats:
            return lssvm_residuals(squared_distances(variables, variables), self.y, self.fold, widths, gammas)

        def search(model: KernelRidge, **grid: Floats) -> GridSearchCV:
            return GridSearchCV(model, grid, scoring=SQUARED_ERROR, cv=PredefinedSplit(self.fold))

        same = search(KernelRidge(kernel="precomputed"), alpha=1 / gammas).fit(
            np.exp(-distances / widths[4] ** 2) + KERNEL_OFFSET, self.y
        )
        np.testing.assert_allclose(-same.cv_results_["mean_test_score"], self._fold_errors(ours()[4]), rtol=1e-3)
        theirs = search(KernelRidge(kernel="rbf"), alpha=1 / gammas, gamma=widths**-2.0)
        times = seconds(ours, 20), seconds(lambda: theirs.fit(variables, self.y), 2)
        yield Result("LS-SVM, 10 x 10 grid, 10 folds", "GridSearchCV over KernelRidge", *times, 200)

    def auto(self) -> Iterator[Result]:
        ours = seconds(lambda: fda.make_method("auto", self.axis).fit(self.X, self.y), 2)
        yield Result(
            "one `auto` fit",
            "GridSearchCV over PLS and 5 pretreatments",
            ours,
            seconds(lambda: tuned_pls(self.X, self.y), 1),
            1,
        )

    def permutation(self) -> Iterator[Result]:
        """The peer's rounds are alike, so one on the real values and two shuffled ones stand for all."""
        study = fda.Study(self.spectra, self.target, split="none")
        ours = seconds(lambda: fda.permutation_test(study.afresh(), "plsr", "none", rounds=19), 1)
        tuned, outer = pls_search(KFold(10, shuffle=True, random_state=0)), PredefinedSplit(study.rows.fold)
        theirs = seconds(lambda: permutation_test_score(tuned, self.X, self.y, cv=outer, n_permutations=2), 1) * 20 / 3
        yield Result("permutation test of PLSR, 19 shuffles", "permutation_test_score, from 2", ours, theirs, 2)

    def compare(self) -> Iterator[Result]:
        fda.compare(self.spectra[:20], self.target, preprocess="none", split="none", folds=2)
        outer = fda.Study(self.spectra, self.target, split="none", batches="none").rows.fold

        def theirs() -> list[Floats]:
            return [tuned_pls(self.X[outer != fold], self.y[outer != fold])(self.X[outer == fold]) for fold in range(5)]

        def ours(methods: list[str] | None) -> float:
            return seconds(
                lambda: fda.compare(self.spectra, self.target, methods, split="none", batches="none").table, 1
            )

        peer = seconds(theirs, 1)
        yield Result("first verdict, nested", "that search in 5 outer folds", ours(FIRST_VERDICT), peer, 1 / 0.25)
        yield Result("`compare` of all nine methods, nested", "the same", ours(None), peer, 1 / 0.55)
