ctrl_kernel <- function(signature, body, device = "auto", declarations = "") {
    call <- sys.call()
    bodies <- if (is.null(names(body))) list(GENERIC = body) else as.list(body)
    kernel_function(call, list(
        signature = joined_lines(signature, "signature"),
        declarations = joined_lines(declarations, "declarations"),
        bodies = vapply(bodies, function(text) joined_lines(text, "body", call), ""),
        device = one_string(device, "device")
    ))
}

ctrl_load <- function(path, device = "auto") {
    kernel_function(sys.call(), list(
        path = normalizePath(one_string(path, "path"), mustWork = FALSE),
        device = one_string(device, "device")
    ))
}

make_kernel <- function(recipe, call) {
    made <- if (is.null(recipe$path)) {
        .Call(C_define_kernel, recipe$signature, recipe$declarations, names(recipe$bodies),
              recipe$bodies, recipe$device)
    } else {
        .Call(C_load_kernel, recipe$path, recipe$device)
    }
    checked(made, call)
}

# A function whose arguments are the kernel's. It keeps the recipe, so that it still works after it
# has been saved and restored.
kernel_function <- function(call, recipe) {
    kernel <- make_kernel(recipe, call)

    .run <- function(arguments, threads, timed) {
        call <- sys.call(sys.parent())
        if (!isTRUE(timed) && !isFALSE(timed))
            refuse(".timed: it must be TRUE or FALSE", call = call)
        done <- .Call(C_call_kernel, kernel$pointer, arguments, threads, timed)
        if (is.null(done)) {
            kernel <<- make_kernel(recipe, call)
            done <- .Call(C_call_kernel, kernel$pointer, arguments, threads, timed)
        }
        results <- checked(done, call)$results
        value <- if (length(results) == 1) results[[1]] else results
        if (timed) {
            names(done$seconds) <- c("conversion", "transfer", "kernel")
            return(list(value = value, seconds = done$seconds))
        }
        if (done$in_place) invisible(value) else value
    }

    # `...` keeps a surplus argument from being taken for an option.
    parameters <- lapply(kernel$optional, function(optional) if (!optional) quote(expr = ))
    names(parameters) <- kernel$parameters
    arguments <- as.call(lapply(c("list", kernel$parameters, "..."), as.name))
    body <- bquote({
        .arguments <- .(arguments)
        .run(.arguments, .threads, .timed)
    })
    f <- as.function(c(parameters, alist(... = , .threads = NULL, .timed = FALSE), body))
    structure(f, class = c("ctrl_kernel", "function"))
}

print.ctrl_kernel <- function(x, ...) {
    kernel <- environment(x)$kernel
    cat(sprintf("<kernel %s(%s) -> %s, on %s>\n", kernel$name, toString(kernel$parameters),
                toString(kernel$results), kernel$device))
    invisible(x)
}
