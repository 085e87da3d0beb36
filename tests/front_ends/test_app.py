"""The browser app, in real Chromium."""

import csv
import os
import shutil
import signal
import urllib.error
import urllib.request

import numpy as np
import pytest
import pyvista as pv
from helpers import STORED, arm, box, error, needs_calculix, needs_chromium
from matplotlib.image import imread
from playwright.sync_api import expect

import eqgino_surrogate as eq
from benchmarks.browser import answered, app, chromium, state, visit

pytestmark = needs_chromium
expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("server")
    with chromium() as browser, app(env=os.environ | {"TMPDIR": str(scratch)}) as address:
        yield browser, address
    assert not list(scratch.rglob("upload*"))


@pytest.fixture
def page(served):
    page, faults = visit(*served, 1100, 720), []
    page.on("pageerror", lambda fault: faults.append(fault))
    page.on(
        "request",
        lambda request: (
            request.url.startswith(("http://127.0.0.1", "blob", "data")) or faults.append(request)
        ),
    )
    yield page
    page.close()
    assert not faults


def upload(page, path, slot=0):
    with answered(page):
        page.set_input_files(f"#file{slot}", path)
    expect(page.locator(".design .name").nth(slot)).to_have_text(path.name)


def enter(page, label, value):
    with answered(page):
        page.get_by_label(label, exact=True).fill(str(value))
        page.keyboard.press("Tab")


def download(page, title, path):
    page.get_by_label("Download").click()
    with page.expect_download() as file:
        page.get_by_text(title).click()
    file.value.save_as(path)
    return path


def card(page, key, view=0):
    return page.locator(f"#view{view} [data-key={key}] b").inner_text()


def canvas(page, path):
    page.wait_for_timeout(300)
    page.locator("#view0").screenshot(path=path)
    return imread(path)[120:-70, :-130, :3]


def click_on(page, part, point):
    """Where the app's first camera shows a point."""
    towards = np.array([-3.7, -6.5, 2.82]) / np.linalg.norm([-3.7, -6.5, 2.82])
    right = np.cross((0, 0, 1), towards) / np.hypot(*towards[:2])
    place = (np.subtract(point, part.center) / (part.length / 2) - (0, 0, 0.08)) @ np.array(
        [right, np.cross(right, towards)]
    ).T
    x, y, width, height = page.locator("#view0").bounding_box().values()
    page.mouse.click(
        *np.array([x + width / 2, y + height / 2]) + place * height / 2 / max(1.02, 1.25 * height / width)
    )


def test_a_wind_on_an_uploaded_stl_and_a_second_session_that_stays_apart(served, page, tmp_path):
    arm().save(path := tmp_path / "<img src=x onerror=alert(1)>{{1+1}}.stl")
    upload(page, path)
    before = canvas(page, tmp_path / "a.png")
    assert (np.ptp(before, axis=2) > 0.3).mean() > 0.05
    for label, value in zip("XYZ", (-6, 20, 10), strict=True):
        enter(page, label, value)
    truth = eq.predict(path, eq.Wind((-6, 20, 10), up=(0, 0, 1)), "m")
    for key in ("drag", "lift"):
        expect(page.locator(f"[data-key={key}] b")).to_have_text(eq.figure(truth.summary[key]))
    assert (np.abs(canvas(page, tmp_path / "b.png") - before).max(2) > 0.15).mean() > 0.03
    assert (
        error(pv.read(download(page, "Fields (VTP)", tmp_path / "a.vtp"))["pressure"], truth.mesh["pressure"])
        < 1e-4
    )
    assert imread(download(page, "Picture (PNG)", tmp_path / "c.png")).std() > 0.05

    other = visit(*served)
    assert other.locator(".design .name").inner_text() == "van.vtp" and state(other, "yaw") == 15
    enter(other, "Speed", 50)
    other.close()
    (bad := tmp_path / "cut.stl").write_bytes(path.read_bytes()[:-70])
    page.set_input_files("#file0", bad)
    expect(page.locator("#message")).to_contain_text("cut.stl cannot be read")
    assert "/" not in page.locator("#message").inner_text()
    assert card(page, "drag") == eq.figure(truth.summary["drag"])

    x, y, width, height = page.locator(".grip").bounding_box().values()
    with answered(page):
        page.mouse.move(x + width / 2, y + height / 2)
        page.mouse.down()
        page.mouse.move(x - 150, y - 60, steps=8)
        page.mouse.up()
    page.wait_for_timeout(300)
    case = eq.Case.load(download(page, "Case file (JSON)", tmp_path / "case.json"))
    assert error(case.condition.velocity, (-6, 20, 10)) > 0.2
    expect(page.locator("[data-key=drag] b")).to_have_text(eq.figure(case.predict().summary["drag"]))


def test_a_ground_is_drawn_and_keeps_the_wind_level(page, van, tmp_path):
    enter(page, "Z", 9)
    before = canvas(page, tmp_path / "a.png")
    with answered(page):
        page.get_by_label("Ground", exact=True).check()
    enter(page, "Clearance", 0.4)
    truth = eq.predict(
        van, wind := eq.Case.load(download(page, "Case file (JSON)", tmp_path / "a.json")).condition
    )
    assert (wind.velocity[2], wind.up, wind.clearance) == (0, (0, 0, 1), 0.4)
    assert card(page, "lift") == eq.figure(truth.summary["lift"])
    grey = [
        (np.abs(image - (0.83, 0.86, 0.9)).max(2) < 0.01).mean()
        for image in (before, canvas(page, tmp_path / "b.png"))
    ]
    assert grey[1] > grey[0] + 0.05


def test_a_load_on_the_clicked_faces_of_a_step_file(page, bracket, tmp_path):
    upload(page, shutil.copy(eq.example("bracket"), tmp_path / "mine.STEP"))
    with answered(page):
        page.get_by_role("button", name="Load", exact=True).click()
    side, hole = (20, -35, bracket.bounds[4] + 3), (7.07, -4, 42.93)
    for tool, point in (("Hold", hole), ("Undo", None), ("Hold", side), ("Push", hole)):
        with answered(page):
            page.get_by_role("button", name=tool).click()
            if point:
                click_on(page, bracket, point)
    enter(page, "Mz (N m)", 12)
    case = eq.Case.load(download(page, "Case file (JSON)", tmp_path / "case.json"))
    assert eq.surface_of(bracket, case.condition.loaded).area == pytest.approx(
        eq.surface_of(bracket, "faces:23").area
    )
    assert eq.surface_of(bracket, case.condition.fixed).bounds[3] == pytest.approx(-35, abs=0.5)
    assert case.condition.moment == (0, 0, 12)
    assert card(page, "max_von_mises") == eq.figure(case.predict().summary["max_von_mises"] / 1e6)

    other = eq.Load(["faces:11", eq.Sphere((40, 25, 4), 12)], "faces:23", (0, 70, -500), material="70e9,0.33")
    eq.Case(other).save(tmp_path / "other.json")
    page.set_input_files("#file0", tmp_path / "other.json")
    truth = eq.predict(bracket, other).summary["max_displacement"]
    expect(page.locator("[data-key=max_displacement] b")).to_have_text(eq.figure(truth))

    page.get_by_role("button", name="Probe").click()
    click_on(page, bracket, (-30, -20, 8))
    expect(page.locator(".probe")).to_be_visible()
    page.get_by_role("button", name="Sweep").click()
    expect(page.get_by_label("Close the sweep")).to_be_visible()
    with download(page, "Figures (CSV)", tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        peak = max(float(row["max_von_mises [Pa]"]) for row in csv.DictReader(file))
    page.locator(".point.worst circle").first.click()
    expect(page.locator("[data-key=max_von_mises] b")).to_have_text(eq.figure(peak / 1e6))


@needs_calculix
def test_comparing_refusing_and_checking_with_the_solver(page, tmp_path):
    box(0.004, 0.003, 0.002).save(tmp_path / "tiny.stl")
    upload(page, tmp_path / "tiny.stl", 1)
    expect(page.locator("#view1 .note")).to_contain_text("Reynolds number")
    page.get_by_text("Show it anyway").click()
    expect(page.locator("#view1 .trust")).to_contain_text("EXTRAPOLATED")
    before = page.locator("#view1 .triad").inner_html()
    page.mouse.move(400, 500)
    page.mouse.down()
    page.mouse.move(470, 540, steps=3)
    page.mouse.up()
    assert before != page.locator("#view1 .triad").inner_html() == page.locator("#view0 .triad").inner_html()
    with answered(page):
        page.get_by_label("Stop comparing").click()
    page.set_input_files("#file0", own := STORED / "wind.safetensors")
    truth = eq.predict(eq.example("van"), eq.turned(eq.Wind((30, 0, 0)), 15), model=own, extrapolate=True)
    expect(page.locator("[data-key=drag] b")).to_have_text(eq.figure(truth.summary["drag"]))
    with answered(page):
        page.evaluate("trame.state.set('model', 'Bundled')")

    arm().save(path := tmp_path / "arm.vtp")
    upload(page, path)
    page.get_by_text("Check with the solver").click()
    page.get_by_text("Cancel the solver").click()
    page.get_by_text("Check with the solver").click()
    expect(page.locator("#view2 .note")).to_contain_text("The displacement differs by")
    assert float(card(page, "max_displacement", 1)) == pytest.approx(
        float(card(page, "max_displacement")), rel=0.1
    )


def test_the_app_stops_when_told_to_though_a_shell_started_it_in_the_background():
    with app(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)) as address:
        pass
    with pytest.raises(urllib.error.URLError, match="refused"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address)


def test_without_the_key_or_from_another_page_there_is_no_way_in(served, page):
    root, session = served[1].split("?")[0], page.url.split("index.html")[0]
    foreign = urllib.request.Request(session + "ws", headers={"Origin": "http://elsewhere.invalid"})
    for request, status in (
        (root, 403),
        (root + "?key=guess", 403),
        (root + "s/guess/ws", 404),
        (foreign, 403),
    ):
        with pytest.raises(urllib.error.HTTPError, match=str(status)):
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    for call, words in (
        ("'example', ['../van']", "no example"),
        ("'begin_upload', ['a.stl', 2 ** 31]", "limit"),
    ):
        page.evaluate(f"trame.trigger({call})")
        expect(page.locator("#message")).to_contain_text(words)
