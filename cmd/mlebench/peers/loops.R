# The loops that a user of R would write for fits other than least squares, on the low-level fitting functions where
# there are any. See peer.go for the protocol.
suppressPackageStartupMessages(library(quantreg))

# Student t regression by EM: reweight, refit, and update the scale, until the estimates settle.
fit_t <- function(X, y, nu) {
  fit <- lm.fit(X, y)
  scale2 <- mean(fit$residuals^2)
  for (step in 1:1000) {
    before <- fit$coefficients
    weights <- (nu + 1) / (nu + fit$residuals^2 / scale2)
    fit <- lm.wfit(X, y, weights)
    scale2 <- sum(weights * fit$residuals^2) / sum(weights)
    if (max(abs(fit$coefficients - before)) < 1e-6 * max(abs(before))) break
  }
  fit$coefficients
}

simulate <- function(method, n, trials, sigma, w) {
  if (method == "michaelis-menten") {
    x <- 1:n
    curve <- w[1] * x / (w[2] + x)
    fit <- function(y) coef(nls(y ~ w0 * x / (w1 + x), start = list(w0 = w[1], w1 = w[2])))
  } else {
    X <- outer(seq(0, 1, length.out = n), seq_along(w) - 1, "^")
    curve <- drop(X %*% w)
    fit <- if (method == "laplace") {
      function(y) rq.fit(X, y)$coefficients
    } else {
      nu <- as.numeric(sub("t:", "", method))
      function(y) fit_t(X, y, nu)
    }
  }
  set.seed(1)
  suppressWarnings(replicate(trials, fit(curve + rnorm(n, sd = sigma))))
}

cat("ready\n")
input <- file("stdin", "r")
while (length(line <- readLines(input, 1)) > 0) {
  words <- strsplit(line, " ")[[1]]
  numbers <- as.numeric(words[-(1:3)])
  run <- function(trials) simulate(words[1], numbers[1], trials, numbers[3], numbers[-(1:4)])
  run(5) # byte-compile
  time <- system.time(estimates <- run(numbers[2]))
  cat(sprintf("%d %.17g %.17g %.17g NaN NaN\n", ncol(estimates), sum(time[1:2]), mean(estimates[1, ]), sd(estimates[1, ])))
  flush(stdout())
}
