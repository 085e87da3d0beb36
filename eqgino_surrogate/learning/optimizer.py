"""Muon for the hidden layers' matrices, and AdamW for the rest. Torch's own Muon takes no stacks of matrices."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ..network import EqGINO

MOMENTUM = 0.95
QUINTIC = 3.4445, -4.775, 2.0315  # five rounds of it bring every singular value near 1 (Jordan et al. 2024)


class Optimizer(torch.optim.AdamW):
    """A matrix moves equally in every direction that its momentum spans, by as much as AdamW would move it."""

    def __init__(self, network: EqGINO, learning_rate: float, weight_decay: float) -> None:
        super().__init__(
            network.parameters(), learning_rate, (0.9, 0.99), weight_decay=weight_decay, fused=True
        )
        self.alike: dict[torch.Size, list[Tensor]] = defaultdict(list)
        for name, weight in network.named_parameters():
            if name.startswith(("lift", "fno", "head")) and name.endswith("weight"):
                self.alike[weight.shape].append(weight)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Lightning's closure works out the gradients."""
        loss = closure() if closure else None
        rate, decay = (self.param_groups[0][key] for key in ("lr", "weight_decay"))
        with torch.no_grad():
            for shape, weights in self.alike.items():
                moves = _orthogonal(torch.stack(list(map(self._ahead, weights))))
                for weight, move in zip(weights, moves, strict=True):
                    weight.mul_(1 - rate * decay).sub_(move, alpha=0.2 * rate * max(shape[-2:]) ** 0.5)
        super().step()
        return loss

    def _ahead(self, weight: Tensor) -> Tensor:
        """Nesterov's momentum. It takes the gradient away, so that AdamW passes the weight by."""
        state, gradient, weight.grad = self.state[weight], weight.grad, None
        assert gradient is not None
        if not state:
            state.update(step=torch.zeros(()), exp_avg=torch.zeros_like(weight))
        return gradient.lerp(state["exp_avg"].lerp_(gradient, 1 - MOMENTUM), MOMENTUM)


def _orthogonal(matrices: Tensor) -> Tensor:
    if matrices.shape[-2] > matrices.shape[-1]:
        return _orthogonal(matrices.mT).mT
    x, (a, b, c) = matrices.flatten(0, -3), QUINTIC
    x = x / x.norm(dim=(1, 2), keepdim=True).clamp_min(1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.view(matrices.shape)
