"""The parts of an entity's books that a case can be about."""

from finaudit.readers.accounts.items import AccountItem

OVERRIDE, GOING_CONCERN = "management_override", "going_concern"
# These two have no accounts of their own: they are about all of them.
PERVASIVE = {OVERRIDE: "Management override", GOING_CONCERN: "Going concern"}
AREAS = {item.value: item.label for item in AccountItem} | PERVASIVE
