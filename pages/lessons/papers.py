"""The papers, rerun: each published protocol as a background job, with the published numbers beside ours."""

from functools import partial

from fda_core.lessons.papers import gaussians, headline, splines
from fda_core.lessons.papers.published import KARNA, ROSSI
from fda_core.lessons.plots import papers as plots
from fda_core.lessons.questions import papers as questions
from fda_core.ui.screens.papers import rerun_scene
from fda_core.ui.widgets.lesson import Choice, Part, lesson

DATA = {"tecator": "Tecator", "loaded": "Your data"}
WITH_SIMULATED = DATA | {"simulated": "Simulated, 1,050 points"}
NMSE = r"\text{NMSE} = \frac{\text{mean of } (\hat y - y)^2 \text{ on the validation set}}{\text{variance of all } y}"
SYMBOLS = "0 is perfect, and 1 is as poor as guessing the mean."
SPLINE_STEPS = """
1. Choose the number and order of B-splines by leave-one-out error.
2. Select coefficients by mutual information, forwards and backwards.
3. Read off their wavelength ranges at ε = 0.01.
4. Fit an RBF network (RBFN) and a linear regression (LR) on them.
5. Compare with PCR and PLSR. All are tuned by 3-fold validation.
"""
KERNEL_STEPS = """
1. Fit 3 to 35 Gaussian kernels to the calibration set, raw and after SNV.
2. Make their weights orthonormal. After SNV, also try adding each spectrum's mean and standard deviation (SD).
3. Scale them by the Delta Test, or leave them as they are.
4. Tune an LS-SVM by 10-fold validation, on four ever finer grids.
5. Test the best of each kind, and judge the pretreatment that step 4 prefers.
"""
HEADLINE_STEPS = """
1. Choose a B-spline basis, and select among its coefficients.
2. Run the same selection among the raw wavelengths.
3. Fit the same RBF network on each choice.
4. Compare the times and the errors on the validation set.
"""

lesson(
    runs_jobs=True,
    splines=Part(
        "B-splines, 2006",
        "The paper's wet grass data is not available, so its errors cannot be compared with ours: look at the order of "
        "the methods.",
        [Choice("data", "Data", WITH_SIMULATED, "tecator")],
        partial(
            rerun_scene, "splines", splines.rerun_splines, splines.published_table(), plots.spline_plots, SPLINE_STEPS
        ),
        NMSE,
        SYMBOLS,
        f"{ROSSI}, section 4 and table 1.",
        questions.SPLINES,
    ),
    gaussians=Part(
        "Gaussian kernels, 2007",
        "The paper predicts fat in Tecator and alcohol in wine. SNV, and adding back each spectrum's mean and SD, are "
        "our assumptions.",
        [Choice("data", "Data", DATA, "tecator")],
        partial(
            rerun_scene,
            "gaussians",
            gaussians.rerun_gaussians,
            gaussians.published_table(),
            plots.gaussian_plots,
            KERNEL_STEPS,
        ),
        NMSE,
        SYMBOLS,
        f"{KARNA}, section 3 and table 1.",
    ),
    headline=Part(
        "Minutes or hours?",
        "The first paper's headline: selecting among coefficients is much quicker than among wavelengths. Its spectra "
        "had 1,050 points, and Tecator's have 100.",
        [Choice("data", "Data", WITH_SIMULATED, "tecator")],
        partial(
            rerun_scene,
            "headline",
            headline.rerun_headline,
            headline.published_table(),
            plots.headline_plots,
            HEADLINE_STEPS,
        ),
        r"\text{time of a step} \propto \text{candidates} \times \text{samples}^2",
        "Each step scores every candidate, by the distances between all pairs of samples.",
        f"{ROSSI}, section 4.2.",
        questions.HEADLINE,
    ),
)
