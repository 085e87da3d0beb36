"""The whole network: encoder, Fourier layers and decoder (Eq. 3), then a head at each point."""

import torch
from torch import Tensor, nn

from .config import Config
from .fno import EqFNO
from .gno import EqGNODecoder, EqGNOEncoder
from .grid import Grid


class Linear(nn.Linear):
    """Predicts through oneDNN, which on AMD's processors is twice as quick as the BLAS that torch picks."""

    def forward(self, values: Tensor) -> Tensor:
        """`(..., outputs)` of `(..., inputs)`."""
        plain = values.is_cpu and values.dtype == torch.float32 and values.numel() > 1 << 16
        if plain and not torch.is_grad_enabled() and torch.backends.mkldnn.is_available():
            return super().forward(values.to_mkldnn()).to_dense()
        return super().forward(values)


class EqGINO(nn.Module):
    """Maps invariant features on a surface in the unit ball to invariant outputs at any points.

    Several cases of equal size may be stacked along a first axis.

    >>> network = EqGINO(Config(resolution=8, channels=4, radius=0.4), features=2, outputs=1)
    >>> points, features = torch.rand(50, 3) - 0.5, torch.rand(50, 2)
    >>> latent = network.encode(points, features, torch.full((50,), 0.02))
    >>> network.decode(latent, points, features)[0].shape
    torch.Size([50, 1])
    """

    feature_mean: Tensor
    feature_scale: Tensor
    output_shift: Tensor
    output_scale: Tensor
    usual: Tensor
    whitening: Tensor

    def __init__(self, config: Config, features: int, outputs: int) -> None:
        super().__init__()
        self.config, self.features, self.outputs = config, features, outputs
        self.register_buffer("feature_mean", torch.zeros(features))
        self.register_buffer("feature_scale", torch.ones(features))
        self.register_buffer("output_shift", torch.zeros(outputs))
        self.register_buffer("output_scale", torch.ones(outputs))
        self.register_buffer("usual", torch.zeros(features))
        self.register_buffer("whitening", torch.eye(features))
        grid, channels, width = Grid(config.resolution, config.extent), config.channels, config.head_width
        self.lift = nn.Sequential(
            nn.Linear(features, 2 * channels), nn.GELU(), nn.Linear(2 * channels, channels)
        )
        self.encoder = EqGNOEncoder(channels, grid, config.radius, config.kernel_terms)
        spectrum = config.groups, config.cutoff, config.round_orbits
        self.fno = EqFNO(config.resolution, channels, config.layers, *spectrum, config.streamwise)
        self.decoder = EqGNODecoder(channels, grid, config.radius, config.kernel_terms)
        self.head = nn.Sequential(Linear(channels + features * config.point_head, width), nn.SiLU())
        for _ in range(2 * config.point_head):
            self.head.extend([Linear(width, width), nn.SiLU()])
        self.output = nn.Linear(width, outputs)
        nn.init.normal_(self.output.weight, std=0.1 * width**-0.5)
        nn.init.zeros_(self.output.bias)
        self.doubt = nn.Sequential(Linear(width, 32), nn.SiLU(), nn.Linear(32, 1))
        self.coarse = nn.Parameter(torch.zeros(features)) if config.levels else None

    def marked(self, features: Tensor, coarse: Tensor) -> Tensor:
        """`(..., n, f)` features, with a learned shift for those of the `(...)` cases that were solved coarsely."""
        if self.coarse is None:
            return features
        return torch.addcmul(features, coarse[..., None, None], self.coarse * self.feature_scale)

    def encode(self, points: Tensor, features: Tensor, areas: Tensor) -> Tensor:
        """The `(K, K, K, c)` latent field of `(n, 3)` points with `(n, f)` features and `(n,)` areas."""
        weights = areas / self.config.radius**2  # about one in all, over a plane through a node
        return self.fno(self.encoder(points, self.lift(self._scaled(features)), weights))

    def decode(self, latent: Tensor, points: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """`(n, outputs)` at `(n, 3)` points with `(n, f)` features, and `(n,)` how far off they may be."""
        values = self.decoder(latent, points)
        if self.config.point_head:
            values = torch.cat([values, self._scaled(features)], -1)
        hidden = self.head(values)
        doubt = (self.doubt(hidden.detach())[..., 0].float() - 2).clamp(-7, 3).exp()
        return self.output_shift + self.output_scale * self.output(hidden), doubt

    def portrait(self, features: Tensor, areas: Tensor) -> Tensor:
        """`(f,)` what a whole shape looks like: the mean of its features."""
        return areas @ self._scaled(features) / areas.sum()

    def meet(self, portraits: Tensor) -> None:
        """Take `(k, f)` portraits as the usual shapes."""
        self.usual = portraits.mean(0)
        spread = (portraits - self.usual).T @ (portraits - self.usual) / len(portraits)
        values, vectors = torch.linalg.eigh(spread)
        self.whitening = vectors / (values + 0.02).sqrt()

    def novelty(self, portraits: Tensor) -> Tensor:
        """Mahalanobis's distance of `(..., f)` portraits from the usual shapes."""
        return ((portraits - self.usual) @ self.whitening).norm(dim=-1)

    def _scaled(self, features: Tensor) -> Tensor:
        return (features - self.feature_mean) / self.feature_scale
