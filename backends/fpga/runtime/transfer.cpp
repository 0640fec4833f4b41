#include "fpga/runtime/transfer.hpp"

namespace ctrl::fpga {
namespace {

constexpr std::size_t dma_alignment = 64;
constexpr std::size_t least_dma_bytes = 1024; // the runtime moves less without DMA in any case
constexpr std::size_t piece_bytes = std::size_t{2} << 20U;
constexpr std::size_t most_bounced = 4 * piece_bytes;

bool is_aligned(const std::byte *address) {
    return reinterpret_cast<std::uintptr_t>(address) % dma_alignment == 0;
}

} // namespace

Transfer::Transfer(Vendor vendor, Direction direction, Buffer &buffer, std::byte *host,
                   const backend::Rect &rect)
    : vendor_(vendor), upload_(direction == Direction::upload), buffer_(&buffer), host_(host),
      rect_(rect), on_host_(upload_ ? rect.from : rect.to),
      on_board_(upload_ ? rect.to : rect.from) {}

bool Transfer::needs_cutting() const {
    const std::size_t pitches = rect_.rows > 1 ? on_host_.pitch | on_board_.pitch : 0;
    return vendor_ == Vendor::intel && rect_.width >= least_dma_bytes &&
           !(is_aligned(host_ + on_host_.offset) &&
             (on_board_.offset | pitches) % dma_alignment == 0);
}

void Transfer::copy_at_home(std::byte *home) const {
    std::byte *to = (upload_ ? home : host_) + rect_.to.offset;
    const std::byte *from = (upload_ ? host_ : home) + rect_.from.offset;
    for (std::size_t row = 0; row < rect_.rows; row++)
        std::memcpy(to + row * rect_.to.pitch, from + row * rect_.from.pitch, rect_.width);
}

void Transfer::issue(Queue &queue, std::byte *host, std::size_t offset, std::size_t bytes) const {
    if (upload_)
        queue.commands().upload(*buffer_, host, {bytes, 1, {0, bytes}, {offset, bytes}});
    else
        queue.commands().download(host, *buffer_, {bytes, 1, {offset, bytes}, {0, bytes}});
}

void Transfer::bounce(Queue &queue, std::byte *host, std::size_t offset, std::size_t bytes) {
    const std::shared_ptr<std::byte> piece = allocate_aligned(bytes);
    if (upload_)
        std::memcpy(piece.get(), host, bytes);
    issue(queue, piece.get(), offset, bytes);
    *bounced_ += bytes;
    queue.then([piece, host, bytes, bounced = bounced_, upload = upload_] {
        if (!upload)
            std::memcpy(host, piece.get(), bytes);
        *bounced -= bytes;
    });
    if (bytes == piece_bytes)
        queue.fence();
}

bool Transfer::advance(Queue &queue) {
    if (std::byte *home = buffer_->at_home()) {
        copy_at_home(home);
        return true;
    }
    if (!needs_cutting()) {
        if (upload_)
            queue.commands().upload(*buffer_, host_, rect_);
        else
            queue.commands().download(host_, *buffer_, rect_);
        return true;
    }

    if (!bounced_)
        bounced_ = std::make_shared<std::size_t>(0);
    while (row_ < rect_.rows && *bounced_ < most_bounced) {
        std::byte *host = host_ + on_host_.offset + row_ * on_host_.pitch + done_;
        const std::size_t offset = on_board_.offset + row_ * on_board_.pitch + done_;
        const std::size_t head = -offset % dma_alignment;
        std::size_t bytes = head != 0 ? head : rect_.width - done_;
        if (bytes < least_dma_bytes || is_aligned(host))
            issue(queue, host, offset, bytes);
        else
            bounce(queue, host, offset, bytes = std::min(bytes, piece_bytes));
        if ((done_ += bytes) == rect_.width) {
            row_++;
            done_ = 0;
        }
    }
    return row_ == rect_.rows;
}

// Zeros are uploaded, never filled in: XRT reads a fill's pattern after the call has returned, and
// Intel's runtime uploads them itself.
void zero(Queue &queue, Buffer &buffer, const backend::Rect &rect) {
    // Never written. It is not const, which would put it in the plugin's file.
    alignas(dma_alignment) static std::byte zeros[piece_bytes];
    std::byte *home = buffer.at_home();
    const std::size_t batch = home || rect.width >= least_dma_bytes ? 1 : piece_bytes / rect.width;
    for (std::size_t row = 0; row < rect.rows; row += batch) {
        const std::size_t start = rect.to.offset + row * rect.to.pitch, end = start + rect.width;
        if (home) {
            std::memset(home + start, 0, rect.width);
        } else if (batch > 1) {
            queue.commands().upload(buffer, zeros,
                                    {rect.width,
                                     std::min(batch, rect.rows - row),
                                     {0, rect.width},
                                     {start, rect.to.pitch}});
        } else {
            for (std::size_t at = start, bytes = 0; at < end; at += bytes) {
                bytes =
                    at % dma_alignment != 0 ? -at % dma_alignment : std::min(end - at, piece_bytes);
                queue.commands().upload(buffer, zeros, {bytes, 1, {0, bytes}, {at, bytes}});
            }
        }
    }
}

} // namespace ctrl::fpga
