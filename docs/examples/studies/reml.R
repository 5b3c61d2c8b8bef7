variances <- function(d, method) {
  fit <- nlme::lme(y ~ 1, d, random = ~ 1 | g, method = method, control = list(apVar = FALSE))
  c(between = nlme::getVarCov(fit)[1], within = fit$sigma^2)
}
ml <- function(d) variances(d, "ML")
reml <- function(d) variances(d, "REML")
