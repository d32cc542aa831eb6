"""Starts child processes and makes sure that they end. All code that depends on the platform lives here."""

from probant_core._process.child import Child, capture, start
from probant_core._process.driver_process import DriverProcess
from probant_core._process.watchdog import remove_on_death, removed_afterwards

__all__ = ["Child", "DriverProcess", "capture", "remove_on_death", "removed_afterwards", "start"]
