"""The one error that users are expected to meet."""


class DataError(ValueError):
    """Something that the user can mend. The message names the cause and the remedy."""


class PointError(DataError):
    """One point of one spectrum cannot be used. Callers that know the sample ids word it again with `naming`."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(row, problem)
        self.row, self.problem = row, problem

    def __str__(self) -> str:
        return f"The spectrum in row {self.row + 1} {self.problem}"

    def naming(self, sample: object) -> DataError:
        return DataError(f"Sample {sample} {self.problem}")
