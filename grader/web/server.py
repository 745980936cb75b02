"""Serving the review page, to this machine only."""

import logging
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from werkzeug.serving import make_server

from grader.model.errors import GraderError
from grader.web.app import create_app
from grader.web.desk import Desk

LOOPBACK = "127.0.0.1"


@contextmanager
def serving(desk: Desk, port: int = 0) -> Iterator[str]:
    """Yields the page's address, which holds a new token. Port 0 takes any that is free."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # each line would show the token
    token = secrets.token_urlsafe(24)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError:
        raise GraderError(
            f"Port {port} is not free. Choose another, or leave out --port."
        ) from None
    with listener:
        app = create_app(desk, token)
        server = make_server(LOOPBACK, port, app, threaded=True, fd=listener.fileno())
        thread = threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True)
        thread.start()
        threading.Thread(target=desk.warm_up, daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{listener.getsockname()[1]}/{token}/"
        finally:
            server.shutdown()
            thread.join()
