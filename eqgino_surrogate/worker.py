"""The long-lived process behind the ParaView filter. It ends when its input pipe closes.

A message is one line of JSON, whose `arrays` lists `[name, dtype, shape]`, and then those arrays' bytes.
"""

import json
import math
import os
import sys
import threading
from collections.abc import Iterator
from queue import SimpleQueue
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

PROTOCOL = 1
MAX_HEADER, MAX_MESSAGE = 1 << 20, 16 << 30
TYPES = ("|u1", "<i4", "<i8", "<f4", "<f8")
POLYGONS = (5, 7, 9)

Arrays = dict[str, NDArray]


def send(pipe: IO[bytes], header: dict[str, Any], arrays: Arrays) -> None:
    """Write one message."""
    arrays = {name: np.ascontiguousarray(values) for name, values in arrays.items()}
    listed = [(name, values.dtype.str, values.shape) for name, values in arrays.items()]
    pipe.write(json.dumps(header | {"arrays": listed}).encode() + b"\n")
    for values in arrays.values():
        pipe.write(values.ravel().view(np.uint8).data)
    pipe.flush()


def messages(pipe: Any) -> Iterator[tuple[dict[str, Any], Arrays]]:
    """Read messages until the pipe closes. After a malformed one, nothing more can be trusted."""
    while line := pipe.readline(MAX_HEADER):
        try:
            header, arrays, room = json.loads(line), {}, MAX_MESSAGE
            for name, dtype, shape in header.pop("arrays"):
                if dtype not in TYPES or min(shape) < 0 or (room := room - 8 * math.prod(shape)) < 0:
                    raise ValueError("an array of no known type, or too large")
                arrays[str(name)] = values = np.empty(shape, dtype)
                if pipe.readinto(values.ravel().view(np.uint8)) != values.nbytes:
                    raise ValueError("it is cut off")
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError, MemoryError) as error:
            raise InputError(f"The worker got a malformed message: {error}.") from error
        yield header, arrays


class Worker:
    """Answers requests, and keeps the last mesh that it was sent."""

    def __init__(self) -> None:
        self.mesh: Any = None

    def answer(self, header: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
        """The reply. Whatever goes wrong is one line in its `error`."""
        try:
            if header["protocol"] != PROTOCOL:
                raise InputError("The plugin is from another version. Run: eqgino paraview install")
            return self._read(header["read"]) if "read" in header else self._predict(header, arrays)
        except Exception as error:
            known = isinstance(error, InputError | OSError)
            return {"error": " ".join((str(error) if known else repr(error)).split())}, {}

    def _read(self, path: str) -> tuple[dict[str, Any], Arrays]:
        from .formats.read import own_unit, read

        mesh: Any = read(path)
        return {"unit": own_unit(mesh)}, {**_triangles("", mesh), **mesh.cell_data}

    def _predict(self, header: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
        from .batch import turned
        from .case_file import Case, condition_from_json
        from .prediction import predict
        from .values import named_numbers, size_of
        from .wording import row_of, trust

        if "points" in arrays:
            self.mesh = None  # lest a failure here leave the last part in its place
            self.mesh = _mesh(*(arrays.pop(name) for name in ("points", "types", "offsets", "corners")))
        mesh = self.mesh.copy(deep=False)
        for key, values in arrays.items():
            where, name = key.split(" ", 1)
            getattr(mesh, f"{where}_data").set_array(values, name)
        mesh.field_data.update(header["field_data"])
        if header["case_file"]:
            case = Case.load(header["case_file"])
        else:
            case = Case(condition_from_json(header["condition"]))
        axis = header.get("axis") if getattr(case.condition, "clearance", None) is None else None  # about up
        result = predict(
            mesh,
            turned(case.condition, header["turn"], axis) if header["turn"] else case.condition,
            header["units"] or case.units,
            header["model"] or case.model,
            header["device"],
            header["extrapolate"] or case.extrapolate,
            case.parameters | named_numbers(header["parameters"]),
        )
        summary, marks = result.summary, result.marks
        size = f"{size_of(mesh.bounds)} {summary['length_unit']}"
        lines = [result.headline, f"The part measures {size}.", trust(summary)]
        if result.coarse and not header["refine"]:
            lines.append("The colours are those of the corners. Tick Refine Faces to see between them.")
        row = {"caption": "\n".join(lines), **row_of(summary)}
        reply = {"row": row, "shown": result.shown, "summary": summary}
        fields, out = result.mesh, {"marks mark": marks["mark"], **_triangles("marks ", marks)}
        if header["refine"]:
            out |= _triangles("skin ", fields := result.surface)
        return reply, out | {f"field {name}": fields.point_data[name] for name in result.fields}


def _triangles(start: str, surface: Any) -> Arrays:
    return {f"{start}points": surface.points, f"{start}triangles": surface.regular_faces}


def _mesh(points: NDArray, types: NDArray, offsets: NDArray, corners: NDArray) -> Any:
    import pyvista as pv

    if (
        len(offsets) != len(types) + 1
        or offsets[0]
        or offsets[-1] != len(corners)
        or (np.diff(offsets) < 0).any()
    ):
        raise InputError("The mesh's cells are damaged.")
    if np.isin(types, POLYGONS).all():
        return pv.PolyData(points, faces=pv.CellArray.from_arrays(offsets, corners, deep=True))
    return pv.UnstructuredGrid(np.insert(corners, offsets[:-1], np.diff(offsets)), types, points)


def main() -> None:
    """Serve the standard streams."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not land among the replies
    requests: SimpleQueue[tuple[dict[str, Any], Arrays]] = SimpleQueue()

    def listen() -> None:
        try:
            for message in messages(sys.stdin.buffer):
                requests.put(message)
        except InputError as error:
            print(error, file=sys.stderr, flush=True)
        os._exit(0)  # at once, even in the middle of a prediction

    worker = Worker()
    threading.Thread(target=listen, daemon=True).start()
    while True:
        send(replies, *worker.answer(*requests.get()))


if __name__ == "__main__":
    main()
