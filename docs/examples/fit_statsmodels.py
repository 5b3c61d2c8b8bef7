"""statsmodels OLS as an estimator:  mlesim test --expect unbiased -- python3 fit_statsmodels.py"""
import json
import sys

import numpy as np
from statsmodels.regression.linear_model import OLS

for line in sys.stdin:
    request = json.loads(line)
    fit = OLS(request["y"], np.vander(request["x"], request["degree"] + 1, increasing=True)).fit()
    lower, upper = fit.conf_int(1 - request["level"]).T.tolist()
    reply = {"w": fit.params.tolist(), "beta": fit.scale, "se": fit.bse.tolist(), "df": fit.df_resid}
    print(json.dumps({"id": request["id"], **reply, "lower": lower, "upper": upper}))
