"""Updating a project: adding samples, and setting the old calibration beside the new one."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.checks import whole_rows
from fda_core._base.errors import DataError, PointError
from fda_core._base.keys import key_of
from fda_core._base.scaling import rms
from fda_core.calibration.alignment import Alignment, conversion_to
from fda_core.calibration.number import Calibration
from fda_core.calibration.several import Calibrations
from fda_core.comparison.differences import paired_ratio
from fda_core.comparison.plan import RowPlan, prepare
from fda_core.comparison.rows import held_out_rows, strata
from fda_core.comparison.splits import SPLIT_COLUMN, Split, sides_of
from fda_core.comparison.study import Study
from fda_core.notes import Note
from fda_core.notes import update as notes
from fda_core.notes.phrases import listed, quoted
from fda_core.preprocessing.chain import points_needed
from fda_core.project.recipe import Recipe
from fda_core.project.runs import Made, Result
from fda_core.project.studies import Studies
from fda_core.samples.averaging import value_conflicts
from fda_core.samples.batches import batch_spectra, column_and_period
from fda_core.samples.columns import reference_column, target_values
from fda_core.samples.grouping import group_spectra
from fda_core.samples.groups import copy_labels, renumbered
from fda_core.samples.names import known_names
from fda_core.samples.runs import scans_in
from fda_core.samples.spellings import one_below_the_other, renamed
from fda_core.spectra import Spectra
from fda_core.spectra.spectra import require_spectra

ROUND_COLUMN = "came with"  # "the first samples", "addition 1", and so on
FIRST_ROUND = "the first samples"
EARLIER_SPLIT = "split in file"
SAME_SAMPLE = 0.25  # of the target's standard deviation: repeated reference analyses differ by less
MOST = 0.5
FEWEST_TO_SPLIT = 8  # new samples; fewer all go into the calibration set
ALL = "all"
Age: TypeAlias = Literal["old", "new"]


@dataclass(frozen=True)
class Addition:
    spectra: Spectra
    recipe: Recipe
    label: str  # such as "addition 1"


def _on_same_axis(old: Spectra, new: Spectra, recipe: Recipe) -> tuple[Floats, list[Note]]:
    """Where the new spectra have missing points, only those that the recipe uses are taken."""
    used = points_needed(recipe.preprocess, old.wavelengths)
    whole = old.values[np.ix_(whole_rows(old.values[:, used]), used)]
    conversion = conversion_to(old.quantity, new, old.wavelengths[used], whole.mean(axis=0))
    taken = used | whole_rows(new.values).all()
    alignment = Alignment(new, old.wavelengths, old.unit, taken, conversion)
    try:
        return np.where(taken, alignment.apply(new.values), np.nan), alignment.notes
    except PointError as error:
        raise error.naming(new.samples.index[error.row]) from None


def _with_target_names(new: Spectra, targets: tuple[str, ...], *, as_classes: bool) -> pd.DataFrame:
    """The new table, with its reference values under the project's headings."""
    found = {target: target if target in new.samples else reference_column(new, target) for target in targets}
    names = {column: target for target, column in found.items() if column is not None}
    if not names:
        raise DataError(
            f"The new samples have no reference values for {quoted(targets)}. Add a column that is named as its target."
        )
    values = {target: target_values(new, column) for column, target in names.items() if new.samples[column].count()}
    if not values:
        raise DataError(f"The new samples have no value of {quoted(targets)}. Fill in their reference values.")
    if as_classes:  # as numbers, the codes 1.1 and 1.10 would be one
        return renamed(new.samples, names)
    return new.samples.drop(columns=list(names)).assign(**{str(target): y for target, y in values.items()})


def _differs(old: pd.Series, new: pd.Series) -> Mask:
    """Which `new` reference values are plainly not the `old` one under the same name in the index."""
    old = pd.to_numeric(old, errors="coerce")
    known = old.groupby(level=0).mean().reindex(new.index).to_numpy(dtype=float)
    return np.abs(known - new.to_numpy(dtype=float)) > SAME_SAMPLE * old.std()


def _ids_apart(old: pd.DataFrame, new: pd.DataFrame, targets: tuple[str, ...], label: str) -> pd.Index:
    """An id of the project means that sample, unless the new ids only count rows."""
    ids = new.index.astype(str)
    old_ids = old.index.astype(str)
    if not ids.isin(old_ids).any():
        return ids
    if ids.tolist() in ([str(row + start) for row in range(len(ids))] for start in (0, 1)):
        return f"{label}, " + ids
    for target in filter(new.columns.__contains__, targets):
        differs = _differs(old[target].set_axis(old_ids), new[target].set_axis(ids))
        if differs.any():
            raise DataError(
                f"The project already has the ids {listed(ids[differs].unique(), 5)}, with other values of "
                f"{target!r}. If the new ones are other samples, give them other ids."
            )
    return ids


def _require_own_groups(both: Spectra, is_new: Mask, plan: RowPlan) -> None:
    """Where the groups mark replicates, a name that is used again would make one sample of two."""
    labels = group_spectra(both, plan.targets, plan.groups).labels
    if labels is None:
        return
    for target in plan.targets:
        values = pd.Series(target_values(both, target), labels)
        old, new = values[~is_new], values[is_new]
        if scans_in(plan.groups) and value_conflicts(
            values.rename(target), np.where(is_new, renumbered(labels), -1 - np.arange(len(both)))
        ):
            raise DataError(
                f"The project takes {plan.groups} for one sample, but among the new rows those differ in {target!r}. "
                "Give each new sample as many scans, or mark all the samples in a column."
            )
        are_replicates = old.index.duplicated(keep=False).mean() > MOST and not _differs(old, old).any()
        if (plan.average or are_replicates) and (differs := _differs(old, new)).any():
            raise DataError(
                f"The project knows replicates by {plan.groups!r}, and already has "
                f"{listed(new.index[differs].unique().astype(str), 5)} there, with other values of {target!r}. If the "
                "new ones are other samples, give them other names."
            )


def _sides_in(column: pd.Series) -> np.ndarray:
    """Each cell as "train", "test" or None. New samples may all be for validation."""
    for_training, for_testing = sides_of(column, needs_training=False)
    sides = np.full(len(column), None)
    sides[for_training] = "train"
    sides[for_testing] = "test"
    return sides


def _old_sides(old: Spectra, plan: RowPlan) -> np.ndarray:
    """Each spectrum's side: "train", "test", or None where a split column names neither."""
    if (column := plan.split_column(old)) is not None:
        return _sides_in(old.samples[column])
    prepared = prepare(old, plan)
    test = held_out_rows(prepared, plan)
    return np.where(np.isin(prepared.row_of_scan, test), "test", "train").astype(object)


def _new_sides(both: Spectra, sides: np.ndarray, is_new: Mask, recipe: Recipe, plan: RowPlan) -> np.ndarray:
    """Fill in the `sides` of new spectra that have none. They follow their group, or else a random split."""
    other_uses = SPLIT_COLUMN, ROUND_COLUMN
    group_ids = group_spectra(both, plan.targets, recipe.groups, held_out=sides == "test", other_uses=other_uses).ids
    of_group = pd.Series(sides).groupby(group_ids).transform("first").to_numpy(dtype=object)
    sides = np.where(is_new & pd.isna(sides), of_group, sides)
    is_open = is_new & pd.isna(sides)
    sides[is_open] = "train"
    values = np.column_stack([target_values(both, target) for target in plan.targets])
    rows = np.flatnonzero(is_open & ~np.isnan(values).all(axis=1))
    if len(np.unique(group_ids[rows])) >= FEWEST_TO_SPLIT:
        share = plan.split.test_share if isinstance(plan.split, Split) else Split.test_share
        split = Split(test_share=share, random_state=plan.random_state)
        X = both.values[rows]
        sides[rows[split.test_rows(X[:, whole_rows(X.T)], strata(values)[rows], group_ids[rows])]] = "test"
    return sides


def _with_batches_kept(both: Spectra, is_new: Mask, recipe: Recipe, plan: RowPlan) -> tuple[Recipe, list[Note]]:
    """Write the batches into the recipe, since with more samples another column or period could seem evident."""
    column, _ = column_and_period(plan.batches, both.samples.columns)
    if column is None:
        return recipe, []
    batching = batch_spectra(both, plan.batches)  # refuses dates that cannot be read with the earlier ones
    lacking = int(both.samples[column][is_new].isna().sum())
    found = [notes.added_without_batch(lacking, column, plan.next_batch)] if lacking else []
    if plan.next_batch and not lacking and not (batching and batching.is_ordered):
        raise DataError(
            f"Each batch is predicted from the earlier ones, but the new entries in {column!r} have no place in their "
            "order. Number them as the earlier ones are."
        )
    return recipe.changed(batches=plan.batches, next_batch=plan.next_batch and not lacking), found


def with_added(old: Spectra, new: Spectra, recipe: Recipe, plan: RowPlan) -> Addition:
    """The work of `Project.with_added`. `plan` is the `recipe`'s, filled in for the `old` spectra."""
    require_spectra(new)
    if not plan.targets:
        raise DataError("This project has nothing to predict yet. Load all the spectra together instead.")
    values, found = _on_same_axis(old, new, recipe)
    is_copy = copy_labels(np.vstack([old.values, values]))[len(old) :] < len(old)
    if is_copy.all():
        raise DataError("All these spectra are in the project already. Give new ones.")
    if is_copy.any():
        found.append(notes.already_there(new.samples.index[is_copy].astype(str).tolist()))
    new = new[~is_copy]
    earlier = old.samples.copy()
    if ROUND_COLUMN not in earlier:
        earlier[ROUND_COLUMN] = FIRST_ROUND
    label = f"addition {earlier[ROUND_COLUMN].nunique()}"
    added = _with_target_names(new, plan.targets, as_classes=plan.as_classes).assign(**{ROUND_COLUMN: label})
    added.index = _ids_apart(earlier, added, plan.targets, label)
    if plan.groups in earlier and plan.groups not in added:
        raise DataError(
            f"The project keeps spectra together by the column {plan.groups!r}, which the new samples lack. Add it, "
            "so that their replicates stay together too."
        )

    given = _sides_in(added[SPLIT_COLUMN]) if SPLIT_COLUMN in added else np.full(len(added), None)
    sides = np.r_[_old_sides(old, plan), given]
    if SPLIT_COLUMN in earlier and plan.split != SPLIT_COLUMN:
        earlier = earlier.rename(columns={SPLIT_COLUMN: EARLIER_SPLIT})
    earlier.index = earlier.index.astype(str)
    samples = one_below_the_other([earlier, added]).rename_axis(old.samples.index.name).assign(**{SPLIT_COLUMN: sides})
    both = old.replace(values=np.vstack([old.values, values[~is_copy]]), samples=samples)
    is_new = np.arange(len(both)) >= len(old)
    _require_own_groups(both, is_new, plan)
    sides = _new_sides(both, sides, is_new, recipe, plan)
    found.append(notes.added(len(added), int((sides[is_new] == "test").sum())))
    recipe, on_batches = _with_batches_kept(both, is_new, recipe, plan)
    both = both.replace(samples=samples.assign(**{SPLIT_COLUMN: sides}), notes=(*old.notes, *found, *on_batches))
    target = recipe.target if recipe.targets else plan.targets[0]
    return Addition(both, recipe.changed(target=target, split=SPLIT_COLUMN), label)


def were_samples_only_added(source: Made, studies: Studies, recipe: Recipe) -> bool:
    """Say whether there are more spectra than `source` was made on, while its own and all its choices are the same."""
    if not isinstance(source, Result) or len(studies.spectra) <= len(source.study.prepared.loaded):
        return False
    run = source.run.under(recipe)
    try:
        key = run.key(studies)
        return key.run == source.key.run and studies.once(
            ["begins with", source.key, key], lambda: _begins_with(studies.spectra, run.rows_recipe, source.study)
        )
    except DataError:  # a recipe that cannot run gives no result at all
        return False


def _begins_with(spectra: Spectra, recipe: Recipe, study: Study) -> bool:
    """Say whether the first of these spectra are those of the study, and the recipe divides them as it did."""
    then = study.prepared.loaded
    first = spectra[: len(then)]
    names = known_names(first)
    target, plan, _ = Studies(first).plan(recipe.changed(exclude=[each for each in recipe.excluded if each in names]))
    # Adding samples writes the split into a column, so it is compared by the side of each spectrum.
    return (
        (target, replace(plan, split=study.plan.split)) == (study.target, study.plan)
        and _content(first, plan) == _content(then, study.plan)
        and np.array_equal(_old_sides(first, plan), _old_sides(then, study.plan))
    )


def _content(spectra: Spectra, plan: RowPlan) -> object:
    """Give what a fit reads. Adding samples may turn ids into text, and whole numbers into fractions."""
    samples = spectra.samples
    columns = [samples[name].astype(object) for name in (*plan.targets, plan.groups) if name in samples]
    cells = [column.where(column.notna(), None).tolist() for column in columns]
    ids = samples.index.astype(str).tolist()
    return key_of([spectra.values, spectra.wavelengths, spectra.unit, spectra.quantity]), ids, cells


@dataclass(frozen=True, eq=False)
class SideBySide:
    """Two calibrations on the validation rows that neither was fitted on. `Project.side_by_side` makes one.

    Attributes
    ----------
    table : DataFrame
        By target and set of `samples`: all, and those of each addition. It has their `count`, the `old_` and `new_`
        `rmsep`, `bias` and `in_domain`, and the `ratio` of new to old with its 95% interval and a `verdict`.
    predictions : DataFrame
        One row a target and spectrum: target, sample, samples, reference, old and new.
    keep : "old" or "new"
        The one that is clearly better. Where neither is, the new one if it was fitted on more samples.
    advice : Note
        That in a sentence, with its reason.
    notes : tuple of Note
    """

    table: pd.DataFrame
    predictions: pd.DataFrame
    keep: Age
    advice: Note
    notes: tuple[Note, ...]


def unseen_rows(study: Study, *calibrations: Calibration) -> tuple[Ints, int]:
    """Give the validation rows whose samples no calibration was fitted on, and count the others. There must be some."""
    rows = np.setdiff1d(study.rows.test, study.rows.excluded)
    if not len(rows):
        raise DataError(
            f"There is no validation set for {study.target!r} to set the two calibrations side by side on. Choose "
            "one, or add at least 8 samples."
        )
    seen = np.any([each.was_fitted_on(study.spectra[rows]) for each in calibrations], axis=0)
    seen = np.isin(study.rows.group_ids[rows], study.rows.group_ids[rows[seen]])
    if seen.all():
        raise DataError(
            f"For {study.target!r}, every spectrum of the validation set took part in making one of the two "
            "calibrations, so old and new cannot be compared. Add at least 8 samples at once, or mark some new ones "
            "as test in a column 'split'."
        )
    return rows[~seen], int(seen.sum())


def _predictions(study: Study, old: Calibration, new: Calibration) -> tuple[pd.DataFrame, list[Note]]:
    rows, seen = unseen_rows(study, old, new)
    found = [notes.fitted_on_validation_rows(study.target, seen)] if seen else []
    if old.fingerprints is None or new.fingerprints is None:
        found.append(notes.unknown_fitted_rows(study.target))
    if old.transfer or new.transfer:
        found.append(notes.made_for_other_instrument(study.target))
    spectra = study.spectra[rows]
    columns = {
        "target": study.target,
        "sample": spectra.samples.index.astype(str),
        "samples": spectra.samples[ROUND_COLUMN].to_numpy() if ROUND_COLUMN in spectra.samples else ALL,
        "group": study.rows.group_ids[rows],
        "reference": study.task.y[rows],
    }
    for age, calibration in ("old", old), ("new", new):
        table = calibration.predict(spectra, warn=False)
        columns |= {age: table["prediction"].to_numpy(), f"{age}_in_domain": table["in_domain"].to_numpy()}
    return pd.DataFrame(columns), found


def _figures(predictions: pd.DataFrame, random_state: int) -> dict[str, object]:
    errors: dict[str, Floats] = {
        age: (predictions[age] - predictions["reference"]).to_numpy() for age in ("old", "new")
    }
    figures: dict[str, object] = {"count": len(predictions)}
    for age, own in errors.items():
        in_domain = predictions[f"{age}_in_domain"].mean()
        figures |= {f"{age}_rmsep": rms(own), f"{age}_bias": own.mean(), f"{age}_in_domain": in_domain}
    ratio = paired_ratio(errors["new"], errors["old"], predictions["group"].to_numpy(), random_state)
    return figures | {"ratio": ratio.value, "ratio_low": ratio.low, "ratio_high": ratio.high, "verdict": ratio.verdict}


def which_to_keep(table: pd.DataFrame, has_more_samples: bool) -> tuple[Age, str, list[str]]:
    """Give the one to keep, the reason, and the targets or samples that it holds for, unless that is all of them."""
    verdicts = table["verdict"]
    overall = verdicts.groupby("target", sort=False).first()
    decisive: dict[str, Age] = {"worse": "old", "better": "new"}
    for verdict, keep in decisive.items():
        if targets := overall.index[overall == verdict].tolist():
            return keep, verdict, targets if len(targets) < len(overall) else []
    for verdict, keep in decisive.items():
        if parts := verdicts.index[verdicts == verdict].tolist():
            return keep, verdict, [f"{target} in {part}" if len(overall) > 1 else part for target, part in parts]
    if (overall == "too few to tell").all():
        return "old", "too few", []
    return ("new", "more samples", []) if has_more_samples else ("old", "no gain", [])


def _advice(table: pd.DataFrame, old: Calibrations, new: Calibrations) -> tuple[Age, Note]:
    targets = table.index.unique("target")
    gained = sum(new[each].record.training_groups - old[each].record.training_groups for each in targets)
    keep, reason, where = which_to_keep(table, has_more_samples=gained > 0)
    display, figures = new[targets[0]].display, table.iloc[0]
    errors = [display.with_unit(display.error(figures[name])) for name in ("new_rmsep", "old_rmsep")]
    return keep, notes.which_to_keep(keep, reason, where, errors if len(targets) == 1 else [], figures["count"])


def side_by_side(studies: list[Study], old: Calibrations, new: Calibrations) -> SideBySide:
    """Compare the errors of an old and a new calibration, for each study whose target both predict."""
    shared = [study for study in studies if study.target in old and study.target in new]
    if not shared:
        raise DataError("The two calibrations and the project have no target in common. Choose others.")
    rows = {}
    parts = []
    found: list[Note] = []
    for study in shared:
        predictions, own_notes = _predictions(study, old[study.target], new[study.target])
        by_round = dict(iter(predictions.groupby("samples", sort=False)))
        for name, part in (by_round if len(by_round) == 1 else {ALL: predictions} | by_round).items():
            rows[study.target, name] = _figures(part, study.random_state)
        parts.append(predictions.drop(columns="group"))
        found += own_notes
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["target", "samples"])
    return SideBySide(table, pd.concat(parts, ignore_index=True), *_advice(table, old, new), tuple(found))
