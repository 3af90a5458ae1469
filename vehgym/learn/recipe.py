"""Training recipes: the hyperparameters of one algorithm on one task."""

from typing import Literal

from pydantic import Field, PositiveInt

from vehgym.params.files import Params, locate, merge, read_toml, unknown, validate
from vehgym.storage import PathLike
from vehgym.tasks.task import Task

_EVOLUTION_COST = 0.15  # of a step, over that of one of PPO's


class Recipe(Params):
    algo: str
    action: str | None = Field(None, description="the kind of action, where none is given")
    steps: int = Field(gt=0, description="the budget, where none is given")
    n_envs: int = Field(gt=0, le=1 << 16, description="that run at once")
    batch_size: int = Field(gt=1)
    learning_rate: float = Field(gt=0.0, description="at most; it falls over the budget")
    gamma: float = Field(gt=0.0, lt=1.0)
    activation: Literal["tanh", "relu"] = Field(description="`tanh` or `relu`")
    layers: list[PositiveInt] = Field(min_length=1, description="widths of the hidden layers")
    threads: int = Field(1, gt=0, le=256, description="for the envs and for torch")
    checkpoints: int = Field(20, gt=0, description="over the budget; each is validated")
    validation_episodes: int = Field(gt=0, description="at each checkpoint")
    reward: dict[str, float] = Field({}, description="other weights, for training alone")

    def by_time(self) -> "Recipe":
        """With its phases as shares of a time budget."""
        return self


class Evolution(Params):
    share: float = Field(gt=0.0, lt=1.0, description="of the steps, at their end")
    pairs: int = Field(1024, gt=0, le=1 << 15, description="of envs that run at once")
    batch: int = Field(256, gt=1, description="finished pairs per update")
    other_vehicles: list[str] = Field([], description="that share half of the pairs")
    spread: float = Field(gt=0.0, description="by which each layer's change moves the action")
    ridge: float = Field(
        0.003, gt=0.0, description="share added to each input's variance; more spares rare states"
    )
    rate: float = Field(gt=0.0, description="it falls to zero")
    momentum: float = Field(0.5, ge=0.0, lt=1.0, description="of the updates")
    evenness: float = Field(ge=0.0, le=1.0, description="1 counts gains relative to the score")
    floor: float = Field(2.0, gt=0.0, description="added to the size of a pair's scores")


class PpoRecipe(Recipe):
    n_steps: int = Field(
        gt=1, description="PPO: per env and rollout; SAC, DQN: rewards in a target"
    )
    n_epochs: int = Field(gt=0)
    divergence: float = Field(gt=0.0, description="KL per update, which sets the actor's rate")
    final_gamma: float = Field(gt=0.0, lt=1.0, description="the horizon grows to this")
    gae_lambda: float = Field(ge=0.0, le=1.0)
    clip_range: float = Field(gt=0.0)
    ent_coef: float = Field(ge=0.0)
    log_std_init: float = Field(0.0, description="for continuous actions")
    final_log_std: float = Field(0.0, description="a ceiling on the noise falls to this")
    informed_critic: bool = Field(description="the critic, and it alone, sees the true state")
    symmetric: bool = Field(description="left and right are treated alike")
    teacher: str | None = Field(None, description="a baseline that the actor first imitates")
    imitation: float = Field(0.0, ge=0.0, le=0.9, description="share of the steps for that")
    warm_up: float = Field(0.0, ge=0.0, le=0.5, description="share in which only the critic learns")
    evolution: Evolution | None = None

    def by_time(self) -> "PpoRecipe":
        if self.evolution is None:
            return self
        cost = self.evolution.share * _EVOLUTION_COST
        total = 1.0 - self.evolution.share + cost
        evolution = self.evolution.model_copy(update={"share": cost / total})
        shares = {"imitation": self.imitation / total, "warm_up": self.warm_up / total}
        return self.model_copy(update={"evolution": evolution, **shares})


class ReplayRecipe(Recipe):
    """For SAC and DQN."""

    buffer_size: int = Field(gt=0, le=10**8)
    learning_starts: int = Field(ge=0)
    gradient_steps: int = Field(gt=0, description="after each step of all the envs")
    n_steps: int = Field(gt=0, description="rewards that a target adds up")
    tau: float = Field(gt=0.0, le=1.0)
    reward_scale: float = Field(gt=0.0, description="factor on the reward, for SAC and DQN")


class SacRecipe(ReplayRecipe):
    entropy_init: float = Field(gt=0.0, description="the first weight of the entropy")
    target_entropy: float = Field(description="per entry of the action")


class DqnRecipe(ReplayRecipe):
    exploration: float = Field(gt=0.0, le=1.0, description="share of the budget over which ε falls")
    final_epsilon: float = Field(ge=0.0, le=1.0, description="to which it falls")


RECIPES: dict[str, type[Recipe]] = {"ppo": PpoRecipe, "sac": SacRecipe, "dqn": DqnRecipe}


def load_recipe(task: Task, algo: str | None, source: PathLike | None = None) -> Recipe:
    """The task's recipe for `algo`, with whatever the recipe named by `source` changes."""
    path = None if source is None else locate("recipe", source, task.agents)
    changes = {} if path is None else read_toml(path)
    algo = algo or changes.get("algo", "ppo")
    if not isinstance(algo, str) or algo not in RECIPES:
        raise unknown("algo", algo, RECIPES)
    if changes.get("algo", algo) != algo:
        raise ValueError(f"{path} is a recipe for {changes['algo']}, not for {algo}")
    base = task.agents / f"{algo}.toml"
    if not base.exists() and path is None:
        needs = {"sac": ": it needs continuous actions", "dqn": ": it needs discrete actions"}
        raise ValueError(f"the task {task.name} has no recipe for {algo}{needs.get(algo, '')}")
    data = read_toml(base) if base.exists() else {}
    return validate(RECIPES[algo], merge(data, changes), path or base)
