"""Looks messages up in a gettext catalogue, also those that the engine has already filled with a name or number."""

import gettext
import re
from collections.abc import Mapping

_PLACE = re.compile(r"\{(\d+)\}")


def _pattern(template: str) -> re.Pattern[str]:
    words = _PLACE.split(template)[::2]
    return re.compile("(.*?)".join(map(re.escape, words)), re.DOTALL)


def _specificity(template: str) -> tuple[int, int]:
    """A message that quotes another must be tried before the one that it quotes, so opening words count first."""
    words = _PLACE.split(template)[::2]
    return len(words[0]), sum(map(len, words))


class Translator:
    """The engine's messages stand in the catalogue as templates, with {0}, {1} and so on for what is filled in."""

    def __init__(self, catalogue: gettext.NullTranslations) -> None:
        self._catalogue = catalogue
        entries: Mapping[object, str] = getattr(catalogue, "_catalog", {})  # gettext has no public way to list them.
        templates = [one for one in entries if isinstance(one, str) and _PLACE.search(one)]
        templates.sort(key=_specificity, reverse=True)
        self._templates = {template: _pattern(template) for template in templates}

    def __call__(self, message: str) -> str:
        if not message:  # gettext would answer with the catalogue's header.
            return message
        translated = self._catalogue.gettext(message)
        if translated != message:
            return translated
        for template, pattern in self._templates.items():
            if found := pattern.fullmatch(message):
                # What ends like a sentence is another message. Anything else is a name or number, and stays.
                fillings = [self(part) if part.endswith(".") else part for part in found.groups()]
                return _fill(self._catalogue.gettext(template), fillings)
        return message


def _fill(template: str, fillings: list[str]) -> str:
    return _PLACE.sub(lambda place: dict(enumerate(fillings)).get(int(place[1]), place[0]), template)
