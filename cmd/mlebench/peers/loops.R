# The loops that a skilled user of R would write for fits other than least squares: on the lowest-level fitting
# functions, and by hand where that is quicker. Rscript loops.R FOLDER
suppressPackageStartupMessages(library(quantreg))
source(file.path(commandArgs(TRUE)[1], "serve.R"))

# Student t regression by EM: reweight, refit, and update the scale, until the estimates settle.
fit_t <- function(X, y, nu) {
  fit <- .lm.fit(X, y)
  squares <- fit$residuals^2
  scale2 <- sum(squares) / length(y)
  for (step in 1:1000) {
    before <- fit$coefficients
    weights <- (nu + 1) / (nu + squares / scale2)
    roots <- sqrt(weights)
    fit <- .lm.fit(X * roots, y * roots)
    weighted <- fit$residuals^2
    squares <- weighted / weights
    scale2 <- sum(weighted) / sum(weights)
    if (max(abs(fit$coefficients - before)) < 1e-6 * max(abs(before))) break
  }
  fit$coefficients
}

# Gauss-Newton steps from w, which take a fraction of the time of nls.
fit_michaelis_menten <- function(x, y, w) {
  for (step in 1:50) {
    share <- x / (w[2] + x)
    change <- .lm.fit(cbind(share, -w[1] * share / (w[2] + x)), y - w[1] * share)$coefficients
    w <- w + change
    if (max(abs(change)) < 1e-6 * max(abs(w))) break
  }
  w
}

# Newton steps from w, which take a fraction of the time of glm.fit.
fit_logistic <- function(X, y, w) {
  for (step in 1:25) {
    p <- 1 / (1 + exp(-c(X %*% w)))
    roots <- sqrt(p * (1 - p))
    change <- .lm.fit(X * roots, (y - p) / roots)$coefficients
    w <- w + change
    if (max(abs(change)) < 1e-8) break
  }
  w
}

# one_trial returns a function that draws a data set and fits it.
one_trial <- function(method, n, sigma, w) {
  if (method == "logistic") {
    return(function() {
      X <- cbind(1, rnorm(n), rnorm(n))
      fit_logistic(X, runif(n) < 1 / (1 + exp(-c(X %*% w))), w)
    })
  }
  if (method == "michaelis-menten") {
    x <- as.numeric(1:n)
    curve <- w[1] * x / (w[2] + x)
    return(function() fit_michaelis_menten(x, rnorm(n, curve, sigma), w))
  }
  X <- outer(seq(0, 1, length.out = n), seq_along(w) - 1, "^")
  curve <- drop(X %*% w)
  if (method == "laplace") {
    return(function() rq.fit.br(X, rnorm(n, curve, sigma))$coefficients)
  }
  nu <- as.numeric(sub("t:", "", method))
  function() fit_t(X, rnorm(n, curve, sigma), nu)
}

serve(function(method, n, trials, sigma, w) {
  trial <- one_trial(method, n, sigma, w)
  set.seed(1)
  suppressWarnings(vapply(seq_len(trials), function(i) trial()[[1]], 0))
})
