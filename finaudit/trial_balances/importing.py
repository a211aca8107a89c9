"""Trial balances in the lifecycle of imports.

An import's `about` has the `entity_key` and the `items` that the user chose. With `trial`, the id of a stored
trial balance, it reads that instead of a file.
"""

from calendar import month_name
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from finaudit.errors import UserError
from finaudit.portfolios.figures.importing import ChangesFigures
from finaudit.portfolios.imports.facts import company_of, state_facts
from finaudit.portfolios.imports.files import answered
from finaudit.portfolios.imports.kinds import Choices, Confirmation, ImportKind, import_kind
from finaudit.portfolios.models import Import
from finaudit.readers.report import Check, ReadingReport
from finaudit.readers.trial_balance.fields import TrialBalanceMapping
from finaudit.trial_balances import services
from finaudit.trial_balances.forms import MappingForm, TrialBalanceUpload
from finaudit.trial_balances.models import TrialBalance
from finaudit.web.formats import day
from scoring.running.progress import Progress

if TYPE_CHECKING:
    from finaudit.readers.observations.reading import Observations


@dataclass(frozen=True)
class Received:
    trial: TrialBalance
    report: ReadingReport


@import_kind
class TrialBalances(ChangesFigures, ImportKind[Received]):
    name, label, second_label = services.KIND, "Trial balance", "Account list"
    invitation = "One company's accounts with their balances, as the accounting package exports them."
    template, proof_template = "trial_balances/_mapping.html", "trial_balances/_stored.html"
    upload_form, preview_form = TrialBalanceUpload, MappingForm

    def read(self, upload: Import, choices: Choices, progress: Progress) -> Received:
        from finaudit.trial_balances.receiving import receive

        mapping = answered(upload, choices, TrialBalanceMapping)
        edition, earlier = [upload.options, upload.second_file.name], upload.preview.pop("trial", None)
        if not earlier or earlier["edition"] != edition:
            if "trial" in upload.about:
                trial, report = upload.portfolio.trial_balances.get(pk=upload.about["trial"]), ReadingReport()
                upload.preview["names"] = []  # It has no columns, yet a refusal leaves its items to correct.
            else:
                trial, report = receive(upload, mapping)
            earlier = {"edition": edition, "fields": trial.contents(), "report": report.to_json()}
        upload.preview["trial"] = earlier
        trial, report = services.previewed(upload), ReadingReport.from_json(earlier["report"])
        _prove(upload, trial, report)
        return Received(trial, report)

    def compare(self, upload: Import, content: Received, progress: Progress) -> None:
        from finaudit.portfolios.imports.applying import compare_import

        compare_import(upload, _observations(upload, content), progress)

    def apply(self, upload: Import, content: Received, confirmation: Confirmation) -> None:
        from finaudit.portfolios.imports.applying import apply_import

        @contextmanager
        def finishing() -> Iterator[None]:
            """The accounts' items and the company's figures change together."""
            with confirmation.finishing():
                services.lock_mapping(content.trial)
                yield
                if upload.state != Import.State.REVIEW:
                    services.keep(user=upload.author, trial=content.trial, upload=upload)
                    upload.about |= {"trial": content.trial.pk}

        apply_import(upload, _observations(upload, content), replace(confirmation, finishing=finishing))

    def destination(self, upload: Import) -> tuple[str, str]:
        trial = TrialBalance(pk=upload.about["trial"], portfolio=upload.portfolio)
        return "See the trial balance", trial.get_absolute_url()


def _observations(upload: Import, content: Received) -> "Observations":
    from finaudit.trial_balances.statements import as_observations

    trial, mapping = content.trial, TrialBalanceMapping.from_json(upload.options)
    if trial.unmapped:
        raise UserError(services.unmapped_refusal(trial))
    if trial.unbalanced:
        text = f"The trial balance does not balance. {trial.unbalanced[0]} Import it all the same?"
        mapping.answer(services.UNBALANCED, text, {"import": "Yes, import it as it is"})
    return replace(as_observations(trial, mapping.answers), report=content.report)


def _prove(upload: Import, trial: TrialBalance, report: ReadingReport) -> None:
    ends = [day(each.end) for each in trial.statements]
    facts = {
        "Company": company_of(upload),
        "Accounts": f"{len(trial.accounts):,}",
        "Balances": ", ".join(ends) if len(ends) < 5 else f"{len(ends)}, ending {ends[0]} to {ends[-1]}",
        "Year end": month_name[trial.year_end],
    }
    state_facts(report, facts)
    report.checks = report.checks or [
        Check(
            f"On {day(each.end)}, debits are {each.debits:,f} and credits {each.credits:,f}.",
            each.debits == each.credits,
        )
        for each in trial.statements
    ]
