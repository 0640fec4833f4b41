// A kernel from source text. It takes all its parameters, and returns those that it writes: a tile
// is written in place, and an array is copied.
#pragma once

#include <ctrl/interpreter/kernel.hpp>

namespace ctrl::interpreter {

class SourceKernel : public Kernel {
  public:
    SourceKernel(const CtrlPrototype &prototype, PCtrl ctrl) : Kernel(prototype, ctrl) {
        for (int i = 0; i < prototype.parameter_count; i++) {
            static_cast<void>(type_at(i));
            parameters_.push_back(
                {prototype.parameters[i].name, writes(i) && role(i) != CTRL_ROLE_IO});
            if (writes(i))
                results_.push_back(parameters_.back().name);
        }
        check(ctrl_prepare(nowhere, ctrl, &prototype));
    }

  private:
    [[nodiscard]] CtrlRole role(size_t i) const { return prototype_.parameters[i].role; }
    [[nodiscard]] bool writes(size_t i) const { return role(i) >= CTRL_ROLE_OUT; }

    // Of an output that was left out.
    [[nodiscard]] Shape shape_for(size_t output, const Values &arguments,
                                  const Shape &threads) const {
        if (role(output) != CTRL_ROLE_OUT)
            return {};
        for (size_t i = 0; i < arguments.size(); i++)
            if (arguments[i].object && role(i) != CTRL_ROLE_INVAL && role(i) <= CTRL_ROLE_IO &&
                (threads.empty() || threads == Shape{count_of(arguments[i])}))
                return shape_of(arguments[i]);
        if (!threads.empty())
            return threads;
        throw Error(arguments[output].name + ": it is missing, and no array or thread space gives "
                                             "its shape");
    }

    Values run(Language &language, const Values &arguments, const CallOptions &options) override {
        if (options.times)
            throw Error("timed: only a kernel from a description can be timed");
        const Shape extents = options.threads.object ? options.threads.extents(3) : Shape();
        const auto extent = [&](size_t d) { return d < extents.size() ? extents[d] : 1; };
        const Ctrl_Thread threads{static_cast<int>(extents.size()),
                                  {extent(0), extent(1), extent(2)}};

        Values values = arguments;
        for (size_t i = 0; i < values.size(); i++)
            if (!values[i].object)
                values[i] = Tile(type_at(i), shape_for(i, arguments, extents));
        launch(values, extents.empty() ? nullptr : &threads);

        Values results;
        for (size_t i = 0; i < values.size(); i++) {
            if (!writes(i))
                continue;
            if (arguments[i].object ? arguments[i].tile.has_value() : any_tile(arguments))
                results.push_back(values[i]);
            else
                results.emplace_back(
                    values[i].tile->read(language, ctrl_, "result '" + parameters_[i].name + "'"));
        }
        return results;
    }
};

} // namespace ctrl::interpreter
