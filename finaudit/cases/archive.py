"""The sealed archive: a ZIP that can be read and checked without FinAudit."""

import hashlib
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath
from typing import IO, Any

from django.core.serializers.json import DjangoJSONEncoder
from django.forms.models import model_to_dict
from django.template.loader import render_to_string
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.exports.papers import engagement_report, working_paper
from finaudit.cases.models import Case, Engagement, Evidence
from finaudit.cases.names import Names, names_in, portfolio_name, time_zone_of
from finaudit.cases.verification import signature_faults
from finaudit.errors import Conflict
from finaudit.trail.models import Event
from finaudit.trail.services import head
from scoring.running.progress import Progress

Files = Iterable[tuple[str, Iterable[bytes]]]

_contributors: list[Callable[[Engagement], Files]] = []


def register(files_of: Callable[[Engagement], Files]) -> None:
    """Let a higher app add files: `files_of(engagement)` yields each path with its content in chunks."""
    _contributors.append(files_of)


def safe_name(name: str) -> str:
    """A name in any script that every file system takes. The original stays in the JSON beside the file."""
    path = PurePosixPath(re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name))
    return (path.stem[:45] + path.suffix[:10]).strip(". ") or "file"


def write_archive(engagement: Engagement, target: IO[bytes], progress: Progress) -> str:
    """Write the ZIP, and return the SHA-256 of its manifest."""
    if any(signature_faults(engagement)):
        raise Conflict(
            "This engagement was altered after its seal. Ask an administrator to run finaudit verify."
        )
    manifest = []
    with time_zone_of(engagement), zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, chunks in _files(engagement, progress):
            digest = hashlib.sha256()
            entry = zipfile.ZipInfo(path, timezone.localtime().timetuple()[:6])
            entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w", force_zip64=True) as member:
                for chunk in chunks:
                    digest.update(chunk)
                    member.write(chunk)
            manifest.append(f"{digest.hexdigest()}  {path}\n")
        listing = "".join(manifest).encode()
        archive.writestr("MANIFEST.sha256", listing)
    return hashlib.sha256(listing).hexdigest()


def _files(engagement: Engagement, progress: Progress) -> Files:
    cases = list(engagement.cases.select_related("entity", "submitted_by", "approved_by").order_by("number"))
    folders = {
        case: f"cases/{case.number:04} {safe_name(case.get_area_display() or case.entity_name)}"
        for case in cases
    }
    addenda = [
        (addendum, [(file, _path(file, folders)) for file in addendum.evidence.all()])
        for addendum in engagement.addenda.select_related("case")
    ]
    context: dict[str, Any] = {
        "engagement": engagement,
        "portfolio_name": portfolio_name(engagement),
        "folders": folders,
    }
    context |= {"addenda": addenda, "head": head()}
    yield "index.html", [render_to_string("cases/archive_index.html", context).encode()]
    yield "engagement-report.pdf", [engagement_report(engagement)]
    yield "engagement.json", [_json(_engagement_record(engagement))]
    for done, (case, folder) in enumerate(folders.items()):
        progress(done / len(cases), f"Case {case.number}")
        fresh = engagement.cases.get(pk=case.pk)  # so that its basis is not kept once it is written
        yield f"{folder}/working-paper.pdf", [working_paper(fresh)]
        yield f"{folder}/case.json", [_json(_case_record(fresh))]
        for evidence in case.evidence.all():
            yield _path(evidence, folders), _verified(evidence)
    for files_of in _contributors:
        yield from files_of(engagement)
    events = Event.objects.filter(engagement_id=engagement.pk).iterator()
    yield "trail.jsonl", map(_line, events)


def _line(event: Event) -> bytes:
    erased = {"erased_in": event.erased_in} if event.erased_in else {}
    return f"{json.dumps({'hash': event.hash, 'content': event.content()} | erased)}\n".encode()


def _path(evidence: Evidence, folders: dict[Case, str]) -> str:
    number = evidence.case.evidence.filter(pk__lte=evidence.pk).count()
    return f"{folders[evidence.case]}/E{number} {safe_name(evidence.name)}"


def _verified(evidence: Evidence) -> Iterator[bytes]:
    fault = f"Evidence “{evidence.name}” of case {evidence.case.number} is missing or was altered."
    digest = hashlib.sha256()
    try:
        with evidence.file.open("rb") as file:
            for chunk in file.chunks():
                digest.update(chunk)
                yield chunk
    except FileNotFoundError as error:
        raise Conflict(fault) from error
    if digest.hexdigest() != evidence.sha256:
        raise Conflict(fault)


def _engagement_record(engagement: Engagement) -> dict[str, Any]:
    names = names_in(engagement)
    own = {
        "portfolio_name": portfolio_name(engagement),
        "team": sorted(map(names.signature, engagement.seal.team.all())),
        "addenda": [_row(addendum, names) for addendum in engagement.addenda.all()],
    }
    return _row(engagement, names) | own


def _case_record(case: Case) -> dict[str, Any]:
    names, parts = names_in(case), ("tags", "risks", "procedures", "evidence", "review_notes", "activities")
    own = {"entity_key": case.entity.key, "basis": _row(case.basis, names)}
    held = {part: [_row(row, names) for row in getattr(case, part).all()] for part in parts}
    held["misstatements"] = [
        _row(each, names) | {"lines": [_row(line, names) for line in each.lines.all()]}
        for each in case.misstatements.prefetch_related("lines")
    ]
    return _row(case, names) | own | held


def _row(row: Any, names: Names) -> dict[str, Any]:
    """A row's values, with people by name, since their ids mean nothing outside the database."""
    values = model_to_dict(row, exclude=["file", "names"])
    for name, value in list(values.items()):
        if row._meta.get_field(name).related_model is not User or not value:
            continue
        if isinstance(value, list):
            values[name] = sorted(map(names.signature, value))
        else:
            values[name] = values.pop(f"{name}_name", "") or names.signature(getattr(row, name))
    if isinstance(row, Evidence) and row.addendum:
        values["added_by"] = row.addendum.author_name
    return values


def _json(value: Any) -> bytes:
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False, indent=1).encode()
