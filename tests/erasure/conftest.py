import pandas as pd
import pytest
from django.core.files.base import ContentFile

from finaudit.portfolios.imports.uploads import confirm_import, upload_file
from tests.portfolios.loading import run_imports


@pytest.fixture(autouse=True)
def _own_witness(settings, tmp_path):
    settings.HOME = tmp_path


@pytest.fixture
def load(portfolio, auditor):
    """`load({"K1": ("Acme", 5)})` imports a file with each company's name and assets."""

    def run(companies, year=2024, name="figures.csv"):
        rows = [(key, name, year, assets) for key, (name, assets) in companies.items()]
        text = pd.DataFrame(rows, columns=["Company", "Name", "Year", "Total assets"]).to_csv(index=False)
        upload = upload_file(user=auditor, portfolio=portfolio, file=ContentFile(text.encode(), name))
        run_imports()
        upload.refresh_from_db()
        confirm_import(user=auditor, upload=upload, reviewed=None)
        run_imports()
        upload.refresh_from_db()
        portfolio.refresh_from_db()
        assert upload.state in ("applied", "unchanged"), upload.error
        return upload

    return run


@pytest.fixture
def client_entity(portfolio, load):
    load({"K1": ("Acme Ltd", 100), "K2": ("Zyxwell Ltd", 987654), "K3": ("Borel SA", 300)})
    return portfolio.entities.get(key="K2")
