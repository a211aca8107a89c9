"""What the undo of an import of figures takes away, in words."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from finaudit.portfolios.data.corrections import CORRECTED
from finaudit.portfolios.data.history import changes_of
from finaudit.portfolios.data.rows import cells_of
from finaudit.portfolios.data.schema import Schema
from finaudit.portfolios.imports.undoing import reach_of
from finaudit.portfolios.models import Import
from finaudit.readers.names import listed, quoted
from scoring.results.words import counted


def losses(upload: Import) -> list[str]:
    portfolio, version = upload.portfolio, upload.version
    assert version
    schema, _ = reach_of(upload)
    changed = portfolio.observations.filter(replaced_in=version).count()
    added = portfolio.observations.filter(added_in=version).count() - changed
    entities = portfolio.entities.filter(added_in=version).published(portfolio.version).count()
    columns = [column.name for column in portfolio.schema.columns if not schema.column(column.name)]
    lines = {
        f"{counted(entities, 'entity', 'entities')} that it added": entities,
        f"{counted(added, 'observation')} that it added": added,
        f"Its changes to {counted(changed, 'observation')}. The earlier values come back": changed,
        f"{counted(len(columns), 'column')} that it added: {listed(columns)}": len(columns),
        f"{counted(filings := upload.filings.count(), 'filing')}, with any revisions": filings,
        counted(reports := upload.reports.count(), "annual report"): reports,
    }
    return [*(line for line, count in lines.items() if count > 0), *_corrections(upload, schema)]


def _corrections(upload: Import, schema: Schema) -> Iterator[str]:
    """Those made since, to an observation or a column that goes. The others stay."""
    portfolio, version = upload.portfolio, upload.version
    assert version
    numbers = portfolio.versions.filter(number__gt=version, summary__startswith=CORRECTED).values("number")
    reached = Exists(reach_of(upload)[1].filter(entity=OuterRef("entity")))
    corrected = portfolio.observations.filter(reached, added_in__in=numbers).values("entity")
    columns = {cell.name for cell in cells_of(schema)}
    for entity in portfolio.entities.filter(pk__in=corrected).order_by("key"):
        periods = set(entity.observations.published(version - 1).values_list("period_label", flat=True))
        latest = {(change.period, change.column): change for change in reversed(changes_of(entity))}
        for (period, column), change in latest.items():
            by_hand = change.version.number > version and change.version.summary.startswith(CORRECTED)
            if by_hand and not (period in periods and column in columns):
                yield (
                    f"The manual correction of {quoted(column)} of {f'{entity} {period}'.strip()} to "
                    f"{change.after or 'blank'}, by {change.version.author}: "
                    f"{change.version.summary.removeprefix(CORRECTED)}"
                )
