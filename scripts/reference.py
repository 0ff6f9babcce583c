"""Write docs/library.md from the docstrings, and docs/commands.md from the commands' help."""

import ast
import inspect
import re
import sys
from itertools import groupby
from pathlib import Path

import typer

import regild
from regild.cli import JOBS, build_app
from regild.project.exports.suspects import Suspect

DOCS = Path(__file__).parents[1] / "docs"
NOTICE = "<!-- Written by scripts/reference.py. Edit the docstrings or the help, then run `make docs`. -->"
# These get a section each. The other classes that a call can return get a line.
MAIN = ["Case", "AutoCorrection", "Estimate", "Health", "Suspects", "ImportReport", "ExportReport", "Status"]
MAIN += ["Pattern", "Classifier", "Prediction", "Drift"]
# Public in Python's sense, but only regild's own modules use them.
INTERNAL = {
    "Case": {"revision"},
    "Change": {"parts", "names_before", "names_after", "segments_before", "segments_after"},
    "Classifier": {"featuriser", "model", "read", "scheme", "clean", "pages", "judge", "predictions"},
    "Example": {"cells"},
    "ExportReport": {"remarks"},
    "Neighbour": {"parts", "names", "imported_names"},
    "Suspects": {"table"},
}
SHARED = 3  # an option of this many commands is described once


def pages():
    return {"library.md": library(), "commands.md": commands()}


def library():
    errors = (f"- `{error.__name__}`: {error.__doc__}" for error in (regild.InputError, regild.ProjectError))
    parts = ["# The library", NOTICE, inspect.getdoc(regild.Project).replace("A corpus", "`Project` is a corpus", 1)]
    parts += [f"Errors that you can act on are a `RegildError`. {regild.RegildError.__doc__}", "\n".join(errors)]
    found = [regild.Case, Suspect]
    lines, tree = source_of(regild.Project)
    for method in public(tree):
        above = lines[(method.decorator_list or [method])[0].lineno - 3].strip()
        if above.startswith("#"):  # a comment between methods starts a section
            title, _, introduction = above.removeprefix("# ").partition(". ")
            parts += [f"## {title}", introduction]
        is_class_method = any(ast.unparse(mark) == "classmethod" for mark in method.decorator_list)
        owner = "Project" if is_class_method else "project"
        parts.append(entry(getattr(regild.Project, method.name), method, f"{owner}."))
        found += classes_in(method.returns, regild.Project)
    parts.append("## Without a project")
    for function in (regild.check, regild.find, regild.on_cluster):
        tree = source_of(function)[1]
        parts.append(entry(function, tree, "regild."))
        found += classes_in(tree.returns, function)
    described = {}
    while found:
        if (result := found.pop()).__name__ not in described:
            described[result.__name__] = class_entry(result, found)
    parts += ["## Cases and results", *(described.pop(name) for name in MAIN)]
    parts += ["### Other results", "\n".join(described[name] for name in sorted(described))]
    return joined(parts)


def source_of(thing):
    source = inspect.getsource(thing)
    return source.splitlines(), ast.parse(source).body[0]


def public(tree):
    """A class's fields and methods."""
    hidden = INTERNAL.get(tree.name, ())
    members = (node for node in tree.body if isinstance(node, ast.FunctionDef | ast.AnnAssign))
    return [node for node in members if not name_of(node).startswith("_") and name_of(node) not in hidden]


def name_of(member):
    return member.target.id if isinstance(member, ast.AnnAssign) else member.name


def classes_in(annotation, user):
    """The classes of `regild.project` that an annotation names."""
    scope = vars(sys.modules[user.__module__])
    for dotted in re.findall(r"[\w.]+", ast.unparse(annotation) if annotation else ""):
        first, *rest = dotted.split(".")
        thing = getattr(scope.get(first), rest[0], None) if rest else scope.get(first)
        if inspect.isclass(thing) and thing.__module__.startswith("regild.project"):
            yield thing


def call(function, name):
    if isinstance(function, property):
        return name
    given = inspect.signature(function).parameters.values()
    shown = [one.replace(annotation=one.empty) for one in given if one.name != "self"]
    return name + re.sub(r"<function .*?>(?=[,)])", "...", str(inspect.Signature(shown))).replace("'", '"')


def entry(function, tree, prefix):
    returned = re.sub(r"\w+\.", "", ast.unparse(tree.returns))
    result = "" if returned in ("None", "Self", "Any", "Iterator[None]") else f" → `{returned}`"
    return f"**`{call(function, prefix + tree.name)}`**{result}\n\n{ast.get_docstring(tree)}"


def class_entry(result, found):
    """Its members, with the comments beside them. The classes that they name are added to `found`."""
    lines, tree = source_of(result)
    meanings = {}
    for member in public(tree):
        name = name_of(member)
        if isinstance(member, ast.AnnAssign):
            found += classes_in(member.annotation, result)
            name += "()" if ast.unparse(member.annotation).startswith("Callable") else ""
            above = lines[member.lineno - 2].strip()
            beside = lines[member.end_lineno - 1].partition("  # ")[2]
            meaning = beside or (above.removeprefix("# ") if above.startswith("#") else "")
        else:
            name, meaning = call(getattr(result, name), name), " ".join((ast.get_docstring(member) or "").split())
        meanings[f"`{name}`"] = meaning
    if tree.name not in MAIN:
        return f"- **{tree.name}**: {', '.join(meanings)}"
    runs = groupby(meanings, key=meanings.get)
    members = "\n".join(f"- {', '.join(names)}{meaning and ': '}{meaning}" for meaning, names in runs)
    return "\n\n".join(filter(None, [f"### {tree.name}", ast.get_docstring(tree), members]))


def commands():
    group = typer.main.get_command(build_app())
    by_job = {
        job: [leaf for name in names for leaf in leaves(name, group.commands[name])] for job, names in JOBS.items()
    }
    users = {}
    for name, command in (leaf for members in by_job.values() for leaf in members):
        for option in options(command):
            users.setdefault(describe(option), []).append(name)
    shared = [line for line, names in users.items() if len(names) >= SHARED]
    reading = [line for line in shared if users[line] == users[next(one for one in shared if "--sheet" in one)]]
    parts = [
        "# Commands",
        NOTICE,
        "Results go to standard output, in UTF-8 when redirected. Progress, notes and errors go to standard error. "
        "The exit status is 1 after an error, and 2 after a mistyped command line.",
    ]
    for job, members in by_job.items():
        parts.append(f"## {job}")
        for name, command in members:
            lines = {describe(option): option for option in options(command)}
            arguments = [placeholder(one) for one in command.params if one not in lines.values()]
            also = [f"`{option.opts[0]}`" for line, option in lines.items() if line in shared and line not in reading]
            also += ["the [reading options](#reading-options)"] if reading[0] in lines else []
            parts += [f"### `regild {' '.join([name, *arguments])}`", help_of(command)]
            parts.append("\n".join(line for line in lines if line not in shared))
            parts.append(f"Also {', '.join(also)}." if also else "")
    parts += ["## Shared options", "\n".join(line for line in shared if line not in reading)]
    parts += ["## Reading options", "[Formats](formats.md) says what is detected without them.", "\n".join(reading)]
    return joined(parts)


def leaves(name, command):
    inner = getattr(command, "commands", None)
    return [(f"{name} {verb}", one) for verb, one in inner.items()] if inner else [(name, command)]


def options(command):
    return [one for one in command.params if one.param_type_name == "option"]


def placeholder(parameter):
    name = parameter.metavar or parameter.name.upper()
    return f"{name}..." if parameter.nargs == -1 and "..." not in name else name


def describe(option):
    usage = ", ".join([*option.opts, *option.secondary_opts]) + ("" if option.is_flag else f" {placeholder(option)}")
    default = option.default and not option.is_flag and f"Default: `{option.default}`."
    return " ".join(filter(None, [f"- `{usage}`:", option.required and "Required.", option.help, default]))


def help_of(command):
    """Click leaves a paragraph that starts with \\b as it is laid out."""
    return re.sub(r"\x08\n(.*?)(?=\n\n|\Z)", r"```text\n\1\n```", command.help, flags=re.DOTALL)


def joined(parts):
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    for name, text in pages().items():
        (DOCS / name).write_text(text, encoding="utf-8")
