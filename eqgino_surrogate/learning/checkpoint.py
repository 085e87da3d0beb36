"""The state of a training run in one safetensors file, so that a kill costs one epoch at most."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from ..errors import InputError
from ..files import atomic

FORMAT_VERSION = 2


@dataclass
class Standing:
    """How far a run has come."""

    run: str  # a digest of its cases and settings
    epochs: int = 0
    seconds: float = 0.0
    progress: float = 0.0  # from 0 to 1, by epochs or by time, whichever is further
    best_error: float | None = None  # on the validation cases


def save_checkpoint(
    path: Path,
    standing: Standing,
    network: torch.nn.Module,
    best: dict[str, Tensor],
    optimizer: torch.optim.Optimizer,
) -> None:
    """Replace the checkpoint whole, or not at all."""
    groups = {"network": network.state_dict(), "best": best, **optimizer.state_dict()["state"]}
    tensors = {
        f"{group}/{name}": value.cpu().clone()
        for group, state in groups.items()
        for name, value in state.items()
    }
    with atomic(path) as scratch:
        save_file(
            tensors,
            scratch,
            {"format_version": str(FORMAT_VERSION), "standing": json.dumps(asdict(standing))},
        )


def load_checkpoint(path: Path) -> tuple[Standing, dict[str, dict[str, Tensor]]]:
    """The standing, and the states `network`, `best` and the optimizer's, by each parameter's number."""
    groups: dict[str, dict[str, Tensor]] = {}
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata()
        if int(header["format_version"]) > FORMAT_VERSION:
            raise InputError(f"{path} needs a newer eqgino-surrogate.")
        for key, value in load_file(path).items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = value.clone()
        return Standing(**json.loads(header["standing"])), groups
    except (SafetensorError, KeyError, TypeError) as error:
        raise InputError(f"The checkpoint {path} is damaged. Delete it to train from the start.") from error


def unfinished_format_1(folder: Path) -> Path | None:
    """The newest checkpoint of format 1 that stopped partway. Its name is a digest that no longer matches."""
    for path in sorted(folder.glob("checkpoint-*.safetensors"), key=lambda path: -path.stat().st_mtime):
        with suppress(SafetensorError), safe_open(path, "pt") as file:
            header = file.metadata()
            if header["format_version"] == "1" and json.loads(header["standing"])["progress"] < 1:
                return path
    return None
