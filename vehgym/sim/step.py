"""The physics step: 14 degrees of freedom, advanced by semi-implicit Euler.

Each force acts through the same levers that give its velocity, so tires, dampers and brakes can
only take energy out. docs/physics.md has the equations.
"""

from vehgym.physics import brake, tire
from vehgym.physics.body import drag, turn_frame
from vehgym.physics.common import clamp, rotate
from vehgym.physics.compiler import law
from vehgym.physics.suspension import corner_height, spring_damper, tire_load
from vehgym.physics.wheel import spin
from vehgym.sim.car import VALVE_SLOTS
from vehgym.sim.layout import Record, Tile, axle_of, each_wheel, side_of
from vehgym.sim.tires import tire_forces


@law
def advance(car: Tile, lane: int, model: Record, substep: int) -> None:
    modulate_brakes(car, lane, model, substep)
    load_tires(car, lane, model)
    spin_wheels(car, lane, model)
    move_body(car, lane, model)


@each_wheel
def modulate_brakes(wheel: int, car: Tile, lane: int, model: Record, substep: int) -> None:
    switched = clamp(substep + 1.0 - car.valve_switch[lane], 0.0, 1.0)
    earlier, later = car.earlier_rate[wheel, lane], car.valve_queue[wheel * VALVE_SLOTS, lane]
    rate = earlier + switched * (later - earlier)
    line = brake.modulate(car.line_pressure[wheel, lane], rate, car.supply[wheel, lane], model.dt)
    car.line_pressure[wheel, lane] = line
    car.pressure[wheel, lane] += model.line_lag_share * (line - car.pressure[wheel, lane])


@law
def travel_rate(wheel: int, car: Tile, lane: int, model: Record) -> float:
    axle = axle_of(wheel)
    x, y = car.spring_x[axle, lane], side_of(wheel) * model.half_track[axle]
    body = corner_height(car.heave_rate[lane], car.roll_rate[lane], car.pitch_rate[lane], x, y)
    return car.hop_rate[wheel, lane] - body


@law
def travel(wheel: int, car: Tile, lane: int, model: Record) -> float:
    axle = axle_of(wheel)
    x, y = car.spring_x[axle, lane], side_of(wheel) * model.half_track[axle]
    return car.hop[wheel, lane] - corner_height(
        car.heave[lane], car.roll[lane], car.pitch[lane], x, y
    )


@law
def patch_velocity(wheel: int, car: Tile, lane: int, model: Record) -> tuple[float, float]:
    """Velocity of the contact patch, along the wheel and to its left."""
    axle, side = axle_of(wheel), side_of(wheel)
    rate, yaw_rate, height = (
        travel_rate(wheel, car, lane, model),
        car.yaw_rate[lane],
        car.height[lane],
    )
    vx = car.vx[lane] - height * car.pitch_rate[lane] - side * (yaw_rate * model.half_track[axle])
    vy = car.vy[lane] + height * car.roll_rate[lane] + yaw_rate * car.axle_x[axle, lane]
    vx += car.link_x[axle, lane] * rate
    vy += side * (model.link_y[axle] * rate)
    if axle == 0:
        return rotate(vx, vy, -car.steer_sine[wheel, lane], car.steer_cosine[wheel, lane])
    return vx, vy


@each_wheel
def load_tires(wheel: int, car: Tile, lane: int, model: Record) -> None:
    load = tire_load(
        car.static_load[axle_of(wheel), lane],
        car.road_height[wheel, lane] - car.hop[wheel, lane],
        car.road_rate[wheel, lane] - car.hop_rate[wheel, lane],
        model.tire.vertical_stiffness,
        model.tire.vertical_damping,
    )
    vx, slide_y = patch_velocity(wheel, car, lane, model)
    slide_x = car.wheel_speed[wheel, lane] * model.tire.radius - vx

    rate = model.relaxation_rate
    keep = 1.0 / (1.0 + abs(vx) * rate)
    stick = car.stick_slip[lane] * car.friction[wheel, lane]
    slip = tire.relax(car.tread_slip[wheel, lane], slide_x, rate, keep, stick)
    tan_alpha = tire.relax(car.lateral_slip[wheel, lane], slide_y, rate, keep, stick)
    car.tread_slip[wheel, lane], car.lateral_slip[wheel, lane] = slip, tan_alpha

    damping = car.tread_damping[lane] * tire.low_speed_share(abs(vx))
    slip += damping * slide_x
    tan_alpha += damping * slide_y
    fx, fy = tire_forces(model, wheel, car, lane, (slip, tan_alpha), load, vx)

    car.fx[wheel, lane], car.fy[wheel, lane], car.fz[wheel, lane] = fx, fy, load
    car.fx_sum[wheel, lane] += fx
    car.fz_sum[wheel, lane] += load


@each_wheel
def spin_wheels(wheel: int, car: Tile, lane: int, model: Record) -> None:
    axle = axle_of(wheel)
    torque = car.drive_torque[wheel, lane] - car.fx[wheel, lane] * model.tire.radius
    friction = car.pressure[wheel, lane] * car.brake_gain[axle, lane]
    friction += car.fz[wheel, lane] * model.rolling_lever
    car.wheel_speed[wheel, lane] = spin(
        car.wheel_speed[wheel, lane], torque, friction, model.dt_per_wheel_inertia[axle]
    )


@law
def corner_forces(wheel: int, car: Tile, lane: int, model: Record) -> tuple[float, float, float]:
    """What one corner does to the body: forward, to the left and up, beyond the static load."""
    axle = axle_of(wheel)
    fx, fy = car.fx[wheel, lane], car.fy[wheel, lane]
    if axle == 0:
        fx, fy = rotate(fx, fy, car.steer_sine[wheel, lane], car.steer_cosine[wheel, lane])
    fx -= car.fz[wheel, lane] * car.road_rate[wheel, lane] * car.slope_per_rate[lane]
    own, opposite = travel(wheel, car, lane, model), travel(wheel ^ 1, car, lane, model)
    rate = travel_rate(wheel, car, lane, model)
    lift = spring_damper(own, rate, model.spring[axle], model.damper[axle])
    lift += model.anti_roll_rate[axle] * (own - opposite)
    lift -= car.link_x[axle, lane] * fx + side_of(wheel) * (model.link_y[axle] * fy)
    return fx, fy, lift


@law
def move_axle(axle: int, car: Tile, lane: int, model: Record) -> tuple[float, ...]:
    """Move both wheels up or down. Returns the axle's forces and its roll and yaw moments."""
    left_x, left_y, left_z = corner_forces(2 * axle, car, lane, model)
    right_x, right_y, right_z = corner_forces(2 * axle + 1, car, lane, model)
    hop_wheel(2 * axle, car, lane, model, left_z)
    hop_wheel(2 * axle + 1, car, lane, model, right_z)
    fy, half_track = left_y + right_y, model.half_track[axle]
    roll = half_track * (left_z - right_z)
    yaw = car.axle_x[axle, lane] * fy - half_track * (left_x - right_x)
    return left_x + right_x, fy, left_z + right_z, roll, yaw


@law
def hop_wheel(wheel: int, car: Tile, lane: int, model: Record, lift: float) -> None:
    axle = axle_of(wheel)
    force = car.fz[wheel, lane] - car.static_load[axle, lane] - lift
    car.hop_rate[wheel, lane] += force * model.dt_per_unsprung_mass[axle]
    car.hop[wheel, lane] += car.hop_rate[wheel, lane] * model.dt
    car.road_height[wheel, lane] += car.road_rate[wheel, lane] * model.dt


@law
def move_body(car: Tile, lane: int, model: Record) -> None:
    dt, height = model.dt, car.height[lane]
    front_x, front_y, front_z, front_roll, front_yaw = move_axle(0, car, lane, model)
    rear_x, rear_y, rear_z, rear_roll, rear_yaw = move_axle(1, car, lane, model)
    fx, fy = front_x + rear_x, front_y + rear_y
    roll = front_roll + rear_roll + height * fy + car.roll_toppling[lane] * car.roll[lane]
    pitch = car.pitch_toppling[lane] * car.pitch[lane] - height * fx
    pitch -= car.spring_x[0, lane] * front_z + car.spring_x[1, lane] * rear_z

    car.heave_rate[lane] += dt * car.per_sprung_mass[lane] * (front_z + rear_z)
    car.roll_rate[lane] += dt * car.per_roll_inertia[lane] * roll
    car.pitch_rate[lane] += dt * car.per_pitch_inertia[lane] * pitch
    car.yaw_rate[lane] += dt * car.per_yaw_inertia[lane] * (front_yaw + rear_yaw)
    car.heave[lane] += dt * car.heave_rate[lane]
    car.roll[lane] += dt * car.roll_rate[lane]
    car.pitch[lane] += dt * car.pitch_rate[lane]

    vx, vy = car.vx[lane], car.vy[lane]
    fx += drag(vx, car.speed[lane], model.half_density_area)
    fy += drag(vy, car.speed[lane], model.half_density_area)
    car.ax[lane] = fx * car.per_mass[lane] + car.gravity_x[lane]
    car.ay[lane] = fy * car.per_mass[lane] + car.gravity_y[lane]
    car.vx[lane], car.vy[lane] = turn_frame(
        vx + dt * car.ax[lane], vy + dt * car.ay[lane], dt * car.yaw_rate[lane]
    )
