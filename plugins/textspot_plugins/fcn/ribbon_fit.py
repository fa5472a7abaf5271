"""Fitting a ribbon to each core, from the geometry that its cells predict."""

import numpy as np
from numpy.typing import NDArray

from textspot.jit import kernel
from textspot.plugin import Floats
from textspot_plugins.fcn.geometry import LOG_HEIGHT, STRIDE, TO_CENTRE, TO_END, UNIT_HEIGHT, UPRIGHT

POINTS = 6  # on each edge
_STRAIGHT = 0.1  # A centre line that strays less than this many heights from a straight one is straight.
_X, _Y, _LOG, _COS, _SIN, _END, _WEIGHT = range(7)


def votes(probability: Floats, geometry: Floats, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Floats:
    """What some cells say, (cells, 7), in units of cells: a point of the centre line, the height and so on."""
    raw = geometry[rows, columns].astype(np.float64)
    log_height = np.clip(raw[:, LOG_HEIGHT - TO_CENTRE] / 2, -2, 2.5) + np.log(UNIT_HEIGHT / STRIDE)
    height = np.exp(log_height)
    x, y = columns + 0.5 + raw[:, 0] * height / 4, rows + 0.5 + raw[:, 1] * height / 4
    cos, sin, end = (raw[:, channel - TO_CENTRE] for channel in (UPRIGHT, UPRIGHT + 1, TO_END))
    return np.stack([x, y, log_height, cos, sin, end * height / 2, probability[rows, columns] ** 2], axis=1)


@kernel
def fit_ribbons(cells: Floats, starts: NDArray[np.intp]) -> NDArray[np.float32]:
    """A ribbon for each run of `votes`, reading from left to right."""
    fitted = np.empty((len(starts) - 1, 2 * POINTS, 2), np.float32)
    for word in range(len(fitted)):
        _fit(cells[starts[word] : starts[word + 1]], fitted[word])
    return fitted


@kernel
def _fit(cells: Floats, ribbon: Floats) -> None:
    count = len(cells)
    mean = np.zeros(_WEIGHT + 1)
    for i in range(count):
        mean[_WEIGHT] += cells[i, _WEIGHT]
        for c in range(_WEIGHT):
            mean[c] += cells[i, _WEIGHT] * cells[i, c]
    total = mean[_WEIGHT]
    for c in range(_WEIGHT):
        mean[c] /= total
    height = np.exp(mean[_LOG])

    # The main axis of the centre points. A word too short to have one runs square to its stems.
    prior = (0.15 * height) ** 2 * total
    cos2, sin2 = prior * mean[_COS], prior * mean[_SIN]
    for i in range(count):
        x, y = cells[i, _X] - mean[_X], cells[i, _Y] - mean[_Y]
        cos2 += cells[i, _WEIGHT] * (x * x - y * y)
        sin2 += cells[i, _WEIGHT] * 2 * x * y
    angle = np.arctan2(sin2, cos2) / 2
    dx, dy = np.cos(angle), np.sin(angle)
    along, values = np.empty(count), np.empty((count, 4))  # off the axis, log height, and the stems' angle
    low, high = np.inf, -np.inf
    for i in range(count):
        x, y = cells[i, _X] - mean[_X], cells[i, _Y] - mean[_Y]
        along[i], values[i, 0] = x * dx + y * dy, y * dx - x * dy
        values[i, 1], values[i, 2], values[i, 3] = cells[i, _LOG], cells[i, _COS], cells[i, _SIN]
        low, high = min(low, along[i]), max(high, along[i])

    width = max(0.55 * height, (high - low) / 10)
    level, slope = np.empty(4), np.empty(4)
    bend = 0.0
    for k in range(5):
        _local_line(along, values, cells, low + (high - low) * k / 4, width, height, level, slope)
        bend = max(bend, abs(level[0]))
    if bend < _STRAIGHT * height:
        width = 1e6

    first, last = low, high
    for side in (-1, 1):  # The cells near each end of the core say how far the word goes on.
        edge = low if side < 0 else high
        _local_line(along, values, cells, edge, width, height, level, slope)
        stretch, reach, weight = np.sqrt(1 + slope[0] ** 2), 0.0, 1e-9
        for i in range(count):
            inside = abs(along[i] - edge) * stretch
            if inside <= min(0.5 * height, (high - low) / 2) + 1e-6:
                reach += cells[i, _WEIGHT] * (cells[i, _END] - inside)
                weight += cells[i, _WEIGHT]
        reach = min(max(reach / weight, 0.4), 0.8 * height) / stretch
        first, last = (first - reach, last) if side < 0 else (first, last + reach)

    samples = 4 * POINTS  # The points are evenly spaced along the curve, not along the axis.
    arc = np.zeros(samples + 1)
    for k in range(samples):
        if width < 1e6:
            at = min(max(first + (last - first) * (k + 0.5) / samples, low), high)
            _local_line(along, values, cells, at, width, height, level, slope)
        arc[k + 1] = arc[k] + np.sqrt(1 + slope[0] ** 2)
    k = 0
    for point in range(POINTS):
        wanted = arc[samples] * point / (POINTS - 1)
        while k < samples - 1 and arc[k + 1] < wanted:
            k += 1
        t = first + (last - first) * (k + (wanted - arc[k]) / (arc[k + 1] - arc[k])) / samples
        at = min(max(t, low), high)
        _local_line(along, values, cells, at, width, height, level, slope)
        off = level[0] + slope[0] * (t - at)
        x, y = mean[_X] + t * dx - off * dy, mean[_Y] + t * dy + off * dx
        heading = angle + np.arctan(slope[0])
        lean = (np.arctan2(level[3], level[2]) / 2 - heading + np.pi / 2) % np.pi - np.pi / 2
        lean = lean if abs(lean) < 1.0 else 0.0
        half = np.exp(level[1] + slope[1] * (t - at)) / 2
        up_x, up_y = half * np.sin(heading + lean), -half * np.cos(heading + lean)
        ribbon[point, 0], ribbon[point, 1] = x + up_x, y + up_y
        ribbon[-1 - point, 0], ribbon[-1 - point, 1] = x - up_x, y - up_y


@kernel
def _local_line(
    along: Floats, values: Floats, cells: Floats, at: float, width: float, height: float, level: Floats, slope: Floats
) -> None:
    """Local linear regression of each column of `values` around `at`, into `level` and `slope`."""
    total = first = second = 1e-12
    for c in range(4):
        level[c] = slope[c] = 0.0
    for i in range(len(along)):
        t = along[i] - at
        weight = cells[i, _WEIGHT] * max(1 - (t / width) ** 2 / 6, 0.0) ** 3
        total, first, second = total + weight, first + weight * t, second + weight * t * t
        for c in range(4):
            level[c] += weight * values[i, c]
            slope[c] += weight * values[i, c] * t
    centre = first / total
    spread = second / total - centre * centre
    for c in range(4):
        ridge = ((0.05 if c == 0 else 0.3) * height) ** 2
        slope[c] = (slope[c] / total - centre * level[c] / total) / (spread + ridge)
        level[c] = level[c] / total - slope[c] * centre
