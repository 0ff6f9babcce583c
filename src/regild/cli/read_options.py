"""The options of every command that reads a corpus."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

# By the name of their field in `regild.formats.ReadOptions`: the placeholder (None for a flag), and the help.
_OPTIONS = {
    "task": ("single|multi|tokens", "One label a text, several, or a tag a token. Inferred if absent."),
    "format": ("NAME", "The input's format, if its name and content do not tell: csv, jsonl, conll, ..."),
    "id_column": ("NAME", "The column of ids."),
    "text_column": ("NAME", "The column of texts or tokens. A,B reads several fields."),
    "label_column": ("NAME", "The column of labels or tags (XPOS, DEPREL, 3, ...); A,B,C for 0/1 columns; or 'none'."),
    "label_separator": ("MARK", "What separates several labels in one cell, or 'none'."),
    "missing_label": ("MARKS", "What stands for no label, such as NA,-1 or []; or 'none'. Detected if absent."),
    "annotator_column": ("NAME", "The column that says who labelled a row, or A,B,C: one column for each annotator."),
    "opinion_column": ("NAME", "A column of other labels or probabilities, such as a model's. A,B reads several."),
    "header": ("ROW", "The number of the row that names a table's columns, or 'none'. Detected if absent."),
    "delimiter": ("MARK", "What separates a table's cells, such as ';' or 'tab'. Detected if absent."),
    "encoding": ("NAME", "The text encoding, such as cp1252. Detected if absent."),
    "sheet": ("NAME", "The workbook's sheet, by name or number."),
    "language": ("CODES", "Keep only web pages in these languages, as ISO 639 codes: en,de"),
    "clean": (None, "Clean web pages' text as San Gil et al. do: lower case, a to z only, no links or digits."),
}


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options. It gets the ones that were used as keywords, in its `read_options` parameter."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in _OPTIONS}
        given["opinion_column"] = ",".join(given["opinion_column"] or ())
        command(read_options={name: value for name, value in given.items() if value}, **arguments)

    signature = inspect.signature(command, eval_str=True)
    own = [parameter for name, parameter in signature.parameters.items() if name != "read_options"]
    parameters = [*own, *(_parameter(name, *description) for name, description in _OPTIONS.items())]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _parameter(name: str, placeholder: str | None, help: str) -> inspect.Parameter:
    option = typer.Option("--" + name.replace("_", "-"), metavar=placeholder, help=help)
    kind = list[str] | None if name == "opinion_column" else str | None if placeholder else bool
    annotation: Any = Annotated[kind, option]
    default = None if placeholder else False
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
