// An array laid out for bandwidth: on huge pages, and aligned to a cache line.
#pragma once

#include "channel.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

namespace bench {

template <class T>
class HostArray {
  public:
    // Arrays that one loop streams through take different `colour`s, from 0 to 3, so that their
    // elements do not fall in the same cache sets. The pages are left for their users to touch.
    explicit HostArray(size_t count, size_t colour = 0) : count_(count) {
        constexpr size_t huge_page = 2 << 20, line = 64;
        const size_t skew = colour * 17 * line;
        const size_t bytes = (skew + count * sizeof(T)) / huge_page * huge_page + huge_page;
        memory_.reset(static_cast<char *>(std::aligned_alloc(huge_page, bytes)));
        if (!memory_)
            throw std::bad_alloc();
        madvise(memory_.get(), bytes, MADV_HUGEPAGE);
        data_ = reinterpret_cast<T *>(memory_.get() + skew);
    }

    T *data() const { return data_; }
    size_t size() const { return count_; }
    std::string_view bytes() const { return bytes_of(data_, count_); }

  private:
    std::unique_ptr<char, void (*)(void *)> memory_{nullptr, std::free};
    T *data_;
    size_t count_;
};

} // namespace bench
