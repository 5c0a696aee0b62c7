"""Kärnä and Lendasse, section 3: fitted Gaussian kernels and an LS-SVM, with and without Delta Test scaling."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fda_core._base.checks import require_choice
from fda_core._base.compute import one_blas_thread
from fda_core._base.display import number
from fda_core._base.errors import DataError
from fda_core._base.progress import Progress, reporting, share, steps
from fda_core._base.scaling import first_best
from fda_core.comparison.study import Study
from fda_core.lessons.papers import published
from fda_core.lessons.papers.kernel_protocol import PRETREATMENTS, SCALAR_STEPS, KernelModel, Variant, fit_variant
from fda_core.lessons.papers.protocol import (
    DEFAULT,
    compared,
    describe_data,
    is_data_of,
    own_study,
    row_notes,
    scored,
    target_variance,
)
from fda_core.methods import Method
from fda_core.methods.training import BASIS_ROWS

CLEAR_GAIN = 0.05  # of the NMSE; with less, scaling and no scaling are level
OUTCOMES = ("Not reproduced", "Partly reproduced", "Reproduced")  # by how many of the two claims hold


def published_table() -> pd.DataFrame:
    columns = {
        f"published_{name}_nmse": [experiment.plain_nmse, experiment.scaled_nmse]
        for name, experiment in published.KERNEL_EXPERIMENTS.items()
    }
    return pd.DataFrame(columns, ["Plain", "Scaled"])


@dataclass(frozen=True)
class GaussianRerun:
    """
    Attributes
    ----------
    variants : plain and scaled, under each pretreatment. Their titles label all that follows.
    validation : the 10-fold NMSE on the calibration set, by kernel count (rows) and variant
    test : the NMSE on the test rows, in the same form. It is shown, and decides nothing.
    models : by variant, that with the least 10-fold error
    default : "gaussian-delta-lssvm" with nothing pinned
    beside : the only published table that may apply, or None for any
    """

    study: Study
    variants: list[Variant]
    validation: pd.DataFrame
    test: pd.DataFrame
    models: dict[str, KernelModel]
    default: Method
    beside: str | None = None

    @cached_property
    def _experiment_name(self) -> str:
        matches = (name for name, each in published.KERNEL_EXPERIMENTS.items() if is_data_of(each, self.study))
        return next((name for name in matches if self.beside in (None, name)), "")

    @property
    def experiment(self) -> published.KernelExperiment | None:
        """The paper's experiment on this data, or None if the paper has none."""
        return published.KERNEL_EXPERIMENTS.get(self._experiment_name)

    @property
    def preferred(self) -> Variant:
        """The scaled variant with the least 10-fold error."""
        scaled = [variant for variant in self.variants if variant.scaled]
        return scaled[first_best([self.validation[variant.title].min() for variant in scaled])]

    @property
    def judged(self) -> tuple[Variant, Variant]:
        """The plain and the scaled variant that the verdict rests on. They share the preferred pretreatment."""
        return self.preferred._replace(scaled=False), self.preferred

    @property
    def judged_nmse(self) -> list[float]:
        """The test NMSE of the two `judged` variants."""
        return [self.test.at[self.models[variant.title].kernels, variant.title] for variant in self.judged]

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each variant's kernels, its 10-fold `cv_nmse`, its test nmse and rmse, and any published NMSE."""
        rows = {}
        for variant in self.variants:
            model = self.models[variant.title]
            row = {"kernels": model.kernels, "cv_nmse": self.validation[variant.title].min()}
            if self.experiment:
                theirs = self.experiment.scaled_nmse if variant.scaled else self.experiment.plain_nmse
                row[f"published_{self._experiment_name}_nmse"] = theirs
            rows[variant.title] = row | scored(self.study, model)
        rows[DEFAULT] = {"kernels": self.default.basis_.size_} | scored(self.study, self.default)
        return pd.DataFrame.from_dict(rows, orient="index")

    @property
    def verdict(self) -> str:
        """Whether the paper's two claims hold: errors as low as its own, and a gain from scaling."""
        plain, scaled = self.judged_nmse
        ours = (
            f"The scaled model's 10-fold error chose “{self.preferred.pretreatment.title}”, for a test NMSE of "
            f"{number(plain)} plain and {number(scaled)} scaled"
        )
        change = f"scaled is {compared(scaled, plain)} plain"
        theirs = self.experiment
        if theirs is None:
            tables = published.KERNEL_EXPERIMENTS[self.beside].title if self.beside else "Tecator or wine"
            reason = f"this data, or its split, does not match the paper's {tables}"
            return f"**No verdict:** {reason}. {ours}: {change}."
        is_as_low = bool(plain <= theirs.plain_nmse and scaled <= theirs.scaled_nmse)
        has_gain = bool(scaled <= (1 - CLEAR_GAIN) * plain)
        return (
            f"**{OUTCOMES[is_as_low + has_gain]}.** {ours}. "
            f"**The level is {'reached' if is_as_low else 'missed'}** (published: {theirs.plain_nmse:g} and "
            f"{theirs.scaled_nmse:g}). **The gain from scaling is {'found' if has_gain else 'not found'}:** {change} "
            f"(published: {theirs.gain:.0%} below)."
        )

    def _data_differences(self) -> list[str]:
        if self.experiment:
            return [f"The sizes, the split and the target agree with the paper's {self.experiment.title}."]
        experiments = "; ".join(
            "{}, the first {} and last {} spectra of {} points".format(each.title, *each.shape)
            for each in published.KERNEL_EXPERIMENTS.values()
        )
        return [
            "Errors on other data cannot be compared with the published ones.",
            f"Published: {experiments}. Ours: {describe_data(self.study)}.",
        ]

    @property
    def differences(self) -> list[str]:
        counts = self.validation.index
        tecator, wine = published.KERNEL_EXPERIMENTS.values()
        notes = [
            *self._data_differences(),
            "The paper mentions no preprocessing. SNV is our assumption: it removes the scatter that would otherwise "
            "decide which spectra are neighbours. No preprocessing or window from the Data screen applies.",
            "“SNV + mean, SD” is our assumption too. Each spectrum's mean and standard deviation, which SNV removes, "
            "become two more inputs. Together they vary as much as the average weight.",
            "The rule of the verdict is ours. It takes the pretreatment whose scaled model has the least 10-fold "
            "error. The level is reached if neither test error is above the published one, and the gain is found if "
            f"scaling lowers the NMSE by {CLEAR_GAIN:.0%} or more. With few test spectra, a narrow result may be "
            "chance.",
            f"Published: {tecator.kernels} kernels for Tecator and {wine.kernels} for wine, as the best of 3 to 35, "
            f"without saying on which rows. Ours: the best of {counts[0]} to {counts[-1]} by 10-fold validation on the "
            "calibration set. The 10-fold NMSE made the choices, so it flatters.",
            "Kernels: damped Newton steps on the log error, with bounds and two small penalties, for the paper's BFGS; "
            "QR for its Cholesky map.",
            f"The paper gives neither the scaling's step nor its start. Ours: steps of 1/{SCALAR_STEPS}, from ones, "
            "halves and zeros. Validation picks among the three ends, because the lowest δ keeps too few functions.",
            "LS-SVM: four rounds of 10 widths as published, but with 23 to 45 values of γ for its 10, and our own "
            "limits and folds.",
        ]
        if len(self.study.training) > BASIS_ROWS:
            notes.append(f"The kernels are fitted to {BASIS_ROWS} spectra, and long searches to subsamples.")
        default = (
            f"{DEFAULT} is not in the paper: it is gaussian-delta-lssvm, which may also rescale the weights, and "
            f"chooses its preprocessing on the calibration set ({self.default.preprocessing_})."
        )
        return [*notes, *self.models[self.preferred.title].lssvm.notes_, *row_notes(self.study), default]

    @property
    def takeaway(self) -> str:
        title = self.preferred.title
        scalars = self.models[title].function_scalars
        theirs = f" (published: {self.experiment.kept} of {self.experiment.kernels})" if self.experiment else ""
        nmse, lowest = number(self.table.at[title, "nmse"]), number(self.test[title].min())
        peeked = "no less" if lowest == nmse else f"**{lowest}**, which new samples need not repeat"
        return (
            f"Scaling keeps {np.count_nonzero(scalars)} of {len(scalars)} functions{theirs}, for an NMSE of "
            f"**{nmse}**. Choosing the number of kernels on the test rows would claim {peeked}."
        )


def _variants(study: Study) -> list[Variant]:
    """Raw spectra always; SNV where it can be applied."""
    variants: list[Variant] = []
    for pretreatment in PRETREATMENTS:
        try:
            chain = study.training.sample().candidates(pretreatment.preprocess)[0].chain
            chain.apply(study.spectra.values[study.rows.used])
        except DataError:
            if not variants:
                raise
            continue
        variants += [Variant(pretreatment, scaled=False), Variant(pretreatment, scaled=True)]
    return variants


@one_blas_thread()
def rerun_gaussians(
    study: Study, progress: Progress | None = None, counts: range = published.KERNEL_COUNTS, beside: str | None = None
) -> GaussianRerun:
    """Try each of `counts` that the axis has room for, and choose among them on the calibration set.

    The paper's data is recognised. With `beside`, "tecator" or "wine", there is a verdict only if it is that one.
    """
    if beside is not None:
        require_choice("beside", beside, published.KERNEL_EXPERIMENTS)
    study = own_study(study)
    points = len(study.spectra.wavelengths)
    possible = [count for count in counts if count <= points] or [points]
    variants = _variants(study)
    validation = pd.DataFrame(index=possible)
    test = pd.DataFrame(index=possible)
    models = {}
    with reporting(progress):
        with share(0, 0.95):
            for variant in steps(variants, lambda variant: variant.title):
                fits = [fit_variant(study.training, variant, count) for count in steps(possible, "{} kernels".format)]
                errors = [fit.lssvm.cv_rmse_**2 / target_variance(study) for fit in fits]
                models[variant.title] = fits[first_best(errors)]
                validation[variant.title] = errors
                test[variant.title] = [scored(study, fit)["nmse"] for fit in fits]
        with share(0.95, 1, DEFAULT):
            default = study.fit("gaussian-delta-lssvm")
    return GaussianRerun(study, variants, validation, test, models, default, beside)
