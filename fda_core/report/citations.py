"""How a paper describes each method, and the works to cite for the methods, the steps and the splits."""

from typing import NamedTuple

from fda_core.preprocessing import EMSC, EPO, MSC, SNV, AsymmetricBaseline, Detrend, SavitzkyGolay, Step

BARKER = "M. Barker and W. Rayens, Partial least squares for discrimination, J. Chemom. 17 (2003) 166–173."
BARNES = (
    "R. J. Barnes, M. S. Dhanoa and S. J. Lister, Standard normal variate transformation and de-trending of "
    "near-infrared diffuse reflectance spectra, Appl. Spectrosc. 43 (1989) 772–777."
)
BREIMAN = "L. Breiman, Stacked regressions, Mach. Learn. 24 (1996) 49–64."
EILERS = (
    "P. H. C. Eilers and H. F. M. Boelens, Baseline correction with asymmetric least squares smoothing, report, "
    "Leiden University Medical Centre (2005)."
)
GALVAO = (
    "R. K. H. Galvão et al., A method for calibration and validation subset partitioning, Talanta 67 (2005) 736–740."
)
GELADI = (
    "P. Geladi, D. MacDougall and H. Martens, Linearization and scatter-correction for near-infrared reflectance "
    "spectra of meat, Appl. Spectrosc. 39 (1985) 491–500."
)
HOERL = (
    "A. E. Hoerl and R. W. Kennard, Ridge regression: biased estimation for nonorthogonal problems, Technometrics 12 "
    "(1970) 55–67."
)
KARNA = (
    "T. Kärnä and A. Lendasse, Gaussian fitting based FDA for chemometrics, IWANN 2007, Lect. Notes Comput. Sci. 4507, "
    "186–193."
)
KENNARD = "R. W. Kennard and L. A. Stone, Computer aided design of experiments, Technometrics 11 (1969) 137–148."
MARTENS = (
    "H. Martens and E. Stark, Extended multiplicative signal correction and spectral interference subtraction, "
    "J. Pharm. Biomed. Anal. 9 (1991) 625–635."
)
MASSY = (
    "W. F. Massy, Principal components regression in exploratory statistical research, J. Am. Stat. Assoc. 60 (1965) "
    "234–256."
)
NORGAARD = (
    "L. Nørgaard et al., Interval partial least-squares regression (iPLS): a comparative chemometric study with an "
    "example from near-infrared spectroscopy, Appl. Spectrosc. 54 (2000) 413–419."
)
RASMUSSEN = "C. E. Rasmussen and C. K. I. Williams, Gaussian Processes for Machine Learning, MIT Press (2006)."
ROGER = (
    "J.-M. Roger, F. Chauchard and V. Bellon-Maurel, EPO-PLS external parameter orthogonalisation of PLS, Chemom. "
    "Intell. Lab. Syst. 66 (2003) 191–204."
)
ROSSI = (
    "F. Rossi, D. François, V. Wertz and M. Verleysen, A functional approach to variable selection in spectrometric "
    "problems, ICANN 2006, Lect. Notes Comput. Sci. 4131, 11–20."
)
SAVITZKY = (
    "A. Savitzky and M. J. E. Golay, Smoothing and differentiation of data by simplified least squares procedures, "
    "Anal. Chem. 36 (1964) 1627–1639."
)
VARMA = (
    "S. Varma and R. Simon, Bias in error estimation when using cross-validation for model selection, BMC "
    "Bioinformatics 7 (2006) 91."
)
WOLD = (
    "S. Wold, M. Sjöström and L. Eriksson, PLS-regression: a basic tool of chemometrics, Chemom. Intell. Lab. Syst. 58 "
    "(2001) 109–130."
)

OF_STEPS: dict[type[Step], str] = {
    SNV: BARNES,
    Detrend: BARNES,
    MSC: GELADI,
    EMSC: MARTENS,
    SavitzkyGolay: SAVITZKY,
    AsymmetricBaseline: EILERS,
    EPO: ROGER,
}
OF_SPLITS = {"kennard-stone": KENNARD, "spxy": GALVAO}


class Protocol(NamedTuple):
    """What a method is, its sources, and what it chooses. Each choice has the setting that would pin it, if any."""

    description: str
    sources: tuple[str, ...]
    choices: dict[str, str | None]


_COMPONENTS: dict[str, str | None] = {"the number of components": "n_components"}
_SPLINES: dict[str, str | None] = {"the number of B-splines": "size", "the selected coefficients": None}
_KERNELS: dict[str, str | None] = {"the number of kernels": "size", "their centres and widths": None}
_TUNING: dict[str, str | None] = {"the hyperparameters": None}

PROTOCOLS = {
    "plsr": Protocol("partial least squares regression (PLSR)", (WOLD,), _COMPONENTS),
    "plsda": Protocol("partial least squares discriminant analysis (PLS-DA)", (BARKER,), _COMPONENTS),
    "pcr": Protocol("principal component regression (PCR)", (MASSY,), _COMPONENTS),
    "ridge": Protocol("ridge regression", (HOERL,), {"the penalty": "alpha"}),
    "ipls": Protocol(
        "forward interval PLS (iPLS)", (NORGAARD,), {"the intervals": None, "the number of components": None}
    ),
    "spline-mi-linear": Protocol(
        "linear regression on B-spline coefficients selected by mutual information", (ROSSI,), _SPLINES
    ),
    "spline-mi-rbfn": Protocol(
        "radial basis function networks on B-spline coefficients selected by mutual information",
        (ROSSI,),
        _SPLINES | _TUNING,
    ),
    "gaussian-lssvm": Protocol(
        "least-squares support vector regression on the weights of fitted Gaussian kernels",
        (KARNA,),
        _KERNELS | _TUNING,
    ),
    "gaussian-delta-lssvm": Protocol(
        "least-squares support vector regression on the weights of fitted Gaussian kernels, scaled by the Delta Test",
        (KARNA,),
        _KERNELS | {"the scaling": None} | _TUNING,
    ),
    "bands": Protocol(
        "Gaussian process regression on a few selected wavelength ranges", (RASMUSSEN,), {"the ranges": None} | _TUNING
    ),
    "filters": Protocol(
        "Gaussian process regression on the simulated readings of a few optical filters",
        (RASMUSSEN,),
        {"the filters": None} | _TUNING,
    ),
    "auto": Protocol(
        "a weighted committee chosen among linear models, such as PLS, and Gaussian process models",
        (BREIMAN, WOLD, RASMUSSEN),
        {"the members": None, "their hyperparameters": None, "their weights": None},
    ),
}
