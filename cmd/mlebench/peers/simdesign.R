# The study of survival.toml in SimDesign, on two cores: Rscript simdesign.R TRIALS FOLDER
# Its last line has the mean and the SD of the Cox estimates at gamma = 1.
library(SimDesign)
source(file.path(commandArgs(TRUE)[2], "survival_fits.R"))

Generate <- function(condition, fixed_objects) {
  trt <- rbinom(condition$n, 1, 0.5)
  death <- (rexp(condition$n) / (0.1 * exp(-0.5 * trt)))^(1 / condition$gamma)
  list2DF(list(trt = trt, time = pmin(death, 5), event = as.numeric(death <= 5)))
}

Analyse <- function(condition, dat, fixed_objects) {
  fits <- three_fits(dat)
  c(estimate = setNames(fits$estimate, fits$method), se = setNames(fits$se, fits$method))
}

Summarise <- function(condition, results, fixed_objects) {
  estimates <- as.matrix(results[, 1:3])
  errors <- as.matrix(results[, 4:6])
  half <- qnorm(0.975) * errors
  c(
    bias = bias(estimates, parameter = -0.5), sd = apply(estimates, 2, sd), model_se = sqrt(colMeans(errors^2)),
    coverage = colMeans(abs(estimates + 0.5) <= half), power = colMeans(abs(estimates) > half)
  )
}

# Forked workers have the packages loaded already, which spares each a second or two.
cluster <- parallel::makeCluster(2, type = if (.Platform$OS.type == "unix") "FORK" else "PSOCK")
result <- runSimulation(
  createDesign(n = 300, gamma = c(1, 1.5)), replications = as.numeric(commandArgs(TRUE)[1]),
  generate = Generate, analyse = Analyse, summarise = Summarise, packages = "survival", seed = c(1, 2),
  parallel = TRUE, cl = cluster, save = FALSE, store_results = FALSE, verbose = FALSE, progress = FALSE
)
parallel::stopCluster(cluster)
cat("\n", result$bias.estimate.cox[1] - 0.5, result$sd.estimate.cox[1], "\n")
