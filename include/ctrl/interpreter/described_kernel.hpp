// A kernel from a description. It takes the inputs and returns the outputs: arrays, or new tiles if
// any input is a tile.
#pragma once

#include <ctrl/interpreter/kernel.hpp>

namespace ctrl::interpreter {

class DescribedKernel : public Kernel {
  public:
    // The function is never closed, so its device stays programmed.
    DescribedKernel(const CtrlDescription &description, CtrlFunction *function)
        : Kernel(*description.prototype, ctrl_function_controller(function)),
          description_(description), function_(function) {
        for (int i = 0; i < description.input_count; i++)
            parameters_.push_back({description.inputs[i].name, false});
        for (int i = 0; i < description.output_count; i++)
            results_.emplace_back(description.outputs[i].name);
    }

    void trim() { ctrl_function_trim(function_); }

    // Lets go of the arrays of those interrupted calls that the device has finished.
    void reap(Language &language) {
        while (!interrupted_.empty() && ctrl_invoke_await(interrupted_.front().call, 0)) {
            const Interrupted ended = interrupted_.front();
            interrupted_.erase(interrupted_.begin());
            ctrl_invoke_end(ended.call); // nobody wants its result, or its error
            for (void *object : ended.objects)
                language.drop(object);
        }
    }

  private:
    struct Interrupted {
        CtrlCall *call;
        std::vector<void *> objects;
    };

    Values run(Language &language, const Values &arguments, const CallOptions &options) override {
        if (options.threads.object)
            throw Error("threads: a description gives its own");
        const bool on_tiles = any_tile(arguments);
        if (on_tiles && options.times)
            throw Error("timed: a call on tiles does not wait, and cannot be timed");

        const std::vector<CtrlArray> inputs(arguments.begin(), arguments.end());
        Values results;
        for (int i = 0; i < description_.output_count; i++) {
            const CtrlArray like =
                ctrl_output_like(&description_, i, inputs.data(), description_.input_count);
            const Shape shape = like.rank > 0 ? shape_of(like) : Shape{1};
            if (on_tiles)
                results.emplace_back(Tile(*like.type, shape));
            else
                results.emplace_back(
                    language.make("result '" + results_[i] + "'", *like.type, shape));
        }
        if (on_tiles)
            launch_on_tiles(arguments, results);
        else
            invoke(language, arguments, results, options.times);
        return results;
    }

    void launch_on_tiles(const Values &arguments, const Values &results) const {
        Values values(prototype_.parameter_count);
        for (size_t i = 0; i < arguments.size(); i++) {
            Value &value = values[description_.inputs[i].position] = arguments[i];
            // A plain pointer cannot stand for a view.
            if (value.tile && value.tile->is_view()) {
                value = Tile(*value.type, shape_of(value));
                value.tile->copy(ctrl_, *arguments[i].tile);
            }
        }
        for (size_t i = 0; i < results.size(); i++) {
            // An output that is an input too starts as its copy.
            Value &value = values[description_.outputs[i].position];
            if (value.tile &&
                (value.type != results[i].type || count_of(value) != count_of(results[i])))
                continue; // for the launch to refuse
            if (value.tile)
                results[i].tile->copy(ctrl_, *value.tile);
            else if (value.object)
                results[i].tile->fill(value);
            value = results[i];
        }
        launch(values, &description_.threads);
    }

    void invoke(Language &language, const Values &arguments, const Values &results,
                CtrlCallTimes *times) {
        const std::vector<CtrlArray> inputs(arguments.begin(), arguments.end());
        const std::vector<CtrlArray> outputs(results.begin(), results.end());
        if (times)
            return check(ctrl_invoke(nowhere, function_, inputs.data(), description_.input_count,
                                     outputs.data(), description_.output_count, times));
        CtrlCall *call =
            check(ctrl_invoke_begin(nowhere, function_, inputs.data(), description_.input_count,
                                    outputs.data(), description_.output_count));
        try {
            language.wait([&](double seconds) { return ctrl_invoke_await(call, seconds); });
        } catch (...) {
            // The device may be using the arrays in place.
            Interrupted &kept = interrupted_.emplace_back(Interrupted{call, {}});
            for (const Values *values : {&arguments, &results})
                for (const Value &value : *values)
                    language.keep(kept.objects.emplace_back(value.object));
            throw;
        }
        check(ctrl_invoke_end(call));
    }

    const CtrlDescription &description_;
    CtrlFunction *function_;
    std::vector<Interrupted> interrupted_;
};

} // namespace ctrl::interpreter
