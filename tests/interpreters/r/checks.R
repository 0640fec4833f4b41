library(ctrl)

same <- function(found, wanted) {
    if (!identical(found, wanted))
        stop(deparse1(substitute(found)), " is ", deparse1(found), ", not ", deparse1(wanted))
}

refused <- function(code, ...) {
    error <- tryCatch({ code; NULL }, ctrl_error = identity)
    if (is.null(error))
        stop(deparse1(substitute(code)), " was not refused")
    for (words in c(...))
        if (!grepl(words, conditionMessage(error), fixed = TRUE))
            stop("'", words, "' is not in: ", conditionMessage(error))
    invisible(error)
}

arguments <- commandArgs(trailingOnly = TRUE)
device <- arguments[2]
set.seed(1)
source(arguments[1])
