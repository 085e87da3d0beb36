"""What solver decks have in common: numbered nodes and elements, and named sets of them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from re import Pattern

import numpy as np
import pyvista as pv

from .limits import check_nesting, check_points
from .links import linked

NOTES_ARRAY = "reader_notes"
MAX_SETS = 200
SOLIDS = {
    4: pv.CellType.TETRA,
    5: pv.CellType.PYRAMID,
    6: pv.CellType.WEDGE,
    8: pv.CellType.HEXAHEDRON,
    10: pv.CellType.QUADRATIC_TETRA,
    13: pv.CellType.QUADRATIC_PYRAMID,
    15: pv.CellType.QUADRATIC_WEDGE,
    20: pv.CellType.QUADRATIC_HEXAHEDRON,
}
SHELLS = {
    3: pv.CellType.TRIANGLE,
    4: pv.CellType.QUAD,
    6: pv.CellType.QUADRATIC_TRIANGLE,
    8: pv.CellType.QUADRATIC_QUAD,
}


@dataclass
class Deck:
    """Nodes and elements under any keys."""

    nodes: dict[Hashable, list[float]] = field(default_factory=dict)
    elements: dict[Hashable, tuple[pv.CellType, list]] = field(default_factory=dict)
    node_sets: dict[str, list] = field(default_factory=lambda: defaultdict(list))
    element_sets: dict[str, list] = field(default_factory=lambda: defaultdict(list))
    skipped: Counter[str] = field(default_factory=Counter)

    def copy(self) -> "Deck":
        """A deck to add to. It shares the nodes' and the elements' own lists, which nothing changes."""
        node_sets, element_sets = (
            defaultdict(list, {name: [*keys] for name, keys in sets.items()})
            for sets in (self.node_sets, self.element_sets)
        )
        return Deck(dict(self.nodes), dict(self.elements), node_sets, element_sets, self.skipped.copy())

    def mesh(self, path: Path) -> pv.UnstructuredGrid:
        """The solids, or the shells if there are none, with each set as an array of ones and zeros."""
        check_points(len(self.nodes), path)
        solids = set(SOLIDS.values())
        elements = {key: value for key, value in self.elements.items() if value[0] in solids} or self.elements
        skipped = self.skipped + Counter({"shell elements": len(self.elements) - len(elements)})
        if not elements:
            raise ValueError(
                f"it holds no solid or shell elements{', only ' * bool(skipped)}{', '.join(skipped)}"
            )
        rows, places = (dict(zip(keys, count(), strict=False)) for keys in (self.nodes, elements))
        kinds, lists = zip(*elements.values(), strict=True)
        try:
            corners = np.fromiter(map(rows.__getitem__, chain.from_iterable(lists)), np.int64)
        except KeyError as lost:
            raise ValueError(f"an element uses the node {lost}, which it lacks") from None
        sizes = np.fromiter(map(len, lists), np.int64)
        cells = np.insert(corners, np.cumsum(sizes) - sizes, sizes)
        mesh = pv.UnstructuredGrid(
            cells, np.fromiter(kinds, np.uint8), np.array(list(self.nodes.values()), float)
        )
        for sets, numbers, data in (
            (self.node_sets, rows, mesh.point_data),
            (self.element_sets, places, mesh.cell_data),
        ):
            for name, members in list(sets.items())[:MAX_SETS]:
                if found := [numbers[key] for key in members if key in numbers]:
                    data.set_array(np.isin(np.arange(len(numbers)), found).astype(np.uint8), name)
            skipped += Counter({f"sets after the first {MAX_SETS}": len(sets) - MAX_SETS})
        if skipped:
            mesh.field_data[NOTES_ARRAY] = [f"left out {many} {kind}" for kind, many in skipped.items()]
        return mesh


def lines_of(
    path: Path, include: Pattern[str], root: Path | None = None, seen: list[Path] | None = None
) -> Iterator[str]:
    """A deck's lines, with those of the files that it includes from its own folder or below."""
    root, seen = root or path.resolve().parent, [] if seen is None else seen
    seen.append(path.resolve())
    check_nesting(seen.count(seen[-1]), path)
    # Latin-1 takes any byte, and only comments and names go beyond ASCII.
    for line in path.read_bytes().removeprefix(b"\xef\xbb\xbf").decode("latin-1").splitlines():
        if found := include.match(line):
            yield from lines_of(linked(path.parent, found[1].strip().strip("'\""), root), include, root, seen)
        else:
            yield line
