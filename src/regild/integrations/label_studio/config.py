"""The labelling configuration: the XML that says what a Label Studio project shows and asks."""

import re
from dataclasses import dataclass
from xml.etree import ElementTree as xml

from regild.corpus import iob
from regild.errors import InputError
from regild.formats.base import Record
from regild.formats.names import quoted
from regild.formats.schemas.labelstudio_fields import PATH_SEPARATOR, Annotations
from regild.project import Project

NOTE = "regild_note"  # the field of a task that says why it is in the queue
_MANY_LABELS = 25  # from here on, a box to search the tags is shown
_OPTIONS = ("Choice", "Label")


@dataclass
class Config:
    labels: Annotations  # reads and writes the results of the project's control
    data_key: str  # the field of a task that holds its text
    offered: set[str]

    @classmethod
    def parse(cls, source: object, project: Project) -> "Config":
        """Take the first control that suits the project's task."""
        view = _view(source)
        control = _control(view, project)
        target = control.get("toName", "")
        shown = next((tag.get("value", "") for tag in view.iter() if tag.get("name") == target), "")
        name, ancestors = control.get("name", ""), project.task != "single"
        labels = Annotations("annotations", True, control.tag.lower(), ancestors, name, target)
        return cls(labels, shown.removeprefix("$") or "text", set(_paths(control, nested=control.tag == "Taxonomy")))

    def read(self, annotation: Record) -> list[object]:
        """The names or character spans that an annotation gives."""
        return self.labels.own({"annotations": [{"result": annotation.get("result")}]}) or []

    def write(self, label: object) -> list[Record]:
        """The results that show a label, or a list of character spans."""
        return list(self.labels.write({}, label)["annotations"][0]["result"])


def new_config(project: Project) -> str:
    view = xml.Element("View")
    xml.SubElement(view, "Header", value=f"${NOTE}", size="5")
    control = xml.Element("Labels" if project.task == "tokens" else "Choices", name="label", toName="text")
    if len(project.labels) > _MANY_LABELS and project.task == "tokens":
        xml.SubElement(view, "Filter", name="filter", toName="label", minlength="1")
    if project.task != "tokens":
        control.attrib.update(choice="multiple" if project.task == "multi" else "single-radio", showInline="true")
    view.append(control)  # above the text, which may be a long page
    xml.SubElement(view, "Text", name="text", value="$text")
    made = with_all_labels(xml.tostring(view, "unicode"), project)
    if made is None:
        raise InputError("The project has no labels for Label Studio to offer. Add some with `regild labels`.")
    return made


def with_all_labels(source: str, project: Project) -> str | None:
    """The configuration with the project's other labels added, or None if it lacks none."""
    view = _view(source)
    control = _control(view, project)
    names = project.labels
    if project.workspace.scheme:
        names = [kind for name in names if (kind := iob.split_tag(name)[1])]
    offered = set(_paths(control, nested=control.tag == "Taxonomy"))
    missing = [name for name in dict.fromkeys(names) if name not in offered]
    if odd := [name for name in missing if re.search(r"\$[\w\[\].{}]|[\0-\x1f]", name)]:
        raise InputError(
            f"Label Studio cannot show the labels {quoted(odd)}: it reads `$name` as a field. Rename them."
        )
    for name in missing:
        xml.SubElement(control, "Label" if control.tag == "Labels" else "Choice", value=name)
    xml.indent(view)
    return xml.tostring(view, "unicode") if missing else None


def _view(source: object) -> xml.Element:
    try:
        if not isinstance(source, str) or "<!DOCTYPE" in source:
            raise xml.ParseError("it is missing, or declares a document type")
        return xml.fromstring(source.strip())
    except xml.ParseError as error:
        raise InputError(f"The Label Studio project's labelling configuration cannot be read: {error}.") from None


def _control(view: xml.Element, project: Project) -> xml.Element:
    wanted = ("Labels",) if project.task == "tokens" else ("Choices", "Taxonomy")
    controls = [tag for tag in view.iter() if tag.tag in wanted and tag.get("perRegion") != "true"]
    if not controls:
        raise InputError(
            f"The Label Studio project has no <{wanted[0]}> control, which the task {project.task!r} needs. "
            "Add one, or leave out --project so that regild makes a project of its own."
        )
    known = {part for name in project.labels for part in (name, iob.split_tag(name)[1])}
    return max(controls, key=lambda control: len(known.intersection(_paths(control, nested=False))))


def _paths(parent: xml.Element, *, nested: bool, prefix: str = "") -> list[str]:
    paths = []
    for child in parent:
        own = [prefix + (child.get("alias") or child.get("value", ""))] if child.tag in _OPTIONS else []
        paths += own + _paths(child, nested=nested, prefix=own[0] + PATH_SEPARATOR if own and nested else prefix)
    return paths
