// The memory of one output of a function. New pages cost a large call more than its kernel may, so
// the blocks of results that Python has dropped serve again. The GIL guards it.
#pragma once

#include "array.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

namespace binding {

class OutputPool {
  public:
    // A dense array whose elements are not set. Each has as many bytes.
    Array take(CtrlArray like) {
        const auto [begin, end] = extent_of(like);
        if (end - begin < huge_page)
            return Array::empty(like, dtype_of(like.type));
        const auto unused =
            std::ranges::find_if(blocks_, [](auto &block) { return block.use_count() <= 1; });
        Block &kept = unused != blocks_.end() ? *unused : blocks_.back();
        if (kept.use_count() != 1)
            kept = allocate(end - begin);
        like.data = kept.get();
        return Array::over(array_over(like, dtype_of(like.type), true, kept), {"an output"});
    }

  private:
    using Block = std::shared_ptr<void>;

    static constexpr std::size_t huge_page = 2 << 20;

    static Block allocate(std::size_t bytes) {
        void *memory = nullptr;
        if (posix_memalign(&memory, huge_page, bytes) != 0)
            throw std::bad_alloc();
        madvise(memory, bytes, MADV_HUGEPAGE);
        return {memory, std::free};
    }

    // In `c = f(a)`, the last result lives until the next is made.
    std::array<Block, 2> blocks_;
};

} // namespace binding
