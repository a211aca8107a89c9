"""The amounts that peers imply: at their receivable days, this revenue would leave these receivables."""

from collections.abc import Mapping
from dataclasses import dataclass

from clustering.figure import SIZE, SIZES, Figure
from scoring.statements.measure import Format

# For a ratio: the line item above its line, and the size below it.
_QUOTIENTS = {
    "current_ratio": ("Current assets", "size:current_liabilities"),
    "cash_ratio": ("Cash", "size:current_liabilities"),
    "liabilities_to_assets": ("Total liabilities", SIZE),
    "long_term_debt_to_assets": ("Long-term debt", SIZE),
    "current_liabilities_to_assets": ("Current liabilities", SIZE),
    "gross_margin": ("Gross profit", "size:revenue"),
    "operating_margin": ("EBIT", "size:revenue"),
    "net_margin": ("Net income", "size:revenue"),
    "asset_turnover": ("Revenue", SIZE),
    "receivable_days": ("Receivables", "size:revenue"),
    "inventory_days": ("Inventory", "size:cost_of_sales"),
    "payable_days": ("Payables", "size:cost_of_sales"),
    "sga_to_revenue": ("Selling and administrative expense", "size:revenue"),
}


@dataclass(frozen=True)
class ExpectedAmount:
    """`expected` is the peers' median ratio applied to the entity's own `base`, which is named in words."""

    item: str
    base: str
    expected: float
    recorded: float

    @property
    def difference(self) -> float:
        return self.recorded - self.expected

    @property
    def shown(self) -> dict[str, str]:
        decimals = 0 if max(abs(self.expected), abs(self.recorded)) >= 1000 else 2
        signs = {"expected": "", "recorded": "", "difference": "+"}
        return {
            name: f"{getattr(self, name):{sign}z,.{decimals}f}".replace("-", "−")
            for name, sign in signs.items()
        }


def implied(ratio: Figure, value: float, median: float, own: Mapping[str, float]) -> ExpectedAmount | None:
    """`own` holds the entity's figures by name. None for a figure that is no quotient of two line items."""
    item, size = _QUOTIENTS.get(ratio.name, ("", ""))
    if not ratio.is_ratio or size not in own:
        return None
    base = own[size] / (365 if ratio.format == Format.DAYS else 1)
    # Multiplying back leaves rounding dust on an amount that must tie to the books.
    expected, recorded = (float(f"{each * base:.14g}") for each in (median, value))
    return ExpectedAmount(item, SIZES[size][0].replace("_", " "), expected, recorded)
