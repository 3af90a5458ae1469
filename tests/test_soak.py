import numpy as np
import pytest
from soak_support import edge_conditions, edge_vehicle, soak
from support import TASKS, VEHICLES, vehicle

import vehgym
from vehgym.tasks.scenario import scenario_names

pytestmark = pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)


def test_every_scenario_survives_violent_actions(task):
    rng = np.random.default_rng(0)
    for number, scenario in enumerate(scenario_names(task)):
        options = {"vehicle": VEHICLES[number % 3], "action": list(task.actions)[number % 2]}
        soak(task, 40_000, rng, scenario=scenario, **options)


def test_so_do_the_edges_of_what_is_accepted(task):
    rng = np.random.default_rng(1)
    for number in range(12):
        car = edge_vehicle(task, VEHICLES[number % 3], rng, changes=6)
        soak(task, 16_000, rng, 32, vehicle=car, conditions=edge_conditions(task, rng))


def test_a_car_that_tips_over_ends_its_run(task):
    tall = vehicle("suv", body={"height": 1.3}, tire={"grip": 1.5})
    run = vehgym.simulate(tall, steer=0.2)
    assert run.meta["rolled"] and run["time"][-1] < 2 and 0.349 < run["roll"][-1] < 0.4
    pins = {"abs": {"surface": "dry", "cornering": 0.7}, "esp": {"surface": "dry"}}
    pins["shift"] = {"grade": 1.0, "time_limit": 20}
    controller = "map" if task.name == "shift" else "none"
    results = vehgym.evaluate(task, controller, 16, vehicle=tall, conditions=pins[task.name])
    rolled = results["rolled"] == 1
    assert rolled.any() and (results["reward_rollover"][rolled] <= -800).all()
