"""A visitor's data and settings, as the library's own objects."""

from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass

from fda_core.errors import DataError, PointError
from fda_core.methods import Method, make_method
from fda_core.methods.training import Treated
from fda_core.preprocessing import Preprocess, Step, average_replicates
from fda_core.spectra import Spectra
from fda_core.ui.dataset import Dataset, current_dataset
from fda_core.ui.settings import BasisSettings, MethodSettings, PreprocessSettings, RowSettings
from fda_core.ui.workspace import Workspace
from fda_core.validation import Study
from fda_core.validation.partition import NO_GROUPS


@dataclass(frozen=True)
class Analysis:
    """A snapshot, which later changes on the screens do not touch. A job keeps the one that it was started with."""

    dataset: Dataset
    study: Study
    study_key: Hashable
    rows: RowSettings
    steps: list[Step]  # the named chain, on which the Outliers, Basis and Selection screens work
    automatic: bool  # whether methods may add a pretreatment of their own choice after it
    basis: BasisSettings
    methods: MethodSettings

    @property
    def unit(self) -> str | None:
        return self.study.spectra.unit

    @property
    def named_chain(self) -> Preprocess:
        return self.steps or "none"

    @property
    def preprocess(self) -> Preprocess:
        if not self.automatic:
            return self.named_chain
        return [*self.steps, "auto"] if self.steps else "auto"

    @property
    def chain_key(self) -> Hashable:
        """Changes with the rows and the named chain."""
        return self.study_key, tuple((step.name, repr(step.settings())) for step in self.steps)

    def method(self, name: str, *, on_named_chain: bool = False) -> Method:
        """The unfitted method with all that was set by hand. A pinned basis pins the named chain with it."""
        basis = self.basis.pins(name)
        preprocess = self.named_chain if basis or on_named_chain else self.preprocess
        return make_method(name, None, preprocess, random_state=self.rows.seed, **basis, **self.methods.pins(name))

    def key(self, *names: str, on_named_chain: bool = False) -> Hashable:
        """Changes whenever a result of these methods would, and at no other time."""
        pins = [(name, self.basis.pins(name), self.methods.pins(name)) for name in names]
        return self.chain_key, self.automatic and not on_named_chain, repr(pins)

    def treated(self, *more: Step) -> Treated:
        """The training rows after the named chain: the very object that the methods use."""
        try:
            return self.study.training.sample().treated([*self.steps, *more])
        except PointError:
            self.study.fit("plsr", [*self.steps, *more])  # meets the same value, and names its sample
            raise


def working_spectra(workspace: Workspace) -> Spectra:
    """The loaded spectra, with their replicates averaged if that was asked for."""
    dataset, rows = current_dataset(workspace), workspace.part(RowSettings)
    if not rows.average or (groups := rows.groups) is None:
        return dataset.spectra
    key = dataset.token, groups, rows.split_column
    return workspace.memo("averaged", key, lambda: average_replicates(dataset.spectra, groups, rows.split_column))


def current_study(workspace: Workspace) -> tuple[Study, Hashable]:
    """The study and its key. It is kept, with all that it has fitted, for as long as the rows stay the same."""
    dataset, rows = current_dataset(workspace), deepcopy(workspace.part(RowSettings))
    if (target := rows.target) is None:
        raise DataError(
            "These spectra have no numeric column to predict. Add a file of reference values on the Data screen."
        )
    spectra, split, exclude = working_spectra(workspace), rows.split_argument(), rows.excluded
    key = dataset.token, spectra is dataset.spectra, target, rows.groups, split, exclude, rows.folds, rows.seed

    def new_study() -> Study:
        groups = NO_GROUPS if rows.groups is None else rows.groups
        return Study(
            spectra, target, groups=groups, split=split, exclude=exclude, folds=rows.folds, random_state=rows.seed
        )

    return workspace.memo("study", key, new_study), key


def current_analysis(workspace: Workspace) -> Analysis:
    """Raises `DataError` where the Data screen needs attention."""
    study, key = current_study(workspace)
    preprocess = workspace.part(PreprocessSettings)
    return Analysis(
        current_dataset(workspace),
        study,
        key,
        deepcopy(workspace.part(RowSettings)),
        preprocess.steps(),
        preprocess.pretreatment == "auto",
        deepcopy(workspace.part(BasisSettings)),
        deepcopy(workspace.part(MethodSettings)),
    )
