library(survival)

cox <- function(d) coxph(Surv(time, event) ~ trt, d)

# survreg measures the effect on log time. The log hazard ratio is minus that over the scale.
hazard_ratio <- function(d, law) {
  fit <- survreg(Surv(time, event) ~ trt, d, dist = law)
  estimate <- -coef(fit)[["trt"]] / fit$scale
  slopes <- head(c(0, -1 / fit$scale, -estimate), nrow(fit$var))
  list(term = "trt", estimate = estimate, std.error = sqrt(sum(slopes * fit$var %*% slopes)))
}
exponential <- function(d) hazard_ratio(d, "exponential")
weibull <- function(d) hazard_ratio(d, "weibull")
