"""The system's keychain, which may be missing, locked or frozen."""

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

Answer = TypeVar("Answer")

_CI_VARIABLES = ("CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION")
_KNOWN_TROUBLE = {
    "NoKeyringError": "there is no keychain here",
    "KeyringLocked": "the keychain is locked",
    "InitError": "the keychain is not set up",
}


class KeychainError(Exception):
    """Why the keychain cannot be used, as a clause."""


class Keychain:
    """Gives up on a call that takes too long, as no back end has a time-out of its own."""

    def __init__(self) -> None:
        self._stuck: threading.Thread | None = None

    def ask(self, call: Callable[["KeyringBackend"], Answer], seconds: float) -> Answer:
        """Runs the call on the back end. Raises `KeychainError`."""
        if any(os.environ.get(name, "").lower() not in ("", "0", "false") for name in _CI_VARIABLES):
            raise KeychainError("the keychain is not asked in CI")
        import keyring

        answers: list[Answer] = []
        errors: list[Exception] = []

        def work() -> None:
            try:
                answers.append(call(keyring.get_keyring()))
            except Exception as error:  # Back ends raise more than keyring's own errors.
                errors.append(error)

        if self._stuck is None or not self._stuck.is_alive():
            # Python waits at exit for any other kind of thread, an executor's included.
            thread = threading.Thread(target=work, name="keychain", daemon=True)
            thread.start()
            thread.join(seconds)
            self._stuck = thread if thread.is_alive() else None
        if answers:
            return answers[0]
        raise KeychainError(_trouble(errors[0]) if errors else f"the keychain gave no answer in {seconds:g} s")


def _trouble(error: Exception) -> str:
    """Leaves out a back end's own words, which could quote a key."""
    if isinstance(error, KeychainError):
        return str(error)
    if isinstance(error, ModuleNotFoundError):
        return f"the keychain's back end needs {error.name}, which is not installed"
    name = type(error).__name__
    return _KNOWN_TROUBLE.get(name, f"the keychain failed with {name}")
