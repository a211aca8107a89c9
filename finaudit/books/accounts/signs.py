"""What can draw attention to an account."""

from finaudit.readers.mapping import FieldName


class AccountSign(FieldName):
    MOVEMENT = "movement", "Movement"
    DRIVER = "driver", "Out of step"
    WRONG_SIDE = "wrong_side", "Wrong side"
    NEW = "new", "New"
    DORMANT = "dormant", "Dormant"
    SUSPENSE = "suspense", "Suspense"
    RELATED = "related", "Related party"
    SPIKE = "spike", "Year-end spike"
    MANUAL = "manual", "Posted by hand"
    FLAGGED = "flagged", "Journal tests"
    COMPARATIVE = "comparative", "Comparative"
    SIZE = "size", "Size"
