"""The EqGINO Predict filter and the EqGINO CAD reader, for ParaView 5.11 and newer.

ParaView's Python has no torch, so the work is done by a worker in the package's own environment.
"""

import inspect
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
import paraview
from paraview.util.vtkAlgorithm import smproperty, smproxy
from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy
from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkFiltersCore import vtkAppendFilter
from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter
from vtkmodules.vtkParallelCore import vtkMultiProcessController

PYTHON = "python3"  # `eqgino paraview install` writes the package's interpreter here
PROTOCOL = 1
FOREIGN = re.compile(
    r"PYTHON|(DY)?LD_|__PYVENV|VTK_|QT_|LIBGL_"
)  # ParaView's own libraries must not load there
FROM_FILE, CUSTOM = "From the file", "custom"
NAMED, PICKED, SELECTED = "Names or shapes", "Picked points", "Selection"
MATERIALS = ("steel", "stainless-steel", "aluminium", "titanium", "magnesium", "copper", "abs", "nylon")

Arrays = dict[str, np.ndarray]


class Refusal(Exception):
    """One line for the user."""


class Worker:
    """Started on first use, and again after a crash. It ends by itself when ParaView's end of the pipe closes."""

    process: Any = None
    mesh_key: object = None

    def ask(
        self, header: dict, arrays: Callable[[], Arrays], progress: Callable[[float], None]
    ) -> tuple[dict, Arrays]:
        """Send a request, and wait for the reply while the progress bar moves."""
        for _ in range(2):
            if self.process is None or self.process.poll() is not None:
                self._start()
            with ThreadPoolExecutor(1) as pool:
                reply, began = pool.submit(self._exchange, header, arrays()), time.monotonic()
                while not wait([reply], 0.1).done:
                    progress(1 - 3 / (3 + time.monotonic() - began))
            if not reply.exception():
                if "error" in reply.result()[0]:
                    raise Refusal(reply.result()[0]["error"])
                return reply.result()
            self.process.kill()
            self.process.wait()
        self.log.seek(0)
        said = self.log.read().decode(errors="replace").strip().splitlines() or [
            "it may have run out of memory"
        ]
        raise Refusal(f"The worker stopped: {said[-1]}. Run: eqgino doctor")

    def _start(self) -> None:
        self.mesh_key, self.log = None, tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        try:
            self.process = subprocess.Popen(
                [os.environ.get("EQGINO_PYTHON", PYTHON), "-P", "-m", "eqgino_surrogate.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.log,
                env={name: value for name, value in os.environ.items() if not FOREIGN.match(name)},
                creationflags=0x08000000 if sys.platform == "win32" else 0,  # no console window
            )
        except OSError as error:
            raise Refusal(f"The worker cannot start: {error}. Run: eqgino paraview install") from error

    def _exchange(self, header: dict, arrays: Arrays) -> tuple[dict, Arrays]:
        listed = [(name, values.dtype.str, values.shape) for name, values in arrays.items()]
        self.process.stdin.write(
            json.dumps({**header, "protocol": PROTOCOL, "arrays": listed}).encode() + b"\n"
        )
        self.process.stdin.writelines(values.ravel().view(np.uint8).data for values in arrays.values())
        self.process.stdin.flush()
        reply = json.loads(self.process.stdout.readline())
        received = {name: np.empty(shape, dtype) for name, dtype, shape in reply["arrays"]}
        for values in received.values():
            if self.process.stdout.readinto(values.ravel().view(np.uint8)) != values.nbytes:
                raise EOFError
        return reply, received


worker = Worker()
DEFAULTS: dict[str, Any] = {}


def _shown_if(conditions: dict[str, object]) -> str:
    rule = '<PropertyWidgetDecorator type="GenericDecorator" mode="visibility" property="{}" value="{}"/>'
    return "".join(rule.format(*pair) for pair in conditions.items())


def _property(
    name: str, default: Any, text: str, domain: str = "", more: str = "", hints: str = "", **when: object
) -> str:
    """The XML of a property, whose kind follows from its default."""
    DEFAULTS[name], values = default, default if isinstance(default, list | tuple) else [default]
    kind = {str: "String", bool: "Int", float: "Double"}[type(values[0])]
    domain = '<BooleanDomain name="bool"/>' if kind == "Int" else domain
    more += ' animateable="1"' * (kind == "Double")
    shown = " ".join(str(int(value) if kind == "Int" else value) for value in values)
    return f"""<{kind}VectorProperty name="{name}" command="Set{name}" number_of_elements="{len(values)}"
        default_values="{shown}" {more}>{domain}<Documentation>{escape(text)}</Documentation>
        <Hints>{hints}{_shown_if(when)}</Hints></{kind}VectorProperty>"""


def _choice(name: str, options: tuple[str, ...], text: str, more: str = "", **when: Any) -> str:
    strings = "".join(f'<String value="{option}"/>' for option in options)
    return _property(
        name, options[0], text, f'<StringListDomain name="list">{strings}</StringListDomain>', more, **when
    )


def _on_part(mode: str) -> str:
    needs = '<RequiredProperties><Property function="Input" name="Input"/></RequiredProperties>'
    return f'<BoundsDomain name="range" default_mode="{mode}">{needs}</BoundsDomain>'


def _group(label: str, widget: str, members: dict[str, str], **when: object) -> str:
    listed = "".join(f'<Property function="{role}" name="{name}"/>' for role, name in members.items())
    return f'<PropertyGroup label="{label}" panel_widget="{widget}">{listed}<Hints>{_shown_if(when)}</Hints></PropertyGroup>'


def _region(name: str, port: int, meaning: str) -> str:
    source = f"{name}From"
    shapes = "faces:3,7, patch:X,Y,Z, box:X1,Y1,Z1,X2,Y2,Z2, sphere:X,Y,Z,R or cylinder:X1,Y1,Z1,X2,Y2,Z2,R"
    text = (
        f"Where the part {meaning}: an array (not zero is in), a block's name, {shapes}. Join several with +."
    )
    repeats = f'repeat_command="1" number_of_elements_per_command="3" clean_command="Clear{name}Points"'
    picks = "One point on each face or in each hole. Add a row with +, hover over the part, and press P to put that point there."
    return f"""
        {_choice(source, (NAMED, PICKED, SELECTED), f"How to say where the part {meaning}.", Physics="Load")}
        {_property(name, name.lower(), text, Physics="Load", **{source: NAMED})}
        {_property(f"{name}Points", [0.0, 0.0, 0.0], picks, more=repeats)}
        {_group(f"{name} points", "InteractivePolyLine", {"HandlePositions": f"{name}Points"}, Physics="Load", **{source: PICKED})}
        <InputProperty name="{name}Selection" command="SetInputConnection" port_index="{port}" null_on_empty="1">
          <DataTypeDomain name="input_type"><DataType value="vtkSelection"/></DataTypeDomain>
          <Documentation>Select cells or points of the input where the part {meaning}, and copy them here.</Documentation>
          <Hints><Optional/><SelectionInput/>{_shown_if({"Physics": "Load", source: SELECTED})}</Hints>
        </InputProperty>"""


FILE, OPTIONAL, ADVANCED = '<FileListDomain name="files"/>', "<AcceptAnyFile/>", 'panel_visibility="advanced"'
PANEL = f"""
    <Documentation short_help="Predict pressure and shear, or displacement and stress, on a part.">
      Predicts the fields that a wind or a load gives on the input, which is taken as one body.</Documentation>
    <OutputPort name="Fields" index="0"/><OutputPort name="Summary" index="1"/><OutputPort name="Marks" index="2"/>
    <Hints><OutputPort name="Summary" index="1" type="text"/></Hints>
    {_choice("Physics", ("Wind", "Load"), "Wind gives pressure and wall shear. Load gives displacement and stress.")}
    {_choice("Units", (FROM_FILE, "m", "cm", "mm", "um", "in", "ft"), "The input's length unit. The summary shows the part's size in it.")}
    {_property("UseArrow", False, "Take the direction from an arrow that you drag in the view.")}
    {_property("Direction", (1.0, 0.0, 0.0), "The way the air moves or the force pulls. Its length does not matter.", UseArrow=0)}
    <!-- A group stands where its first member does, and the input is a member of the arrow's. -->
    <InputProperty name="Input" command="SetInputConnection" port_index="0">
      <ProxyGroupDomain name="groups"><Group name="sources"/><Group name="filters"/></ProxyGroupDomain>
      <DataTypeDomain name="input_type"><DataType value="vtkDataSet"/></DataTypeDomain>
      <Documentation>A closed surface or a volume mesh, in one piece or in blocks.</Documentation>
    </InputProperty>
    {_property("ArrowTail", (0.0, 0.0, 0.0), "Where the arrow starts.", _on_part("min"))}
    {_property("ArrowTip", (1.0, 0.0, 0.0), "Where the arrow ends.", _on_part("max"))}
    {_group("Arrow", "InteractiveLine", {"Point1WorldPosition": "ArrowTail", "Point2WorldPosition": "ArrowTip", "Input": "Input"}, UseArrow=1)}
    {_property("Speed", 20.0, "The wind's speed in m/s.", Physics="Wind")}
    {_property("Density", 1.225, "The fluid's density in kg/m3: air 1.225, water 998.", Physics="Wind")}
    {_property("KinematicViscosity", 1.5e-5, "In m2/s: air 1.5e-5, water 1e-6.", Physics="Wind")}
    {_property("Up", (0.0, 0.0, 0.0), "Which way is up, for lift and side force. Leave it zero if there is no up.", Physics="Wind")}
    {_property("Ground", False, "Put a level ground under the body, square to Up (z if that is zero). The wind is kept level.", Physics="Wind")}
    {_property("Clearance", 0.0, "In metres, from the body's lowest point down to the ground. At zero it stands there.", Physics="Wind", Ground=1)}
    {_property("Force", 1000.0, "The force's size in N. It is spread evenly over the loaded region.", Physics="Load")}
    {_property("Moment", (0.0, 0.0, 0.0), "In N m, about the loaded region's centroid.", Physics="Load")}
    {_choice("Material", (*MATERIALS, CUSTOM), "Typical constants at room temperature, or your own.", Physics="Load")}
    {_property("YoungsModulus", 210e9, "In Pa.", Physics="Load", Material=CUSTOM)}
    {_property("PoissonsRatio", 0.3, "From 0 to below 0.5.", Physics="Load", Material=CUSTOM)}
    {_property("YieldStrength", 0.0, "In Pa, for the safety factor. Zero if it is not known.", Physics="Load", Material=CUSTOM)}
    {_region("Fixed", 1, "is held")}
    {_region("Loaded", 2, "is loaded")}
    {_property("Turn", 0.0, "Degrees to turn the wind or the load by. Animate it for a sweep.", '<DoubleRangeDomain name="range" min="-180" max="180"/>')}
    {_property("TurnAxis", (0.0, 0.0, 1.0), "The axis of that turn. Over a ground it is Up.", more=ADVANCED)}
    {_property("Extrapolate", False, "Answer outside the model's range too. The result is then marked as such.")}
    {_property("RefineFaces", False, "Give the part's skin with its large triangles cut, in place of the input, so that fields show across flat faces.")}
    {_property("Model", "", "A model file of your own. Leave it empty for the bundled one.", FILE, hints=OPTIONAL)}
    {_property("Parameters", "", "Design parameters that your model takes, such as slant=25; length=1.2.", more=ADVANCED)}
    {_property("CaseFile", "", "A case file, whose wind or load takes the place of the one set above.", FILE, ADVANCED, OPTIONAL)}
    {_choice("Device", ("auto", "cpu", "cuda"), "Where the model runs. Auto takes a GPU if there is one.", ADVANCED)}
"""


def _leaves(data: Any, names: tuple[str, ...] = ()) -> list[tuple[tuple[str, ...], Any]]:
    """The data sets in a tree of blocks, each with the names of the blocks that it lies in."""
    if data is None or isinstance(data, model.vtkDataSet):
        return [(names, data)] if data is not None and data.GetNumberOfPoints() else []
    walk, found = data.NewIterator(), []
    if walk.IsA("vtkDataObjectTreeIterator"):
        walk.TraverseSubTreeOff()
        walk.VisitOnlyLeavesOff()
    walk.InitTraversal()
    while not walk.IsDoneWithTraversal():
        name = (
            walk.GetCurrentMetaData().Get(model.vtkCompositeDataSet.NAME())
            if walk.HasCurrentMetaData()
            else None
        )
        found += _leaves(walk.GetCurrentDataObject(), (*names, (name or "").lower()))
        walk.GoToNextItem()
    return found


def _geometry(pieces: list) -> Arrays:
    """The pieces as one mesh, with their points and cells in order."""
    first = pieces[0] if len(pieces) == 1 else None
    if isinstance(first, model.vtkPolyData) and 0 < first.GetNumberOfPolys() == first.GetNumberOfCells():
        return _listed(
            first, np.full(first.GetNumberOfCells(), model.VTK_POLYGON, np.uint8), first.GetPolys()
        )
    append = vtkAppendFilter()
    for piece in pieces:
        bare = piece.NewInstance()
        bare.CopyStructure(piece)
        append.AddInputData(bare)
    append.Update()
    grid = append.GetOutput()
    if not grid.GetNumberOfCells():
        raise Refusal("The input has no faces or solid cells.")
    kinds = (
        "GetCellTypesArray" if hasattr(grid, "GetCellTypesArray") else "GetCellTypes"
    )  # renamed in VTK 9.6
    if model.VTK_POLYHEDRON in vtk_to_numpy(getattr(grid, kinds)()):
        cutter = vtkDataSetTriangleFilter()
        cutter.SetInputData(grid)
        cutter.Update()
        grid = cutter.GetOutput()
    return _listed(grid, vtk_to_numpy(getattr(grid, kinds)()), grid.GetCells())


def _listed(data: Any, types: np.ndarray, cells: Any) -> Arrays:
    arrays = {
        "points": data.GetPoints().GetData(),
        "offsets": cells.GetOffsetsArray(),
        "corners": cells.GetConnectivityArray(),
    }
    return {"types": types.copy()} | {name: vtk_to_numpy(array).copy() for name, array in arrays.items()}


def _gathered(leaves: list, name: str) -> tuple[str, np.ndarray] | None:
    """The point array, cell array or block of this name, in any letter case, over all the leaves."""
    for where, count in (("Point", "GetNumberOfPoints"), ("Cell", "GetNumberOfCells")):
        parts, found = [], False
        for blocks, piece in leaves:
            data = getattr(piece, f"Get{where}Data")()
            alike = [
                data.GetArray(i)
                for i in range(data.GetNumberOfArrays())
                if (data.GetArrayName(i) or "").lower() == name.lower()
            ]
            array, inside = (
                data.GetArray(name) or next(iter(alike), None),
                where == "Cell" and name.lower() in blocks,
            )
            parts.append(vtk_to_numpy(array) if array else np.full(getattr(piece, count)(), inside))
            found = found or inside or array is not None
        if found:
            return where.lower(), np.concatenate(parts).astype(np.float32)
    return None


def _scalars(piece: Any) -> list[str]:
    arrays = [
        data.GetArray(i)
        for data in (piece.GetPointData(), piece.GetCellData())
        for i in range(data.GetNumberOfArrays())
    ]
    return [array.GetName() for array in arrays if array and array.GetNumberOfComponents() == 1]


def _selected(data: Any, selection: Any, role: str) -> tuple[str, np.ndarray]:
    from paraview.modules.vtkPVVTKExtensionsExtraction import vtkPVExtractSelection  # it knows queries

    extract, marked = vtkPVExtractSelection(), data.NewInstance()
    if selection is not None:
        extract.PreserveTopologyOn()
        extract.SetInputData(0, data)
        extract.SetInputData(1, selection)
        extract.Update()
        marked = extract.GetOutputDataObject(0)
    if (found := _gathered(_leaves(marked), "vtkInsidedness")) is None:
        raise Refusal(
            f"Nothing is selected for the {role} region. Select it, and press Copy Active Selection."
        )
    return found[0], (found[1] > 0).astype(np.uint8)


def _array(name: str, values: Any) -> Any:
    if isinstance(values, str):
        array = core.vtkStringArray()
        array.InsertNextValue(values)
    else:
        array = numpy_to_vtk(np.atleast_1d(values), deep=True)
    array.SetName(name)
    return array


def _fill(surface: Any, arrays: Arrays) -> None:
    """Make polygonal data of points, triangles and cell arrays."""
    points, cells = core.vtkPoints(), model.vtkCellArray()
    points.SetData(_array("points", arrays.pop("points")))
    cells.SetData(3, numpy_to_vtkIdTypeArray(arrays.pop("triangles").astype(np.int64).ravel(), deep=True))
    surface.SetPoints(points)
    surface.SetPolys(cells)
    for name, values in arrays.items():
        surface.GetCellData().AddArray(_array(name, values))


def _named(start: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(start): values for name, values in arrays.items() if name.startswith(start)}


def _level(direction: np.ndarray, up: np.ndarray) -> np.ndarray:
    level = direction - up * (direction @ up) / (up @ up)
    if np.linalg.norm(level) < 1e-3:
        raise Refusal("Over a ground the wind cannot blow straight up or down. Check Direction and Up.")
    return level / np.linalg.norm(level)


def _refuse_pieces() -> None:
    controller = vtkMultiProcessController.GetGlobalController()
    if controller and controller.GetNumberOfProcesses() > 1:
        raise Refusal("A body cannot be predicted piece by piece. Run ParaView's server as one process.")


@smproxy.filter(label="EqGINO Predict", support_reload=False)
@smproperty.xml(PANEL)
class EqGINOPredict(VTKPythonAlgorithmBase):
    """The input with its fields, a table of one row, and the arrow with the regions or the ground."""

    def __init__(self) -> None:
        super().__init__(nInputPorts=3, nOutputPorts=3)
        self.values: dict[str, Any] = {
            name: value.copy() if isinstance(value, list) else value for name, value in DEFAULTS.items()
        }

    def FillInputPortInformation(self, port: int, info: Any) -> int:
        info.Set(self.INPUT_REQUIRED_DATA_TYPE(), "vtkSelection" if port else "vtkDataObject")
        info.Set(self.INPUT_IS_OPTIONAL(), int(port > 0))
        return 1

    def FillOutputPortInformation(self, port: int, info: Any) -> int:
        info.Set(model.vtkDataObject.DATA_TYPE_NAME(), ("vtkDataObject", "vtkTable", "vtkPolyData")[port])
        return 1

    def RequestDataObject(self, _request: Any, inputs: Any, outputs: Any) -> int:
        first = model.vtkPolyData() if self.values["RefineFaces"] else self.GetInputData(inputs, 0, 0)
        for port, like in enumerate((first, model.vtkTable(), model.vtkPolyData())):
            output = self.GetOutputData(outputs, port)
            if output is None or output.GetClassName() != like.GetClassName():
                outputs.GetInformationObject(port).Set(model.vtkDataObject.DATA_OBJECT(), like.NewInstance())
        return 1

    def RequestData(self, _request: Any, inputs: Any, outputs: Any) -> int:
        data, *selections = (
            self.GetInputData(inputs, p, 0) if inputs[p].GetNumberOfInformationObjects() else None
            for p in range(3)
        )
        fields, table, marks = (self.GetOutputData(outputs, port) for port in range(3))
        self.SetProgressText("EqGINO")
        try:
            _refuse_pieces()
            reply, arrays = self._ask(data, selections)
        except Refusal as refusal:
            paraview.print_error(f"EqGINO: {refusal}")
            table.AddColumn(_array("error", str(refusal)))
            return 1
        if self.values["RefineFaces"]:
            _fill(data := model.vtkPolyData(), _named("skin ", arrays))
        _copy_with(fields, data, _named("field ", arrays), reply)
        for name, value in reply["row"].items():
            table.AddColumn(_array(name, value))
        _fill(marks, _named("marks ", arrays))
        for warning in reply["summary"]["warnings"]:
            paraview.print_warning(f"EqGINO: {warning}.")
        return 1

    def _ask(self, data: Any, selections: list) -> tuple[dict, Arrays]:
        values, leaves = self.values, _leaves(data)
        masks: Arrays = {}
        direction = (
            np.subtract(values["ArrowTip"], values["ArrowTail"])
            if values["UseArrow"]
            else np.array(values["Direction"])
        )
        direction = direction / (np.linalg.norm(direction) or 1)
        if values["Physics"].lower() == "wind":
            condition: dict[str, Any] = {"up": values["Up"] if any(values["Up"]) else None}
            if values["Ground"]:
                condition = {"up": condition["up"] or (0, 0, 1), "clearance": values["Clearance"]}
                direction = _level(direction, np.array(condition["up"]))
            condition["velocity"] = (values["Speed"] * direction).tolist()
            condition |= {"density": values["Density"], "kinematic_viscosity": values["KinematicViscosity"]}
        else:
            own = {"youngs_modulus": values["YoungsModulus"], "poissons_ratio": values["PoissonsRatio"]}
            material = (
                own | {"yield_strength": values["YieldStrength"] or None}
                if values["Material"] == CUSTOM
                else values["Material"]
            )
            condition = {
                "force": (values["Force"] * direction).tolist(),
                "moment": values["Moment"],
                "material": material,
            }
            for role, selection in zip(("Fixed", "Loaded"), selections, strict=True):
                condition[role.lower()] = self._pieces(role, data, selection, masks)
        wanted = [name for role in ("fixed", "loaded") for name in condition.get(role, ())] + ["face_id"] * (
            "force" in condition
        )
        if values["CaseFile"]:  # its regions may name any array
            wanted = sorted(
                {name for blocks, piece in leaves for name in (*blocks, *_scalars(piece)) if name}
            )
        for name in wanted:
            if found := _gathered(leaves, name):
                masks[f"{found[0]} {name}"] = found[1]
        header = {
            "condition": {values["Physics"].lower(): condition},
            "units": None if values["Units"] == FROM_FILE else values["Units"],
            "field_data": {
                name: value
                for _, piece in [*leaves, ((), data)]
                for name, value in _field_data(piece).items()
            },
            **{key: values[name] for key, name in SETTINGS.items()},
        }
        key = [(piece.GetAddressAsString(""), piece.GetMTime()) for _, piece in leaves]

        def arrays() -> Arrays:
            geometry = {} if worker.mesh_key == key else _geometry([piece for _, piece in leaves])
            worker.mesh_key = key
            return geometry | masks

        return worker.ask(header, arrays, self.UpdateProgress)

    def _pieces(self, role: str, data: Any, selection: Any, masks: Arrays) -> list[str]:
        source = self.values[f"{role}From"]
        if source == PICKED:
            return [
                "patch:{},{},{}".format(*point) for point in np.reshape(self.values[f"{role}Points"], (-1, 3))
            ]
        if source == SELECTED:
            where, mask = _selected(data, selection, role.lower())
            masks[f"{where} {role} selection"] = mask
            return [f"{role} selection"]
        return [piece.strip() for piece in re.split(r"(?<![\d.][eE])\+", self.values[role])]


SETTINGS = {"turn": "Turn", "axis": "TurnAxis", "extrapolate": "Extrapolate", "model": "Model"}
SETTINGS |= {"parameters": "Parameters", "case_file": "CaseFile", "device": "Device", "refine": "RefineFaces"}


def _setter(name: str, clears: bool = False) -> Callable[..., None]:
    def set_value(self: EqGINOPredict, *given: Any) -> None:
        if isinstance(DEFAULTS[name], list):  # a list is cleared, and then sent a point at a time
            self.values[name] = [] if clears else [*self.values[name], *given]
        else:
            self.values[name] = given if len(given) > 1 else "" if given[0] is None else given[0]
        self.Modified()

    return set_value


def _field_data(data: Any) -> dict[str, list]:
    """The single values that a data set carries: its unit and its design parameters."""
    held = data.GetFieldData()
    arrays = [held.GetAbstractArray(i) for i in range(held.GetNumberOfArrays())]
    single = [array for array in arrays if array.GetName() and array.GetNumberOfValues() == 1]
    numbers = {array.GetName(): [array.GetTuple1(0)] for array in single if array.IsNumeric()}
    return numbers | {
        a.GetName(): [a.GetValue(0)] for a in single if a.GetName() == "length_unit" and not a.IsNumeric()
    }


def _copy_with(output: Any, data: Any, fields: Arrays, reply: dict) -> None:
    """Make the output the input with new point arrays, and leave the input's own blocks as they are."""
    output.ShallowCopy(data)
    if not isinstance(data, model.vtkDataSet):
        output.CopyStructure(data)
        walk = data.NewIterator()
        walk.InitTraversal()
        while not walk.IsDoneWithTraversal():
            piece = walk.GetCurrentDataObject().NewInstance()
            piece.ShallowCopy(walk.GetCurrentDataObject())
            output.SetDataSet(walk, piece)
            walk.GoToNextItem()
    start = 0
    for _, piece in _leaves(output):
        end = start + piece.GetNumberOfPoints()
        for name, values in fields.items():
            piece.GetCellData().RemoveArray(name)
            piece.GetPointData().AddArray(_array(name, values[start:end]))
        piece.GetPointData().SetActiveScalars(reply["shown"])
        piece.GetPointData().SetActiveVectors(
            next((name for name in fields if fields[name].shape[1:] == (3,)), None)
        )
        start = end
    notes = model.vtkFieldData()
    notes.ShallowCopy(data.GetFieldData())
    notes.AddArray(_array("summary", json.dumps(reply["summary"])))
    notes.AddArray(_array("length_unit", reply["summary"]["length_unit"]))
    output.SetFieldData(notes)


@smproxy.reader(
    label="EqGINO CAD Reader",
    extensions="step stp iges igs STEP STP IGES IGS",
    file_description="CAD files (EqGINO)",
    support_reload=False,
)
class EqGINOCADReader(VTKPythonAlgorithmBase):
    """STEP and IGES as triangles in millimetres, with each one's CAD face in `face_id`."""

    def __init__(self) -> None:
        super().__init__(nInputPorts=0, nOutputPorts=1)
        self.path = ""

    @smproperty.xml(
        """<StringVectorProperty name="FileName" command="SetFileName" number_of_elements="1" panel_visibility="never">
        <FileListDomain name="files"/><Documentation>A STEP or IGES file.</Documentation></StringVectorProperty>"""
    )
    def SetFileName(self, path: str) -> None:
        self.path = path
        self.Modified()

    def RequestData(self, _request: Any, _inputs: Any, outputs: Any) -> int:
        surface = self.GetOutputData(outputs, 0)
        try:
            reply, arrays = worker.ask({"read": self.path}, dict, self.UpdateProgress)
        except Refusal as refusal:
            paraview.print_error(f"EqGINO: {refusal}")
            return 1
        _fill(surface, arrays)
        surface.GetFieldData().AddArray(_array("length_unit", reply["unit"]))
        return 1


_filter = inspect.unwrap(
    EqGINOPredict
)  # some versions' decorators hand back a function in place of the class
for _name in DEFAULTS:
    setattr(_filter, f"Set{_name}", _setter(_name))
    setattr(_filter, f"Clear{_name}", _setter(_name, clears=True))
