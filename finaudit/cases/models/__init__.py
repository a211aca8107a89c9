from finaudit.cases.models.areas import AREAS, GOING_CONCERN, OVERRIDE, PERVASIVE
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
from finaudit.cases.models.misstatement import Misstatement, MisstatementLine
from finaudit.cases.models.notification import Notification
from finaudit.cases.models.procedure_list import LISTS, ProcedureList
from finaudit.cases.models.seal import Seal
from finaudit.cases.models.work import Activity, Evidence, Procedure, ReviewNote, Risk

__all__ = [
    "AREAS",
    "GOING_CONCERN",
    "LISTS",
    "MEANINGS",
    "OVERRIDE",
    "PERVASIVE",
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
    "Misstatement",
    "MisstatementLine",
    "Notification",
    "Priority",
    "Procedure",
    "ProcedureList",
    "ReviewNote",
    "Risk",
    "Seal",
    "SelfReview",
    "Standard",
    "State",
    "Tag",
    "workers",
]
