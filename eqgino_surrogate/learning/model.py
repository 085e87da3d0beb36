"""A trained network and its card, in one safetensors file."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from ..errors import InputError
from ..files import PathLike, atomic, existing
from ..network import Config, EqGINO
from .task import Task

FORMAT_VERSION = 2
BUNDLED = Path(__file__).parents[1] / "models"


@dataclass(frozen=True)
class Card:
    """What a model answers, what it learned from, and how well it did."""

    task: Task
    ranges: dict[str, list[float]]  # least and greatest of each dimensionless input
    training: dict[str, Any]
    test: dict[str, Any]  # cases, and for each field Eq. 15
    trust: dict[str, Any]  # the factors of `trust.calibrate`


@dataclass(frozen=True, eq=False)
class Model:
    """A network with its card."""

    network: EqGINO
    card: Card

    def save(self, path: Path) -> None:
        """Write the model whole, or not at all."""
        network = self.network
        tensors = {name: value.detach().cpu().contiguous() for name, value in network.state_dict().items()}
        header = {
            "config": json.dumps(asdict(network.config)),
            "sizes": json.dumps({"features": network.features, "outputs": network.outputs}),
            "card": json.dumps(asdict(self.card), allow_nan=False),
        }
        header |= {"format_version": str(FORMAT_VERSION), "sha256": _digest(header, tensors)}
        with atomic(path) as scratch:
            scratch.write_bytes(save(tensors, header))


def model_path(model: PathLike) -> Path:
    """The file of a bundled model's name, or the file named."""
    bundled = {path.stem: path for path in BUNDLED.glob("*.safetensors")}
    return bundled[model] if isinstance(model, str) and model in bundled else existing(model)


def load_model(model: PathLike, device: torch.device) -> Model:
    """A bundled model by name, or a model file. It is read again only when it has changed."""
    path = model_path(model)
    status = path.stat()
    return _read(path.absolute(), (status.st_mtime_ns, status.st_size, status.st_ino), device)


@lru_cache(4)
def _read(path: Path, _stamp: object, device: torch.device) -> Model:
    damaged = f"{path} is damaged or is not an EqGINO model. Copy or train it again."
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata() or {}
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 - not a dict
        if int(header["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"{path} has format {header['format_version']}, which needs a newer eqgino-surrogate."
            )
        if header["sha256"] != _digest(header, tensors):
            raise InputError(damaged)
        with torch.random.fork_rng(devices=[]):  # loading must not disturb the caller's random numbers
            network = EqGINO(Config(**json.loads(header["config"])), **json.loads(header["sizes"]))
        network.load_state_dict(tensors)
        card = json.loads(header["card"])
        card["task"] = Task.from_json(card["task"])
        return Model(network.to(device).eval().requires_grad_(False), Card(**card))
    except InputError:
        raise
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(damaged) from error


def _digest(header: dict[str, str], tensors: dict[str, Tensor]) -> str:
    """Safetensors notices a file that is cut off, but not one whose bytes have changed."""
    digest = hashlib.sha256("".join(header[key] for key in ("config", "sizes", "card")).encode())
    for name in sorted(tensors):
        digest.update(tensors[name].numpy().tobytes())
    return digest.hexdigest()
