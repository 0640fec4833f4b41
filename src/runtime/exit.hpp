// What happens to the controllers that are still open when the process exits.
#pragma once

namespace ctrl {

// Arranges that their requests finish, and that a failure among them ends the process non-zero,
// before the drivers that are loaded by now shut down.
void finish_at_exit();

} // namespace ctrl
