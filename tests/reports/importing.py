from django.core.files.base import ContentFile

from finaudit.jobs.runner import run_pending
from finaudit.portfolios.imports.uploads import confirm_import, upload_file

DOUBT = "These losses raise substantial doubt about our ability to continue as a going concern."


def imported(user, portfolio, data, kind="report", name="report.txt", **about):
    """The import, once it and all that it set off have ended."""
    file = ContentFile(data, name)
    upload = upload_file(user=user, portfolio=portfolio, kind=kind, file=file, about=about, preview=False)
    confirm_import(user=user, upload=upload, reviewed=None)
    run_pending()
    portfolio.refresh_from_db()
    return portfolio.imports.get(pk=upload.pk)
