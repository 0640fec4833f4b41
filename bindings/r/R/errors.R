# Every error is a condition of class ctrl_error that shows the user's own call.

refuse <- function(..., call = sys.call(sys.parent())) {
    stop(errorCondition(paste0(...), class = "ctrl_error", call = call))
}

# The C++ routines return their errors.
checked <- function(result, call = sys.call(sys.parent())) {
    if (inherits(result, "ctrl_error"))
        refuse(conditionMessage(result), call = call)
    result
}

one_string <- function(x, name, call = sys.call(sys.parent())) {
    if (!is.character(x) || length(x) != 1 || is.na(x))
        refuse(name, ": it must be one string", call = call)
    enc2native(x)
}

joined_lines <- function(x, name, call = sys.call(sys.parent())) {
    if (!is.character(x) || anyNA(x))
        refuse(name, ": it must be a string, or a vector of lines", call = call)
    enc2utf8(paste(x, collapse = "\n"))
}
