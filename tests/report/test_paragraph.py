import re

import pytest
from sklearn.linear_model import LinearRegression

from fda_core import CLASSIFIERS, METHODS, DataError, Recipe, compare, make_method, methods_paragraph, simulate
from fda_core.report import html_report
from fda_core.report.citations import PROTOCOLS

SMALL = simulate(30, 40, interfering=3).spectra


def cited(text):
    """The numbers in the order in which the text first has them, and those of the list."""
    paragraphs, _, references = text.rpartition("\n\n")
    marks = [number for mark in re.findall(r"\[([\d, ]+)\]", paragraphs) for number in mark.split(", ")]
    return list(dict.fromkeys(marks)), re.findall(r"^\[(\d+)\]", references, re.MULTILINE)


def test_every_method_is_described_and_its_pins_are_settings():
    for name, method in (METHODS | CLASSIFIERS).items():
        assert set(filter(None, PROTOCOLS[name].choices.values())) <= method().get_params().keys()


@pytest.mark.slow
def test_it_has_the_figures_of_the_table_and_cites_in_order(tecator):
    result = compare(tecator, "fat", ["plsr", "pcr", "ridge"], split="kennard-stone")
    text, table = methods_paragraph(result, "ridge", recipe=Recipe(units={"fat": "%"})), result.table
    ridge, plsr = (table.loc[name, ["cv_rmse", "test_rmse"]].map("{:.3f} %".format) for name in ("ridge", "plsr"))
    assert (
        "was {} in cross-validation and {} on the validation set, against {} and {} for".format(*ridge, *plsr) in text
    )
    assert "the method chose the pretreatment and the penalty." in text and "by hand" not in text
    assert "among the 3 methods that were compared on these folds was made outside them" in text
    in_text, in_list = cited(text)
    assert in_text == in_list and "[1] R. W. Kennard" in text and "Savitzky" in text


def test_what_was_set_by_hand_is_not_claimed_for_the_folds():
    result = compare(SMALL, "target", [make_method("plsr", n_components=3)], "msc", exclude=["2"], split="none")
    text = methods_paragraph(result, recipe=Recipe(exclude=["2"], reasons={"2": "cracked cuvette"}))
    assert "not validated by the folds: preprocessing (MSC), components (3)." in text
    assert "Inside each fold" not in text and "nested" not in text and "Geladi" in text
    assert "by hand: 2 (cracked cuvette)" in text and "no separate validation set" in text


def test_it_says_what_qualifies_the_validation_figure(tecator):
    result = compare(tecator, "fat", ["plsr"], "snv", exclude=["201"])
    text, figures = methods_paragraph(result), result.table.loc["plsr"]
    assert (
        f"7 spectra identical to one of the calibration set, and is otherwise {figures['test_rmse_distinct']:.2f}"
        in text
    )
    assert f"1 spectrum left out by hand, and is otherwise {figures['test_rmse_kept']:.2f}" in text


@pytest.mark.slow
def test_it_names_no_step_that_the_method_left_out():
    text = methods_paragraph(compare(SMALL, "target", ["filters"], "snv", folds=2))
    assert "not validated by the folds: preprocessing (none)" in text


def test_batches_classes_several_targets_and_foreign_models(three):
    years = SMALL.replace(samples=SMALL.samples.assign(year=[2024, 2025, 2026] * 10, other=SMALL.values[:, 5]))
    results = compare(
        years, ["target", "other"], ["plsr", LinearRegression()], "snv", batches="year", next_batch=True, split="none"
    )
    text = methods_paragraph(results, "LinearRegression")
    assert text.count("The model was LinearRegression") == 2 and text.count("S. Wold") == 1
    assert (
        f"{results['target'].table.at['plsr', 'new_batch_rmse']:.3g}" in text
        and "in a new year" in text
        and "earlier ones alone" in text
    )

    classes = compare(three, "target", ["plsda"], "none")
    assert f"accuracy was {classes.table.at['plsda', 'cv_balanced_accuracy']:.1%} in" in methods_paragraph(classes)
    with pytest.raises(DataError, match="Choose one of: plsda"):
        methods_paragraph(classes, "auto")


@pytest.mark.slow
def test_the_report_has_the_paragraph_and_the_inside_of_the_baseline_even_if_it_was_not_compared(three):
    for result in compare(SMALL, "target", ["ridge"], "snv"), compare(three, "target", ["plsda"], "snv"):
        page = html_report(result)
        assert "Inside each fold, and without its held-out samples" in page
        assert all(title in page for title in ("from inside", "Leverage", "VIP", "Variance explained", "Loading"))
