"""The names of the months, in the languages whose dates can be read."""

import unicodedata

ENGLISH = "january february march april may june july august september october november december"
# Without accents. A short form stands after a slash where it is not how the name begins.
NAMES = (
    ENGLISH,
    "januar/janner februar/feber marz/maerz/mrz april mai juni juli august september oktober november dezember",
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart/mrt april mei juni juli augustus september oktober november december",
    "januari februari mars/marts april maj juni juli augusti september oktober november desember",  # Scandinavian
)


def month_number(word: str, languages: tuple[str, ...]) -> int | None:
    """The month whose name begins so, from 1. None if there is none, or if it may be either of two, as "jui" may."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(each))
    found = {
        number
        for language in languages
        for number, names in enumerate(language.split(), 1)
        if any(name.startswith(plain) for name in names.split("/"))
    }
    return found.pop() if len(found) == 1 else None
