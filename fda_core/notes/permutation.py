"""Notes on whether a result could be chance."""

from fda_core.notes.note import note


@note
def against_chance(
    is_significant: bool, p_value: float, as_good: int, rounds: int, figure: str, observed: str, typical: str
) -> str:
    opening = "Chance is unlikely to explain this result" if is_significant else "Chance could explain this result"
    return (
        f"{opening} (p = {p_value:.2g}). The {figure} is {observed}, against typically {typical} with shuffled "
        f"reference values, and {f'{as_good:,}' if as_good else 'none'} of the {rounds:,} shuffles did as well."
    )


@note
def how_shuffled(has_groups: bool, batch: str, as_classes: bool) -> str:
    text = "In each shuffle, the whole method was chosen and fitted afresh in every fold."
    if has_groups:
        text += " Groups exchanged their values whole."
    if batch and as_classes:
        text += f" Labels were shuffled within each {batch}, and between those that hold one class only."
    elif batch:
        text += f" Values were shuffled within each {batch}, and its mean was exchanged with that of another."
    return text


@note
def not_accuracy() -> str:
    return "A small p says that the spectra hold some signal. It does not say that the error is small enough."
