"""Which signals each kind of run plots, and in what units. Nothing here draws."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vehgym.formats import KMH, RPM
from vehgym.params.files import unknown
from vehgym.physics.common import BAR, LEAST_LOCK_SPEED, LOCKED_SLIP, SPIN_ANGLE
from vehgym.sim.layout import WHEELS
from vehgym.viewer import theme
from vehgym.viewer.axes import Axis
from vehgym.viewer.plots import Curve, Plot, Signal, each_run, reference
from vehgym.viewer.run import Run

WIDEST_SIDESLIP = 40.0  # degrees
SLIP_AXIS = Axis(0.0, 100.0, (0.0, 10.0, 40.0, 100.0), root=True)


def braking(runs: Sequence[Run], wheel: int | None) -> list[Plot]:
    return [_wheel_speeds(runs, wheel), _slips(runs, wheel), _pressures(runs, wheel)]


def stability(runs: Sequence[Run], wheel: int | None) -> list[Plot]:
    lead = runs[0]
    moments = each_run(runs, lambda run: run["brake_moment"], "by the brakes")
    if "control_moment" in lead:
        moments.append(reference(lead, lead["control_moment"], "requested"))
    return [
        _steering(runs),
        _yaw_rates(runs),
        _sideslips(runs),
        Plot("Yaw moment", "N·m", moments, (-500.0, 500.0)),
    ]


def shifting(runs: Sequence[Run], wheel: int | None) -> list[Plot]:
    lead = runs[0]
    speeds = each_run(runs, lambda run: run["vx"] / KMH, "car")
    speeds.append(reference(lead, lead["target_speed"] / KMH, "cycle"))
    return [Plot("Speed", "km/h", speeds, (0, 20)), _gears(runs), _engine_speeds(runs), _fuel(runs)]


def free_driving(runs: Sequence[Run], wheel: int | None) -> list[Plot]:
    return [_wheel_speeds(runs, wheel), _yaw_rates(runs), _sideslips(runs), _pressures(runs, wheel)]


def open_loop(runs: Sequence[Run], wheel: int | None) -> list[Plot]:
    """Whatever the inputs have stirred."""
    plots = [_wheel_speeds(runs, wheel)]
    if any(run["steer"].any() for run in runs):
        plots += [_yaw_rates(runs), _sideslips(runs)]
    if any(run["pressure"].any() for run in runs):
        plots += [_slips(runs, wheel), _pressures(runs, wheel)]
    if all("gear" in run for run in runs):
        plots += [_gears(runs), _engine_speeds(runs)]
    return [*plots, Plot("Acceleration", "m/s²", each_run(runs, lambda run: run["ax"]), (-1, 1))]


def rewards(runs: Sequence[Run]) -> list[Plot]:
    """Each term of one run, or the sum of each of several."""
    if not all(run.rewards for run in runs):
        return []
    curves = each_run(runs, lambda run: np.sum([*run.rewards.values()], axis=0), "score")
    if len(runs) == 1:
        curves = [replace(curves[0], color=theme.TEXT), *_family(runs[0], runs[0].rewards)]
    return [Plot("Reward so far", "", curves, (0.0,))]


def channels(runs: Sequence[Run], names: Sequence[str] = ()) -> list[Plot]:
    """Any channels, in the recording's own units; by default all that the first run has."""
    first = runs[0].recording
    names = names or [name for name in first if name != "time"]
    if not names:
        raise ValueError("cannot draw this recording: it has no channel besides time")
    for name in names:
        if name not in first:
            raise unknown("channel", name, first)
    return [Plot(name, first.units.get(name, ""), _channel(runs, name)) for name in names]


def shown_wheels(runs: Sequence[Run], wheel: int | None) -> list[int]:
    """One run shows its four wheels. A comparison shows the same wheel of each run."""
    if wheel is not None:
        return [wheel]
    if len(runs) == 1:
        return list(range(len(WHEELS)))
    return [int(np.argmax(sum(_slip(run)[:, :2].mean(axis=0) for run in runs)))]


def _channel(runs: Sequence[Run], name: str) -> list[Curve]:
    curves = []
    for run in (run for run in runs if name in run):
        if np.shape(run.recording[name])[:1] != np.shape(run.recording["time"]):
            raise ValueError(f"cannot draw this recording: {name} is not one row per sample")
        columns = {k: v[run.rows].astype(float) for k, v in run.recording.columns(name).items()}
        if len(columns) == 1:
            [values] = columns.values()
            curves.append(Curve(run, values, run.color, run.name if runs[1:] else ""))
        elif run is runs[0]:
            curves += _family(run, columns)
        else:  # the colors are taken by the columns
            curves += [replace(c, label=None, style="dashed") for c in _family(run, columns)]
    return curves


def _family(run: Run, columns: dict[str, np.ndarray]) -> list[Curve]:
    """A color each, and dashes once the colors have run out."""
    colors = len(theme.SERIES)
    return [
        Curve(run, values, theme.SERIES[n % colors], label, "thin" if n < colors else "dashed")
        for n, (label, values) in enumerate(columns.items())
    ]


def _wheels(runs: Sequence[Run], wheel: int | None, signal: Signal) -> tuple[str, list[Curve]]:
    """The curves, and what a title needs to say which wheel they are of."""
    wheels = shown_wheels(runs, wheel)
    if len(wheels) > 1:
        return "", _family(
            runs[0], dict(zip(map(str.upper, WHEELS), signal(runs[0]).T, strict=True))
        )
    return f" {WHEELS[wheels[0]].upper()}", each_run(runs, lambda run: signal(run)[:, wheels[0]])


def _wheel_speeds(runs: Sequence[Run], wheel: int | None) -> Plot:
    which, treads = _wheels(
        runs, wheel, lambda run: np.abs(run["wheel_speed"]) * (run.world.vehicle.tire.radius / KMH)
    )
    cars = each_run(runs, lambda run: run.speed / KMH, "car")
    if len(runs) == 1:
        cars = [replace(cars[0], color=theme.TEXT)]
    treads = [replace(c, style="thin", label=None if runs[1:] else c.label) for c in treads]
    return Plot(f"Speed of car and wheel{which or 's'}", "km/h", [*cars, *treads], (0.0, 20.0))


def _slips(runs: Sequence[Run], wheel: int | None) -> Plot:
    which, curves = _wheels(runs, wheel, _slip)
    if "best_slip" in runs[0]:
        best = 100.0 * np.abs(runs[0]["best_slip"][:, shown_wheels(runs, wheel)[0]])
        best[best > 100.0 * LOCKED_SLIP] = np.nan  # a curve that rises until lock has no peak
        if np.isfinite(best).any():
            curves.append(reference(runs[0], best, "best" if which else "best FL"))
    return Plot(f"Slip{which}", "%", curves, limits={"lock": 100 * LOCKED_SLIP}, fixed=SLIP_AXIS)


def _slip(run: Run) -> np.ndarray:
    """Without its sign, which flips as a spinning car turns. Near rest it has no meaning."""
    share = np.minimum(np.abs(run["slip"]), 1.0)
    return 100.0 * share * (run.speed > 0.25 * LEAST_LOCK_SPEED)[:, None]


def _pressures(runs: Sequence[Run], wheel: int | None) -> Plot:
    which, curves = _wheels(runs, wheel, lambda run: run["pressure"] / BAR)
    pedal = reference(runs[0], runs[0]["master_pressure"] / BAR, "pedal")
    return Plot(f"Brake pressure{which}", "bar", [*curves, pedal], (0.0, 40.0))


def _steering(runs: Sequence[Run]) -> Plot:
    angles = each_run(runs, lambda run: np.degrees(run["steer"]) * run.world.vehicle.steering.ratio)
    return Plot("Steering wheel", "deg", angles, (-20.0, 20.0))


def _yaw_rates(runs: Sequence[Run]) -> Plot:
    curves, lead = each_run(runs, lambda run: np.degrees(run["yaw_rate"])), runs[0]
    if "reference_yaw_rate" in lead:
        curves.append(reference(lead, np.degrees(lead["reference_yaw_rate"]), "reference"))
    return Plot("Yaw rate", "deg/s", curves, (-5.0, 5.0))


def _sideslips(runs: Sequence[Run]) -> Plot:
    lead = runs[0]
    estimated = "estimate_sideslip" in lead
    curves = each_run(runs, lambda run: np.degrees(run.sideslip), "true" if estimated else "")
    if estimated:
        curves.append(reference(lead, np.degrees(lead["estimate_sideslip"]), "estimated"))
    limits = {"spin": np.degrees(SPIN_ANGLE), "−spin": -np.degrees(SPIN_ANGLE)}
    return Plot("Sideslip", "deg", curves, (-2.0, 2.0), WIDEST_SIDESLIP, limits)


def _gears(runs: Sequence[Run]) -> Plot:
    top = max(len(run.driveline.gearbox.gears.keys() - {"R"}) for run in runs)
    curves = each_run(runs, lambda run: run["gear"])
    low = min(1, *(round(curve.values.min()) for curve in curves))
    axis = Axis(low - 0.2, top + 0.2, tuple(range(low, top + 1)))
    return Plot("Gear", "", curves, fixed=axis, digits=0)


def _engine_speeds(runs: Sequence[Run]) -> Plot:
    curves, engine = each_run(runs, lambda r: r["engine_speed"] / RPM), runs[0].driveline.engine
    limits = {"rated": engine.rated_speed / RPM, "limit": engine.max_speed / RPM}
    return Plot("Engine speed", "rpm", curves, (0.0, 2000.0), limits=limits)


def _fuel(runs: Sequence[Run]) -> Plot:
    """Totals lie on top of each other, so a comparison shows where they part."""
    lead = runs[0]
    if len(runs) == 1:
        return Plot("Fuel rate", "mL/s", each_run(runs, lambda r: 1e3 * r["fuel_rate"]), (0, 1))
    extra = each_run(runs, lambda r: 1e3 * (r["fuel"] - np.interp(r.time, lead.time, lead["fuel"])))
    return Plot(f"Fuel beyond {lead.name}", "mL", extra[1:], digits=1)
