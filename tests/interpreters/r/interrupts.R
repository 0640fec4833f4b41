gate <- ctrl_kernel("gate(int action, OUT uint64 address)", list(CPU = readLines("gate.txt")), "cpu")
held <- ctrl_load("held.json", device)
interrupted <- function(code) tryCatch({ code; FALSE }, interrupt = function(condition) TRUE)
signal <- ctrl_zeros(1, "uint64")
size <- 5e6

# A wait for a tile, whose input is collected with the kernel in flight.
address <- gate(0, 0)
copy <- held(address, ctrl_tile(rep(3, size)))
stopifnot(interrupted({ gate(1, signal); ctrl_read(copy) }))
stopifnot(interrupted({ gate(1, signal); ctrl_sync() }))
view <- ctrl_select(copy, size)
rm(copy)
gc()
gate(2, 0)
same(view[], 3)

# A call whose arrays the device is using in place.
gate(0, 0)
x <- rep(4, size)
stopifnot(interrupted({ gate(1, signal); held(address, x) }))
rm(x)
gc()
gate(2, 0)
same(held(address, rep(5, size))[size], 5)

# R ends with such a call in flight.
gate(0, 0)
stopifnot(interrupted({ gate(1, signal); held(address, rep(6, size)) }))
gate(2, signal)
