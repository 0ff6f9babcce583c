"""The corrected corpus, the list of changes, and the report, as files."""

import shutil
import tempfile
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import orjson
from fastapi import APIRouter, Response

from regild.web.context import Leading

router = APIRouter()


@router.get("/download/{what}")
def download(what: Literal["corpus", "predicted", "changes", "report", "textless-report"], visit: Leading) -> Response:
    project = visit.project
    if what.endswith("report"):
        from regild.report import render_report  # slow to import

        return _attachment(render_report(project, include_text=what == "report").encode(), "report.html", [])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "corrected")
        folder.mkdir()
        if what == "changes":
            report = project.export(folder / "changes.csv", changes=True)
        else:
            report = project.export(folder, predict=what == "predicted")
        file, *others = report.files
        if others or file.is_dir():
            file = Path(shutil.make_archive(str(folder), "zip", folder))
        # A browser would save the source's own name beside it as "corpus (1).csv", which says nothing.
        name = file.name if what == "changes" or file.parent != folder else f"corrected-{file.name}"
        return _attachment(file.read_bytes(), name, report.notes)


def _attachment(content: bytes, name: str, notes: list[str]) -> Response:
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "X-Regild-File": quote(orjson.dumps({"name": name, "notes": [note[:300] for note in notes]})),
    }
    return Response(content, media_type="application/octet-stream", headers=headers)
