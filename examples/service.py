"""A WSGI service that scores JSON: {"y_true": [...], "y_score": [...]}.

gunicorn --preload --workers 2 --bind 127.0.0.1:8000 --chdir examples service:application
"""

import json
import math

import numpy as np

import rocauc

# With --preload this runs, on several threads, before gunicorn forks its workers.
_rng = np.random.default_rng(0)
_labels = _rng.random(1_000_000) < 0.1
REFERENCE_AUC = rocauc.score(_labels, _rng.normal(_labels), threads="all")


def application(environ, start_response):
    try:
        rows = json.loads(environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)))
        auc = rocauc.score(rows["y_true"], rows["y_score"], threads="all")
        status = "200 OK"
        body = {"auc": None if math.isnan(auc) else auc, "reference": REFERENCE_AUC}
    except (KeyError, TypeError, ValueError) as refusal:
        status, body = "400 Bad Request", {"error": str(refusal)}
    start_response(status, [("Content-Type", "application/json")])
    return [json.dumps(body).encode()]
