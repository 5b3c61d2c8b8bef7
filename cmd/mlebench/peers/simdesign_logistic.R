# Logistic regression as SimDesign's manual would have it, with glm, on one core. Rscript simdesign_logistic.R FOLDER
suppressPackageStartupMessages(library(SimDesign))
source(file.path(commandArgs(TRUE)[1], "serve.R"))

Generate <- function(condition, fixed_objects) {
  w <- fixed_objects$w
  u <- rnorm(condition$n)
  v <- rnorm(condition$n)
  list2DF(list(u = u, v = v, y = rbinom(condition$n, 1, plogis(w[1] + w[2] * u + w[3] * v))))
}

Analyse <- function(condition, dat, fixed_objects) {
  fit <- glm(y ~ u + v, binomial, dat)
  c(estimate = unname(coef(fit)), se = unname(sqrt(diag(vcov(fit)))))
}

Summarise <- function(condition, results, fixed_objects) {
  errors <- sweep(as.matrix(results[, 1:3]), 2, fixed_objects$w)
  half <- qnorm(0.975) * as.matrix(results[, 4:6])
  c(bias = colMeans(errors), sd = apply(errors, 2, sd), coverage = colMeans(abs(errors) <= half))
}

serve(function(method, n, trials, sigma, w) {
  result <- runSimulation(
    createDesign(n = n), replications = trials, generate = Generate, analyse = Analyse, summarise = Summarise,
    fixed_objects = list(w = w), seed = 1, save = FALSE, verbose = FALSE, progress = FALSE
  )
  SimResults(result)$estimate1
})
