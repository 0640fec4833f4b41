\name{ctrl_tile}
\alias{ctrl_tile}
\alias{ctrl_zeros}
\alias{ctrl_select}
\alias{ctrl_read}
\alias{ctrl_write}
\title{Arrays that stay on the device}
\description{
A tile moves to whichever device uses it, and stays there until it is read. Like an environment, it
is not copied on assignment. It is freed when it is collected, and its data is not saved with the
workspace.
}
\usage{
ctrl_tile(x, type = NULL)
ctrl_zeros(dim, type = "double")
ctrl_select(tile, ...)
ctrl_read(tile, as = NULL)
ctrl_write(tile, value)
}
\arguments{
\item{x}{A numeric, logical or raw array of one to four dimensions, which is copied.}
\item{type}{\code{"float"}, \code{"double"}, \code{"bool"}, \code{"int8"} to \code{"int64"}, or
\code{"uint8"} to \code{"uint64"}. The default for \code{x} is its own.}
\item{dim}{One to four extents.}
\item{tile}{A tile.}
\item{...}{For each dimension, indices that rise in equal steps, or nothing for all.}
\item{as}{\code{"double"}, \code{"integer"}, \code{"raw"} or \code{"integer64"}.
The default is logical for bool, integer for integer types that fit, and otherwise double.}
\item{value}{An array of the tile's shape, or one value for every element.}
}
\value{
\code{ctrl_read} waits for the tile and gives an ordinary vector or array, as do \code{tile[i, j]},
\code{as.matrix} and \code{as.vector}. \code{ctrl_select} gives a view, which shares its parent's
data. The others give a tile.
}
\examples{
grid <- ctrl_zeros(c(3, 4), "float")
ctrl_write(ctrl_select(grid, 2, ), 1:4)
stopifnot(grid[2, 3] == 3, sum(ctrl_read(grid)) == 10)
}
