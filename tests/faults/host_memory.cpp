// Stands in front of the two calls by which libctrl gets a tile's host memory.
#include "faults/injector.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace {

bool refuses(void *caller) {
    using namespace ctrl::test;
    Dl_info library;
    if (!injector.armed(Operation::host) || !dladdr(caller, &library) ||
        !std::strstr(library.dli_fname, "/libctrl.so") || !injector.fails(Operation::host))
        return false;
    errno = ENOMEM;
    return true;
}

template <class Function>
Function *next(Function * /*ours*/, const char *name) {
    return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name));
}

auto *real_mmap = next(mmap, "mmap");

} // namespace

#pragma GCC visibility push(default)

extern "C" void *aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    static auto *const real = next(aligned_alloc, "aligned_alloc");
    return refuses(__builtin_return_address(0)) ? nullptr : real(alignment, size);
}

// A sanitizer calls this while it starts, when neither its checks nor its own mmap work yet.
extern "C" [[gnu::no_sanitize("thread", "address")]] void *
mmap(void *addr, std::size_t len, int prot, int flags, int fd, off_t offset) noexcept {
    if (!real_mmap)
        return reinterpret_cast<void *>(syscall(SYS_mmap, addr, len, prot, flags, fd, offset));
    return refuses(__builtin_return_address(0)) ? MAP_FAILED
                                                : real_mmap(addr, len, prot, flags, fd, offset);
}

#pragma GCC visibility pop
