// Copies between the host and a board.
#pragma once

#include "fpga/runtime/memory.hpp"
#include "fpga/runtime/queue.hpp"

namespace ctrl::fpga {

// Intel's DMA needs both ends at multiples of 64 bytes; otherwise its runtime warns, and crawls. So
// a row is cut where the board's side is aligned, and passes through aligned memory if the host's
// is not. XRT copies through a buffer's own aligned memory anyway.
class Transfer {
  public:
    enum class Direction { upload, download };

    Transfer(Vendor vendor, Direction direction, Buffer &buffer, std::byte *host,
             const backend::Rect &rect);

    // Issues as much as the bound on bounced memory allows. True once that is all of it.
    bool advance(Queue &queue);

  private:
    [[nodiscard]] bool needs_cutting() const;
    void copy_at_home(std::byte *home) const;
    void issue(Queue &queue, std::byte *host, std::size_t offset, std::size_t bytes) const;
    void bounce(Queue &queue, std::byte *host, std::size_t offset, std::size_t bytes);

    Vendor vendor_;
    bool upload_;
    Buffer *buffer_;
    std::byte *host_;
    backend::Rect rect_;
    backend::Rect::Side on_host_, on_board_;
    std::size_t row_ = 0, done_ = 0;       // how far it has been issued
    std::shared_ptr<std::size_t> bounced_; // bytes in flight
};

void zero(Queue &queue, Buffer &buffer, const backend::Rect &rect);

} // namespace ctrl::fpga
