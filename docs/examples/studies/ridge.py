import numpy as np


def ridge(d, penalty=1.0):
    x = d[["x1", "x2"]].to_numpy()
    b1, b2 = np.linalg.solve(x.T @ x + penalty * np.eye(2), x.T @ d.y.to_numpy())
    return {"b1": b1, "b2": b2}
