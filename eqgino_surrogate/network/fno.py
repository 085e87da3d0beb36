"""EqFNO: Fourier layers whose weights are shared over orbits of modes (Eq. 6 to 8 and 11).

An orbit holds every change of sign of a mode. So only a weight's real part reaches a real output,
and the convolution is diagonal in products of real sines and cosines, one along each axis.
Three small real matrix products then give exactly what the paper's full complex FFT gives.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu


def fourier_basis(size: int, cutoff: int | None) -> tuple[Tensor, Tensor]:
    """`(m, size)` orthonormal real waves (Hartley's cos + sin), and their `(m,)` wave numbers."""
    waves = (torch.arange(size) + size // 2) % size - size // 2
    if cutoff is not None:
        waves = waves[waves.abs() <= cutoff]
    phase = torch.outer(waves.double(), torch.arange(size).double()) * (2 * torch.pi / size)
    return (phase.cos() + phase.sin()) / size**0.5, waves


def along_axes(x: Tensor, y: Tensor, z: Tensor, field: Tensor) -> Tensor:
    """Apply one matrix along each axis of an `(..., i, j, k, c)` field."""
    *cases, i, j, k, c = field.shape
    for matrix, shape in ((x, (i, j * k * c)), (y, (j, k * c)), (z, (k, c))):
        field = field.reshape(-1, *shape)
        field = torch.bmm(matrix.expand(len(field), -1, -1), field)
    return field.view(*cases, len(x), len(y), len(z), c)


class SpectralConvolution(nn.Module):
    """Eq. 7 with W(Rk) = W(k) (Eq. 11), in `groups` blocks (Remark 2).

    `weight[o, g]` is the block `g`, inputs by outputs, of the orbit with the `o`-th smallest |k|.

    Such a kernel is the same in every direction, so it cannot tell a wake from what lies ahead of a body.
    If `streamwise`, each channel is first carried along x by a kernel of its own. That is still the same
    under a roll about x, and under the mirrors that keep x.
    """

    rows: Tensor
    places: Tensor
    row_orbits: Tensor
    opposites: Tensor

    def __init__(
        self,
        resolution: int,
        channels: int,
        groups: int,
        cutoff: int | None,
        round_orbits: bool,
        streamwise: bool = False,
    ) -> None:
        super().__init__()
        self.basis, waves = fourier_basis(resolution, cutoff)
        lengths = torch.cartesian_prod(waves, waves, waves).square().sum(1).double().sqrt()
        kept = (lengths <= (torch.inf if cutoff is None else cutoff)).nonzero()[:, 0]
        lengths, order = (lengths.round() if round_orbits else lengths)[kept].sort(stable=True)
        _, orbit, sizes = lengths.unique_consecutive(return_inverse=True, return_counts=True)

        # Lay the sorted modes in rows of equal length, each from one orbit, for one batched product.
        self.row_length = max(8, len(kept) // len(sizes) // 2)
        row_counts = (sizes + self.row_length - 1) // self.row_length
        starts = (row_counts.cumsum(0) - row_counts) * self.row_length - (sizes.cumsum(0) - sizes)
        slots = torch.arange(len(kept)) + starts[orbit]
        rows = torch.zeros(int(row_counts.sum()) * self.row_length, dtype=torch.long)
        places = torch.full((len(waves) ** 3,), len(rows))  # modes that are cut point past the end
        rows[slots], places[kept[order]] = kept[order], slots
        self.register_buffer("rows", rows, persistent=False)
        self.register_buffer("places", places, persistent=False)
        self.register_buffer("row_orbits", torch.repeat_interleave(row_counts), persistent=False)
        block = channels // groups
        self.weight = nn.Parameter(torch.randn(len(sizes), groups, block, block) * block**-0.5)
        self.carry = None
        if streamwise:  # to begin with, tails of all lengths up and down x: 1 / (1 + i k length)
            lags = waves[:, None] * torch.linspace(-1, 1, channels).pow(3) * 1.5
            self.carry = nn.Parameter(torch.stack([torch.ones_like(lags), lags]) / (1 + lags**2).sqrt())
            self.register_buffer(
                "opposites", (waves[:, None] + waves).remainder(resolution).argmin(1), persistent=False
            )

    def forward(self, field: Tensor) -> Tensor:
        """Convolve a periodic `(..., K, K, K, c)` field."""
        self.basis = self.basis.to(field.device)  # kept in float64, whatever the module is cast to
        basis = self.basis.to(field.dtype)
        spectrum = along_axes(basis, basis, basis, field)
        if self.carry is not None:  # in Hartley's waves, a kernel's odd part joins k to -k
            even, odd = self.carry[:, :, None, None].to(spectrum.dtype)
            spectrum = torch.addcmul(even * spectrum, odd, spectrum.index_select(-4, self.opposites))
        _, groups, block, _ = self.weight.shape
        rows = spectrum.flatten(-4, -2).index_select(-2, self.rows)
        rows = rows.unflatten(-1, (groups, block)).unflatten(-3, (-1, self.row_length))
        mixed = rows.transpose(-3, -2) @ self.weight.index_select(0, self.row_orbits)
        mixed = nn.functional.pad(mixed.transpose(-3, -2).flatten(-2).flatten(-3, -2), (0, 0, 0, 1))
        return along_axes(basis.T, basis.T, basis.T, mixed.index_select(-2, self.places).view_as(spectrum))


class FourierLayer(nn.Module):
    """Eq. 8: sigma(S v + L v), with GELU for sigma. Where the convolution is streamwise, that is added to v."""

    def __init__(self, convolution: SpectralConvolution, channels: int) -> None:
        super().__init__()
        self.convolution = convolution
        self.skip = nn.Linear(channels, channels)

    def forward(self, field: Tensor) -> Tensor:
        """Update a `(..., K, K, K, c)` field."""
        update = gelu(self.skip(field) + self.convolution(field))
        return update if self.convolution.carry is None else field.to(update.dtype) + update


class EqFNO(nn.Sequential):
    """Fourier layers on a `(K, K, K, c)` field, exact under the cube's rotations and mirrors.

    >>> EqFNO(resolution=8, channels=4, groups=2)(torch.rand(8, 8, 8, 4)).shape
    torch.Size([8, 8, 8, 4])
    """

    def __init__(
        self,
        resolution: int,
        channels: int,
        layers: int = 4,
        groups: int = 1,
        cutoff: int | None = None,
        round_orbits: bool = False,
        streamwise: bool = False,
    ) -> None:
        super().__init__()
        for _ in range(layers):
            convolution = SpectralConvolution(resolution, channels, groups, cutoff, round_orbits, streamwise)
            self.append(FourierLayer(convolution, channels))
