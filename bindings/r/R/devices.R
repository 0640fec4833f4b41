ctrl_devices <- function() {
    rows <- checked(.Call(C_list_devices))
    do.call(rbind, lapply(rows, as.data.frame))
}

ctrl_sync <- function() {
    invisible(checked(.Call(C_sync_all)))
}
