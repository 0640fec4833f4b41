// ctrl devices
#pragma once

namespace ctrl::cli {

// Prints every device by the name that Ctrl_Open takes, and why any backend offers none.
void print_devices(bool as_json);

} // namespace ctrl::cli
