"""The job that counts, once for each version, what the pages show of every person."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from finaudit.bulk import change_rows, insert_rows
from finaudit.jobs.attempt import Attempt
from finaudit.people.models import PayAndMail
from finaudit.people.stored_messages import load
from finaudit.portfolios.data.snapshots import load_snapshot, take_snapshot
from finaudit.portfolios.data.tables import FrozenTable
from finaudit.readers.names import words
from scoring.features.feature import Feature
from scoring.inputs.rows import entity_ids, period_days
from scoring.people.contacts import Contacts, by_month, frequent_strangers
from scoring.people.features import ACTIVITY, LINKS
from scoring.people.mail import Mail
from scoring.people.pay import Pay
from scoring.people.staff import domains_of

CONTACTS, TIES, UNMATCHED, DOMAINS = 15, 40, 50, 12
_NO_MAIL: dict[str, Any] = {"mail": {}, "addresses": [], "months": [], "contacts": [], "ties": []}


def build(attempt: Attempt) -> None:
    portfolio = attempt.job.portfolio
    assert portfolio
    attempt.progress(0, "Counting")
    snapshot = take_snapshot(portfolio)
    frozen = load_snapshot(snapshot)
    dataset, ids = frozen.dataset, frozen.entity_ids
    latest = np.flatnonzero(np.diff(ids, append=-1))
    cases = set() if dataset.outcome is None else set(ids[dataset.outcome.isin([1])].tolist())
    totals: dict[str, Any] = {"people": len(latest)}
    unmatched, mail = [], {}
    if messages := dataset.family(Mail):
        person_ids = ids[np.unique(entity_ids(dataset), return_index=True)[1]]
        mail = _mail(messages, person_ids.tolist(), np.isin(person_ids, list(cases)))
        totals |= _totals(messages) | {"with_mail": len(mail)}
        unmatched = _unmatched(
            messages, portfolio.entities.published(snapshot.version).values_list("key", "name")
        )
    elif not len(dataset) and (unowned := load(portfolio, snapshot.version)):
        totals["domains"] = [vars(d) | {"people": len(d.people)} for d in domains_of(unowned)[:DOMAINS]]
    positions = {entity: position for position, entity in enumerate(mail)}
    pay = _pay(frozen)

    def rows() -> Iterator[tuple[Any, ...]]:
        for row, entity in zip(latest.tolist(), ids[latest].tolist(), strict=True):
            parts = map(json.dumps, (pay(row), *mail.get(entity, _NO_MAIL).values()))
            yield (
                directory.pk,
                entity,
                entity in cases,
                positions.get(entity),
                frozen.period_labels.iat[row],
                *parts,
            )

    directory = portfolio.directories.create(version=snapshot.version, totals=totals, unmatched=unmatched)
    fields = ["directory", "entity", "is_known_failure", "position", "period", "pay", *_NO_MAIL]
    insert_rows(
        PayAndMail,
        fields,
        rows(),
        each_batch=lambda done: attempt.progress(done / len(latest)),
        batch_rows=1000,
    )
    others = portfolio.directories.exclude(pk=directory.pk)
    change_rows(PayAndMail.objects.filter(directory__in=others.filter(is_current=False)), None)
    with attempt.publish():
        others.filter(is_current=False).delete()
        others.update(is_current=False)
        portfolio.directories.filter(pk=directory.pk).update(is_current=True)


def _standings(feature: Feature, values: np.ndarray, peers: np.ndarray | None = None) -> Callable[[int], Any]:
    """For a position: its value beside the others of the same `peers` that have one, or None."""
    groups = pd.Series(values).groupby(np.zeros(len(values)) if peers is None else peers)
    medians = groups.transform("median").to_numpy()
    below = ((groups.rank(method="min") - 1) / (groups.transform("count") - 1).clip(1)).to_numpy()

    def standing(row: int) -> dict[str, Any] | None:
        if np.isnan(values[row]):
            return None
        shown = {"value": feature.show(values[row]), "median": feature.show(medians[row])}
        return {"label": feature.label, **shown, "below": round(below[row], 3)}

    return standing


def _pay(frozen: FrozenTable) -> Callable[[int], list[dict[str, Any]]]:
    """For a row: each part of pay that it got, among all of the same period, as a reason quotes them."""
    frame, days = frozen.dataset.columns, period_days(frozen.dataset)
    if not (pay := Pay.find(frame, frame.columns, np.arange(len(frame)))):
        return lambda row: []
    derived = pay.read(frame)
    figures = [(Feature(name, name, (name,)), frame[name].to_numpy()) for name in pay.columns]
    figures += [(f, derived[f.code]) for f in pay.features if not f.is_share]
    standings = [(values, _standings(feature, values, days)) for feature, values in figures]
    return lambda row: [found for values, standing in standings if values[row] and (found := standing(row))]


def _mail(mail: Mail, entities: list[int], cases: np.ndarray) -> dict[int, dict[str, Any]]:
    """By entity, for those who have mail: known cases first, then those closest to them, then the central."""
    network = mail.network
    counts = network.activity() | (network.links(cases) if cases.any() else {})
    standings = {code: _standings((ACTIVITY | LINKS)[code], values) for code, values in counts.items()}
    contacts, months, addresses = Contacts(network), by_month(network), defaultdict(list)
    for address, owner in zip(mail.messages.addresses, mail.owners.tolist(), strict=True):
        addresses[owner].append(address)

    def contact(node: int, sent: int, received: int) -> dict[str, Any]:
        if node < network.people:
            return {"entity": entities[node], "sent": sent, "received": received}
        address = mail.messages.addresses[node - network.people]
        return {
            "address": address,
            "external": bool(network.external[node]),
            "sent": sent,
            "received": received,
        }

    order = np.lexsort((-counts["centrality"], -contacts.with_any(cases), ~cases))
    return {
        entities[person]: {
            "mail": {code: found for code, standing in standings.items() if (found := standing(person))},
            "addresses": addresses[person],
            "months": months.get(person, []),
            "contacts": [contact(*found) for found in contacts.busiest(person, CONTACTS)],
            "ties": [(entities[n], a + b) for n, a, b in contacts.busiest(person, TIES, people_only=True)],
        }
        for person in order[~np.isnan(counts["sent"][order])].tolist()
    }


def _totals(mail: Mail) -> dict[str, Any]:
    times = mail.messages.local_times
    days = times[~np.isnat(times)].astype("datetime64[D]")
    span = {"first": f"{days.min().item():%b %Y}", "last": f"{days.max().item():%b %Y}"} if len(days) else {}
    return {
        "messages": len(times),
        "undated": len(times) - len(days),
        "deliveries": len(mail.messages.delivered),
    } | span


def _unmatched(mail: Mail, people: Any) -> list[dict[str, Any]]:
    """With the key of the one person, if there is just one, whose name has all the words of the address."""
    named = defaultdict(set)
    for key, name in people:
        for word in words(f"{key} {name}"):
            named[word].add(key)
    found = []
    for address, sent, received in frequent_strangers(mail.network, UNMATCHED):
        parts = words(address.partition("@")[0])
        keys = set.intersection(*(named[word] for word in parts)) if len(parts) > 1 else set()
        found.append(
            {
                "address": address,
                "sent": sent,
                "received": received,
                "likely": min(keys) if len(keys) == 1 else "",
            }
        )
    return found
