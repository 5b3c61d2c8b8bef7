# What the R peers share. See peer.go for the protocol.

# serve answers requests. simulate(method, n, trials, sigma, w) returns the estimates of w0.
serve <- function(simulate) {
  cat("ready\n")
  input <- file("stdin", "r")
  while (length(line <- readLines(input, 1)) > 0) {
    words <- strsplit(line, " ")[[1]]
    numbers <- as.numeric(words[-(1:3)])
    run <- function(trials) simulate(words[1], numbers[1], trials, numbers[3], numbers[-(1:4)])
    run(5) # byte-compile
    time <- system.time(w0 <- run(numbers[2]))
    cat(sprintf("%d %.17g %.17g %.17g NaN NaN\n", length(w0), sum(time[1:2]), mean(w0), sd(w0)))
    flush(stdout())
  }
}
