#include "pieces/tiling.hpp"

#include "memory/buffer_cache.hpp"
#include "support/divide_up.hpp"

namespace ctrl {
namespace {

// The link is idle one way while the first piece goes in and the last comes out. Pieces of this
// size make that short, and still reach the link's speed.
constexpr std::size_t ample_bytes = std::size_t{24} << 20;

} // namespace

Tiling::Tiling(const Footprint &footprint, std::span<const std::size_t> windowed,
               const Block &block, const Cutting &cutting, std::size_t budget)
    : footprint_(footprint), windowed_(windowed.begin(), windowed.end()), cutting_(cutting),
      begin_(axes_of(block.begin)), extent_(extents_of(block)), size_(extent_) {
    while (const std::optional<Axes> smaller = halved()) {
        // Once the pieces fit, they shrink only while that moves no more bytes in all.
        if (bytes() <= budget && (piece_bytes(size_) <= ample_bytes ||
                                  piece_bytes(*smaller) > piece_bytes(size_) / 100 * 52))
            break;
        size_ = *smaller;
    }
    while (windows_ > 1 && bytes() > budget)
        windows_--;
}

// The outermost dimension keeps the copies contiguous, so another must save more to be chosen.
std::optional<Axes> Tiling::halved() const {
    std::optional<Axes> best;
    for (int d = 0; d < 3; d++) {
        if (!footprint_.separable(d, cutting_) || size_[d] <= cutting_.step[d])
            continue;
        Axes size = size_;
        size[d] = round_up(divide_up(size[d], 2), cutting_.step[d]);
        // A space that is larger than its tiles shrinks them only after a while.
        const auto follows = [&](std::size_t tile) {
            return footprint_.tiles()[tile].reach.follows(d);
        };
        if (std::ranges::none_of(windowed_, follows))
            continue;
        if (!best || piece_bytes(size) < piece_bytes(*best) - piece_bytes(*best) / 8)
            best = size;
    }
    return best;
}

std::int64_t Tiling::pieces() const {
    std::int64_t count = 1;
    for (int d = 0; d < 3; d++)
        count *= extent_[d] > 0 ? divide_up(extent_[d], size_[d]) : 0;
    return count;
}

Block Tiling::piece(std::int64_t index) const {
    Axes begin, end;
    for (int d = 2; d >= 0; d--) {
        const std::int64_t across = divide_up(extent_[d], size_[d]);
        begin[d] = begin_[d] + index % across * size_[d];
        end[d] = std::min(begin[d] + size_[d], begin_[d] + extent_[d]);
        index /= across;
    }
    return block_of(begin, end);
}

Extents Tiling::window_extents(std::size_t tile) const {
    return footprint_.largest(tile, size_, cutting_);
}

// A tile of which every piece touches the same needs one.
int Tiling::count_for(std::size_t tile, const Axes &size) const {
    for (int d = 0; d < 3; d++)
        if (size[d] < extent_[d] && footprint_.tiles()[tile].reach.follows(d))
            return windows_;
    return 1;
}

std::size_t Tiling::window_bytes(std::size_t tile, const Axes &size) const {
    return Box::whole(footprint_.largest(tile, size, cutting_)).elements() *
           footprint_.tiles()[tile].parameter.type.size;
}

std::size_t Tiling::piece_bytes(const Axes &size) const {
    std::size_t sum = 0;
    for (const std::size_t tile : windowed_)
        sum += window_bytes(tile, size);
    return sum;
}

std::size_t Tiling::bytes_for(const Axes &size) const {
    std::size_t sum = 0;
    for (const std::size_t tile : windowed_)
        sum += count_for(tile, size) * size_class(window_bytes(tile, size));
    return sum;
}

} // namespace ctrl
