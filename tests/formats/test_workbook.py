import datetime
import zipfile

import pytest
import xlsxwriter
from support import require_module

from regild import InputError, Project

TABLE = [
    ["ID", "Text ", "Label", "When"],
    [1, "one", "a", datetime.date(2024, 1, 5)],
    [],
    [2, 12, "b"],
    ["007", "=x", None],
]


def book(sheets, extra=None):
    def save(path):
        with xlsxwriter.Workbook(path, {"strings_to_formulas": False, "default_date_format": "yyyy-mm-dd"}) as made:
            for name, rows in sheets.items():
                sheet = made.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
            if extra:
                extra(made, sheet)

    return save


def cells(path, **options):
    return [list(row) for row in require_module("openpyxl").load_workbook(path, **options).worksheets[-1].values]


def test_the_table_is_found_below_a_title_on_a_later_sheet(load):
    file = load("a.xlsx", book({"About": [["Notes on this export"]], "Data": [["Reviews"], [], *TABLE]}))
    assert file.rows == [("1", "one", "a"), ("2", "12", "b"), ("007", "=x", None)]
    assert file.reading.place(1) == "row 6"
    assert "'Data'" in file.notes


def test_two_likely_sheets_are_a_question(load):
    with pytest.raises(InputError, match=r"'train', 'test'.*--sheet"):
        load("a.xlsx", book({"train": TABLE, "test": TABLE[:2]}))
    assert len(load("a.xlsx", book({"train": TABLE, "test": TABLE[:2]}), sheet="Test").items) == 1


def test_everything_but_the_corrected_cells_is_kept(load):
    def decorate(made, sheet):
        sheet.write("C2", "a", made.add_format({"bold": True}))
        sheet.write_formula("E2", "=A2*2", None, 2)
        chart = made.add_chart({"type": "line"})
        chart.add_series({"values": "=Data!A2:A4"})
        sheet.insert_chart("G2", chart)

    file = load("a.xlsx", book({"Data": TABLE}, decorate))
    file.edited({0: "=1+1", 2: "a <&> _x0041_"})
    with zipfile.ZipFile(file.reading.path) as before, zipfile.ZipFile(file.target) as after:
        assert [name for name in before.namelist() if before.read(name) != after.read(name)] == [
            "xl/worksheets/sheet1.xml",
            "xl/workbook.xml",
        ]
    corrected = require_module("openpyxl").load_workbook(file.target).active["C2"]
    assert (corrected.value, corrected.data_type, corrected.font.b) == ("=1+1", "s", True)
    assert cells(file.target, data_only=True)[1][4] == 2
    assert load("a.xlsx", file.target.read_bytes()).labels == ["=1+1", "b", "a <&> _x0041_"]


def test_a_removed_row_leaves_neither_a_gap_nor_its_text(load):
    file = load("a.xlsx", book({"Data": [["text", "label"], ["secret", 1], ["two", 0], ["three", 1]]}))
    file.edited({0: None, 2: "0"})
    assert cells(file.target) == cells(file.target, read_only=True) == [["text", "label"], ["two", 0], ["three", 0]]
    with zipfile.ZipFile(file.target) as archive:
        assert not any(b"secret" in archive.read(name) for name in archive.namelist())


def test_rows_stay_in_place_when_formulas_refer_to_them(load):
    file = load("a.xlsx", book({"Data": TABLE}, lambda _, sheet: sheet.write_formula("E4", "=A4*2", None, 4)))
    file.edited({0: None})
    assert cells(file.target)[3] == [2, 12, "b", None, "=A4*2"]


def test_a_pool_gains_a_column(load):
    file = load("a.xlsx", book({"Data": [["text"], ["one"], ["two"]]}))
    file.edited({1: "a"})
    assert cells(file.target, read_only=True) == [["text", "label"], ["one", None], ["two", "a"]]


def test_a_workbook_that_openpyxl_saved(load):
    def save(path):
        made = require_module("openpyxl").Workbook()
        for row in TABLE[:2]:
            made.active.append(row)
        made.save(path)

    file = load("a.xlsx", save)
    file.edited({0: "b"})
    assert cells(file.target)[1][:3] == [1, "one", "b"]


def test_a_stray_far_cell_is_refused_before_it_takes_the_memory(load):
    with pytest.raises(InputError, match="1,048,576 rows by 16,384 columns"):
        load("a.xlsx", book({"Data": TABLE}, lambda _, sheet: sheet.write("XFD1048576", "x")))


def test_a_damaged_workbook(load):
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        load("a.xlsx", b"PK\x03\x04 and no more")


def test_an_open_document_sheet_is_exported_as_a_workbook(tmp_path):
    names = "urn:oasis:names:tc:opendocument:xmlns"
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in (["text", "label"], "ab")
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", f'<manifest:manifest xmlns:manifest="{names}:manifest:1.0"/>')
        spaces = " ".join(f'xmlns:{name}="{names}:{name}:1.0"' for name in ("office", "table", "text"))
        sheet = f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{sheet}</office:body></office:document-content>",
        )
    [written] = Project.create(None, tmp_path / "a.ods", encoder=None).export(f"{tmp_path}/out/").files
    assert (written.name, cells(written)) == ("a.xlsx", [["id", "text", "label"], ["1", "a", "b"]])
