\name{ctrl_devices}
\alias{ctrl_devices}
\alias{ctrl_sync}
\title{Devices}
\description{
\code{ctrl_devices} lists the devices. \code{ctrl_sync} waits until all of them are idle, and
signals any failure that no result has reported.
}
\usage{
ctrl_devices()
ctrl_sync()
}
\value{
\code{ctrl_devices} gives a data frame with the columns \code{name}, \code{model}, \code{memory}
(bytes), \code{units}, \code{emulator}, \code{shares_host_memory} and \code{problem}. A row whose
\code{problem} is not \code{NA} is a backend that offers no device, and says why.
}
\seealso{\code{\link{ctrl_kernel}}}
\examples{
ctrl_devices()$name
ctrl_sync()
}
