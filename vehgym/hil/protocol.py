"""The CAN frames, made from the signal declarations.

Each frame is six bytes of signals, a counter and a checksum. In every cycle the plant sends its
readings and then its status, all with one counter. The unit's command repeats that counter.
"""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np

from vehgym.extras import require
from vehgym.hil.split import Split, get_split
from vehgym.params.vehicle import Vehicle
from vehgym.sim.layout import TICK
from vehgym.storage import PathLike, check_name, replacing
from vehgym.tasks.task import Task

COMMAND_ID, FIRST_READING_ID, STATUS_ID = 0x0F0, 0x100, 0x120  # a real bus sends the status last
COUNTS = 256
_PER_FRAME = 3
# One count of a 16-bit reading, by unit. Each divides the quantization of the shipped sensors.
_STEPS = {"rad/s": 2e-4, "Pa": 1e3, "m/s²": 1e-3, "rad": 5e-5, "m/s": 5e-3, "": 1e-4}
_WHEEL_SPEED_STEP = 0.01
_COMMANDS = {"valve": (9, 0.004, -1.0), "pump": (1, 1.0, 0.0), "cut": (8, 0.004, 0.0)}
_ASCII = str.maketrans({"−": "-", "·": "*", "²": "^2", '"': "'", "\\": "/"})

Frame = tuple[int, bytes]  # identifier and data


class Phase(IntEnum):
    WAITING = 0  # for a unit to answer
    CRUISING = 1  # steadily, while the unit learns its offsets
    RUNNING = 2
    FINISHED = 3


@dataclass(frozen=True)
class _Field:
    name: str
    unit: str
    meaning: str
    bits: int
    step: float = 1.0
    low: float = 0.0
    high: float | None = None  # by default, all that the bits hold
    choices: Mapping[int, str] = field(default_factory=dict)


_STATUS = (
    _Field("phase", "", "of the run", 8, choices={phase.value: phase.name for phase in Phase}),
    _Field("task", "", "1 for abs, 2 for esp", 7),
    _Field("fallback", "", "1 while the plant ignores the unit and brakes by the pedal", 1),
    _Field("tick", "", f"of {TICK:g} s since the run began; while waiting, the vehicle's hash", 32),
)
_SEAL = (
    _Field("counter", "", "the plant's cycle; a command repeats the one that it answers", 8),
    _Field("checksum", "", "CRC-8 SAE J1850 of the identifier, low byte first, and bytes 0-6", 8),
)


def _crc_of_byte(crc: int) -> int:
    for _ in range(8):
        crc = (crc << 1 ^ 0x1D if crc & 0x80 else crc << 1) & 0xFF
    return crc


_CRC = bytes(map(_crc_of_byte, range(256)))


def checksum(identifier: int, data: bytes) -> int:
    crc = 0xFF
    for byte in (identifier & 0xFF, identifier >> 8, *data[:7]):
        crc = _CRC[crc ^ byte]
    return crc ^ 0xFF


def vehicle_hash(vehicle: Vehicle) -> int:
    """Of its values to six digits, on which any two machines agree. Never 0, which is no claim."""
    text = json.dumps(vehicle.model_dump(exclude={"name"}), sort_keys=True)
    rounded = json.loads(text, parse_float=lambda number: f"{float(number):.6g}")
    return zlib.crc32(json.dumps(rounded).encode()) or 1


def is_intact(frame: Frame) -> bool:
    return len(frame[1]) == 8 and frame[1][7] == checksum(*frame)


def counter_of(frame: Frame) -> int:
    return frame[1][6]


class Protocol:
    """Readings and commands are arrays, in the order of the split's signals."""

    def __init__(self, split: Split) -> None:
        require("hil")
        from cantools.database import Database, Node

        readings, commands = _fields(split, split.readings), _fields(split, split.commands)
        groups = [readings[i : i + _PER_FRAME] for i in range(0, len(readings), _PER_FRAME)]
        self.reading_ids = range(FIRST_READING_ID, FIRST_READING_ID + len(groups))
        messages = [
            _message(COMMAND_ID, "Command", commands, "Ecu", "Plant"),
            *(
                _message(identifier, f"Readings{number + 1}", groups[number], "Plant", "Ecu")
                for number, identifier in enumerate(self.reading_ids)
            ),
            _message(STATUS_ID, "Status", _STATUS, "Plant", "Ecu"),
        ]
        self.database = Database(messages, [Node("Plant"), Node("Ecu")], version=split.task.env_id)
        self._task = split.number
        self._messages = {message.frame_id: message for message in messages}
        self._signals = {message.frame_id: message.signals[: -len(_SEAL)] for message in messages}

    def readings(self, counter: int, values: np.ndarray) -> list[Frame]:
        return [
            self._encode(identifier, counter, values[number * _PER_FRAME :][:_PER_FRAME].tolist())
            for number, identifier in enumerate(self.reading_ids)
        ]

    def status(self, counter: int, phase: Phase, tick: int = 0, fallback: bool = False) -> Frame:
        return self._encode(STATUS_ID, counter, [int(phase), self._task, int(fallback), tick])

    def command(self, counter: int, values: np.ndarray) -> Frame:
        return self._encode(COMMAND_ID, counter, values.tolist())

    def decode(self, frame: Frame) -> list[float]:
        """An intact frame's values, each held within its range."""
        values = self._messages[frame[0]].decode(frame[1], decode_choices=False)
        return [min(max(values[s.name], s.minimum), s.maximum) for s in self._signals[frame[0]]]

    def _encode(self, identifier: int, counter: int, values: Iterable[float]) -> Frame:
        """A value beyond its range saturates, like a sensor."""
        pairs = zip(self._signals[identifier], values, strict=True)
        named = {s.name: min(max(value, s.minimum), s.maximum) for s, value in pairs}
        named |= {"counter": counter % COUNTS, "checksum": 0}
        data = self._messages[identifier].encode(named, strict=False)[:7]
        return identifier, data + bytes([checksum(identifier, data)])


def write_dbc(task: str | Task, out: PathLike) -> None:
    """Describe a task's frames for other CAN tools."""
    check_name(out, "a CAN database", ".dbc")
    text = Protocol(get_split(task)).database.as_dbc_string()
    with replacing(out) as scratch:
        scratch.write_bytes(text.encode("ascii", "replace"))


def _fields(split: Split, paths: Iterable[str]) -> list[_Field]:
    fields = []
    for path in paths:
        signal = split.task.layout.signals[path]
        if path in split.commands:
            (bits, step, low), high = _COMMANDS[signal.name], 1.0
        else:
            step = _WHEEL_SPEED_STEP if signal.name == "wheel_speed" else _STEPS[signal.unit]
            bits, high = 16, round(32767 * step, 6)
            low = -high
        names = [f"{signal.name}_{label}" for label in signal.per] or [signal.name]
        fields += [_Field(n, signal.unit, signal.meaning, bits, step, low, high) for n in names]
    return fields


def _message(
    identifier: int, name: str, fields: Sequence[_Field], sender: str, receiver: str
) -> Any:
    from cantools.database import Message, Signal
    from cantools.database.conversion import BaseConversion

    starts = [*np.cumsum([0, *(each.bits for each in fields[:-1])]).tolist(), 48, 56]
    signals = [
        Signal(
            each.name,
            start,
            each.bits,
            is_signed=each.low < 0.0,
            conversion=BaseConversion.factory(each.step, choices=dict(each.choices) or None),  # type: ignore[arg-type]
            minimum=each.low,
            maximum=2**each.bits - 1 if each.high is None else each.high,
            unit=each.unit.translate(_ASCII),
            comment=each.meaning.translate(_ASCII),
            receivers=[receiver],
        )
        for each, start in zip([*fields, *_SEAL], starts, strict=True)
    ]
    return Message(identifier, name, 8, signals, senders=[sender], cycle_time=round(TICK * 1e3))
