"""Which of the unit's commands the plant obeys."""

import numpy as np

from vehgym.hil.protocol import COUNTS, Frame, Protocol, counter_of, is_intact

_TO_RESUME = 3  # good commands in a row: a frozen counter is right once in every COUNTS cycles


class Watchdog:
    """Holds the last good command, and lets go of it `timeout` cycles after the one it answered."""

    def __init__(self, protocol: Protocol, at_rest: np.ndarray, timeout: int) -> None:
        self.answered = 0  # the cycle that the last good command answered
        self.fallback = False
        self.bad_checksums = self.bad_counters = 0
        self._protocol, self._at_rest, self._timeout = protocol, at_rest, timeout
        self._commands, self._streak = at_rest, 0

    def take(self, frame: Frame, cycle: int) -> bool:
        """Whether the frame is intact, recent, and newer than the last good one."""
        if not is_intact(frame):
            self.bad_checksums, self._streak = self.bad_checksums + 1, 0
            return False
        age = (cycle - counter_of(frame)) % COUNTS
        if age >= self._timeout or cycle - age <= self.answered:
            self.bad_counters, self._streak = self.bad_counters + 1, 0
            return False
        self.answered, self._streak = cycle - age, self._streak + 1
        self._commands = np.array(self._protocol.decode(frame), float)
        return True

    def commands(self, cycle: int) -> np.ndarray:
        """For the tick that follows this cycle."""
        if cycle - self.answered >= self._timeout:
            self.fallback, self._streak = True, 0
        elif self._streak >= _TO_RESUME:
            self.fallback = False
        return self._at_rest if self.fallback else self._commands
