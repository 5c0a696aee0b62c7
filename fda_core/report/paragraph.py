"""The methods paragraph of a paper or a lab report, written from a comparison."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sklearn.base import BaseEstimator

from fda_core._base.checks import require_choice
from fda_core._base.display import as_percent
from fda_core.calibration.record import versions
from fda_core.comparison.comparison import Comparison, Comparisons, name_of
from fda_core.comparison.evaluation import Evaluation
from fda_core.comparison.holdouts import CV, NEW_BATCH
from fda_core.comparison.pretreated import chain_before
from fda_core.comparison.splits import Split
from fda_core.methods import Method, short_name
from fda_core.methods.filters import FiltersMethod
from fda_core.notes.phrases import counted, listed, spectra_count
from fda_core.plots.style import bands_text
from fda_core.preprocessing import Chain, candidate_steps
from fda_core.project.recipe import Recipe
from fda_core.report.citations import OF_SPLITS, OF_STEPS, PROTOCOLS, VARMA, Protocol
from fda_core.spectra.axis import describe_axis

MOST_NAMED = 10  # samples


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
    """Writes about the method of this `name`. Each part gives its sentences, of which some may be empty."""

    comparison: Comparison
    name: str
    recipe: Recipe
    cited: _Citations

    def paragraph(self) -> str:
        require_choice("The method", self.name, self.comparison.evaluations)
        parts = self._samples, self._method, self._validation, self._final_model, self._figures
        sentences = [sentence for part in parts for sentence in part() if sentence]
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

    def _samples(self) -> list[str]:
        study = self.comparison.study
        rows, plan, spectra = study.rows, study.plan, study.spectra
        classes = f" (classes: {listed(study.task.classes)})" if plan.as_classes else ""
        sets = f"The calibration set had {spectra_count(len(rows.train))}"
        if (groups := study.training.group_count) < len(rows.train):
            sets += f" in {groups:,} groups by {study.groups!r}" if study.groups else f" ({groups:,} of them distinct)"
        if len(rows.test):
            rule = self.cited.mark(OF_SPLITS.get(plan.split.rule)) if isinstance(plan.split, Split) else ""
            sets += f", and the validation set {len(rows.test):,}, from {rows.description}{rule}."
        else:
            sets += ", and there was no separate validation set."
        left_out = [f"{name} ({why})" if (why := self.recipe.reasons.get(name)) else name for name in plan.exclude]
        missing = int((~study.task.known).sum())
        return [
            f"The target, {self.recipe.display(study).label}{classes}, was predicted from spectra over "
            f"{describe_axis(spectra.wavelengths, spectra.unit)}.",
            "The scans of each sample were averaged." * (len(spectra) < len(study.prepared.loaded) and plan.average),
            sets,
            f"Not used, for want of a reference value: {spectra_count(missing)}." * bool(missing),
            f"Left out of all fits by hand: {listed(left_out, MOST_NAMED)}." * bool(left_out),
        ]

    def _method(self) -> list[str]:
        comparison, model = self.comparison, self._model
        text = f"The model was {self._described(model)}"
        if model is not (baseline := comparison.baseline.model):
            text += f", and the benchmark was {self._described(baseline)} ({baseline.summary_}; "
            text += f"preprocessing: {self._steps([baseline.chain_])})"
        return [
            f"{text}.",
            "Each class was coded as a point, and a logistic regression turned the outputs into probabilities."
            * comparison.study.plan.as_classes,
        ]

    def _validation(self) -> list[str]:
        study, count = self.comparison.study, len(self.comparison.evaluations)
        chosen, by_hand = _choices(self._model)
        text = f"Performance was estimated by {'nested ' * bool(chosen)}{study.rows.folds}-fold cross-validation"
        text += self.cited.mark(VARMA) if chosen else ""
        if study.training.group_count < len(study.training):
            text += f", with {'each group' if study.groups else 'identical spectra'} kept together"
        if batching := study.batching:
            batches = len(set(study.independent_ids(NEW_BATCH)))
            text += f", and for a new {batching.noun} by holding out whole batches (of {batches} in all)"
        return [
            f"{text}.",
            f"Inside each fold, and without its held-out samples, the method chose {_joined(chosen)}." * bool(chosen),
            f"Set by hand, and so not validated by the folds: {listed(by_hand)}." * bool(by_hand),
            f"In all, {count} methods were compared on the same folds, and the choice among them was made outside "
            "the folds." * (count > 2),
        ]

    def _final_model(self) -> list[str]:
        result = self.comparison.results.get(self.name)
        if result is None:
            chain = chain_before(self._model)
            return [f"The preprocessing was {self._steps([chain])}."] if chain else []
        study = self.comparison.study
        chains = dict.fromkeys(member.chain for member in result.predictor.members)
        summary = counted(len(result.committee), "member") if len(result.committee) > 1 else result.summary
        facts = [summary, f"{'pretreatments' if len(chains) > 1 else 'preprocessing'}: {self._steps(chains)}"]
        text = f"The final model was fitted on the whole calibration set ({'; '.join(facts)})."
        transform = {"sqrt": "square root", "log": "logarithm"}.get(result.predictor.scale.transform)
        set_aside = study.names(study.rows.train[result.set_aside])
        return [
            text,
            f"Its wavelength ranges were {bands_text(result.bands(), study.spectra.unit)}." * bool(result.selection),
            f"It was fitted to the {transform} of the target." * bool(transform),
            f"It set aside {counted(len(set_aside), 'sample')} as gross errors ({listed(set_aside, MOST_NAMED)}), "
            "which still count in the cross-validation." * bool(set_aside),
        ]

    def _figures(self) -> list[str]:
        comparison, study = self.comparison, self.comparison.study
        places = {NEW_BATCH: f"in a new {study.batching.noun}"} if study.batching else {}
        places |= {CV: "in cross-validation"} | ({"test": "on the validation set"} if len(study.rows.test) else {})
        evaluation = comparison.evaluations[self.name]
        own = _joined([f"{self._figure(evaluation, part)} {place}" for part, place in places.items()])
        text = f"The {'balanced accuracy' if study.plan.as_classes else 'root mean square error'} was {own}"
        if evaluation is not comparison.baseline:
            theirs = _joined([self._figure(comparison.baseline, part) for part in places])
            text += f", against {theirs} for {short_name(study.task.baseline)}"
        dominant = {place: study.names(comparison.dominant_rows(self.name, part)) for part, place in places.items()}
        return [
            f"{text}.",
            *(
                f"Most of the error {place} came from {counted(len(names), 'sample')} ({listed(names, MOST_NAMED)})."
                for place, names in dominant.items()
                if names and not study.plan.as_classes
            ),
            "The validation set had no part in any choice." * ("test" in places),
        ]

    def _figure(self, evaluation: Evaluation, part: str) -> str:
        study = self.comparison.study
        rows, display = study.rows_of(part), self.recipe.display(study)
        figure = study.task.figures(rows, evaluation.predicted(part), rows)[study.task.error]
        return as_percent(figure) if study.plan.as_classes else display.with_unit(display.error(figure))


def _protocol(model: BaseEstimator) -> Protocol:
    """Nothing is known of the user's own method but its name."""
    return PROTOCOLS.get(name_of(model)) or Protocol(name_of(model), (), {})


def _choices(model: BaseEstimator) -> tuple[list[str], list[str]]:
    """List what the method chooses from its training rows, and what was set by hand."""
    if not isinstance(model, Method):
        return [], ["the model's settings"]
    pinned = {name: value for name, value in model.pinned().items() if name != "preprocess"}
    fixed, *others = candidate_steps(model.preprocess)
    chosen = ["the pretreatment"] * bool(others and not isinstance(model, FiltersMethod))
    chosen += [choice for choice, setting in _protocol(model).choices.items() if setting not in pinned]
    chosen += ["any transform of the target"] * (model.transforms_target and "target_transform" not in pinned)
    chosen += ["any gross errors to set aside"] * (model.robust and model.screening)
    by_hand = [f"{name} = {value}" for name, value in pinned.items()]
    if fixed or not others:
        by_hand.insert(0, f"preprocessing ({', then '.join(step.describe() for step in fixed) or 'none'})")
    return chosen, by_hand
