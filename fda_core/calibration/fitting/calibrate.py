"""Making a calibration."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.base import BaseEstimator

from fda_core._base.arrays import Floats, Ints
from fda_core._base.compute import one_blas_thread
from fda_core._base.errors import DataError
from fda_core._base.progress import Progress, reporting, share
from fda_core.calibration.blurring import blurring_weights, weighted_mean
from fda_core.calibration.classes import NONE_OF_THESE, ClassCalibration
from fda_core.calibration.domain import MAX_ROWS, Domain, Region, fit_domain
from fda_core.calibration.fitting.batch_errors import for_new_batch
from fda_core.calibration.fitting.saved_model import (
    SavedModel,
    fingerprints_of,
    record_of,
    saved_model,
    weights_of_chains,
    with_chains,
)
from fda_core.calibration.intervals import Intervals
from fda_core.calibration.number import Calibration
from fda_core.calibration.record import Record
from fda_core.comparison.pretreated import chain_before
from fda_core.comparison.rows import samples_by_class
from fda_core.comparison.study import Study
from fda_core.models.instrument import Instrument
from fda_core.models.predictor import ClassPredictor
from fda_core.notes import with_code
from fda_core.notes.calibration import privacy_is_costly
from fda_core.notes.classes import made_up_centers_cost
from fda_core.preprocessing import Chain, Preprocess
from fda_core.samples.groups import group_means, renumbered, subsample
from fda_core.samples.labels import plain_label

JUDGING_SHARE = 0.8  # of the time, for the progress bar
REWRITTEN_AT = 0.95  # on the progress bar; the rest goes to the intervals and the domain
LEEWAY = 1.5  # on the limits for outliers, since "none of these" withholds the answer and does not only flag it


def warn_of_cost(*records: Record) -> None:
    """Warn the caller of a public function, if keeping the spectra out of the model cost more than is accepted."""
    for note in with_code(
        [each for record in records for each in record.notes], privacy_is_costly, made_up_centers_cost
    ):
        warnings.warn(str(note), stacklevel=3)


def calibrate_in(
    study: Study,
    method: str | BaseEstimator = "auto",
    preprocess: Preprocess | None = None,
    *,
    keep_spectra: bool = False,
    warn: bool = True,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> Calibration | ClassCalibration:
    """Make a calibration on a study's calibration set. A method that the study has compared is not fitted again.

    Parameters
    ----------
    study : Study
    method : str or estimator
        A name that was compared on this study stands for the method as it was compared.
    preprocess : str, step or list of them, optional
        For any method without steps of its own. By default, that of the comparison, or else "auto".
    keep_spectra : bool
        As in `Recipe`.
    warn : bool
        Warn if keeping the spectra out of the model raises RMSECV by more than 3%. The record's notes say so too.
    n_jobs, progress
        As in `compare`.

    Returns
    -------
    Calibration, or ClassCalibration for a target of classes

    Examples
    --------
    >>> from fda_core import compare, load_example
    >>> result = compare(load_example("tecator"), "fat", ["plsr"], "msc")
    >>> calibrate_in(result.study, result.recommended).record.preprocessing
    'MSC'
    """
    with reporting(progress), one_blas_thread():
        with share(0, JUDGING_SHARE):
            evaluation = study.evaluate(method, preprocess, n_jobs=n_jobs)
        with share(JUDGING_SHARE, REWRITTEN_AT, "keeping the spectra out of the model"):
            saved = saved_model(study, evaluation, keep_spectra=keep_spectra, n_jobs=n_jobs)
        with share(REWRITTEN_AT, 1, "the limits of the domain"):
            calibration = (_class_calibration if study.plan.as_classes else _number_calibration)(study, saved)
    if warn:
        warn_of_cost(calibration.record)
    return calibration


def _number_calibration(study: Study, saved: SavedModel) -> Calibration:
    training = study.training
    axis = study.spectra.wavelengths
    rows = subsample(training.group_ids, MAX_ROWS, study.random_state)
    X = training.spectra(rows)
    group_ids = training.group_ids[rows]
    predictor = saved.predictor
    errors = (saved.evaluation.predicted(study.main_part) - training.y)[rows]
    if instrument := Instrument.of(predictor):  # its intervals and domain must allow for the sensor's noise
        noisy = instrument.with_noise(X, study.random_state)
        errors += predictor.predict(noisy) - predictor.predict(X)
        X = noisy
    chains = weights_of_chains(predictor) or {chain_before(saved.evaluation.model) or Chain.restored(axis, []): 1.0}
    domain, distances, mean_spectrum, blurred = fit_domain(chains, X, group_ids, study.main_fold[rows])
    saved = with_chains(study, saved, blurred)
    if saved.predictor is not predictor:
        errors += saved.predictor.predict(X) - predictor.predict(X)
    result = saved.evaluation.result
    fitted_on = training.without(result.set_aside) if result else training
    record = record_of(study, saved)
    voters = np.arange(len(rows)) if study.holdouts.has_batches_as_groups else group_ids
    intervals = Intervals.of(errors, training.y[rows], distances, voters)
    return Calibration(
        target=str(study.target),
        target_range=(float(fitted_on.y.min()), float(fitted_on.y.max())),
        wavelengths=axis,
        unit=study.spectra.unit,
        quantity=study.spectra.quantity,
        mean_spectrum=mean_spectrum,
        record=record,
        predictor=saved.predictor,
        domain=domain,
        intervals=for_new_batch(intervals, record.batches.freedom) if record.batches else intervals,
        fingerprints=fingerprints_of(study, domain.needed_points),
    )


def _class_calibration(study: Study, saved: SavedModel) -> ClassCalibration:
    predictor = saved.predictor
    if not isinstance(predictor, ClassPredictor):
        raise DataError("Only FDA Core's own classifiers can be kept. Use 'plsda', 'bands' or 'auto'.")
    if NONE_OF_THESE in map(plain_label, predictor.classes):
        raise DataError(
            f"A class is named {NONE_OF_THESE!r}, which is the answer for a spectrum of no class. Rename it."
        )
    training = study.training
    all_codes = np.unique(training.y, return_inverse=True)[1]
    rows = subsample(all_codes, MAX_ROWS, study.random_state)  # every class gives a row in turn
    X, codes, group_ids = training.spectra(rows), all_codes[rows], training.group_ids[rows]
    samples = samples_by_class(codes, group_ids, len(predictor.classes))

    def within_classes(treated: Floats) -> Floats:
        """A new sample lies further from its class's mean than those that made the mean."""
        stretch = np.sqrt((samples + 1) / np.maximum(samples - 1, 1))[codes, None]
        return (treated - group_means(treated, codes)[codes]) * stretch + treated.mean(axis=0)

    shared, distances, mean_spectrum, blurred = fit_domain(
        weights_of_chains(predictor), X, group_ids, study.main_fold[rows], adjust=within_classes
    )
    saved = with_chains(study, saved, blurred)
    of_classes = [codes == code for code in range(len(samples))]
    return ClassCalibration(
        target=str(study.target),
        wavelengths=study.spectra.wavelengths,
        unit=study.spectra.unit,
        quantity=study.spectra.quantity,
        mean_spectrum=mean_spectrum,
        record=record_of(study, saved),
        fingerprints=fingerprints_of(study, shared.needed_points),
        predictor=replace(predictor, members=saved.predictor.members),
        domains=tuple(_domain_of(shared, X[own], group_ids[own], distances[own]) for own in of_classes),
        compared_accuracy=saved.compared_figure,
    )


def _domain_of(shared: Domain, X: Floats, group_ids: Ints, held_out: Floats) -> Domain:
    """The spread within all classes, around the mean of this one. A class that varies more gets wider limits."""

    samples = renumbered(group_ids)
    weights = blurring_weights(X[:, shared.needed_points], samples, np.ones(len(X), dtype=bool))
    weights /= np.bincount(samples)[samples]  # a mean of the scans would lie close to a sample that has most of them

    def around_class(region: Region, distances: Floats | None = None) -> Region:
        subspaces = (replace(each, mean=weighted_mean(each.chain.apply(X), weights)) for each in region.subspaces)
        moved = replace(region, subspaces=tuple(subspaces))
        typical = np.median(moved.measure(X)[0] if distances is None else distances, axis=0)
        return replace(moved, limits=region.limits * np.maximum(typical, LEEWAY))

    return Domain(around_class(shared.treated, held_out), shared.measured and around_class(shared.measured))
