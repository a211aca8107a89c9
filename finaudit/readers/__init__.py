"""Files to typed tables and a report, for upload, API and command line. Knows nothing of Django.

    table = files.open_table(path)              # cells as the user wrote them
    mapping = proposal.propose(table)           # each column's role, and what must be asked
    result = reading.read(table, mapping)       # a Dataset and a report

`mapping`, `report` and `limits` import no data library, so the web process may load them at start-up.
"""
