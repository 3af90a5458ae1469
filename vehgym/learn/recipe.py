"""Training recipes: the hyperparameters of one algorithm on one task."""

from typing import Literal

from pydantic import Field

from vehgym.params.files import AGENTS, Params, locate, read_toml, unknown, validate
from vehgym.storage import PathLike
from vehgym.tasks.task import Task

ALGORITHMS = ("ppo",)


class Recipe(Params):
    algo: Literal["ppo"]
    steps: int = Field(gt=0, description="the budget, where none is given")
    n_envs: int = Field(gt=0)
    n_steps: int = Field(gt=1)
    batch_size: int = Field(gt=1)
    n_epochs: int = Field(gt=0)
    learning_rate: float = Field(gt=0.0, description="at most; it follows `divergence`")
    divergence: float = Field(gt=0.0, description="KL per update; falls to zero over the budget")
    gamma: float = Field(gt=0.0, lt=1.0)
    final_gamma: float = Field(gt=0.0, lt=1.0, description="the horizon grows to this")
    gae_lambda: float = Field(ge=0.0, le=1.0)
    clip_range: float = Field(gt=0.0)
    ent_coef: float = Field(ge=0.0)
    log_std_init: float = Field(0.0, description="for continuous actions")
    final_log_std: float = Field(0.0, description="a ceiling on the noise falls to this")
    informed_critic: bool = Field(description="the critic, and it alone, sees the true state")
    symmetric: bool = Field(description="left and right are treated alike")
    activation: Literal["tanh", "relu"]
    torch_threads: int = Field(gt=0, description="small networks gain little from more than one")
    layers: list[int] = Field(min_length=1)


def load_recipe(task: Task, algo: str, source: PathLike | None = None) -> Recipe:
    """The shipped recipe, with whatever the file at `source` changes."""
    if algo not in ALGORITHMS:
        raise unknown("algo", algo, ALGORITHMS)
    path = AGENTS / task.name / f"{algo}.toml"
    data = read_toml(path)
    if source is not None:
        path = locate("recipe", source, AGENTS / task.name)
        data |= read_toml(path)
    return validate(Recipe, data, path)
