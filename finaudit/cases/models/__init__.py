from finaudit.cases.models.case import (
    MEANINGS,
    Assertion,
    Basis,
    Case,
    CaseQuerySet,
    Conclusion,
    Priority,
    State,
    Tag,
)
from finaudit.cases.models.dismissal import Dismissal
from finaudit.cases.models.engagement import Addendum, Engagement, SelfReview, Standard, workers
from finaudit.cases.models.notification import Notification
from finaudit.cases.models.seal import Seal
from finaudit.cases.models.work import Activity, Evidence, Procedure, ReviewNote

__all__ = [
    "MEANINGS",
    "Activity",
    "Addendum",
    "Assertion",
    "Basis",
    "Case",
    "CaseQuerySet",
    "Conclusion",
    "Dismissal",
    "Engagement",
    "Evidence",
    "Notification",
    "Priority",
    "Procedure",
    "ReviewNote",
    "Seal",
    "SelfReview",
    "Standard",
    "State",
    "Tag",
    "workers",
]
