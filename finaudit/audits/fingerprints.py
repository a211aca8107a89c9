"""What a seal covers of a client's accounts. `cases.fingerprints` says how to add to it."""

from finaudit.audits.models import Account, BalanceChange, Balances, ClientAudit, Materiality
from finaudit.cases.fingerprints import SignedRows

OF_A_SEAL = {
    "fingerprint_of_accounts": [
        SignedRows(ClientAudit, "engagement", "entity year_end balances ledger previous ranked_against"),
        SignedRows(Balances, "audit__engagement", "id name sha256 derived totals author created_at"),
        SignedRows(BalanceChange, "balances__audit__engagement", "balances account area before after"),
        SignedRows(
            Account,
            "audit__engagement",
            "id label number name place area balance prior_balance stated_prior rank reasons postings "
            "explanation explained_change explained_by explained_at",
        ),
        SignedRows(
            Materiality,
            "audit__engagement",
            "benchmark benchmark_amount percentage performance_percentage trivial_percentage overall "
            "performance trivial rationale author author_name created_at",
        ),
    ]
}
