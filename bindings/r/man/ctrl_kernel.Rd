\name{ctrl_kernel}
\alias{ctrl_kernel}
\alias{ctrl_load}
\title{Kernels as functions}
\description{
Compiles a kernel from C source text, or loads one that a JSON file describes.
}
\usage{
ctrl_kernel(signature, body, device = "auto", declarations = "")
ctrl_load(path, device = "auto")
}
\arguments{
\item{signature}{The name and parameters, as in \code{"scale(float w, IN float a, OUT float b)"}.}
\item{body}{C that each thread runs: a string or a vector of lines. A named list gives a body for
each of the kinds \code{GENERIC}, \code{GPU}, \code{CPU}, \code{CUDA} and \code{OPENCLGPU}.}
\item{device}{A name from \code{\link{ctrl_devices}}, or \code{"auto"} for the fastest.}
\item{declarations}{C macros, types and functions that the body uses.}
\item{path}{A kernel description.}
}
\details{
Element \code{x[i, j]} is \code{hit(x, i - 1, j - 1)} in a body, and a described kernel receives a
matrix row by row. Numbers are converted to each parameter's type. A double may be rounded to a
float; any other change of a value is an error of class \code{ctrl_error}. \code{NA} becomes
\code{NaN} in a float, and is refused for an integer.
}
\value{
A function whose arguments are the kernel's parameters, or the description's inputs. Each may be a
vector, an array or a \link[=ctrl_tile]{tile}. It returns what the kernel writes, in a named list if
there are several. It never changes a vector or an array.

A kernel from source writes tiles in place. An \code{OUT} parameter or a reduction may be left out,
and \code{.threads} gives the extents of the thread space.

Outputs that the function makes are tiles if any argument is a tile. With \code{.timed = TRUE}, a
described kernel returns a list of \code{value} and \code{seconds}.
}
\examples{
scale <- ctrl_kernel("scale(float w, IN float a, OUT float b)",
                     "hit(b, threadId.x) = w * hit(a, threadId.x);", device = "cpu")
stopifnot(identical(scale(2, 1:3), c(2, 4, 6)))
}
