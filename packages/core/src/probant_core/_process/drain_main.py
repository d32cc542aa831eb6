"""A script that takes over reading a daemon's output, so that the daemon never meets a closed pipe.

It waits for stdin to close, which is when probant stops reading, and ends when the daemon does.
The pipe to read arrives in stdout's place, since only the standard streams are inherited on every platform.
"""

import os
import sys

if __name__ == "__main__":
    os.read(0, 1)
    if sys.platform != "win32":
        os.set_blocking(1, True)
    while os.read(1, 1 << 16):
        pass
