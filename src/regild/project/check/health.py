"""The result of `regild.check`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from html import escape
from typing import Any, Literal, TypeAlias

from regild.wording import UNSHOWABLE, plural

FindingKind: TypeAlias = Literal[
    "suspects",
    "unknown_label",
    "group",
    "overlap",
    "confusion",
    "leak",
    "conflict",
    "no_fit",
    "blank",
    "boilerplate",
    "tiny_class",
]
EXAMPLES = 5
_SHOWN_CHARACTERS = 160


@dataclass(frozen=True)
class Example:
    id: str
    text: str  # an excerpt
    label: str
    note: str = ""
    position: int | None = None  # the token's place in its sentence

    def cells(self) -> tuple[str, str, str, str]:
        """For a table that is only looked at."""
        text = " ".join(self.text.split())
        return self.id, self.label, self.note, text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS)


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    title: str
    statement: str
    count: int
    next_step: str
    examples: list[Example] = field(default_factory=list)
    detail: dict[str, Any] = field(default_factory=dict)  # the statement's figures, and every id that it is about


@dataclass(frozen=True, repr=False)
class Health:
    items: int
    labels: int  # labelled documents or tokens
    # Of those, the ones that look wrong and are not yet reviewed. It is no count of the errors: some cannot be seen.
    suspect_count: int
    suspect_rate: float | None  # None when there are too few labels to judge
    findings: list[Finding]

    def of_kind(self, kind: FindingKind) -> list[Finding]:
        return [finding for finding in self.findings if finding.kind == kind]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def caption(self) -> str:
        return f"{plural(self.items, 'item')}, {plural(self.labels, 'label')}, {plural(len(self.findings), 'finding')}"

    def __repr__(self) -> str:
        lines = (f"- {finding.title}. {finding.statement}" for finding in self.findings)
        return UNSHOWABLE.sub("\ufffd", "\n".join([f"<Health: {self.caption}>", *lines]))

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Iterable[str]) -> str:
            return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells) + "</tr>"

        parts = [f"<p>{self.caption}</p>"]
        for finding in self.findings:
            parts.append(f"<p><b>{escape(finding.title)}.</b> {escape(finding.statement)}")
            parts.append(f"<br><i>Next:</i> {escape(finding.next_step)}</p>")
            if finding.examples:
                rows = [line("th", ("id", "label", "note", "text")), *(line("td", e.cells()) for e in finding.examples)]
                parts.append(f"<details><summary>Examples</summary><table>{''.join(rows)}</table></details>")
        # The classes stop a notebook from typesetting the text between two dollar signs.
        return UNSHOWABLE.sub("\ufffd", f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>')
