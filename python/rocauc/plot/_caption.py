"""A caption for a marked point, which places itself clear of the curves and of other text.

Importing this module imports matplotlib.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.path import Path
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox

#: The distances from the mark to try, in typographic points, nearest first.
_DISTANCES = (7, 16, 28, 44, 64, 90, 120, 160, 200, 250)
#: The directions to try. Below and to the right comes first, since a ROC plot has room there.
_ANGLES = np.radians(-45 + 11.25 * np.array(sorted(range(-15, 17), key=abs)))
_PADDING = 2
#: A position costs 1 for each guide or leader line that crosses the text. A curve costs more, and
#: the most is charged for text that leaves the Axes or covers other text.
_COST_OF_CURVE = 4
_COST_OF_COVERING = 20


class Caption(Annotation):
    """An annotation of the point `at`, joined to it by a leader line.

    It moves to the cheapest position each time it is drawn, so it allows for curves and scales that
    are added later.
    """

    def __init__(self, text: str, at: tuple[float, float], color: Any) -> None:
        leader = {"arrowstyle": "-", "color": color, "linewidth": 0.6, "shrinkA": 1, "shrinkB": 3}
        super().__init__(
            text,
            at,
            (0, 0),
            textcoords="offset points",
            arrowprops=leader,
            annotation_clip=False,
            color=color,
            size="small",
            in_layout=False,
        )
        self.set(horizontalalignment="center", verticalalignment="center", multialignment="left")

    def draw(self, renderer: Any) -> None:
        ax: Any = self.axes
        scale, anchor = renderer.points_to_pixels(1), ax.transData.transform(self.xy)
        if not ax.bbox.padded(1).contains(*anchor):
            return
        self.update_positions(renderer)
        reach = np.divide(Text.get_window_extent(self, renderer).size, 2) + _PADDING * scale
        lines = [
            (line.get_transform().transform_path(line.get_path()), line.get_linestyle() == "-")
            for line in ax.get_lines()
        ]
        earlier = ax.texts[: list(ax.texts).index(self)]
        taken = [Text.get_window_extent(text, renderer) for text in earlier]
        for text, box in zip(earlier, taken, strict=True):
            if isinstance(text, Caption):
                lines.append(
                    (Path([ax.transData.transform(text.xy), box.corners().mean(0)]), False)
                )
        if legend := ax.get_legend():
            taken.append(legend.get_window_extent(renderer))

        def cost(offset: Any) -> int:
            box = Bbox([anchor + offset - reach, anchor + offset + reach])
            outside = 4 - ax.bbox.count_contains(box.corners())
            crossings = sum(
                _COST_OF_CURVE if is_curve else 1
                for line, is_curve in lines
                if line.intersects_bbox(box, filled=False)
            )
            crossings += sum(
                Path([anchor, anchor + offset]).intersects_bbox(t, False) for t in taken
            )
            return int(crossings + _COST_OF_COVERING * (outside + box.count_overlaps(taken)))

        self.xyann = tuple(min(_offsets(reach, scale), key=cost) / scale)
        super().draw(renderer)


def _offsets(reach: Any, scale: float) -> Iterator[Any]:
    """Yields the positions to try for the text's centre, as offsets in pixels from the mark.

    Each puts the text's nearest side or corner at one of the distances and angles. `reach` is half
    the text's padded width and height, and `scale` is the pixels per point.
    """
    for distance in _DISTANCES:
        for way in np.transpose([np.cos(_ANGLES), np.sin(_ANGLES)]):
            yield way * distance * scale + np.clip(3 * way, -1, 1) * reach
