"""Where the labels of a folder or an archive of pages come from: a table of paths, or a folder for each class."""

import posixpath
import re
from dataclasses import replace
from functools import partial

from regild.errors import InputError
from regild.formats import catalogue, names
from regild.formats.base import NO_COLUMN, Original, Reading, ReadOptions
from regild.formats.pages.linked import FindPage, with_linked_content
from regild.formats.tables import read_table

FOLDER = "folder"  # as `label_column`: each page's label is the name of its top folder
# Hosts, dates, numbered batches and splits sort pages without labelling them.
_NOT_A_CLASS = re.compile(
    r".*\w\.[a-z]{2,}(:\d+)?|[\d._ -]{2,}|(week|day|batch|crawl|part|shard|run)[\d._ -]+"
    r"|train|test|dev|val(id(ation)?)?",
    re.IGNORECASE,
)


def read_index(name: str, original: Original, options: ReadOptions, find: FindPage) -> Reading | None:
    """The table, if it lists pages by their paths."""
    folder, base = posixpath.split(name)
    options = replace(options, format=None)
    try:
        table = catalogue.open_table(base, original, options)
    except InputError:
        if _names_labels(base):
            raise
        return None
    paths = [options.text_column] if options.text_column in table.columns else names.matching(table.columns, names.PATH)
    if not paths or options.label_column == FOLDER:
        return None
    if not (options.label_column or _names_labels(base) or names.matching(table.columns, names.LABEL)):
        options = replace(options, label_column=NO_COLUMN)  # a manifest, whose other columns describe the files
    options = replace(options, text_column=paths[0])
    link = partial(with_linked_content, find=lambda path: find(posixpath.join(folder, path)))
    if isinstance(original, bytes):
        return read_table(base, original, options, link)
    return read_table(base, original.read_bytes(), options, link, original)


def _names_labels(name: str) -> bool:
    return bool(re.search("label|class|annotat|categor|train", name, re.IGNORECASE))


def class_folders(pages: list[str], options: ReadOptions, notes: list[str]) -> dict[str, str]:
    """Each page's label, when the pages lie in one folder for each class."""
    tops = {name: name.partition("/")[0] for name in pages if "/" in name}
    folders = sorted(set(tops.values()))
    if options.label_column != FOLDER:
        if options.label_column == NO_COLUMN or len(folders) < 2 or len(tops) < len(pages):
            return {}
        if any(name.count("/") > 1 for name in pages) or any(map(_NOT_A_CLASS.fullmatch, folders)):
            notes.append(f"The pages have no labels. To label them by their top folder, use --label-column {FOLDER}.")
            return {}
        notes.append(
            f"The labels were taken from the folders' names: {names.quoted(folders)}. "
            f"If these are not labels, use --label-column {NO_COLUMN}."
        )
    return {name: top for name, top in tops.items() if top.lower() not in names.UNLABELLED_FOLDERS}
