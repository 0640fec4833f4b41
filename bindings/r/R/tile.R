ctrl_tile <- function(x, type = NULL) {
    if (!is.null(type))
        type <- one_string(type, "type")
    else if (is.logical(x))
        type <- "bool"
    checked(.Call(C_copy_to_tile, x, type))
}

ctrl_zeros <- function(dim, type = "double") {
    checked(.Call(C_zero_tile, dim, one_string(type, "type")))
}

ctrl_select <- function(tile, ...) {
    subscripts <- subscripts_of(...)
    if (!all_indices(subscripts))
        refuse("a view's subscripts must be numbers, or empty")
    checked(.Call(C_select_view, tile, subscripts))
}

ctrl_read <- function(tile, as = NULL) {
    storages <- c("double", "integer", "raw", "integer64")
    if (!is.null(as) && !one_string(as, "as") %in% storages)
        refuse("as: it must be one of ", toString(storages))
    checked(.Call(C_read_tile, tile, as))
}

ctrl_write <- function(tile, value) {
    invisible(checked(.Call(C_write_tile, tile, value)))
}

# NULL stands for an empty subscript, as in x[1, ].
subscripts_of <- function(...) {
    frame <- environment()
    lapply(seq_len(...length()), function(i) {
        if (eval(call("missing", as.name(paste0("..", i))), frame))
            return(NULL)
        subscript <- ...elt(i)
        if (is.null(subscript)) integer() else subscript
    })
}

all_indices <- function(subscripts) {
    all(vapply(subscripts, function(s) is.null(s) || (is.numeric(s) && !is.array(s)), NA))
}

# A tile that was saved and restored looks empty, so that listing the workspace does not fail.
shape_of <- function(x) {
    tile <- .Call(C_describe_tile, x)
    shape <- if (inherits(tile, "ctrl_error")) 0 else tile$shape
    if (all(shape <= .Machine$integer.max)) as.integer(shape) else shape
}

dim.ctrl_tile <- function(x) {
    shape <- shape_of(x)
    if (length(shape) > 1) shape
}

length.ctrl_tile <- function(x) prod(shape_of(x))

# Only a view is copied, if the subscripts make one, or else a few elements. R's own indexing does
# the rest.
`[.ctrl_tile` <- function(x, ..., drop = TRUE) {
    subscripts <- subscripts_of(...)
    if (all_indices(subscripts) && !identical(subscripts, list(NULL))) {
        view <- if (length(subscripts) == length(shape_of(x))) .Call(C_select_view, x, subscripts)
        part <- if (inherits(view, "ctrl_tile")) ctrl_read(view)
                else checked(.Call(C_pick_from, x, subscripts))
        if (!is.null(part))
            return(if (drop) drop(part) else part)
    }
    ctrl_read(x)[..., drop = drop]
}

`[<-.ctrl_tile` <- function(x, ..., value) {
    refuse("this would change the tile under all its names: to do so, use ",
           "ctrl_write(ctrl_select(tile, ...), value)", call = NULL)
}

as.array.ctrl_tile <- function(x, ...) as.array(ctrl_read(x), ...)
as.matrix.ctrl_tile <- function(x, ...) as.matrix(ctrl_read(x), ...)
as.vector.ctrl_tile <- function(x, mode = "any") as.vector(ctrl_read(x), mode)
as.double.ctrl_tile <- function(x, ...) as.double(ctrl_read(x, "double"))
as.integer.ctrl_tile <- function(x, ...) as.integer(ctrl_read(x, "double"))

format.ctrl_tile <- function(x, ...) {
    tile <- .Call(C_describe_tile, x)
    if (inherits(tile, "ctrl_error"))
        return("<tile that was saved and restored, and has no data>")
    sprintf("<tile of %s %s>", paste(sprintf("%.0f", tile$shape), collapse = " x "), tile$type)
}

print.ctrl_tile <- function(x, ...) {
    cat(format(x), "\n", sep = "")
    invisible(x)
}
