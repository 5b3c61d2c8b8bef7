percentile <- function(d) {
  means <- colMeans(matrix(sample(d$y, 999 * nrow(d), replace = TRUE), nrow(d)))
  limits <- quantile(means, c(0.025, 0.975), type = 6)
  list(target = "mu", estimate = mean(d$y), se = sd(means), lower = limits[1], upper = limits[2])
}
