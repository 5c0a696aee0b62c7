"""The methods paragraph of a paper or a lab report, written from a comparison."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from sklearn.base import BaseEstimator

from fda_core._base.checks import require_choice
from fda_core.calibration.record import versions
from fda_core.comparison.comparison import Comparison, Comparisons, name_of
from fda_core.comparison.evaluation import Evaluation
from fda_core.comparison.holdouts import CV, NEW_BATCH, NEXT_BATCH
from fda_core.comparison.pretreated import chain_before
from fda_core.comparison.splits import Split
from fda_core.methods import Method, short_name
from fda_core.methods.filters import FiltersMethod
from fda_core.methods.settings import Share
from fda_core.notes.phrases import counted, listed, spectra_count
from fda_core.plots.style import bands_text
from fda_core.preprocessing import Chain, candidate_steps
from fda_core.project.recipe import Recipe
from fda_core.report.citations import OF_SPLITS, OF_STEPS, PROTOCOLS, VARMA, Protocol
from fda_core.spectra.axis import describe_axis

MOST_NAMED = 10  # samples
TRANSFORM_WORDS = {"sqrt": "square root", "log": "logarithm"}


def methods_paragraph(
    comparison: Comparison | Comparisons, method: str | None = None, *, recipe: Recipe | None = None
) -> str:
    """Write how a model was made and judged, with numbered references, ready to paste into a paper.

    Parameters
    ----------
    comparison : Comparison or Comparisons
        Each of several targets gets its own paragraph, and they share the references.
    method : str, optional
        The one to describe, by its name in the comparison. By default, the recommended one.
    recipe : Recipe, optional
        Gives the units, the decimals and the reasons for exclusions.

    Returns
    -------
    str
        Plain text: the paragraph, an empty line, and one reference a line.

    Examples
    --------
    >>> from fda_core import compare, load_example
    >>> text = methods_paragraph(compare(load_example("tecator"), "fat", ["plsr"], "snv"))
    >>> "the method chose the number of components" in text, "[1]" in text
    (True, True)
    """
    paragraphs, references = paragraphs_and_references(comparison.by_target.values(), method, recipe or Recipe())
    return "\n\n".join([*paragraphs, "\n".join(references)])


def paragraphs_and_references(
    comparisons: Iterable[Comparison], method: str | None, recipe: Recipe
) -> tuple[list[str], list[str]]:
    """Give the parts of `methods_paragraph`."""
    cited = _Citations()
    paragraphs = [
        _Writer(each, each.featured if method is None else method, recipe, cited).paragraph() for each in comparisons
    ]
    return paragraphs, [f"[{number}] {work}" for number, work in enumerate(cited.works, 1)]


@dataclass
class _Citations:
    works: list[str] = field(default_factory=list)

    def mark(self, *works: str | None) -> str:
        """Give a mark such as " [1, 2]". Works are numbered as they are first cited."""
        own = list(dict.fromkeys(filter(None, works)))
        self.works += [work for work in own if work not in self.works]
        return f" [{listed(sorted(self.works.index(work) + 1 for work in own))}]" if own else ""


def _joined(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


@dataclass(frozen=True)
class _Writer:
    """Writes about the method of this `name`. Each part yields its sentences."""

    comparison: Comparison
    name: str
    recipe: Recipe
    cited: _Citations

    def paragraph(self) -> str:
        require_choice("The method", self.name, self.comparison.evaluations)
        parts = self._samples, self._method, self._validation, self._final_model, self._figures, self._reservations
        sentences = [sentence for part in parts for sentence in part()]
        return " ".join([*sentences, f"The calculations were made with FDA Core {versions()['fda-core']}."])

    @property
    def _model(self) -> BaseEstimator:
        return self.comparison.models[self.name]

    def _described(self, model: BaseEstimator) -> str:
        protocol = _protocol(model)
        return protocol.description + self.cited.mark(*protocol.sources)

    def _steps(self, chains: Iterable[Chain]) -> str:
        """Word the preprocessing of one chain, or of each in a committee."""
        texts = (
            ", then ".join(step.describe() + self.cited.mark(OF_STEPS.get(type(step))) for step in chain.steps_)
            for chain in chains
        )
        return "; ".join(dict.fromkeys(text or "none" for text in texts))

    def _samples(self) -> Iterator[str]:
        study = self.comparison.study
        rows, plan, spectra = study.rows, study.plan, study.spectra
        classes = f" (classes: {listed(study.task.classes)})" if plan.as_classes else ""
        axis = describe_axis(spectra.wavelengths, spectra.unit)
        yield f"The target, {self.recipe.display(study).label}{classes}, was predicted from spectra over {axis}."
        if plan.average and len(spectra) < len(study.prepared.loaded):
            yield "The scans of each sample were averaged."
        sets = f"The calibration set had {spectra_count(len(rows.train))}"
        if (groups := study.training.group_count) < len(rows.train):
            sets += f" in {groups:,} groups by {study.groups!r}" if study.groups else f" ({groups:,} of them distinct)"
        if len(rows.test):
            rule = self.cited.mark(OF_SPLITS.get(plan.split.rule)) if isinstance(plan.split, Split) else ""
            yield f"{sets}, and the validation set {len(rows.test):,}, from {rows.description}{rule}."
        else:
            yield f"{sets}, and there was no separate validation set."
        if missing := int((~study.task.known).sum()):
            yield f"Not used, for want of a reference value: {spectra_count(missing)}."
        if left_out := [f"{name} ({why})" if (why := self.recipe.reasons.get(name)) else name for name in plan.exclude]:
            yield f"Left out of all fits by hand: {listed(left_out, MOST_NAMED)}."

    def _method(self) -> Iterator[str]:
        text = f"The model was {self._described(self._model)}"
        if self._model is not (baseline := self.comparison.baseline.model):
            text += f", and the benchmark was {self._described(baseline)} ({baseline.summary_}; "
            text += f"preprocessing: {self._steps([baseline.chain_])})"
        yield f"{text}."
        if self.comparison.study.plan.as_classes and isinstance(self._model, Method):
            yield "Each class was coded as a point, and a logistic regression turned the outputs into probabilities."

    def _validation(self) -> Iterator[str]:
        study, chosen = self.comparison.study, _chosen_in_folds(self._model)
        text = f"{study.rows.folds}-fold cross-validation"
        if chosen:
            text = f"nested {text}{self.cited.mark(VARMA)}"
        if study.training.group_count < len(study.training):
            text += f", with {'each group' if study.groups else 'identical spectra'} kept together"
        if batching := study.batching:
            batches = len(set(study.independent_ids(NEW_BATCH)))
            text += f", and for a new {batching.noun} by holding out whole batches (of {batches} in all)"
        yield f"Performance was estimated by {text}."
        if chosen:
            yield f"Inside each fold, and without its held-out samples, the method chose {_joined(chosen)}."
        if by_hand := _set_by_hand(self._model):
            yield f"Set by hand, and so not validated by the folds: {listed(by_hand)}."
        if (count := len(self.comparison.evaluations)) > 1:
            yield f"The choice among the {count} methods that were compared on these folds was made outside them."

    def _final_model(self) -> Iterator[str]:
        study, result = self.comparison.study, self.comparison.results.get(self.name)
        if result is None:
            if chain := chain_before(self._model):
                yield f"The preprocessing was {self._steps([chain])}."
            return
        chains = dict.fromkeys(member.chain for member in result.predictor.members)
        summary = counted(len(result.committee), "member") if len(result.committee) > 1 else result.summary
        steps = f"{'pretreatments' if len(chains) > 1 else 'preprocessing'}: {self._steps(chains)}"
        yield f"The final model was fitted on the whole calibration set ({summary}; {steps})."
        if result.selection:
            yield f"Its wavelength ranges were {bands_text(result.bands(), study.spectra.unit)}."
        if transform := TRANSFORM_WORDS.get(result.predictor.scale.transform):
            yield f"It was fitted to the {transform} of the target."
        if set_aside := study.names(study.rows.train[result.set_aside]):
            yield f"It set aside {_named(set_aside)} as gross errors, which still count in the cross-validation."

    @property
    def _places(self) -> dict[str, str]:
        """Where each figure was measured, by its part."""
        study = self.comparison.study
        noun = study.batching.noun if study.batching else ""
        places = {
            NEW_BATCH: f"in a new {noun}",
            NEXT_BATCH: f"in a {noun} that was predicted from the earlier ones alone",
            CV: "in cross-validation",
            "test": "on the validation set",
        }
        return {part: places[part] for part in self.comparison.set_titles}

    def _figures(self) -> Iterator[str]:
        comparison, study = self.comparison, self.comparison.study
        evaluation = comparison.evaluations[self.name]
        own = _joined([f"{self._figure(evaluation, part)} {place}" for part, place in self._places.items()])
        text = f"The {'balanced accuracy' if study.plan.as_classes else 'root mean square error'} was {own}"
        if evaluation is not comparison.baseline:
            theirs = _joined([self._figure(comparison.baseline, part) for part in self._places])
            text += f", against {theirs} for {short_name(study.task.baseline)}"
        yield f"{text}."

    def _reservations(self) -> Iterator[str]:
        comparison, study = self.comparison, self.comparison.study
        for part, place in self._places.items():
            if not study.plan.as_classes and (names := study.names(comparison.dominant_rows(self.name, part))):
                yield f"Most of the error {place} came from {_named(names)}."
        figures, rows = comparison.table.loc[self.name], study.rows
        for column, counted_in, what in [
            ("distinct", rows.test_copies, "identical to one of the calibration set"),
            ("kept", rows.excluded_test, "left out by hand"),
        ]:
            if len(counted_in):
                without = self._written(figures[f"test_{study.task.error}_{column}"])
                count = spectra_count(len(counted_in))
                yield f"The validation figure counts {count} {what}, and is otherwise {without}."
        if len(rows.test):
            yield "No automatic choice used the validation set."

    def _figure(self, evaluation: Evaluation, part: str) -> str:
        task, rows = self.comparison.study.task, self.comparison.study.rows_of(part)
        return self._written(task.figure(rows, evaluation.predicted(part)))

    def _written(self, figure: float) -> str:
        study = self.comparison.study
        return study.task.written(figure, self.recipe.display(study))


def _named(samples: Sequence[str]) -> str:
    return f"{counted(len(samples), 'sample')} ({listed(samples, MOST_NAMED)})"


def _protocol(model: BaseEstimator) -> Protocol:
    """Nothing is known of the user's own method but its name."""
    return PROTOCOLS.get(name_of(model)) or Protocol(name_of(model), (), {})


def _chosen_in_folds(model: BaseEstimator) -> list[str]:
    if not isinstance(model, Method):
        return []
    pinned = model.pinned()
    chosen = [choice for choice, setting in _protocol(model).choices.items() if setting not in pinned]
    if len(candidate_steps(model.preprocess)) > 1 and not isinstance(model, FiltersMethod):  # filters take none
        chosen.insert(0, "the pretreatment")
    if model.transforms_target and "target_transform" not in pinned:
        chosen.append("any transform of the target")
    if model.robust and model.screening:
        chosen.append("any gross errors to set aside")
    return chosen


def _set_by_hand(model: BaseEstimator) -> list[str]:
    """Word each setting as the screens do, where they offer it."""
    if not isinstance(model, Method):
        return ["the model's settings"]
    labels = {each.name: each.label.lower() for each in model.offered_settings if not isinstance(each, Share)}
    pinned = {name: value for name, value in model.pinned().items() if name != "preprocess"}
    by_hand = [f"{labels.get(name, name.replace('_', ' '))} ({value})" for name, value in pinned.items()]
    fixed, *others = candidate_steps(model.preprocess)
    used = {type(step) for step in model.chain_.steps_}
    if (applied := [step.describe() for step in fixed if type(step) in used]) or not others:
        by_hand.insert(0, f"preprocessing ({', then '.join(applied) or 'none'})")
    return by_hand
