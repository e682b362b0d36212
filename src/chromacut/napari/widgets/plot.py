"""The one plot widget: it draws a `Chart` in the theme's colours, and saves itself as a picture."""

from collections import defaultdict
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from qtpy.QtCore import QBuffer, QEvent, QRectF, QSize, Qt, Signal
from qtpy.QtGui import QColor, QImage
from qtpy.QtWidgets import QLabel, QSizePolicy, QWidget

from chromacut.files import new_file, writing
from chromacut.napari.widgets import dialogs
from chromacut.napari.widgets.charts import Chart, Color, Dots, Heat, Line, Mark
from chromacut.napari.widgets.controls import button, column, row, text_label, with_tip
from chromacut.napari.widgets.feedback import Feedback

# A saved picture has this many pixels to one of the screen's, which is enough for print.
PICTURE_ZOOM = 4
# The lightness that a mark needs to stand out on a dark theme, and on a light one.
ON_DARK, ON_LIGHT = (0.5, 1.0), (0.0, 0.45)
# Small dots come in clouds, through which the classes below them must show.
SMALL_DOT, CLOUD_OPACITY = 4, 0.6
# Qt takes long over a wide pen on a jagged line of more points than this.
LONG_LINE = 400
MOST_LEGEND_ENTRIES = 13
_ITEMS = {Dots: pg.ScatterPlotItem, Line: pg.PlotCurveItem, Heat: pg.ImageItem}
_GLYPHS = {"o": "●", "t1": "▲", "d": "◆"}


class Plot(QWidget):
    """A title, a Save button, axes and a legend. ``clicked`` gives the x of a click on the axes.

    Attributes
    ----------
    chart : Chart or None
        What is drawn.
    """

    clicked = Signal(float)

    def __init__(self, title: str, tip: str, feedback: Feedback, height: int) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self._feedback = feedback
        self._zoom = 1
        # Items are reused: one that was dropped might be collected, and so deleted, by a worker's thread.
        self._items: dict[type, list[Any]] = defaultdict(list)
        self.title = text_label(title)
        self.title.setStyleSheet("font-weight: bold")
        self.save_button = button("Save…", "Save this plot as a picture.", self._ask)
        self.canvas = with_tip(_Canvas(height), tip)
        self.legend = QLabel()
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        self.legend.setWordWrap(True)
        self.legend.setMinimumWidth(1)
        self.cursor_line = pg.InfiniteLine()
        self.cursor_line.setZValue(1e6)
        self.canvas.addItem(self.cursor_line, ignoreBounds=True)
        self.canvas.scene().sigMouseClicked.connect(self._on_click)
        heading = row(self.title, self.save_button, stretch=self.title)
        column(self, heading, self.canvas, self.legend).setSpacing(2)
        self.draw(None)
        self.set_cursor(None)

    def draw(self, chart: Chart | None) -> None:
        """Show a chart in place of the last, or empty axes."""
        self.chart = chart
        self.save_button.setEnabled(chart is not None)
        chart = chart or Chart("", "", [], ((0, 1), (0, 1)))
        self._draw_axes(chart)
        self._draw_marks(chart)
        self._draw_legend(chart)
        if chart.spans is None:
            self.canvas.enableAutoRange()
        else:
            self.canvas.setRange(xRange=chart.spans[0], yRange=chart.spans[1], padding=0.02)

    def set_cursor(self, x: float | None) -> None:
        """Mark one x with an upright line, or none."""
        self.cursor_line.setVisible(x is not None)
        self.cursor_line.setValue(x or 0)

    def save(self, path: Path) -> None:
        """Write the plot, with its title and legend, as a PNG over ``path``."""
        picture = QImage(self.size() * PICTURE_ZOOM, QImage.Format.Format_RGB32)
        picture.setDevicePixelRatio(PICTURE_ZOOM)
        picture.fill(self.palette().window().color())
        self._set_zoom(PICTURE_ZOOM)
        self.render(picture)
        self._set_zoom(1)
        say = self._feedback.status.say
        self._feedback.briefly("Saving…", lambda: _write(picture, path), lambda _: say(f"Saved {path}."))

    def changeEvent(self, event: QEvent) -> None:
        """napari's theme reaches a widget as its palette."""
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self.draw(self.chart)

    def _set_zoom(self, zoom: int) -> None:
        """Lines and dots are drawn in device pixels, so a picture that has more needs them drawn again."""
        self._zoom = zoom
        self.save_button.setVisible(zoom == 1)
        self.draw(self.chart)

    def _draw_axes(self, chart: Chart) -> None:
        ink, faint = self._color(None), self._color(None, 0.4)
        self.canvas.setBackground(self.palette().window().color())
        self.cursor_line.setPen(self._color(None, 0.7), width=self._zoom)
        self.canvas.getAxis("bottom").setLogMode(chart.x_is_log)
        self.canvas.setAspectLocked(chart.true_angles)
        for side, label in (("bottom", chart.x_label), ("left", chart.y_label)):
            axis = self.canvas.getAxis(side)
            axis.setPen(faint, width=self._zoom)
            axis.setTextPen(ink)
            axis.setStyle(showValues=self.chart is not None)
            axis.setLabel(escape(label), color=ink.name())

    def _draw_marks(self, chart: Chart) -> None:
        spare = {kind: iter(items.copy()) for kind, items in self._items.items()}
        for level, mark in enumerate(chart.marks):
            item = next(spare.get(type(mark), iter(())), None)
            if item is None:
                item = _ITEMS[type(mark)]()
                self._items[type(mark)].append(item)
                self.canvas.addItem(item)
            self._fill(item, mark)
            item.setZValue(level)
            item.show()
        for items in spare.values():
            for item in items:
                item.hide()

    def _fill(self, item: Any, mark: Mark) -> None:
        color = self._color(mark.color)
        if isinstance(mark, Heat):
            shades = np.column_stack([np.tile(color.getRgb()[:3], (256, 1)), range(256)]).astype(np.uint8)
            item.setImage(mark.values, levels=(0, 1), lut=shades, axisOrder="col-major")
            item.setRect(QRectF(mark.x[0], mark.y[0], mark.x[1] - mark.x[0], mark.y[1] - mark.y[0]))
            return
        x, y = np.asarray(mark.x, float), np.asarray(mark.y, float)
        if isinstance(mark, Dots):
            brush = self._color(mark.color, CLOUD_OPACITY if mark.size <= SMALL_DOT else 1)
            item.setData(
                x, y, pen=None, brush=brush, size=mark.size, symbol=mark.symbol, useCache=self._zoom == 1
            )
        else:
            style = Qt.PenStyle.DashLine if mark.dashed else Qt.PenStyle.SolidLine
            pen = pg.mkPen(color, width=self._zoom * (1.5 if len(x) < LONG_LINE else 1), style=style)
            item.setData(x, y, pen=pen, connect="finite", antialias=True)

    def _draw_legend(self, chart: Chart) -> None:
        entries = [
            f'<span style="color: {self._color(mark.color).name()}">{_glyph(mark)}</span>&nbsp;'
            + escape(mark.name).replace(" ", "&nbsp;")
            for mark in chart.marks
            if not isinstance(mark, Heat) and mark.name
        ]
        if len(entries) > MOST_LEGEND_ENTRIES:
            entries[MOST_LEGEND_ENTRIES - 1 : -1] = ["…"]
        self.legend.setText("&nbsp;&nbsp; ".join(entries))
        self.legend.setVisible(bool(entries))

    def _color(self, color: Color, opacity: float = 1) -> QColor:
        """A mark's colour, made light or dark enough to be seen on the theme's background."""
        made = QColor(self.palette().windowText().color())
        if color is not None:
            low, high = ON_DARK if self.palette().window().color().lightnessF() < 0.5 else ON_LIGHT
            hue, saturation, lightness, _ = QColor.fromRgbF(*map(float, color[:3])).getHslF()
            made = QColor.fromHslF(hue, saturation, min(max(lightness, low), high)).toRgb()
        made.setAlphaF(opacity)
        return made

    def _on_click(self, event: Any) -> None:
        if self.chart is not None and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self.canvas.getViewBox().mapSceneToView(event.scenePos()).x())

    def _ask(self) -> None:
        if path := dialogs.ask_new_file(self, "Save the plot", self.title.text(), {"PNG": [".png"]}):
            self.save(path)


class _Canvas(pg.PlotWidget):
    """Axes that take the width they are given, and leave the wheel to the dock."""

    def __init__(self, height: int) -> None:
        super().__init__(enableMenu=False)
        self.setMinimumHeight(height)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        # Or the last tick's number and the tails of the label's letters are cut off.
        self.getPlotItem().setContentsMargins(1, 4, 6, 4)
        for side in ("bottom", "left"):
            self.getAxis(side).enableAutoSIPrefix(False)
            self.getAxis(side).setStyle(maxTickLevel=1, maxTextLevel=0)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def wheelEvent(self, event: QEvent) -> None:
        event.ignore()


def _glyph(mark: Dots | Line) -> str:
    if isinstance(mark, Dots):
        return _GLYPHS[mark.symbol]
    return "<b>- -</b>" if mark.dashed else "<b>—</b>"


def _write(picture: QImage, path: Path) -> None:
    encoded = QBuffer()
    picture.save(encoded, "PNG")
    with writing(), new_file(path, overwrite=True) as draft:
        draft.write_bytes(encoded.data().data())
