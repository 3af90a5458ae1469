"""What kind of place a scene is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Setting:
    scale: float = 30.0  # canvas units per meter, before any zoom
    stops: bool = False  # mark where each car came to rest
    open_ground: bool = False  # a proving ground with a grid, in place of a straight road
    traffic: bool = False  # the cars keep pace, so each gets a lane; their tires are not shown
    chase: bool = False  # the camera turns with the car, unless the user says otherwise
