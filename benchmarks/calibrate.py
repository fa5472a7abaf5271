"""Fit a pipeline's scorer on the validation photos, and print its options.

Each photo meets its own words and over a thousand distractors, so false hits are as common as in a large search.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression

import textspot
from common import examples, parser, use_the_peers_models
from textspot.plugin import Queries
from textspot_plugins.metrics.counting import all_queries, runs

QUERIES = 1200
PRECISION = 0.945  # A score of 0.5 is moved up, if need be, to where the hits above it are this precise.
# That is RapidOCR's precision with exact matches on the same photos and queries.


def candidates(pipeline, description, queries):
    """Rows of a query's index and its features."""
    scorer = pipeline.stages["scorer"]
    if hasattr(scorer, "features"):
        return scorer.features(description, queries, 1e-3, whole=True)[:, [0, 3, 4, 5]]
    rows = np.reshape([(m.query, m.score) for m in pipeline.match(description, queries, 1e-3)], (-1, 2))
    odds = np.log(rows[:, 1] / (1 - rows[:, 1]).clip(1e-15))
    return np.column_stack([rows[:, 0], scorer.options.midpoint + odds / scorer.options.steepness])


def precise_above(odds, right):
    """The lowest log odds, from 0 up, above which the hits are precise enough."""
    order = np.argsort(-odds)
    precise = np.flatnonzero(np.cumsum(right[order]) / np.arange(1, len(order) + 1) >= PRECISION)
    return max(odds[order[precise.max(initial=0)]], 0)


arguments = parser(__doc__)
arguments.add_argument("pipeline")
arguments = arguments.parse_args()
use_the_peers_models()
photos, pipeline = examples(arguments.data, "validation"), textspot.load(arguments.pipeline)
others = np.random.default_rng(0).permutation(all_queries(examples(arguments.data, "train")).texts).tolist()
queries = Queries(list(dict.fromkeys([*all_queries(photos).texts, *others]))[:QUERIES], whole_words=True)
features, right, true = [], [], 0
looks = pipeline.run([photo.path for photo in photos], lambda look: candidates(pipeline, look.description, queries))
for photo, (_, rows) in zip(photos, looks, strict=True):
    present = {run for label in photo.labels for run in runs(label)}
    true += len(present)
    for row in {int(row[0]): row for row in rows[np.argsort(rows[:, 1])]}.values():
        features.append(row[1:])
        right.append(queries.texts[int(row[0])] in present)

model = LogisticRegression(C=1000, max_iter=1000).fit(features, right)
if model.coef_[0, -1] < 0:  # This detector's scores say nothing.
    features = np.array(features) * (1, 1, 0)
    model.fit(features, right)
odds = model.decision_function(features)
resamples = np.random.default_rng(0).integers(len(odds), size=(200, len(odds)))  # One false hit must not decide.
cut = np.mean([precise_above(odds[some], np.array(right)[some]) for some in resamples]) * (len(model.coef_[0]) > 1)
shown = np.array(right)[odds >= cut]
print(f"# precision {shown.mean():.3f}, recall {shown.sum() / true:.3f}, moved by {cut:.2f}")
bias, weights = model.intercept_[0] - cut, model.coef_[0]
if len(weights) == 1:
    print(f"midpoint: {-bias / weights[0]:.3f}, steepness: {weights[0]:.1f}")
else:
    print("calibration: {{bias: {:.2f}, alignment: {:.2f}, length: {:.2f}, region: {:.2f}}}".format(bias, *weights))
