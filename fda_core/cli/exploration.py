"""What `fda-core explore` does."""

import pandas as pd

from fda_core._base.errors import DataError
from fda_core.cli import terminal
from fda_core.cli.files import Outputs, inputs_of, read
from fda_core.cli.naming import excluded_names
from fda_core.cli.options import Exploring, FilesWithTest
from fda_core.cli.recipes import steps_of
from fda_core.exploration import Exploration
from fda_core.notes.phrases import spectra_count
from fda_core.project.project import Project
from fda_core.project.recipe import Recipe
from fda_core.report.tables import spectra_table, to_csv

LISTED = 10
TABLES = ("scores", "loadings", "variance", "treated", "replicates", "classes", "correlation")


def explore(source: FilesWithTest, choices: Exploring, table: str | None, outputs: Outputs, as_json: bool) -> None:
    outputs.require_writable(inputs_of(source, choices))
    _require_consistent(choices, table, outputs)
    reading = read(source)
    terminal.note(reading.notices)
    recipe = Recipe(
        target=choices.target or None,
        preprocess=steps_of(choices),
        groups=choices.groups,
        split=choices.split,
        exclude=excluded_names(choices.exclude or [], reading.spectra),
        random_state=choices.seed,
        outlier_components=choices.components,
        outlier_level=choices.level,
    )
    exploration = Project(reading.spectra, recipe).explore()
    terminal.note(exploration.notes)
    correlations = pd.DataFrame({name: exploration.correlation(name) for name in recipe.targets})
    replicates = exploration.replicates()
    if outputs.main:
        tables = {
            "scores": lambda: exploration.table,
            "loadings": lambda: exploration.loadings_table,
            "variance": lambda: exploration.variance_table,
            "treated": lambda: spectra_table(exploration.treated, exploration.names),
            "replicates": lambda: replicates,
            "classes": lambda: exploration.by_class(str(choices.by)),
            "correlation": lambda: correlations,
        }
        outputs.write(outputs.main, to_csv(tables[table or "scores"]()))
    if as_json:
        document = {
            "preprocessing": exploration.chain.describe(),
            "explained": exploration.explained.tolist(),
            "t2_limit": exploration.t2_limit,
            "q_limit": exploration.q_limit,
            "samples": exploration.table,
            "replicates": replicates,
            "correlation": correlations,
            "notes": exploration.notes,
        }
        terminal.show_json(document)
    else:
        _show(exploration, replicates, correlations)


def _require_consistent(choices: Exploring, table: str | None, outputs: Outputs) -> None:
    if table is not None and table not in TABLES:
        raise DataError(f"--table cannot be {table!r}. Choose one of: {', '.join(TABLES)}.")
    if table is not None and outputs.main is None:
        raise DataError("--table says what --output writes. Add --output FILE.")
    if (table == "classes") != (choices.by is not None):
        raise DataError("--table classes and --by COLUMN go together. Give both, or neither.")
    if table == "correlation" and not choices.target:
        raise DataError("--table correlation needs a target. Add --target COLUMN.")


def _show(exploration: Exploration, replicates: pd.DataFrame, correlations: pd.DataFrame) -> None:
    shares = ", ".join(f"{share:.1%}" for share in exploration.explained)
    facts: list[tuple[str, object]] = [
        ("Explored", f"{spectra_count(len(exploration.rows))}, {exploration.flags['flagged'].sum():,} flagged"),
        ("Preprocessing", exploration.chain.describe()),
        ("Variance explained", shares),
        ("Limit of T²", exploration.t2_limit),
        ("Limit of Q", exploration.q_limit),
    ]
    for name, correlation in correlations.dropna().items():
        best = correlation.abs().idxmax()
        facts.append((f"Strongest correlation with {name}", f"{correlation[best]:.3f} at {best:g}"))
    terminal.show_facts(facts)
    terminal.say("", "The most extreme (severity is how many times its limit):")
    terminal.show_table(exploration.table.head(LISTED)[["severity", "t2", "q", "reason"]].reset_index())
    if len(replicates):
        terminal.say("", "The replicates that agree least:")
        terminal.show_table(replicates.head(LISTED).drop(columns="flagged").reset_index())
