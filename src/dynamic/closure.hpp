// A host task that is a function and its context.
#pragma once

#include "dynamic/definition.hpp"
#include "dynamic/interned.hpp"
#include "queue/request.hpp"

namespace ctrl::dynamic {

// The issuer holds it until its request has been made or refused; then the request alone does.
class Closure : public std::enable_shared_from_this<Closure> {
  public:
    explicit Closure(const CtrlClosure &given) : given_(given) {}

    // Calls submit(prototype, arguments).
    template <class Submit>
    void issue(std::span<const CtrlTile> tiles, std::span<const CtrlRole> roles, Submit &&submit) {
        if (!given_.run || tiles.size() > CTRL_MAX_PARAMETERS)
            raise(CTRL_ERROR_INVALID, "it needs a function, and at most {} tiles",
                  CTRL_MAX_PARAMETERS);
        Arguments arguments;
        arguments.closure = this;
        std::ranges::copy(tiles, arguments.tiles.begin());
        count_ = static_cast<int>(tiles.size());
        self_ = shared_from_this();
        submit(Task::of(given_.name ? given_.name : "closure", roles), &arguments);
    }

    // It may be the end of this object.
    void release() {
        const std::shared_ptr<Closure> self = std::move(self_);
        if (const auto release = std::exchange(given_.release, nullptr))
            release(given_.context);
    }

  private:
    struct Arguments {
        Closure *closure; // null once it has been released
        std::array<CtrlTile, CTRL_MAX_PARAMETERS> tiles;
    };

    struct Task : CtrlPrototype {
        Task(std::string text, std::span<const CtrlRole> roles)
            : CtrlPrototype{}, title(std::move(text)) {
            arguments_size = offsetof(Arguments, tiles);
            for (const CtrlRole role : roles) {
                const char *number = numbers.emplace_back(std::to_string(tiles.size() + 1)).c_str();
                if (role < CTRL_ROLE_IN || role > CTRL_ROLE_IO)
                    raise(CTRL_ERROR_INVALID, "the role of tile {} must be IN, OUT or IO", number);
                tiles.push_back({number, role, arguments_size, {"byte", CTRL_CLASS_OPAQUE, 1, 1}});
                arguments_size += sizeof(CtrlTile);
            }
            name = title.c_str();
            parameters = tiles.data();
            parameter_count = static_cast<int>(tiles.size());
            implementations = &offered;
            implementation_count = 1;
            implementation.kind = CTRL_KIND_HOST_TASK;
            implementation.run = run;
            implementation.prepared = &routine;
            routine.dropped = finish;
        }

        static const Task &of(const char *name, std::span<const CtrlRole> roles) {
            std::string key = std::string(name) + '\0';
            key.append(roles.begin(), roles.end());
            return interned<Task>(key, [&] { return std::make_unique<Task>(name, roles); });
        }

        std::string title;
        std::deque<std::string> numbers;
        std::vector<CtrlParameter> tiles;
        CtrlImplementation implementation{}, *offered = &implementation;
        Routine routine{implementation, nullptr, nullptr};
    };

    // A request's copy of the arguments is its own to change.
    static void run(const void *block, const CtrlBlock *) {
        auto *arguments = static_cast<Arguments *>(const_cast<void *>(block));
        const Closure &closure = *arguments->closure;
        for (CtrlTile &tile : std::span(arguments->tiles.data(), closure.count_))
            tile.view.guard = nullptr;
        closure.given_.run(closure.given_.context, arguments->tiles.data(), closure.count_);
        finish(arguments);
    }

    static void finish(void *block) {
        if (Closure *closure = std::exchange(static_cast<Arguments *>(block)->closure, nullptr))
            closure->release();
    }

    CtrlClosure given_;
    int count_ = 0;
    std::shared_ptr<Closure> self_;
};

} // namespace ctrl::dynamic
