from tests.access.table import MANAGER, VIEWER, Row

ROWS = [
    Row("erasure:archive", get=VIEWER, post=MANAGER, data={"restore": ""}),
    Row("erasure:portfolio", get=MANAGER, post=MANAGER),
    Row("erasure:entity", get=MANAGER, post=MANAGER),
    Row("erasure:import", get=MANAGER, post=MANAGER, args={"import_id": "applied_import_id"}),
]
