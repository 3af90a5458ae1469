"""Opening a python-can bus, and using one that may fail at any time."""

import time
from collections.abc import Container, Iterable
from typing import Any

from vehgym.extras import require
from vehgym.hil.protocol import Frame
from vehgym.params.files import unknown
from vehgym.sim.layout import TICK

Bus = Any  # a can.BusABC
_REFUSED = "udp_multicast"


def open_bus(interface: str, channel: str | int, **options: Any) -> Bus:
    """Exactly the bus that is named: python-can's configuration files and variables are ignored."""
    require("hil")
    import can

    if interface == _REFUSED:
        raise ValueError(f"{_REFUSED} would broadcast the frames on the network; use another bus")
    if interface not in can.VALID_INTERFACES:
        raise unknown("interface", interface, sorted(can.VALID_INTERFACES - {_REFUSED}))
    if channel in ("", None):
        raise ValueError("name the bus's channel")
    for name in options.keys() & {"ignore_config", "config_context"}:
        raise ValueError(f"{name} is not an option of a bus")
    try:
        return can.Bus(channel, interface, ignore_config=True, **options)
    except Exception as error:  # each vendor's driver fails in its own way
        raise ValueError(f"cannot open the {interface} bus {channel}: {error}") from error


class Port:
    """A failure of the bus is counted, and is otherwise like a frame that was lost."""

    def __init__(self, bus: Bus, wanted: Container[int]) -> None:
        import can

        self.errors = 0
        self._bus, self._wanted, self._message = bus, wanted, can.Message
        # A serial adapter's garbled line surfaces as one of the last two.
        self._failures = (can.CanError, OSError, ValueError, IndexError)

    def send(self, frames: Iterable[Frame]) -> None:
        try:
            for identifier, data in frames:
                message = self._message(arbitration_id=identifier, is_extended_id=False, data=data)
                self._bus.send(message, TICK)
        except self._failures:  # with no other node to acknowledge, a real adapter's queue fills
            self.errors += 1

    def receive(self, until: float) -> Frame | None:
        """The next wanted frame, or None once `time.perf_counter()` is past `until`.

        Frames that are already waiting count even then, for one tick at most.
        """
        last_call = max(until, time.perf_counter()) + TICK
        while True:
            try:
                message = self._bus.recv(max(until - time.perf_counter(), 0.0))
            except self._failures:
                self.errors += 1
                time.sleep(0.1 * TICK)
                message = None
            if message is not None and self._is_wanted(message):
                return message.arbitration_id, bytes(message.data)
            if time.perf_counter() >= (until if message is None else last_call):
                return None

    def _is_wanted(self, message: Any) -> bool:
        other_kind = message.is_extended_id or message.is_error_frame or message.is_remote_frame
        return message.arbitration_id in self._wanted and not other_kind
