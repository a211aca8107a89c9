"""What this app tells higher ones. A change is told inside its transaction."""

from django.dispatch import Signal

# Arguments: portfolio, run.
run_finished = Signal()

# A ranking became the current one, or was revised. Arguments: portfolio, ranking, moves (`moves.Moves`).
ranking_published = Signal()

# Sent before pruning. Each receiver returns the ids of the runs and the SHA-256 of the snapshots that it
# refers to, as one collection. Arguments: portfolio.
collecting_references = Signal()
