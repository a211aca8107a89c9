"""What hangs on a row, found from the models themselves, so that a new table is covered by itself."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cache, reduce
from operator import or_
from typing import Any

from django.db import models
from django.db.models import FileField, Q, QuerySet

Rows = QuerySet[Any]


def _referring(model: Any) -> list[Any]:
    """The foreign keys that lead to it, those of many-to-many tables included."""
    relations = model._meta.get_fields(include_hidden=True)
    return [
        each.field for each in relations if each.auto_created and not each.concrete and not each.many_to_many
    ]


@cache
def path_to(model: Any, owner: Any) -> str | None:
    """The shortest look-up from a row to the `owner` that it must belong to, if there is one."""
    waiting, seen = deque([(model, "")]), {model}
    while waiting:
        at, path = waiting.popleft()
        if at is owner:
            return path + "pk"
        for field in at._meta.fields:
            if field.is_relation and not field.null and field.related_model not in seen:
                seen.add(field.related_model)
                waiting.append((field.related_model, f"{path}{field.name}__"))
    return None


def files_of(rows: Rows) -> set[str]:
    names = [field.name for field in rows.model._meta.fields if isinstance(field, FileField)]
    return {key for name in names for key in rows.order_by().values_list(name, flat=True) if key}


class Branches:
    """Some rows with all that refers to them. A root must not be chosen by the rows of an earlier one."""

    def __init__(self, roots: Iterable[Rows]) -> None:
        self._leaves_first = [rows for root in roots for rows in self._walk(root, ())]
        self._by_model = defaultdict(list)
        for rows in self._leaves_first:
            self._by_model[rows.model].append(rows)

    def _walk(self, rows: Rows, above: tuple[Any, ...]) -> Iterator[Rows]:
        if not rows.exists():
            return
        above = (*above, rows.model)
        for key in _referring(rows.model):
            rule, all_rows = key.remote_field.on_delete, key.model._base_manager
            if rule in (models.PROTECT, models.CASCADE) and not (key.null and key.model in above):
                hanging = all_rows.filter(**{f"{key.name}__in": rows.values("pk")})
                if key.null and rule is models.PROTECT:  # What it points to may hang on it, and go first.
                    hanging = all_rows.filter(pk__in=list(hanging.values_list("pk", flat=True)))
                yield from self._walk(hanging, above)
        yield rows

    @property
    def models(self) -> list[Any]:
        return list(self._by_model)

    def of(self, model: Any) -> Rows:
        ways = (Q(pk__in=rows.values("pk")) for rows in self._by_model.get(model, []))
        return model._base_manager.filter(reduce(or_, ways, Q(pk__in=[])))

    def files(self) -> set[str]:
        return set().union(*map(files_of, self._leaves_first))

    def delete(self) -> int:
        """Inside a transaction. Django's own cascade would load every row, and stop at protected ones."""
        deleted = 0
        for rows in self._leaves_first:
            for key in _referring(rows.model):
                if key.remote_field.on_delete is models.SET_NULL or key.model is rows.model:
                    pointing = key.model._base_manager.filter(**{f"{key.name}__in": rows.values("pk")})
                    pointing.update(**{key.name: None})
            deleted += rows.order_by()._raw_delete(rows.db)
        return deleted
