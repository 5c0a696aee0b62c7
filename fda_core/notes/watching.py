"""Notes from a watched folder."""

from fda_core.notes.note import note
from fda_core.notes.phrases import counted


@note
def watching(folder: str, results: str) -> str:
    return f"Watching {folder}. The results go to {results}."


@note
def file_predicted(file: str, rows: int) -> str:
    return f"{file}: {counted(rows, 'row')}."


@note
def file_failed(file: str, cause: str) -> str:
    return f"{file} was not predicted: {cause}"


@note
def no_final_line_end() -> str:
    return "The file's last line has no line end, so it may be unfinished."


@note
def folder_out_of_reach(folder: str, cause: str) -> str:
    return f"{folder} cannot be listed ({cause}). Its files are read once it is back."


@note
def subfolder_passed_over(folder: str, cause: str) -> str:
    return f"{folder} cannot be listed ({cause}), so its files are not predicted until it can."


@note
def results_held(results: str, cause: str) -> str:
    return f"{results} cannot be written to ({cause}). If Excel has it open, close it. The rows are kept until then."


@note
def ledger_out_of_reach(ledger: str, cause: str) -> str:
    return f"{ledger} cannot be written to ({cause}). The files wait until it can."


@note
def back_in_reach(part: str) -> str:
    return f"The {part} can be used again."


@note
def results_set_aside(results: str, copy: str) -> str:
    return (
        f"{results} was saved with other separators, headings or encoding, or has rows that its ledger lacks. That "
        f"copy is now {copy}, and {results} is written again."
    )
