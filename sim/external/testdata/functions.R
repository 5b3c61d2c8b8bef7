fixed <- runif(1)
c <- function(...) stop("the loop must not call the user's c")

line <- function(d) lm(y ~ x, d)
curve <- function(d) nls(y ~ a + b * x, d, start = list(a = 0, b = 1))
gaussian_glm <- function(d) glm(y ~ 1, data = d)
counts <- function(d) glm(y ~ 1, poisson, d, control = list(epsilon = 1e-14))
generalised <- function(d) nlme::gls(y ~ x, d)
mixed <- function(d) nlme::lme(y ~ 1, transform(rbind(d, d + 0.5), g = rep(1:4, 2)), random = ~ 1 | g)
exponential <- function(d) survival::survreg(survival::Surv(y) ~ 1, d, dist = "exponential")
cox <- function(d) survival::coxph(survival::Surv(base::c(1, 2, 3)) ~ g, data.frame(g = base::c(0, 1, 0)))
numbers <- function(d) base::c(a = mean(d$y), `b"\\ é` = NA)
listed <- function(d) list(a = 1, b = TRUE)
own_table <- function(d) data.frame(target = base::c("a", "b"), estimate = 1:2, se = base::c(0.5, NA), df = 3, p = 0.2)
tidy_table <- function(d) list(term = "a", estimate = 1, std.error = 2, conf.low = 0, conf.high = Inf, p.value = 0.5)
several <- function(d) list(one = base::c(a = 1), two = try(stop("singular"), silent = TRUE), three = NULL)
leveled <- function(d, level) base::c(a = level)
fails <- function(d) stop("no \"fit\"\nat all")
unnamed <- function(d) 3
noisy <- function(d) {
  cat('{"id":0,"fits":[]}\n{ unfinished')
  warning("a warning")
  message("a message")
  sink(tempfile())
  base::c(a = 1)
}
echo <- function(d) unlist(d)
draws <- function(d) {
  drawn <- base::c(a = runif(1), b = rnorm(1), fixed = fixed)
  RNGkind("Wichmann-Hill")
  drawn
}
process <- function(d) base::c(a = Sys.getpid())
needs_package <- function(d) mlesimabsent::fit(d)
quits <- function(d) quit(status = 4)

frame <- function(n, rho) data.frame(x = seq_len(n) * rho, big = seq_len(n) > 1, `_h` = NA, check.names = FALSE)
with_truth <- function(...) list(data = list(y = sum(...)), truth = base::c(ate = 1 / 3))
text_column <- function() data.frame(g = factor("a"))
