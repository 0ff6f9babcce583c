import json

from crawls import page, write_bundle
from support import topic_rows

from regild import Project


def test_pages_exported_for_a_tool_name_the_model_where_it_corrected_them(tmp_path):
    rows, gold = topic_rows(200, noise=0.2)
    files = {f"{row['label']}/{row['id']}.html": page(row["text"]) for row in rows}
    with Project.create(None, write_bundle(tmp_path / "pages", files), encoder=None) as project:
        for case in project.next(30, mode="teach"):
            project.answer(case, gold[case.id.rpartition("/")[2].removesuffix(".html")])
        changed = project.auto_correct().changed
        project.export(tmp_path / "tasks.json", format="label-studio")
    marks = [task["data"].get("corrected_by") for task in json.loads((tmp_path / "tasks.json").read_text())]
    assert marks.count("regild auto-correct") == changed > 0
