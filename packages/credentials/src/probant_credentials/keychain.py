"""The system's keychain, which may be missing, locked or frozen."""

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

Result = TypeVar("Result")

_CI_VARIABLES = ("CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION")
_KNOWN_ERRORS = {
    "NoKeyringError": "there is no keychain here",
    "KeyringLocked": "the keychain is locked",
    "InitError": "the keychain is not set up",
}


class KeychainError(Exception):
    """Why the keychain cannot be used, as a clause."""


class Keychain:
    """Calls the keychain with a timeout, which none of keyring's backends has of its own."""

    def __init__(self) -> None:
        self._stuck: threading.Thread | None = None

    def call(self, function: Callable[["KeyringBackend"], Result], timeout: float) -> Result:
        """Calls the function with keyring's backend, waiting at most `timeout` seconds. Raises `KeychainError`."""
        if any(os.environ.get(name, "").lower() not in ("", "0", "false") for name in _CI_VARIABLES):
            raise KeychainError("the keychain is not asked in CI")
        import keyring

        results: list[Result] = []
        errors: list[Exception] = []

        def work() -> None:
            try:
                results.append(function(keyring.get_keyring()))
            except Exception as error:  # Backends raise more than keyring's own errors.
                errors.append(error)

        if self._stuck is None or not self._stuck.is_alive():
            # Python waits at exit for any other kind of thread, an executor's included.
            thread = threading.Thread(target=work, name="keychain", daemon=True)
            thread.start()
            thread.join(timeout)
            self._stuck = thread if thread.is_alive() else None
        if results:
            return results[0]
        raise KeychainError(_describe(errors[0]) if errors else f"the keychain gave no answer in {timeout:g} s")


def _describe(error: Exception) -> str:
    """Describes an error without the backend's own message, which could quote a key."""
    if isinstance(error, KeychainError):
        return str(error)
    if isinstance(error, ModuleNotFoundError):
        return f"the keychain's back end needs {error.name}, which is not installed"
    name = type(error).__name__
    return _KNOWN_ERRORS.get(name, f"the keychain failed with {name}")
