// How a request appears in the trace.
#pragma once

#include "queue/request.hpp"
#include "trace/format.hpp"

namespace ctrl::trace {

inline Category category_of(const Request &request) {
    switch (request.kind) {
    case Request::Kind::task:
        return request.routine->device ? Category::kernel : Category::host_task;
    case Request::Kind::copy:
        if (!request.source->device == !request.target->device)
            return Category::copy;
        return request.target->device ? Category::upload : Category::download;
    case Request::Kind::zero:
        return Category::zero;
    case Request::Kind::join:
        return Category::join;
    case Request::Kind::release:
        break;
    }
    return Category::free;
}

inline const char *name_of(const Request &request) {
    return request.kind == Request::Kind::task ? request.prototype->name
                                               : name_of(category_of(request)).data();
}

// A kernel's threads, or the bytes that are written.
inline std::uint64_t amount_of(const Request &request) {
    if (request.kind == Request::Kind::task)
        return request.thread_count();
    return request.kind == Request::Kind::join || request.kind == Request::Kind::release
               ? 0
               : request.target->storage.geometry.bytes_of(request.box);
}

} // namespace ctrl::trace
