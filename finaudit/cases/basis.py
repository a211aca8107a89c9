"""What the author of a case saw: taking that picture, and reading it for the page and the working paper."""

import datetime
from contextlib import suppress
from typing import Any

from django.utils import timezone

from finaudit.cases.books import books_of
from finaudit.cases.models import GOING_CONCERN, Basis, Case
from finaudit.peers import evidence as peers
from finaudit.portfolios.models import Entity
from finaudit.risk import evidence as risk
from finaudit.risk.charts import Bar, waterfall
from finaudit.risk.concerns import Judgement
from finaudit.risk.explaining import ScoreBreakdown, Step
from finaudit.risk.scales import scale_of
from finaudit.web import formats
from scoring.concerns.signs import Concern


def take_basis(entity: Entity) -> Basis:
    """Unsaved. Either part is None while the entity has no score or no peers."""
    seen = risk.freeze(entity)
    return Basis(risk=seen and seen | {"unit": entity.portfolio.schema.amounts}, peers=peers.freeze(entity))


def take_area_basis(case: Case) -> Basis:
    """Unsaved, like the case. The entity's score says nothing of one area, so it is left out."""
    if case.area == GOING_CONCERN:
        return Basis(area={"reasons": distress_signs(case.entity)})
    books = books_of(case)
    return Basis(area={"reasons": books.reasons(case.area) if books else []})


def distress_signs(entity: Entity) -> list[dict[str, str]]:
    """The judgement of distress, then its reasons or what it lacks."""
    concerns = map(Judgement.from_json, (risk.freeze(entity) or {}).get("concerns", []))
    judged = next((each for each in concerns if each.concern == Concern.DISTRESS), None)
    texts = [judged.sentence, *judged.reasons] if judged else ["Financial distress was not assessed."]
    return [{"text": text, "code": ""} for text in texts]


class Picture:
    """A basis in words."""

    def __init__(self, basis: Basis) -> None:
        self.risk: dict[str, Any] = basis.risk or {}
        self.peers: dict[str, Any] = basis.peers or {}
        self.area: dict[str, Any] = basis.area or {}

    @property
    def period(self) -> str:
        return self.risk.get("period", "")

    @property
    def standing(self) -> str:
        if self.area:
            return "" if self.area["reasons"] else "No sign was recorded for this area."
        if not self.risk:
            return "The entity had no score."
        sentence = "It was ranked {rank:,}, in the {band} band, with a {score_kind} of {score_text}"
        sentence = sentence.format(**self.risk) if self.risk["band"] else "It was not assessed"
        beside = "".join(f" {each.sentence}" for each in self.concerns if not each.ranks)
        if self.risk.get("loss_unit") and (loss := self.risk["expected_loss"]) is not None:
            beside = f" Its expected loss was {formats.number(loss)}, {self.risk['loss_unit']}.{beside}"
        return sentence + (f" for {self.period}." if self.period else ".") + beside

    @property
    def concerns(self) -> list[Judgement]:
        return [Judgement.from_json(each) for each in self.risk.get("concerns", [])]

    @property
    def reasons(self) -> list[str]:
        return [reason["text"] for reason in (self.area or self.risk).get("reasons") or []]

    @property
    def bars(self) -> list[Bar]:
        if not (frozen := self.risk.get("waterfall")):
            return []
        account = ScoreBreakdown(frozen["base"], [Step(**step) for step in frozen["steps"]], [])
        return waterfall(account, self.risk["score"], scale_of(self.risk["score_kind"]))

    @property
    def figures(self) -> list[tuple[str, str]]:
        return [(figure["label"], figure["text"]) for figure in self.risk.get("figures", [])]

    @property
    def unit(self) -> str:
        return f"Amounts are in {unit}." if (unit := self.risk.get("unit")) else ""

    @property
    def provenance(self) -> str:
        if not (run := self.risk.get("run")):
            return ""
        day = timezone.localdate(datetime.datetime.fromisoformat(run["finished_at"]))
        since = ""
        if (data := run.get("data_sha256", run["snapshot_sha256"])) != run["snapshot_sha256"]:
            since = f" with the changes up to version {run['version']} ({data[:16]})"
        return (
            f"{scale_of(self.risk['score_kind']).sentence} "
            f"{run['label']} of {day.day} {day:%b %Y}, on snapshot {run['snapshot_sha256'][:16]}{since}."
        )

    @property
    def peer_group(self) -> str:
        if not self.peers:
            return ""
        nearest = "; ".join(neighbour["name"] for neighbour in self.peers["neighbours"][:5])
        group = f"Peer group: {self.peers['group']}, with {self.peers['size']:,} members."
        return f"{group} Most similar: {nearest}" if nearest else group

    @property
    def peer_rows(self) -> list[tuple[str, ...]]:
        return [
            (
                row["label"],
                row["shown"]["value"],
                row["shown"]["median"],
                "{low} to {high}".format(**row["shown"]),
                formats.number(row["percentile"], 0),
            )
            for row in self.peers.get("rows", [])
        ]

    def since(self, then: "Picture") -> list[tuple[str, str, str]]:
        """Each thing that differs from an earlier picture: its name, what it was and what it is."""
        beside = {each.concern for each in (*then.concerns, *self.concerns) if not each.ranks}
        old, new = then._comparable(beside), self._comparable(beside)
        pairs = ((name, old.get((part, name), ""), new.get((part, name), "")) for part, name in old | new)
        return [(name, was, now) for name, was, now in pairs if _spelt(was, now) != now]

    def _comparable(self, beside: set[str]) -> dict[tuple[str, str], str]:
        """Keyed by part as well, because a user's column may be named Score or Rank."""
        own = {}
        if self.risk:
            own = {
                "Score": f"{self.risk['score_text']} ({self.risk['score_kind']})",
                "Band": self.risk["band"].capitalize() or "Not assessed",
                "Rank": formats.number(self.risk["rank"]),
                **{each.label: each.text for each in self.concerns if each.concern in beside},
                "Period": self.period,
                "Model run": self.risk["run"]["label"],
                **{f"Reason {number}": text for number, text in enumerate(self.reasons, 1)},
            }
        own["Peer group"] = self.peers.get("group", "")
        parts = {"score": own.items(), "figure": self.figures}
        return {(part, name): text for part, items in parts.items() for name, text in items}


def _spelt(frozen: str, like: str) -> str:
    """A figure that was frozen as a fraction, spelt as a percentage if its column now shows those."""
    with suppress(ValueError):
        if like.endswith("%"):
            return f"{100 * float(frozen.replace(',', '')):,.15g}%"
    return frozen
