"""Workbooks get spectra pasted in, are recalculated by LibreOffice, and are set against `predict`."""

import io
import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from fda_core import (
    EPO,
    Calibrations,
    Crop,
    DataError,
    ExcludeBands,
    Normalise,
    SavitzkyGolay,
    calibrate,
    fit_identity,
    load_calibration,
    make_method,
    simulate,
)
from fda_core.export.workbook import why_no_workbook, workbook_bytes
from fda_core.models.predictor import TargetScale

pytestmark = pytest.mark.slow

STATUS, RESULT, WARNING, TEST_HERE, TEST_IN_CORE, CHECK = "A3", "B6", "C6", "F6", "G6", "H6"
IN_EXCEL_2010 = {
    *("ABS", "AND", "AVERAGE", "COUNT", "COUNTA", "IF", "IFERROR", "INDEX", "INTERCEPT", "ISNUMBER", "LOG10", "MAX"),
    *("MIN", "OR", "SLOPE", "SQRT", "STDEVP", "SUM", "SUMPRODUCT", "SUMSQ", "SUMXMY2"),
}


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """Recalculate a dict of workbooks in one run of LibreOffice. openpyxl saves no values, so none can be stale."""
    if not shutil.which("soffice"):
        give_up = pytest.fail if os.environ.get("FDA_CORE_REQUIRE_LIBREOFFICE") == "1" else pytest.skip
        give_up("LibreOffice (soffice) is not on the PATH.")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def recalculate(books):
        folder = tmp_path_factory.mktemp("workbooks")
        names = {key: f"{number}.xlsx" for number, key in enumerate(books)}
        for key, book in books.items():
            book.save(folder / names[key])
        command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", *names.values()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=600)
        return {key: openpyxl.load_workbook(folder / "done" / name, data_only=True) for key, name in names.items()}

    return recalculate


def opened(content, **options):
    return openpyxl.load_workbook(io.BytesIO(content), **options)


def pasted(content, rows, down=0):
    """Paste rows of cells where the sheet's instructions say."""
    book = opened(content)
    sheet = book["Predict"]
    first = int(re.search(r"from A(\d+) down", sheet["A2"].value)[1])
    for row, cells in enumerate(rows, start=first + down):
        for column, value in enumerate(cells, start=1):
            sheet.cell(row, column, value)
    return book


def rows_of(spectra, position=0):
    return list(zip(spectra.wavelengths.tolist(), spectra.values[position].tolist(), strict=True))


def cells_of(book):
    return [cell for sheet in book for row in sheet.iter_rows() for cell in row]


def fitted(spectra, preprocess, method="plsr", target="fat"):
    return calibrate(spectra[:40], target, method, preprocess, folds=2)


@pytest.fixture(scope="module")
def cases(tecator):
    """Calibrations by name, each with the spectra that it takes."""
    meat = tecator.replace(quantity="absorbance")
    epo = EPO(np.diff(meat.values[100:104], axis=0), n_components=2)
    chains = {name: name for name in ("none", "snv", "d1", "d2", "snv+d1", "d2+snv", "msc", "emsc+d1", "area")}
    chains |= {name: name for name in ("d1+area", "norm+autoscale", "peak=900-950", "detrend+snv", "absorbance+msc")}
    chains["windows"] = [Crop(870, 1030), ExcludeBands([(900, 915)]), "d1+snv", Crop(880, 1000)]
    chains["area of a band"] = [Normalise("area", (900, 950))]
    chains["epo first"] = [epo, "snv"]
    chains["epo last"] = ["snv", epo, "autoscale"]
    found = {name: (fitted(meat, chain), meat) for name, chain in chains.items()}
    found |= {method: (fitted(meat, "snv", method), meat) for method in ("pcr", "ridge", "ipls")}
    splines = make_method("spline-mi-linear", preprocess="snv", order=4, size=12, max_variables=3)
    found["splines"] = fitted(meat, "auto", splines), meat
    shifted = meat[40:60].replace(samples=meat[40:60].samples[["fat"]] * 1.3 + 5)
    found["corrected"] = found["snv"][0].corrected(shifted, warn=False), meat
    percent = 100 * 10**-meat.values
    for quantity, values in ("transmittance-percent", percent), ("kubelka-munk", meat.values):
        spectra = meat.replace(values=values, quantity=quantity)
        found[quantity] = fitted(spectra, "absorbance+snv"), spectra
    wavenumbers = meat.replace(wavelengths=1e7 / meat.wavelengths, unit="cm-1")
    found["uneven"] = fitted(wavenumbers, "d2+snv"), wavenumbers
    return found


def test_pasted_spectra_give_what_predict_gives(cases, recalculated):
    books = {
        name: pasted(workbook_bytes(calibration), rows_of(spectra, 180))
        for name, (calibration, spectra) in cases.items()
    }
    for name, book in recalculated(books).items():
        calibration, spectra = cases[name]
        expected = calibration.predict(spectra[180:181], warn=False)["prediction"].iloc[0]
        assert expected > 0
        assert book["Predict"][RESULT].value == pytest.approx(expected, abs=1e-7), name
        assert book["Predict"][CHECK].value == "OK", name


def test_stored_values_are_those_that_the_formulas_give(cases, recalculated):
    contents = {name: workbook_bytes(calibration) for name, (calibration, _) in cases.items()}
    for name, book in recalculated({name: opened(content) for name, content in contents.items()}).items():
        for cell in cells_of(opened(contents[name], data_only=True)):
            stored, fresh = cell.value, book[cell.parent.title][cell.coordinate].value
            expected = pytest.approx(stored, rel=1e-7, abs=1e-9) if isinstance(stored, float) else stored
            assert fresh == expected, (name, cell)


def test_formulas_keep_to_what_excel_2010_allows(cases):
    long = simulate(40, 400).spectra
    widest = fitted(long, [SavitzkyGolay(301, derivative=2), "snv"], target="target")
    for calibration in [widest, *(calibration for calibration, _ in cases.values())]:
        formulas = [cell.value for cell in cells_of(opened(workbook_bytes(calibration))) if cell.data_type == "f"]
        assert max(map(len, formulas)) <= 8192
        joined = " ".join(formulas)
        assert max(map(len, re.findall(r'"([^"]*)"', joined))) <= 255
        assert set(re.findall(r"([A-Z][A-Z0-9.]*)\(", joined)) <= IN_EXCEL_2010


def test_a_slip_in_pasting_gives_its_cause_and_no_number(calibration, new, recalculated):
    content = workbook_bytes(calibration)
    rows = rows_of(new)
    axis, values = zip(*rows, strict=True)

    def with_value(value):
        return [*rows[:50], (axis[50], value), *rows[51:]]

    slips = {
        "nothing": ([], "No spectrum"),
        "too few": (rows[:-1], "column B has 99"),
        "too many": ([*rows, (1052, 3.0)], "column B has 101"),
        "values alone": ([(None, value) for value in values], "column A has 0"),
        "heading": ([("nm", "A"), *rows], "without headings"),
        "gap": (with_value(None), "column B has 99"),
        "gap and one more": ([*with_value(None), (None, 3.0)], "empty or hold text"),
        "text": (with_value("2,61"), "hold text"),
        "error": (with_value("#N/A"), "hold text"),
        "row": ([axis, values], "Transpose"),
        "two spectra": ([(*row, 3.0) for row in rows], "to the right"),
        "swapped columns": ([row[::-1] for row in rows], "not the axis"),
        "shifted axis": ([(wavelength + 1, value) for wavelength, value in rows], "not the axis"),
        "axis twice": ([(wavelength, wavelength) for wavelength in axis], "repeats the axis"),
        "flat": ([(wavelength, 0) for wavelength in axis], "the same"),
    }
    books = {name: pasted(content, cells) for name, (cells, _) in slips.items()}
    books |= {"too high": pasted(content, rows, down=-1), "too low": pasted(content, rows, down=1)}
    causes = {name: cause for name, (_, cause) in slips.items()} | {"too high": "one row lower", "too low": "empty"}
    for name, book in recalculated(books).items():
        assert book["Predict"][RESULT].value == "no result", name
        assert causes[name] in book["Predict"][STATUS].value, name


def test_results_in_doubt_are_flagged_or_withheld(cases, tecator, recalculated):
    plain, _ = cases["none"]
    content = workbook_bytes(plain)
    amount = replace(
        plain, predictor=replace(plain.predictor, scale=TargetScale(never_negative=True)), target_range=(0, 60)
    )
    lean, fatty = tecator.values[tecator.samples["fat"].argmin()], tecator.values[tecator.samples["fat"].argmax()]
    beyond = tecator[:2].replace(values=np.array([2 * fatty - lean, 2 * lean - fatty]))
    usual = tecator[:1].replace(values=tecator.values[:40].mean(axis=0, keepdims=True))
    damaged = pasted(content, rows_of(usual))
    weight = next(cell for cell in damaged["Model 1"][3] if cell.value == "Weight")
    weight.offset(row=10).value *= 1.001
    percent, spectra = cases["transmittance-percent"]
    books = {
        "usual": pasted(content, rows_of(usual)),
        "descending": pasted(content, [(round(wavelength, 1), value) for wavelength, value in rows_of(usual)[::-1]]),
        "high": pasted(content, rows_of(beyond, 0)),
        "low": pasted(content, rows_of(beyond, 1)),
        "below zero": pasted(workbook_bytes(amount), rows_of(beyond, 1)),
        "damaged": damaged,
        "no logarithm": pasted(workbook_bytes(percent), [(850, -0.1), *rows_of(spectra)[1:]]),
    }
    found = {
        name: (book["Predict"][RESULT].value, book["Predict"][WARNING].value)
        for name, book in recalculated(books).items()
    }
    assert found["usual"] == found["descending"] == (pytest.approx(plain.predict(usual)["prediction"].iloc[0]), None)
    assert found["high"] == (pytest.approx(plain.predict(beyond)["prediction"].iloc[0]), "Outside the calibrated range")
    assert found["low"] == (pytest.approx(plain.predict(beyond)["prediction"].iloc[1]), "Outside the calibrated range")
    assert found["below zero"] == (0, "Outside the calibrated range")
    assert found["damaged"] == ("no result", "The check fails. Export the workbook again.")
    assert found["no logarithm"] == ("no result", "The preprocessing fails on these values. Check their quantity.")


def test_several_targets_share_one_pasted_spectrum(tecator, new, recalculated):
    both = Calibrations([fitted(tecator, "d2+snv"), fitted(tecator, [Crop(900, 1000), "msc"], "pcr", "water")])
    sheet = recalculated({"both": pasted(workbook_bytes(both), rows_of(new))})["both"]["Predict"]
    expected = both.predict(new[:1]).iloc[0]
    for row, target in (6, "fat"), (7, "water"):
        assert sheet[f"A{row}"].value == both[target].display.label
        assert sheet[f"B{row}"].value == pytest.approx(expected[target], abs=1e-7)


def test_the_sheet_says_what_it_takes_and_what_it_cannot_do(cases):
    calibration, spectra = cases["transmittance-percent"]
    sheet = opened(workbook_bytes(calibration), data_only=True)["Predict"]
    assert "850 to 1050 nm (100 points)" in sheet["A2"].value
    assert "transmittance in percent" in sheet["A2"].value
    assert "no prediction interval, no check for outliers" in sheet["A8"].value
    assert sheet["D6"].value == f"{calibration.display.error(calibration.error_size)} (RMSECV)"
    mean = spectra[:1].replace(values=calibration.mean_spectrum[None])
    expected = pytest.approx(calibration.predict(mean)["prediction"].iloc[0])
    assert sheet[TEST_HERE].value == expected
    assert sheet[TEST_IN_CORE].value == expected


def test_the_workbook_needs_no_more_than_the_saved_file(cases, tmp_path):
    for number, (calibration, _) in enumerate(cases[name] for name in ("msc", "epo last", "corrected")):
        loaded = load_calibration(calibration.save(tmp_path / f"{number}.fdacal"))
        own, from_file = (cells_of(opened(workbook_bytes(each))) for each in (calibration, loaded))
        assert [cell.value for cell in own] == pytest.approx([cell.value for cell in from_file])


def test_a_users_text_stays_text(calibration):
    awkward = replace(calibration, target='=1+1&"x"').shown_as("=A1").named("=SUM(1)")
    book = opened(workbook_bytes(awkward))
    assert [book["Predict"][cell].value for cell in ("A1", "A6")] == ["=SUM(1)", '=1+1&"x" (=A1)']
    assert {cell.data_type for cell in cells_of(book) if re.search(r"=1\+1|=SUM\(1\)", str(cell.value))} == {"s"}


def test_a_refusal_gives_the_reason_and_the_way_out(calibration, tecator):
    kernel = make_method("gaussian-lssvm", preprocess="none", size=4)
    coarse = tecator.replace(values=tecator.values[:, ::2], wavelengths=tecator.wavelengths[::2])
    standards = tecator[:12]
    moved = calibration.transferred(source=standards, to=standards.replace(values=standards.values * 1.05 + 0.1))
    refused = {
        "says what a sample is.*ONNX": fit_identity(tecator[:40]),
        "linear model.*'plsr'": fitted(tecator, "auto", kernel),
        "another instrument.*ONNX": moved,
        "water.*the step '[^']*spike.*leaves it out": Calibrations(
            [calibration, fitted(tecator, "despike+snv", target="water")]
        ),
        "different axes.*on its own": Calibrations([calibration, fitted(coarse, "snv", target="water")]),
        "at most 301 points": fitted(simulate(40, 400).spectra, [SavitzkyGolay(303), "snv"], target="target"),
    }
    assert why_no_workbook(calibration) is None
    for reason, each in refused.items():
        with pytest.raises(DataError, match=reason) as error:
            workbook_bytes(each)
        assert str(error.value) == why_no_workbook(each)


def test_an_axis_in_another_unit_is_headed_with_it(tecator):
    calibration = fitted(tecator.replace(wavelengths=tecator.wavelengths / 1000, unit="um"), "snv")
    assert opened(workbook_bytes(calibration))["Predict"]["A10"].value == "um"
