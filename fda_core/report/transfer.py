"""A transfer in short tables, the same in the report, the command and the screen."""

import numpy as np
import pandas as pd

from fda_core._base.arrays import Ints
from fda_core._base.display import UNDEFINED, Display
from fda_core.calibration.base import BaseCalibration
from fda_core.calibration.number import Calibration
from fda_core.calibration.several import numbers_in
from fda_core.calibration.transfer import Transfer
from fda_core.plots.transfer import agreement_plot
from fda_core.report import blocks
from fda_core.report.blocks import Section
from fda_core.spectra import Spectra


def standards_list(spectra: Spectra, rows: Ints) -> pd.DataFrame:
    """The samples that `choose_standards` gave, the most telling first."""
    return pd.DataFrame(
        {"sample": spectra.samples.index[rows].astype(str)}, pd.RangeIndex(1, len(rows) + 1, name="rank")
    )


def ways_table(transfer: Transfer, display: Display) -> pd.DataFrame:
    ways = transfer.ways
    errors = [transfer.error_before, *ways["error"], transfer.history[-1].error]
    columns = {
        "Way": ["No transfer", *ways.index, "The blend"],
        display.heading("RMS difference"): [display.error(error) for error in errors],
        "Weight": ["", *(f"{weight:.0%}" for weight in ways["weight"]), ""],
    }
    return pd.DataFrame(columns)


def costs_table(calibration: BaseCalibration) -> pd.DataFrame:
    """A row for each target that was moved."""
    rows = []
    for each in numbers_in(calibration).values():
        if transfer := each.transfer:
            own = each.record.error_to_expect or np.nan
            errors = {
                "Difference before": transfer.error_before,
                "Difference after": transfer.history[-1].error,
                f"{each.record.error_name}, first instrument": own,
                "Expected error, new instrument": each.error_size,
            }
            rows.append({"Target": each.display.label} | {name: each.display.error(e) for name, e in errors.items()})
    return pd.DataFrame(rows).fillna(UNDEFINED)


def is_costly(moved: Calibration) -> bool:
    """Whether the instruments still disagree by more than the calibration's own error."""
    return bool(moved.transfer and moved.transfer.error > (moved.record.error_to_expect or np.inf))


def transfer_verdict(moved: Calibration) -> str:
    """Say what error to expect on the new instrument, and what the move gained."""
    transfer, display = moved.transfer, moved.display
    assert transfer

    def amount(error: float) -> str:
        return display.with_unit(display.error(error))

    move, own = transfer.history[-1], moved.record.error_to_expect
    lead = f"It is moved to {move.to or 'another instrument'}"
    if own:
        first = f"an {moved.record.error_name} of {amount(own)} on the first"
        lead += f": expect an error of {amount(moved.error_size)} there, against {first}"
    advice = (
        "The move adds more than the model's own error, so check the standards, or scan more"
        if is_costly(moved)
        else ""
    )
    return (
        f"{lead}. The instruments' predictions differ by {amount(move.error)}, and by {amount(transfer.error_before)} "
        f"without the transfer. {advice or 'Validate it before routine use'}."
    )


def transfer_sections(calibration: Calibration) -> list[Section]:
    transfer = calibration.transfer
    if transfer is None:
        return []
    display = calibration.display
    parts = [
        blocks.text(transfer.describe(display)),
        blocks.bullets(transfer.notes),
        blocks.table(costs_table(calibration)),
        blocks.table(ways_table(transfer, display)),
    ]
    if transfer.has_predictions:
        caption = "The standards' predictions on both instruments."
        parts.append(blocks.plots(agreement_plot(transfer, display), caption=caption))
    return [Section("The move to another instrument", parts)]
