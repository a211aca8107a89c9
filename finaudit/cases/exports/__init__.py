"""What leaves FinAudit: working papers, the engagement report and the case list."""
