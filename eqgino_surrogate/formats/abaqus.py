"""Abaqus and CalculiX input files, flat or as parts and instances."""

import re
from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path

import numpy as np
import pyvista as pv
from scipy.spatial.transform import Rotation

from .deck import SHELLS, SOLIDS, Deck, lines_of
from .limits import check_points

INCLUDE = re.compile(r"\s*\*include\s*,\s*input\s*=(.+)", re.IGNORECASE)
SOLID, SHELL = re.compile(r"(?:D?C3D|SC|COH3D)(\d+)"), re.compile(r"(?:S|STRI|M3D|R3D|SFM3D|CPS|CPE)(\d)")
GENERATORS = ("NGEN", "NFILL", "NCOPY", "NMAP", "ELGEN", "ELCOPY", "SYSTEM")
SIDES = {  # the corners of S1, S2 and so on, by an element's number of corners
    4: ("012", "013", "123", "023"),
    6: ("012", "345", "0134", "1245", "0235"),
    8: ("0123", "4567", "0145", "1256", "2367", "0347"),
}
EDGES = {4: "01 12 02 03 13 23", 6: "01 12 02 34 45 35 03 14 25", 8: "01 12 23 03 45 56 67 47 04 15 26 37"}


def read_abaqus(path: Path) -> pv.UnstructuredGrid:
    """The assembly, with its sets and surfaces. Those of an instance are named `INSTANCE.SET`."""
    whole, parts = Deck(), {}
    deck = whole
    instance: tuple[str, list[list[str]]] = "", []
    for keyword, options, rows in _blocks(path):
        owner = options.get("INSTANCE", "")
        if keyword == "PART":
            deck = parts[options["NAME"].upper()] = Deck()
        elif keyword == "INSTANCE":
            deck, instance = parts[options["PART"].upper()].copy(), (options["NAME"], rows)
        elif keyword in ("ENDPART", "ENDINSTANCE"):
            if keyword == "ENDINSTANCE":
                _place(deck, whole, *instance)
                check_points(len(whole.nodes), path)
            deck = whole
        elif (keyword in GENERATORS and rows) or (
            keyword == "NODE" and options.get("SYSTEM", "R").upper() != "R"
        ):
            raise ValueError(f"it makes or places nodes with *{keyword}; export it with plain coordinates")
        elif keyword == "NODE":
            nodes = {int(row[0]): [float(text or 0) for text in [*row[1:], "", ""][:3]] for row in rows}
            deck.nodes.update(nodes)  # type: ignore[arg-type]
            if "NSET" in options:
                deck.node_sets[options["NSET"]] += nodes
        elif keyword == "ELEMENT":
            _add_elements(deck, options, list(map(int, filter(None, chain.from_iterable(rows)))), len(rows))
        elif keyword in ("NSET", "ELSET"):
            named = deck.node_sets if keyword == "NSET" else deck.element_sets
            for row in rows:
                if "GENERATE" in options:
                    members = range(int(row[0]), int(row[1]) + 1, int([*row, ""][2] or 1))
                    check_points(len(members) + len(named[options[keyword]]), path)
                    row = list(map(str, members))
                named[options[keyword]] += _members(named, row, owner)
        elif keyword == "SURFACE":
            _add_surface(deck, options, rows)
    if deck is not whole:
        raise ValueError("it is cut off inside a part or an instance")
    for named in (whole.node_sets, whole.element_sets):
        for name in [name for name in named if name.startswith("_")]:  # Abaqus's own, behind its surfaces
            del named[name]
    return whole.mesh(path)


def _blocks(path: Path) -> Iterator[tuple[str, dict[str, str], list[list[str]]]]:
    """Each keyword with its options and its rows of data."""
    block: tuple[str, dict[str, str], list[list[str]]] = "", {}, []
    for line in map(str.strip, lines_of(path, INCLUDE)):
        if line.startswith("**") or not line:
            continue
        words = line.split(",")
        if " " in line or '"' in line or "\t" in line:
            words = [word.strip().strip('"') for word in words]
        if line.startswith("*"):
            yield block
            pairs = (word.partition("=") for word in words[1:])
            options = {key.strip().upper(): value.strip(' "') for key, _, value in pairs}
            if "INPUT" in options and words[0].upper() in ("*NODE", "*ELEMENT"):
                raise ValueError(f"its {words[0]} data lie in another file; use *INCLUDE for that")
            block = words[0][1:].upper().replace(" ", ""), options, []
        else:
            block[2].append(words)
    yield block


def _members(sets: dict[str, list], words: list[str], instance: str = "") -> list:
    """The keys that numbers, `INSTANCE.number` and names of sets stand for."""
    members: dict = {}
    for word in filter(None, words):
        owner, _, number = word.rpartition(".")
        if number.isdigit():
            members[((owner or instance).upper(), int(number)) if owner or instance else int(number)] = None
        else:
            name = f"{instance}.{word}".lstrip(".").upper()
            members |= dict.fromkeys(
                next((keys for known, keys in sets.items() if known.upper() == name), ())
            )
    return list(members)


def _add_elements(deck: Deck, options: dict[str, str], numbers: list[int], rows: int) -> None:
    name = options["TYPE"].upper()
    kinds, found = (SOLIDS, solid) if (solid := SOLID.match(name)) else (SHELLS, SHELL.match(name))
    if not found or int(found[1]) not in kinds:
        deck.skipped[f"{name} elements"] += rows
        return
    table, kind = np.reshape(numbers, (-1, int(found[1]) + 1)), kinds[int(found[1])]
    deck.elements.update(
        zip(keys := table[:, 0].tolist(), zip(repeat(kind), table[:, 1:].tolist()), strict=True)
    )
    if "ELSET" in options:
        deck.element_sets[options["ELSET"]] += keys


def _add_surface(deck: Deck, options: dict[str, str], rows: list[list[str]]) -> None:
    """Store a surface as the set of its nodes."""
    nodes = deck.node_sets[options["NAME"]]
    for name, side, *_ in ([*row, ""] for row in rows):
        if options.get("TYPE", "").upper() == "NODE":
            nodes += _members(deck.node_sets, [name])
            continue
        for kind, own in (
            deck.elements[key] for key in _members(deck.element_sets, [name]) if key in deck.elements
        ):
            corners = {10: 4, 15: 6, 20: 8}.get(len(own), len(own))
            if kind in SOLIDS.values() and corners in SIDES and side[1:].isdigit():
                face = set(SIDES[corners][int(side[1:]) - 1])
                spans = [*map(str, range(corners)), *EDGES[corners].split()]
                own = [node for node, span in zip(own, spans, strict=False) if set(span) <= face]
            nodes += own


def _place(part: Deck, whole: Deck, name: str, rows: list[list[str]]) -> None:
    """Add an instance: moved by its first row, then turned about the line in its second."""
    points, tag = np.reshape(list(part.nodes.values()), (-1, 3)), name.upper()
    for row in ([float(text) for text in row if text] for row in rows):
        if len(row) == 7:
            axis = np.subtract(row[3:6], row[:3])
            points = Rotation.from_rotvec(axis / np.linalg.norm(axis) * row[6], degrees=True).apply(
                points - row[:3]
            )
        points = points + row[:3]
    whole.nodes |= {(tag, key): point for key, point in zip(part.nodes, points.tolist(), strict=True)}
    whole.elements |= {
        (tag, key): (kind, [(tag, n) for n in nodes]) for key, (kind, nodes) in part.elements.items()
    }
    whole.element_sets[name] = [(tag, key) for key in part.elements]
    whole.skipped += part.skipped
    for own, all_sets in ((part.node_sets, whole.node_sets), (part.element_sets, whole.element_sets)):
        all_sets.update({f"{name}.{label}": [(tag, key) for key in keys] for label, keys in own.items()})
