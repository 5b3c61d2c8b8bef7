# quantreg's rq as an estimator:  mlesim test --expect laplace -- Rscript fit_rq.R
library(jsonlite)
library(quantreg)

for (line in readLines(file("stdin"))) {
  request <- fromJSON(line)
  X <- outer(request$x, 0:request$degree, "^")
  reply <- tryCatch(
    list(id = request$id, w = unname(coef(rq(request$y ~ 0 + X, tau = 0.5)))),
    error = function(e) list(id = request$id, error = conditionMessage(e))
  )
  writeLines(toJSON(reply, digits = NA)) # the default rounds to 4 decimals
}
