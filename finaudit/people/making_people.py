"""People for a portfolio that has only mail."""

from collections.abc import Collection

from django.core.files.base import ContentFile

from finaudit.accounts.models import User
from finaudit.errors import Conflict, UserError
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.schema import MAILBOX
from finaudit.portfolios.imports.uploads import confirm_import, upload_file
from finaudit.portfolios.models import Import, Portfolio, Role
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, MappedColumn


def make_people(*, user: User, portfolio: Portfolio, domains: Collection[str]) -> Import:
    """Import those who send mail from these domains, each under their address and with no figures."""
    from finaudit.people.stored_messages import load
    from scoring.people.staff import domains_of

    require_role(user, portfolio, Role.AUDITOR)
    if portfolio.observation_count:
        raise Conflict("This portfolio has people already. Assign further addresses to them.")
    if not (messages := load(portfolio, portfolio.version)):
        raise Conflict("This portfolio has no messages. Import some first.")
    people = [person for each in domains_of(messages) if each.name in domains for person in each.people]
    if not people:
        raise UserError("Tick at least one of the organisation’s own domains.")
    file = ContentFile("\n".join([MAILBOX, *people]).encode(), "People from the mail.csv")
    options = ColumnMapping((MappedColumn(MAILBOX, ColumnRole.KEY),)).to_json()
    upload = upload_file(user=user, portfolio=portfolio, file=file, options=options, preview=False)
    confirm_import(user=user, upload=upload)
    return upload
