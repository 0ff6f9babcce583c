"""What a person does in Label Studio."""


def choices(*names, control="label", target="text"):
    return [{"from_name": control, "to_name": target, "type": "choices", "value": {"choices": list(names)}}]


def spans(text, *marked):
    """`marked` are (words, label)."""
    values = ({"start": text.index(words), "text": words, "labels": [label]} for words, label in marked)
    return [
        {
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": value | {"end": value["start"] + len(value["text"])},
        }
        for value in values
    ]


def annotate(studio, task, result, **more):
    return studio.call("POST", f"/api/tasks/{task['id']}/annotations/", {"result": result, **more})


def edit(studio, annotation, result, **more):
    studio.call("PATCH", f"/api/annotations/{annotation['id']}/", {"result": result, **more})


def delete(studio, annotation):
    studio.call("DELETE", f"/api/annotations/{annotation['id']}/")


def tasks_of(studio, report):
    return sorted(studio.tasks(report.project_id), key=lambda task: task["id"])
