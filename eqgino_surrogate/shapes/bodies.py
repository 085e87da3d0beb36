"""Families of bodies to put in the wind. Each is about one unit long, with its nose to -x and z up."""

from collections.abc import Callable

import numpy as np
from manifold3d import CrossSection, Manifold
from numpy.random import Generator
from numpy.typing import NDArray

from .primitives import (
    SEGMENTS,
    ball,
    block,
    level_set,
    log_uniform,
    polygon,
    prism,
    rod,
    rounded_hull,
    tumbled,
    union,
)


def _fillet(rng: Generator) -> float:
    return float(rng.choice([0.0, rng.uniform(0.1, 0.8)]))


def _sides(rng: Generator, least: float) -> NDArray:
    return rng.permutation([1.0, log_uniform(rng, 0.3, 1), log_uniform(rng, least, 1)])


def box(rng: Generator) -> Manifold:
    """Cubes, bars and slabs, sharp or filleted."""
    return block(_sides(rng, 0.15), _fillet(rng))


def ovoid(rng: Generator) -> Manifold:
    """Spheres, ellipsoids and eggs."""
    egg = rng.choice([0, rng.uniform(-0.5, 0.5)])
    radii = _sides(rng, 0.25) ** rng.uniform(0, 1.2) / 2
    return ball(1).warp_batch(lambda p: p * (1 + egg * p[:, :1] * [0, 1, 1])).scale(tuple(radii))


def drum(rng: Generator) -> Manifold:
    """Discs, cylinders, cones and capsules."""
    length, radius = log_uniform(rng, 0.12, 4), 0.5
    solid = rod(length, radius, rng.choice([radius, rng.uniform(0.02, radius)]))
    if rng.random() < 0.4:
        nose = ball([radius, radius, rng.uniform(0.2, 1)]).translate((0, 0, -length / 2))
        solid = union(solid, nose).hull()
    return solid.rotate((0, 90, 0))


def rock(rng: Generator) -> Manifold:
    """Convex polyhedra: wedges, pyramids and boulders."""
    corners = rng.normal(size=(rng.integers(6, 20), 3))
    corners *= _sides(rng, 0.3) / np.linalg.norm(corners, axis=1, keepdims=True) / 2
    return rounded_hull(corners, 0.1 * _fillet(rng))


def blob(rng: Generator) -> Manifold:
    """Ellipsoids blended into one smooth, lumpy body."""
    count = rng.integers(2, 7)
    centres = rng.uniform(-0.35, 0.35, (count, 3)) * _sides(rng, 0.3)
    radii, blend = rng.uniform(0.12, 0.4, (count, 3)), rng.uniform(3, 10)

    def distance(points: NDArray) -> NDArray:
        each = np.linalg.norm((points[:, None] - centres) / radii, axis=2) - 1
        return -np.log(np.exp(-blend * each).sum(1)) / blend

    return level_set(distance, 0.95)


def pod(rng: Generator) -> Manifold:
    """Lofted hulls, cabs and fairings, with round to square sections and a cut or tapered tail."""
    stations = np.linspace(-0.5, 0.5, 5)
    width = np.polyfit(stations, rng.uniform(0.13, 0.27) * rng.uniform(0.7, 1.1, 5), 3)
    roof = np.polyfit(stations, rng.uniform(0.1, 0.25) * rng.uniform(0.3, 1.2, 5), 4)
    belly, section, nose, tail = rng.uniform(0.04, 0.14), *rng.uniform(2, [6, 7, 9])

    def distance(points: NDArray) -> NDArray:
        x, y, z = points.T
        along = np.clip(x, -0.5, 0.5)
        height = np.where(z > 0, np.polyval(roof, along).clip(0.04), belly)
        across = np.abs(y / np.polyval(width, along)) ** section + np.abs(z / height) ** section
        return (across + np.abs(2 * x) ** np.where(x < 0, nose, tail)) ** (1 / section) - 1

    solid = level_set(distance, (0.55, 0.36, 0.36))
    return solid.trim_by_plane((-1, 0, 0), -rng.choice([1, rng.uniform(0.25, 0.45)]))


def vehicle(rng: Generator) -> Manifold:
    """Saloons, vans and trucks: a lower body, a cabin, and often wheels or a box behind."""
    width, height = rng.uniform(0.3, 0.5), rng.uniform(0.1, 0.2)
    front, rear = rng.uniform(-0.42, -0.12), rng.uniform(0.0, 0.45)
    rake = rng.uniform(0.05, 0.45, 2) * (rear - front)
    top, radius = height / 2 + rng.uniform(0.05, 0.17), rng.uniform(0.01, 0.05)
    waist, roof = width / 2 - radius, (width / 2 - radius) * rng.uniform(0.6, 1)
    half = [(front, waist, 0.0), (rear, waist, 0.0)]
    half += [(front + rake[0], roof, top - radius), (rear - rake[1], roof, top - radius)]
    nose = rng.uniform(0.6, 1, 2)
    body = block((1, width, height), rng.uniform(0.2, 0.95)).refine_to_length(0.05)
    body = body.warp_batch(lambda p: p * (1 - np.abs(2 * p[:, :1]) ** 3 * [0, *(1 - nose)]))
    parts = [body, rounded_hull(np.vstack([half, np.multiply(half, (1, -1, 1))]), radius)]
    if rng.random() < 0.7:
        wheel = rod(0.07, rng.uniform(0.055, 0.1)).rotate((90, 0, 0))
        base, track = rng.uniform(0.26, 0.35), width / 2 - rng.uniform(0.025, 0.05)
        parts += [wheel.translate((x, y, -0.4 * height)) for x in (-base, base) for y in (-track, track)]
    if rear < 0.15 and rng.random() < 0.6:
        cargo = block((0.42 - rear, 0.95 * width, top * rng.uniform(0.9, 1.4)), 0.1)
        parts.append(cargo.translate(((0.58 + rear) / 2, 0, top / 2)))
    return union(*parts)


def slantback(rng: Generator) -> Manifold:
    """Bus-like bodies with a rounded nose, a slanted back and sometimes a diffuser."""
    width, height = rng.uniform(0.25, 0.5), rng.uniform(0.2, 0.36)
    solid = block((1.6, width, height), rng.uniform(0.3, 0.9)).translate((0.3, 0, 0))
    tail = block((0.7, width, height)).translate((0.15, 0, 0))
    solid = union(solid.trim_by_plane((-1, 0, 0), 0.3), tail).hull()
    for side, steepest in ((1, 50), (-1, 15)):
        angle = np.radians(rng.uniform(0, steepest))
        normal = -np.array([np.sin(angle), 0, side * np.cos(angle)])
        drop = min(0.22 * np.sin(angle), 0.55 * height)
        solid = solid.trim_by_plane(tuple(normal), normal @ (0.5, 0, side * (height / 2 - drop)))
    return solid


def _aerofoil(rng: Generator, span: float, chord: float, thickness: float) -> Manifold:
    """A swept, tapered pair of wings along y, of four-digit NACA thickness."""
    x = (1 - np.cos(np.linspace(0, np.pi, 24))) / 2
    half = 5 * thickness * (0.2969 * x**0.5 + np.polyval([-0.1015, 0.2843, -0.3516, -0.126, 0], x))
    half += 0.006 * x
    camber = rng.uniform(0, 0.3) * x * (1 - x)
    outline = np.c_[np.r_[x, x[:0:-1]] - 0.3, np.r_[camber + half, (camber - half)[:0:-1]]]
    sweep, taper = rng.uniform(0, 0.7), rng.uniform(0.5, 1)
    wing = Manifold.extrude(polygon(chord * outline), span / 2, scale_top=(taper, taper))
    wing = wing.warp_batch(lambda p: p + sweep * p[:, 2:] * [1, 0, 0])
    return union(wing, wing.mirror((0, 0, 1))).rotate((90, 0, 0))


def wing(rng: Generator) -> Manifold:
    """Wings, fins and spoilers, some with end plates."""
    span = rng.uniform(1, 3)
    solid = _aerofoil(rng, span, 1, rng.uniform(0.1, 0.3))
    if rng.random() < 0.25:
        tip = solid.trim_by_plane((0, 1, 0), 0.49 * span).bounding_box()
        plate = block((1, 0.08, 0.5)).translate(((tip[0] + tip[3]) / 2, span / 2, 0))
        solid = union(solid, plate, plate.mirror((0, 1, 0)))
    return solid


def aircraft(rng: Generator) -> Manifold:
    """A fuselage with wings and tail fins: aeroplanes, rockets and submarines."""
    radius = rng.uniform(0.07, 0.14)
    nose = ball((rng.uniform(0.1, 0.25), radius, radius)).translate((-0.28, 0, 0))
    fuselage = union(nose, ball(radius * rng.uniform(0.4, 0.9)).translate((0.45, 0, 0))).hull()
    wings = _aerofoil(rng, rng.uniform(0.4, 1), rng.uniform(0.25, 0.45), 0.18)
    fins = _aerofoil(rng, rng.uniform(0.3, 0.45), 0.18, 0.25).translate((0.36, 0, 0))
    wings = wings.translate((rng.uniform(-0.15, 0.1), 0, radius * rng.uniform(-0.5, 0.5)))
    return union(fuselage, wings, fins, fins.rotate((90, 0, 0)))


def building(rng: Generator) -> Manifold:
    """Towers on podiums, wings round a court and houses with pitched roofs."""
    parts = []
    for _ in range(rng.integers(2, 5)):
        size = rng.uniform([0.25, 0.25, 0.2], [0.8, 0.6, 0.9])
        part = block(size)
        if rng.random() < 0.35:
            part = union(part, block((size[0], 0.01, size[2])).translate((0, 0, 0.4 * size[1]))).hull()
        parts.append(part.translate((*rng.uniform(-0.22, 0.22, 2), size[2] / 2)))
    return union(*parts)


def beam(rng: Generator) -> Manifold:
    """Lengths of angle, channel, tee, I and hollow section."""
    width, wall = rng.uniform(0.5, 1), rng.uniform(0.1, 0.22)
    flange, web = CrossSection.square((width, wall), True), CrossSection.square((wall, 1), True)
    top, low = (flange.translate((0, side * (1 - wall) / 2)) for side in (1, -1))
    left, right = (web.translate((side * (width - wall) / 2, 0)) for side in (1, -1))
    sections = [top + left, top + left + low, top + web, top + web + low, top + low + left + right]
    return prism(sections[rng.integers(len(sections))], rng.uniform(0.6, 2.5)).rotate((0, 90, 0))


def plate(rng: Generator) -> Manifold:
    """Signs and panels, flat or bent, with holes or ribs."""
    width, wall = rng.uniform(0.35, 1), rng.uniform(0.035, 0.09)
    solid = block((1, width, wall)) if rng.random() < 0.7 else rod(wall, 0.5).scale((1, width, 1))
    for _ in range(rng.integers(0, 3)):
        x = rng.uniform(-0.35, 0.35)
        if rng.random() < 0.5:
            solid -= rod(1, width * rng.uniform(0.1, 0.25)).translate((x, 0, 0))
        else:
            solid += block((wall, 0.7 * width, 0.2)).translate((x, 0, 0.1))
    bend = rng.choice([0, rng.uniform(0.3, 1.3)])
    return solid.refine_to_length(0.05).warp_batch(lambda p: p + bend * p[:, :1] ** 2 * [0, 0, 1])


def turned(rng: Generator) -> Manifold:
    """Bottles, bullets and spools: a smooth or stepped outline turned about x."""
    stations = np.sort(np.r_[-0.5, rng.uniform(-0.4, 0.4, rng.integers(1, 4)), 0.5])
    radii = rng.uniform(0.18, 0.45) * rng.uniform(0.35, 1, len(stations))
    along = np.linspace(-0.5, 0.5, 60)
    outline = np.interp(along, stations, radii)
    if rng.random() < 0.6:
        outline *= (1 - np.abs(2 * along) ** rng.uniform(3, 10)) ** 0.5 * 0.95 + 0.05
    section = polygon(np.vstack([(0, -0.5), np.c_[outline, along], (0, 0.5)]))
    return Manifold.revolve(section, SEGMENTS).rotate((0, 90, 0))


def hollow(rng: Generator) -> Manifold:
    """Rings, ducts, cups and dishes."""
    kind = rng.integers(3)
    if kind == 0:
        tube = CrossSection.circle(rng.uniform(0.08, 0.2), 24).scale((1, rng.uniform(1, 2.5)))
        solid = Manifold.revolve(tube.translate((0.4, 0)), SEGMENTS)
    elif kind == 1:
        length = rng.uniform(0.3, 1.3)
        bore = rod(length + 0.01, rng.uniform(0.25, 0.42))
        solid = rod(length, 0.5) - bore.translate((0, 0, rng.choice([0, 0.12])))
    else:
        solid = (ball(0.5) - ball(rng.uniform(0.38, 0.44))).trim_by_plane((0, 0, 1), rng.uniform(-0.1, 0.2))
    return solid.rotate((0, 90, 0))


def _simple(rng: Generator) -> Manifold:
    solid = (box, ovoid, drum, rock)[rng.integers(4)](rng)
    size = np.ptp(np.reshape(solid.bounding_box(), (2, 3)), axis=0).max()
    return solid.scale((1 / size,) * 3)


def assembly(rng: Generator) -> Manifold:
    """A body with bosses, arms and pockets, square to it or at any angle."""
    solid, square = _simple(rng), rng.random() < 0.5
    for _ in range(rng.integers(1, 5)):
        part = _simple(rng).scale((rng.uniform(0.35, 0.9),) * 3)
        part = (part if square else tumbled(part, rng)).translate(tuple(rng.uniform(-0.28, 0.28, 3)))
        solid = solid + part if rng.random() < 0.8 else solid - part
    return max(solid.decompose(), key=Manifold.volume)


def convoy(rng: Generator) -> Manifold:
    """Two or three separate bodies that shelter each other."""
    places = np.cumsum(rng.uniform([1.05, -0.4, -0.3], [1.4, 0.4, 0.3], (rng.integers(2, 4), 3)), 0)
    return union(*(_simple(rng).translate(tuple(place)) for place in places))


FAMILIES: dict[str, Callable[[Generator], Manifold]] = {
    family.__name__: family
    for family in (
        *(box, ovoid, drum, rock, blob, pod, vehicle, slantback),
        *(wing, aircraft, building, beam, plate, turned, hollow, assembly, convoy),
    )
}
