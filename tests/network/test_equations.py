"""The fast operators against the paper's equations, written out literally and slowly."""

import itertools
import math
import subprocess
import sys

import pytest
import torch
from scipy.spatial.transform import Rotation
from torch.nn.functional import gelu

from eqgino_surrogate.network import EqFNO, EqGNODecoder, EqGNOEncoder, Grid, SpectralConvolution, local_basis

CUBE_ROTATIONS = torch.tensor(Rotation.create_group("O").as_matrix()).round()


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def phi(weight, distance, radial, radius):
    return sum(
        weight[a, b] * (1 - distance**2 / radius**2) ** (a + 2) * math.cos(b * math.pi * radial / 2)
        for a, b in itertools.product(range(len(weight)), repeat=2)
    )


def literal_convolution(layer, field, cutoff, rounded):
    """Eq. 6, 7 and 11: a full complex FFT, and one dense matrix for each mode."""
    size, channels = len(field), field.shape[-1]
    modes = list(itertools.product(torch.fft.fftfreq(size, 1 / size).round().int().tolist(), repeat=3))
    length = {k: math.sqrt(sum(part * part for part in k)) for k in modes}
    orbit = {
        k: round(value) if rounded else value
        for k, value in length.items()
        if cutoff is None or value <= cutoff
    }
    orbits = sorted(set(orbit.values()))
    spectrum = torch.fft.fftn(field, dim=(0, 1, 2)).flatten(0, 2)
    zero = torch.zeros(channels, channels, dtype=field.dtype)
    weights = [torch.block_diag(*layer.weight[orbits.index(orbit[k])]) if k in orbit else zero for k in modes]
    # An imaginary part, as the paper's weights have, must make no difference to the real output.
    weights = torch.stack(weights) * (1 + 0.7j)
    mixed = torch.einsum("mi,mio->mo", spectrum, weights).view(size, size, size, channels)
    return torch.fft.ifftn(mixed, dim=(0, 1, 2)).real


def assert_same(fast, slow, inputs):
    torch.testing.assert_close(fast, slow)
    probe = torch.randn_like(fast)
    for ours, theirs in zip(
        *(torch.autograd.grad((out * probe).sum(), inputs) for out in (fast, slow)), strict=True
    ):
        torch.testing.assert_close(ours, theirs)


@pytest.mark.parametrize("radius", [0.4, 0.63])
def test_encoder_is_equation_4(radius):
    encoder = EqGNOEncoder(3, Grid(6), radius, terms=2).double()
    points, weights = 1.9 * torch.rand(25, 3).double() - 0.95, torch.rand(25).double()
    features = torch.randn(25, 3).double().requires_grad_()
    nodes = []
    for x in Grid(6).nodes(points):
        near = [
            (y, f, mu) for y, f, mu in zip(points, features, weights, strict=True) if (x - y).norm() < radius
        ]
        terms = [phi(encoder.kernel.weight, (x - y).norm(), x.norm(), radius) * f * mu for y, f, mu in near]
        nodes.append(sum(terms, torch.zeros(3).double()))
    assert_same(
        encoder(points, features, weights),
        torch.stack(nodes).view(6, 6, 6, 3),
        [features, encoder.kernel.weight],
    )


@pytest.mark.parametrize("radius", [0.4, 0.63])
def test_decoder_is_equation_5(radius):
    decoder = EqGNODecoder(3, Grid(6), radius, terms=2).double()
    points, latent = (
        1.9 * torch.rand(20, 3).double() - 0.95,
        torch.randn(6, 6, 6, 3).double().requires_grad_(),
    )
    rows = []
    for y in points:
        near = [((x - y).norm(), v) for x, v in zip(Grid(6).nodes(points), latent.flatten(0, 2), strict=True)]
        near = [(distance, v) for distance, v in near if distance < radius]
        mu = 1 / sum((1 - distance**2 / radius**2) ** 2 for distance, _ in near)
        rows.append(
            sum(phi(decoder.kernel.weight, distance, y.norm(), radius) * v * mu for distance, v in near)
        )
    assert_same(decoder(latent, points), torch.stack(rows), [latent, decoder.kernel.weight])


@pytest.mark.parametrize(
    ("size", "groups", "cutoff", "rounded"), [(6, 1, None, False), (5, 2, None, False), (8, 4, 3, True)]
)
def test_real_transform_is_the_full_complex_fft(size, groups, cutoff, rounded):
    layer = SpectralConvolution(size, 4, groups, cutoff, rounded).double()
    field = torch.randn(size, size, size, 4).double().requires_grad_()
    assert_same(layer(field), literal_convolution(layer, field, cutoff, rounded), [field, layer.weight])


def test_fourier_layers_are_equation_8():
    fno, field = EqFNO(6, 4, layers=2, groups=2).double(), torch.randn(6, 6, 6, 4).double().requires_grad_()
    slow = field
    for layer in fno:
        slow = gelu(
            slow @ layer.skip.weight.T
            + layer.skip.bias
            + literal_convolution(layer.convolution, slow, None, False)
        )
    assert_same(fno(field), slow, [field, *fno.parameters()])


def test_the_three_modules_alone_are_exact_on_the_cubes_rotations():
    encoder, fno, decoder = (
        EqGNOEncoder(4, Grid(8), 0.4),
        EqFNO(8, 4, groups=2),
        EqGNODecoder(4, Grid(8), 0.4),
    )
    points, features = torch.rand(60, 3) - 0.5, torch.randn(60, 4)
    outputs = [decoder(fno(encoder(p, features, torch.ones(60))), p) for p in points @ CUBE_ROTATIONS.float()]
    for output in outputs[1:]:
        torch.testing.assert_close(output, outputs[0], atol=1e-4, rtol=1e-4)


def test_local_basis_turns_with_the_body_and_is_finite_on_the_axis():
    points, direction = torch.randn(30, 3).double(), torch.randn(3).double()
    points[:2] = torch.outer(torch.tensor([0.0, 0.5]), direction)
    turn, basis = (
        torch.tensor(Rotation.from_rotvec((0.3, -1.1, 0.7)).as_matrix()),
        local_basis(points, direction),
    )
    torch.testing.assert_close(local_basis(points @ turn.T, turn @ direction), basis @ turn.T)
    torch.testing.assert_close(basis[2:] @ basis[2:].mT, torch.eye(3).double().expand(28, 3, 3))


def test_training_needs_no_vtk():
    code = "import sys; sys.modules.update(pyvista=None, vtkmodules=None); import eqgino_surrogate.learning.course"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
