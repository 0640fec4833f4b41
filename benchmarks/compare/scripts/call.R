# R's side of row P2: call.R DESCRIPTION DEVICE LENGTH CALLS FIGURES RESULT CLASS ROWS
if (!requireNamespace("ctrl", quietly = TRUE)) {
    cat("the R package ctrl is not installed\n")
    quit(status = 77)
}
job <- as.list(commandArgs(trailingOnly = TRUE))
names(job) <- c("description", "device", "length", "calls", "figures", "result", "class", "rows")
calls <- as.integer(job$calls)
rows <- as.integer(job$rows)

# R has doubles alone, whatever the class.
shaped <- function(x) if (rows == 1) x else matrix(x, rows, byrow = TRUE)
i <- seq_len(as.integer(job$length)) - 1L
a <- shaped(as.double(i %% 4096L))
b <- shaped(0.5 * (i %% 1024L))

# The first run warms up.
timed <- function(f, calls) {
    for (call in seq_len(calls)) value <- f(a, b)
    start <- Sys.time()
    for (call in seq_len(calls)) value <- f(a, b)
    list(seconds = as.double(Sys.time() - start, units = "secs") / calls, value = value)
}

add <- ctrl::ctrl_load(job$description, job$device)
# So many calls that the rare full collections are among them.
ours <- timed(add, 6 * calls)
steps <- add(a, b, .timed = TRUE)$seconds
writeLines(paste(c(ours$seconds, steps, timed(`+`, calls)$seconds), collapse = " "), job$figures)
writeBin(c(t(ours$value)), job$result)
