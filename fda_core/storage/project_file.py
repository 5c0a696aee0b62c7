"""The project file: writing one, and opening any of its versions."""

from collections.abc import Sequence
from typing import Any

import msgspec

from fda_core._base.errors import DataError, OwnCodeError
from fda_core.calibration.record import versions
from fda_core.io.sources import NamedBytes
from fda_core.io.writing import Location
from fda_core.project.fitting_runs import CalibrationRun
from fda_core.project.library import LibraryEntry
from fda_core.project.project import Project, Snapshot
from fda_core.project.runs import Result
from fda_core.project.studies import Studies
from fda_core.spectra import Spectra
from fda_core.storage.archive import opened, pack, plain
from fda_core.storage.calibrations import calibration_from_stored, calibration_to_stored
from fda_core.storage.file_kinds import PROJECT_FILE
from fda_core.storage.project_upgrades import upgrade
from fda_core.storage.recipes import recipe_from_stored, recipe_to_stored
from fda_core.storage.results import result_from_stored, result_to_stored
from fda_core.storage.schemas import project_v2 as schema
from fda_core.storage.schemas.arrays import ArrayReader, ArrayWriter
from fda_core.storage.schemas.schema import require
from fda_core.storage.spectra import origin_from_stored, origin_to_stored, spectra_from_stored, spectra_to_stored


def project_bytes(project: Project) -> bytes:
    """Give the content of a project's file. A recipe or a calibration with the user's own code is a `DataError`."""
    arrays = ArrayWriter()
    all_spectra: list[Spectra] = [project.studies.spectra]

    def stored(result: Result[Any] | None) -> schema.Result | None:
        if result is None:
            return None
        spectra = result.study.prepared.loaded
        if spectra not in all_spectra:
            all_spectra.append(spectra)
        try:
            return result_to_stored(result, all_spectra.index(spectra), arrays)
        except OwnCodeError:  # a result of an earlier recipe must not keep the present one from being saved
            return None

    def entry_to_stored(entry: LibraryEntry) -> schema.KeptCalibration:
        judged = tuple(filter(None, map(stored, entry.comparisons.values())))
        calibration = calibration_to_stored(entry.calibration, arrays)
        validations = judged if len(judged) == len(entry.sources) else ()
        return schema.KeptCalibration(entry.name, entry.data_name, calibration, validations, entry.first_name)

    recipe = recipe_to_stored(project.recipe, arrays)
    finished, unfinished = project.results.snapshot()
    results = tuple(filter(None, map(stored, finished)))
    so_far = stored(unfinished)
    entries = tuple(map(entry_to_stored, project.library))
    document = schema.Document(
        versions=versions(),
        spectra=tuple(spectra_to_stored(spectra, arrays) for spectra in all_spectra),
        origin=origin_to_stored(project.origin),
        recipe=recipe,
        results=results,
        unfinished=so_far,
        calibrations=entries,
    )
    try:
        return pack(PROJECT_FILE, msgspec.convert(plain(document), schema.Document), arrays)
    except (TypeError, msgspec.ValidationError) as error:  # what would not open again is not written
        raise DataError(f"The project holds a value that cannot be saved ({error}). Correct it.") from error


def load_project(source: Location | NamedBytes) -> Project:
    """Open a saved project. Nothing in the file is run, and nothing is fitted again.

    Parameters
    ----------
    source : path or NamedBytes

    Returns
    -------
    Project

    Raises
    ------
    DataError
        If the file is damaged, too large, or from a newer release.

    Examples
    --------
    >>> from fda_core import Recipe, load_example
    >>> path = Project(load_example("tecator"), Recipe(target="water")).save("meat.fdaproj")
    >>> load_project(path).recipe
    Recipe(target='water')
    """
    with opened(PROJECT_FILE, source) as file:
        document, arrays = upgrade(file), file.arrays
        own, *earlier = (spectra_from_stored(spectra, arrays) for spectra in document.spectra)
        project = Project(own, recipe_from_stored(document.recipe, arrays), origin_from_stored(document.origin))
        studies = [project.studies, *map(Studies, earlier)]

        finished = tuple(result_from_stored(each, studies[each.spectra], arrays) for each in document.results)
        unfinished = None
        if so_far := document.unfinished:
            require(isinstance(so_far.value, schema.Comparison), "its unfinished result is no comparison")
            unfinished = result_from_stored(so_far, studies[so_far.spectra], arrays)
        entries = tuple(_entry(each, studies, arrays) for each in document.calibrations)
        return project.restore(Snapshot(finished, unfinished, entries))


def _entry(stored: schema.KeptCalibration, studies: Sequence[Studies], arrays: ArrayReader) -> LibraryEntry:
    judged = []
    for each in stored.validations:
        require(isinstance(each.value, schema.Comparison), "a calibration's validation is no comparison")
        judged.append(result_from_stored(each, studies[each.spectra], arrays, CalibrationRun))
    calibration = calibration_from_stored(stored.calibration, arrays)
    judged_targets = [str(result.study.target) for result in judged]
    require(judged_targets in ([], list(calibration.by_target)), "a calibration's validations are of other targets")
    first_name = stored.first_name or stored.name
    return LibraryEntry(stored.name, calibration, stored.data_name, tuple(judged), first_name=first_name)
