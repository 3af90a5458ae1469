"""Setting a zeroed lane up as a loaded car in steady motion."""

import math

from vehgym.physics.common import GRAVITY
from vehgym.physics.compiler import routine
from vehgym.physics.tire import degressive, temperature_factor
from vehgym.sim.car import VALVE_SLOTS
from vehgym.sim.layout import TICK, Record, Tile, axle_of, side_of
from vehgym.sim.model import TREAD_DAMPING_RATE

_STICK_MARGIN = 1.5  # in slips that saturate a linear tire; Dugoff holds 83% of its grip there


@routine
def start_car(car: Tile, conditions: Tile, lane: int, model: Record, speed: float) -> None:
    """Load the car and set it rolling straight ahead at `speed` [m/s]."""
    car.grade[lane] = conditions.grade[lane]
    _distribute_mass(car, lane, model, conditions.load[lane], conditions.grade[lane])

    tire = model.tire
    car.stiffness[lane] = conditions.tire_stiffness[lane]
    warmth = temperature_factor(conditions.temperature[lane])
    car.cx[lane], car.cy_over_cx[lane] = tire.cx * car.stiffness[lane] * warmth, 1.0 / warmth
    wheel_mass = min(model.wheel_inertia[0], model.wheel_inertia[1]) / tire.radius**2
    car.tread_damping[lane] = TREAD_DAMPING_RATE * wheel_mass / car.cx[lane]
    car.stick_slip[lane] = _STICK_MARGIN * tire.nominal_load / min(car.cx[lane], tire.cy)

    delay = (model.brakes.delay + conditions.valve_delay[lane]) / TICK
    car.valve_ticks[lane] = min(math.floor(delay), VALVE_SLOTS - 1.0)
    car.valve_switch[lane] = (delay - car.valve_ticks[lane]) * model.substeps
    for slot in range(4 * VALVE_SLOTS):
        car.valve_queue[slot, lane] = model.brakes.build_rate  # inlet valves rest open

    car.vx[lane] = speed
    car.speed[lane] = abs(speed)
    car.yaw_cosine[lane] = 1.0
    for wheel in range(4):
        axle = axle_of(wheel)
        car.brake_gain[axle, lane] = model.brake_gain[axle] * conditions.brake_gain[lane]
        car.valve[wheel, lane] = 1.0
        car.wheel_speed[wheel, lane] = speed / tire.radius
        car.fz[wheel, lane] = car.static_load[axle, lane]


@routine
def _distribute_mass(car: Tile, lane: int, model: Record, load: float, grade: float) -> None:
    """The payload is a point mass at the height of the body's center of mass."""
    body = model.body
    payload = load * body.payload
    sprung = body.mass + payload
    shift = payload * body.payload_position / sprung
    added_inertia = body.mass * shift * body.payload_position
    front, rear = model.distance[0] + shift, shift - model.distance[1]
    unsprung_front, unsprung_rear = 2.0 * model.unsprung_mass[0], 2.0 * model.unsprung_mass[1]
    mass = sprung + unsprung_front + unsprung_rear
    center = (unsprung_front * front + unsprung_rear * rear) / mass
    gravity = GRAVITY / math.sqrt(1.0 + grade * grade)

    car.per_mass[lane] = 1.0 / mass
    car.per_sprung_mass[lane] = 1.0 / sprung
    car.per_roll_inertia[lane] = 1.0 / body.roll_inertia
    car.per_pitch_inertia[lane] = 1.0 / (body.pitch_inertia + added_inertia)
    car.per_yaw_inertia[lane] = 1.0 / (body.yaw_inertia + added_inertia)
    car.height[lane] = (sprung * body.height + (mass - sprung) * model.tire.radius) / mass
    for axle in range(2):
        spring_x = rear if axle else front
        share = (front if axle else -rear) / model.wheelbase
        car.spring_x[axle, lane] = spring_x
        car.axle_x[axle, lane] = spring_x - center
        car.link_x[axle, lane] = model.pitch_center[axle] / spring_x
        car.static_load[axle, lane] = gravity * (0.5 * share * sprung + model.unsprung_mass[axle])
        car.roll_toppling[lane] += (
            share * sprung * gravity * (body.height - model.roll_center[axle])
        )
        car.pitch_toppling[lane] += (
            share * sprung * gravity * (body.height - model.pitch_center[axle])
        )


@routine
def steady_slip_angle(car: Tile, lane: int, model: Record, axle: int) -> float:
    """An axle's slip angle per lateral acceleration [rad·s²/m], for linear tires."""
    load = car.static_load[axle, lane]
    growth = degressive(load * model.per_nominal_load, model.tire.cy_load_sensitivity)
    stiffness = model.tire.cy * model.cornering_share[axle] * car.stiffness[lane] * growth
    return load / (GRAVITY * stiffness)


@routine
def enter_curve(car: Tile, lane: int, model: Record, curvature: float) -> None:
    """Turn straight running into the linear model's steady cornering, tangent to the x axis."""
    speed = car.vx[lane]
    ay = speed * speed * curvature
    front, rear = steady_slip_angle(car, lane, model, 0), steady_slip_angle(car, lane, model, 1)
    sideslip = -car.axle_x[1, lane] * curvature - rear * ay
    car.steer[lane] = model.wheelbase * curvature + (front - rear) * ay
    car.yaw[lane] = -sideslip
    car.yaw_sine[lane], car.yaw_cosine[lane] = math.sin(-sideslip), math.cos(sideslip)
    car.vx[lane], car.vy[lane] = speed * car.yaw_cosine[lane], -speed * car.yaw_sine[lane]
    car.yaw_rate[lane] = speed * curvature
    car.ay[lane] = ay

    # Each axle is a suspension in series with its tires; the links carry part of the moment.
    moment, stiffness = ay * car.height[lane] / car.per_mass[lane], -car.roll_toppling[lane]
    for axle in range(2):
        springs, tires, links = _roll_balance(car, lane, model, axle, ay)
        moment -= tires * links / (springs + tires)
        stiffness += tires * springs / (springs + tires)
    car.roll[lane] = moment / stiffness
    for wheel in range(4):
        axle = axle_of(wheel)
        y = side_of(wheel) * model.half_track[axle]
        springs, tires, links = _roll_balance(car, lane, model, axle, ay)
        car.hop[wheel, lane] = y * (springs * car.roll[lane] + links) / (springs + tires)
        car.fz[wheel, lane] -= model.tire.vertical_stiffness * car.hop[wheel, lane]
        car.lateral_slip[wheel, lane] = -(rear if axle else front) * ay
        car.wheel_speed[wheel, lane] = speed * (1.0 - curvature * y) / model.tire.radius


@routine
def _roll_balance(
    car: Tile, lane: int, model: Record, axle: int, ay: float
) -> tuple[float, float, float]:
    """An axle's roll stiffness from its springs and from its tires, and its links' moment."""
    lever = 2.0 * model.half_track[axle] ** 2
    links = 2.0 * car.static_load[axle, lane] / GRAVITY * ay * model.roll_center[axle]
    springs = lever * model.spring[axle] + model.anti_roll[axle]
    return springs, lever * model.tire.vertical_stiffness, links
