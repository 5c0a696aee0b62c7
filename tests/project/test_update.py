import numpy as np
import pandas as pd
import pytest

from fda_core import DataError, NamedBytes, Project, Recipe, load_example, load_project, simulate
from fda_core._base.scaling import rms
from fda_core.project.update import which_to_keep

MEAT = load_example("tecator")
MEAT = MEAT.replace(samples=MEAT.samples[["fat", "water"]])[np.unique(MEAT.values, axis=0, return_index=True)[1]]
LEAN = MEAT[MEAT.samples["fat"] < 20]
FATTY = MEAT[MEAT.samples["fat"] >= 20]


def fitted(target="fat", **choices):
    project = Project(LEAN, Recipe(target, ["plsr"], "snv", **{"fit_on": "training"} | choices))
    project.calibrate("plsr")
    return project, next(iter(project.calibrations))


def ids(project, rows):
    return set(project.study.names(rows))


def with_table(spectra, samples):
    return spectra.replace(samples=samples)


@pytest.mark.parametrize("split", [None, "kennard-stone", "last"])
def test_earlier_samples_keep_their_sides_and_a_quarter_of_the_new_ones_validate(split):
    project, _ = fitted(split=split, exclude=[LEAN.samples.index[0]])
    updated = project.with_added(FATTY)
    new_ids = set(FATTY.samples.index.astype(str))
    for side in "train", "test":
        before, after = (ids(each, getattr(each.study.rows, side)) for each in (project, updated))
        assert after - new_ids == before
    assert len(after & new_ids) == round(len(FATTY) / 4)
    assert len(project.spectra) == len(LEAN)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "choices"),
    [("fat", {}), ("fat", {"fit_on": "all"}), (["fat", "water"], {"split": "last", "exclude": LEAN.samples.index[:1]})],
)
def test_added_samples_leave_a_calibration_current(target, choices):
    project, name = fitted(target, **choices)
    updated = project.with_added(FATTY[:20]).with_added(FATTY[20:])
    updated.edit(exclude=[*updated.recipe.excluded, FATTY.samples.index[0]])
    for each in updated, load_project(NamedBytes("a.fdaproj", updated.to_bytes())):
        assert each.is_current(each.library[name])
        assert not any(map(each.is_current, each.library[name].sources))  # fitting again gives another


@pytest.mark.slow
def test_any_change_to_its_own_samples_or_choices_still_makes_it_out_of_date():
    project, name = fitted()
    updated = project.with_added(FATTY)
    entry, spectra = updated.library[name], updated.spectra
    for change in {"preprocess": "d1"}, {"exclude": LEAN.samples.index[:1]}, {"folds": 3}, {"split": "last"}:
        assert not updated.is_current(entry, updated.recipe.changed(**change)), change
    is_first = np.arange(len(spectra)) == 0
    for changed in (
        with_table(spectra, spectra.samples.assign(fat=spectra.samples["fat"] + is_first)),
        spectra.replace(values=spectra.values + is_first[:, None]),
    ):
        assert not updated.with_spectra(changed).is_current(entry)


def test_old_and_new_stand_on_the_same_rows_and_the_new_one_knows_the_new_range():
    project, old = fitted()
    updated = project.with_added(FATTY)
    new = updated.refit(old)
    table = updated.side_by_side(old, new).table.loc["fat"]
    test = updated.spectra[updated.study.rows.test]
    for age, name in ("old", old), ("new", new):
        errors = updated.calibrations[name].predict(test)["prediction"] - test.samples["fat"]
        assert table.at["all", f"{age}_rmsep"] == pytest.approx(rms(errors.to_numpy()))
    assert table.index.tolist() == ["all", "the first samples", "addition 1"]
    assert table.at["addition 1", "verdict"] == "better"
    advised = updated.side_by_side(old, new)
    assert advised.advice.startswith("Keep the new calibration: it is clearly better")
    assert [float(each) for each in advised.advice.values["errors"]] == pytest.approx(
        table.loc["all", ["new_rmsep", "old_rmsep"]].tolist(), rel=5e-3
    )
    assert (advised.keep, updated.side_by_side(new, old).keep) == ("new", "old")
    assert updated.calibrations[new].record.method == "plsr"
    opened = load_project(NamedBytes("a.fdaproj", updated.to_bytes()))
    pd.testing.assert_frame_equal(opened.side_by_side(old, new).table.loc["fat"], table)


@pytest.mark.slow
def test_rows_that_the_old_one_was_fitted_on_count_for_neither():
    project, old = fitted(fit_on="all")
    updated = project.with_added(FATTY)
    result = updated.side_by_side(old, updated.refit(old))
    assert result.table.loc["fat"].index.tolist() == ["addition 1"]
    assert "count for neither" in result.notes[0]
    few = project.with_added(FATTY[:3])
    with pytest.raises(DataError, match="every spectrum of the validation set took part"):
        few.side_by_side(old, few.refit(old))


@pytest.mark.slow
def test_several_targets_are_added_with_their_missing_values_and_a_second_time():
    project, old = fitted(["fat", "water"])
    first = with_table(FATTY[::2], FATTY[::2].samples[["fat"]].rename(columns={"fat": "Fat "}))
    updated = project.with_added(first).with_added(FATTY[1::2])
    table = updated.side_by_side(old, updated.refit(old)).table
    assert "addition 1" in table.loc["fat"].index and "addition 1" not in table.loc["water"].index
    assert "addition 2" in table.loc["water"].index


def test_new_replicates_stay_together_and_a_rescan_follows_its_sample():
    project, _ = fitted()
    rescanned = LEAN[project.study.rows.test[:3]]
    scans = FATTY[np.repeat(np.arange(20), 2)]
    values = np.vstack([scans.values, rescanned.values])
    noise = np.random.default_rng(0).normal(0, 1e-4, values.shape)
    new = LEAN.replace(values=values + noise, samples=pd.concat([scans.samples, rescanned.samples]))
    sides = project.with_added(new).spectra.samples["split"]
    assert sides.groupby(level=0).nunique().max() == 1


def test_ids_that_only_count_rows_are_kept_apart_from_the_projects():
    project, _ = fitted()
    numbered = with_table(FATTY, FATTY.samples.set_axis(range(1, len(FATTY) + 1)))
    assert project.with_added(numbered).spectra.samples.index.is_unique


def test_copies_are_not_added_again_and_a_split_in_the_new_file_holds():
    project, _ = fitted()
    new = MEAT.replace(samples=MEAT.samples.assign(split="test"))
    updated = project.with_added(new)
    assert len(updated.spectra) == len(MEAT)
    assert len(updated.study.rows.train) == len(project.study.rows.train)


@pytest.mark.parametrize(
    ("new", "choices", "message"),
    [
        (LEAN[:5], {}, "in the project already"),
        (with_table(FATTY, FATTY.samples[["water"]]), {}, "no reference values for 'fat'"),
        (with_table(FATTY[:3], FATTY[:3].samples.set_axis(LEAN.samples.index[5:8])), {}, "give them other ids"),
        (FATTY.replace(wavelengths=FATTY.wavelengths + 50), {}, "does not cover"),
        (with_table(FATTY, FATTY.samples[["fat"]]), {"groups": "water"}, "the column 'water'"),
    ],
)
def test_what_cannot_be_added_is_refused(new, choices, message):
    with pytest.raises(DataError, match=message):
        Project(LEAN, Recipe("fat", **choices)).with_added(new)


@pytest.mark.parametrize("average", [False, True])
def test_other_samples_under_the_names_of_the_projects_replicates_are_refused(average):
    scans = simulate(30, 20, replicates=3).spectra
    project = Project(scans[:60], Recipe("target", groups="group", average=average))
    new = scans[60:]
    assert len(project.with_added(new).spectra) == 90
    numbered_again = with_table(new, new.samples.assign(group=scans.samples["group"].to_numpy()[:30]))
    with pytest.raises(DataError, match="knows replicates by 'group'"):
        project.with_added(numbered_again)


def test_new_samples_may_join_a_batch():
    batches = with_table(MEAT, MEAT.samples.assign(batch=np.arange(len(MEAT)) % 12))
    assert len(Project(batches[:100], Recipe("fat", groups="batch")).with_added(batches[100:]).spectra) == len(MEAT)


def test_a_moved_calibration_beside_a_new_one_gets_a_warning():
    project, old = fitted()
    moved = project.transfer(old, source=LEAN[:10], to=LEAN[:10].replace(values=0.9 * LEAN[:10].values + 0.1))
    assert [note.code for note in project.side_by_side(moved, old).notes][-1] == "made_for_other_instrument"


@pytest.mark.slow
def test_the_refit_of_a_saved_calibration_keeps_its_unit_decimals_and_limits():
    project, name = fitted()
    saved = project.calibrations[name].shown_as("%", 1).with_limits(high=15)
    updated = project.with_added(FATTY)
    new = updated.refit(updated.add_calibration(saved, "saved.fdacal"))
    assert (updated.calibrations[new].display, updated.calibrations[new].limits) == (saved.display, saved.limits)


def test_that_no_rows_are_left_to_compare_on_is_known_before_the_refit():
    project, old = fitted(fit_on="all")
    project.with_added(FATTY).require_side_by_side(old)
    with pytest.raises(DataError, match="cannot be compared"):
        project.with_added(FATTY[:5]).require_side_by_side(old)


def test_adding_samples_does_not_set_every_spectrum_against_every_other(monkeypatch):
    old, new = (simulate(count, 20, random_state=count).spectra for count in (60, 10))
    test = Project(old, Recipe("target")).study.rows.test
    monkeypatch.setattr("fda_core.samples.twins._twins_among", lambda *_: pytest.fail("It looked for leaks."))
    sides = Project(old, Recipe("target")).with_added(new).spectra.samples["split"]
    assert np.flatnonzero(sides[:60] == "test").tolist() == test.tolist()


UNCLEAR = "no clear difference"


@pytest.mark.parametrize(
    ("verdicts", "has_more_samples", "expected"),
    [
        ({"fat": ["better", UNCLEAR]}, False, ("new", "better", [])),
        ({"fat": ["better"], "water": ["worse"]}, True, ("old", "worse", ["water"])),
        ({"fat": [UNCLEAR, UNCLEAR, "better"]}, False, ("new", "better", ["addition 1"])),
        ({"fat": [UNCLEAR, "worse", "better"]}, True, ("old", "worse", ["the first samples"])),
        ({"fat": [UNCLEAR]}, True, ("new", "more samples", [])),
        ({"fat": [UNCLEAR]}, False, ("old", "no gain", [])),
        ({"fat": ["too few to tell"]}, True, ("old", "too few", [])),
    ],
)
def test_the_new_one_is_kept_only_for_a_reason(verdicts, has_more_samples, expected):
    parts = "all", "the first samples", "addition 1"
    rows = {(target, part): each for target, own in verdicts.items() for part, each in zip(parts, own, strict=False)}
    table = pd.Series(rows).rename_axis(["target", "samples"]).to_frame("verdict")
    assert which_to_keep(table, has_more_samples) == expected
