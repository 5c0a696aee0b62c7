"""Learning one class from its genuine spectra."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from fda_core._base.arrays import Ints
from fda_core._base.checks import require_count
from fda_core._base.compute import one_blas_thread
from fda_core._base.errors import DataError, PointError
from fda_core.calibration.domain import GROSS_DEVIATIONS, MAX_ROWS, fit_domain
from fda_core.calibration.fingerprints import Fingerprints
from fda_core.calibration.fitting.batch_errors import freedom_of
from fda_core.calibration.identity import STRETCHES, Identity, shares_of, t2_and_q
from fda_core.calibration.leaks import REPEAT_SCAN, shows_repeat_scan
from fda_core.calibration.record import BatchesTried, Record, versions
from fda_core.comparison.holdouts import SMALLEST_SHARE_LEFT
from fda_core.notes import with_code
from fda_core.notes.classes import odd_genuine_samples
from fda_core.notes.phrases import counted
from fda_core.notes.rows import averaged
from fda_core.preprocessing import Chain, Preprocess, candidate_steps, for_quantity, with_pretreatment
from fda_core.preprocessing.step import Step
from fda_core.samples.batches import Batching
from fda_core.samples.groups import number_groups, renumbered, subsample
from fda_core.spectra import Spectra
from fda_core.spectra.distances import limits_of
from fda_core.spectra.quantity import Quantity

FEWEST_GENUINE = 5  # samples
# With the first or last quarter of a class held out, runs accept 93% of it and random folds 84%. The price is that
# they reject 72% of other classes, in place of 80%.
FOLDS = 5  # of whole batches, or else runs of neighbouring samples, so that the limit allows for drift
FEWEST_POINTS = 5  # in a stretch of the axis; the log of fewer squares is mostly chance

USUAL_STEPS = "snv+d1"  # what "auto" stands for: with one class, there is no error to choose by


def identity_steps(preprocess: Preprocess, quantity: Quantity | None) -> list[Step]:
    """Give the steps that an identity takes for this choice of preprocessing."""
    fixed, *others = candidate_steps(for_quantity(preprocess, quantity))
    return with_pretreatment(fixed, USUAL_STEPS) if others else fixed


def batches_to_hold_out(batching: Batching, group_ids: Ints) -> Batching | None:
    """Put all scans of a sample in the batch of its first. Give None if a fold would leave too few to learn from."""
    ids = batching.ids[np.unique(group_ids, return_index=True)[1]][group_ids]
    if not batching.is_ordered:  # by name, so that the order of the rows has no say in the folds
        names = sorted(batching.names)
        ids = np.array([names.index(name) for name in batching.names])[ids]
        batching = replace(batching, names=tuple(names))
    # All look far from a model of few, and the limit would let impostors in.
    enough = max(FEWEST_GENUINE, SMALLEST_SHARE_LEFT * (group_ids.max() + 1))
    return replace(batching, ids=ids) if _fewest_left(_folds_of(ids), group_ids) >= enough else None


def _folds_of(ids: Ints) -> Ints:
    """Deal batches or samples into folds, each with its neighbours."""
    ranks = np.unique(ids, return_inverse=True)[1]
    return ranks * min(FOLDS, ranks.max() + 1) // (ranks.max() + 1)


def _fewest_left(fold: Ints, group_ids: Ints) -> int:
    """Count the samples that are left without the largest fold."""
    return min(len(np.unique(group_ids[fold != number])) for number in np.unique(fold))


@one_blas_thread()
def identity_of(
    spectra: Spectra,
    labels: np.ndarray | None,
    batching: Batching | None,
    preprocess: Preprocess,
    n_components: int | None,
    random_state: int,
) -> Identity:
    """Learn these genuine spectra, whose replicates have equal `labels`. `batching` is from `batches_to_hold_out`."""
    all_group_ids = number_groups(spectra.values, labels)
    count = len(np.unique(all_group_ids))
    if count < FEWEST_GENUINE:
        raise DataError(
            f"An identity needs {FEWEST_GENUINE} different genuine samples, and better 20, but there are {count}. "
            "Replicates count once. Add samples."
        )
    rows = subsample(all_group_ids, MAX_ROWS, random_state)
    X = spectra.values[rows]
    group_ids = renumbered(all_group_ids[rows])
    fold = _folds_of(batching.ids[rows] if batching else group_ids)
    if n_components is not None:
        most = _fewest_left(fold, group_ids) - 2 if batching else count - 3
        require_count("The number of components", n_components, 1, min(most, len(spectra.wavelengths) - 1))
    steps = identity_steps(preprocess, spectra.quantity)
    try:
        chain = Chain(steps, wavelengths=spectra.wavelengths).fit(spectra.values)
    except PointError as error:
        raise error.naming(spectra.samples.index[error.row]) from None
    if shows_repeat_scan([chain]):
        raise DataError(REPEAT_SCAN)

    stretches = int(np.clip(len(chain.wavelengths_) // FEWEST_POINTS, 1, STRETCHES))
    domain, distances, mean_spectrum, _ = fit_domain(
        {chain: 1.0}, X, group_ids, fold, components=n_components, stretches=stretches
    )
    (subspace,) = domain.treated.subspaces
    held_out = t2_and_q(distances, subspace)
    combined = held_out @ shares_of(held_out)
    is_odd = combined > limits_of(combined, GROSS_DEVIATIONS)
    odd = spectra.samples.index[rows[is_odd]].astype(str).unique().tolist()
    batches = None
    if batching:
        ids = batching.ids[rows]
        batches = BatchesTried(batching.by, batching.noun, len(set(ids)), freedom_of(np.sqrt(combined), ids))
    record = Record(
        method="identity",
        title="Identity (SIMCA)",
        preprocessing=chain.describe(),
        basis="",
        summary=counted(len(subspace.loadings), "component"),
        set_by_hand="" if n_components is None else f"n_components={n_components}",
        bands=(),
        training_rows=len(spectra),
        training_groups=count,
        set_aside=int(is_odd.sum()),
        left_out={},
        components=None,
        averaged=bool(with_code(spectra.notes, averaged)),
        test_rows=0,
        split="none",
        groups=None,
        folds=int(fold.max()) + 1,
        random_state=random_state,
        figures={},
        compared_cv_rmse=None,
        notes=(odd_genuine_samples(odd),) if odd else (),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        versions=versions(),
        is_blurred=True,
        batches=batches,
    )
    return Identity(
        target="",
        wavelengths=spectra.wavelengths,
        unit=spectra.unit,
        quantity=spectra.quantity,
        mean_spectrum=mean_spectrum,
        record=record,
        fingerprints=Fingerprints.of(spectra.values, domain.needed_points),
        genuine="genuine",
        subspace=subspace,
        held_out=held_out[~is_odd],
        samples=len(np.unique(group_ids[~is_odd])),
    )
