"""Nastran and OptiStruct bulk data, in small, large and free fields."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyvista as pv
from numpy.typing import NDArray

from .deck import SHELLS, SOLIDS, Deck, lines_of
from .limits import check_nesting, check_points

INCLUDE = re.compile(r"\s*include\s+(.+)", re.IGNORECASE)
BULK = re.compile(r"\s*begin\s+bulk\b", re.IGNORECASE)
SOLID_CARDS = {"CTETRA": 4, "CPYRAM": 5, "CPYRA": 5, "CPENTA": 6, "CHEXA": 8}
SHELL_CARDS = {"CTRIA3": 3, "CTRIAR": 3, "CTRIA6": 6, "CQUAD4": 4, "CQUADR": 4, "CQUAD8": 8}
VTK_ORDER = {15: [*range(9), 12, 13, 14, 9, 10, 11], 20: [*range(12), *range(16, 20), *range(12, 16)]}


def read_nastran(path: Path) -> pv.UnstructuredGrid:
    """The mesh, with the sets `SPC_n`, `FORCE_n`, `SET_n`, `RBE2`, `RBE3` and `PROPERTY_n`."""
    deck, systems, placed = Deck(), {}, {}
    for name, *fields in _cards(path):
        fields += [""] * 8
        if name == "GRID":
            deck.nodes[int(fields[0])] = [_real(text) for text in fields[2:5]]
            if int(fields[1] or 0):
                placed[int(fields[0])] = int(fields[1])
        elif name in SOLID_CARDS or name in SHELL_CARDS:
            nodes = [int(text) for text in fields[2 : 2 + SHELL_CARDS.get(name, 20)] if text and text != "0"]
            kinds = SOLIDS if name in SOLID_CARDS else SHELLS
            if name in SOLID_CARDS and len(nodes) not in (10, 13, 15, 20):  # some middle nodes are left blank
                nodes = nodes[: SOLID_CARDS[name]]
            order = VTK_ORDER.get(len(nodes))
            deck.elements[int(fields[0])] = kinds[len(nodes)], [nodes[i] for i in order] if order else nodes
            deck.element_sets[f"PROPERTY_{fields[1]}"].append(int(fields[0]))
        elif name in ("CORD2R", "CORD2C", "CORD2S"):
            systems[int(fields[0])] = (
                name[-1],
                int(fields[1] or 0),
                np.reshape([*map(_real, fields[2:11])], (3, 3)),
            )
        elif name in ("SPC", "SPC1", "FORCE", "SET1"):
            members = {"SPC": fields[1:5:3], "SPC1": fields[2:], "FORCE": fields[1:2], "SET1": fields[1:]}[
                name
            ]
            deck.node_sets[f"{name.rstrip('1')}_{fields[0]}"] += _numbers(members, path)
        elif name == "RBE2":
            deck.node_sets[name] += _numbers(fields[3:], path)
        elif name == "RBE3":
            words = " ".join(fields[4:]).upper().split("UM")[0]
            deck.node_sets[name] += _numbers(
                re.sub(r"\S*\.\S*\s+\d+", "", words).split(), path
            )  # less weights
        elif name.startswith("C") and not name.startswith("CORD"):
            deck.skipped[f"{name} cards"] += 1

    def basic(point: NDArray, number: int, depth: int = 0) -> NDArray:
        if number == 0:
            return point
        check_nesting(depth, path)
        if number not in systems:
            raise ValueError(f"its nodes lie in the coordinate system {number}, which no CORD2 card defines")
        kind, parent, corners = systems[number]
        if parent:
            systems[number] = (
                kind,
                0,
                (corners := np.array([basic(corner, parent, depth + 1) for corner in corners])),
            )
        r, (a, b), z = point[0], np.radians(point[1:]), point[2]
        if kind != "R":
            point = np.array(
                [r * np.cos(a), r * np.sin(a), z]
                if kind == "C"
                else [r * np.sin(a) * np.cos(b), r * np.sin(a) * np.sin(b), r * np.cos(a)]
            )
        up, towards = corners[1:] - corners[0]
        axes = np.array([np.cross(np.cross(up, towards), up), np.cross(up, towards), up])
        return corners[0] + point @ (axes / np.linalg.norm(axes, axis=1, keepdims=True))

    for node, number in placed.items():
        deck.nodes[node] = basic(np.array(deck.nodes[node]), number).tolist()
    return deck.mesh(path)


def _cards(path: Path) -> Iterator[list[str]]:
    """Each card's name and fields, with its continuation lines joined on."""
    lines = [line.partition("$")[0].rstrip().expandtabs(8) for line in lines_of(path, INCLUDE)]
    start = next((row + 1 for row, line in enumerate(lines) if BULK.match(line)), 0)
    card: list[str] = []
    for line in filter(None, lines[start:]):
        if "," in line:
            head, *fields = line.split(",")
            count = 4 if "*" in head else 8
            fields = (
                fields[:count]
                if fields[count:][:1] in ([], [""]) or fields[count].strip()[:1] in "+*"
                else fields
            )
            fields += [""] * (count - len(fields))
        else:
            head, width = line[:8], 16 if "*" in line[:8] else 8
            fields = [line[at : at + width] for at in range(8, 72, width)]
        if head.strip()[:1].isalpha():
            if card:
                yield card
            card = [head.strip(" *").upper()]
            if card == ["ENDDATA"]:
                return
        card += map(str.strip, fields)
    if start:
        raise ValueError("it is cut off before ENDDATA")
    if card:
        yield card


def _real(text: str) -> float:
    """Nastran may leave out an exponent's E, as in 1.5-3."""
    try:
        return float(text)
    except ValueError:
        return float(re.sub(r"(?<=[\d.])([+-])", r"E\1", text.upper().replace("D", "E")) or 0)


def _numbers(words: list[str], path: Path) -> list[int]:
    numbers: list[int] = []
    for before, word in zip(["", *(words := [word for word in words if word])], words, strict=False):
        if word.isdigit():
            first = numbers[-1] + 1 if before.upper() == "THRU" else int(word)
            check_points(len(numbers) + int(word) - first, path)
            numbers += range(first, int(word) + 1)
    return numbers
