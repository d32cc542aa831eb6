"""Child processes that always end. All code that depends on the platform lives here."""

from probant_core._process.child import Captured, Child, capture, start
from probant_core._process.guest import Guest
from probant_core._process.keeper import remove_on_death

__all__ = ["Captured", "Child", "Guest", "capture", "remove_on_death", "start"]
