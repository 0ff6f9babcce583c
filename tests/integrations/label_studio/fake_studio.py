"""As much of Label Studio as the tests use. `with_real_server.py` runs the same tests against the real one."""

import itertools
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx2

TOKEN = "0123456789abcdef0123456789abcdef01234567"
EMAIL = "dev@example.org"
PERSONAL_TOKEN = "header.claims.signature"


class FakeStudio(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.projects, self.tasks, self.backends = {}, {}, {}
        self.ids = itertools.count(1)
        self.access = None
        self.limits = itertools.repeat(None)  # for each request: None, or the Retry-After with which it is refused
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def respond(self, method, path, query, body):
        route = f"{method} {re.sub(r'[0-9]+', 'N', path).strip('/').removeprefix('api/')}"
        number = int((re.findall("[0-9]+", path) or [0])[0])
        match route:
            case "GET users":
                return [{"id": 1, "email": EMAIL}]
            case "POST token":
                return {"token": PERSONAL_TOKEN}
            case "GET projects":
                return {"count": len(self.projects), "results": self.page(self.projects.values(), query)}
            case "POST projects":
                return self.add(self.projects, {"created_at": "2026-01-05T10:00:00.1Z", "model_version": ""} | body)
            case "GET projects/N" | "PATCH projects/N":
                self.projects[number] |= body or {}
                return self.projects[number]
            case "POST projects/N/import":
                for task in body:
                    self.add(self.tasks, {"project": number, "annotations": [], "predictions": []} | task)
                return {"task_count": len(body)}
            case "GET tasks":
                tasks = [task for task in self.tasks.values() if task["project"] == int(query["project"])]
                return {"total": len(tasks), "tasks": self.page(tasks, query)}
            case "DELETE tasks/N":
                return self.tasks.pop(number)
            case "POST tasks/N/annotations":
                annotation = {"id": next(self.ids), "completed_by": 1, "was_cancelled": False} | body
                self.tasks[number]["annotations"].append(annotation)
                return self.announce("ANNOTATION_CREATED", self.tasks[number], annotation)
            case "PATCH annotations/N" | "DELETE annotations/N":
                return self.change(number, body)
            case "GET ml":
                return [backend for backend in self.backends.values() if backend["project"] == int(query["project"])]
            case "POST ml":
                httpx2.get(f"{body['url']}/health").raise_for_status()
                return self.add(self.backends, body)
            case "GET projects/N/next":
                return self.next_task(number)
        raise KeyError(route)

    def add(self, table, values):
        values["id"] = next(self.ids)
        return table.setdefault(values["id"], values)

    def page(self, entries, query):
        size = int(query["page_size"])
        return list(entries)[size * (int(query["page"]) - 1) :][:size]

    def change(self, number, body):
        task, annotation = next(
            (task, one) for task in self.tasks.values() for one in task["annotations"] if one["id"] == number
        )
        if body is None:
            task["annotations"].remove(annotation)
            return self.announce("ANNOTATIONS_DELETED", task, annotation)
        annotation |= body
        return self.announce("ANNOTATION_UPDATED", task, annotation)

    def announce(self, action, task, annotation):
        event = {"task": {"id": task["id"], "data": task["data"]}, "annotation": annotation}
        if action == "ANNOTATIONS_DELETED":
            event = {"annotations": [{"id": annotation["id"]}]}
        self.tell(task["project"], "webhook", event | {"action": action, "project": self.projects[task["project"]]})
        return annotation

    def next_task(self, number):
        task = next(task for task in self.tasks.values() if task["project"] == number and not task["annotations"])
        config = self.projects[number]["label_config"]
        self.tell(number, "setup", {"project": f"{number}.1", "schema": config})
        reply = self.tell(number, "predict", {"project": f"{number}.1", "label_config": config, "tasks": [task]})
        return task | ({"predictions": reply["results"]} if reply else {})

    def tell(self, project, path, body):
        for backend in list(self.backends.values()):
            if backend["project"] == project:
                return httpx2.post(f"{backend['url']}/{path}", json=body, timeout=60).raise_for_status().json()
        return None


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        studio, address = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        status, reply = 401, {"detail": "Invalid token."}
        if (retry_after := next(studio.limits)) is not None:
            status, reply = 429, {"detail": "Request was throttled."}
        elif address.path == "/api/token/refresh/" and body["refresh"] == PERSONAL_TOKEN:
            studio.access = f"access-{next(studio.ids)}"
            status, reply = 200, {"access": studio.access}
        elif self.headers.get("Authorization") in (f"Token {TOKEN}", f"Bearer {studio.access}"):
            try:
                status, reply = 200, studio.respond(self.command, address.path, dict(parse_qsl(address.query)), body)
            except KeyError:
                status, reply = 404, {"detail": "Not found."}
        data = json.dumps(reply).encode()
        self.send_response(status)
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_DELETE = serve

    def log_message(self, *_):
        pass
