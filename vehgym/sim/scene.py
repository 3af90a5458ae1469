"""The setting of a run, for its recording."""

from typing import Any

import numpy as np

from vehgym.params.vehicle import Vehicle
from vehgym.sim.layout import LANES


def describe_scene(
    tiles: np.ndarray, index: int, vehicle: Vehicle, surfaces: tuple[str, str]
) -> dict[str, Any]:
    """What a viewer needs besides the channels: the car's shape and the road's."""
    tile, lane = tiles[index // LANES], index % LANES
    road = tile["road"]
    return {
        "vehicle": vehicle.model_dump(),
        "axle_x": tile["car"]["axle_x"][:, lane].tolist(),
        "road": {
            "surfaces": list(surfaces),
            **{
                name: road[name][..., lane].tolist()
                for name in ("friction", "falloff", "patch_x", "patch_y", "curvature")
            },
        },
        "conditions": {
            name: tile["conditions"][name][lane].item() for name in tile["conditions"].dtype.names
        },
    }
