"""numpy.polyfit as an estimator:  mlesim test --expect mle -- python3 fit.py"""
import json
import sys

import numpy as np

for line in sys.stdin:
    request = json.loads(line)
    x, y = np.array(request["x"]), np.array(request["y"])
    w = np.polyfit(x, y, request["degree"])  # highest power first
    beta = np.mean((y - np.polyval(w, x)) ** 2)
    print(json.dumps({"id": request["id"], "w": w[::-1].tolist(), "beta": beta}))
