#include "stream.hpp"

#include "storage.hpp"

#include <ctrl/stream.h>

#include <algorithm>
#include <vector>

namespace binding {
namespace {

using Names = std::initializer_list<std::string_view>;

// A CtrlPipeline whose texts are those of the dictionaries that ctrl.streams makes, and keeps.
class Definition {
  public:
    explicit Definition(const nb::dict &given) {
        for (nb::handle one : given["operators"])
            operators_.push_back(read_operator(one));
        pipeline.name = text(given, "name");
        pipeline.operators = operators_.data();
        pipeline.operator_count = int(operators_.size());
        pipeline.source = text(given, "declarations");
        read(pipeline.batch, given, "batch");
        read(pipeline.buffers, given, "buffers");
        read(pipeline.flush_seconds, given, "flush_seconds");
        read(pipeline.tuples, given, "tuples");
        read(pipeline.seed, given, "seed");
        choose(pipeline.transfer, given, "transfer", {"copy", "ring"});
    }

    CtrlPipeline pipeline{};

  private:
    [[noreturn]] static void refuse(nb::handle type, nb::handle owner, const char *field,
                                    const std::string &wanted) {
        const nb::str start =
            nb::str("'{}': {} is {!r}: give ").format(owner["name"], field, owner[field]);
        raise_error(type, start.c_str() + wanted);
    }

    template <class T>
    static void read(T &member, nb::handle owner, const char *field) {
        if (!owner[field].is_none() && !nb::try_cast(owner[field], member))
            refuse(PyExc_TypeError, owner, field,
                   std::is_pointer_v<T>    ? "a str"
                   : std::is_integral_v<T> ? "an integer within range"
                                           : "a number");
    }

    static const char *text(nb::handle owner, const char *field) {
        const char *result = nullptr;
        read(result, owner, field);
        return result;
    }

    // The names are in the order of the enumeration.
    template <class Choice>
    static void choose(Choice &member, nb::handle owner, const char *field, Names names) {
        const char *chosen = text(owner, field);
        const auto found = chosen ? std::ranges::find(names, chosen) : names.begin();
        if (found == names.end()) {
            std::string all;
            for (const std::string_view name : names)
                all.append(all.empty() ? "one of " : ", ").append(name);
            refuse(PyExc_ValueError, owner, field, all);
        }
        member = static_cast<Choice>(found - names.begin());
    }

    // None, or a name in C and a dtype.
    static CtrlType type(nb::handle pair) {
        if (pair.is_none())
            return {};
        CtrlType result = *type_of(pair[1], {"a tuple or state"});
        result.name = nb::cast<const char *>(pair[0]);
        return result;
    }

    static CtrlOperator read_operator(nb::handle given) {
        CtrlOperator op{};
        op.name = text(given, "name");
        choose(op.kind, given, "kind",
               {"Source", "Generator", "Map", "Filter", "FlatMap", "Window", "Sink", "Collector"});
        op.in = type(given["takes"]);
        op.out = type(given["out"]);
        op.compute = text(given, "compute");
        op.begin = text(given, "begin");
        op.end = text(given, "end");
        read(op.replicas, given, "replicas");
        choose(
            op.dispatch, given, "dispatch",
            {"auto", "forward", "round_robin", "round_robin_non_blocking", "key_by", "broadcast"});
        choose(op.gather, given, "gather", {"blocking", "non_blocking"});
        read(op.depth, given, "depth");
        read(op.fanout, given, "fanout");
        op.key = text(given, "key");
        read(op.keys, given, "keys");
        read(op.window.size, given, "size");
        read(op.window.slide, given, "slide");
        op.window.value = text(given, "value");
        op.window.type = type(given["value_type"]);
        for (nb::handle one : given["states"]) {
            CtrlState state{text(one, "name"), {}, type(one["type"]), 0};
            choose(state.kind, one, "kind",
                   {"private", "local", "global", "shared", "constant", "keyed"});
            read(state.count, one, "count");
            ctrl_add_state(&op, state.name, state.kind, state.type, state.count);
        }
        return op;
    }

    std::vector<CtrlOperator> operators_;
};

struct Running final : Resource {
    Running(CtrlStream *opened, std::shared_ptr<Queue> on) : handle(opened), queue(std::move(on)) {}

    bool await(double) override { return true; }
    void finish() override {
        unlocked([&] {
            ctrl_stream_cancel({}, handle);
            ctrl_stream_close({}, handle);
        });
    }

    CtrlStream *const handle;
    const std::shared_ptr<Queue> queue;
};

// A thread that is inside a call has a reference to it, so no other can free it meanwhile.
struct Stream {
    std::shared_ptr<Running> running;
};

Stream open_stream(const Controller &controller, const nb::dict &given) {
    const Definition definition(given);
    collect();
    PCtrl ctrl = controller.queue->open_handle();
    CtrlStream *opened = checked([&] { return ctrl_stream_open({}, ctrl, &definition.pipeline); });
    return {let_go_when_unused(std::make_shared<Running>(opened, controller.queue))};
}

void write_fpga_source(const nb::dict &given, nb::handle file) {
    const Definition definition(given);
    const std::string path = path_of(file);
    checked([&] { return ctrl_pipeline_write({}, &definition.pipeline, path.c_str()); });
}

// A dense array of one dimension.
CtrlArray elements_of(nb::handle value) {
    const CtrlArray array = Array::over(value, {"the tuples"}).view;
    if (array.rank != 1 || !ctrl_array_is_dense(&array))
        raise_error(PyExc_ValueError, "the tuples are not a dense vector");
    Storage::settle({}, array);
    return array;
}

template <class Call>
std::int64_t counted(Call &&call) {
    const std::int64_t count = unlocked(call);
    if (count == CTRL_STREAM_FAILED)
        raise_last_error();
    return count;
}

std::int64_t push(const Stream &stream, nb::handle tuples, int replica, double seconds) {
    const CtrlArray from = elements_of(tuples);
    return counted([&] {
        return ctrl_stream_push({}, stream.running->handle, replica, from.data, from.type->size,
                                from.shape[0], seconds);
    });
}

std::int64_t pop(const Stream &stream, nb::handle room, double seconds) {
    const CtrlArray to = elements_of(room);
    return counted([&] {
        return ctrl_stream_pop({}, stream.running->handle, to.data, to.type->size, to.shape[0],
                               seconds);
    });
}

bool has_ended(const Stream &stream, double seconds) {
    return counted([&] { return ctrl_stream_wait({}, stream.running->handle, seconds); }) != 0;
}

template <auto call>
void signal_to(const Stream &stream) {
    checked([&] { return call({}, stream.running->handle); });
}

template <auto call>
void copy_state(const Stream &stream, const char *op, const char *name, nb::handle values) {
    const CtrlArray array = elements_of(values);
    checked([&] {
        return call({}, stream.running->handle, op, name, array.data, array.type->size,
                    array.shape[0]);
    });
}

CtrlStreamStats stats_of(const Stream &stream) {
    return unlocked([&] { return ctrl_stream_stats({}, stream.running->handle); });
}

} // namespace

void bind_stream(nb::module_ &module) {
    using Stats = CtrlStreamStats;
    nb::class_<Stats>(module, "StreamStats",
                      "Of the batches that have come through. Times are in seconds.")
        .def_ro("tuples_in", &Stats::tuples_in)
        .def_ro("tuples_out", &Stats::tuples_out)
        .def_ro("batches", &Stats::batches)
        .def_ro("batch", &Stats::batch)
        .def_ro("seconds", &Stats::seconds)
        .def_ro("tuples_per_second", &Stats::tuples_per_second)
        .def_ro("latency_50", &Stats::latency_50)
        .def_ro("latency_95", &Stats::latency_95)
        .def_ro("latency_99", &Stats::latency_99)
        .def_ro("latency_max", &Stats::latency_max);

    nb::class_<Stream>(module, "RawStream")
        .def("push", push)
        .def("pop", pop)
        .def("wait", has_ended)
        .def("flush", signal_to<ctrl_stream_flush>)
        .def("end", signal_to<ctrl_stream_end>)
        .def("cancel", signal_to<ctrl_stream_cancel>)
        .def("set", copy_state<ctrl_stream_set>)
        .def("get", copy_state<ctrl_stream_get>)
        .def("stats", stats_of);
    module.def("open_stream", open_stream);
    module.def("write_fpga_source", write_fpga_source);
}

} // namespace binding
