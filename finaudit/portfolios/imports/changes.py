"""What an import adds and changes, as shown before it is applied and kept in its report."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

MAX_LISTED = 200


@dataclass(frozen=True)
class ValueChange:
    key: str
    period: str
    column: str
    before: str
    after: str


@dataclass(frozen=True)
class ReplacedCorrection(ValueChange):
    """`before` is what `author` had typed."""

    author: str
    reason: str


@dataclass
class Changes:
    """Counts of entities, of observations (`added`, `changed`, `unchanged`) and of single values.

    Attributes:
        filled: Stored blanks that get a value.
        overwritten: Stored values that get another, or are cleared. `examples` lists the first of them.
        kept: Stored values whose cell is blank in the file, and which stay. `kept_examples` lists the first.
        new_keys: The first of the new entities.
        names: By key, of the entities that are listed here and have one.
        corrections: The overwritten values that someone had corrected by hand.
        new_filings: Those that the portfolio did not hold. One may bring only revisions.
        adjusted: Periods or amounts were changed to follow on from the stored ones.
        other_scale: The amounts look as if they were in another unit, though the file does not say so.
    """

    new_entities: int = 0
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    filled: int = 0
    overwritten: int = 0
    kept: int = 0
    new_filings: int = 0
    settings_differ: bool = False
    other_scale: bool = False
    adjusted: bool = False
    new_columns: list[str] = field(default_factory=list)
    new_keys: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    corrections: list[ReplacedCorrection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    examples: list[ValueChange] = field(default_factory=list)
    kept_examples: list[ValueChange] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.new_filings or self.settings_differ)

    @property
    def counts(self) -> dict[str, int]:
        return {name: value for name, value in vars(self).items() if type(value) is int}

    @property
    def summary(self) -> str:
        parts = [(self.added, "added"), (self.changed, "changed"), (self.unchanged, "unchanged")]
        return "Observations: " + ", ".join(f"{count:,} {what}" for count, what in parts if count)

    @property
    def listed_keys(self) -> set[str]:
        cells = (*self.corrections, *self.examples, *self.kept_examples)
        return {*self.new_keys, *(cell.key for cell in cells)}

    def with_names(self) -> Self:
        """For reading: each key with its entity's name before it."""

        def named(key: str) -> str:
            return f"{self.names[key]} ({key})" if self.names.get(key, key) != key else key

        lists: dict[str, Any] = {
            name: [replace(cell, key=named(cell.key)) for cell in getattr(self, name)]
            for name in ("corrections", "examples", "kept_examples")
        }
        return replace(self, new_keys=[*map(named, self.new_keys)], **lists)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        lists: dict[str, Any] = {
            name: [ValueChange(**cell) for cell in stored[name]] for name in ("examples", "kept_examples")
        }
        lists["corrections"] = [ReplacedCorrection(**cell) for cell in stored.get("corrections", ())]
        return cls(**stored | lists)
