#include "streams/engine.hpp"

#include "dynamic/definition.hpp"
#include "dynamic/interned.hpp"
#include "streams/operator_source.hpp"

#include <ctrl/transfer.h>

namespace ctrl::streams {

Engine::Engine(const Pipeline &pipeline, const Settings &settings, std::int64_t usual_batch)
    : pipeline_(pipeline), batch_(pipeline.batch_size(settings.batch, usual_batch)),
      input_bytes_(pipeline.generates() ? 0 : batch_ * pipeline.first().in.size),
      output_bytes_(pipeline.last().kind == CTRL_SINK
                        ? batch_ * pipeline.spread() * pipeline.last().out.size
                        : 0),
      controller_(check(ctrl_open({}, settings.device.c_str(), settings.policy))) {
    common_.seed = settings.seed;
}

// The stream has reported what failed.
Engine::~Engine() {
    const ReturnedErrors returned;
    ctrl_destroy({}, controller_);
    for (const CtrlTile &tile : tiles_)
        ctrl_free({}, nullptr, &tile, 1);
}

void Engine::check(CtrlStatus status) {
    if (status != CTRL_OK)
        throw Error(status, Ctrl_LastError());
}

CtrlTile Engine::new_tile(std::size_t count, const char *type) {
    const CtrlTile tile = ctrl_tile_alloc({}, controller_, ctrl_type_named(type),
                                          hitNewShapeSize(std::max<std::size_t>(count, 1)));
    check(tile.data);
    return tiles_.emplace_back(tile);
}

CtrlTile Engine::part_of(const CtrlTile &bytes, std::size_t offset, std::size_t count) {
    const auto first = static_cast<std::int64_t>(offset);
    const CtrlTile view = ctrl_tile_select({}, ctrl_type_named("uint8_t"), bytes,
                                           hitShape((first, first + std::int64_t(count) - 1)));
    check(view.data);
    return view;
}

const CtrlPrototype &
Engine::prototype_of(const std::string &name, CtrlKind kind,
                     const std::function<void(CtrlImplementation &)> &fill_in) {
    return dynamic::interned<dynamic::Definition>(
        fmt::format("pipeline {} {}", int{kind}, name), [&] {
            const dynamic::Signature signature = dynamic::parse_signature(name + kernel_parameters);
            std::vector<CtrlType> types;
            types.reserve(signature.parameters.size());
            for (const dynamic::Signature::Parameter &parameter : signature.parameters)
                types.push_back(*ctrl_type_named(parameter.type.c_str()));
            auto made = std::make_unique<dynamic::Definition>(signature, types);
            fill_in(made->add(kind, {"<pipeline>", 1}));
            return made;
        });
}

void Engine::settle() {
    check(ctrl_sync({}, controller_));
}

std::byte *Engine::reach(const State &state, bool write) {
    settle();
    const CtrlTile view = part_of(common_.state, state.offset, state.stride * state.copies);
    check((write ? ctrl_wait_tiles : ctrl_read_tiles)({}, controller_, &view, 1));
    return static_cast<std::byte *>(view.data);
}

QueueEngine::QueueEngine(const Pipeline &pipeline, const Settings &settings,
                         std::int64_t usual_batch, int outlets)
    : Engine(pipeline, settings, usual_batch), outlets_(outlets), slots_(settings.slots) {
    common_.state = new_tile(pipeline.state_bytes);
    for (Arguments &slot : slots_) {
        slot.input = new_tile(input_bytes_);
        slot.output = new_tile(output_bytes_ * outlets);
        slot.report = new_tile(1 + outlets, "uint64_t");
    }
}

std::byte *QueueEngine::open(int slot) {
    check(ctrl_wait_tiles({}, controller_, &slots_[slot].input, 1));
    return static_cast<std::byte *>(slots_[slot].input.data);
}

void QueueEngine::submit(int slot, const Batch &batch) {
    const Arguments &own = slots_[slot];
    const bool is_filled = batch.entry == pipeline_.data_entry && input_bytes_ > 0 && !batch.lent;
    const std::size_t bytes = is_filled ? batch.count * pipeline_.first().in.size : 0;
    launch(batch,
           {batch.first, common_.seed, 0, 0, batch.count, static_cast<std::uint32_t>(batch.inlet),
            part_of(own.input, 0, std::max<std::size_t>(bytes, 1)), own.output, own.report,
            common_.work, common_.state});
    check(ctrl_move_from({}, controller_, &own.report, 1));
}

// Only the report says how much of the output is worth moving.
Result QueueEngine::collect(int slot) {
    const Arguments &own = slots_[slot];
    check(ctrl_read_tiles({}, controller_, &own.report, 1));
    const auto *report = static_cast<const std::uint64_t *>(own.report.data);
    if (report[0] != 0)
        raise_fault(pipeline_, report[0]);
    Result result;
    for (int outlet = 0; outlet < outlets_; outlet++) {
        result.count += static_cast<std::int64_t>(report[1 + outlet]);
        const std::size_t bytes = report[1 + outlet] * pipeline_.last().out.size;
        if (bytes == 0 || output_bytes_ == 0)
            continue;
        const CtrlTile part = part_of(own.output, outlet * output_bytes_, bytes);
        check(ctrl_read_tiles({}, controller_, &part, 1));
        result.parts.emplace_back(static_cast<const std::byte *>(part.data), bytes);
    }
    return result;
}

} // namespace ctrl::streams
