"""How to fool yourself: selection outside the folds, replicates across folds, and tuning on the validation set."""

from fda_core.lessons import leaks
from fda_core.lessons.plots.leaks import predictions_plots, tuning_plots
from fda_core.lessons.questions import leaks as questions
from fda_core.ui.widgets.lesson import Choice, Part, Scene, Slider, lesson

DRAW = Choice("draw", "Random data set", {draw: str(draw) for draw in leaks.DRAWS}, 3)
R2 = r"R^2 = 1 - \frac{\sum_i (\hat y_i - y_i)^2}{\sum_i (y_i - \bar y)^2}"
R2_SYMBOLS = r"$\hat y_i$ is predicted with its fold held out. Below 0 is worse than guessing the mean."
SOURCE = "simulated, so that the true answer is known. The Compare screen always takes the right way."


def selecting(kept: int, draw: int) -> Scene:
    result = leaks.selection_leak(kept, draw)
    return Scene(*predictions_plots(result, "select, then make folds", "select inside each fold"), result)


def replicating(scans: int, draw: int) -> Scene:
    result = leaks.replicate_leak(scans, draw)
    return Scene(*predictions_plots(result, "folds divide the scans", "folds divide the samples"), result)


def tuning(tried: int, rows: int) -> Scene:
    result = leaks.tuning_leak(tried, rows)
    return Scene(*tuning_plots(result), result)


lesson(
    selection=Part(
        "Selection",
        f"{leaks.NOISE_SAMPLES} samples, {leaks.NOISE_POINTS} variables and a target: all are random numbers. Keep the "
        "best few variables, and cross-validate a linear model.",
        [Slider("kept", "Variables kept", leaks.KEPT, 8), DRAW],
        selecting,
        R2,
        R2_SYMBOLS,
        SOURCE,
        questions.SELECTION,
    ),
    replicates=Part(
        "Replicates",
        f"{leaks.MIXTURES} samples are each scanned several times and given a random number as their target. An LS-SVM "
        "is cross-validated.",
        [Slider("scans", "Scans of each sample", leaks.SCANS, 3), DRAW],
        replicating,
        R2,
        R2_SYMBOLS,
        SOURCE,
        questions.REPLICATES,
    ),
    tuning=Part(
        "Validation set",
        f"Try many models of about equal worth, and report the winner's validation error. Each curve is the mean of "
        f"{leaks.STUDIES} validation sets.",
        [
            Slider("tried", "Models tried", range(1, leaks.MODELS + 1), 30),
            Choice("rows", "Validation samples", {rows: str(rows) for rows in leaks.TEST_ROWS}, 10),
        ],
        tuning,
        r"\mathbb{E} \big[ \min_k \hat e_k \big] \le \min_k \mathbb{E} \big[ \hat e_k \big]",
        r"$\hat e_k$ is the validation error of model $k$. Each is fair, but the least of them is too low.",
        SOURCE,
        questions.TUNING,
    ),
)
