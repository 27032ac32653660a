"""The `samewise` command. It parses, calls the library and prints; it holds no logic of its own."""

import os
import signal
import threading

__all__ = ["main"]


def _interrupted(number: int, _: object) -> None:
    try:
        os.write(2, b"Interrupted.\n")
    finally:
        os._exit(128 + number)


# An import may swallow a KeyboardInterrupt or turn it into another error, and there is nothing yet to clean up.
_is_ours = threading.current_thread() is threading.main_thread() and (
    signal.getsignal(signal.SIGINT) is signal.default_int_handler
)
if _is_ours:
    signal.signal(signal.SIGINT, _interrupted)
try:
    from samewise.cli.group import main
finally:
    if _is_ours:
        signal.signal(signal.SIGINT, signal.default_int_handler)
