"""Methods side by side, on the same folds and test rows."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.checks import require_choice
from fda_core._base.display import Display
from fda_core._base.errors import DataError
from fda_core._base.scaling import rms
from fda_core.comparison.differences import Ratio, paired_ratio
from fda_core.comparison.dominance import dominance_notes, dominant, dominant_rows
from fda_core.comparison.evaluation import Evaluation, predictor_of
from fda_core.comparison.figures import SET_TITLES
from fda_core.comparison.holdouts import CV, NEW_BATCH, NEXT_BATCH
from fda_core.comparison.pretreated import bare, chain_before
from fda_core.comparison.recommendation import Evidence, Recommendation, recommend
from fda_core.comparison.study import Study
from fda_core.methods import Method, MethodResult
from fda_core.notes import Note
from fda_core.notes import comparison as notes
from fda_core.notes import verdict as wording
from fda_core.notes.batches import fails_in_new_batch, repeat_scans_stay
from fda_core.notes.phrases import quoted
from fda_core.preprocessing import EPO
from fda_core.spectra.axis import EPSILON

HALVED = 0.5  # where there are too few samples for an interval, a method must err this much less than the average
SETS = {CV: "cross-validation", "test": "test", NEW_BATCH: "new batch", NEXT_BATCH: "next batch"}
OVERVIEW_FIGURES = ["preprocessing", "cv_rmse", "cv_r2", "cv_ratio", "cv_verdict", "test_rmse", "test_r2"]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Methods judged on the same folds and the same validation set. Make one with `compare`.

    Attributes
    ----------
    table : DataFrame
        One row a method, in the order in which they were given; `ranking` orders them by error. Its columns are:

        - variables, preprocessing, summary: what the model fitted on the whole calibration set is;
        - set_by_hand: the settings that were pinned, or "";
        - fit_rmse (RMSEC), and each of `FIGURES` as cv_* (nested cross-validation) and test_* (validation set);
        - cv_ratio and test_ratio to PLSR, each with _low and _high, and cv_verdict and test_verdict;
        - test_rmse_distinct, without copies of calibration spectra, and test_rmse_kept, without those left out;
        - cv_dominated_by and test_dominated_by, the few samples that make up most of an error, or "", and
          cv_rmse_without and test_rmse_without, the errors of the same predictions without them;
        - with batches, the cv_* columns again as new_batch_*, where each batch is predicted by a model of the others,
          and if that was asked for as next_batch_*, by a model of the earlier ones;
        - seconds, for all the fits, as if the method had run alone.
    study : Study
        The rows and the task. In it, each compared name stands for the method as it was compared.
    evaluations : dict of Evaluation
    baseline : Evaluation
        PLSR, whether or not it is in the table.
    planned : tuple of str
        The methods that were asked for. A comparison that was cancelled has fewer `evaluations`.
    refit : Note or None
        Where a few samples dominate PLSR's error, what that is once it is fitted afresh without them.

    Examples
    --------
    >>> from fda_core import compare, load_example
    >>> result = compare(load_example("tecator"), "fat", ["pcr", "plsr"], "snv")
    >>> result.simplest, result.table.at["plsr", "cv_verdict"]
    ('plsr', 'baseline')
    """

    study: Study
    evaluations: dict[str, Evaluation]
    baseline: Evaluation
    planned: tuple[str, ...]
    refit: Note | None = None

    figures_of_a_batch: ClassVar[tuple[str, ...]] = ("rmse", "bias", "sep")

    def __repr__(self) -> str:
        return f"Comparison({', '.join(self.evaluations)} for {self.study.target!r})"

    @property
    def by_target(self) -> Mapping[str, Self]:
        """Itself, under the name of its target, as `Comparisons` has several."""
        return {str(self.study.target): self}

    @property
    def is_finished(self) -> bool:
        return len(self.evaluations) == len(self.planned)

    @property
    def models(self) -> dict[str, BaseEstimator]:
        """Each method, fitted on the whole calibration set."""
        return {name: evaluation.model for name, evaluation in self.evaluations.items()}

    @property
    def results(self) -> dict[str, MethodResult]:
        """What each of the named methods found. Other regressors are left out."""
        return {name: each.result for name, each in self.evaluations.items() if each.result is not None}

    @property
    def notes(self) -> tuple[Note, ...]:
        """What did not finish, was left out or leaks, what was decided, and what each model has to say."""
        own = [notes.about_method(name, note) for name, result in self.results.items() for note in result.notes]
        return (*self.unfinished_notes(), *self.study.notes, *self.dominance_notes(), *self.study.decisions, *own)

    def unfinished_notes(self, title: Callable[[str], str] = str) -> list[Note]:
        """A note on the methods that did not finish, if there are any. `title` gives a method its name in the text."""
        waiting = [title(name) for name in self.planned if name not in self.evaluations]
        return [notes.unfinished(len(self.evaluations), len(self.planned), waiting)] if waiting else []

    @cached_property
    def table(self) -> pd.DataFrame:
        rows = [self._row(evaluation) for evaluation in self.evaluations.values()]
        return pd.DataFrame(rows, pd.Index(list(self.evaluations), name="method"))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """One row a method, set and sample: method, sample, set, any batch, reference and prediction.

        The sets are "cross-validation" and "test", and with batches "new batch" and any "next batch".
        """
        study = self.study
        tables = []
        for name, evaluation in self.evaluations.items():
            for part in CV, "test", *evaluation.across_batches:
                rows = study.rows_of(part)
                columns = {"method": name, "sample": study.spectra.samples.index[rows], "set": SETS[part]}
                if study.batching:
                    columns["batch"] = np.array(study.batching.names, dtype=object)[study.batching.ids[rows]]
                tables.append(pd.DataFrame(columns | self._prediction_columns(rows, evaluation.predicted(part))))
        return pd.concat([each for each in tables if len(each)], ignore_index=True)

    def _prediction_columns(self, rows: Ints, predicted: Floats) -> dict[str, Any]:
        return {"reference": self.study.task.y[rows], "prediction": predicted}

    @property
    def set_titles(self) -> dict[str, str]:
        """The title of each part that was predicted. The one whose error is to be expected comes first."""
        study = self.study
        titles = dict(SET_TITLES)
        if study.batching:
            noun = study.batching.noun
            titles = {NEW_BATCH: f"A new {noun}", NEXT_BATCH: f"The next {noun}", **titles}
        predicted = [*study.holdouts.parts, *(["test"] if len(study.rows.test) else [])]
        return {part: title for part, title in titles.items() if part in predicted}

    def by_batch(self, name: str, part: str = NEW_BATCH) -> pd.DataFrame:
        """Give a method's figures in each batch, as predicted by a model that has not seen that batch.

        The columns are samples, and rmse, bias and sep, or for classes the accuracy. `part` may also be "next_batch",
        "cv" or "test".

        Examples
        --------
        >>> from fda_core import compare, simulate
        >>> spectra = simulate(48, 40).spectra
        >>> spectra.samples["year"] = [2024, 2025, 2026] * 16
        >>> compare(spectra, "target", ["plsr"], "none", split="none").by_batch("plsr")["samples"].to_dict()
        {'2024': 16, '2025': 16, '2026': 16}
        """
        study, batching = self.study, self.study.batching
        if batching is None:
            raise DataError("This comparison held out no batches. Name their column with batches=.")
        require_choice("The method", name, self.evaluations)
        require_choice("The part", part, [*study.holdouts.parts, "test"])
        rows, predicted = study.rows_of(part), self.evaluations[name].predicted(part)
        figures = {}
        for number in np.unique(batching.ids[rows]):
            own = batching.ids[rows] == number
            figures[batching.names[number]] = {
                "samples": own.sum(),
                **study.task.figures(rows[own], predicted[own], rows),
            }
        table = pd.DataFrame.from_dict(figures, "index", columns=["samples", *self.figures_of_a_batch])
        return table.rename_axis(batching.noun)

    def _errors(self, evaluation: Evaluation, part: str | None = None) -> Floats:
        """Give the errors in the calibration set: by default, those to expect."""
        return self.study.task.errors(self.study.rows.train, evaluation.predicted(part or self.study.main_part))

    def _errors_of_guessing(self, part: str) -> Floats:
        return self.study.task.errors(self.study.rows.train, self.study.held_out_guess(part))

    @cached_property
    def _has_a_say(self) -> Mask:
        """A mistyped reference value gives every method one huge error, which would hide all that sets them apart."""
        least = min(map(self._errors, self.evaluations.values()), key=rms)
        # Rare high values dominate an error too, but there a method that has learnt anything does better than a guess.
        is_unlearnt = np.abs(least) > HALVED * np.abs(self._errors_of_guessing(self.study.main_part))
        return ~(dominant(least, self.study.training.group_ids) & is_unlearnt)

    def _verdict_figures(self, name: str, part: str | None = None) -> pd.Series:
        """Give a method's `_figures_of` a part, but without any samples that had no say."""
        study, part = self.study, part or self.study.main_part
        row = self._figures_of(part).loc[name].copy()
        if self._recommendation.without:
            evaluation = self.evaluations[name]
            errors = self._errors(evaluation, part)
            ratio = self._ratio(errors, self._errors(self.baseline, part), study.independent_ids(part))
            row["rmse"] = rms(errors[self._has_a_say])
            row[["ratio", "ratio_low", "ratio_high"]] = ratio.value, ratio.low, ratio.high
            row["verdict"] = "baseline" if evaluation is self.baseline else ratio.verdict
        return row

    def _ratio(self, errors: Floats, other: Floats, ids: Ints) -> Ratio:
        counted = self._has_a_say
        return paired_ratio(errors[counted], other[counted], ids[counted], self.study.random_state)

    def _beats_guessing(self, name: str, part: str) -> bool:
        errors = self._errors(self.evaluations[name], part)
        against_guess = self._ratio(errors, self._errors_of_guessing(part), self.study.training.group_ids)
        return against_guess.verdict == "better" or against_guess.value < HALVED

    def _evidence(self) -> Evidence:
        study, train, counted = self.study, self.study.rows.train, self._has_a_say
        errors = {name: self._errors(each) for name, each in self.evaluations.items()}
        ids = study.independent_ids(study.main_part)
        return Evidence(
            errors={name: rms(each[counted]) for name, each in errors.items()},
            verdict=lambda name, other: self._ratio(errors[name], errors[other], ids).verdict,
            beats_guessing=lambda name: self._beats_guessing(name, study.main_part),
            without=tuple(study.names(train[~counted])),
        )

    @cached_property
    def _recommendation(self) -> Recommendation:
        return recommend(self.models, self._evidence())

    def _figures_of(self, part: str) -> pd.DataFrame:
        """Give the table's columns of one part, without its name in front."""
        return self.table.filter(regex=f"^{part}_").rename(columns=lambda column: column.removeprefix(f"{part}_"))

    @property
    def _main_figures(self) -> pd.DataFrame:
        return self._figures_of(self.study.main_part)

    @property
    def ranking(self) -> list[str]:
        """The methods by the error to expect, the lowest first: that in a new batch, or else RMSECV."""
        return self._main_figures["rmse"].sort_values(kind="stable").index.tolist()

    @property
    def most_accurate(self) -> str:
        """The method with the lowest error to expect, but for any samples that no method predicts."""
        return self._recommendation.best

    @property
    def recommended(self) -> str | None:
        """The method to keep. None if none beats guessing.

        It is "auto", unless another is clearly better and errs a tenth less, or only others clearly beat guessing.
        Then, or without "auto", it is the best.
        """
        return self._recommendation.method

    @property
    def simplest(self) -> str | None:
        """The plainest method that is not clearly worse than the best. None if none beats guessing."""
        return self._recommendation.simplest

    @property
    def featured(self) -> str:
        """The method to look at first."""
        return self.recommended or self.most_accurate

    @property
    def recommendation(self) -> str:
        """The `verdict`, what qualifies it, and what `simplest` would cost."""
        return self.explain_recommendation()

    def explain_recommendation(self, title: Callable[[str], str] = str, display: Display | None = None) -> str:
        """The `recommendation`, in which `title` gives each method its name, and `display` each error its unit."""
        sentences = [
            self.verdict(title, display),
            *self.reservations(title, display),
            self.simplest_note(title, display),
        ]
        return " ".join(filter(None, sentences))

    def verdict(self, title: Callable[[str], str] = str, display: Display | None = None) -> Note:
        """Say in one sentence which model to keep, what error to expect, and how that stands against the baseline."""
        if self.recommended is None:
            return self._fails_in_new_batch(display or self._plain_display) or self._hopeless()
        method, row = title(self.recommended), self._verdict_figures(self.recommended)
        expectation = self._expectation(self.recommended, display or self._plain_display)
        if not self.has_rivals and self.is_finished:
            return wording.only_method(method, expectation)
        return wording.verdict(method, expectation, self._standing(row) if self.has_rivals else "", self.is_finished)

    def bands_verdict(self, name: str, epsilon: float = EPSILON, display: Display | None = None) -> Note:
        """Say how far a method that selects has narrowed the wavelengths down, and how well it predicts from them."""
        found, row = self.results[name], self._verdict_figures(name)
        is_useful = self._beats_guessing(name, self.study.main_part)
        standing = self._standing(row) if is_useful else wording.NEAR_GUESSING
        performance = self._expectation(name, display or self._plain_display) + standing
        if not found.narrows_down(epsilon):
            return wording.nothing_narrowed(found.coverage(epsilon), performance)
        word = wording.narrowed_down if is_useful else wording.bands_in_doubt
        return word(len(found.bands(epsilon)), found.coverage(epsilon), performance, found.whole_spectrum_steps)

    def reservations(self, title: Callable[[str], str] = str, display: Display | None = None) -> list[Note]:
        """Name the samples and the methods that had no say in the verdict, and what it takes for granted."""
        found = [*self.unfinished_notes(title), *self.repeat_scan_notes()]
        if without := self._recommendation.without:
            display = display or self._plain_display
            with_them = display.with_unit(display.error(rms(self._errors(self.evaluations[self.featured]))))
            found.insert(0, notes.judged_without(without, with_them))
        return found

    def repeat_scan_notes(self) -> list[Note]:
        """Nothing tells which repeat scans are of the batch that is held out, so EPO may have seen that batch."""
        batching, model = self.study.batching, self.models[self.featured]
        predictor = predictor_of(model, self.study.spectra.wavelengths)
        chains = [member.chain for member in predictor.members] if predictor else [chain_before(model)]
        has_epo = any(isinstance(step, EPO) for chain in chains if chain for step in chain.steps_)
        return [repeat_scans_stay(batching.noun)] if batching and has_epo else []

    def simplest_note(self, title: Callable[[str], str] = str, display: Display | None = None) -> Note | None:
        """Say what `simplest` would cost, unless it is the recommended method."""
        if self.simplest is None or self.simplest == self.recommended:
            return None
        simple, recommended = self._verdict_figures(self.simplest), self._verdict_figures(self.featured)
        return wording.simplest(title(self.simplest), *self._cost(simple, recommended, display or self._plain_display))

    @property
    def _plain_display(self) -> Display:
        return Display.of(self.study.target, self.study.training.y)

    def _fails_in_new_batch(self, display: Display) -> Note | None:
        """Say so if the best method has learnt something that holds within the known batches alone."""
        study, best = self.study, self.most_accurate
        if study.batching is None or not self._beats_guessing(best, CV):
            return None
        known, new = (
            study.task.written(self._figures_of(part).at[best, study.task.error], display) for part in (CV, NEW_BATCH)
        )
        return fails_in_new_batch(study.batching.noun, study.task.figure_name(display), known, new)

    def _hopeless(self) -> Note:
        return notes.no_better_than_average()

    def _expectation(self, name: str, display: Display) -> str:
        study = self.study
        main, known = (
            study.task.written(self._verdict_figures(name, part)[study.task.error], display)
            for part in (study.main_part, CV)
        )
        text = f"an expected {study.task.figure_name(display)} of {main}"
        if study.batching:
            within = "" if study.holdouts.has_batches_as_groups else f" ({known} within known ones)"
            text += f" in a new {study.batching.noun}{within}"
        return text + notes.without_samples(self._recommendation.without)

    def _standing(self, row: pd.Series) -> str:
        ratio, low, high, verdict = row[["ratio", "ratio_low", "ratio_high", "verdict"]]
        return wording.error_against_plsr(ratio, low, high, verdict, self._counted)

    @property
    def _counted(self) -> str:
        return "batches" if self.study.batching else "samples"

    def _cost(self, simple: pd.Series, recommended: pd.Series, display: Display) -> tuple[str, str]:
        """Word the simpler method's figure, and how far that is from the recommended one's."""
        ratio = simple["rmse"] / recommended["rmse"] if recommended["rmse"] else 1.0
        return self.study.task.written(simple["rmse"], display), wording.percent_apart(ratio, *wording.AS_A_COST)

    @property
    def has_rivals(self) -> bool:
        """Whether there is any method but the baseline, and so any ratio worth showing."""
        return any(evaluation is not self.baseline for evaluation in self.evaluations.values())

    def dominant_rows(self, name: str, part: str) -> Ints:
        """The rows that decide this method's error by themselves, in the `part` "cv" or "test"."""
        return dominant_rows(self.study, self.evaluations[name], part)

    def dominance_notes(self, title: Callable[[str], str] = str) -> list[Note]:
        """Name the samples that dominate any error, with the figures without them."""
        return [*dominance_notes(self.study, self.evaluations, self.baseline, title), *filter(None, [self.refit])]

    def _judged(self, evaluation: Evaluation, part: str, rows: Ints, population: Ints) -> dict[str, Any]:
        """The figures of a `part`, such as "cv" or "test", which has these `rows`."""
        task = self.study.task
        predicted = evaluation.predicted(part)
        errors, baseline = (task.errors(rows, each.predicted(part)) for each in (evaluation, self.baseline))
        ratio = paired_ratio(errors, baseline, self.study.independent_ids(part), self.study.random_state)
        spoiled = dominant_rows(self.study, evaluation, part)
        others = ~np.isin(rows, spoiled)
        return {
            **task.figures(rows, predicted, population),
            "ratio": ratio.value,
            "ratio_low": ratio.low,
            "ratio_high": ratio.high,
            "verdict": ratio.verdict,
            "dominated_by": ", ".join(self.study.names(spoiled)),
            "rmse_without": task.figures(rows[others], predicted[others], population)["rmse"],
        }

    def _row(self, evaluation: Evaluation) -> dict[str, Any]:
        rows = self.study.rows
        task = self.study.task
        row = _description(evaluation.model)
        row[f"fit_{task.error}"] = task.figure(rows.train, evaluation.fitted)
        for part in CV, "test", *evaluation.across_batches:
            positions, population = self.study.rows_of(part), rows.used if part == "test" else rows.train
            figures = self._judged(evaluation, part, positions, population)
            if not len(positions):
                figures["verdict"] = ""
            elif evaluation is self.baseline:
                figures["verdict"] = "baseline"
            row |= {f"{part}_{name}": value for name, value in figures.items()}
        for name, left_out in ("distinct", rows.test_copies), ("kept", rows.excluded):
            kept = ~np.isin(rows.test, left_out)
            row[f"test_{task.error}_{name}"] = task.figures(rows.test[kept], evaluation.test[kept], rows.used)[
                task.error
            ]
        return row | {"seconds": evaluation.seconds}


def _description(model: BaseEstimator) -> dict[str, Any]:
    if not isinstance(model, Method):
        variables = getattr(bare(model), "n_features_in_", np.nan)  # a convention that not every regressor follows
        steps = chain.describe() if (chain := chain_before(model)) else ""
        return {"variables": variables, "preprocessing": steps, "summary": name_of(model), "set_by_hand": "all"}
    pinned = [name if name == "preprocess" else f"{name}={value!r}" for name, value in model.pinned().items()]
    return {
        "variables": model.n_variables_,
        "preprocessing": model.preprocessing_,
        "summary": model.summary_,
        "set_by_hand": ", ".join(pinned),
    }


def name_of(method: str | BaseEstimator) -> str:
    """The name that a method has in a table, unless the user gives it another."""
    if isinstance(method, str):
        return method
    return method.name if isinstance(method, Method) else type(bare(method)).__name__


class Comparisons(Mapping[str, Comparison]):
    """The `Comparison` of each target, by its name. `compare` gives one for a list of targets.

    Attributes
    ----------
    overview : DataFrame
        One row a target: its `recommended` method, or None where none beats guessing the average, its
        `simplest`, and the numbers of `training_rows` and `test_rows`. Then come the main figures of the recommended
        `method`, or else of the most accurate.
    table : DataFrame
        Every target's `Comparison.table`, with one row a target and method.
    predictions : DataFrame
        Every target's `Comparison.predictions`, after a column `target`.

    Examples
    --------
    >>> from fda_core import compare, load_example
    >>> results = compare(load_example("tecator"), ["fat", "water"], ["pcr", "plsr"], "snv")
    >>> results["water"]
    Comparison(pcr, plsr for 'water')
    >>> results.overview["test_rows"].to_dict()
    {'fat': 43, 'water': 43}
    """

    def __init__(self, comparisons: Mapping[str, Comparison]) -> None:
        self._comparisons = dict(comparisons)

    def __getitem__(self, target: str) -> Comparison:
        if target not in self._comparisons:
            raise KeyError(f"{target!r} was not compared. The targets are {quoted(list(self))}.")
        return self._comparisons[target]

    def __iter__(self) -> Iterator[str]:
        return iter(self._comparisons)

    def __len__(self) -> int:
        return len(self._comparisons)

    def __repr__(self) -> str:
        return f"Comparisons(for {', '.join(map(repr, self))})"

    @property
    def by_target(self) -> Mapping[str, Comparison]:
        """Each under the name of its target as text, as calibrations have it. pandas lets a number name a column."""
        return {str(target): comparison for target, comparison in self.items()}

    @cached_property
    def overview(self) -> pd.DataFrame:
        rows = [
            {
                "recommended": comparison.recommended,
                "simplest": comparison.simplest,
                "training_rows": len(comparison.study.rows.train),
                "test_rows": len(comparison.study.rows.test),
                "method": comparison.featured,
                **comparison.table.loc[comparison.featured].filter([*OVERVIEW_FIGURES, f"{NEW_BATCH}_rmse"]),
            }
            for comparison in self.values()
        ]
        overview = pd.DataFrame(rows, pd.Index(list(self), name="target"))
        # As objects, or pandas would turn None into NaN.
        named = ("recommended", "simplest")
        return overview.assign(**{key: pd.Series([row[key] for row in rows], overview.index, object) for key in named})

    @cached_property
    def table(self) -> pd.DataFrame:
        return pd.concat({target: comparison.table for target, comparison in self.items()}, names=["target"])

    @cached_property
    def predictions(self) -> pd.DataFrame:
        parts = {target: comparison.predictions for target, comparison in self.items()}
        return pd.concat(parts, names=["target"]).reset_index("target").reset_index(drop=True)
