devices <- ctrl_devices()
stopifnot(c("cpu", device) %in% devices$name, is.na(devices$problem[devices$name == "cpu"]))

# Arrays go into tiles and come back as they were.
for (x in list(c(1.5, NA, NaN, -Inf), -2:2, c(TRUE, FALSE), numeric(), matrix(0L, 0, 3),
               matrix(runif(6), 1), array(1:24, 2:4), array(runif(120), 2:5)))
    same(ctrl_read(ctrl_tile(x)), x)
same(ctrl_read(ctrl_tile(as.raw(c(0, 255)))), c(0L, 255L))
same(ctrl_read(ctrl_tile(c(1, 255), "uint8"), "raw"), as.raw(c(1, 255)))
same(ctrl_read(ctrl_tile(c(2^53, -5), "int64")), c(2^53, -5))
same(is.na(ctrl_read(ctrl_tile(c(TRUE, NA), "float"))), c(FALSE, TRUE))
same(as.double(ctrl_tile(-2^31, "int")), -2^31)

refused(ctrl_read(ctrl_tile(-2^31, "int")), "would read as NA")
refused(ctrl_tile(matrix(c(1, 2, 3.5, 4), 2), "int"), "[1, 2] is 3.5")
refused(ctrl_tile(c(1L, NA)), "[2] is NA")
refused(ctrl_tile(c(TRUE, NA)), "[2] is NA")
refused(ctrl_tile(c(1, NaN), "int"), "[2] is NaN")
refused(ctrl_tile(256, "uint8"), "256")
refused(ctrl_tile(1e39, "float"), "float cannot hold")
refused(ctrl_tile(array(0, rep(2, 5))), "5 dimensions")
refused(ctrl_tile(1, "half"), "type: 'half'")
for (x in list("1", 1i, list(1), factor(1), data.frame(a = 1), sum, NULL))
    refused(ctrl_tile(x), "x: it ")
for (dim in list(-1, 1.5, NA, numeric(), rep(1, 5), "1"))
    refused(ctrl_zeros(dim), "dim")
refused(ctrl_zeros(c(2^40, 2^40)), "memory")
refused(ctrl_read(1), "not a tile")

# A large result's memory is used again only when nothing holds it.
tile <- ctrl_zeros(c(2^11, 2^11), "int")
kept <- list()
for (i in 1:30) {
    x <- ctrl_read(ctrl_write(tile, i))
    if (i %% 10 == 1)
        kept <- c(kept, list(x))
}
same(lapply(kept, range), list(c(1L, 1L), c(11L, 11L), c(21L, 21L)))
changed <- x
changed[2, 2] <- 0L
same(c(x[2, 2], changed[2, 2], dim(changed)), c(30L, 0L, dim(tile)))
same(unserialize(serialize(x, NULL, xdr = FALSE)), matrix(30L, 2^11, 2^11))

# Subscripts are R's.
x <- array(runif(60), 3:5)
tile <- ctrl_tile(x)
same(dim(tile), dim(x))
same(length(tile), length(x))
for (code in expression(x[2, 3, 4], x[, 2, ], x[2:3, c(1, 3), 5, drop = FALSE], x[-1, 4:1, TRUE],
                        x[17], x[], x[NULL, , ], x[cbind(1:2, 2:3, 3:4)], x[c(NA, 1), 0:1, 1.9],
                        x[c(60, 1, 14, 1)], x[61], x[-2], x[c(3, 1), , c(5, 5, 2)], x[3:2, 4, 1],
                        x[3:2, 4, 1, drop = FALSE], x[cbind(c(9, 4), 2:1)]))
    same(eval(code, list(x = tile)), eval(code))
stopifnot(inherits(try(tile[4, 1, 1], silent = TRUE), "try-error"))

view <- ctrl_select(tile, c(1, 3), , 2)
same(view[c(8, 3)], x[c(1, 3), , 2][c(8, 3)])
ctrl_write(view, matrix(1:8, 2))
ctrl_write(ctrl_select(view, 2, 3:4, ), -1)
x[c(1, 3), , 2] <- c(1:5, -1, 7, -1)
same(as.array(tile), x)
refused(ctrl_select(tile, 0, , ), "subscript 1", "outside 1 to 3")
refused(ctrl_select(tile, , c(1, 2, 4), ), "subscript 2", "equal steps")
refused(ctrl_select(tile, 1, 1), "3 dimensions")
refused(ctrl_write(view, matrix(1:8, 4)), "value", "4 x 2")
refused(tile[1, 1, 1] <- 0, "ctrl_write")
counts <- ctrl_tile(1:3)
refused(ctrl_write(counts, c(7, 8, 0.5)), "value", "[3]")
same(counts[], 1:3)
same(ctrl_write(ctrl_zeros(2:3, "int"), 1:6)[], matrix(1:6, 2))

# Kernels from source.
failing <- ctrl_kernel("k(IO int a)", list(CPU = 'Ctrl_Fail("no luck");'), "cpu")
refused(failing(1), "no luck")
for (name in c("cpu", device)) {
    mark <- ctrl_kernel("mark(int w, IN int a, OUT int b, REDUCE_SUM int total)", c(
        "int value = hit(a, threadId.x, threadId.y);",
        "hit(b, threadId.x, threadId.y) = w * value + PLACE(threadId.x, threadId.y);",
        "ctrl_reduce(total, value);"
    ), name, declarations = "#define PLACE(i, j) (10 * (i) + (j))")
    a <- matrix(1:6, 2)
    marked <- 100L * a + 10L * (row(a) - 1L) + col(a) - 1L
    same(mark(100, a), list(b = marked, total = 21L))
    same(mark(100, matrix(0, 0, 3)), list(b = matrix(0L, 0, 3), total = 0L))

    given <- matrix(-1L, 2, 3)
    same(mark(100, a, given, .threads = c(1, 3))$b, rbind(marked[1, ], -1L))
    same(given, matrix(-1L, 2, 3))

    b <- ctrl_zeros(2:3, "int")
    results <- mark(100, a, b)
    same(results$b, b)
    same(results$total[], 21L)
    before <- as.matrix(b)
    mark(0, a, b)
    same(before, marked)
    same(b[], marked - 100L * a)
}
same(conditionCall(refused(mark(0.5, a), "argument 'w'", "0.5")), quote(mark(0.5, a)))
refused(mark(1:2, a), "argument 'w'")
refused(mark(NA, a), "argument 'w'", "NA")
refused(mark(b, a), "argument 'w'")
refused(mark(1, NULL), "argument 'a'", "missing")
refused(mark(1, ctrl_tile(a, "float")), "argument 'a'", "float")
refused(mark(1, a, matrix(0, 2, 4)), "argument 'a'")
refused(mark(1, a, NULL, NULL, 5), "5 arguments")
refused(mark(1, a, .threads = -1), ".threads")
refused(ctrl_kernel("k(IO int a)", "nonsense;", "cpu"), "nonsense")
refused(ctrl_kernel("k(IO int a)", list(SOME = ""), "cpu"), "SOME")
refused(ctrl_kernel("k(IO int a)", 1, "cpu"), "body")
refused(ctrl_kernel("k(IO int a)", "", "cuda:99"), "cuda:99")

# Descriptions: an input that is an output too, and integers beyond a double's.
update <- ctrl_load("update.json", device)
counts <- matrix(10, 2, 3)
wanted <- list(counts = 10 + 2 * matrix(0:5, 2, byrow = TRUE), sum = 90)
same(update(2, counts), wanted)
same(counts, matrix(10, 2, 3))
tile <- ctrl_tile(counts, "int64")
same(lapply(update(2, tile), ctrl_read), wanted)
same(tile[], counts)
timed <- update(2, counts, .timed = TRUE)
same(timed$value, wanted)
same(names(timed$seconds), c("conversion", "transfer", "kernel"))

refused(update(1, rep(2^53, 6)), "'counts'", "9007199254740993")
large <- ctrl_read(update(1, ctrl_tile(rep(2^53, 6), "int64"))$counts, "integer64")
same(update(-1, large)$counts, rep(2^53, 6))
refused(update(1, 1:5), "'counts'", "6")
refused(update(1, ctrl_tile(1:5, "int64")), "'counts'", "6")
refused(update(1, ctrl_tile(1:6)), "'counts'", "int32")
refused(update(1, letters[1:6]), "'counts'", "character")
refused(ctrl_load("faulty.json", device), "class", "lung")
refused(ctrl_load("absent.json", device), "absent.json")
refused(ctrl_load(NA), "path")
