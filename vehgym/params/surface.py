"""Road surfaces."""

from pathlib import Path

from vehgym.params.assets import quantity, read_asset
from vehgym.params.files import Params, validate
from vehgym.storage import PathLike


class Surface(Params):
    name: str
    friction: float = quantity("", "friction coefficient before any sliding, μ0", 0.01, 2.5)
    falloff: float = quantity("", "share of friction lost at full slip, k", 0.0, 0.65)
    wetness_loss: float = quantity("", "share of friction lost per step of wetness", 0.0, 0.09)


def load_surface(source: PathLike | Surface, beside: Path | None = None) -> Surface:
    """A shipped surface by name, or a TOML file."""
    if isinstance(source, Surface):
        return source
    data, path = read_asset("surface", source, beside)
    return validate(Surface, {**data, "name": path.stem}, path)
