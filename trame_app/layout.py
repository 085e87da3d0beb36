"""The page: a bar, a panel of inputs, and the views."""

from typing import Any

from trame.ui.vuetify3 import VAppLayout
from trame.widgets import html, vtk
from trame.widgets import vuetify3 as v

import eqgino_surrogate as eq

from . import assets
from .inputs import CUSTOM, FLUIDS
from .scene import COLOUR_MAPS
from .session import VIEW_KEYS, VIEWS, Session
from .uploads import MAX_BYTES

ACTIONS = (
    "example",
    "begin_upload",
    "upload",
    "close_second",
    "set_unit",
    "aim",
    "click",
    "undo",
    "start_sweep",
    "toggle_check",
    "download",
)
QUIET = {"density": "compact", "hideDetails": True, "color": "primary"}
THEME = {
    "theme": {"themes": {"light": {"colors": {"primary": "#0b6e99"}}}},
    "defaults": {name: QUIET | {"variant": "outlined"} for name in ("VTextField", "VSelect")}
    | dict.fromkeys(("VSlider", "VSwitch", "VCheckbox"), QUIET)
    | {
        "VBtnToggle": {
            "density": "compact",
            "color": "primary",
            "variant": "outlined",
            "divided": True,
            "mandatory": True,
        }
    },
}
WIND, LOAD = "physics === 'wind'", "physics === 'load'"
LEVEL = f"({WIND} && ground)"
SHOWN_PITCH = f"({LEVEL} ? 0 : pitch)"


def build(server: Any, session: Session) -> None:
    """Lay the page out, and let it call the session's actions."""
    for name in ACTIONS:
        server.trigger(name)(session.guarded(getattr(session, name)))
    server.state.update({"trame__title": "EqGINO", "trame__favicon": "eqgino/icon.svg", "drawer": None})
    with (
        VAppLayout(server, vuetify_config=THEME),
        html.Div(
            classes="d-contents",
            raw_attrs=[
                "@dragover.prevent",
                '@drop.prevent="utils.eqgino.upload($event.dataTransfer.files[0], 0)"',
            ],
        ),
    ):
        _bar()
        with (
            v.VNavigationDrawer(v_model="drawer", width=330, mobile_breakpoint="md"),
            html.Div(classes="inputs"),
        ):
            _part()
            _condition()
            _display()
            _tools()
        with v.VMain(classes="main"):
            with html.Div(classes="views"):
                for number in range(VIEWS):
                    _view(number)
                _legend()
            _sweep()
        with v.VSnackbar(
            model_value=("!!message",), timeout=-1, color="#b42318", location="top", classes="mt-14"
        ):
            html.Span("{{ message }}", id="message")
            with v.Template(v_slot_actions=True):
                v.VBtn("Close", click="message = ''")
    server.enable_module(assets)


def _bar() -> None:
    with v.VAppBar(density="compact", flat=True, color="#0f2233"):
        v.VAppBarNavIcon(click="drawer = !drawer", raw_attrs=_named("Show or hide the inputs"))
        html.Div("EqGINO", classes="brand")
        v.VSpacer()
        for slot in (0, 1):
            send = f"utils.eqgino.upload($event.target.files[0], {slot}); $event.target.value = ''"
            html.Input(type="file", id=f"file{slot}", hidden=True, raw_attrs=[f'@change="{send}"'])
        with v.VBtn(
            prepend_icon="mdi-folder-open-outline",
            click="utils.eqgino.choose(0)",
            title=f"Or drop a part, a model or a case on the page, up to {MAX_BYTES >> 30} GiB",
        ):
            html.Span("Open", classes="wide-only")
        menus = {
            ("Examples", "mdi-shape-outline"): {
                "Van in the wind": "trigger('example', ['van'])",
                "Bracket under load": "trigger('example', ['bracket'])",
            },
            ("Download", "mdi-download"): {
                "Fields (VTP)": "utils.eqgino.download('vtp')",
                "Figures (CSV)": "utils.eqgino.download('csv')",
                "Picture (PNG)": "utils.eqgino.picture(legend)",
                "Case file (JSON)": "utils.eqgino.download('json')",
            },
        }
        for (title, icon), items in menus.items():
            with v.VBtn(prepend_icon=icon, raw_attrs=_named(title)):
                html.Span(title, classes="wide-only")
                with v.VMenu(activator="parent"), v.VList(density="compact"):
                    for label, action in items.items():
                        v.VListItem(title=label, click=action)
        html.Div(v_if="busy", classes="busy")


def _named(name: str) -> list[str]:
    """A name for screen readers and for hovering."""
    return [f'aria-label="{name}"', f'title="{name}"']


def _icon(icon: Any, name: str, click: str, **more: Any) -> None:
    v.VBtn(icon=icon, size="x-small", variant="text", click=click, raw_attrs=_named(name), **more)


def _number(model: str, label: str, **more: Any) -> None:
    """A box whose value counts once it is entered, and not while it is typed."""
    name, _, index = model.rstrip("]").partition("[")
    value = (
        f"{name}.map((old, i) => i === {index} ? $event.target.value : old)"
        if index
        else "$event.target.value"
    )
    action = more.pop("action", f"{name} = VALUE").replace("VALUE", value)
    v.VTextField(
        model_value=(f"utils.eqgino.short({model})",),
        label=label,
        inputmode="decimal",
        raw_attrs=[f'@change="{action}"'],
        **more,
    )


def _part() -> None:
    html.H2("Part")
    with html.Div(v_for="(design, slot) in designs", classes="design"):
        with html.Div(classes="grow"):
            html.Div("{{ design.name }}", classes="name")
            html.Div("{{ design.size }} {{ design.unit }}", classes="size")
            html.Div(
                "{{ design.points }} points. {{ design.own ? 'Unit from the file.' : 'The file states no unit: check it.' }}",
                classes="hint",
            )
        v.VSelect(
            model_value=("design.unit",),
            items=(str(list(eq.METRES)),),
            label="Unit",
            disabled=("design.own",),
            update_modelValue="trigger('set_unit', [slot, $event])",
            classes="unit",
        )
        _icon("mdi-close", "Stop comparing", "trigger('close_second')", v_if="slot")
    with html.Div(classes="row"):
        for index, axis in enumerate("XYZ"):
            _number(f"turn[{index}]", f"Turn {axis}", suffix="\u00b0")


def _condition() -> None:
    with v.VBtnToggle(v_model="physics", classes="full mt-3"):
        v.VBtn("Wind", value="wind", prepend_icon="mdi-weather-windy")
        v.VBtn("Load", value="load", prepend_icon="mdi-weight")
    with html.Div(v_if=LOAD, classes="row"):
        with v.VBtnToggle(v_model="tool", classes="full tools"):
            v.VBtn(
                "Hold {{ designs[0]?.fixed || '' }}",
                value="fixed",
                title="Click the faces or holes that are held",
            )
            v.VBtn(
                "Push {{ designs[0]?.loaded || '' }}",
                value="loaded",
                title="Click the faces or holes that take the load",
            )
            v.VBtn("Probe", value="probe", title="Click to read the field")
        _icon("mdi-undo", "Undo", "trigger('undo')")
        _icon("mdi-delete-outline", "Clear all", "trigger('undo', [true])")
    for name, reach, shown, fixed in (("yaw", 180, "yaw", "false"), ("pitch", 90, SHOWN_PITCH, LEVEL)):
        with html.Div(classes="row"):
            html.Span(name.title(), classes="label")
            v.VSlider(
                model_value=(f"+{shown}",),
                disabled=(f"!!{fixed}",),
                update_modelValue=f"{name} = $event",
                min=-reach,
                max=reach,
                step=1,
                raw_attrs=_named(name),
                id=f"{name}-slider",
            )
            html.Span(f"{{{{ Math.round({shown}) }}}}\u00b0", classes="reading")
    with html.Div(classes="row"):
        for index, axis in enumerate("XYZ"):
            _number(f"vector[{index}]", axis, action="trigger('aim', [VALUE, true])")
    with html.Div(v_if=WIND, classes="row"):
        _number("speed", "Speed", suffix="m/s")
        v.VSelect(v_model="fluid", items=(str([*FLUIDS, CUSTOM]),), label="Fluid")
    with html.Div(v_if=WIND, classes="row"):
        v.VSwitch(
            v_model="ground",
            classes="ml-2",
            label="Ground",
            title="A level ground under the part, square to z",
        )
        _number("clearance", "Clearance", suffix="m", v_if="ground")
    with html.Div(v_if=f"{WIND} && fluid === '{CUSTOM}'", classes="row"):
        _number("density", "Density (kg/m\u00b3)")
        _number("viscosity", "Viscosity (m\u00b2/s)")
    with html.Template(v_if=LOAD):
        with html.Div(classes="row"):
            _number("force", "Force", suffix="N")
            v.VSelect(v_model="material", items=(str([*eq.MATERIALS, CUSTOM]),), label="Material")
        with html.Div(v_if=f"material === '{CUSTOM}'", classes="row"):
            for name, label in (("modulus", "E (GPa)"), ("poisson", "Poisson"), ("strength", "Yield (MPa)")):
                _number(name, label)
        with html.Div(classes="row"):
            for index, axis in enumerate("xyz"):
                _number(f"moment[{index}]", f"M{axis} (N m)")
        v.VBtn(
            "Point the force the worst way",
            v_if="worst",
            click="trigger('aim', [worst])",
            size="small",
            variant="text",
            color="primary",
        )


def _display() -> None:
    html.H2("Display")
    v.VSelect(v_model="field", items=("fields",), label="Field")
    with html.Div(classes="row"):
        _number("limits[0]", "Low", action="limits = VALUE; locked = true")
        _number("limits[1]", "High", action="limits = VALUE; locked = true")
        _icon(
            ("locked ? 'mdi-lock' : 'mdi-lock-open-variant-outline'",), "Lock the range", "locked = !locked"
        )
    with html.Div(classes="row"):
        v.VSelect(v_model="colours", items=(str(list(COLOUR_MAPS)),), label="Colours")
        v.VCheckbox(v_model="peaks", label="Mark peaks")
    with v.VBtnToggle(v_if=WIND, v_model="shear", classes="full tools"):
        for value, title in (("none", "No shear"), ("arrows", "Arrows"), ("lines", "Streamlines")):
            v.VBtn(title, value=value)
    with html.Div(v_if=LOAD, classes="row"):
        html.Span("Deform", classes="label")
        v.VSlider(v_model="warp", min=0, max=100, step=5, raw_attrs=_named("Deformation"))
        html.Span("{{ scale ? '\u00d7' + scale : 'off' }}", classes="reading")


def _tools() -> None:
    html.H2("Study")
    with html.Div(classes="row"):
        v.VBtn(
            "Sweep",
            prepend_icon="mdi-rotate-360",
            click="trigger('start_sweep')",
            variant="tonal",
            color="primary",
            classes="grow",
        )
        v.VBtn(
            "Compare",
            prepend_icon="mdi-compare",
            click="utils.eqgino.choose(1)",
            variant="tonal",
            color="primary",
            classes="grow",
        )
    text = "{{ solving ? 'Cancel the solver' : views > designs.length ? 'Back to the prediction' : 'Check with the solver' }}"
    v.VBtn(
        text,
        prepend_icon="mdi-check-decagram-outline",
        click="trigger('toggle_check')",
        variant="tonal",
        color="primary",
    )
    with html.Div(v_if="solving"):
        v.VProgressLinear(indeterminate=True, color="primary")
        html.Div("{{ solving }}", classes="hint", id="solving")
    with html.Div(classes="row mt-2"):
        v.VSelect(v_model="model", items=("models",), label="Model")
        _icon("mdi-upload", "Open a model of your own (.safetensors)", "utils.eqgino.choose(0)")
    v.VTextField(
        v_if="model !== models[0]",
        model_value=("parameters",),
        label="Design parameters (a=1; b=2)",
        raw_attrs=['@change="parameters = $event.target.value"'],
    )
    v.VSwitch(v_model="extrapolate", label="Answer out of range too")


def _view(number: int) -> None:
    key = f"view{number}_"
    with html.Div(v_if=f"views > {number} && {key}info", classes="view", id=f"view{number}"):
        with vtk.VtkView():
            arrays = " ".join(f':{name}="{key}{name}"' for name in VIEW_KEYS)
            html.Div(
                f'<eqgino-stage {arrays} :number="{number}" :yaw="yaw" :pitch="{SHOWN_PITCH}" :level="{LEVEL}" :physics="physics" :framed="framed + 1000 * views" />'
            )
        with html.Div(classes="over top"):
            html.Div(f"{{{{ {key}info.title }}}}", v_if="views > 1", classes="title")
            with (
                html.Div(classes="cards"),
                html.Div(
                    v_for=f"card in {key}info.cards", classes="card", raw_attrs=[':data-key="card.key"']
                ),
            ):
                html.Div("{{ card.title }}", classes="hint")
                html.Div("<b>{{ card.value }}</b> {{ card.unit }}", classes="value")
                html.Div("{{ card.range }}", classes="hint", title="Nine results in ten lie in this range")
            with html.Div(v_if=f"{key}info.note", classes="note"):
                html.Span(f"{{{{ {key}info.note }}}}")
                v.VBtn(
                    "Show it anyway",
                    v_if="refused",
                    click="extrapolate = true",
                    size="small",
                    variant="text",
                    color="primary",
                )
        with html.Div(
            v_if=f"{key}info.trust.length", classes=(f"['over trust', {{ doubtful: {key}info.doubtful }}]",)
        ):
            html.Div("{{ line }}", v_for=f"line in {key}info.trust")


def _legend() -> None:
    with html.Div(v_if="legend", classes="over legend"):
        html.Div("{{ legend.title }}", classes="name")
        with html.Div(classes="scale"):
            with html.Div(classes="ticks"):
                html.Span("{{ tick }}", v_for="tick in legend.ticks")
            html.Div(classes="ramp", style=("{ background: `linear-gradient(to top, ${legend.stops})` }",))


def _sweep() -> None:
    with html.Div(v_if="sweep", classes="sweep"):
        html.Div('<eqgino-sweep :sweep="sweep" :yaw="yaw" @pick="yaw = $event" />', classes="grow")
        _icon("mdi-close", "Close the sweep", "sweep = null", v_if="sweep.done === 1")
