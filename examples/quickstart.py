"""The AUC of two classes, and of three."""

import numpy as np

import rocauc

print("binary:     ", rocauc.score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]))

y_true = [0, 1, 2, 2, 2, 1]
probabilities = [
    [0.6, 0.3, 0.1],
    [0.3, 0.5, 0.2],
    [0.2, 0.5, 0.3],
    [0.1, 0.2, 0.7],
    [0.4, 0.4, 0.2],
    [0.2, 0.3, 0.5],
]
print("one-vs-rest:", rocauc.multi_class(y_true, probabilities))
print("one-vs-one: ", rocauc.multi_class(y_true, probabilities, strategy="ovo"))

rng = np.random.default_rng(0)
labels = rng.random(1_000_000) < 0.02
roc = rocauc.Roc(labels, rng.normal(2 * labels))
print(roc, roc.interval(), roc.at(alerts=5000), sep="\n")
