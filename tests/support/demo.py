"""The demo app: where it is, what its bugs break, and a way to serve it."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

DEMO = Path(__file__).resolve().parents[2] / "apps" / "demo"

# Each planted bug, and the claims of the demo's plan that it fails.
BUGS: dict[str, set[str]] = {
    "delete-crash": {"delete-asks-first"},
    "lost-save": {"expense-survives-reload", "api-stores-expense"},
    "wrong-total": {"total-adds-up"},
    "negative-amount": {"negative-amount-refused"},
    "late-error": {"over-budget-expense-accepted"},
}


@contextmanager
def serve_demo(*bugs, commit=""):
    """Serve the demo on a free port with these bugs on, and yield its URL. Its log goes to stderr."""
    env = {**os.environ, "DEMO_BUGS": ",".join(bugs), "DEMO_COMMIT": commit}
    command = [sys.executable, str(DEMO / "app.py"), "0"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, encoding="utf-8") as app:
        try:
            greeting = app.stdout.readline()  # Printed once it listens; ends with the URL.
            if not greeting:
                raise RuntimeError(f"The demo exited with {app.wait()} before it listened; see its stderr.")
            yield greeting.split()[-1]
        finally:
            app.kill()
