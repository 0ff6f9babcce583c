"""Gathering what the report shows, and rendering it."""

from base64 import b64encode
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from regild.audit.shares import percent
from regild.project import Project
from regild.project.check.health import Finding, Health
from regild.project.check.service import check_workspace
from regild.project.learn.drift import Drift
from regild.project.learn.improvement import improvement
from regild.project.review.history import latest_corrections
from regild.report.plots import Axis, Chart, correction_matrix
from regild.wording import UNSHOWABLE

_EXAMPLES = 5


def render_report(project: Project, include_text: bool = True) -> str:
    """One HTML page that runs no script and fetches nothing.

    Without `include_text` it holds no text, id, URL or file name from the corpus. Labels and reviewers are named.
    """
    drift = project.drift()
    with project.workspace.aside() as workspace:
        helped = improvement(workspace)
    return _render(
        "report.html",
        **_figures(project),
        improvement=helped,
        findings=_findings(check_workspace(project.workspace), include_text),
        drift=drift and replace(drift, statement="", clusters=[]),  # both quote the corpus
        text=_corpus_text(project, drift) if include_text else None,
    )


def render_health(health: Health, include_text: bool = True) -> str:
    """The same kind of page, for the result of `regild.check`."""
    return _render(
        "health.html",
        rate=health.suspect_rate,
        doubtful=any(finding.detail.get("doubtful") for finding in health.findings),
        caption=health.caption,
        findings=_findings(health, include_text),
        text=include_text,
    )


def _render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("regild.report"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, number=lambda value: f"{value:,.0f}")
    environment.globals.update(Chart=Chart, Axis=Axis, zip=zip)
    style = (files("regild.report") / "templates" / "report.css").read_text(encoding="utf-8")
    page = environment.get_template(template).render(
        style=Markup(style),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
        version=version("regild"),
        made=datetime.now(UTC),
        **values,
    )
    return UNSHOWABLE.sub("\ufffd", page)


def _findings(health: Health, include_text: bool) -> list[Finding]:
    if include_text:
        return health.findings
    # A group can be a file or a site, so it goes unnamed.
    statements = (
        finding.statement.replace(repr(finding.detail["value"]), "in question")
        if finding.kind == "group"
        else finding.statement
        for finding in health.findings
    )
    return [
        replace(finding, statement=statement, examples=[], detail={})
        for finding, statement in zip(health.findings, statements, strict=True)
    ]


def _figures(project: Project) -> dict[str, Any]:
    """All that is free of corpus text."""
    status, overview, groups = project.status(), project.overview(), project.duplicates()
    kinds = dict.fromkeys(group.kind for group in groups)
    return {
        "status": {name: value for name, value in vars(status).items() if name != "sources"},
        "estimate": project.estimate(),
        "fault_kinds": project.fault_kinds(),
        "curve": overview.curve,
        "matrix": correction_matrix(overview.corrections),
        "label_errors": project.label_errors(),
        "data_map": project.data_map(),
        "duplicates": {
            kind: [(group.size, group.conflict) for group in groups if group.kind == kind] for kind in kinds
        },
        "agreement": project.agreement(),
        "learning": project.learning_curve(),
    }


def _corpus_text(project: Project, drift: Drift | None) -> dict[str, Any]:
    """With `_findings`, the only way by which text, ids and file names reach the page."""
    return {
        "name": project.folder.name if project.folder else None,
        "sources": list(dict.fromkeys(project.status().sources)),
        "clusters": drift.clusters[:_EXAMPLES] if drift else [],
        "corrections": latest_corrections(project.workspace, _EXAMPLES),
        "duplicates": project.duplicates(limit=_EXAMPLES),
    }
