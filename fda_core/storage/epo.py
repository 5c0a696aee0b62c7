"""The step EPO to and from its schemas. Its settings hold the scans, and so go only into a project."""

from fda_core.preprocessing.chain import Chain, Preprocess, steps_and_names
from fda_core.preprocessing.epo import EPO, Removal
from fda_core.preprocessing.repeats import RepeatScans
from fda_core.storage.plain import copy_as, store_as
from fda_core.storage.schemas import calibration_v3 as schema
from fda_core.storage.schemas.arrays import ArrayReader, ArrayWriter
from fda_core.storage.schemas.schema import require


def epo_to_stored(step: EPO, arrays: ArrayWriter) -> schema.EPO:
    if scans := step.scans:
        return schema.EPO(step.checked_count(), arrays.add(scans.values), store_as(schema.RepeatScans, scans, arrays))
    return schema.EPO(step.checked_count(), arrays.add(step.table()), None)


def epo_from_stored(stored: schema.EPO, arrays: ArrayReader) -> EPO:
    if stored.scans is None:
        return EPO(arrays.floats(stored.values, ndim=2), stored.n_components)
    axis = arrays.floats(stored.scans.wavelengths, ndim=1)
    require(len(axis) and (axis[1:] > axis[:-1]).all(), "the axis of its repeat scans does not ascend")
    values = arrays.shaped(stored.values, len(stored.scans.labels), len(axis))
    return EPO(copy_as(RepeatScans, stored.scans, values=values, wavelengths=axis, held_out=()), stored.n_components)


def fitted_epo_to_stored(step: EPO, arrays: ArrayWriter) -> schema.FittedEPO:
    return store_as(schema.FittedEPO, step.removal_, arrays, n_components=int(step.n_components))


def fitted_epo_from_stored(stored: schema.FittedEPO, arrays: ArrayReader) -> EPO:
    """Make a step that treats spectra as it did. It has no differences to be fitted on again."""
    step = EPO(n_components=stored.n_components)
    step.removal_ = copy_as(Removal, stored, directions=arrays.floats(stored.directions, ndim=2))
    return step


def return_differences(chain: Chain, preprocess: Preprocess) -> None:
    """Give each EPO of a stored chain the differences that it was fitted on, so that it can be fitted again."""
    fitted = [step for step in chain.steps_ if isinstance(step, EPO)]
    given = [step for step in steps_and_names(preprocess) if isinstance(step, EPO)]
    for step, as_given in zip(fitted, given, strict=False):  # a filter design drops the step
        step.differences = as_given.differences
