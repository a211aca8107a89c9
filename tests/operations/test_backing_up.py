import json
import stat
import threading
from zipfile import ZipFile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction

from finaudit.errors import UserError
from finaudit.jobs.runner import run_pending
from finaudit.operations.backups import tables, writing
from finaudit.operations.backups.writing import write_backup
from finaudit.people.services import import_messages
from finaudit.portfolios.imports.uploads import confirm_import, discard_import, upload_file
from finaudit.portfolios.services import create_portfolio
from finaudit.trail.services import record

pytestmark = pytest.mark.django_db(transaction=True)


def meanwhile(monkeypatch, module, name, write):
    """Another connection commits `write` just before the backup first calls the function."""
    original = getattr(module, name)

    def interrupted(*arguments):
        monkeypatch.setattr(module, name, original)
        thread = threading.Thread(target=lambda: (write(), connection.close()))
        thread.start()
        thread.join()
        return original(*arguments)

    monkeypatch.setattr(module, name, interrupted)


def draft(user, portfolio):
    return upload_file(user=user, portfolio=portfolio, file=ContentFile(b"id,x\nA,1\nB,2\n", "a.csv"))


def test_a_write_during_the_backup_goes_through_and_is_wholly_left_out(
    portfolio, manager, monkeypatch, tmp_path
):
    meanwhile(monkeypatch, tables, "dump", lambda: create_portfolio(user=manager, name="Later"))
    manifest, _ = write_backup(tmp_path / "b.zip")
    assert (manager.memberships.count(), manifest.rows["portfolios_portfolio"]) == (2, 1)
    assert manifest.rows["portfolios_membership"] == 3
    assert stat.S_IMODE((tmp_path / "b.zip").stat().st_mode) == 0o600


def test_an_import_that_publishes_during_the_backup_is_wholly_left_out(
    portfolio, auditor, monkeypatch, tmp_path
):
    confirm_import(user=auditor, upload=draft(auditor, portfolio))
    before, _ = write_backup(tmp_path / "a.zip")
    meanwhile(monkeypatch, writing, "_copy", lambda: run_pending("short"))
    manifest, gone = write_backup(tmp_path / "b.zip")
    assert (portfolio.observations.count(), manifest.rows["portfolios_observation"]) == (2, 0)
    assert (manifest.rows, manifest.files, gone) == (before.rows, before.files, [])


def test_a_purge_that_has_deleted_its_files_is_waited_for(portfolio, auditor, monkeypatch, tmp_path):
    upload, deleted, finish = draft(auditor, portfolio), threading.Event(), threading.Event()

    def purge():
        with transaction.atomic():
            record(user=auditor, action="messages.purged")
            upload.file.delete()
            deleted.set()
            finish.wait()
        connection.close()

    (thread := threading.Thread(target=purge)).start()
    deleted.wait()
    meanwhile(monkeypatch, writing, "wait_for_writer", threading.Timer(0.2, finish.set).start)
    try:
        manifest, gone = write_backup(tmp_path / "b.zip")
    finally:
        finish.set()
        thread.join()
    assert (manifest.files, gone) == ([], [])


def test_a_file_deleted_during_the_backup_leaves_no_row_without_it(portfolio, auditor, monkeypatch, tmp_path):
    kept, discarded = draft(auditor, portfolio), draft(auditor, portfolio)
    meanwhile(monkeypatch, writing, "_copy", lambda: discard_import(user=auditor, upload=discarded))
    manifest, gone = write_backup(tmp_path / "b.zip")
    assert (manifest.rows["portfolios_import"], manifest.files, gone) == (1, [kept.file.name], [])


def test_a_file_that_was_gone_before_is_reported(portfolio, auditor, tmp_path):
    default_storage.delete(name := draft(auditor, portfolio).file.name)
    manifest, gone = write_backup(tmp_path / "b.zip")
    assert (manifest.files, gone) == ([], [name])


def test_waiting_mailboxes_and_sessions_stay_out(portfolio, auditor, client_for, tmp_path):
    session = client_for(auditor).session.session_key
    draft(auditor, portfolio)
    portfolio.entity_kind = "person"
    portfolio.save(update_fields=["entity_kind"])
    mail = b"From: a@example.com\nTo: b@example.com\nSubject: Hushhush\n\nHushhush\n"
    import_messages(user=auditor, portfolio=portfolio, file=ContentFile(mail, "one.eml"))
    write_backup(tmp_path / "b.zip")
    with ZipFile(tmp_path / "b.zip") as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
        assert json.loads(archive.read("manifest.json"))["rows"]["people_messageimport"] == 1
    assert [text in everything for text in (b"A,1", b"Hushhush", session.encode())] == [True, False, False]


def test_a_backup_replaces_nothing_and_a_failed_one_leaves_nothing(monkeypatch, tmp_path):
    (tmp_path / "old.zip").write_text("Last night's")
    with pytest.raises(UserError, match="exists already"):
        write_backup(tmp_path / "old.zip")
    monkeypatch.setattr(tables, "dump", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write_backup(tmp_path / "new.zip")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.zip", "Last night's")]
