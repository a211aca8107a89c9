"""What a run gives its reader: bands, explanations and a report."""
