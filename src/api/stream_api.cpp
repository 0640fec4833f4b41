// The functions of stream pipelines.
#include "api/boundary.hpp"
#include "api/open_streams.hpp"
#include "streams/channel_design.hpp"
#include "streams/operator_source.hpp"
#include "support/whole_file.hpp"

using namespace ctrl;
using namespace ctrl::streams;

namespace {

enum class Waits { no, yes };

template <class Body>
CtrlStatus on_stream(CtrlSite site, const char *call, CtrlStream *stream, Waits waits,
                     const Body &body) {
    return guarded(
        site, call,
        [&](Runtime &) {
            if (required(stream, "the stream")->on_own_thread() && waits == Waits::yes)
                raise(CTRL_ERROR_INVALID, "a consumer may only cancel its own stream");
            const ReturnedErrors returned;
            body();
        },
        stream ? stream->pipeline().name.c_str() : nullptr);
}

void check_array(const void *items, std::size_t size, std::int64_t count, const Type &type,
                 const std::string &owner) {
    if (size != type.size)
        raise(CTRL_ERROR_INVALID, "the elements given have {} bytes, and '{}' has {}, of {}", size,
              owner, type.name, type.size);
    if (count < 0 || count > INT64_MAX / static_cast<std::int64_t>(size) || (count > 0 && !items))
        raise(CTRL_ERROR_INVALID, "the array is NULL, or its count of {} is out of range", count);
}

// Calls copy(in the state, offset in the array, bytes) for each replica or key.
template <class Copy>
void for_copies(CtrlStream &stream, const State &state, std::int64_t count, bool write,
                const Copy &copy) {
    const bool repeats = write && count == state.count;
    if (!repeats && count != state.count * state.copies)
        raise(CTRL_ERROR_INVALID, "the state '{}' has {} x {} elements, and the array {}",
              state.name, state.copies, state.count, count);
    const std::size_t bytes = state.count * state.type.size;
    stream.with_state(state, write, [&](std::byte *first) {
        for (std::int64_t i = 0; i < state.copies; i++)
            copy(first + i * state.stride, repeats ? 0 : i * bytes, bytes);
    });
}

} // namespace

CtrlStream *ctrl_stream_open(CtrlSite site, PCtrl ctrl, const CtrlPipeline *pipeline) {
    CtrlStream *stream = nullptr;
    guarded(
        site, "Ctrl_OpenStream",
        [&](Runtime &) {
            const ReturnedErrors returned;
            auto made =
                std::make_unique<CtrlStream>(*required(pipeline, "the pipeline"), &checked(ctrl));
            stream = OpenStreams::get().add(std::move(made), ctrl->device.name);
        },
        pipeline ? pipeline->name : nullptr);
    return stream;
}

int64_t ctrl_stream_push(CtrlSite site, CtrlStream *stream, int replica, const void *tuples,
                         size_t tuple_size, int64_t count, double seconds) {
    std::int64_t taken = CTRL_STREAM_FAILED;
    on_stream(site, "Ctrl_Push", stream, Waits::yes, [&] {
        const Operator &source = stream->pipeline().first();
        if (source.kind != CTRL_SOURCE)
            raise(CTRL_ERROR_INVALID, "'{}' is a Generator, which makes its own tuples",
                  source.name);
        if (replica < 0 || replica >= source.replicas)
            raise(CTRL_ERROR_INVALID, "'{}' has the replicas 0 to {}, and not {}", source.name,
                  source.replicas - 1, replica);
        check_array(tuples, tuple_size, count, source.in, source.name);
        taken = stream->push(replica, static_cast<const std::byte *>(tuples), count, seconds);
    });
    return taken;
}

int64_t ctrl_stream_pop(CtrlSite site, CtrlStream *stream, void *tuples, size_t tuple_size,
                        int64_t capacity, double seconds) {
    std::int64_t given = CTRL_STREAM_FAILED;
    on_stream(site, "Ctrl_Pop", stream, Waits::yes, [&] {
        const Operator &sink = stream->pipeline().last();
        if (sink.kind != CTRL_SINK)
            raise(CTRL_ERROR_INVALID, "'{}' is a Collector, whose tuples stay on the device",
                  sink.name);
        check_array(tuples, tuple_size, capacity, sink.out, sink.name);
        if (capacity == 0)
            raise(CTRL_ERROR_INVALID, "the array has no room for a tuple");
        given = stream->pop(static_cast<std::byte *>(tuples), capacity, seconds);
    });
    return given;
}

CtrlStatus ctrl_stream_flush(CtrlSite site, CtrlStream *stream) {
    return on_stream(site, "Ctrl_FlushStream", stream, Waits::yes, [&] { stream->flush(); });
}

CtrlStatus ctrl_stream_sync(CtrlSite site, CtrlStream *stream) {
    return on_stream(site, "Ctrl_SyncStream", stream, Waits::yes, [&] { stream->sync(); });
}

CtrlStatus ctrl_stream_end(CtrlSite site, CtrlStream *stream) {
    return on_stream(site, "Ctrl_EndStream", stream, Waits::yes, [&] { stream->end(); });
}

int ctrl_stream_wait(CtrlSite site, CtrlStream *stream, double seconds) {
    int result = CTRL_STREAM_FAILED;
    on_stream(site, "Ctrl_WaitStream", stream, Waits::yes, [&] { result = stream->wait(seconds); });
    return result;
}

CtrlStatus ctrl_stream_cancel(CtrlSite site, CtrlStream *stream) {
    return on_stream(site, "Ctrl_CancelStream", stream, Waits::no, [&] { stream->cancel(); });
}

CtrlStatus ctrl_stream_close(CtrlSite site, CtrlStream *stream) {
    if (stream && !OpenStreams::get().has(stream))
        return guarded(site, "Ctrl_CloseStream",
                       [&](Runtime &) { OpenStreams::get().take(stream); });
    std::unique_ptr<CtrlStream> owned; // until an error has named it
    return on_stream(site, "Ctrl_CloseStream", stream, Waits::yes, [&] {
        owned = OpenStreams::get().take(stream);
        owned->drain();
    });
}

CtrlStatus ctrl_stream_set(CtrlSite site, CtrlStream *stream, const char *op, const char *name,
                           const void *values, size_t value_size, int64_t count) {
    return on_stream(site, "Ctrl_SetState", stream, Waits::yes, [&] {
        const State &state = stream->pipeline().state(op, name);
        check_array(values, value_size, count, state.type, state.name);
        for_copies(*stream, state, count, true,
                   [&](std::byte *to, std::size_t at, std::size_t bytes) {
                       std::memcpy(to, static_cast<const std::byte *>(values) + at, bytes);
                   });
    });
}

CtrlStatus ctrl_stream_get(CtrlSite site, CtrlStream *stream, const char *op, const char *name,
                           void *values, size_t value_size, int64_t count) {
    return on_stream(site, "Ctrl_GetState", stream, Waits::yes, [&] {
        const State &state = stream->pipeline().state(op, name);
        check_array(values, value_size, count, state.type, state.name);
        for_copies(*stream, state, count, false,
                   [&](std::byte *from, std::size_t at, std::size_t bytes) {
                       std::memcpy(static_cast<std::byte *>(values) + at, from, bytes);
                   });
    });
}

CtrlStreamStats ctrl_stream_stats(CtrlSite site, CtrlStream *stream) {
    CtrlStreamStats stats{};
    on_stream(site, "Ctrl_StreamStats", stream, Waits::no, [&] { stats = stream->stats(); });
    return stats;
}

CtrlStatus ctrl_pipeline_write(CtrlSite site, const CtrlPipeline *pipeline, const char *file) {
    return guarded(
        site, "Ctrl_WriteFpgaSource",
        [&](Runtime &) {
            const ReturnedErrors returned;
            const Pipeline checked_pipeline(*required(pipeline, "the pipeline"),
                                            /*on_cores=*/false);
            check_operators(checked_pipeline);
            if (const std::error_code error = write_whole(
                    required(file, "the file"), {design_channels(checked_pipeline).kernel_file()}))
                raise(CTRL_ERROR_INVALID, "{} cannot be written: {}", file, error.message());
        },
        pipeline ? pipeline->name : nullptr);
}
