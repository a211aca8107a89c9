"""What the erasure of a portfolio, an entity or an import covers."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from django.apps import apps
from django.db.models import Min, Q

from finaudit.accounts.models import User, name_in
from finaudit.cases.models import Basis, Evidence
from finaudit.erasure.names import ErasedNames
from finaudit.erasure.relations import Branches, Rows
from finaudit.ledger.models import Attachment, Ledger, Sample
from finaudit.parties import models as parties
from finaudit.peers.models import Segmentation
from finaudit.people.models import Assignment, Directory, MessageImport
from finaudit.people.services import MAIL
from finaudit.portfolios.data.schema import ColumnKind
from finaudit.portfolios.imports.undoing import undone_in
from finaudit.portfolios.models import AnnualReport, Entity, Import, Observation, Portfolio, Snapshot
from finaudit.reports.models import Comparison as ReportComparison
from finaudit.risk.models import Comparison, Exploration, Ranking, Ruler, Score, Tally
from finaudit.storage import chunks_of
from finaudit.trial_balances.models import SavedMapping, TrialBalance

Target = Portfolio | Entity | Import

RESULTS = (Snapshot, Comparison, Exploration, Segmentation, Directory)
"""What is computed from all the rows of one `version`, and can be computed again."""
KEY_FIELDS = ("key", "entity_key")
"""A table of a portfolio that has one of these names an entity by it."""


@dataclass(frozen=True)
class Scope:
    """
    Attributes:
        own: The rows that go, with whatever hangs on them.
        results: So do these, which are computed again from what is left.
        names: They are struck out of the text that stays.
        revised: Rankings that were revised with what goes. They lose their scores, and keep their bands.
        shared: Imports that stay, and lose their file and report since those may hold it too.
        bases: What cases that stay had copied from the figures that go.
        addresses: Their messages go.
    """

    portfolio: Portfolio
    own: Branches
    names: ErasedNames
    results: Branches = field(default_factory=lambda: Branches([]))
    shared: Rows = field(default_factory=Import.objects.none)
    bases: Rows = field(default_factory=Basis.objects.none)
    addresses: frozenset[str] = frozenset()
    revised: Rows = field(default_factory=Ranking.objects.none)

    @property
    def is_whole(self) -> bool:
        return Portfolio in self.own.models

    def is_named_in(self, text: str) -> bool:
        """`names` leaves out the entities of a whole portfolio, none of whose text stays."""
        entities = self.portfolio.entities.values_list("key", "name") if self.is_whole else ()
        return self.names.occur_in(text) or ErasedNames(chain(*entities), short_too=True).occur_in(text)


def portfolio_of(target: Target) -> Portfolio:
    return target if isinstance(target, Portfolio) else target.portfolio


def scope_of(target: Target) -> Scope:
    if isinstance(target, Portfolio):
        names = ErasedNames([target.name], short_too=True)
        return Scope(target, Branches([Portfolio.objects.filter(pk=target.pk)]), names)
    target.portfolio.refresh_from_db()
    return _of_entity(target) if isinstance(target, Entity) else _of_import(target)


def _of_entity(entity: Entity) -> Scope:
    portfolio, entities = entity.portfolio, Entity.objects.filter(pk__in=entity.with_merged())
    observations = Observation.objects.filter(entity__in=entities)
    first = observations.aggregate(first=Min("added_in"))["first"]
    versions = Q(pk__in=[]) if first is None else Q(version__gte=first)
    wrote = set(observations.values_list("added_in", flat=True))
    return _scope(portfolio, entities, [], versions, versions | Q(version=None), wrote)


def _of_import(upload: Import) -> Scope:
    """An applied import counts as undone by the next version."""
    portfolio, same = (
        upload.portfolio,
        upload.portfolio.imports.filter(kind=upload.kind, sha256=upload.sha256),
    )
    twins = [
        each
        for each in same.filter(engagement_id=upload.engagement_id).exclude(pk=upload.pk).light()
        if each.sole_key == upload.sole_key
    ]
    examined = {"ledger", "list"} & upload.about.keys()  # every examination of the file goes
    in_force = any(twin.state == Import.State.APPLIED for twin in twins) and not examined
    ids = [upload.pk, *(twin.pk for twin in twins if not (in_force or twin.version))]
    roots: list[Rows] = [Import.objects.filter(pk__in=ids)]
    if not in_force:
        roots += [TrialBalance.objects.filter(pk=upload.about.get("trial"))]
        roots += [Ledger.objects.filter(pk=upload.about.get("ledger"))]
        roots += [parties.PartyList.objects.filter(import_id__in=ids)]
    if upload.version is None:
        return _scope(portfolio, Entity.objects.none(), roots, Q(pk__in=[]), Q(pk__in=[]), set())
    mail = MessageImport.objects.filter(source=upload).first()
    first, until = upload.version, (mail.undone_in if mail else undone_in(upload)) or portfolio.version + 1
    versions = Q(version__gte=first, version__lt=until)
    if upload.figures_mapping is None:
        return _scope(portfolio, Entity.objects.none(), roots, versions, Q(pk__in=[]), set())
    entities = portfolio.entities.filter(added_in=first)
    touched = portfolio.observations.filter(added_in=first).values("entity")
    carried = portfolio.observations.filter(entity__in=touched, added_in__gte=first, added_in__lt=until)
    if upload.state != Import.State.APPLIED:
        carried = carried.filter(replaced_in__lte=until)
    shas = list(portfolio.snapshots.filter(versions).values_list("sha256", flat=True))
    bases = Basis.objects.filter(case__entity__in=carried.values("entity"), risk__isnull=False)
    seen = bases.values_list("pk", "risk__run__snapshot_sha256", "risk__run__version")
    bases = Basis.objects.filter(
        pk__in=[
            pk for pk, sha256, version in seen if (first <= version < until if version else sha256 in shas)
        ]
    )
    holding = versions | Q(version=None) if entities.exists() else Q(pk__in=[])
    return _scope(portfolio, entities, [*roots, carried], versions, holding, set(), bases)


def _scope(
    portfolio: Portfolio,
    entities: Rows,
    roots: list[Rows],
    versions: Q,
    holding: Q,
    wrote: set[int],
    bases: Rows | None = None,
) -> Scope:
    """`holding` matches the imports that may hold the entities, and `wrote` has versions that did."""
    keys = set(entities.values_list("key", flat=True))
    alone, shared = _imports_holding(portfolio, entities, keys, holding, wrote)
    roots = [*roots, Import.objects.filter(pk__in=alone), _samples_drawn_from(portfolio, keys)]
    roots += [*_named_by_key(portfolio, entities), entities]
    found = Branches(roots)
    copies = (
        found.of(model).values_list("evidence", flat=True) for model in (Attachment, parties.Attachment)
    )
    attached = list(chain(*copies))
    roots += [Sample.objects.filter(pk__in=list(found.of(parties.ListSample).values_list("pk", flat=True)))]
    left = portfolio.trial_balances.exclude(pk__in=found.of(TrialBalance)).values("entity_key")
    mappings = portfolio.account_mappings.filter(entity_key__in=found.of(TrialBalance).values("entity_key"))
    idle = list(mappings.exclude(entity_key__in=left).values_list("pk", flat=True))
    own = Branches(
        [Evidence.objects.filter(pk__in=attached), SavedMapping.objects.filter(pk__in=idle), *roots]
    )

    addresses = _addresses(portfolio, entities)
    if addresses and portfolio.schema.messages:
        versions |= ~Q(version__in=portfolio.versions.filter(schema__messages="").values("number"))
    computed: list[Rows] = [model._base_manager.filter(versions, portfolio=portfolio) for model in RESULTS]
    if AnnualReport in own.models:
        computed.append(ReportComparison.objects.filter(portfolio=portfolio))
    revised = portfolio.rankings.filter(
        pk__in=list(portfolio.rankings.filter(versions).values_list("pk", flat=True))
    )
    computed += [model._base_manager.filter(ranking__in=revised) for model in (Score, Tally, Ruler)]
    results = Branches(computed)
    gone = chain(_names(portfolio, entities, own), addresses)
    names = ErasedNames(gone, _other_names(portfolio, entities, own), short_too=True)
    # A file may hold rows that were set aside, which only its report tells of.
    tables = portfolio.imports.exclude(kind=MAIL).exclude(about__has_key="entity_key")
    records = tables.values_list("pk", "options", "figures_mapping", "report") if keys else ()
    shared += [pk for pk, *told in records if names.occur_in(told)]
    sharing = Import.objects.filter(pk__in=shared).exclude(pk__in=own.of(Import))
    bases = Basis.objects.none() if bases is None else bases
    return Scope(portfolio, own, names, results, sharing, bases, addresses, revised)


def _imports_holding(
    portfolio: Portfolio, entities: Rows, keys: set[str], holding: Q, wrote: set[int]
) -> tuple[list[int], list[int]]:
    """Those that go whole, being about nothing else or never applied, and those that hold others too."""
    alone: list[int] = []
    shared: list[int] = []
    may_hold = set(portfolio.imports.filter(holding).exclude(kind=MAIL).values_list("pk", flat=True))
    for upload in portfolio.imports.defer("figures_mapping", "preview", "report") if keys else ():
        if upload.sole_key in keys:
            alone.append(upload.pk)
        elif upload.pk in may_hold and (not upload.sole_key or upload.version in wrote):
            others = portfolio.observations.filter(added_in=upload.version or 0).exclude(entity__in=entities)
            also = (others, upload.filings.exclude(key__in=keys), upload.reports.exclude(key__in=keys))
            only_it = upload.version in wrote and not any(rows.exists() for rows in also)
            (alone if only_it or upload.state in Import.OPEN else shared).append(upload.pk)
    return alone, shared


def _samples_drawn_from(portfolio: Portfolio, keys: set[str]) -> Rows:
    """A sample of entities keeps its whole population, and proves nothing without a part of it."""
    from finaudit.books.sampling.selection import Population

    def holds_one(sample: Sample) -> bool:
        content = b"".join(chunks_of(str(sample.population_file.name)))
        return not keys.isdisjoint(Population.from_csv(content).keys)

    samples = (
        Sample.objects.filter(engagement__portfolio=portfolio, ledger=None, of_list=None) if keys else ()
    )
    return Sample.objects.filter(pk__in=[sample.pk for sample in samples if holds_one(sample)])


def _named_by_key(portfolio: Portfolio, entities: Rows) -> Iterator[Rows]:
    for model in apps.get_models():
        fields = {each.name for each in model._meta.fields}
        if model is not Entity and "portfolio" in fields and "user" not in fields:
            for name in fields.intersection(KEY_FIELDS):
                named = {f"{name}__in": entities.values("key")}
                yield model._base_manager.filter(portfolio=portfolio, **named)


def _ever_held(portfolio: Portfolio, entities: Rows, kind: ColumnKind) -> set[str]:
    held, rows = set(), Observation.objects.filter(entity__in=entities, added_in__lte=portfolio.version)
    for version, texts in rows.exclude(texts="").values_list("added_in", "texts").distinct().iterator():
        if column := portfolio.schema_at(version).of_kind(kind):
            held.update(json.loads(f"[{texts}]")[column.position : column.position + 1])
    return held


def _addresses(portfolio: Portfolio, entities: Rows) -> frozenset[str]:
    """Without those that someone else has too."""

    def of(people: Rows) -> set[str]:
        listed = {
            each for cell in _ever_held(portfolio, people, ColumnKind.EMAIL) for each in cell.split(";")
        }
        assigned = Assignment.objects.filter(entity__in=people, removed_in=None)
        keys = people.filter(key__contains="@").values_list("key", flat=True)
        return {*listed, *assigned.values_list("address", flat=True), *map(str.lower, keys)} - {""}

    own = of(entities)
    return frozenset(own and own - of(portfolio.entities.exclude(pk__in=entities)))


def _names(portfolio: Portfolio, entities: Rows, own: Branches) -> Iterator[str]:
    yield from chain.from_iterable(entities.values_list("key", "name").iterator())
    yield from _ever_held(portfolio, entities, ColumnKind.NAME)
    yield from chain.from_iterable(own.of(Import).values_list("name", "second_name"))
    yield from chain.from_iterable(own.of(Ledger).values_list("name", "trial_name"))
    yield from chain.from_iterable(own.of(parties.PartyList).values_list("name", "staff_name"))


def _other_names(portfolio: Portfolio, entities: Rows, own: Branches) -> Iterator[str]:
    others: Any = portfolio.entities.exclude(pk__in=entities).values_list("key", "name")
    yield from chain.from_iterable(others.iterator())
    yield from (column.name for column in portfolio.schema.columns)
    # Signed work and the trail hold the names that colleagues had at the time.
    signatures = {user.signature for user in User.objects.all()}
    signatures.update(portfolio.events.order_by().values_list("user_name", flat=True).distinct())
    yield from signatures
    yield from (name for name in map(name_in, signatures) if " " in name)
    names = ErasedNames(chain.from_iterable(entities.values_list("key", "name").iterator()), short_too=True)
    # Many clients send a "TB.xlsx".
    for files in (portfolio.imports.all(), Evidence.objects.filter(case__engagement__portfolio=portfolio)):
        left: Rows = files.exclude(pk__in=own.of(files.model))
        yield from (name for name in left.values_list("name", flat=True) if not names.occur_in(name))
