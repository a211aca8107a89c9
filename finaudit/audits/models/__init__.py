from finaudit.audits.models.audit import Account, AreaTotal, BalanceChange, Balances, ClientAudit, Postings
from finaudit.audits.models.materiality import Benchmark, Materiality

__all__ = [
    "Account",
    "AreaTotal",
    "BalanceChange",
    "Balances",
    "Benchmark",
    "ClientAudit",
    "Materiality",
    "Postings",
]
