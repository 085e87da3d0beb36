"""Families of machine parts, each about one unit long, with places to hold and to load them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold
from numpy.random import Generator
from numpy.typing import ArrayLike

from ..load.regions import Box, Cylinder, Sphere, Volume
from .primitives import block, log_uniform, polygon, prism, union

SIDES = 24
X, Y, Z = np.eye(3)


@dataclass(frozen=True)
class Design:
    """A solid, where it is mounted, and where it takes its load."""

    solid: Manifold
    mounts: list[Volume]
    tips: list[Volume]


def pin(start: ArrayLike, end: ArrayLike, radius: float, end_radius: float | None = None) -> Manifold:
    """A cylinder or cone between two points."""
    axis = np.subtract(end, start)
    length = np.linalg.norm(axis)
    tilt, heading = np.degrees([np.arccos(axis[2] / length), np.arctan2(axis[1], axis[0])])
    solid = Manifold.cylinder(length, radius, end_radius or radius, SIDES)
    return solid.rotate((0, tilt, heading)).translate(tuple(np.asarray(start)))


def bore(centre: ArrayLike, axis: ArrayLike, radius: float, reach: float = 2) -> Cylinder:
    """A hole that runs `reach` each way from its centre."""
    step = reach * np.asarray(axis)
    return Cylinder(tuple(centre - step), tuple(centre + step), radius)


def drilled(solid: Manifold, *holes: Volume) -> Manifold:
    """The solid without the cylinders among these regions."""
    return solid - union(
        *(pin(hole.start, hole.end, hole.radius) for hole in holes if isinstance(hole, Cylinder))
    )


def face(axis: int, at: float) -> Box:
    """All of the surface that lies in a plane square to an axis."""
    return Box(*(tuple(np.where(np.arange(3) == axis, at, far)) for far in (-9, 9)))


def disc(x: float, y: float, radius: float) -> CrossSection:
    """A circle in the drawing plane."""
    return CrossSection.circle(radius, SIDES).translate((x, y))


def rectangle(x0: float, y0: float, x1: float, y1: float) -> CrossSection:
    """A rectangle in the drawing plane."""
    return polygon([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])


def filleted(section: CrossSection, radius: float) -> CrossSection:
    """The section with its inner corners rounded."""
    if radius == 0:
        return section
    grown = section.offset(radius, join_type=JoinType.Miter)
    return grown.offset(-radius, join_type=JoinType.Round, quality=16).simplify(2e-3)


def _fillet(rng: Generator) -> float:
    return float(rng.choice([0, rng.uniform(0.03, 0.09)], p=(0.3, 0.7)))


def _base(rng: Generator, length: float, width: float, thickness: float) -> tuple[Manifold, list[Volume]]:
    """A foot on z = 0, bolted at its corners or its ends, or bonded underneath."""
    radius = rng.uniform(0.035, 0.055)
    x, y = length / 2 - 1.9 * radius, width / 2 - 1.9 * radius
    places = [(a * x * rng.uniform(0.9, 1), b * y) for a in (-1, 1) for b in (-1, 1)]
    outline = CrossSection.batch_hull([disc(*place, 1.9 * radius) for place in places])
    solid, kind = prism(outline, thickness).translate((0, 0, thickness / 2)), rng.random()
    if kind < 0.2:
        return solid, [face(2, 0)]
    places = places if kind < 0.8 else [(-0.93 * x, 0), (0.93 * x, 0)]
    return solid, [bore((*place, 0), Z, radius, thickness + 0.02) for place in places]


def _ears(
    rng: Generator, offsets: list[float], wall: float, foot: float, floor: float
) -> tuple[Manifold, Cylinder]:
    """Eye plates that stand on the height `floor`, at these places along y, and their common bore."""
    radius, lean, height = rng.uniform(0.05, 0.11), rng.uniform(-0.25, 0.25), rng.uniform(0.28, 0.6)
    eye = disc(lean, height, radius * rng.uniform(1.6, 2.1))
    side = CrossSection.batch_hull([eye, rectangle(-foot, floor / 2, foot, floor)])
    ear = prism(side, wall).rotate((90, 0, 0))
    return union(*(ear.translate((0, y, 0)) for y in offsets)), bore((lean, 0, height), Y, radius)


def lug(rng: Generator) -> Design:
    """One eye on a foot."""
    thickness = rng.uniform(0.05, 0.13)
    base, mounts = _base(rng, 1, rng.uniform(0.4, 0.8), thickness)
    ear, hole = _ears(rng, [0], rng.uniform(0.06, 0.2), rng.uniform(0.15, 0.28), thickness)
    return Design(drilled(base + ear, hole, *mounts), mounts, [hole])


def clevis(rng: Generator) -> Design:
    """A fork on a foot, sometimes with a sloping body between them."""
    thickness, gap, width = rng.uniform(0.04, 0.11), rng.uniform(0.08, 0.16), rng.uniform(0.6, 1.3)
    base, mounts = _base(rng, rng.uniform(0.75, 1), width, thickness)
    ears, hole = _ears(rng, [-gap, gap], rng.uniform(0.045, 0.1), rng.uniform(0.15, 0.3), thickness)
    if rng.random() < 0.6:
        low = block((0.3, 0.85 * width, 0.01)).translate((0, 0, thickness / 2))
        base += (low + block((0.22, 2.8 * gap, 0.01)).translate((0, 0, rng.uniform(0.14, 0.2)))).hull()
    return Design(drilled(base + ears, hole, *mounts), mounts, [hole])


def pocketed(rng: Generator) -> Design:
    """A fork on a faceted body between bolt bosses, lightened with pockets and windows."""
    span, gap, height = rng.uniform(0.42, 0.6), rng.uniform(0.07, 0.12), rng.uniform(0.1, 0.24)
    places = [(x * rng.uniform(0.12, 0.28), y * span, 0) for x in (-1, 1) for y in (-1, 1)]
    radius, pad = rng.uniform(0.033, 0.05), rng.uniform(0.05, 0.11)
    bosses = [pin(place, place + pad * Z, 2.2 * radius) for place in places]
    feet = [
        block((0.08, 0.02, 0.6 * pad)).translate((x, y - np.sign(y) * 1.6 * radius, 0.3 * pad))
        for x, y, _ in places
    ]
    body = union(*feet, block((0.3, 2.9 * gap, 0.01)).translate((0, 0, height))).hull()
    if rng.random() < 0.6:  # hollow underneath, down to thin walls
        wall = rng.uniform(0.03, 0.06)
        body -= body.scale((rng.uniform(0.75, 1.3), 0.9, 1)).translate((0, 0, -wall))
    for side in (-1, 1):
        for x in rng.choice([-0.1, 0.1]) * np.array([1, -1][: rng.integers(3)]):
            place = np.array([x, side * rng.uniform(0.22, 0.3), rng.choice([-1, 0.04])])
            body -= pin(place, place + 2 * Z, rng.uniform(0.04, 0.07))
    ears, hole = _ears(rng, [-gap, gap], rng.uniform(0.04, 0.07), 0.14, height)
    mounts: list[Volume] = [bore(place, Z, radius, 0.3) for place in places]
    return Design(drilled(union(body, ears, *bosses), hole, *mounts), mounts, [hole])


def ribbed(rng: Generator) -> Design:
    """An angle bracket with gussets."""
    wall, height, width = rng.uniform(0.05, 0.12), rng.uniform(0.5, 1), rng.uniform(0.5, 0.9)
    outline = filleted(
        rectangle(0, 0, 1, wall) + rectangle(0, 0, wall * rng.uniform(0.8, 1.3), height), _fillet(rng)
    )
    reach, rib, radius = rng.uniform(0.35, 0.9), rng.uniform(0.04, 0.09), rng.uniform(0.04, 0.07)
    gusset = prism(
        polygon([(wall / 2, wall / 2), (reach, wall / 2), (wall / 2, height * rng.uniform(0.5, 0.9))]), rib
    )
    ribs, bolts = ([0.0], [-0.3, 0.3]) if rng.random() < 0.5 else ([-0.38, 0.38], [0.0])
    solid = union(prism(outline, width), *(gusset.translate((0, 0, z * width)) for z in ribs))
    mounts: list[Volume] = [bore((x, 0, z * width), Y, radius) for x in (0.42, 0.85) for z in bolts]
    tips: list[Volume] = [bore((0, 0.78 * height, z * width), X, radius) for z in bolts]
    return Design(drilled(solid, *mounts, *tips), mounts, tips)


def sheet(rng: Generator) -> Design:
    """A thin strip bent to an L, a Z or a U."""
    wall, width, height = rng.uniform(0.025, 0.06), rng.uniform(0.25, 0.7), rng.uniform(0.3, 0.7)
    back, reach = rng.uniform(0.3, 0.55), rng.choice([0, 1, -1]) * rng.uniform(0.3, 0.5)
    outline = rectangle(-back, 0, wall, wall) + rectangle(0, 0, wall, height)
    radius = rng.uniform(0.035, 0.06)
    tip = bore((0, height - 0.11, 0), X, radius)
    if reach:
        outline += rectangle(wall / 2, height - wall, reach, height)
        tip = bore((0.7 * reach, height, 0), Y, radius, 0.1)
    bend = rng.uniform(0.03, 0.08)
    band = filleted(outline, bend + wall / 2)
    mount = bore((-0.68 * back, 0, 0), Y, radius, 0.1) if rng.random() < 0.7 else face(0, -back)
    return Design(drilled(prism(band, width), mount, tip), [mount], [tip])


def lever(rng: Generator) -> Design:
    """Bosses joined by straight or cranked arms, sometimes pocketed."""
    hub, eye, depth = rng.uniform(0.11, 0.18), rng.uniform(0.08, 0.12), rng.uniform(0.06, 0.15)
    knee = disc(rng.uniform(0.35, 0.65), rng.choice([0, rng.uniform(0.05, 0.35)]), rng.uniform(0.06, 0.09))
    arm = CrossSection.batch_hull([disc(0, 0, 0.8 * hub), knee]) + CrossSection.batch_hull(
        [knee, disc(1, 0, 0.7 * eye)]
    )
    solid = prism(filleted(arm, 0.1), depth)
    bosses = [
        pin((x, 0, -h), (x, 0, h), r)
        for x, r, h in zip((0, 1), (hub, eye), depth * rng.uniform(0.8, 1.4, 2), strict=True)
    ]
    if rng.random() < 0.4:
        solid -= prism(arm.offset(-0.035).simplify(2e-3), depth).translate((0, 0, 0.85 * depth))
    mount, tip = bore((0, 0, 0), Z, 0.55 * hub), bore((1, 0, 0), Z, 0.5 * eye)
    return Design(drilled(union(solid, *bosses), mount, tip), [mount], [tip])


def shaft(rng: Generator) -> Design:
    """A stepped shaft, solid or hollow, with a cross hole or a flat."""
    stations = np.linspace(0, 1, rng.integers(2, 6))
    stations[1:-1] += rng.uniform(-0.06, 0.06, len(stations) - 2)
    radii = log_uniform(rng, 0.07, 0.2) * rng.uniform(0.65, 1.2, len(stations) - 1)
    steps = [rectangle(-r, a, r, b) for r, a, b in zip(radii, stations[:-1], stations[1:], strict=True)]
    inner = rng.choice([0, rng.uniform(0.4, 0.7)]) * radii.min()
    outline = filleted(sum(steps[1:], steps[0]), _fillet(rng) / 2) ^ rectangle(inner, 0, 1, 1)
    solid, where = Manifold.revolve(outline, SIDES + 8), rng.uniform(0.25, 0.75)
    if rng.random() < 0.35:
        solid = drilled(solid, bore((0, 0, where), X, 0.4 * radii.min()))
    elif rng.random() < 0.3:
        solid -= block((1, 1, 0.15)).translate((0.5 + 0.85 * radii.min(), 0, where))
    mounts: list[Volume] = [face(2, 0) if rng.random() < 0.6 else Box((-1, -1, 0), (1, 1, 0.12))]
    if rng.random() < 0.2:
        return Design(solid, [*mounts, face(2, 1)], [Box((-1, -1, 0.42), (1, 1, 0.58))])
    return Design(solid, mounts, [face(2, 1)])


def plate(rng: Generator) -> Design:
    """Bars and plates, plain or with holes and notches."""
    width, taper = log_uniform(rng, 0.1, 0.8), rng.choice([1, rng.uniform(0.5, 1)])
    outline = polygon([(0, -width / 2), (1, -taper * width / 2), (1, taper * width / 2), (0, width / 2)])
    for x in rng.permutation([0.25, 0.5, 0.75])[: rng.integers(0, 4) * (width > 0.2)]:
        radius = min(0.1, width * rng.uniform(0.1, 0.2))
        edge = width / 2 * (1 + (taper - 1) * x)
        outline -= (
            disc(x, 0, radius) if rng.random() < 0.6 else disc(x, edge, radius) + disc(x, -edge, radius)
        )
    solid = prism(outline, log_uniform(rng, 0.035, 0.22))
    return Design(solid, [face(0, 0)], [face(0, 1)])


def girder(rng: Generator) -> Design:
    """Angle, channel, tee, I and box sections, some with holes in the web."""
    w, h, t = rng.uniform(0.09, 0.2), rng.uniform(0.1, 0.22), rng.uniform(0.03, 0.06)
    top, low = rectangle(-w, h - t, w, h), rectangle(-w, -h, w, t - h)
    left, web, right = (rectangle(x, -h, x + t, h) for x in (-w, -t / 2, w - t))
    sections = [top + left, top + left + low, top + web, top + web + low, top + low + left + right]
    solid = prism(sections[rng.integers(len(sections))], 1)
    if rng.random() < 0.4:
        solid = drilled(solid, *(bore((0, 0, z), X, 0.5 * (h - t)) for z in (-0.22, 0.22)))
    return Design(solid, [face(2, -0.5)], [face(2, 0.5)])


def flange(rng: Generator) -> Design:
    """A pipe or a post on a bolted ring."""
    outer, height, thickness = rng.uniform(0.15, 0.27), rng.uniform(0.35, 0.9), rng.uniform(0.06, 0.14)
    inner = outer - rng.uniform(0.045, 0.11)
    outline = filleted(
        rectangle(inner, 0, 0.5, thickness) + rectangle(inner, 0, outer, height), min(_fillet(rng), 0.05)
    )
    angles = np.linspace(0, 2 * np.pi, rng.integers(3, 7), endpoint=False)
    mounts: list[Volume] = [bore((0.4 * np.cos(a), 0.4 * np.sin(a), 0), Z, 0.045) for a in angles]
    return Design(drilled(Manifold.revolve(outline, SIDES + 8), *mounts), mounts, [face(2, height)])


def truss(rng: Generator) -> Design:
    """Struts from bolted feet up to an eye."""
    angles = np.linspace(0, 2 * np.pi, rng.integers(2, 5), endpoint=False) + rng.uniform(0, 6)
    feet = np.c_[0.5 * np.cos(angles), rng.uniform(0.3, 0.55) * np.sin(angles), np.zeros_like(angles)]
    top = np.array([*rng.uniform(-0.2, 0.2, 2), rng.uniform(0.25, 0.6)])
    thickness, pad = rng.uniform(0.065, 0.12), rng.uniform(0.13, 0.16)
    ends = feet + pad / 2 * Z
    parts = [pin(top - 0.11 * Y, top + 0.11 * Y, 0.125), *(pin(foot, foot + pad * Z, 0.1) for foot in feet)]
    pairs = [(end, top) for end in ends] + [
        (ends[i - 1], ends[i]) for i in range(1, len(ends)) if rng.random() < 0.4
    ]
    for a, b in pairs:
        size = thickness * rng.uniform(0.75, 1, 3)
        parts.append(union(*(block(size).translate(tuple(p)) for p in (a, b))).hull())
    mounts: list[Volume] = [bore(foot, Z, 0.045, 0.3) for foot in feet]
    tip = bore(top, Y, 0.065, 0.25)
    return Design(drilled(union(*parts), tip, *mounts), mounts, [tip])


def housing(rng: Generator) -> Design:
    """A bearing block on a foot, solid or hollowed out to thin walls."""
    thickness, width, height = rng.uniform(0.05, 0.12), rng.uniform(0.35, 0.7), rng.uniform(0.3, 0.6)
    base, mounts = _base(rng, 1, width, thickness)
    length, wall, taper = rng.uniform(0.35, 0.52), rng.uniform(0.035, 0.08), rng.uniform(0.7, 1)
    plan = rectangle(-length / 2, -0.42 * width, length / 2, 0.42 * width)
    solid = base + prism(plan, height, taper).translate((0, 0, height / 2 + thickness / 2))
    if rng.random() < 0.7:
        lift = rng.choice([2 * thickness, -wall])
        solid -= prism(plan.offset(-wall), height, taper).translate((0, 0, height / 2 + lift))
    tip = bore((0, 0, 0.62 * height + thickness / 2), Y, min(0.2 * height, 0.18 * length))
    return Design(drilled(solid, tip, *mounts), mounts, [tip])


def hook(rng: Generator) -> Design:
    """Hooks, C-frames and links, with an eye at each end."""
    sweep, half, squash = rng.uniform(1.6, 4.6), rng.uniform(0.04, 0.08), rng.uniform(0.7, 1)
    angles = np.linspace(0, sweep, 20)
    rims = [
        np.c_[(0.4 + side) * np.cos(angles), (0.4 * squash + side) * np.sin(angles)] for side in (half, -half)
    ]
    (x0, y0), (x1, y1) = ends = (rims[0] + rims[1])[[0, -1]] / 2
    outline = polygon(np.vstack([rims[0], rims[1][::-1]])) + disc(x0, y0, 0.11) + disc(x1, y1, 0.1)
    mount, tip = (bore((*end, 0), Z, 0.05) for end in ends)
    return Design(
        drilled(prism(filleted(outline, _fillet(rng)), rng.uniform(0.05, 0.2)), mount, tip), [mount], [tip]
    )


def arch(rng: Generator) -> Design:
    """A bridge between two bolted feet, with a window, narrowing to an eye on top."""
    thickness, width = rng.uniform(0.06, 0.11), rng.uniform(0.35, 0.65)
    base, mounts = _base(rng, 1.2, width, thickness)
    lean, height, radius = rng.uniform(-0.15, 0.15), rng.uniform(0.35, 0.55), rng.uniform(0.05, 0.08)
    side = CrossSection.batch_hull(
        [rectangle(-0.38, thickness / 2, 0.38, thickness), disc(lean, height, 1.9 * radius)]
    )
    body = prism(side, 0.8 * width).rotate((90, 0, 0))
    top = rng.uniform(0.3, 0.9)
    body ^= prism(rectangle(-2, -0.39 * width, 2, 0.39 * width), 0.8, top).translate((0, 0, 0.4))
    window = disc(0, rng.uniform(0, 0.08), 1).scale((rng.uniform(0.15, 0.27), 0.45 * height))
    solid = base + body - prism(window, 2).rotate((90, 0, 0))
    if rng.random() < 0.6:
        solid -= block((2, 0.25 * top * width + 0.03, 1)).translate((0, 0, 0.5 + height - 1.7 * radius))
    tip = bore((lean, 0, height), Y, radius)
    return Design(drilled(solid, tip, *mounts), mounts, [tip])


def free(rng: Generator) -> Design:
    """A chain of blocks, rods and wedges at any angle, on a pad."""
    place, parts = np.array([0, 0, 0.08]), [block((*rng.uniform(0.25, 0.5, 2), 0.2)).translate((0, 0, 0.1))]
    for _ in range(rng.integers(1, 4)):
        step = rng.normal(size=3)
        step[2] = abs(step[2]) + 0.3
        end, size = (
            place + step / np.linalg.norm(step) * rng.uniform(0.3, 0.55),
            rng.uniform(0.1, 0.24, (2, 3)),
        )
        if rng.random() < 0.4:
            parts += [pin(place, end, *size[:, 0] / 2), block(size[1] + 0.08).translate(tuple(end))]
        else:
            parts.append(
                union(*(block(s).translate(tuple(p)) for s, p in zip(size, (place, end), strict=True))).hull()
            )
        place = end
    return Design(union(*parts).trim_by_plane((0, 0, 1), 0), [face(2, 0)], [Sphere(tuple(place), 0.17)])


FAMILIES: dict[str, Callable[[Generator], Design]] = {
    family.__name__: family
    for family in (
        lug,
        clevis,
        pocketed,
        ribbed,
        sheet,
        shaft,
        plate,
        girder,
        truss,
        housing,
        arch,
        free,
        lever,
        flange,
        hook,
    )
}
