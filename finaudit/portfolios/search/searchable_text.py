"""Text as a search compares it: without case or accents, in any script."""

import re
import unicodedata
from typing import Any

from django.db import models

_ACCENTS = re.compile("[\0\u0300-\u036f]")


def fold(*texts: str) -> str:
    """For example, Müller STRAẞE becomes muller strasse."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", " ".join(texts)).casefold())
    return unicodedata.normalize("NFC", plain)


class FoldedField(models.TextField):
    """An entity's key and name, folded whenever it is saved. Bulk SQL must call `fold` itself."""

    def pre_save(self, model_instance: Any, add: bool) -> str:
        return fold(model_instance.key, model_instance.name)
