import statsmodels.api as sm


def ols(d):
    return sm.OLS(d.y, sm.add_constant(d.x)).fit()


def newey_west(d):
    return sm.OLS(d.y, sm.add_constant(d.x)).fit(cov_type="HAC", cov_kwds={"maxlags": 4})


def gls(d):
    return sm.GLSAR(d.y, sm.add_constant(d.x), rho=1).iterative_fit(maxiter=3)
