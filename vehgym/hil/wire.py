"""A bus between two processes that needs no hardware: two joined pseudo-terminals, for `slcan`."""

import os
import select
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress


@contextmanager
def open_wire() -> Iterator[tuple[str, str]]:
    """Yields the paths of its two ends."""
    if sys.platform == "win32":
        raise ValueError("Windows has no pseudo-terminals; use a CAN adapter or a virtual COM pair")
    import tty

    with ExitStack() as stack:
        (one, first), (other, second), (stopped, stop) = os.openpty(), os.openpty(), os.pipe()
        # The ends stay open here too, so that a node may come and go.
        for descriptor in (one, first, other, second, stopped, stop):
            stack.callback(os.close, descriptor)
        for master, end in ((one, first), (other, second)):
            tty.setraw(end)
            os.set_blocking(master, False)
        relay = threading.Thread(target=_relay, args=(one, other, stopped), daemon=True)
        relay.start()
        stack.callback(relay.join)
        stack.callback(os.write, stop, b".")
        yield os.ttyname(first), os.ttyname(second)


def _relay(one: int, other: int, stopped: int) -> None:
    while stopped not in (ready := select.select([one, other, stopped], [], [])[0]):
        for source in ready:
            with suppress(BlockingIOError):  # what nobody reads is lost, as on a real bus
                os.write(other if source == one else one, os.read(source, 4096))
