"""FinAudit with small batches, so that the drill's small files are written in many, as large ones are."""

from finaudit import bulk
from finaudit.settings import *  # noqa: F403

bulk.BATCH_ROWS = 40
