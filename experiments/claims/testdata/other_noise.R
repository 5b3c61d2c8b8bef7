# Finds, without mlesim, the relative precisions that the claim other-noise expects.
# Each line gives w0 to w3 and the whole curve, in percent, with Monte Carlo errors.
suppressMessages(library(quantreg))
set.seed(1)

least_absolute <- function(X, y) suppressWarnings(rq.fit.br(X, y)$coefficients)

student5 <- function(X, y) { # by EM
  weight <- rep(1, length(y))
  old <- Inf
  repeat {
    w <- .lm.fit(X * sqrt(weight), y * sqrt(weight))$coefficients
    if (max(abs(w - old)) < 1e-4) return(w)
    square <- drop(y - X %*% w)^2
    weight <- 6 / (5 + square / (sum(weight * square) / sum(weight)))
    old <- w
  }
}

# Every fit shifts and scales with y, so the true curve may be 0 and the noise of any size.
contest <- function(name, n, noise, fit, trials) {
  X <- outer(seq(0, 1, length.out = n), 0:3, "^")
  Y <- matrix(noise(n * trials), n)
  misses <- function(W) rbind(W^2, colSums(W * (crossprod(X) %*% W)))
  a <- misses(qr.solve(X, Y))
  b <- misses(apply(Y, 2, function(y) fit(X, y)))
  ratio <- rowMeans(a) / rowMeans(b)
  error <- apply(a - ratio * b, 1, sd) / sqrt(trials) / rowMeans(b)
  cat(n, name, sprintf("%+.1f (%.1f)", 100 * (ratio - 1), 100 * error), "\n")
}

rlaplace <- function(n) rexp(n) - rexp(n)
contest("laplace on laplace", 100, rlaplace, least_absolute, 200000)
contest("t:5 on t:5", 100, function(n) rt(n, 5), student5, 40000)
contest("laplace on normal", 100, rnorm, least_absolute, 40000)
contest("t:5 on normal", 100, rnorm, student5, 40000)
contest("laplace on laplace", 20, rlaplace, least_absolute, 200000)
