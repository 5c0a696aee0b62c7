"""Facts and figures as published. None of them is computed here, and each is shown under the word "published"."""

from typing import NamedTuple

ROSSI = "Rossi et al. (2006), A Functional Approach to Variable Selection in Spectrometric Problems"
KARNA = "Kärnä and Lendasse (2007), Gaussian Fitting Based FDA for Chemometrics"


class GrassRow(NamedTuple):
    variables: int
    nmse: float


class KernelExperiment(NamedTuple):
    title: str
    shape: tuple[int, int, int]  # training spectra, which come first; test spectra; points
    kernels: int
    kept: int  # functions with a scalar above zero
    plain_nmse: float
    scaled_nmse: float
    gain: float  # the share of the NMSE that scaling removes, as the text has it
    scaled_rmse: float | None = None  # None where the paper does not say
    target_range: tuple[float, float] | None = None


# Rossi et al., table 1 and section 4.2
GRASS = {
    "PCR": GrassRow(10, 0.157),
    "PLSR": GrassRow(9, 0.151),
    "MI + RBFN": GrassRow(10, 0.121),
    "MI + LR": GrassRow(10, 0.259),
}
GRASS_DATA = "nitrogen in wet grass, 105 training and 36 test spectra of 1,050 points, split at random by the target"
GRASS_SHAPE = (141, 1050)  # spectra and points
GRASS_BASIS = "155 B-splines of order 5, from sizes 50 to 500"
GRASS_TIMES = {"Coefficients": "a few minutes", "Wavelengths": "several hours (estimated)"}

# Kärnä and Lendasse, table 1 and section 3
KERNEL_EXPERIMENTS = {
    "tecator": KernelExperiment(
        "fat in Tecator", (172, 43, 100), 13, 10, plain_nmse=0.00148, scaled_nmse=0.00116, gain=0.2, scaled_rmse=0.43
    ),
    "wine": KernelExperiment(
        "alcohol in wine",
        (94, 30, 256),
        30,
        4,
        plain_nmse=0.01004,
        scaled_nmse=0.00849,
        gain=0.15,
        target_range=(7.48, 18.5),
    ),
}
KERNEL_COUNTS = range(3, 36)
TECATOR_KERNELS = KERNEL_EXPERIMENTS["tecator"].kernels
