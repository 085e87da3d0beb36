"""The network alone, beside neuraloperator's GINO. It needs no VTK, so it runs on a bare GPU host."""

from dataclasses import replace
from functools import cache
from importlib.util import find_spec

import torch
from torch import Tensor

from eqgino_surrogate.learning.device import BLOCKS, pick_device
from eqgino_surrogate.learning.model import load_model
from eqgino_surrogate.network import PRESETS, EqGINO

from .timing import seconds, show

DEVICE = pick_device()
FEATURES = 3


def surface(count: int) -> Tensor:
    """Points on an ellipsoid of a car's proportions."""
    return torch.nn.functional.normalize(torch.randn(count, 3, device=DEVICE)) * torch.tensor(
        [1, 0.4, 0.3], device=DEVICE
    )


@cache
def gino(training: bool) -> float | None:
    """Seconds for GINO (K=32, 64 channels, radius 0.1) to pass over 3,600 points, or to take a step."""
    if not find_spec("neuralop"):
        return None
    from neuralop.models import GINO

    sizes = {
        "fno_n_modes": (32, 32, 32),
        "fno_hidden_channels": 64,
        "in_gno_radius": 0.1,
        "out_gno_radius": 0.1,
    }
    model = GINO(FEATURES, 1, gno_use_open3d=False, gno_use_torch_scatter=False, **sizes).to(DEVICE)
    line, optimizer = torch.linspace(-1, 1, 32, device=DEVICE), torch.optim.AdamW(model.parameters())
    grid = torch.cartesian_prod(line, line, line).view(1, 32, 32, 32, 3)

    @torch.set_grad_enabled(training)
    def run(points: Tensor) -> None:
        _finish(model(points[None], grid, points, points[None]), optimizer)

    return seconds(run, map(surface, [3600] * (3 if DEVICE.type == "cuda" or not training else 1)))


def eqgino(preset: str, count: int, training: bool) -> float:
    """The same of EqGINO, or of the bundled `airflow`. The encoder takes a bounded sample, as in `predict`."""
    like = EqGINO(PRESETS[preset], FEATURES, 1) if preset in PRESETS else load_model(preset, DEVICE).network
    network = EqGINO(replace(like.config, levels=False), like.features, like.outputs).to(DEVICE)
    optimizer, features = (
        torch.optim.AdamW(network.parameters(), fused=True),
        torch.randn(count, like.features, device=DEVICE),
    )
    chunk = BLOCKS[DEVICE.type][0]

    @torch.set_grad_enabled(training)
    def run(points: Tensor) -> None:
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=training and DEVICE.type == "cuda"):
            latent = network.encode(points[:3600], features[:3600], points.new_full((3600,), 1e-3))
            parts = zip(points.split(chunk), features.split(chunk), strict=True)
            outputs = torch.cat([network.decode(latent, *part)[0] for part in parts])
        _finish(outputs, optimizer)

    return seconds(run, map(surface, [count] * (6 if DEVICE.type == "cpu" else 30)))


def _finish(output: Tensor, optimizer: torch.optim.Optimizer) -> None:
    loss = output.square().mean()
    if loss.requires_grad:
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    loss.item()  # waits for a GPU


def main() -> None:
    """Forward passes and training steps."""
    print(
        f"On {torch.cuda.get_device_name() if DEVICE.type == 'cuda' else f'{torch.get_num_threads()} CPU threads'}"
    )
    for training, title in ((False, "forward"), (True, "training step")):
        peer = gino(training)
        for preset in ("paper-star", "airflow"):
            show(f"{preset}, {title}, 3,600 points", eqgino(preset, 3600, training), peer, "GINO")
        for count in (70_000, 1_000_000)[: 2 - training]:
            show(f"airflow, {title}, {count:,} points", eqgino("airflow", count, training))


if __name__ == "__main__":
    main()
