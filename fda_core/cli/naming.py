"""Options that name samples or targets. They are apart from `recipes`, which imports all that fits a model."""

from collections.abc import Collection

from fda_core._base.errors import DataError
from fda_core.notes.phrases import quoted
from fda_core.samples.names import known_names
from fda_core.spectra import Spectra


def comma_separated(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def excluded_names(texts: list[str], spectra: Spectra) -> list[str]:
    """A text is one name if the spectra have it, commas and all."""
    known = known_names(spectra)
    return [name for text in texts for name in ([text] if text in known else comma_separated(text))]


def exclusions_of(exclude: list[str], reasons: list[str], spectra: Spectra) -> dict[str, str]:
    """All that --exclude and --reason name, each with its reason or ""."""
    explained = dict(_named("--reason", text, known_names(spectra)) for text in reasons)
    return dict.fromkeys(excluded_names(exclude, spectra), "") | explained


def _named(option: str, text: str, names: Collection[str]) -> tuple[str, str]:
    """The two halves of NAME=VALUE, either of which may hold an equals sign of its own."""
    starts = [name for name in names if text.startswith(f"{name}=")]
    if not starts:
        raise DataError(f"{option} {text!r} must start with one of {quoted(sorted(names))}, and an equals sign.")
    name = max(starts, key=len)
    return name, text.removeprefix(f"{name}=")


def by_target(option: str, texts: list[str], targets: list[str]) -> dict[str, str]:
    """TARGET=VALUE is that target's own, and a plain VALUE holds for the others."""
    plain = [text for text in texts if "=" not in text]
    own = [_named(option, text, targets) for text in texts if "=" in text]
    if len(plain) > 1 or len(dict(own)) < len(own):
        raise DataError(f"{option} was given twice for one target. Name each target once, as in {targets[0]}=VALUE.")
    return {target: text for target in targets for text in plain} | dict(own)
