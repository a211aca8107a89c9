"""Companies' statements through time: each period as first reported, and its later revisions.

Both follow from the set of filings alone, so the order in which they arrive changes nothing.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from finaudit.readers.filings.statements import OWN, PERIOD
from scoring.statements.items import ITEMS
from scoring.statements.periods import SLACK_DAYS

#: The lines whose revision can be large. Only these are taken from a later filing where the first lacks them.
MAIN_ITEMS = ("revenue", "net_income", "operating_cash_flow", "total_assets", "equity")
#: A large revision moves a main line by both shares: of its first figure, and of the company's assets.
LARGE_OF_FIGURE, LARGE_OF_ASSETS = 0.05, 0.005
# A filing in millions repeats one in thousands within this share.
_ROUNDING = 0.005
# Inline XBRL does not say when it was filed, and has its SHA-256 in place of an accession number.
_UNDATED = "[0-9a-f]{64}"
_PERIODIC = "10-[KQ]|[24]0-F|6-K"


@dataclass(frozen=True, eq=False)
class History:
    """`statements` are as `statements_of` gives them, in `currency`."""

    statements: pd.DataFrame
    currency: str

    def unseen_by(self, earlier: "History") -> "History":
        """The filings that are not among the earlier ones, with the same day for the same period's end.

        The SEC's data sets round a day to the end of a month, and the filings themselves do not.
        """
        known = earlier.statements
        if known.empty:
            return self
        seen = pd.MultiIndex.from_frame(known[["key", "filing"]])
        new = self.statements[~pd.MultiIndex.from_frame(self.statements[["key", "filing"]]).isin(seen)]
        days = known[["key", "end"]].drop_duplicates().assign(day=lambda rows: rows["end"])
        new = pd.merge_asof(
            new.sort_values("end"),
            days.astype(new[["key", "end"]].dtypes.to_dict()).sort_values("end"),
            on="end",
            by="key",
            direction="nearest",
            tolerance=pd.Timedelta(days=SLACK_DAYS + 5),
        )
        return History(new.assign(end=new.pop("day").fillna(new["end"])), self.currency)

    def __add__(self, other: "History") -> "History":
        parts = [part for part in (self.statements, other.statements) if len(part)] or [self.statements]
        return History(pd.concat(parts, ignore_index=True), self.currency)

    @cached_property
    def scales(self) -> dict[tuple[str, str], float]:
        """The factor for each `key` and `filing` that left out or overdid its thousands or millions.

        Another filing must show it, by giving the same assets or revenue but for that factor. The scale of
        most of the company's filings is taken to be right, and of two the larger.
        """
        found = self.statements.reindex(columns=[*PERIOD, "filing", "total_assets", "revenue"])
        found = found.assign(size=found["total_assets"].fillna(found["revenue"])).query("size > 0")
        found = found.assign(digits=np.log10(found["size"]))[[*PERIOD, "filing", "digits"]]
        own = found.groupby(["key", "filing"])["digits"].max()
        off = (own - own.groupby("key").quantile(0.5, interpolation="higher")).rename("off")
        pairs = found.merge(off[off.abs() > 2].reset_index()).merge(found, on=PERIOD)
        gap = pairs["digits_y"] - pairs["digits_x"]
        pairs = pairs.assign(power=(gap / 3).round() * 3)
        shown = pairs[((gap - pairs["power"]).abs() < 0.01) & (pairs["power"] * pairs["off"] < 0)]
        return {
            (key, filing): 10.0**power for key, filing, power in shown[["key", "filing_x", "power"]].values
        }

    @cached_property
    def _ranked(self) -> pd.DataFrame:
        """The best source first: a periodic report, then the earliest filed. Figures in passing come last."""
        found = self.statements
        scale = pd.MultiIndex.from_frame(found[["key", "filing"]]).map(self.scales).fillna(1).to_numpy(float)
        found = found.assign(**{name: found[name] * scale for name in self._items})
        found = found.assign(
            filed=_days_filed(found),
            passing=(found["role"] == "") & (found["months"] > 0),
            other=~found["form"].str.match(_PERIODIC),
        )
        return found.sort_values(["passing", "other", "filed", "filing"], ignore_index=True)

    @cached_property
    def _items(self) -> list[str]:
        return [name for name in ITEMS if name in self.statements]

    @cached_property
    def _first(self) -> pd.DataFrame:
        """Each statement as first reported, with the day of that filing, indexed by `PERIOD`."""
        given = self._ranked.dropna(subset=self._items, how="all")
        first = given.drop_duplicates(PERIOD).set_index(PERIOD)[["filed", *self._items]]
        main = [name for name in MAIN_ITEMS if name in self._items]
        return first.fillna(given.groupby(PERIOD)[main].first())

    @cached_property
    def periods(self) -> pd.DataFrame:
        """A row for each company and period end: `PERIOD`, `name`, `sic`, `role`, `revised` and the items.

        Of two periods that end together a filing's own is kept, and then the longer. `revised` is 1 after a
        large revision, 0 once a later filing has repeated the period's flows without one, and else blank.
        """
        wanted = self._ranked[self._ranked["role"] != ""]
        wanted = wanted[~self._is_fragment(wanted)]
        wanted = wanted.assign(own=wanted["role"] == OWN).sort_values(
            ["own", "months"], ascending=False, kind="stable"
        )
        rows = wanted.drop_duplicates(["key", "end"]).sort_values(["key", "end"], ignore_index=True)
        rows = rows[[*PERIOD, "name", "sic", "role"]]
        places = [pd.MultiIndex.from_frame(part[PERIOD]) for part in (rows, rows.assign(months=0))]
        flows, balances = (self._first[self._items].reindex(p).reset_index(drop=True) for p in places)
        large = pd.MultiIndex.from_frame(self.revisions.loc[self.revisions["large"], PERIOD])
        repeated = places[0].isin(pd.MultiIndex.from_frame(self._later[PERIOD]))
        revised = np.where(places[0].isin(large) | places[1].isin(large), 1, np.where(repeated, 0, np.nan))
        rows = rows.assign(revised=np.where(rows["role"] == OWN, revised, np.nan))
        return rows.join(flows.fillna(balances))

    def _is_fragment(self, periods: pd.DataFrame) -> pd.Series:
        """The periods of filings that have no balance sheet, where an earlier filing of the company has one.

        As its latest period, such a fragment would leave the company less assessed than it was.
        """
        own = periods[periods["role"] == OWN]
        sheets = self._first.reset_index().query("months == 0")[["key", "end"]]
        whole = pd.MultiIndex.from_frame(own[["key", "end"]]).isin(pd.MultiIndex.from_frame(sheets))
        since = own[whole].groupby("key")["end"].min().reindex(own["key"]).to_numpy()
        return periods["filing"].isin(own.loc[~whole & (own["end"] > since), "filing"])

    @cached_property
    def _later(self) -> pd.DataFrame:
        found = self._ranked.join(self._first["filed"].rename("first_filed"), on=PERIOD)
        return found[found["filed"] > found["first_filed"]].sort_values(["filed", "filing"])

    @cached_property
    def revisions(self) -> pd.DataFrame:
        """A row for each figure that a later filing changed, the largest first.

        The columns are `PERIOD`, `name`, `item`, `first`, `revised`, that filing's `form` and `filed`, `size`
        (the change as a share of assets, where known) and `large`.
        """
        line = [*PERIOD, "item"]
        about = [*PERIOD, "name", "form", "filed"]
        later = self._later.melt(about, self._items, "item", "revised").dropna(subset="revised")
        first = self._first[self._items].reset_index().melt(PERIOD, var_name="item", value_name="first")
        later = later.merge(first.dropna(), on=line)
        before = later.groupby(line)["revised"].shift().fillna(later["first"])
        later = later[(later["revised"] - before).abs() > _ROUNDING * before.abs()]
        change = (later["revised"] - later["first"]).abs()
        size = change / self._assets_near(later).to_numpy()
        large = (change >= LARGE_OF_FIGURE * later["first"].abs()) & ~(size < LARGE_OF_ASSETS)
        later = later.assign(size=size, large=large & later["item"].isin(MAIN_ITEMS))
        return later.sort_values(["size", *line, "filed"], ascending=[False] + [True] * 5, ignore_index=True)

    def _assets_near(self, periods: pd.DataFrame) -> pd.Series:
        assets = self._first.reindex(columns=["total_assets"]).query("total_assets > 0").reset_index()
        wanted = periods[["key", "end"]].astype(assets[["key", "end"]].dtypes.to_dict())
        wanted = wanted.reset_index(drop=True).sort_values("end")
        near = pd.merge_asof(wanted, assets.sort_values("end"), on="end", by="key", direction="nearest")
        return near["total_assets"].set_axis(wanted.index).sort_index()


def _days_filed(statements: pd.DataFrame) -> pd.Series:
    """Each statement's, with undated reports put in order among the filings that have a day.

    One that is also there with a day gets that day, so that it neither repeats nor revises itself. Any other
    follows the first reports of its own and earlier periods.
    """
    undated = statements["filing"].str.fullmatch(_UNDATED)
    if undated.all() or not undated.any():
        return statements["filed"]
    own = statements[["key", "filing", "end", "filed"]].assign(
        amends=statements["form"].str.endswith("/A"), undated=undated
    )[statements["role"] == OWN]
    pairs = own[own["undated"]].merge(own[~own["undated"]], on="key", suffixes=("", "_dated"))
    same = pairs[(pairs["end"] == pairs["end_dated"]) & (pairs["amends"] == pairs["amends_dated"])]
    earlier = pairs[(pairs["end"] >= pairs["end_dated"]) & ~pairs["amends_dated"]]
    after = earlier["filed_dated"] + pd.to_timedelta(1 + earlier["amends"], "D")
    days = pd.concat(
        [
            same.groupby("filing")["filed_dated"].min(),
            after.clip(lower=earlier["filed"]).groupby(earlier["filing"]).max(),
        ]
    )
    days = days[~days.index.duplicated()].reindex(statements["filing"]).set_axis(statements.index)
    return days.fillna(statements["filed"]).astype(statements["filed"].dtype)
