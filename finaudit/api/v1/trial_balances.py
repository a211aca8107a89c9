from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from rest_framework import serializers as s

from finaudit.api.importing import WAIT_SECONDS, Busy, discarded_if_refused, refuse_unless_proven
from finaudit.api.operations import Call, listing, operation
from finaudit.api.shapes import AnswersField, Records, choice, gives, takes, whole
from finaudit.api.v1.ledgers import exact
from finaudit.portfolios.imports import uploads
from finaudit.portfolios.models import Portfolio
from finaudit.readers.accounts.items import AccountItem
from finaudit.readers.observations.mapping import DATE_ORDERS
from finaudit.readers.trial_balance.fields import TrialBalanceMapping
from finaudit.storage import RecordsFile
from finaudit.trial_balances import services
from finaudit.trial_balances.models import MOST_BALANCES, TrialBalance

Account = gives(
    "Account",
    account=s.CharField(source="label"),
    type=s.CharField(source="kind"),
    balances=s.ListField(child=exact(), help_text="One for each period. Debits are positive."),
    item=choice(
        [item.value for item in AccountItem], allow_blank=True, help_text="Blank while it is unmapped."
    ),
    basis=s.CharField(help_text="Where that comes from: `saved`, `type` or `name`."),
)
Statement = gives(
    "Statement",
    period_end=s.DateField(source="end"),
    months=s.IntegerField(help_text="Since the year end. Income and expenses are for these months."),
    debits=exact(),
    credits=exact(),
    unmapped=exact(help_text="The net balance of the unmapped accounts."),
    items=s.DictField(child=exact()),
)
_FIELDS = "id portfolio entity_key name year_end sha256 author created_at updated_at"


def _shape(title: str, **more: s.Field) -> Any:
    return gives(
        title,
        TrialBalance,
        _FIELDS,
        import_id=s.IntegerField(source="upload_id", allow_null=True, help_text="Null until it is imported."),
        job=s.IntegerField(source="upload.job_id", allow_null=True, help_text="The import's job, to poll."),
        **more,
    )


def _about() -> dict[str, s.Field]:
    return {
        "entity_key": s.CharField(max_length=200, help_text="The company's key. A new one adds the company."),
        "period_end": s.DateField(required=False, help_text="Where the trial balance names no date."),
        "year_end": whole(
            required=False, min_value=1, max_value=12, help_text="Its month: as before, or 12."
        ),
        "decimal": choice(".,"),
        "date_order": choice(DATE_ORDERS),
        "sheet": s.CharField(required=False),
        "answers": AnswersField(),
    }


Listed = _shape("ListedTrialBalance")
Shown = _shape(
    "TrialBalance",
    unmapped=s.ListField(child=s.CharField(), help_text="Accounts with a balance and no item."),
    unbalanced=s.ListField(
        child=s.CharField(), help_text="A sentence for each period that does not balance."
    ),
    statements=Statement(many=True),
    accounts=Account(many=True),
)
Pushed = takes("TrialBalanceRows", rows=Records(MOST_BALANCES), **_about())
Uploaded = takes(
    "TrialBalanceFile",
    file=s.FileField(),
    account_list=s.FileField(required=False, help_text="The accounts' types, if the file lacks them."),
    **_about(),
)
Mapped = takes(
    "AccountMapping",
    mapping=s.DictField(
        child=s.ChoiceField([item.value for item in AccountItem]),
        default=dict,
        help_text="By account, its item.",
    ),
    allow_unbalanced=s.BooleanField(default=False),
    answers=AnswersField(),
)


@listing(
    "portfolios/{portfolio}/trial-balances/", Listed, "updated_at", entity_key=s.CharField(required=False)
)
def list_trial_balances(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    rows = call.visible("trial_balance").filter(**call.query).select_related("upload")
    return rows.defer("accounts_json", "upload__report", "upload__options")


@operation("POST portfolios/{portfolio}/trial-balances/", Shown, Pushed, status=201)
def push_trial_balance(call: Call, portfolio: Portfolio) -> TrialBalance:
    """Rows have `account`, `balance` or `debit` and `credit`, and perhaps `number`, `type` and `period`.

    One that balances and is wholly mapped is imported, and has a `job`. Any other is kept with its report,
    and waits.
    """
    call.data.setdefault("decimal", ".")
    return _receive(call, portfolio, RecordsFile(call.data.pop("rows"), "API batch"))


@operation("POST portfolios/{portfolio}/trial-balances/upload/", Shown, Uploaded, status=201)
def upload_trial_balance(call: Call, portfolio: Portfolio) -> TrialBalance:
    """The same from a file, such as a QuickBooks export."""
    return _receive(call, portfolio, call.data.pop("file"), call.data.pop("account_list", None))


def _receive(call: Call, portfolio: Portfolio, file: File, account_list: File | None = None) -> TrialBalance:
    user, about = call.user, {"entity_key": call.data.pop("entity_key")}
    if "period_end" in call.data:
        call.data["period_end"] = call.data["period_end"].isoformat()
    upload = uploads.upload_file(
        user=user,
        portfolio=portfolio,
        kind=services.KIND,
        file=file,
        second_file=account_list,
        about=about,
        options=TrialBalanceMapping(**call.data).to_json(),
    )
    with discarded_if_refused(user, upload):
        if not uploads.wait_for_import(upload, WAIT_SECONDS):
            raise Busy
        trial = services.previewed(upload) if "trial" in upload.preview else None
        if not (trial and (trial.unmapped or trial.unbalanced)):
            refuse_unless_proven(upload)
    assert trial
    with transaction.atomic():
        if upload.is_proven:
            services.keep(user=user, trial=trial)
            return services.confirm(user=user, trial=trial, upload=upload)
        uploads.discard_import(user=user, upload=upload)
        services.receive(user=user, trial=trial)
    return trial


@operation("GET trial-balances/{trial_balance}/", Shown)
def get_trial_balance(call: Call, trial: TrialBalance) -> TrialBalance:
    return trial


@operation("POST trial-balances/{trial_balance}/import/", Shown, Mapped)
def import_trial_balance(call: Call, trial: TrialBalance) -> TrialBalance:
    """Map or remap accounts, and import. The mapping is saved for the company's later trial balances."""
    return services.import_trial_balance(user=call.user, trial=trial, **call.data)


@operation(
    "POST trial-balances/{trial_balance}/withdraw/",
    None,
    takes("TrialBalanceWithdrawal", reason=s.CharField()),
)
def withdraw_trial_balance(call: Call, trial: TrialBalance) -> None:
    """Remove a wrong one. If it was imported, undo that import first."""
    services.withdraw(user=call.user, trial=trial, **call.data)
