"""The model that a calibration keeps of a study, and its record of that study."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np
from sklearn.base import BaseEstimator

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.errors import DataError
from fda_core._base.progress import share, steps
from fda_core.calibration.blurring import on_blurred_chain
from fda_core.calibration.fingerprints import Fingerprints
from fda_core.calibration.fitting.batch_errors import freedom_of
from fda_core.calibration.fitting.made_up_centers import on_made_up_centers
from fda_core.calibration.leaks import REPEAT_SCAN, shows_repeat_scan
from fda_core.calibration.record import BatchesTried, ComponentErrors, Record, versions
from fda_core.comparison.compare import kind_of_comparison
from fda_core.comparison.comparison import name_of
from fda_core.comparison.evaluation import Evaluation, predictor_of
from fda_core.comparison.holdouts import CV, NEW_BATCH, NEXT_BATCH
from fda_core.comparison.study import Study
from fda_core.models.predictor import Predictor, holds_centers
from fda_core.notes import Note, with_code
from fda_core.notes.calibration import no_better_than_guessing, privacy_is_costly
from fda_core.notes.classes import made_up_centers_cost
from fda_core.notes.rows import averaged
from fda_core.preprocessing import Chain
from fda_core.samples.groups import group_means

REFITTING_SHARE = 0.1  # of the progress bar; the folds' models are nearly always at hand
ACCEPTED_COST = 0.03  # a larger rise in the error from made-up centres is for the user to accept or refuse
ACCEPTED_LOSS = 0.01  # the same for a fall in balanced accuracy
NOT_KEPT = ("ratio", "difference", "verdict", "dominated_by", "rmse_without")  # they compare, or are no numbers


@dataclass(frozen=True)
class SavedModel:
    predictor: Predictor
    evaluation: Evaluation  # with the predictions of `predictor`, and of its like in each fold
    compared_figure: float | None = None  # the task's main one, before the centres were made up; None if they were not


@dataclass(frozen=True)
class _ForeignPredictor(Predictor):
    """Any other scikit-learn regressor. It has no members, so it predicts but cannot be saved."""

    model: BaseEstimator

    def unbounded(self, X: Floats) -> Floats:
        return np.ravel(self.model.predict(X))


def saved_model(study: Study, evaluation: Evaluation, *, keep_spectra: bool, n_jobs: int) -> SavedModel:
    """The evaluated model, on made-up centres if it has centres. Each fold's model is then rewritten likewise."""
    predictor = predictor_of(evaluation.model, study.spectra.wavelengths) or _ForeignPredictor((), evaluation.model)
    if not keep_spectra and shows_repeat_scan(member.chain for member in predictor.members):
        raise DataError(REPEAT_SCAN)
    if keep_spectra or not holds_centers(predictor):
        return SavedModel(predictor, evaluation)
    rows = study.rows
    task = study.task
    training = study.training

    def predict(model: Predictor, positions: Ints) -> Floats:
        return task.predictions_of(model, study.spectra.values[positions])

    with share(0, REFITTING_SHARE):
        compared = study.fold_predictors(evaluation, n_jobs)  # a saved project lacks them, so they may be fitted here
    sets = [*(training.subset(fit.fitted_on) for fit in study.holdouts.fits), training]
    with share(REFITTING_SHARE, 1):
        models = zip(steps([*compared, predictor]), sets, strict=True)
        *of_folds, predictor = (on_made_up_centers(model, fitted_on) for model, fitted_on in models)
    held_out = study.held_out_predictions(lambda number, X: task.predictions_of(of_folds[number], X))
    saved = replace(
        evaluation,
        fitted=predict(predictor, rows.train),
        held_out=held_out.pop(CV),
        test=predict(predictor, rows.test),
        across_batches=held_out,
    )
    return SavedModel(predictor, saved, task.figure(rows.train, evaluation.held_out))


def with_chains(study: Study, saved: SavedModel, chains: Mapping[Chain, Chain]) -> SavedModel:
    """The model with these stand-ins for its chains, and with what it then predicts."""
    members = saved.predictor.members
    if all(chains[member.chain] is member.chain for member in members):
        return saved
    predictor = replace(saved.predictor, members=tuple(on_blurred_chain(each, chains[each.chain]) for each in members))
    fitted, test = (
        study.task.predictions_of(predictor, study.spectra.values[rows]) for rows in (study.rows.train, study.rows.test)
    )
    return replace(saved, predictor=predictor, evaluation=replace(saved.evaluation, fitted=fitted, test=test))


def _cost_notes(study: Study, saved: float, compared: float | None) -> list[Note]:
    """Say so if keeping the spectra out of the model made its main figure clearly worse."""
    if compared is None:
        return []
    if study.plan.as_classes:
        return [made_up_centers_cost(saved, compared)] if saved < compared - ACCEPTED_LOSS else []
    return [privacy_is_costly(saved, compared)] if saved > (1 + ACCEPTED_COST) * compared else []


def record_of(study: Study, saved: SavedModel) -> Record:
    evaluation = saved.evaluation
    result = evaluation.result
    rows = study.rows
    name = name_of(evaluation.model)
    alone = kind_of_comparison(study)(study, {name: evaluation}, evaluation, (name,))
    row = alone.table.iloc[0]
    of_any_set = (key for key in row.index if key.startswith(("fit", CV, "test", NEW_BATCH, NEXT_BATCH)))
    figures = {key: float(row[key]) for key in of_any_set if not any(word in key for word in NOT_KEPT)}
    averaging = with_code(study.spectra.notes, averaged)
    batch = study.batching.noun if study.batching else None
    notes = [
        *([] if alone.recommended else [no_better_than_guessing(study.plan.as_classes, batch)]),
        *alone.repeat_scan_notes(),
        *study.notes,
        *alone.dominance_notes(lambda _: "this model"),
        *averaging,
        *(result.notes if result else ()),
    ]
    notes += _cost_notes(study, figures[f"cv_{study.task.error}"], saved.compared_figure)
    components = None
    if result and result.components:
        components = ComponentErrors(tuple(result.components.errors.tolist()), int(result.n_variables))
    return Record(
        method=name,
        title=result.title if result else name,
        preprocessing=row["preprocessing"] or "none",
        basis=result.basis.describe() if result and result.basis else "",
        summary=row["summary"],
        set_by_hand=row["set_by_hand"],
        bands=tuple(result.bands()) if result else (),
        training_rows=len(rows.train),
        training_groups=study.training.group_count,
        set_aside=len(result.set_aside) if result else 0,
        left_out=dict.fromkeys(study.plan.exclude, ""),
        components=components,
        averaged=bool(averaging),
        test_rows=len(rows.test),
        split=rows.description,
        groups=None if study.groups is None else str(study.groups),
        folds=rows.folds,
        random_state=study.random_state,
        figures={key: value if math.isfinite(value) else None for key, value in figures.items()},
        compared_cv_rmse=None if study.plan.as_classes else saved.compared_figure,
        notes=tuple(notes),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        versions=versions(),
        is_blurred=True,
        batches=batches_tried(study, evaluation),
    )


def batches_tried(study: Study, evaluation: Evaluation) -> BatchesTried | None:
    if study.batching is None:
        return None
    errors, ids = study.task.errors(study.rows.train, evaluation.predicted(NEW_BATCH)), study.independent_ids(NEW_BATCH)
    return BatchesTried(str(study.batching.by), study.batching.noun, len(set(ids)), freedom_of(errors, ids))


def fingerprints_of(study: Study, needed: Mask) -> Fingerprints:
    """Take fingerprints of both the scans and their means, whichever were fitted: a check may be given either."""
    training, prepared = study.training, study.prepared
    fitted = training.spectra()
    if len(prepared.spectra) < len(prepared.loaded):
        others = prepared.loaded.values[np.isin(prepared.row_of_scan, study.rows.train)]
    else:
        samples = training.sample_ids
        others = group_means(fitted, samples)[np.bincount(samples) > 1]
    return Fingerprints.of(fitted, needed).joined_by(others, needed)


def weights_of_chains(predictor: Predictor) -> dict[Chain, float]:
    weights: dict[Chain, float] = defaultdict(float)
    for member in predictor.members:
        weights[member.chain] += abs(float(member.weight))
    return weights
