# Calls the functions of the file MLESIM_FILE for mlesim, with base R alone.
# function.go describes the requests; the replies are those of docs/protocol.md.
# Its names stay out of the global environment, and base R's come before the user's.
local(envir = new.env(parent = .BaseNamespaceEnv), {

send <- function(mark, text) {
  while (sink.number() > 0) sink()
  writeLines(c("", paste(mark, text)), stdout(), useBytes = TRUE)
  flush(stdout())
}

one_line <- function(text) gsub("[\001-\037]+", " ", text, perl = TRUE, useBytes = TRUE)

give_up <- function(...) {
  send("mlesim-lacks", one_line(paste0(...)))
  quit(save = "no", status = 1)
}

# Ends the run if an error says that a package is missing, since every trial would fail.
check_package <- function(e) {
  if (inherits(e, "packageNotFoundError")) {
    give_up("it needs the R package ", e$package, "; in R, run install.packages(\"", e$package, "\")")
  }
}

json_text <- function(text) {
  text <- as.character(text)
  odd <- grepl('["\\\\\001-\037]', text, perl = TRUE, useBytes = TRUE)
  if (any(odd)) text[odd] <- gsub('(["\\\\])', "\\\\\\1", one_line(text[odd]), useBytes = TRUE)
  quoted <- paste0('"', text, '"')
  quoted[is.na(text)] <- "null"
  quoted
}

# 17 digits give a number back exactly. mlesim reads NA, NaN and Inf as they are.
json_number <- function(x) sprintf("%.17g", as.double(x))

json_object <- function(names, values) paste0("{", paste0(json_text(names), ":", values, collapse = ","), "}")

is_numbers <- function(x) is.numeric(x) || is.logical(x)

is_named <- function(x) length(x) > 0 && !is.null(names(x)) && all(nzchar(names(x)))

describe <- function(x) if (is.null(x)) "NULL" else paste("an object of class", class(x)[1])

# The protocol's key for each name of a column: its own names, and then broom's.
keys <- c(
  method = "method", target = "target", error = "error", estimate = "estimate", se = "se", df = "df",
  lower = "lower", upper = "upper", p = "p",
  term = "target", std.error = "se", conf.low = "lower", conf.high = "upper", p.value = "p"
)

# Returns a JSON object for each row of a table.
fits_of_table <- function(table, method) {
  table <- as.list(table)
  if (!is.null(method)) table$method <- method
  cells <- list()
  for (name in names(keys)[names(keys) %in% names(table)]) {
    key <- keys[[name]]
    column <- table[[name]]
    if (length(column) == 0 || !is.null(cells[[key]])) next
    is_text <- key == "method" || key == "target" || key == "error"
    if (!is_text && !is_numbers(column)) stop("the column ", name, " must hold numbers")
    cells[[key]] <- paste0('"', key, '":', if (is_text) json_text(column) else json_number(column))
  }
  if (all(names(cells) == "method")) return(character())
  sizes <- lengths(cells)
  if (any(sizes != 1 & sizes != max(sizes))) stop("the columns of its table differ in length")
  paste0("{", do.call(paste, c(unname(cells), sep = ",")), "}")
}

# Returns the df of a model's intervals: Inf unless its own summary uses t.
df_of <- function(fit) {
  if (inherits(fit, c("coxph", "survreg", "negbin"))) return(Inf)
  if (inherits(fit, "lme")) return(fit$fixDF$X)
  if (inherits(fit, "gls")) return(fit$dims$N - fit$dims$p)
  if (inherits(fit, "rlm")) return(length(fit$residuals) - fit$rank)
  if (inherits(fit, "glm")) {
    return(if (fit$family$family %in% c("binomial", "poisson")) Inf else stats::df.residual(fit))
  }
  if (inherits(fit, c("lm", "nls"))) return(stats::df.residual(fit))
  table <- tryCatch(stats::coef(summary(fit)), error = function(e) NULL)
  if (!any(grepl("^t[ .-]?(value|stat)", colnames(table)))) return(Inf)
  if ("df" %in% colnames(table)) return(table[, "df"])
  df <- tryCatch(stats::df.residual(fit), error = function(e) NULL)
  if (is.null(df)) Inf else df
}

table_of_model <- function(fit) {
  generics <- asNamespace(if (isS4(fit)) "stats4" else "stats")
  # The coef of a mixed model is a table of its groups.
  estimate <- if (inherits(fit, c("lme", "merMod"))) nlme::fixef(fit) else generics$coef(fit)
  if (!is.numeric(estimate) || !is_named(estimate)) unusable(fit)
  covariance <- as.matrix(generics$vcov(fit))
  # survreg's also has the scale, and arima's lacks what was held fixed.
  place <- match(names(estimate), rownames(covariance))
  if (all(is.na(place)) && nrow(covariance) == length(estimate)) place <- seq_along(estimate)
  list(target = names(estimate), estimate = estimate, se = sqrt(covariance[cbind(place, place)]), df = df_of(fit))
}

unusable <- function(x) {
  stop("it returned ", describe(x), "; return a fitted model, named numbers, or a table with target and estimate")
}

fits_of <- function(x, method = NULL) {
  is_list <- is.list(x) && !is.object(x)
  if (inherits(x, "try-error")) x <- attr(x, "condition")
  if (inherits(x, "error")) stop(x)
  if (is.data.frame(x) || is_list && any(c("estimate", "error") %in% names(x))) {
    if (!any(c("target", "term", "error") %in% names(x))) stop("its table needs a column named target, or term")
    return(fits_of_table(x, method))
  }
  if (is_list && is_named(x) && all(vapply(x, function(v) is_numbers(v) && length(v) == 1, NA))) {
    return(fits_of_table(list(target = names(x), estimate = as.double(x)), method))
  }
  if (is_list && is_named(x) && is.null(method)) {
    return(unlist(Map(fits_of_method, x, names(x))))
  }
  if (is_numbers(x) && is_named(x)) return(fits_of_table(list(target = names(x), estimate = x), method))
  if (is.null(x) || is.atomic(x) || is_list) unusable(x)
  fits_of_table(table_of_model(x), method)
}

# One of several methods fails alone.
fits_of_method <- function(x, method) {
  tryCatch(fits_of(x, method), error = function(e) fits_of_table(list(error = reason_of(e)), method))
}

reason_of <- function(e) {
  check_package(e)
  reason <- paste(conditionMessage(e), collapse = " ")
  if (nzchar(reason)) reason else "an error without a message"
}

estimate <- function(f, level, columns) {
  rows <- if (length(columns) > 0) length(columns[[1]]) else 0L
  data <- structure(columns, class = "data.frame", row.names = .set_row_names(rows))
  result <- if ("level" %in% names(formals(f))[-1]) f(data, level = level) else f(data)
  paste0('"fits":[', paste(fits_of(result), collapse = ","), "]")
}

generate <- function(f, n, parameters) {
  arguments <- c(list(n = n), parameters)
  if (!"..." %in% names(formals(f))) arguments <- arguments[names(arguments) %in% names(formals(f))]
  data <- do.call(f, arguments)
  truth <- NULL
  if (is.list(data) && !is.data.frame(data) && is.list(data[["data"]])) {
    truth <- data[["truth"]]
    data <- data[["data"]]
  }
  if (!is.list(data) || !is_named(data)) stop("it returned ", describe(data), "; return a data frame")
  reply <- paste0('"data":', json_lists(data, "the column"))
  if (length(truth) == 0) return(reply)
  if (!is_named(truth)) stop("its truth needs names, as in c(ate = 0.41)")
  paste0(reply, ',"truth":', json_lists(as.list(truth), "the truth of"))
}

json_lists <- function(lists, what) {
  values <- vapply(seq_along(lists), function(k) {
    if (!is_numbers(lists[[k]])) stop(what, " ", names(lists)[k], " is ", describe(lists[[k]]), "; give numbers")
    paste0("[", paste(json_number(lists[[k]]), collapse = ","), "]")
  }, "")
  json_object(names(lists), values)
}

# A pair of hexadecimal digits, read as one 16-bit number, is the place of its byte here.
digits <- utf8ToInt("0123456789abcdef")
byte_of_pair <- raw(65536)
byte_of_pair[rep(digits, each = 16) + 256 * digits] <- as.raw(0:255)

from_hex <- function(bytes) byte_of_pair[readBin(bytes, "integer", length(bytes) / 2, size = 2, endian = "little")]

path <- Sys.getenv("MLESIM_FILE")
set.seed(0) # what the file draws as it loads is the same in every process
tryCatch(source(path), error = function(e) give_up("loading ", path, " failed: ", reason_of(e)))
kinds <- RNGkind()

spelled <- NULL # the names of the last request, which seldom change
input <- file("stdin", "rb")
while (length(header <- readLines(input, n = 1)) > 0) {
  fields <- strsplit(header, ",", fixed = TRUE)[[1]]
  count <- as.numeric(fields[4])
  if (!identical(fields[-(1:4)], spelled)) {
    spelled <- fields[-(1:4)]
    words <- vapply(spelled, function(hex) rawToChar(from_hex(charToRaw(hex))), "", USE.NAMES = FALSE)
  }
  numbers <- readBin(from_hex(readBin(input, "raw", 16 * count)), "double", count, endian = "little")
  numbers[is.na(numbers)] <- NA_real_
  rows <- (count - 1) / max(1, length(words) - 1)
  columns <- lapply(seq_along(words[-1]), function(k) numbers[1 + (k - 1) * rows + seq_len(rows)])
  names(columns) <- words[-1]

  f <- get0(words[1], envir = globalenv(), mode = "function", inherits = FALSE)
  if (is.null(f)) give_up(path, " defines no function named ", words[1])
  if (!identical(RNGkind(), kinds)) suppressWarnings(RNGkind(kinds[1], kinds[2], kinds[3]))
  set.seed(as.integer(fields[3]))
  serve <- if (fields[1] == "generate") generate else estimate
  reply <- tryCatch(serve(f, numbers[1], columns), error = function(e) paste0('"error":', json_text(reason_of(e))))
  send("mlesim-reply", paste0('{"id":', fields[2], ",", reply, "}"))
}

})
