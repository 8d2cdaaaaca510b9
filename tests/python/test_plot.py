import io
from functools import partial
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import patterns
import pytest
from matplotlib.text import Text

import rocauc

plt.switch_backend("agg")
A = rocauc.Roc(*patterns.binary(400, positives=0.2))
B = rocauc.Roc(*patterns.binary(400, "forest", positives=0.2, seed=1))


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def dots(ax):
    return [tuple(line.get_xydata()[0]) for line in ax.get_lines() if line.get_marker() == "o"]


def test_legends():
    assert legend(rocauc.plot.roc({"A": A, "B": B})) == [
        f"A (AUC {A.auc:.3f})",
        f"B (AUC {B.auc:.3f})",
        "chance",
    ]
    base_rate = A.at(tpr=1).tp / 400
    assert legend(rocauc.plot.precision_recall(A)) == [
        f"AP {A.average_precision:.3f}",
        f"base rate {base_rate:.3g}",
    ]
    assert set(legend(rocauc.plot.calibration({"A": A}))) == {"A", "perfect calibration"}


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("is_set_first", [True, False])
@pytest.mark.parametrize(
    "scales", [{"xscale": "log"}, {"yscale": "log"}, {"xscale": "log", "yscale": "log"}]
)
@pytest.mark.parametrize(
    ("draw", "height"),
    [
        (rocauc.plot.roc, lambda x: x),
        (rocauc.plot.calibration, lambda x: x),
        (rocauc.plot.precision_recall, lambda x: A.at(tpr=1).tp / 400),
    ],
)
def test_guides_on_log_axes(draw, height, scales, is_set_first):
    _, ax = plt.subplots()
    ax.set(**(scales if is_set_first else {}))
    draw(A, ax=ax).set(**scales)
    lowest = {"xscale": ax.get_xlim()[0], "yscale": ax.get_ylim()[0]}
    assert all(lowest[axis] > 1e-4 for axis in scales)
    [guide] = [line for line in ax.get_lines() if line.get_linestyle() == "--"]
    # matplotlib joins the points with lines that are straight on the screen.
    drawn = ax.transData.transform(guide.get_xydata())
    for x in (1e-4, 0.003, 0.05, 0.5, 0.9):
        across, up = ax.transData.transform((x, height(x)))
        assert np.interp(across, *drawn.T) == pytest.approx(up, abs=0.5)


@pytest.mark.parametrize("name", ["$1k to $5k", r"$\nosuchcommand$", r"a\$b$", "_$x$"])
@pytest.mark.parametrize("draw", ["roc", "precision_recall", "calibration"])
def test_names_stay_text(draw, name):
    ax = getattr(rocauc.plot, draw)({name: A})
    with plt.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(picture := io.StringIO(), format="svg")
    assert any(name in text for text in ElementTree.fromstring(picture.getvalue()).itertext())


def test_a_specificity_is_a_goal():
    point = A.at(fpr=0.1)
    assert dots(rocauc.plot.roc(A, mark={"specificity": 0.9})) == [(point.fpr, point.tpr)]


@pytest.mark.parametrize("draw", [rocauc.plot.roc, rocauc.plot.precision_recall])
def test_rates_are_shown_from_0_to_1(draw):
    assert draw(A).axis() == pytest.approx((-0.02, 1.02, -0.02, 1.02))


def test_drawing_twice_on_given_axes():
    _, ax = plt.subplots()
    assert rocauc.plot.roc(A, ax=ax) is rocauc.plot.roc(B, ax=ax) is ax
    assert legend(ax).count("chance") == 1


def test_a_marks_text_is_a_threshold_that_gives_the_point():
    roc = rocauc.Roc([0, 1, 0, 1], [0.5, 0.9999998, 0.9999997, 1.0])
    assert [text.get_text() for text in rocauc.plot.roc(roc, mark={"tp": 2}).texts] == [
        "2 caught: 2 alerts\nscore ≥ 0.9999998"
    ]


def test_marks():
    models = {"A": A, "B": B}
    a, b = A.at(alerts=50), B.at(alerts=50)
    for mark in ({"alerts": 50}, [a, b], {"A": a, "B": [b]}):
        assert dots(rocauc.plot.roc(models, mark=mark)) == [(a.fpr, a.tpr), (b.fpr, b.tpr)]
    assert dots(rocauc.plot.precision_recall(A, mark=a.threshold)) == [(a.tpr, a.precision)]
    with pytest.raises(ValueError, match="on none of the curves"):
        rocauc.plot.roc(A, mark=b)
    with pytest.raises(ValueError, match="model names or a goal"):
        rocauc.plot.roc(models, mark={"C": a})
    with pytest.raises(ValueError, match="Pass a Roc"):
        rocauc.plot.roc([A])


@pytest.mark.parametrize("positives", [0.5, 0.002])
def test_thinning_makes_no_visible_change(positives):
    roc = rocauc.Roc(*patterns.binary(1_000_000, positives=positives))
    table = roc.table()
    fpr, tpr = rocauc.plot.roc(roc).get_lines()[0].get_data()
    _, precision = rocauc.plot.precision_recall(roc).get_lines()[0].get_data()
    assert len(fpr) < 50_000
    assert (fpr[0], tpr[0], fpr[-1], tpr[-1]) == (0, 0, 1, 1)
    next_kept = np.searchsorted(fpr + tpr, table["fpr"] + table["tpr"])[1:]
    for drawn, name in [(fpr, "fpr"), (tpr, "tpr"), (precision, "precision")]:
        assert np.abs(drawn[next_kept] - table[name][1:]).max() <= 2.001e-4


@pytest.mark.parametrize(
    "draw",
    [
        rocauc.plot.roc,
        partial(rocauc.plot.roc, log_fpr=True),
        rocauc.plot.det,
        rocauc.plot.precision_recall,
    ],
)
def test_no_curve_runs_through_a_marks_text(draw):
    ax = draw({"A": A, "B": B}, mark={"alerts": 50})
    ax.figure.canvas.draw()
    boxes = [Text.get_window_extent(text) for text in ax.texts]
    assert ax.texts[0].get_text().startswith(f"50 alerts: {A.at(alerts=50).tp} caught")
    assert not boxes[0].overlaps(boxes[1])
    for line in ax.get_lines():
        path = line.get_transform().transform_path(line.get_path())
        assert line.get_linestyle() != "-" or not any(path.intersects_bbox(b, False) for b in boxes)


def test_the_band_is_the_bootstraps():
    ax = rocauc.plot.roc(A, band=0.9)
    assert "90% CI {:.3f} to {:.3f}".format(*A.interval(0.9)[1:3]) in legend(ax)[0]
    outline = ax.collections[0].get_paths()[0].vertices
    expected = A.bootstrap(lambda r: r.tpr_at(0.25), 0.9, seed=1)[1:3]
    assert sorted(outline[outline[:, 0] == 0.25, 1]) == pytest.approx(expected, abs=0.02)


def test_a_tie_bends_on_a_probit_axis():
    ax = rocauc.plot.det(rocauc.Roc([0, 1] * 50, [1] * 100))
    drawn = ax.transData.transform(ax.get_lines()[0].get_xydata())
    across, up = ax.transData.transform((0.1, 0.9))
    assert np.interp(across, *drawn.T) == pytest.approx(up, abs=0.5)


def test_two_base_rates_can_be_told_apart():
    ax = rocauc.plot.precision_recall({"A": A, "rare": rocauc.Roc([0, 0, 0, 0, 1], range(5))})
    assert legend(ax)[3] == "rare (base rate 0.2)"
    first, second = ax.get_lines()[2:]
    assert first.get_color() != second.get_color()


def test_groups():
    y, scores = patterns.binary(300)
    found = rocauc.by_group(
        y, scores, np.where(y & (scores > 0.8), "top", ["$a$", "b"] * 150), level=0.9
    )
    ax = rocauc.plot.groups(found)
    assert [text.get_text() for text in ax.get_yticklabels()] == [r"\$a\$", "b", "top (one class)"]
    np.testing.assert_array_equal(ax.get_lines()[0].get_xdata(), found.auc)
    assert ax.collections[0].get_segments()[1][:, 0].tolist() == [found.low[1], found.high[1]]
    many = rocauc.by_group(y, scores, np.arange(300) // 4)
    ranked = rocauc.plot.groups(many).get_lines()[0].get_xdata()
    assert ranked.tolist() == sorted(many.auc[~np.isnan(many.auc)], reverse=True)
