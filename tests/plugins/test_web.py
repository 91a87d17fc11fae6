import os
import shutil
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import MISTAKES
from udl_grader import Bars, Grid, Line, Map, Plot, Report, Result
from udl_grader.course.job import GradingOptions
from udl_grader.grading.grader import Grader
from udl_grader.registry.catalog import load_catalog
from udl_plugins.reporters import web

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"
ANSWERS = f"""
def ReLU(z):
    print({MARKUP!r})
    raise ValueError({MARKUP!r})  # {MARKUP}
def leaky_relu(z, alpha): return np.maximum(z - 1, alpha * (z - 1))
def softmax_5_3(z): return np.exp(z) / np.exp(z).sum()
def seven_regions(): return [[[1, 0], [0, 1], [1, 1]], [[1, 1, 1]]], [[0, 0, -1], [0]]
def four_regions(): return [[[1], [1], [-1]], [[1, -3, 1]]], [[-0.3, -0.6, -2], [0]]
def backward_pass(weights, biases, all_f, all_h, y):
    slopes = [2 * (all_f[-1] - y)]
    for k in range(K, 0, -1):
        slopes.insert(0, weights[k].T @ slopes[0] * (all_f[k - 1] > 0 if k > 1 else 1))
    return [s @ h.T for s, h in zip(slopes, all_h)], slopes
def adam(start, n, *rest): return start + np.linspace(0, 1, n + 1)
"""
SELECTION = (
    "3.1/ReLU,3.activations/leaky_relu,5.3/softmax,3.regions/seven_regions,3.regions/four_regions,"
    "7.2/backward_pass,6.5/adam"
)


@pytest.fixture(scope="module")
def report(backend, tmp_path_factory):
    path = tmp_path_factory.mktemp("work") / "work.py"
    path.write_text(ANSWERS)
    report = Grader(load_catalog(), backend, options=GradingOptions(include_pictures=True)).grade(
        SELECTION, [path]
    )
    assert not report.notes
    return report


def get_pictures(report, name):
    return next(result.pictures for result in report.exercises if result.id.endswith(name))


def list_tags(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


def test_a_curve_is_drawn_over_the_expected_one_with_its_joints(report):
    (plot,) = get_pictures(report, "leaky_relu")
    assert [x for x, _ in plot.expected.marks] == pytest.approx([0], abs=0.05)
    assert [x for x, _ in plot.actual.marks] == pytest.approx([1], abs=0.05)


def test_a_matrix_shows_where_it_differs(report):
    (grid,) = get_pictures(report, "softmax")
    assert (len(grid.actual), all(map(all, grid.wrong))) == (3, True)


def test_a_gradient_shows_its_error_by_layer(report):
    bars = get_pictures(report, "backward_pass")[0]
    wrong = {name for name, error in bars.errors if error > bars.tolerance}
    assert wrong == {"all_dl_dweights[0]", "all_dl_dbiases[0]"}


def test_a_challenge_shows_its_regions_even_when_it_passes(report):
    (plane,), (line,) = get_pictures(report, "seven_regions"), get_pictures(report, "four_regions")
    assert len({region for region, _ in plane.pieces}) == 7
    assert [x for x, _ in line.actual.marks] == pytest.approx([0.3, 0.6])


def test_a_path_is_drawn_over_the_loss(report):
    (plot,) = get_pictures(report, "adam")
    assert plot.contours
    assert plot.actual.points[0] == pytest.approx(plot.expected.points[0])


def test_nothing_is_drawn_unless_it_is_requested(grader):
    assert not any(result.pictures for result in grader.grade(None, [MISTAKES]).exercises)


def test_the_students_text_stays_text_and_nothing_is_fetched(report):
    page = web.render_page(report)
    assert "&lt;script&gt;" in page
    assert not {"script", "img", "iframe"} & {tag for tag, _ in list_tags(page)}
    assert {a.get("href", a.get("src")) for _, a in list_tags(page)} == {None, "data:,"}


points = st.lists(st.tuples(st.floats(), st.floats()), min_size=1, max_size=5)


@given(points, points, st.floats())
def test_any_numbers_can_be_drawn(one, other, number):
    pictures = [
        Plot("", "x", "y", Line(one, one), Line(other)),
        Map("", [(0, one)]),
        Grid("", [[number]], [one[0][:1]], [[True]]),
        Bars("", [("a", abs(number))], 1e-5),
    ]
    page = web.render_page(Report([Result("a/b", "", "failed", 0, 1, pictures=pictures)], 0, []))
    assert not [a for _, a in list_tags(page) if "nan" in a.get("d", "") or "inf" in a.get("d", "")]


def test_in_a_browser_on_a_phone_in_the_dark(report, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("needs chromium")
    path = tmp_path / "report.html"
    path.write_text(web.render_page(report), encoding="utf-8")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme="dark")
        events = []
        for kind in "request", "dialog", "console":
            page.on(kind, lambda event: events.append(getattr(event, "url", event)))
        page.goto(path.as_uri())
        assert events == [path.as_uri()]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert (
            page.evaluate("getComputedStyle(document.querySelector('h1')).color")
            == "rgb(255, 255, 255)"
        )
        assert MARKUP in page.inner_text("body")
        assert all(
            path.bounding_box()["width"] > 50
            for path in page.locator("path.yours:not(.marks)").all()
        )
