from tests.access.table import ADMINISTRATOR, Row

ROWS = [Row("operations:status", get=ADMINISTRATOR), Row("operations:measure", post=ADMINISTRATOR)]
