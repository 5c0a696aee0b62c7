import msgspec
import pandas as pd
import pytest

from fda_core import ReadOptions
from tests.io.joining.test_identity import FAT, NUMBERS, lab, table, with_slip


def understood(dashboard):
    return next(frame.value for frame in dashboard.app.dataframe if "Sample id" in frame.value)


@pytest.mark.slow
def test_one_click_pairs_the_nearest_candidate_and_another_undoes_it(dashboard):
    files = [(file.name, file.content) for file in (table(NUMBERS), lab(name=with_slip))]
    dashboard.open("data").upload("data_files", *files)
    assert understood(dashboard).loc[0, ["Sample id", "Nearest candidate"]].tolist() == ["9", "9a"]

    dashboard.click("data_pair_0")
    assert understood(dashboard)["Reference value (fat)"].tolist() == list(FAT.values())
    options = dashboard.workspace.current.request.options
    assert msgspec.json.decode(msgspec.json.encode(options), type=ReadOptions) == ReadOptions(pairs={"9": "9a"})

    dashboard.click("data_unpair")
    assert pd.isna(dashboard.project.spectra.samples.at[9, "fat"])
