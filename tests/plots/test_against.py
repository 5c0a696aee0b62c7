import pandas as pd
import pytest

from fda_core import calibrate, load_example
from fda_core.plots.answers import answers_against
from fda_core.plots.predictions import predictions_in_order
from fda_core.plots.style import note_of

MEAT = load_example("tecator")


@pytest.mark.parametrize(
    ("cells", "places", "note"),
    [
        (["31.03.2026 09:30", None, "01.04.2026 08:00"], ["2026-03-31T09:30", "2026-04-01T08:00"], "1 with nothing"),
        (["01/02/2026", "02/02/2026", "03/02/2026"], ["01/02/2026", "02/02/2026", "03/02/2026"], "unclear"),
        ([20.5, 18.0, 22.0], ["20.5", "18.0", "22.0"], ""),
        (["<b>", "a", "<b>"], ["&lt;b&gt;", "a", "&lt;b&gt;"], ""),
    ],
)
def test_numbers_and_answers_stand_at_their_dates_numbers_or_labels(cells, places, note):
    fat, column = calibrate(MEAT[:30], "fat", "plsr", "snv", folds=2), pd.Series(cells, name="when")
    table = fat.predict(MEAT[:3]).assign(in_domain=True)
    answers = pd.Series(["a", "b", "a"], table.index)
    for plot in predictions_in_order(table, fat.display, fat.target_range, column), answers_against(answers, column):
        assert [str(x).replace(" ", "T")[:16] for x in plot.data[0].x] == places
        assert note in note_of(plot) and plot.layout.xaxis.title.text == "when"
