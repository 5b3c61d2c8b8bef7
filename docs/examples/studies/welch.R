difference <- function(d, pooled) {
  test <- t.test(d$y[d$g == 1], d$y[d$g == 0], var.equal = pooled)
  list(target = "delta", estimate = -diff(test$estimate), se = test$stderr, df = test$parameter)
}
student <- function(d) difference(d, TRUE)
welch <- function(d) difference(d, FALSE)
