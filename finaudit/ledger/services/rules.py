"""Saving a query as a rule, and removing one."""

import re

from django.db import transaction

from finaudit.accounts.models import User
from finaudit.cases.services.changes import checked
from finaudit.errors import NotPermitted, UserError
from finaudit.ledger.lines.files import rows
from finaudit.ledger.lines.query import BLANK, Query, QueryParameters
from finaudit.ledger.listing import tested
from finaudit.ledger.models import Ledger, Rule
from finaudit.ledger.services.recording import lock_ledger, record_work
from finaudit.portfolios.access import require_role
from finaudit.portfolios.models import Role
from finaudit.portfolios.search.searchable_text import fold
from finaudit.trail.services import record

MOST_RULES = 50
_SHORTEST_NAME = 3


@transaction.atomic
def save_rule(*, user: User, ledger: Ledger, name: str, query: Query, for_firm: bool = False) -> Rule:
    """It joins the tests from each ledger's next run."""
    ledger, name = lock_ledger(user, ledger), " ".join(checked(Rule, "name", name).split())
    if not query.given or query.entry_row:
        raise UserError("Filter the lines first. A rule is the filters that you set.")
    if re.search("[,:]", name):
        raise UserError("Write the name without a comma or a colon.")
    others = Rule.objects.testing(ledger).filter(ledger__isnull=for_firm)
    if any(fold(other.name) == fold(name) for other in others):
        raise UserError(f"There is already a rule called {name}.")
    if len(others) >= MOST_RULES:
        raise UserError(
            f"The limit is {MOST_RULES} rules for the firm, and as many for a client. Remove one."
        )
    if for_firm:
        require_role(user, ledger.engagement.portfolio, Role.MANAGER)
        _keep_the_client_out(ledger, name, query)
    rule = Rule.objects.create(
        ledger=None if for_firm else ledger, name=name, query_json=query.given, author=user
    )
    summary = f"Saved the rule {rule} for {'the firm' if for_firm else ledger.entity}"
    record_work(user, ledger, "ledger.rule_saved", summary, after={"name": name, "query": query.given})
    return rule


def _keep_the_client_out(ledger: Ledger, name: str, query: Query) -> None:
    """The firm's rules show on every client's ledger, so they name nobody from this one."""
    advice = "Everyone sees the firm's rules. Take that out, or save the rule for this client only."
    if {query.party, query.poster} - {"", BLANK}:
        raise UserError(f"This rule names a party or a poster. {advice}")
    if query.description not in ("", BLANK):
        raise UserError(f"This rule quotes a narrative. {advice} Search can look for a word.")
    typed = (name, query.find, query.account, query.other_side, query.source)
    values = QueryParameters()
    client, text = (values.add(each) for each in (str(ledger.entity), ledger.entity.key))
    said = values.add(" ".join(typed))
    sought = values.add(query.find if len(query.find) >= _SHORTEST_NAME else None)
    # As whole words: a poster called Ann is not in "manual".
    words = "' ' || trim(regexp_replace(fold({}), '[^\\pL\\pN]+', ' ', 'g')) || ' '".format
    sql = (
        f"SELECT name FROM (SELECT party AS name FROM {{lines}} UNION SELECT poster FROM {{lines}} "
        f"UNION SELECT {client} UNION SELECT {text} UNION SELECT {values.add(ledger.entity.name)}) "
        f"WHERE length(name) >= {_SHORTEST_NAME} AND regexp_matches(name, '\\pL') "
        f"AND (contains({words(said)}, {words('name')}) OR contains(fold(name), fold({sought}))) "
        "ORDER BY name LIMIT 1"
    )
    for (found,) in rows(tested(ledger), sql, values):
        raise UserError(f"This rule points to “{found}”, a name in this client's books. {advice}")


@transaction.atomic
def remove_rule(*, user: User, ledger: Ledger, rule: Rule) -> None:
    """`rule` is one of those that test `ledger`. Earlier runs keep what it found."""
    ledger, before = lock_ledger(user, ledger), {"name": rule.name, "query": rule.query_json}
    if not may_remove(user, rule):
        raise NotPermitted("Only its author or an administrator can remove a rule of the firm.")
    rule.delete()
    if rule.for_firm:
        record(
            user=user, action="ledger.rule_removed", summary=f"Removed the firm's rule {rule}", before=before
        )
    else:
        record_work(user, ledger, "ledger.rule_removed", f"Removed the rule {rule}", before)


def may_remove(user: User, rule: Rule) -> bool:
    return not rule.for_firm or rule.author_id == user.pk or user.is_administrator
