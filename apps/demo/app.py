"""Outlay, a team expenses board for probant to check. Run `python app.py PORT`."""

import argparse
import contextlib
import os
import secrets
import threading
from pathlib import Path

from board import Board, InvalidExpenseError
from bugs import Bug, parse_bugs
from web import RefusedError, Request, Response, Server, json_response, redirect

ACCOUNT = ("demo@example.com", "demo-password")
STATIC = Path(__file__).parent / "static"
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class App:
    """The routes.

    A visitor sees the sample board until their first change, which gives them a copy under a cookie of
    its own. So checks that share one sign-in still have a board each, and can run at the same time.
    """

    def __init__(self, bugs: frozenset[Bug]) -> None:
        self.bugs = bugs
        self.session = secrets.token_hex(16)
        self.boards: dict[str, Board] = {}
        self.lock = threading.Lock()
        self.files = {path.name: load(path) for path in STATIC.iterdir() if path.suffix in MEDIA_TYPES}

    def __call__(self, request: Request) -> Response:
        signed_in = request.cookies.get("outlay_session") == self.session
        match request.method, request.path.split("/")[1:]:
            case "GET", [""]:
                return self.files["board.html"] if signed_in else redirect("/login")
            case "GET", ["login"]:
                return self.files["login.html"]
            case "GET", ["static", name] if name in self.files:
                return self.files[name]
            case "POST", ["api", "session"]:
                return self.sign_in(request)
            case "POST", ["logout"]:
                return redirect("/login").with_cookie("outlay_session", "").with_cookie("outlay_board", "")
            case _, ["api", *route]:
                if not signed_in:
                    raise RefusedError(401, "Sign in first.")
                with self.lock:
                    return self.api(request, route)
        raise RefusedError(404, "There is no such page.")

    def api(self, request: Request, route: list[str]) -> Response:
        match request.method, route:
            case "GET", ["expenses"]:
                return json_response(200, self.board_of(request).as_json())
            case "GET", ["expenses.csv"]:
                return self.export(request)
            case "POST", ["expenses"]:
                return self.add_expense(request)
            case "DELETE", ["expenses", expense_id]:
                return self.delete_expense(request, expense_id)
        raise RefusedError(404, "There is no such endpoint.")

    def sign_in(self, request: Request) -> Response:
        form = request.json()
        if (form.get("email"), form.get("password")) != ACCOUNT:
            raise RefusedError(401, "That email and password do not match.")
        return json_response(200, {"email": form["email"]}).with_cookie("outlay_session", self.session)

    def add_expense(self, request: Request) -> Response:
        board = self.board_of(request)
        try:
            board.add(request.json())
        except InvalidExpenseError as invalid:
            return json_response(422, {"error": str(invalid), "fields": invalid.fields})
        if Bug.LOST_SAVE in self.bugs:
            return json_response(201, board.as_json())
        return self.commit(request, board, 201)

    def delete_expense(self, request: Request, expense_id: str) -> Response:
        board = self.board_of(request)
        if expense_id not in map(str, board.expenses):
            raise RefusedError(404, "There is no such expense.")
        key = expense_id if Bug.DELETE_CRASH in self.bugs else int(expense_id)
        board.remove(key)
        return self.commit(request, board, 200)

    def export(self, request: Request) -> Response:
        return (
            Response(200, self.board_of(request).as_csv().encode())
            .with_header("Content-Type", "text/csv; charset=utf-8")
            .with_header("Content-Disposition", 'attachment; filename="expenses.csv"')
        )

    def board_of(self, request: Request) -> Board:
        """A working copy of the visitor's board. Changes last only once they are committed."""
        return self.boards.get(request.cookies.get("outlay_board", ""), Board(self.bugs)).copy()

    def commit(self, request: Request, board: Board, status: int) -> Response:
        key = request.cookies.get("outlay_board", "")
        if key not in self.boards:
            key = secrets.token_hex(16)
        self.boards[key] = board
        return json_response(status, board.as_json()).with_cookie("outlay_board", key)


def load(path: Path) -> Response:
    return Response(200, path.read_bytes()).with_header("Content-Type", f"{MEDIA_TYPES[path.suffix]}; charset=utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve the Outlay demo on 127.0.0.1.")
    parser.add_argument("port", type=int, help="0 picks a free one")
    port = parser.parse_args().port
    try:
        bugs = parse_bugs(os.environ.get("DEMO_BUGS", ""))
    except ValueError as error:
        parser.error(f"DEMO_BUGS: {error}")
    headers = {"Cache-Control": "no-store"}
    if commit := os.environ.get("DEMO_COMMIT"):
        headers["x-commit-sha"] = commit
    app = App(bugs)
    try:
        server = Server(port, app, headers)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {port} ({error}). Choose another, or 0 for a free one.")
    with server, contextlib.suppress(KeyboardInterrupt):
        print(f"Outlay is at http://127.0.0.1:{server.server_address[1]}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
