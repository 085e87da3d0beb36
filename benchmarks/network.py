"""The network alone, beside neuraloperator's GINO. It needs no VTK, so it runs on a bare GPU host."""

from functools import cache
from importlib.util import find_spec

import torch
from torch import Tensor

from eqgino_surrogate.learning.device import pick_device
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
def gino(training: bool) -> float:
    """Seconds for GINO (K=32, 64 channels, radius 0.1) to pass over 3,600 points, or to take a step."""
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

    return seconds(run, map(surface, [3600] * 3))


def eqgino(preset: str, count: int, training: bool) -> float:
    """The same of EqGINO. The encoder takes a bounded sample, as it does in `predict`."""
    network = EqGINO(PRESETS[preset], FEATURES, 1).to(DEVICE)
    optimizer, chunk = (
        torch.optim.AdamW(network.parameters(), fused=True),
        8192 if DEVICE.type == "cpu" else 1 << 20,
    )

    @torch.set_grad_enabled(training)
    def run(points: Tensor) -> None:
        sample = points[:3600]
        latent = network.encode(sample, sample, sample.new_full((len(sample),), 1e-3))
        _finish(torch.cat([network.decode(latent, part, part)[0] for part in points.split(chunk)]), optimizer)

    return seconds(run, map(surface, [count] * 6))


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
        peer = gino(training) if find_spec("neuralop") else None
        for preset in ("paper-star", "default"):
            show(f"{preset}, {title}, 3,600 points", eqgino(preset, 3600, training), peer, "GINO")
        for count in (70_000, 1_000_000)[: 2 - training]:
            show(f"default, {title}, {count:,} points", eqgino("default", count, training))


if __name__ == "__main__":
    main()
