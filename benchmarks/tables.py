"""Printing results in the form that the docs take."""

import pandas as pd


def markdown(table: pd.DataFrame) -> str:
    header = [table.index.name or "", *table.columns]
    rows = [header, ["---"] * len(header), *table.itertuples()]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)
