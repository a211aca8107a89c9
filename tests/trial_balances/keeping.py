from finaudit.storage import RecordsFile
from finaudit.trial_balances import services
from tests.portfolios.loading import previewed


def keep_rows(user, portfolio, rows, entity_key, **options):
    """A stored trial balance that is not imported, with its mapping saved."""
    about, file = {"entity_key": entity_key}, RecordsFile(rows)
    upload = previewed(
        user=user, portfolio=portfolio, kind=services.KIND, file=file, about=about, options=options
    )
    trial = services.previewed(upload)
    services.keep(user=user, trial=trial)
    return trial
