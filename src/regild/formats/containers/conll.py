"""CoNLL-U and CoNLL columns. A record is a sentence, and each of its cells lists one column's values."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import groupby, islice, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any

from regild.errors import InputError
from regild.formats import limits, names
from regild.formats.base import OutputRow, ReadOptions, Record, cannot_mark, model_marks
from regild.formats.containers.base import Patches, Table
from regild.formats.protocol import Output
from regild.formats.streams import BOM, create_text, inspect_text, open_text, split_line_end

UNIVERSAL = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
SENTENCE_ID = "sent_id"
MISSING = "_"
_USUAL = {1: ["word"], 2: ["word", "tag"], 3: ["word", "pos", "tag"], 4: ["word", "pos", "chunk", "ner"]}
_DOCUMENT_START = "-DOCSTART-"
_SENTENCE_ID = re.compile(r"#\s*(?:sent_id|id)\s*[=\s]\s*(\S.*)")
_WORD_NUMBER = re.compile(r"\d{1,9}(?=\s)")
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")
_OUTLIVES_SENTENCE = re.compile(r"#\s*(newdoc|newpar|global\.\w+)|" + _DOCUMENT_START)
_TOO_SHORT = "fewer than {} columns. The last ones were read as empty."
_SPACED_WORD = "the word was read as holding white space, since the columns would not add up otherwise."
_BAD_NUMBER = "the first column is not a word's number. The line was read as the word that the numbers lack."
_NO_WORD = "neither a numbered word nor a comment, which starts with #. It was not read, and exports as it came."
_FIELD = re.compile(r"[^ \t]+")


def _fields(line: str, tabs: bool) -> list[str]:
    return line.split("\t") if tabs and "\t" in line else _FIELD.findall(line)


def _token_lines(lines: Iterable[str]) -> list[str]:
    return [line for line in lines if line.strip() and not line.lstrip(BOM).startswith(("#", _DOCUMENT_START))]


def is_piped(lines: list[str]) -> bool:
    """Whether these are in spaCy's "iob" format."""
    words = [word for line in lines[:100] for word in line.split()]
    return bool(words) and all(re.fullmatch(r".+\|(O|[BIESLU]-\S+)", word) for word in words)


def looks_like_conll(lines: list[str]) -> bool:
    """Short cells in a fixed number of columns, in blocks with blank lines between them."""
    rows = [line.split() for line in _token_lines(lines)]
    if not rows:
        return False
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if width < 2 or count < 0.9 * len(rows) or sum(len(cell) > 30 for row in rows for cell in row[:2]) > len(rows) / 20:
        return False
    if (width == len(UNIVERSAL) and rows[0][0][0] == "1") or lines[0].startswith(_DOCUMENT_START):
        return True
    if (
        any(names.is_named(cell, names.TEXT, names.SENTENCE) for cell in rows[0][: width - 1 or 1])
        and rows[0][-1] != "O"
    ):
        return False
    blocks = sum(filled for filled, _ in groupby(lines, lambda line: bool(line.strip())))
    entities = all(re.fullmatch(r"O|[BIESLUMW]-\S+", row[-1]) for row in rows[1:]) and len(rows) > 1
    tags = {row[-1] for row in rows}
    tagged = all(map(str.isascii, tags)) and len(tags) <= len({row[width > 2] for row in rows if len(row) > 1})
    outside = blocks > 1 and 2 * sum(row[-1] == "O" for row in rows) > len(rows)
    return entities or outside or (tagged and blocks > 1 and 2 * blocks <= len(rows) <= 300 * blocks)


class Conll(Table):
    def inspect(self, options: ReadOptions) -> None:
        encoding = inspect_text(self.name, self.original, options.encoding, self.notes)
        with open_text(self.name, self.original, encoding) as file:
            head = [line.removeprefix(BOM).rstrip() for line in file.readlines(200_000)]
        lines = _token_lines(head)
        if is_piped(lines):
            raise InputError(
                f"{self.name} has a sentence on each line, as word|tag. regild reads a word on each line, or spaCy's "
                f"own format. Convert it with: python -m spacy convert {self.name} . --converter iob --n-sents 1"
            )
        tabs = sum("\t" in line for line in lines) * 2 > len(lines)
        rows = [_fields(line, tabs) for line in lines] or [[""]]
        width = Counter(map(len, rows)).most_common(1)[0][0]
        limits.check_columns(self.name, width)
        numbered = width > 2 and sum(row[0][:1].isdigit() for row in rows) > 0.9 * len(rows)
        titled = len(rows[0]) == width > 1 and all(cell.isidentifier() for cell in rows[0])
        titled = titled and bool(
            names.matching(rows[0], names.WORD + names.TOKENS) and names.matching(rows[0], names.TAGS)
        )
        if head and head[0].startswith("# global.columns"):
            columns, self.format = head[0].partition("=")[2].split(), "conllu"
        elif self.format == "conllu" or (numbered and width == len(UNIVERSAL)):
            columns, self.format = UNIVERSAL, "conllu"
        elif titled:
            columns = rows[0]
        elif numbered:
            columns = ["ID", "word", *map(str, range(3, width + 1))]
        else:
            columns = _USUAL.get(width) or ["word", *map(str, range(2, width + 1))]
        if not columns or len(set(columns)) < len(columns):
            raise self.error(1, "each column needs a name of its own.")
        header = head.index(lines[0]) + 1 if titled else 0
        self.settings = {"encoding": encoding, "tabs": tabs, "columns": columns, "header": header}
        unbroken = bool(lines) and all(head[head.index(lines[0]) : -1])
        if columns[0] == "ID" and (self.format == "conllu" or (unbroken and _counts_words(rows))):
            self.settings["ends_at_restart"] = True
        elif (
            unbroken
            and self.format == "conll"
            and not numbered
            and any(row[0] in names.SENTENCE_ENDS for row in rows[:-2])
        ):
            self.settings["ends_at_punctuation"] = True
            self.notes.append(names.CUT_AT_PUNCTUATION)

    def _blocks(self) -> Iterator[tuple[int, list[str]]]:
        """Each sentence's lines with the blank lines after it, and the line at which it starts."""
        start, block = 1, list[str]()
        with open_text(self.name, self.original, self.settings["encoding"]) as file:
            for blank, lines in groupby(file, str.isspace):
                if blank:
                    run = list(islice(lines, limits.BLANK_LINES + 1))
                    if len(run) > limits.BLANK_LINES:
                        raise self.error(start + len(block), limits.TOO_BLANK)
                    block += run
                    continue
                if block:
                    yield start, block
                    start, block = start + len(block), []
                while run := list(islice(lines, limits.SENTENCE_TOKENS + 1 - len(block))):
                    block += run
                    if cuts := self._cuts(block):
                        yield from ((start + first, block[first:stop]) for first, stop in pairwise([0, *cuts]))
                        start, block = start + cuts[-1], block[cuts[-1] :]
                    if len(block) > limits.SENTENCE_TOKENS:
                        raise self.error(start, limits.too_many_tokens())
        yield start, block

    def _cuts(self, lines: list[str]) -> list[int]:
        """Where a sentence starts with no blank line before it."""
        if self.settings.get("ends_at_punctuation"):
            ends = [line.split()[0] in names.SENTENCE_ENDS for line in lines]
            return [at for at in range(1, len(lines)) if ends[at - 1] and not ends[at]]
        return _restarts(lines) if self.settings.get("ends_at_restart") else []

    def _words(self, start: int, block: list[str]) -> tuple[list[int], list[list[str]], str | None]:
        """Which of a block's lines are words, their cells, and the sentence's id."""
        width, tabs, header = len(self.settings["columns"]), self.settings["tabs"], self.settings["header"]
        universal = self.format == "conllu" and self.settings["columns"][0] == "ID"
        positions, rows, sentence_id = [], [], None
        gap, is_word, names_at = "\t" if tabs else " ", str.isdigit if universal else str.isalnum, header - start
        for position, line in enumerate(block):
            cells = line.rstrip("\r\n").split(gap)
            # Nearly every line takes this path.
            if len(cells) == width and cells[-1] and is_word(cells[0]) and position != names_at:
                positions.append(position)
                rows.append(cells)
                continue
            line = line.removeprefix(BOM).rstrip("\r\n")
            if not line.strip() or line.startswith(_DOCUMENT_START) or position == names_at:
                continue
            cells = [] if universal and line.startswith("#") else _fields(line, tabs)
            if line.startswith("#") and (len(cells) != width or " = " in line or (tabs and "\t" not in line)):
                if found := _SENTENCE_ID.match(line):
                    sentence_id = found[1].strip()
                continue
            if universal and not cells[0].strip().isdigit():
                if _NOT_A_WORD.fullmatch(cells[0].strip()):
                    continue
                is_missed = len(cells) == width and _next_number(block[position + 1 :]) != len(rows) + 1
                self._uneven[start + position] = _BAD_NUMBER if is_missed else _NO_WORD
                if not is_missed:
                    continue
            if len(cells) < width or "".join(cells[width:]).strip():
                cells, self._uneven[start + position] = self._fitted(line, cells)
            positions.append(position)
            rows.append(cells[:width])
        return positions, rows, sentence_id

    @cached_property
    def _uneven(self) -> dict[int, str]:
        """What was made of each line that is unlike the rest."""
        return {}

    def _word_surplus(self, line: str, count: int) -> int:
        """How many cells too many a line has, where that is because its word holds white space."""
        width = len(self.columns)
        if self.columns[0] == "ID" or (self.settings["tabs"] and "\t" in line):
            return 0
        return count - width if count > width > 1 or (count == width - 1 and line[0].isspace()) else 0

    def _fitted(self, line: str, cells: list[str]) -> tuple[list[str], str]:
        width, surplus = len(self.columns), self._word_surplus(line, len(cells))
        if surplus:
            return [" ".join(cells[: surplus + 1]) or line[0], *cells[surplus + 1 :]], _SPACED_WORD
        if len(cells) > width:
            return cells, f"what follows column {width} was not read, and exports as it came."
        return cells + [MISSING] * (width - len(cells)), _TOO_SHORT.format(width)

    def rows(self, only: Collection[str] | None = None) -> Iterator[tuple[int, Record]]:
        wanted = {name: itemgetter(number) for number, name in enumerate(self.columns) if only is None or name in only}
        words = 0
        for start, block in self._blocks():
            _, rows, sentence_id = self._words(start, block)
            words += len(rows)
            if rows:
                record: Record = {name: list(map(pick, rows)) for name, pick in wanted.items()}
                record[SENTENCE_ID] = sentence_id
                yield start, record
        for remark in dict.fromkeys(self._uneven.values()):
            lines = [line for line, said in self._uneven.items() if said == remark]
            if remark == _TOO_SHORT.format(len(self.columns)) and self.refuses(len(lines), words):
                raise self.error(
                    lines[0],
                    f"{len(lines):,} lines lack some of the {len(self.columns)} columns. Fill each with {MISSING}.",
                )
            if remark in (_BAD_NUMBER, _NO_WORD) and self.refuses(len(lines), words):
                raise self.error(lines[0], f"{len(lines):,} lines do not start with a word's number, or with #.")
            self.note_places(lines, remark)

    def rewrite(self, patches: Patches, target: Path) -> None:
        added, row = self.added_columns(patches), -1
        remarks = [name for name in added if name in model_marks(0)]  # these are about a sentence, so they are comments
        added = [name for name in added if name not in remarks]
        if remarks and self.format != "conllu":
            raise cannot_mark(self.format)
        carried: list[str] = []  # from removed sentences: the lines that speak of more than the sentence
        with create_text(target, self.settings["encoding"]) as file:
            for start, block in self._blocks():
                if start > 1 and not (added or carried or row + 1 in patches) and _has_first_word(block, self.format):
                    row += 1  # nothing to change, so there is no need to parse it
                    file.write("".join(block))
                    continue
                positions, rows, _ = self._words(start, block)
                row += bool(rows)
                patch = patches.get(row, {}) if rows else {}
                if start == 1 and block and block[0].startswith(BOM):
                    file.write(BOM)
                    block[0] = block[0].removeprefix(BOM)
                if carried or patch is None:
                    own = {found[0] for line in block if (found := _OUTLIVES_SENTENCE.match(line))}
                    carried = [line for line in carried if not line.startswith(tuple(own))]
                if patch is None:
                    kept = enumerate(block, start)
                    carried += [
                        line for at, line in kept if at == self.settings["header"] or _OUTLIVES_SENTENCE.match(line)
                    ]
                    continue
                for column, values in (dict.fromkeys(added, [MISSING] * len(rows)) | patch).items():
                    if column in remarks:
                        continue
                    number = (self.columns + added).index(column)
                    for position, cells, value in zip(positions, rows, values, strict=True):
                        if number >= len(cells) or cells[number].strip() != value:
                            block[position] = self._with_cell(block[position], number, value)
                if comments := {name: patch[name] for name in remarks if name in patch}:
                    top = next(at for at, line in enumerate(block) if not line.startswith("#"))
                    block[top:top] = _comments(comments, split_line_end(block[top])[1] or "\n")
                file.writelines(carried + block)
                carried = []

    def _with_cell(self, line: str, number: int, value: str) -> str:
        body, line_end = split_line_end(line)
        tabs = self.settings["tabs"] and "\t" in body
        if re.search(r"[\t\r\n]" if tabs else r"\s", value):
            raise InputError(f"The tag {value!r} has white space, which {self.name} cannot hold. Export to .jsonl.")
        cells = list(re.finditer(r"(?:(?<=\t)|^)[^\t]*", body) if tabs else _FIELD.finditer(body))
        number += self._word_surplus(body, len(cells))
        if number >= len(cells):
            gap = (
                " " if not tabs and (len(cells) > 1 or (not self.settings["tabs"] and len(self.columns) > 1)) else "\t"
            )
            return gap.join([body, *[MISSING] * (number - len(cells)), value]) + line_end
        return body[: cells[number].start()] + value + body[cells[number].end() :] + line_end


def _counts_words(rows: list[list[str]]) -> bool:
    """Whether the first column numbers words, rather than sentences."""
    numbers = [int(row[0][:9]) for row in rows if row[0].isdecimal()]
    return 2 * sum(this == before + 1 for before, this in pairwise(numbers)) > len(numbers)


def _restarts(lines: list[str]) -> list[int]:
    """Where the words' numbers start again, with the comments, range and empty nodes that lead up to the first."""
    text, first = "".join(lines), lines[0][-1] + "1"
    if text.count(first + "\t") + text.count(first + " ") <= lines[0].startswith("#"):
        return []
    words = [(at, int(found[0])) for at, line in enumerate(lines) if (found := _WORD_NUMBER.match(line.lstrip(BOM)))]
    cuts = []
    for (last, before), (at, number), (_, after) in zip(words, words[1:], [*words[2:], (0, 1)], strict=False):
        if number == 1 and before > 0 and after <= 2:  # or else they count from 0, or the 1 is a slip
            leading = (one for one in range(last + 1, at) if lines[one].startswith(("#", "1-", "0.", _DOCUMENT_START)))
            cuts.append(next(leading, at))
    return cuts


def _next_number(lines: list[str]) -> int | None:
    return next((int(found[0]) for line in lines if (found := _WORD_NUMBER.match(line))), None)


def _has_first_word(block: list[str], format: str) -> bool:
    return format == "conllu" and any(line.startswith("1\t") for line in block)


def _comments(values: Record, line_end: str = "\n") -> list[str]:
    return [f"# {name} = {_cell(value)}{line_end}" for name, value in values.items()]


def write_sentences(entries: Iterable[OutputRow], output: Output) -> None:
    """New CoNLL-U, with the tags in the column of their source's name; or new columns of word and tag."""
    target, format, _, tag_column = output
    place = tag_column.upper() if tag_column.upper() in UNIVERSAL[2:] else None
    with create_text(target) as file:
        for entry in entries:
            item, extras, confidence = entry.item, entry.extras, entry.confidence
            if confidence is not None and format != "conllu":
                raise cannot_mark(format)
            if item.tokens is None:
                raise InputError(
                    "CoNLL holds tagged tokens, and these items are whole texts. Export to .csv or .jsonl."
                )
            tags = [_cell(tag) for tag in item.label or [None] * len(item.tokens)]
            columns: list[Any] = [list(map(_cell, item.tokens)), tags]
            if format == "conllu":
                known = {name.upper(): value for name, value in extras.items() if isinstance(value, list)}
                known = {name: list(map(_cell, value)) for name, value in known.items() if len(value) == len(tags)}
                known |= {"ID": list(map(str, range(1, len(tags) + 1))), "FORM": columns[0], place or "UPOS": tags}
                columns = [known.get(name, [MISSING] * len(tags)) for name in UNIVERSAL]
                marks = {} if confidence is None else model_marks(confidence)
                file.writelines(_comments({SENTENCE_ID: item.id, "text": item.text} | marks))
            file.write("".join("\t".join(cells) + "\n" for cells in zip(*columns, strict=True)) + "\n")


def _cell(value: Any) -> str:
    return MISSING if value is None else " ".join(str(value).split()) or MISSING
