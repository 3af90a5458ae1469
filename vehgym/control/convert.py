"""From a Stable-Baselines3 model, live or saved, to a policy that runs without torch."""

import io
import json
import re
import zipfile
from collections.abc import Mapping
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from vehgym.control.interface import Context
from vehgym.control.policy import Manifest, Policy
from vehgym.storage import PathLike
from vehgym.tasks.options import resolve
from vehgym.tasks.task import Task

MAX_MODEL_BYTES = 1 << 28
# The names of each family's actor layers, its default activation, and what follows its last layer.
_ACTORS = (
    (r"mlp_extractor\.policy_net\.\d+|action_net", "tanh", "plain"),  # PPO, A2C
    (r"actor\.latent_pi\.\d+|actor\.mu(\.\d+)?", "relu", "tanh"),  # SAC, TD3, DDPG
    (r"q_net\.q_net\.\d+", "relu", "joint"),  # DQN
)
_NORMALIZED = (
    "was trained behind VecNormalize, whose statistics a policy cannot hold; vehgym's observations"
    " are already scaled, so train with norm_obs=False, and convert the live model"
)


def convert(model: Any, task: str | Task, **options: Any) -> Policy:
    """`model` is an SB3 model with an MlpPolicy, or its .zip file, which is not unpickled.

    Give the options of `gym.make` that it was trained with.
    """
    return convert_for(model, Context.of(resolve(task, **options), 1))


def is_sb3_model(source: Any) -> bool:
    if isinstance(source, str | Path):
        return Path(source).suffix.lower() == ".zip"
    return hasattr(source, "policy") and hasattr(source, "get_vec_normalize_env")


def convert_for(model: Any, context: Context) -> Policy:
    if isinstance(model, str | Path):
        weights, settings = _read_zip(model)
    else:
        if getattr(model.get_vec_normalize_env(), "norm_obs", False):
            raise ValueError(f"the model {_NORMALIZED}")
        weights, settings = model.policy.state_dict(), model.policy_kwargs
    if settings.get("use_sde") or "features_extractor_class" in settings:
        raise ValueError("only a plain MlpPolicy converts: no gSDE, and no features extractor")
    named = str(settings.get("activation_fn", "")).rstrip("'>").rpartition(".")[2]
    if named not in ("", "Tanh", "ReLU"):
        raise ValueError(f"the model's activation is {named}; only Tanh and ReLU convert")
    return policy_from_weights(weights, named.lower(), context, {"converted": True})


def policy_from_weights(
    weights: Mapping[str, Any],
    activation: str,
    context: Context,
    training: dict[str, Any],
    inputs: list[str] | None = None,
) -> Policy:
    """The deterministic actor. `inputs` names the model's observations, if it ignores some."""
    for pattern, usual, output in _ACTORS:  # noqa: B007
        if names := [key[:-7] for key in weights if re.fullmatch(rf"({pattern})\.weight", key)]:
            break
    else:
        raise ValueError("the model is not an MlpPolicy of PPO, A2C, SAC, TD3, DDPG or DQN")
    layers = [(_array(weights, f"{n}.weight", 2).T, _array(weights, f"{n}.bias", 1)) for n in names]
    inputs, levels = inputs or context.observation_names, context.action_levels
    outputs = (
        (prod(levels) if output == "joint" else sum(levels)) if levels else context.action_count
    )
    found = len(layers[0][0]), len(layers[-1][1])
    if found != (len(inputs), outputs) or output == ("tanh" if levels else "joint"):
        raise ValueError(
            f"the model has {found[0]} inputs and {found[1]} outputs, and {context.env_id} with"
            f" these options needs {len(inputs)} and {outputs}; set `observation`, `history` and"
            " `action` as they were in its training"
        )
    layers[0] = layers[0][0][list(map(inputs.index, context.observation_names))], layers[0][1]
    manifest = Manifest.model_validate(
        {
            "env_id": context.env_id,
            "observation_names": context.observation_names,
            "observation_scales": context.observation_scales.tolist(),
            "action": context.action,
            "action_levels": list(levels),
            "period": context.period,
            "activation": activation or usual,
            "output": output,
            "training": training,
        }
    )
    return Policy(manifest, tuple((np.ascontiguousarray(w), b) for w, b in layers))


def _array(weights: Mapping[str, Any], name: str, dimensions: int) -> np.ndarray:
    if getattr(weights.get(name), "ndim", None) != dimensions:
        raise ValueError(f"the model's {name} is missing or misshapen")
    return weights[name].detach().cpu().float().numpy().copy()


def _read_zip(path: PathLike) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
    import torch

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(archive.getinfo(n).file_size for n in ("data", "policy.pth")) > MAX_MODEL_BYTES:
                raise ValueError(f"it is larger than {MAX_MODEL_BYTES >> 20} MiB")
            data = json.loads(archive.read("data"))
            tensors = io.BytesIO(archive.read("policy.pth"))
            weights = dict(torch.load(tensors, map_location="cpu", weights_only=True))
            settings = dict(data.get("policy_kwargs", {}))
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror or error}") from error
    except Exception as error:  # torch has no one exception for a damaged file
        cause = str(error).partition("\n")[0][:120]
        raise ValueError(
            f"{path} is not a Stable-Baselines3 model of plain tensors: {cause}"
        ) from None
    # Off-policy models keep this copy in any case; PPO and A2C only behind VecNormalize.
    if data.get("_last_original_obs") is not None and "buffer_size" not in data:
        raise ValueError(f"{path} {_NORMALIZED}")
    return {str(name): tensor for name, tensor in weights.items()}, settings
