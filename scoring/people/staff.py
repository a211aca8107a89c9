"""Which addresses in the mail are people's, where no staff list says."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from scoring.people.messages import Messages

# The role mailboxes of RFC 2142, the usual names of machines and lists, and the departments of any firm.
_SHARED = re.compile(
    r"(?:.*[._+-])?(?:no[._-]?reply|do[._-]?not[._-]?reply|mailer|daemon|postmaster|hostmaster|webmaster|abuse"
    r"|bounces?|notifications?|alerts?|announce(?:ments?)?|newsletter|listserv|majordomo|unsubscribe|helpdesk"
    r"|support|team|everyone|payroll|accounts|invoices|billing)(?:[._+-].*)?"
    r"|(?:all|list|owner)[._-].*|.*[._-](?:all|list|request|owner|staff)"
    r"|all|staff|info|sales|marketing|security|admin|administrator|root|office|contact|hr|it|finance|news"
)


@dataclass(frozen=True)
class Domain:
    """`others` counts the addresses that never send, as a list does not, or are named like a shared one."""

    name: str
    people: list[str]
    others: int
    messages: int


def domains_of(messages: Messages) -> list[Domain]:
    """Those with a person. The first takes part in most messages, so the mail was likely kept there."""
    parts = [address.partition("@") for address in messages.addresses]
    names, domain = np.unique(np.array([part[2] for part in parts], object), return_inverse=True)
    message = np.concatenate([np.arange(len(messages)), messages.delivered])
    party = domain[np.concatenate([messages.senders, messages.recipients])]
    taking_part = np.bincount(np.unique(message * len(names) + party) % len(names), minlength=len(names))
    people = defaultdict(list)
    for sender in np.unique(messages.senders).tolist():
        if parts[sender][2] and not _SHARED.fullmatch(parts[sender][0]):
            people[domain[sender]].append(messages.addresses[sender])
    addresses = np.bincount(domain)
    found = [
        Domain(names[at], own, int(addresses[at]) - len(own), int(taking_part[at]))
        for at, own in people.items()
    ]
    return sorted(found, key=lambda each: (-each.messages, -len(each.people), each.name))
