"""The design of a cheap instrument: a few filters, and a Gaussian process on their readings alone."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from fda_core._base.arrays import Floats
from fda_core._base.checks import require_count, require_finite
from fda_core._base.errors import DataError, PointError
from fda_core._base.estimators import checked_input
from fda_core._base.keys import key_of
from fda_core._base.progress import steps
from fda_core._base.scaling import first_best, rms, scale_of
from fda_core.methods.base import Method
from fda_core.methods.filter_choices import Catalog, Choices, filter_choices
from fda_core.methods.fit import Fit, fit_on
from fda_core.methods.result import MethodResult
from fda_core.methods.settings import Amount, Count
from fda_core.methods.training import Treated
from fda_core.models.gaussian_process import NoisyInputProcess
from fda_core.models.instrument import Instrument
from fda_core.models.predictor import project
from fda_core.notes import Note
from fda_core.notes import filters as notes
from fda_core.notes.phrases import counted
from fda_core.preprocessing import Absorbance, Chain, Crop, ExcludeBands, Preprocess, Step
from fda_core.preprocessing.filters import FilterReadings, are_measured, responses, steps_at
from fda_core.samples.groups import replicate_labels
from fda_core.selection.exchange import LEAST_NOISE, ExchangeSearch

MOST_FILTERS = 40  # more would be a spectrometer
USUAL_NOISE = 1e-4  # of the typical value of the spectra: a signal-to-noise ratio of 10,000
LARGEST_DIP = 5  # standard deviations of the noise, which hardly any reading falls by


class FiltersMethod(Method):
    """Choose a few Gaussian filters or LEDs, and fit a Gaussian process on their readings alone.

    Forward selection and exchanges find sets of filters with a low held-out error in a linear model, given the
    sensor's noise. The evidence of a Gaussian process on each set's whitened readings picks one. The best design of
    half as many filters, with more added, is among those sets. The final process weights each direction by its
    relevance.

    Of the preprocessing, a crop or excluded bands limit where filters may lie, and absorbance is computed from the
    readings. Other steps need a spectrum, and are left out with a note.

    Parameters
    ----------
    n_filters : int
    width : float, optional
        The full width at half height, in the unit of the axis. By default 20, or an eighth of a shorter axis.
    noise : float, optional
        The standard deviation of one reading, on the scale of the spectra's values. By default, a ten-thousandth of
        their root mean square.
    catalog : list, optional
        The only filters to choose among. Each is a (centre, width), or a centre with the `width` above.
    screening : bool
        Whether spectra whose reference value is plainly wrong are set aside.

    Attributes
    ----------
    centers_, widths_ : arrays of shape (n_filters,)
        By ascending centre.
    noise_ : float
    design_ : DataFrame
        One row a filter: center, width, the low and high ends at half height, and noise.

    Examples
    --------
    >>> from fda_core import load_example, make_method
    >>> meat = load_example("tecator")[:60]
    >>> model = make_method("filters", meat.wavelengths, n_filters=3, width=20).fit(meat.values, meat.samples["fat"])
    >>> readings = model.readings(meat.values)
    >>> readings.shape, np.allclose(model.predict_readings(readings), model.predict(meat.values))
    ((60, 3), True)
    """

    name = "filters"
    title = "A few filters"
    explanation = "Chooses the filters or LEDs of a cheap instrument, and predicts from their readings alone."
    complexity = 4
    cost = 0.5
    robust = True
    is_default = False
    offered_settings = (
        Count(name="n_filters", label="Filters", high=MOST_FILTERS, advanced=False),
        Amount(
            name="width",
            label="Width at half height",
            empty="usually 20",
            step=5.0,
            help="In the unit of the axis. Interference filters have 10 to 20 nm, and LEDs 30 to 100.",
            advanced=False,
        ),
        Amount(
            name="noise",
            label="Sensor noise",
            empty="1/10,000 of the signal",
            step=0.0001,
            help="The standard deviation of repeated readings, on the scale of your spectra, such as 0.0005 in "
            "absorbance.",
            advanced=False,
        ),
    )

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        n_filters: int = 6,
        width: float | None = None,
        noise: float | None = None,
        catalog: Catalog | None = None,
        screening: bool = True,
        random_state: int = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.n_filters = n_filters
        self.width = width
        self.noise = noise
        self.catalog = catalog
        self.screening = screening
        self.random_state = random_state

    def _choose(self, candidates: list[Treated]) -> list[Fit]:
        count = require_count("The number of filters", self.n_filters, 1)
        if count > MOST_FILTERS:
            raise DataError(f"A design has at most {MOST_FILTERS} filters, but {count} were asked for. Use fewer.")
        fixed = candidates[0].chain.steps_
        windows: list[Step] = [step for step in fixed if isinstance(step, Crop | ExcludeBands)]
        conversions: list[Step] = [step for step in fixed if isinstance(step, Absorbance)]
        training = candidates[0].training
        measured = training.treated(windows)
        axis = measured.chain.wavelengths_
        noise = self._noise_of(measured.X)
        choices = filter_choices(axis, self.width, self.catalog)

        raw = measured.X @ responses(choices.centers, choices.widths, axis).T
        conversion = Chain(conversions)
        readings = conversion.fit_apply(raw)
        noises = np.sqrt(np.mean(np.square(conversion.apply(raw + noise) - readings), axis=0))
        samples = replicate_labels(training.y, training.group_ids)
        search = ExchangeSearch(readings, noises, training.y, samples, choices.clashes)

        def evidence(taken: tuple[int, ...]) -> float:
            columns = list(taken)
            whitening, input_noise = _whitening(readings[:, columns], noises[columns])
            process = NoisyInputProcess(input_noise, relevance=0, random_state=self.random_state)
            process.tune(process.with_noise(project(readings[:, columns], whitening)), training.y, training.group_ids)
            return process.log_evidence_

        taken = list(_best_set(search, count, evidence))
        filters = FilterReadings(choices.centers[taken].tolist(), choices.widths[taken].tolist(), noise)
        chain = Chain([*windows, filters, *conversions], wavelengths=training.wavelengths)
        treated = Treated(training, key_of(filters), chain, chain.fit_apply(training.spectra()))
        whitening, input_noise = _whitening(treated.X, noises[taken])
        # Without relevance weights, a filter that adds little would count as much as any, and raise the error.
        best = fit_on(treated, whitening, NoisyInputProcess(input_noise, random_state=self.random_state))
        _require_enough_light(best.treated, noise)
        unused = [step.describe() for step in fixed if step not in (*windows, *conversions)]
        self._design_notes = self._notes_on(best, choices, unused)
        return [best]

    def _noise_of(self, X: Floats) -> float:
        if self.noise is None:
            return USUAL_NOISE * rms(X)
        if not isinstance(self.noise, Real) or not 0 <= self.noise < np.inf:
            raise DataError(f"The sensor's noise is a standard deviation, and cannot be {self.noise!r}. Try 0.0005.")
        return float(self.noise)

    def _notes_on(self, fit: Fit[NoisyInputProcess], choices: Choices, unused_steps: list[str]) -> list[Note]:
        instrument = Instrument(fit.treated.chain)
        found = list(choices.notes)
        if unused_steps:
            found.append(notes.steps_need_a_spectrum(unused_steps))
        if len(instrument.centers) < self.n_filters:
            found.append(notes.fewer_filters(len(instrument.centers), self.n_filters))
        at_the_edge = ~are_measured(instrument.centers, instrument.widths, instrument.filters.axis_)
        if at_the_edge.any():
            found.append(notes.filters_at_the_edge(instrument.centers[at_the_edge].tolist()))
        axis_steps = steps_at(instrument.centers, instrument.filters.axis_)
        if (axis_steps > instrument.widths).any():
            found.append(notes.filters_finer_than_spectra(float(axis_steps.max())))
        slopes = fit.model.formula_.slopes(project(fit.treated.X, fit.projection))
        moved = rms(np.linalg.norm(slopes * fit.model.input_noise, axis=1))
        if instrument.noise:
            found.append(notes.sensor_noise(instrument.noise, self.noise is None, moved))
        return found

    def _with_parts(self, result: MethodResult) -> MethodResult:
        summary = f"{counted(result.n_variables, 'filter')}, {result.summary}"
        return replace(result, summary=summary, notes=(*result.notes, *self._design_notes))

    def restore(self, result: MethodResult) -> Self:
        instrument = Instrument(result.chain)
        self.centers_ = instrument.centers
        self.widths_ = instrument.widths
        self.noise_ = instrument.noise
        self.design_ = instrument.table()
        return super().restore(result)

    def readings(self, X: ArrayLike) -> Floats:
        """What the filters would read from spectra of shape (n, m), without noise. The shape is (n, n_filters)."""
        values = checked_input(self, X, fitting=False)
        return Instrument(self.chain_).readings(values)

    def predict_readings(self, readings: ArrayLike) -> Floats:
        """Predictions of shape (n,) from readings of shape (n, n_filters), in the order of `centers_`."""
        check_is_fitted(self)
        values = np.atleast_2d(np.asarray(readings, dtype=float))
        if values.shape[1:] != self.centers_.shape:
            raise DataError(
                f"The design has {counted(len(self.centers_), 'filter')}, but the readings have the shape "
                f"{values.shape}. Give one row a sample, and one column a filter."
            )
        require_finite(values, self.centers_)
        return self.result_.predictor.predict(Instrument(self.chain_).spectra_reading(values))


def _whitening(readings: Floats, noises: Floats) -> tuple[Floats, Floats]:
    """The projection that gives the readings' small differences an equal say, and the noise in each of its results."""
    centred = readings - readings.mean(axis=0)
    noises = np.maximum(noises, LEAST_NOISE * scale_of(centred))
    in_noise_units = centred / noises
    covariance = in_noise_units.T @ in_noise_units / len(centred) + np.eye(len(noises))
    variances, axes = np.linalg.eigh(covariance)
    spreads = np.sqrt(np.maximum(variances, 1))  # the noise alone gives 1, so less is rounding error
    axes *= np.where(np.sqrt(np.arange(1, len(axes) + 1)) @ axes < 0, -1, 1)  # libraries differ in their signs
    return axes.T / noises / spreads[:, None], 1 / spreads


def _best_set(search: ExchangeSearch, count: int, evidence: Callable[[tuple[int, ...]], float]) -> tuple[int, ...]:
    """Choose among the sets of a fresh search, and the best set of half the size with filters added.

    The search judges by a linear model, which spends further filters on a curve that the process follows anyway.
    """
    best: tuple[int, ...] = ()
    sizes = [count // 2, count] if count > 1 else [count]
    for size in steps(sizes, lambda _: "choosing the filters", sizes):
        finalists = search.best_sets(size)
        if best:
            finalists.append(tuple(sorted(search.grown(best, size))))
        best = finalists[first_best([-evidence(each) for each in finalists])]
    return best


def _require_enough_light(treated: Treated, noise: float) -> None:
    """Absorbance has no value for a reading that the noise has taken below zero."""
    try:
        treated.chain.apply(treated.training.spectra() - LARGEST_DIP * noise)
    except PointError:
        raise DataError(
            f"Some readings are too dark for a sensor noise of {noise:.2g}: they could fall to zero, which has no "
            "absorbance. Crop the dark region, give a lower noise, or leave out the step absorbance."
        ) from None
