"""The one compiled call behind every environment: act, advance, reward, reset and observe."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from vehgym.physics.common import clamp
from vehgym.physics.compiler import kernel, law, routine
from vehgym.sim.layout import LANES, TICK, Record, Tile
from vehgym.sim.random import uniform, word_at
from vehgym.tasks.task import OBSERVATION_LIMIT

MAX_ENTRIES = 128
MAX_ACTIONS = 8
BAD_ACTION = -1

# What Python and the kernel tell each other about one environment.
STATUS = np.dtype(
    [
        ("seed", "u8"),
        ("episodes", "u8"),  # started since the seed was set
        ("reward", "f8"),
        ("terminated", "?"),
        ("truncated", "?"),
        ("restart", "?"),  # start a new episode in the next call, in place of a step
        ("given", "?"),  # that episode keeps its lane's conditions, and draws only the NaN ones
    ],
    align=True,
)


@cache
def build_kernel(begin: Callable[..., None], tick: Callable[..., None]) -> Any:
    def run(
        tiles: Any,
        all_rows: np.ndarray,
        setups: Any,
        knots: Any,
        status: Any,
        actions: np.ndarray,
        observations: np.ndarray,
        trace: np.ndarray,
        first_tile: int,
        end_tile: int,
    ) -> int:
        """Step these tiles, or with no actions only restart. Returns how many episodes ended."""
        setup, stepping, ended = setups[0], len(actions) > 0, 0
        if not _are_valid(actions, setup):
            return BAD_ACTION
        for index in range(first_tile, end_tile):
            tile, rows, first = tiles[index], all_rows[index], index * LANES
            lanes = min(LANES, len(status) - first)
            if stepping:
                _take_actions(tile, rows, lanes, setup, actions[first:])
                for count in range(setup.ticks_per_decision):
                    tick(tile, lanes, setup.own, knots)
                    _weigh_costs(tile, rows, lanes, setup)
                    _trace(rows, 0, lanes, setup, trace[first:], count)
                ended += _close_step(tile, lanes, setup, status[first:])
                _observe(rows, 0, lanes, setup, observations[first:])
            for lane in range(lanes):
                if status[first + lane].restart:
                    key = _draw_episode(tile, rows, lane, setup, status[first + lane])
                    case = setup.cases.own[int(tile.episode.case[lane])]
                    begin(tile, lane, setup.own, case, knots, key)
                    _trace(rows, lane, lane + 1, setup, trace[first:], 0)
                    _observe(rows, lane, lane + 1, setup, observations[first:])
        return ended

    return kernel(run)


@kernel
def observe_all(all_rows: np.ndarray, setups: Any, observations: np.ndarray) -> None:
    for index, rows in enumerate(all_rows):
        first = index * LANES
        _observe(rows, 0, min(LANES, len(observations) - first), setups[0], observations[first:])


@law
def _are_valid(actions: np.ndarray, setup: Record) -> bool:
    valid = True
    if setup.discrete:
        for env in range(len(actions)):
            for entry in range(actions.shape[1]):
                value = actions[env, entry]
                valid &= (value >= 0) & (value < setup.levels[entry]) & (value == np.floor(value))
    else:
        for entry in range(actions.size):
            valid &= abs(actions.flat[entry]) < np.inf
    return valid


@law
def _take_actions(
    tile: Tile, rows: np.ndarray, lanes: int, setup: Record, actions: np.ndarray
) -> None:
    high = np.inf if setup.discrete else 1.0
    for entry in range(actions.shape[1]):
        row, offset = setup.action_rows[entry], setup.offsets[entry]
        for lane in range(lanes):
            rows[row, lane] = clamp(np.float64(actions[lane, entry]), -1.0, high) + offset
    for lane in range(lanes):
        tile.episode.reward[lane] = 0.0


@law
def _weigh_costs(tile: Tile, rows: np.ndarray, lanes: int, setup: Record) -> None:
    for term, weight in enumerate(setup.weights):
        cost, paid, total = setup.cost_rows[term], setup.reward_rows[term], setup.total_rows[term]
        for lane in range(lanes):
            reward = -weight * rows[cost, lane]
            rows[paid, lane] = reward
            rows[total, lane] += reward
            tile.episode.reward[lane] += reward
    for lane in range(lanes):
        tile.episode.ticks[lane] += 1.0


@law
def _close_step(tile: Tile, lanes: int, setup: Record, status: Any) -> int:
    episode, ended = tile.episode, 0
    for lane in range(lanes):
        episode.steps[lane] += 1.0
        episode.score[lane] += episode.reward[lane]
        late = (episode.ticks[lane] + 0.5) * TICK > tile.conditions.time_limit[lane]
        env = status[lane]
        env.reward = episode.reward[lane]
        env.terminated = episode.ended[lane] > 0.0
        env.truncated = late | (episode.steps[lane] >= setup.max_steps)
        ended += (env.terminated | env.truncated) & (not env.restart)
    return ended


@routine
def _draw_episode(tile: Tile, rows: np.ndarray, lane: int, setup: Record, env: Record) -> Any:
    """Wipe the lane, draw its case and conditions, and return the key for its other draws."""
    key = word_at(word_at(env.seed, 0), env.episodes)
    env.episodes += np.uint64(1)
    env.reward, env.terminated, env.truncated, env.restart = 0.0, False, False, False
    for row in range(setup.condition_rows[0]):  # the conditions come last
        rows[row, lane] = 0.0
    cases, case, pick = setup.cases, 0, uniform(word_at(key, 0))
    while pick >= cases.threshold[case]:
        case += 1
    tile.episode.case[lane] = case
    for index, row in enumerate(setup.condition_rows):
        low, high = cases.low[case, index], cases.high[case, index]
        if not env.given or np.isnan(rows[row, lane]):
            rows[row, lane] = low + (high - low) * uniform(word_at(key, 2 + index))
    env.given = False
    return word_at(key, 1)


@routine
def _observe(rows: np.ndarray, start: int, end: int, setup: Record, out: np.ndarray) -> None:
    for entry in range(out.shape[1]):
        row, scale = setup.observation_rows[entry], setup.per_scale[entry]
        for lane in range(np.uint64(start), np.uint64(end)):
            out[lane, entry] = clamp(rows[row, lane] * scale, -OBSERVATION_LIMIT, OBSERVATION_LIMIT)


@law
def _trace(
    rows: np.ndarray, start: int, end: int, setup: Record, out: np.ndarray, tick: int
) -> None:
    for lane in range(start, min(end, len(out))):
        for column, row in enumerate(setup.channel_rows):
            out[lane, tick, column] = rows[row, lane]
