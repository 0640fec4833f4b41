#include "queue/request.hpp"

#include "check/hooks.hpp"
#include "devices/device.hpp"
#include "host/task_scope.hpp"
#include "trace/hooks.hpp"

namespace ctrl {
namespace {

std::string place_of(const Image &image) {
    return image.device ? image.device->name : "the host";
}

} // namespace

std::byte *Request::hold_arguments(const void *block, std::size_t bytes) {
    Line *lines = room_.data();
    if (bytes > sizeof room_) {
        more_room_.resize(std::max(more_room_.size(), bytes / sizeof(Line) + 1));
        lines = more_room_.data();
    }
    arguments_ = static_cast<std::byte *>(std::memcpy(lines, block, bytes));
    return arguments_;
}

Box Request::box_of(std::size_t parameter) const {
    const CtrlTile tile = launch().tile(prototype->parameters[parameter]);
    return images[parameter]->storage.geometry.box_of(
        tile.view, reinterpret_cast<std::uintptr_t>(tile.data) - base_of(parameter));
}

// Calls visit(role, poison, box) for each tile of a task.
template <class Visit>
void Request::for_each_tile(Visit &&visit) {
    if (is_piece) {
        for (const Region &region : piece.regions)
            visit(region.role, region.image->poison, region.box);
        return;
    }
    for (int i = 0; i < prototype->parameter_count; i++)
        if (images[i])
            visit(prototype->parameters[i].role, images[i]->poison, box_of(i));
}

FailurePtr Request::follow_poison() {
    if (kind == Kind::copy && &source->storage == &target->storage)
        target->poison.copy(box, source->poison);
    else if (kind == Kind::copy)
        target->poison.set(box, source->poison.find(source_box));
    if (kind == Kind::zero)
        target->poison.set(box, nullptr);
    if (kind != Kind::task)
        return nullptr;

    FailurePtr cause;
    for_each_tile([&](CtrlRole role, Poison &poison, const Box &region) {
        if (!cause && !routine->replaces(role))
            cause = poison.find(region);
    });
    if (cause) {
        drop(cause);
        return cause;
    }
    for_each_tile([&](CtrlRole role, Poison &poison, const Box &region) {
        if (routine->replaces(role))
            poison.set(region, nullptr);
    });
    return nullptr;
}

void Request::drop(const FailurePtr &failure) {
    if (trace::on())
        trace::failed(*this, failure->error.what());
    if (kind == Kind::task)
        for_each_tile([&](CtrlRole role, Poison &poison, const Box &region) {
            if (role != CTRL_ROLE_IN)
                poison.set(region, failure);
        });
    else if (kind == Kind::copy || kind == Kind::zero)
        target->poison.set(box, failure);
    if (kind == Kind::task && routine->dropped)
        routine->dropped(arguments_);
    if (log)
        log->note(failure, serial());
}

FailurePtr Request::fail() {
    const bool users_code = kind == Kind::task && routine->implementation.run;
    auto failure = std::make_shared<Failure>(current_error(
        describe() + (site.file ? ", issued at " + to_string(site) + ", failed" : " failed"),
        users_code ? CTRL_ERROR_TASK : CTRL_ERROR_DEVICE));
    drop(failure);
    return failure;
}

void Request::call(LaneResources *lane) const {
    const CtrlBlock block{threads, {0, 0, 0}, threads.count, false, distinct};
    if (checker::on() && !lane && !routine->built_in)
        return TaskScope::run([&] { checker::call(*this, block); });
    TaskScope::run([&] { routine->implementation.run(arguments_, &block); }, lane);
}

std::string Request::describe() const {
    switch (kind) {
    case Kind::task:
        return routine->device
                   ? fmt::format("kernel '{}' on {}", prototype->name, routine->device->name)
                   : fmt::format("host task '{}'", prototype->name);
    case Kind::copy:
        return fmt::format("the copy from {} to {} of the tile made at {}", place_of(*source),
                           place_of(*target), to_string(target->storage.site));
    case Kind::zero:
        return fmt::format("the zeroing on {} of the tile made at {}", place_of(*target),
                           to_string(target->storage.site));
    case Kind::join:
    case Kind::release:
        break;
    }
    return "the freeing of a tile";
}

} // namespace ctrl
