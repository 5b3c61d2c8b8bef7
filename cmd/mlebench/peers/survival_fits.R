# The three fits of the survival study, which both sides of its race call.
library(survival)

# Returns the log hazard ratio and its standard error, from survreg's effect on log time.
parametric <- function(d, law) {
  fit <- survreg(Surv(time, event) ~ trt, d, dist = law)
  estimate <- -coef(fit)[["trt"]] / fit$scale
  slopes <- head(c(0, -1 / fit$scale, -estimate), nrow(fit$var))
  c(estimate, sqrt(sum(slopes * fit$var %*% slopes)))
}

three_fits <- function(d) {
  cox <- coxph(Surv(time, event) ~ trt, d)
  fits <- unname(rbind(parametric(d, "exponential"), parametric(d, "weibull"), c(coef(cox), sqrt(cox$var))))
  list(method = c("exponential", "weibull", "cox"), target = "trt", estimate = fits[, 1], se = fits[, 2])
}
