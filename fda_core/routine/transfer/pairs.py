"""Pairing the standards' scans by id, and finding pairs that cannot be right."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.errors import DataError
from fda_core.calibration.domain import needed_points
from fda_core.io import match_ids
from fda_core.models.predictor import Predictor
from fda_core.notes import Note
from fda_core.notes import transfer as notes
from fda_core.notes.phrases import listed
from fda_core.preprocessing import Chain
from fda_core.routine.transfer.mix_ups import mixed_up
from fda_core.samples.grouping import group_new_spectra, with_order_kept
from fda_core.samples.groups import group_means, renumbered
from fda_core.spectra import Spectra

FEWEST_STANDARDS = 5  # samples; one can then be left out, and four remain to fit on
MOST_SCANS = 1000  # on either instrument
LEAST_LIKENESS = 0.5  # the correlation of the two sides, each less its mean; true pairs are far above it
GROSS = 8.0  # times the median: a difference this unlike the others' is a failed scan
MOST_GROSS_SHARE = 0.2


@dataclass(frozen=True)
class Pairing:
    """The `rows` of the new spectra that have a partner, the source's rows for each, and the sample of each."""

    rows: Ints
    partners: list[list[int]]
    group_ids: Ints
    notes: tuple[Note, ...]


def pair_by_id(source: Spectra, to: Spectra, groups: str | None) -> Pairing:
    """Ids are compared as when reference values are joined. The source's replicates count as one standard."""
    source_ids = source.samples.index.astype(str).tolist()
    new_ids = to.samples.index.astype(str).tolist()
    matches = [list(rows) for rows in match_ids([[name] for name in new_ids], source_ids)]
    rows = np.flatnonzero([bool(found) for found in matches])
    partners = [matches[row] for row in rows]
    paired = sorted({row for found in partners for row in found})
    if max(len(rows), len(paired)) > MOST_SCANS:
        raise DataError(f"A transfer takes at most {MOST_SCANS:,} scans from each instrument. Ten samples are usual.")
    samples = (
        group_new_spectra(with_order_kept(source, (), groups)[paired], groups).ids
        if paired
        else np.empty(0, dtype=np.int64)
    )
    group_ids = renumbered(samples[np.searchsorted(paired, [found[0] for found in partners])])
    count = len(np.unique(group_ids))
    if count < FEWEST_STANDARDS:
        raise DataError(
            f"A transfer needs at least {FEWEST_STANDARDS} different samples with the same id on both instruments, "
            f"but there are {count}. The source has {listed(source_ids, 3)}, and the new instrument "
            f"{listed(new_ids, 3)}. Give each standard one id in both files."
        )
    alone_in_source = np.delete(source_ids, paired).tolist()
    if len(alone_in_source) > len(paired):  # the source is a larger collection, such as the calibration set
        alone_in_source = []
    alone_in_new = [name for name, found in zip(new_ids, matches, strict=True) if not found]
    unpaired = (notes.standards_unpaired(alone_in_source, alone_in_new),) if alone_in_source or alone_in_new else ()
    return Pairing(rows, partners, group_ids, unpaired)


@dataclass(frozen=True)
class Standards:
    """Paired spectra (n, m) on the model's axis: each scan on the `new` instrument, and its sample on the `old`."""

    old: Floats
    new: Floats
    group_ids: Ints
    ids: pd.Index

    @property
    def count(self) -> int:
        return int(self.group_ids.max()) + 1

    @property
    def new_with_offset(self) -> Floats:
        return self.new + np.median(self.old - self.new, axis=0)

    def only(self, rows: Mask) -> Self:
        group_ids = renumbered(self.group_ids[rows])
        return replace(self, old=self.old[rows], new=self.new[rows], group_ids=group_ids, ids=self.ids[rows])

    def averaged(self) -> Self:
        """One mean for each sample."""
        first = np.unique(self.group_ids, return_index=True)[1]
        old, new = group_means(self.old, self.group_ids), group_means(self.new, self.group_ids)
        return replace(self, old=old, new=new, group_ids=np.arange(self.count), ids=self.ids[first])

    def treated(self, chain: Chain) -> tuple[Floats, Floats]:
        """Both sides after the chain, the new one with the median difference added."""
        return chain.apply(self.old), chain.apply(self.new_with_offset)


def require_true_pairs(standards: Standards, chain: Chain, predictor: Predictor) -> None:
    """Refuse standards whose spectra or predictions plainly pair up otherwise than their ids say."""
    samples = standards.averaged()
    on_old, on_new = (predictor.unbounded(side)[:, None] for side in (samples.old, samples.new_with_offset))
    used = needed_points([chain])
    mixed = mixed_up((samples.old[:, used], samples.new[:, used]), samples.treated(chain), (on_old, on_new))
    if mixed:
        likenesses = [f"{samples.ids[row]} is like the source's {samples.ids[other]}" for row, other in mixed.items()]
        remedy = "Correct their ids, or leave them out."
        if len(mixed) > samples.count / 2:  # transmittance against absorbance turns every likeness upside down
            remedy = "Check their ids, and that both files hold the same quantity, such as absorbance, or state theirs."
        raise DataError(f"Some standards seem to be mixed up: on the new instrument, {listed(likenesses, 3)}. {remedy}")


def _likeness(old: Floats, new: Floats) -> float:
    old, new = old - old.mean(axis=0), new - new.mean(axis=0)
    return float(np.sum(old * new) / (np.linalg.norm(old) * np.linalg.norm(new) or np.inf))


def require_same_samples(standards: Standards, chain: Chain, predictor: Predictor) -> None:
    """Scatter can hide the likeness of true pairs as measured, and noise after a derivative, so any view will do."""
    predictions = predictor.unbounded(standards.old), predictor.unbounded(standards.new_with_offset)
    views = [(standards.old, standards.new), standards.treated(chain), predictions]
    if not any(_likeness(*view) > LEAST_LIKENESS for view in views):
        raise DataError(
            "The standards differ from each other in one way on the source and in another on the new instrument, so "
            "they seem not to be the same samples. Check that equal ids mean the same sample, and that both files "
            "hold the same quantity."
        )


def failed_scans(standards: Standards, chain: Chain) -> Mask:
    """The few pairs whose difference is grossly unlike that of the others."""
    old, new = standards.treated(chain)
    differences = new - old
    sizes = np.linalg.norm(differences - np.median(differences, axis=0), axis=1)
    # The spread of the samples sets a floor, or rounding would count where the instruments agree exactly.
    usual = max(float(np.median(sizes)), float(np.median(np.linalg.norm(old - old.mean(axis=0), axis=1))) / GROSS**2)
    failed = sizes > GROSS * usual
    if failed.mean() > MOST_GROSS_SHARE:
        return np.zeros(len(failed), dtype=bool)
    return failed
