# Adapters for R's routines:  Rscript routines.R NAME [ARGUMENT]
# Each passes on what its library returns, and mends nothing unless it says so.

terms_of <- function(request, rows = request$matrix) if (request$intercept) cbind(1, rows) else rows

routines <- list(
  gls = function(request) {
    data <- data.frame(y = request$y, outer(request$x, 0:request$degree, "^"))
    fit <- nlme::gls(y ~ 0 + ., data)
    list(w = coef(fit), beta = sigma(fit)^2, se = sqrt(diag(vcov(fit))))
  },
  lm = function(request, interval = "prediction") {
    X <- terms_of(request)
    fit <- lm(request$y ~ 0 + X, weights = request$weights)
    limits <- confint(fit, level = request$level)
    new <- predict(fit, list(X = terms_of(request, request$new)),
      se.fit = TRUE, interval = interval, level = request$level, weights = 1
    )
    list(
      w = coef(fit), beta = sigma(fit)^2, se = sqrt(diag(vcov(fit))), df = fit$df.residual,
      lower = limits[, 1], upper = limits[, 2], p_values = coef(summary(fit))[, 4],
      predicted = new$fit[, "fit"], predicted_se = new$se.fit,
      prediction_lower = new$fit[, "lwr"], prediction_upper = new$fit[, "upr"]
    )
  },
  glm = function(request, family) {
    table <- coef(summary(glm(request$y ~ 0 + terms_of(request), family)))
    reply <- list(w = table[, 1], se = table[, 2], p_values = table[, 4])
    if (family == "quasipoisson") reply[c("w", "se")] else reply
  },
  # Rows of weight 0 are dropped first, unless zeros is "keep".
  sandwich = function(request, type, zeros = "drop") {
    weights <- if (is.null(request$weights)) rep(1, length(request$y)) else request$weights
    kept <- weights > 0 | zeros == "keep"
    X <- terms_of(request)[kept, , drop = FALSE]
    fit <- lm(request$y[kept] ~ 0 + X, weights = weights[kept])
    covariance <- if (type == "cluster") {
      sandwich::vcovCL(fit, cluster = request$cluster[kept])
    } else {
      sandwich::vcovHC(fit, type = type)
    }
    list(w = coef(fit), se = sqrt(diag(covariance)))
  }
)

arguments <- commandArgs(trailingOnly = TRUE)
for (line in readLines(file("stdin"))) {
  request <- jsonlite::fromJSON(line)
  reply <- tryCatch(
    suppressWarnings(do.call(routines[[arguments[1]]], c(list(request), arguments[-1]))),
    error = function(e) list(error = conditionMessage(e))
  )
  writeLines(jsonlite::toJSON(c(list(id = request$id), lapply(reply, unname)), digits = NA))
}
