# Writes data.csv, and fits.csv with what R's packages make of it. Run it in this folder.
# The files here are from R 4, with MASS, brglm2 and betareg.
library(brglm2)
library(betareg)
set.seed(1)
n <- 40
d <- data.frame(x = round(rnorm(n), 2), z = rbinom(n, 1, 0.5), m = 5 + rpois(n, 3))
d$hit <- rbinom(n, 1, plogis(d$x - d$z / 2))
d$split <- as.numeric(d$x > 0.2)
d$hits <- rbinom(n, d$m, pnorm(d$x / 2))
d$count <- rpois(n, d$m * exp(d$x / 2 - 1))
d$many <- rnbinom(n, size = 2, mu = exp(2 + d$x / 2))
d$huge <- rnbinom(n, size = 3, mu = exp(6 + d$x / 2))
d$time <- signif(rgamma(n, 3, 3 / exp(1 + d$x / 2)), 4)
d$share <- signif(rbeta(n, 8 * plogis(d$x), 8 * plogis(-d$x)), 4)
write.csv(d, "data.csv", row.names = FALSE, quote = FALSE)

fits <- NULL
# A standard error is left out where the package does not take it from the expected information.
add <- function(model, firth, estimate, se = NA, loglik = NA) {
  fits <<- rbind(fits, data.frame(model, firth, estimate = unname(estimate), se = unname(se), loglik))
}
errors <- function(f) sqrt(diag(vcov(f)))
both <- function(model, formula, family, separated = FALSE) {
  if (!separated) {
    f <- glm(formula, family, d, control = list(epsilon = 1e-15, maxit = 200))
    f <- glm(formula, family, d, start = coef(f))
    add(model, FALSE, coef(f), errors(f), as.numeric(logLik(f)))
  }
  f <- glm(formula, family, d, method = "brglmFit", type = "AS_mean", epsilon = 1e-13, maxit = 1000)
  add(model, TRUE, coef(f), errors(f))
}
both("hit ~ bernoulli(logistic(a + b*x + c*z))", hit ~ x + z, binomial())
both("hit ~ bernoulli(1/(1 + exp(-(a + b*x))))", hit ~ x, binomial())
both("hit ~ bernoulli(1 - exp(-exp(a + b*x)))", hit ~ x, binomial("cloglog"))
both("split ~ bernoulli(logistic(a + b*x))", split ~ x, binomial(), separated = TRUE)
both("split ~ bernoulli(pnorm(a + b*x))", split ~ x, binomial("probit"), separated = TRUE)
both("hits ~ binomial(m, pnorm(a + b*x))", cbind(hits, m - hits) ~ x, binomial("probit"))
both("hits ~ binomial(m, 0.5 + atan(a + b*x)/pi)", cbind(hits, m - hits) ~ x, binomial("cauchit"))
both("count ~ poisson(m*exp(a + b*x))", count ~ x + offset(log(m)), poisson())
both("count ~ poisson(exp(a + b*x + log(m)))", count ~ x + offset(log(m)), poisson())

for (y in c("many", "huge")) {
  model <- paste(y, "~ negbinomial(exp(a + b*x), k)")
  f <- MASS::glm.nb(reformulate("x", y), d, control = glm.control(epsilon = 1e-13, maxit = 200))
  add(model, FALSE, c(coef(f), f$theta), c(errors(f), NA), as.numeric(logLik(f)))
}
f <- brnb(many ~ x, data = d, type = "AS_mean", transformation = "identity", epsilon = 1e-12, maxit = 500)
add("many ~ negbinomial(exp(a + b*x), 1/k)", TRUE, coef(f, model = "full"), sqrt(diag(vcov(f, model = "full"))))

for (type in c("ML", "AS_mean")) {
  dispersed <- function(model, formula, family) {
    f <- glm(formula, family, d, method = "brglmFit", type = type, epsilon = 1e-13, maxit = 1000)
    # The dispersion comes first in a gamma, as its first argument holds it.
    order <- if (family$family == "Gamma") c(3, 1, 2) else 1:3
    add(model, type != "ML", coef(f, model = "full")[order], sqrt(diag(vcov(f, model = "full")))[order])
  }
  dispersed("time ~ gamma(1/v, 1/(v*exp(a + b*x)))", time ~ x, Gamma("log"))
  dispersed("time ~ normal(exp(a + b*x), sqrt(v))", time ~ x, gaussian("log"))
  dispersed("time ~ lognormal(a + b*x, sqrt(v))", log(time) ~ x, gaussian())

  f <- betareg(share ~ x | z, d, type = if (type == "ML") "ML" else "BR", fstol = 1e-13, fsmaxit = 1000)
  add("share ~ beta(logistic(a + b*x)*exp(c + d*z), logistic(-a - b*x)*exp(c + d*z))", type != "ML",
      coef(f), errors(f), if (type == "ML") as.numeric(logLik(f)) else NA)
}
write.csv(fits, "fits.csv", row.names = FALSE, na = "NaN")
