"""A firm's own procedures for an area."""

from django.db import models

from finaudit.cases.models.areas import AREAS

LISTS = {"": "A whole entity"} | AREAS


class ProcedureList(models.Model):
    """New cases start from it, in place of the built-in list. Without `steps`, the built-in one applies."""

    area = models.CharField(max_length=30, choices=LISTS, blank=True, unique=True)
    steps = models.JSONField(default=list, help_text="Each has a `text` and an `assertion`.")
    version = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Procedures for {LISTS[self.area].lower()}"
