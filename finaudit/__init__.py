"""FinAudit: audit case management with explained risk rankings."""

__version__ = "0.3.0"
