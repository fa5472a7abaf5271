"""DTW and Hough beside dtaidistance's and OpenCV's, on the Soft-PHOC maps of the validation photos."""

import cv2
import numpy as np
from dtaidistance import dtw_ndim

import textspot
from common import examples, parser, print_table, timed
from textspot_plugins.metrics.counting import runs
from textspot_plugins.phoc.dtw import dtw
from textspot_plugins.phoc.encoding import classes, soft_phoc
from textspot_plugins.phoc.hough import hough_segments

photos, masks, pairs = examples(parser(__doc__).parse_args().data, "validation")[:40], [], []
looks = textspot.load("soft-phoc").run([photo.path for photo in photos], lambda look: look.description)
for photo, (_, maps) in zip(photos, looks, strict=True):
    for word in sorted({run for label in photo.labels for run in runs(label)}) if maps.patches else ():
        heats = [patch.pair_map(classes(word)) for patch in maps.patches]
        hottest = int(np.argmax([heat.max() for heat in heats]))
        masks.append(heats[hottest] > 0.002)
        template = soft_phoc(word, (np.arange(10 * len(word)) + 0.5) / (10 * len(word)))
        pairs.append((maps.patches[hottest].probabilities[:, 4].T, template))


def microseconds(function, inputs):
    return 1e6 * min(timed(lambda: [function(*item) for item in inputs])[0] for _ in range(7)) / len(inputs)


ours = [[np.ascontiguousarray(series.T, np.float32) for series in pair] for pair in pairs]
theirs = [[np.ascontiguousarray(series, np.float64) for series in pair] for pair in pairs]
assert np.allclose([dtw(*pair) ** 0.5 for pair in ours], [dtw_ndim.distance_fast(*pair) for pair in theirs], rtol=1e-3)
rows = [("DTW, 38 channels; dtaidistance", microseconds(dtw, ours), microseconds(dtw_ndim.distance_fast, theirs))]
opencv = microseconds(
    lambda mask: cv2.HoughLinesP(mask, 1, np.pi / 180, 3, None, 3, 2), [(m.view(np.uint8),) for m in masks]
)
for title, degrees in ("as `hough` runs it, within 8°", range(-8, 9)), ("all 180°", range(-89, 91)):
    angles = np.radians(sorted(degrees, key=abs))
    rows.append(
        (f"Hough, {title}; OpenCV", microseconds(hough_segments, [(m, angles, 3, 3.0, 2.5, 2) for m in masks]), opencv)
    )
print_table(
    ["Kernel; peer", "Ours, µs", "Peer, µs", "Ratio"],
    [(t, f"{a:.1f}", f"{b:.1f}", f"{b / a:.1f}×") for t, a, b in rows],
)
