"""Questions on Gaussian kernels."""

from fda_core.lessons.kernels import Distances, KernelStep, distances, kernel_step
from fda_core.lessons.questions.question import Question

NEAR = 5  # nm


def _is_first_near_the_peaks(result: KernelStep) -> bool:
    if result.peaks is None:
        return False
    so_far = [kernel_step("peaks", step).distance_to_peaks for step in range(result.step + 1)]
    is_near = [distance is not None and distance < NEAR for distance in so_far]
    return is_near[-1] and not any(is_near[:-1])


MOVING = [
    Question[KernelStep](
        f"On the five peaks, find the first step at which a peak is on average within {NEAR} nm of a kernel's centre.",
        is_answered=_is_first_near_the_peaks,
        hint=f"Choose the five peaks, and go one step at a time. Stop as soon as the distance is below {NEAR} nm.",
        explanation=lambda result: (
            f"After {result.step} steps the distance is {result.distance_to_peaks:.1f} nm. The kernels were never told "
            "where the peaks are: they went there because that lowers the fitting error."
        ),
    )
]
DISTANCES = [
    Question[Distances](
        "Make the weights mislead: have some distances stretched more than 20 times as much as others.",
        is_answered=lambda result: result.distortion > 20,
        hint="Keep the raw weights. The more the kernels overlap, the better they can cancel each other.",
        explanation=lambda result: (
            f"With {len(result.functions)} kernels the factor is {result.distortion:.0f}. Large weights of opposite "
            "sign on overlapping kernels make almost no curve, so unlike weights can stand for like spectra."
        ),
    ),
    Question[Distances](
        "Now use 15 kernels or more, and yet keep every distance true to within 1%.",
        is_answered=lambda result: len(result.functions) >= 15 and result.distortion < 1.01,
        hint="Keep the many kernels, and change how their weights are expressed.",
        explanation=lambda result: (
            f"Raw weights would distort by a factor of {distances(len(result.functions), False).distortion:.0f}. The "
            "orthonormal functions make the same curves but cannot cancel each other, so a distance between weights "
            "is one between curves."
        ),
    ),
]
