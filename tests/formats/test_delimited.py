import gzip

import pytest

from regild import InputError

CLEAN = 'id,text,label\n1,The café is open,food\n2,"Late, again",travel\n3,We won the cup,sport\n'
ROWS = [("1", "The café is open", "food"), ("2", "Late, again", "travel"), ("3", "We won the cup", "sport")]
SEMICOLONS = "id;text;label\n1;The café is open;food\n2;Late, again;travel\n3;We won the cup;sport\n"

SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final line end": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "code page": CLEAN.encode("cp1252"),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "bars": SEMICOLONS.replace(";", "|"),
    "hint": "sep=;\n" + SEMICOLONS,
    "title": "Reviews\n\n" + CLEAN,
    "padded title": "Comments;;\n;;\n" + SEMICOLONS + ";;\n;;\n",
    "details": "Title,Our corpus\nDescription,All of it\nExported,2024-01-05\n\n" + CLEAN,
    "group names": "About,,Judgement\n" + CLEAN,
    "names in capitals": CLEAN.replace("id,text,label", " ID,Text ,LABEL "),
    "other names": CLEAN.replace("id,text,label", "Doc ID,Review Text,Category (required)"),
    "blank rows": CLEAN.replace("\n2", "\n\n  \n2"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "spaces after delimiters": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "quoted names after a bom": ('\ufeff"id","text","label"' + CLEAN[13:]),
    "two files joined": CLEAN.replace("\n3", "\nid,text,label\n3"),
    "the index of pandas": "".join(f"{n or ''},{line}" for n, line in enumerate(CLEAN.splitlines(True))),
}


@pytest.mark.parametrize("manner", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one_and_comes_back_as_it_was(load, manner):
    content = SAVED[manner] if isinstance(SAVED[manner], bytes) else SAVED[manner].encode()
    file = load("a.csv", content)
    encoding = file.reading.layout["settings"]["encoding"]
    assert (file.task, file.rows) == ("single", ROWS)
    assert file.edited({}) == content
    assert file.edited({1: "delay"}) == content.replace("travel".encode(encoding), "delay".encode(encoding))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("It’s a “naïve” idea, but only £5", "cp1252"),
        ("Le café était déjà fermé à midi", "cp1252"),
        ("A naïve plan for the café", "cp1252"),
        ("Schöne Grüße aus München", "cp1252"),
        ("Příliš žluťoučký kůň úpěl ďábelské ódy a běžel přes řeku", "cp1250"),
        ("Поезд опять опоздал на два часа", "cp1251"),
        ("今日は電車がまた遅れました", "cp932"),
        ("今天的火车又晚点了两个小时", "gbk"),
    ],
)
def test_code_pages_are_recognised_and_reported(load, text, encoding):
    file = load("a.csv", ("text;label\n" + "plain words;a\n" * 30 + f"{text};b\n").encode(encoding))
    assert file.items[-1].text == text
    assert "--encoding" in file.notes


def test_one_damaged_line_in_utf8_is_named(load):
    with pytest.raises(InputError, match="line 4: this is not utf-8"):
        load("a.csv", "text,label\nété,a\nça va,b\n".encode() + b"caf\xe9,a\n")


def test_a_label_outside_the_code_page_is_refused_and_not_mangled(load):
    with pytest.raises(InputError, match="cannot be written in cp1252"):
        load("a.csv", CLEAN.encode("cp1252")).edited({0: "еда"})


def test_cells_are_never_retyped(load):
    file = load("a.csv", "id,text,label\n007,NA,01\n1e3,null,NaN\n1.0,TRUE,None\n4,,\n")
    assert file.rows == [("007", "NA", "01"), ("1e3", "null", None), ("1.0", "TRUE", "None"), ("4", "", None)]


def test_only_the_corrected_cell_changes(load):
    content = '"id",text,"label",note\r\n"1","two\nlines ""x""","a",=1+1\r\n2,"needless",b,"@x"\r\n3,c,a,\r\n'
    file = load("a.csv", content)
    assert file.text({0: "b", 1: 'x,"y"'}) == content.replace('"a",=', '"b",=').replace(",b,", ',"x,""y""",')
    assert file.text({1: None}) == content.replace('2,"needless",b,"@x"\r\n', "")
    assert [file.reading.place(record) for record in range(3)] == ["line 2", "line 4", "line 5"]


def test_a_pool_without_labels_gains_a_column(load):
    file = load("a.csv", "text,source\none thing,web\nanother,web\nmore,mail\n")
    assert (file.task, file.labels) == (None, [None] * 3)
    assert file.text({1: "x"}) == "text,source,label\none thing,web,\nanother,web,x\nmore,mail,\n"


def test_a_single_column_keeps_its_commas(load):
    assert load("a.csv", "text\nwell, then\nno\nyes, yes, yes\n").items[2].text == "yes, yes, yes"


def test_quotes_in_an_unquoted_tsv_are_text(load):
    file = load("a.tsv", 'text\tlabel\n"Stop, he said\ta\nfine\tb\nand left"\ta\n')
    assert [item.text for item in file.items] == ['"Stop, he said', "fine", 'and left"']
    assert load("a.tsv", 'text\tlabel\n"two\nlines"\ta\n').items[0].text == "two\nlines"


def test_a_file_without_column_names(load):
    file = load("a.tsv", "ham\tSee you at ten\nspam\tYou won a prize\nham\tCall me later\n")
    assert file.labels == ["ham", "spam", "ham"]
    assert file.items[0].text == "See you at ten"


def test_unusual_names_are_guessed_aloud(load):
    file = load(
        "a.csv", "Nr,Anliegen,Abteilung\n1,Mein Paket fehlt,Versand\n2,Zu viel bezahlt,Kasse\n3,Wo ist es,Versand\n"
    )
    assert file.labels == ["Versand", "Kasse", "Versand"]
    assert "'Anliegen'" in file.notes and "'Abteilung'" in file.notes


def test_columns_by_option(load):
    content = "Title,Body,first,second\nHi,there,a,x\nSo,long,a,y\nAnd,more,b,x\n"
    file = load("a.csv", content, text_column="title,body", label_column="4")
    assert file.rows[0] == (None, "Hi\n\nthere", "x")
    assert load("a.csv", content, label_column="none").task is None


def test_a_huge_cell(load):
    assert len(load("a.csv", f'text,label\n"{"word " * 400_000}",a\nb,b\n').items[0].text) == 2_000_000


def test_gzip_is_read_and_written(load):
    file = load("a.csv.gz", gzip.compress(CLEAN.encode()))
    assert gzip.decompress(file.edited({0: "x"})).decode() == CLEAN.replace("food", "x")


def test_short_rows_are_named(load):
    file = load("a.csv", "text,label\nfine,a\nno label here\n")
    assert file.labels == ["a", None]
    assert "Line 3: fewer cells" in file.notes
    assert file.text({1: "b"}).endswith("no label here,b\n")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,label\nok,a\n" + "well, then,b\n" * 4 + "ok too,a\n" * 9, {}, "line 3: this row has 3 cells"),
        ('text,label\nok,a\n"never closed,b\nand a second line\n', {}, "line 3: a quoted cell"),
        ('text,label\nok,a\n"one, two\nthree "x" four",a\n', {}, "line 3: a quoted cell"),
        ('text\nok\n"never closed\nnext\n', {}, "line 3: a quoted cell"),
        ("id,label\n1,a\n2,b\n", {}, "--text-column"),
        ("text,label,Label\nok,a,b\n", {}, "could be in 'label', 'Label'"),
        ("text,label,label\nok,a,b\n", {}, "could be in"),
        ("text,team,mood\na b,x,p\nc d,x,q\ne f,y,q\n", {}, "could be in 'team', 'mood'"),
        (CLEAN, {"label_column": "kind"}, "no column 'kind'.*'id', 'text', 'label'"),
        (CLEAN, {"encoding": "klingon"}, "no encoding"),
        (CLEAN, {"task": "tokens"}, "does not fit --task tokens"),
        ("id,text,label\n", {}, "no records"),
        ("", {}, "is empty"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], {}, "cut short"),
    ],
)
def test_bad_input_is_named(load, content, options, message):
    with pytest.raises(InputError, match=message):
        load("a.csv", content, **options)


@pytest.mark.parametrize("mark", [",", "\t"])
def test_a_table_that_was_pasted_with_its_markdown_fence(load, mark):
    content = "```csv\ntext,label\nWe won,x\nIt rains,y\n```\n".replace(",", mark)
    file = load("a.csv", content)
    assert file.rows == [(None, "We won", "x"), (None, "It rains", "y")]
    assert file.text({1: "z"}) == content.replace("y\n", "z\n")


def test_the_rule_of_a_markdown_table_is_no_item(load):
    assert load("a.txt", "|text|label|\n|:---|---|\n|We won|x|\n|It rains|y|\n").labels == ["x", "y"]


def test_a_footer_is_named_and_kept(load):
    file = load("a.csv", "id,text,label\n1,ok,a\n(1 row)\n")
    assert file.labels == ["a", None] and "Line 3: there is no 'text'" in file.notes
    assert file.text({0: "b"}) == "id,text,label\n1,ok,b\n(1 row)\n"


@pytest.mark.parametrize("mark", [",", "\t"])
def test_row_names_as_r_writes_them(load, mark):
    content = '"text","label"\n"1","We won","x"\n"2","It rains","y"\n'.replace(",", mark)
    file = load("a.csv", content)
    assert file.rows == [(None, "We won", "x"), (None, "It rains", "y")]
    assert file.text({0: "z"}) == content.replace('"x"', '"z"')
    assert file.text({0: "z"}, {0: 0.5}).startswith('"text","label","label_source",'.replace(",", mark))


@pytest.mark.parametrize(
    ("header", "row", "id", "is_labelled"),
    [
        ('"text","label"', '"{n}","{text}",""', None, False),
        ("text,label,note", "{n},{text},{label},", None, True),
        ("label,text,note", "{n},{label},{text},", None, True),
        ("id,text,label", "{n},10{n},{text},", "101", False),
        ("id,text,label", "{n},10{n},{text},{label}", "101", True),
        ("id,label,text,note", "{n},10{n},{label},{text},", "101", True),
        ("text,label", "doc{n},{text},{label}", None, True),
        ("text,label", "doc{n},{text},", None, False),
        # These only end in a delimiter.
        ("id,text,label", "{n},{text},{label},", "1", True),
        ("no,text,label", "{n},{text},{label},", None, True),
        ("no,label,text", "{n},{label},{text},", None, True),
        ("text,label", "{text},{label},", None, True),
    ],
)
def test_rows_with_one_cell_more_than_the_header(load, header, row, id, is_labelled):
    texts, labels = ["We won", "It rains", "We lost", "It snows", "We drew", "It hails"], ["x", "y"] * 3
    rows = (row.format(n=n + 1, text=texts[n], label=labels[n]) for n in range(6))
    content = "\n".join([header, *rows, ""])
    file, labels = load("a.csv", content), labels if is_labelled else [None] * 6
    assert (file.items[0].id, [item.text for item in file.items], file.labels) == (id, texts, labels)
    corrected = load("a.csv", file.edited({1: "z"}))
    assert corrected.rows == [file.rows[0], (*file.rows[1][:2], "z"), *file.rows[2:]]


def test_row_names_that_cannot_be_told_from_a_last_delimiter(load):
    header, rows = "no,text,reply", "\n1,We won,Well done,\n2,It rains,Too bad,\n"
    with pytest.raises(InputError, match="one cell more than the header"):
        load("a.csv", header + rows)
    assert load("a.csv", f"{header},{rows}").items[0].text == "We won"
    assert load("a.csv", f",{header}{rows}").items[0].text == "Well done"


def test_quotes_escaped_with_backslashes_as_spark_writes_them(load):
    content = 'text,label\n"He said \\"late\\", twice",x\n"a \\"b\\"",y\nC:\\temp,x\n'
    file = load("a.csv", content)
    assert [item.text for item in file.items] == ['He said "late", twice', 'a "b"', "C:\\temp"]
    assert file.text({0: 'q"'}) == content.replace('twice",x', 'twice","q\\""')


def test_a_backslash_before_a_closing_quote_is_text(load):
    assert load("a.csv", 'text,label\n"in C:\\",x\n"a ""b""",y\n').rows[0] == (None, "in C:\\", "x")


@pytest.mark.parametrize("stray", ['"never closed,b', 'never closed,"b'])
@pytest.mark.parametrize("after", ["", "next,a\n", '"next",a\n', '"next,a\n'])
def test_an_unclosed_quote_among_whole_rows_costs_no_row(load, stray, after):
    content = f"text,label\nok,a\n{stray}\n{after}"
    file = load("a.csv", content)
    assert file.rows == [(None, "ok", "a"), (None, "never closed", "b"), *[(None, "next", "a")] * bool(after)]
    assert " 3" in file.notes.partition(": a quote is opened")[0]
    assert file.text({}) == content
    assert load("a.csv", file.text({1: "x, y"}), task="single").labels == ["a", "x, y", *file.labels[2:]]


def test_a_last_row_that_is_cut_short_is_named_and_kept(load):
    content = 'text,label\nok,a\nfine,b\n"cut sho'
    file = load("a.csv", content)
    assert (file.labels, "Line 4: not read" in file.notes) == (["a", "b"], True)
    assert file.text({0: "b"}) == content.replace("ok,a", "ok,b")


def test_a_table_too_large_to_keep_is_read_again(load, monkeypatch):
    monkeypatch.setattr("regild.formats.containers.delimited.KEPT_BYTES", 1000)
    rows = [(str(n), f"text {n}", "ab"[n % 2]) for n in range(9)]
    assert load("a.csv", "id,text,label\n" + "\n".join(map(",".join, rows))).rows == rows
