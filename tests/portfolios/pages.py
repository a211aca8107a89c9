from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.portfolios.loading import run_imports


class Pages:
    """An auditor at the import pages."""

    def __init__(self, client, portfolio, kind="figures"):
        self.client, self.portfolio, self.kind = client, portfolio, kind

    def upload(self, content, name="figures.csv", **data):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        url = reverse("portfolios:imports", args=[self.portfolio.pk])
        return self.client.post(f"{url}?kind={self.kind}", {"file": file, **data}, follow=True).text

    def press(self, step, **data):
        upload = self.portfolio.imports.latest("pk")
        url = reverse(f"portfolios:import-{step}", args=[self.portfolio.pk, upload.pk])
        response = self.client.post(url, {"seen": upload.job_id} | data)
        run_imports()
        return (self.client.get(response.url) if response.status_code == 302 else response).text

    def load(self, content, name="figures.csv", **data):
        self.upload(content, name)
        if data:
            page = self.press("confirm", **data)
            if not self.portfolio.imports.latest("pk").is_proven:
                return page
        return self.press("confirm")
