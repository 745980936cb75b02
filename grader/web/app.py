"""The review page's addresses, and who may call them."""

import hmac
import io
from collections.abc import Callable
from contextlib import ExitStack
from importlib.resources import files
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, Flask, Response, abort, g, request, send_file, send_from_directory
from pydantic import TypeAdapter, ValidationError
from werkzeug.exceptions import HTTPException

from grader.batch import refresh
from grader.batch.folder import pages_of
from grader.batch.worker import cause_of, word_report
from grader.model.errors import GraderError
from grader.model.findings import Location
from grader.render.text import one_line
from grader.store import Marks, Record, changes, open_marks
from grader.store.changes import Stale
from grader.web import cards, jobs
from grader.web.actions import Action
from grader.web.anonymity import identity_pattern
from grader.web.desk import Desk

HOSTS = ("127.0.0.1", "localhost")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
HISTORY_SHOWN = 300
Json = dict[str, Any]


def create_app(desk: Desk, token: str) -> Flask:
    """Everything lives under /<token>/. A cookie would also go to other servers on this host."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 2_000_000

    @app.before_request
    def admit() -> None:
        given = request.path.split("/")[1]
        origin = request.headers.get("Origin")
        if urlsplit(f"//{request.host}").hostname not in HOSTS:
            abort(403, "This page answers only at 127.0.0.1.")
        if origin != f"http://{request.host}" and (origin or request.method != "GET"):
            abort(403, "This request comes from another site.")
        if not hmac.compare_digest(given.encode(), token.encode()):
            abort(403, "Open the whole address that `grader review` printed.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(Exception)
    def explain(error: Exception) -> tuple[Json, int]:
        if isinstance(error, HTTPException):
            return {"error": error.description}, error.code or 500
        if isinstance(error, ValidationError):
            return {"error": f"That cannot be saved. {error.errors()[0]['msg']}."}, 400
        if isinstance(error, GraderError):
            return {"error": str(error)}, 409 if isinstance(error, Stale) else 400
        return {"error": cause_of(error)}, 500

    app.register_blueprint(_page(), url_prefix=f"/{token}")
    app.register_blueprint(_api(desk), url_prefix=f"/{token}/api")
    return app


def _page() -> Blueprint:
    page = Blueprint("page", __name__)
    templates = str(files("grader_templates"))

    @page.get("/")
    @page.get("/<name>")
    def static(name: str = "index.html") -> Response:
        # The type is given because Windows' registry can call .js plain text.
        types = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
        kind = types.get(PurePosixPath(name).suffix)
        return send_from_directory(templates, f"web/{name}", mimetype=kind)

    return page


def _api(desk: Desk) -> Blueprint:
    api = Blueprint("api", __name__)
    actions: TypeAdapter[Action] = TypeAdapter(Action)

    def marks() -> Marks:
        opened: Marks = g.marks
        return opened

    @api.before_request
    def open_store() -> None:
        g.stack = ExitStack()
        g.marks = g.stack.enter_context(open_marks(desk.out))
        desk.follow(marks())

    @api.teardown_request
    def close_store(_: BaseException | None) -> None:
        g.pop("stack", ExitStack()).close()

    @api.get("/outline")
    def outline() -> Json:
        return desk.outline(marks())

    @api.get("/items/<item>")
    def queue(item: str) -> Json:
        return desk.queue(marks(), desk.item(item))

    @api.post("/items/<item>")
    def act(item: str) -> Json:
        desk.act(marks(), desk.item(item), actions.validate_json(request.data))
        return {"queue": queue(item), "undo": changes.undoable(marks(), desk.who)}

    @api.post("/undo/<int:change>")
    def undo(change: int) -> Json:
        return desk.undo(marks(), change)

    @api.post("/names/<any(hide,show):choice>")
    def names(choice: str) -> Json:
        desk.hide_names(marks(), choice == "hide")
        return {}

    @api.post("/refresh")
    def write_results() -> Json:
        summary = refresh(desk.out)
        return {"unmarked": summary.unmarked, "unwritten": len(summary.unwritten)}

    @api.get("/history")
    @api.get("/students/<int:number>/history")
    def history(number: int | None = None) -> Json:
        student = None if number is None else desk.record(marks(), number).id
        return {"changes": changes.history(marks(), student, HISTORY_SHOWN)}

    @api.get("/students/<int:number>/items/<item>")
    def card(number: int, item: str) -> Json:
        return desk.card(marks(), desk.item(item), number)

    def look(record: Record, place: Location, job: Callable[[jobs.Look], Any]) -> Any:
        conceal = identity_pattern(record.submission.student) if desk.hidden else ""
        kept = pages_of(desk.out, record.id) if place.file == word_report(record) else None
        wanted = jobs.Look(record.submission, record.content, place, kept, conceal)
        try:
            return desk.viewer.call(job, wanted)
        except GraderError as error:
            mask = desk.mask(record)
            raise GraderError(mask.text(str(error)) if mask else str(error)) from None

    def picture(record: Record, place: Location) -> Response:
        if not cards.can_show(place, hidden=desk.hidden):
            abort(404)
        return Response(look(record, place, jobs.picture), mimetype="image/png")

    @api.get("/students/<int:number>/items/<item>/crops/<int:crop>")
    def crop(number: int, item: str, crop: int) -> Response:
        record = desk.record(marks(), number)
        places = cards.finding_of(record, desk.item(item).id).where
        return picture(record, places[crop]) if crop < len(places) else abort(404)

    @api.get("/students/<int:number>/files/<int:file>")
    def preview(number: int, file: int) -> Json:
        record = desk.record(marks(), number)
        place, mask = Location(record.path(file)), desk.mask(record)
        if cards.is_picture(place.file):
            return {"pages": [] if mask else [0]}
        if grids := look(record, place, jobs.preview):
            return {"html": cards.html(mask.exhibits(grids) if mask else grids)}
        return {"pages": [] if mask else list(range(1, look(record, place, jobs.page_count) + 1))}

    @api.get("/students/<int:number>/files/<int:file>/pages/<int:page>")
    def page(number: int, file: int, page: int) -> Response:
        record = desk.record(marks(), number)
        return picture(record, Location(record.path(file), page=page or None))

    @api.get("/students/<int:number>/files/<int:file>/download")
    def download(number: int, file: int) -> Response:
        if desk.hidden:
            abort(403, "Show names to download a file.")
        record = desk.record(marks(), number)
        data = look(record, Location(record.path(file)), jobs.contents)
        name = one_line(PurePosixPath(record.path(file)).name)
        return send_file(io.BytesIO(data), "application/octet-stream", True, name)

    return api
