"""Questions for git. None of them writes to the user's checkout, index or stash."""

from probant_core._git.base import merge_base
from probant_core._git.checkout import expected_commit, read_checkout, repository_root

__all__ = ["expected_commit", "merge_base", "read_checkout", "repository_root"]
