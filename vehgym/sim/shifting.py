"""The car's shift logic: it turns a requested gear into clutch pressures, once a tick.

A shift fills the oncoming clutch, hands the torque over, brings the input to its new speed, and
closes. Torques here are input torques; `gears.carried` turns them into each clutch's own.
"""

from vehgym.params.gearbox import NEUTRAL
from vehgym.physics.clutch import lining_friction
from vehgym.physics.common import clamp
from vehgym.physics.compiler import law, routine
from vehgym.sim.driveline import CLUTCH_COUNT, LOCKUP
from vehgym.sim.layout import TICK, Record, Signal, Tile, channel

IN_GEAR, FILL, TORQUE, INERTIA, CLOSE = range(5)
LEAST_LOCKED = 1.45  # times idle speed: below it the lock-up clutch opens
_FILL_TIME, _TORQUE_TIME, _INERTIA_TIME, _CLOSE_TIME = 0.08, 0.12, 0.28, 0.08  # s
_LATE = 0.06  # s: what remains of the speed gap is always given at least this long
_IN_STEP = 2.0  # rad/s at the input
_MARGIN, _LEAST_HOLD = 1.25, 10.0  # a holding clutch gets this times its torque, plus N·m
_SQUEEZE = 100.0  # N·m/s added to a shift or a lock-up that takes too long
_LOCKUP_TIME = 0.5  # s until the lock-up clutch carries the engine's torque
_RELEASE_TIME = 0.3  # s in which it hands that torque back to the fluid
_VALVE_LEAD = 2.0  # the valve overshoots by this times the pressure's gap, against its lag
_REV_MARGIN = 0.95

SHIFTING = (
    channel("gear_request", "", "−1 is reverse, 0 neutral"),
    channel("lockup_request", "", "1 asks for the converter's lock-up"),
    channel("gear", "", "engaged; it changes when a shift ends"),
    channel("next_gear", "", "that the running shift leads to"),
    channel("shift_phase", "", "0 in gear, 1 fill, 2 torque phase, 3 inertia phase, 4 closing"),
    channel("lockup", "", "0 open, rising to 1 as the clutch closes"),
    channel("shifts", "", "begun so far"),
    Signal("ratio", "", "of the gear that carries the torque"),
    Signal("release", "", "share of the engine's torque that the opening lock-up still carries"),
    Signal("phase_time", "s", "since the phase began"),
    Signal("direction", "", "1 if the input must speed up, else −1"),
)


@law
def may_engage(gear: int, output_speed: float, drive: Record) -> bool:
    """Not if it would over-rev the engine, or turn it backwards."""
    engine, speed = drive.parts.engine, drive.gears.ratio[gear + 1] * output_speed
    return -0.5 * engine.idle_speed < speed < _REV_MARGIN * engine.max_speed


@routine
def cruising_gear(output_speed: float, drive: Record) -> int:
    """The highest gear that keeps the engine well above idle."""
    gear, least = drive.gears.top, 2.0 * drive.parts.engine.idle_speed
    while gear > 1 and drive.gears.ratio[gear + 1] * output_speed < least:
        gear -= 1
    return gear


@routine
def control_gearbox(tile: Tile, lanes: int, drive: Record) -> None:
    line, logic = tile.driveline, tile.shifting
    for lane in range(lanes):
        logic.phase_time[lane] += TICK
        if logic.shift_phase[lane] == IN_GEAR and logic.gear_request[lane] != logic.gear[lane]:
            _begin_shift(line, logic, lane, drive)
        if logic.shift_phase[lane] != IN_GEAR:
            _run_shift(line, logic, lane, drive)
        _control_lockup(line, logic, lane, drive.parts)
        driving = logic.next_gear if logic.shift_phase[lane] >= INERTIA else logic.gear
        logic.ratio[lane] = drive.gears.ratio[int(driving[lane]) + 1]


@law
def hold_gear(line: Tile, logic: Tile, lane: int, gear: int, drive: Record) -> None:
    logic.gear[lane] = logic.next_gear[lane] = gear
    logic.ratio[lane] = drive.gears.ratio[gear + 1]
    _enter(logic, lane, IN_GEAR)
    for index in range(1, CLUTCH_COUNT):
        line.clutch_command[index, lane] = drive.gears.carried[gear + 1, index] > 0.0


@law
def _enter(logic: Tile, lane: int, phase: int) -> None:
    logic.shift_phase[lane], logic.phase_time[lane] = phase, 0.0


@routine
def _begin_shift(line: Tile, logic: Tile, lane: int, drive: Record) -> None:
    gear, wanted = int(logic.gear[lane]), int(logic.gear_request[lane])
    if not may_engage(wanted, line.output_speed[lane], drive):
        logic.gear_request[lane] = gear
        return
    following = drive.gears.via[gear + 1, wanted + 1]
    if following == NEUTRAL:
        hold_gear(line, logic, lane, NEUTRAL, drive)
        return
    goal = drive.gears.ratio[following + 1] * line.output_speed[lane]
    logic.direction[lane] = 1.0 if goal > line.turbine_speed[lane] else -1.0
    logic.next_gear[lane] = following
    logic.shifts[lane] += 1.0
    _enter(logic, lane, FILL)


@routine
def _run_shift(line: Tile, logic: Tile, lane: int, drive: Record) -> None:
    gears, old, new = drive.gears, int(logic.gear[lane]), int(logic.next_gear[lane])
    direction, time = logic.direction[lane], logic.phase_time[lane]
    gap = direction * (gears.ratio[new + 1] * line.output_speed[lane] - line.turbine_speed[lane])
    # Positive where the input's own torque drives it toward its new speed: in a power-on downshift
    # or a lift-off upshift. The off-going clutch then meters the change, and hands over at its end.
    helping = direction * (line.turbine_torque[lane] - line.clutch_torque[LOCKUP, lane])
    hold = _MARGIN * abs(helping) + _LEAST_HOLD
    phase = logic.shift_phase[lane]
    if phase == FILL:
        oncoming, offgoing, done = 0.0, hold, time >= _FILL_TIME
    elif phase == TORQUE:
        share = min(time / _TORQUE_TIME, 1.0)
        oncoming, offgoing = share * max(-helping, 0.0), (1.0 - share) * hold
        done = share == 1.0 or helping > 0.0
        offgoing = max(offgoing, helping)
    elif phase == INERTIA:
        need = gears.input_inertia * gap / max(_INERTIA_TIME - time, _LATE) - helping
        need += _SQUEEZE * max(time - _INERTIA_TIME, 0.0)
        oncoming, offgoing, done = max(need, 0.0), max(-need, 0.0), gap < _IN_STEP
    else:
        share = min(time / _CLOSE_TIME, 1.0)
        oncoming = max(-helping, 0.0) * (1.0 - share) + share * hold
        offgoing, done = (1.0 - share) * max(helping, 0.0), share == 1.0

    for index in range(1, CLUTCH_COUNT):
        before, after = gears.carried[old + 1, index], gears.carried[new + 1, index]
        if before > 0.0 and after == 0.0:
            _ask_for(line, lane, index, before * offgoing, drive.parts)
        elif before == 0.0 and after > 0.0:
            _ask_for(line, lane, index, after * oncoming, drive.parts)
    if done and phase == CLOSE:
        hold_gear(line, logic, lane, new, drive)
    elif done:
        _enter(logic, lane, phase + 1)


@law
def _control_lockup(line: Tile, logic: Tile, lane: int, parts: Record) -> None:
    """It opens for each shift, and before it would drag the engine down."""
    least = (LEAST_LOCKED - 0.1 * logic.lockup[lane]) * parts.engine.idle_speed
    allowed = logic.shift_phase[lane] == IN_GEAR and logic.gear[lane] > 0.0
    fast_enough = line.turbine_speed[lane] > least
    if not (logic.lockup_request[lane] > 0.0 and allowed and fast_enough):
        # The fluid carries nothing until the engine has sped up: opening at once leaves a hole.
        release = (logic.lockup[lane] or logic.release[lane]) - TICK / _RELEASE_TIME
        logic.release[lane] = max(release, 0.0) if fast_enough else 0.0
        logic.lockup[lane] = line.clutch_command[LOCKUP, lane] = 0.0
        if logic.release[lane] > 0.0:
            _ask_for(line, lane, LOCKUP, release * abs(line.engine_torque[lane]), parts)
    elif logic.lockup[lane] < 1.0:
        # The share nears 1 without end, so that the torque grows until the clutch sticks.
        time = _LOCKUP_TIME * logic.lockup[lane] / (1.0 - logic.lockup[lane]) + TICK
        torque = abs(line.engine_torque[lane]) * min(time / _LOCKUP_TIME, 1.0)
        _ask_for(line, lane, LOCKUP, torque + 0.3 * _SQUEEZE * time, parts)
        logic.lockup[lane] = time / (time + _LOCKUP_TIME)
        if abs(line.clutch_slip[LOCKUP, lane]) < 0.1:
            logic.lockup[lane] = line.clutch_command[LOCKUP, lane] = 1.0


@law
def _ask_for(line: Tile, lane: int, index: int, torque: float, parts: Record) -> None:
    friction = lining_friction(parts.lining, line.clutch_slip[index, lane])
    pressure = parts.lining.preload + torque / (parts.size[index] * friction)
    lead = min(_VALVE_LEAD, 1.0 / parts.lining.lag_share - 1.0)
    command = pressure + lead * (pressure - line.clutch_pressure[index, lane])
    line.clutch_command[index, lane] = clamp(command, 0.0, 1.0)
