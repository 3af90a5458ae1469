import sys

import can
import cantools
import numpy as np
import pytest
from crccheck.crc import Crc8SaeJ1850
from pytest import approx

from vehgym.cli import main
from vehgym.hil import open_bus, write_dbc
from vehgym.hil.protocol import Phase, Protocol
from vehgym.hil.split import get_split
from vehgym.hil.watchdog import Watchdog


@pytest.mark.parametrize("task", ["abs", "esp"])
def test_the_dbc_file_decodes_the_frames(task, tmp_path):
    write_dbc(task, tmp_path / "bus.dbc")
    database, split = cantools.database.load_file(tmp_path / "bus.dbc"), get_split(task)
    protocol, layout = Protocol(split), split.task.layout
    readings = np.zeros(len(layout.rows(split.readings)))
    readings[[0, 3, 4, 11]] = 83.24, -1e6, 123.4e5, -0.317
    commands = split.at_rest
    commands[:2] = -1.0, 0.5
    frames = [*protocol.readings(300, readings), protocol.command(300, commands)]
    seen = {}
    for identifier, data in [*frames, protocol.status(300, Phase.RUNNING, 70000)]:
        seen |= database.decode_message(identifier, data)
        assert seen["counter"] == 300 - 256
        assert seen["checksum"] == Crc8SaeJ1850.calc(identifier.to_bytes(2, "little") + data[:7])
    expected = {"wheel_speed_fl": 83.24, "pressure_fl": 123.4e5, "yaw_rate": -0.317, "tick": 70000}
    expected |= {"wheel_speed_rr": -327.67, "valve_fl": -1, "valve_fr": 0.5, "valve_rr": 1}
    assert {name: seen[name] for name in expected} == approx(expected)
    assert seen["phase"] == "RUNNING"
    assert ("accelerator" in seen) == ("cut" in seen) == (task == "esp")
    ax = next(s for message in database.messages for s in message.signals if s.name == "ax")
    assert (ax.unit, ax.comment) == ("m/s^2", layout.signals["sensed.ax"].meaning)


def obeyed(answers, cycles):
    """In which cycles a command to dump holds, if each gets the counters `answers(cycle)`."""
    split = get_split("abs")
    protocol = Protocol(split)
    watchdog, result = Watchdog(protocol, split.at_rest, 5), []
    for cycle in range(1, cycles + 1):
        for counter in answers(cycle):
            watchdog.take(protocol.command(counter, -split.at_rest), cycle)
        if watchdog.commands(cycle)[0] == -1:
            result.append(cycle)
    return result


def test_commands_may_be_late_or_doubled_across_the_counters_wrap():
    assert obeyed(lambda cycle: [cycle - 4] * 2, 600) == list(range(5, 601))


def test_stale_or_frozen_counters_never_win_the_brakes_back():
    assert obeyed(lambda cycle: [cycle - 5], 600) == []
    assert obeyed(lambda cycle: [cycle + 1], 600) == []
    assert obeyed(lambda cycle: [min(cycle, 10)], 600) == list(range(1, 15))


def test_three_good_commands_end_the_fallback():
    assert obeyed(lambda cycle: [] if 3 < cycle < 20 else [cycle], 23) == [*range(1, 8), 22, 23]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("plant", "--interface"),
        ("ecu --interface virtual", "--channel"),
        ("plant shift --interface virtual --channel a", "only abs and esp"),
        ("plant --interface virtual --channel a --timeout 9", "timeout = 9"),
        ("plant --interface virtual --channel a --bus-option interface=b", "--bus-option"),
        ("ecu --interface virtual --channel a -c nobody", "unknown controller"),
    ],
)
def test_no_bus_is_opened_on_bad_input(line, message, monkeypatch, capsys):
    monkeypatch.setattr(can, "Bus", lambda *a, **k: pytest.fail("a bus was opened"))
    monkeypatch.setenv("CAN_INTERFACE", "virtual")
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(sys, "argv", ["vehgym", "hil", *line.split()])
    with pytest.raises(SystemExit, match="2"):
        main()
    assert message in capsys.readouterr().err


def test_a_bus_must_be_named_and_stay_off_the_network(monkeypatch):
    monkeypatch.setattr(can, "Bus", lambda *a, **k: pytest.fail("a bus was opened"))
    for interface, channel, message in [
        ("udp_multicast", "unused", "on the network"),
        ("slcna", "unused", "did you mean 'slcan'"),
        ("virtual", "", "name the bus's channel"),
    ]:
        with pytest.raises(ValueError, match=message):
            open_bus(interface, channel)


def test_a_missing_device_is_one_error(tmp_path):
    with pytest.raises(ValueError, match="cannot open the slcan bus"):
        open_bus("slcan", str(tmp_path / "absent"))
