mmult <- ctrl_load("mmult.json", device)
twice <- ctrl_kernel("twice(IO double a)", "hit(a, threadId.x) *= 2;", "cpu")
tile <- ctrl_tile(c(1, 2))
save(mmult, twice, tile, file = "workspace.RData")
same(twice(tile)[], c(2, 4))

# A forked worker gets an error.
forked <- parallel::mccollect(parallel::mcparallel(tryCatch(twice(1), ctrl_error = class)))
stopifnot("ctrl_error" %in% forked[[1]])

# R is made to collect tiles, though their objects are tiny.
collected <- FALSE
reg.finalizer(ctrl_zeros(2^25), function(tile) collected <<- TRUE)
ctrl_zeros(1)
stopifnot(collected)
