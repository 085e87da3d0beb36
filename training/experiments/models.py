"""EqGINO and its peers behind one call: the main field of a sample whose axes are turned."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from eqgino_surrogate.learning.sample import Sample
from eqgino_surrogate.network import Config, EqGINO


class Model(nn.Module):
    """EqGINO for a `Config`; neuraloperator's GINO or PhysicsNeMo's Transolver by name, sized for a CPU."""

    def __init__(self, kind: Config | str, samples: list[Sample]) -> None:
        super().__init__()
        first, features = samples[0], torch.cat([sample.queries.features[:64] for sample in samples])
        self.kind, self.mean, self.scale = kind, features.mean(0), features.std(0).clamp_min(0.05)
        ((self.field, truth),) = first.targets.items()
        inputs, outputs = features.shape[1], truth.shape[2]
        self.network: Any
        if isinstance(kind, Config):
            self.network = EqGINO(kind, inputs, sum(first.queries.sizes))
            self.network.feature_mean, self.network.feature_scale = self.mean, self.scale
        elif kind == "GINO":
            from neuralop.models import GINO

            sizes = {
                "fno_n_modes": (12, 12, 12),
                "fno_hidden_channels": 32,
                "in_gno_radius": 0.17,
                "out_gno_radius": 0.17,
            }
            layers = {
                "in_gno_channel_mlp_hidden_layers": [64, 64],
                "out_gno_channel_mlp_hidden_layers": [64, 64],
            }
            plain = {"gno_use_open3d": False, "gno_use_torch_scatter": False, "fno_in_channels": inputs + 9}
            self.network = GINO(inputs + 9, outputs, **sizes, **layers, **plain)
            self.grid = torch.cartesian_prod(*[torch.linspace(-1, 1, 16)] * 3).view(1, 16, 16, 16, 3)
        else:
            from physicsnemo.models.transolver import Transolver

            self.network = Transolver(inputs + 6, outputs, 3, n_hidden=128, mlp_ratio=2, use_te=False)

    def forward(self, sample: Sample, turn: Tensor) -> Tensor:
        """`(n, 1, components)` in the sample's own axes."""
        queries = sample.queries
        points = queries.points @ turn
        if isinstance(self.kind, Config):
            turned = replace(sample, points=sample.points @ turn, queries=replace(queries, points=points))
            return turned.predict(self.network)[self.field]
        # The peers get the paper's invariant features, and the coordinates that they are built for.
        vectors = sample.normals @ turn, (sample.direction @ turn).expand_as(points)
        features = torch.cat([(queries.features - self.mean) / self.scale, *vectors], 1)[None]
        if self.kind == "GINO":
            values = self.network(points[None], self.grid, points, torch.cat([features, points[None]], 2))[0]
        else:
            values = self.network(features, points[None])[0]
        size = queries.bases[self.field][0, 0].norm()
        return size * (values @ turn.T if values.shape[1] == 3 else values)[:, None]
