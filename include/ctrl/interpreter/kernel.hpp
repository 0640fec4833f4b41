// A kernel that is called like a function, on one device.
#pragma once

#include <ctrl/function.h>
#include <ctrl/interpreter/tile.hpp>

#include <optional>

namespace ctrl::interpreter {

// An argument or a result: a tile, an array, or with neither, nothing.
struct Value : Array {
    Value() = default;
    Value(Array array) : Array(std::move(array)) {}
    // `object` is the language's, if it has one for this tile already.
    Value(const Tile &tile, void *object = nullptr) : tile(tile) {
        static_cast<CtrlArray &>(*this) = tile.array();
        this->object = object;
    }

    std::optional<Tile> tile;
};
using Values = std::vector<Value>;

struct CallOptions {
    Array threads;
    CtrlCallTimes *times = nullptr;
};

class Kernel {
  public:
    struct Parameter {
        std::string name;
        bool optional;
    };

    Kernel(const Kernel &) = delete;
    Kernel &operator=(const Kernel &) = delete;
    virtual ~Kernel() = default;

    [[nodiscard]] std::string name() const { return prototype_.name; }
    [[nodiscard]] PCtrl controller() const { return ctrl_; }
    [[nodiscard]] const std::vector<Parameter> &parameters() const { return parameters_; }
    [[nodiscard]] const std::vector<std::string> &results() const { return results_; }

    // `argument(i, name)` gives each of the `count` that the user passed.
    template <class Argument>
    Values call(Language &language, size_t count, Argument &&argument, const CallOptions &options) {
        if (count > parameters_.size()) {
            std::string names;
            for (const Parameter &parameter : parameters_)
                names += (names.empty() ? "" : ", ") + parameter.name;
            throw Error(name() + "(" + names + ") was given " + std::to_string(count) +
                        " arguments");
        }
        Values arguments(parameters_.size());
        for (size_t i = 0; i < arguments.size(); i++) {
            const std::string what = "argument '" + parameters_[i].name + "'";
            if (i < count)
                arguments[i] = argument(i, what);
            if (!arguments[i].object && !parameters_[i].optional)
                throw Error(what + ": it is missing");
            arguments[i].name = what;
        }
        return run(language, arguments, options);
    }

  protected:
    Kernel(const CtrlPrototype &prototype, PCtrl ctrl) : prototype_(prototype), ctrl_(ctrl) {}

    virtual Values run(Language &language, const Values &arguments, const CallOptions &options) = 0;

    static bool any_tile(const Values &arguments) {
        return std::any_of(arguments.begin(), arguments.end(),
                           [](const Value &argument) { return argument.tile.has_value(); });
    }

    [[nodiscard]] const CtrlType &type_at(size_t position) const {
        const CtrlParameter &parameter = prototype_.parameters[position];
        const CtrlType *type = ctrl_type_of(parameter.type.type_class, parameter.type.size);
        if (!type)
            throw Error("parameter '" + std::string(parameter.name) + "': its type, " +
                        parameter.type.name + ", is not a number, and cannot be passed");
        return *type;
    }

    // Takes a value for each of the prototype's parameters, and leaves a tile in all but INVALs.
    void launch(Values &values, const Ctrl_Thread *threads) const {
        std::vector<CtrlArgument> arguments(values.size());
        std::vector<uint64_t> scalars(values.size());
        for (size_t i = 0; i < values.size(); i++) {
            const CtrlType &type = type_at(i);
            std::optional<Tile> &tile = values[i].tile;
            if (!tile && prototype_.parameters[i].role != CTRL_ROLE_INVAL)
                tile = Tile::of(values[i], type);
            if (!tile)
                values[i].convert_to(ctrl_array(&scalars[i], &type, 0, nullptr, 0));
            else if (prototype_.parameters[i].role != CTRL_ROLE_IN)
                tile->written_by(ctrl_);
            arguments[i] = tile ? tile->argument() : CtrlArgument{&type, &scalars[i], {}};
        }
        check(ctrl_launch_with(nowhere, ctrl_, &prototype_, threads, arguments.data(),
                               static_cast<int>(arguments.size())));
    }

    const CtrlPrototype &prototype_;
    PCtrl ctrl_;
    std::vector<Parameter> parameters_;
    std::vector<std::string> results_;
};

} // namespace ctrl::interpreter
