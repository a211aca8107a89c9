"""What a seal covers of ledgers and samples. `cases.fingerprints` says how to add to it."""

from django.db.models import Q

from finaudit.cases.fingerprints import SignedRows
from finaudit.ledger.models import Ledger, Mark, Sample, SampleItem

OF_A_SEAL = {
    "fingerprint_of_ledgers": [
        SignedRows(
            Ledger,
            "engagement",
            "id entity entity__key author created_at name sha256 trial_name "
            "run run__columns run__settings run__summary_json",
            Q(discarded=False),
        ),
        SignedRows(Mark, "ledger__engagement", "ledger entry_row verdict note author marked_at"),
    ],
    "fingerprint_of_samples": [
        SignedRows(
            Sample,
            "engagement",
            "id ledger name author created_at plan_json design_json population population_sha256 decimals "
            "withdrawn_because withdrawn_by withdrawn_at",
        ),
        SignedRows(
            SampleItem,
            "sample__engagement",
            "sample number key label stratum weight book audited note examiner examined_at",
        ),
    ],
}
