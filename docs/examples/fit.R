# R's lm as an estimator:  mlesim test --expect unbiased -- Rscript fit.R
library(jsonlite)

for (line in readLines(file("stdin"))) {
  request <- fromJSON(line)
  X <- outer(request$x, 0:request$degree, "^")
  fit <- lm(request$y ~ 0 + X)
  reply <- list(
    id = request$id, w = unname(coef(fit)), beta = sigma(fit)^2,
    se = unname(sqrt(diag(vcov(fit)))), df = fit$df.residual
  )
  writeLines(toJSON(reply, digits = NA)) # the default rounds to 4 decimals
}
