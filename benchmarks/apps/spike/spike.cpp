#include "spike.hpp"

#include <numeric>
#include <string_view>

namespace bench {
namespace {

constexpr const char *types = "typedef struct { uint32_t key; float value; } Reading;";

// Each key has a level of its own, with noise of 1%. One reading in 32 strays by up to 12%. They
// are multiples of 1/64, so every device sums them exactly.
CtrlOperator sensors() {
    CtrlOperator op = Ctrl_Generator(sensors, Reading, {
        out.key = (uint32_t)((uint64_t)ctrl_random() * *keys >> 32);
        const uint32_t dice = ctrl_random(), level = 1280 + out.key % 61 * 64;
        const uint32_t reach = dice % 32 == 0 ? level / 8 : level / 100;
        out.value = (float)(level - reach + ((dice >> 16) * (2 * reach + 1) >> 16)) / 64;
    });
    Ctrl_State(op, CONSTANT, uint32_t, keys, 1);
    return op;
}

// Both sides of |value - mean| > 0.025 mean are multiplied by 40 count, which saves a division.
CtrlOperator detector(const SpikeSettings &settings) {
    CtrlOperator op =
        Ctrl_Window(detect, Reading, Reading, Ctrl_Sliding(spike_window, 1, float, in.value), {
            const float sum = ctrl_window_sum();
            if (40 * fabsf(in.value * count - sum) > sum)
                ctrl_emit(in);
        });
    Ctrl_Key(op, in.key, settings.keys);
    op.replicas = settings.replicas;
    return op;
}

CtrlOperator collector(int replicas) {
    CtrlOperator op = Ctrl_Collector(spikes, Reading, {
        *sum += (uint64_t)(in.key * 2654435761U + 1) * (uint32_t)(in.value * 64);
    });
    Ctrl_State(op, PRIVATE, uint64_t, sum, 1);
    op.replicas = replicas;
    return op;
}

std::vector<CtrlOperator> operators_for(const SpikeSettings &settings, int collectors) {
    std::vector operators{settings.generated ? sensors() : Ctrl_Source(readings, Reading),
                          detector(settings),
                          settings.generated ? collector(collectors) : Ctrl_Sink(spikes, Reading)};
    operators[1].dispatch = CTRL_ROUND_ROBIN_NON_BLOCKING;
    operators[2].gather = CTRL_GATHER_NON_BLOCKING;
    return operators;
}

CtrlPipeline pipeline_of(const std::vector<CtrlOperator> &operators) {
    CtrlPipeline pipeline = Ctrl_Pipeline(spike, operators.data(), operators.size());
    pipeline.source = types;
    return pipeline;
}

void set_keys(CtrlStream *stream, uint32_t keys) {
    Ctrl_SetState(stream, sensors, keys, &keys, 1);
}

// A replica is a thread on a GPU, and a circuit on an FPGA.
int collectors_for(const CtrlDeviceInfo &device) {
    return device.shares_host_memory || std::string_view(device.name).starts_with("fpga") ? 1
                                                                                          : 16384;
}

} // namespace

void SpikeDigest::add(Reading spike) {
    count++;
    sum += uint64_t(spike.key * 2654435761U + 1) * uint32_t(spike.value * 64);
}

SpikeStream::SpikeStream(PCtrl ctrl, const SpikeSettings &settings,
                         std::function<void(Readings)> consume)
    : settings_(settings), consume_(std::move(consume)),
      collectors_(collectors_for(Ctrl_Device(ctrl))) {
    const std::vector<CtrlOperator> operators = operators_for(settings, collectors_);
    CtrlPipeline pipeline = pipeline_of(operators);
    pipeline.batch = settings.batch;
    pipeline.transfer = settings.transfer;
    pipeline.tuples = settings.generated;
    pipeline.context = this;
    if (!settings.generated)
        pipeline.consume = [](void *context, const void *spikes, int64_t count) {
            SpikeStream &self = *static_cast<SpikeStream *>(context);
            try {
                if (self.consume_)
                    self.consume_({static_cast<const Reading *>(spikes), size_t(count)});
            } catch (...) {
                self.failure_ = std::current_exception();
            }
            return !self.failure_;
        };
    stream_ = Ctrl_OpenStream(ctrl, &pipeline);
    if (settings.generated)
        set_keys(stream_, settings.keys);
}

SpikeStream::~SpikeStream() {
    Ctrl_CancelStream(stream_);
    Ctrl_CloseStream(stream_);
}

CtrlStreamStats SpikeStream::finish() {
    if (!settings_.generated)
        Ctrl_EndStream(stream_);
    Ctrl_WaitStream(stream_);
    if (failure_)
        std::rethrow_exception(failure_);
    return Ctrl_StreamStats(stream_);
}

SpikeDigest SpikeStream::digest() {
    std::vector<uint64_t> sums(collectors_);
    Ctrl_GetState(stream_, spikes, sum, sums.data(), collectors_);
    return {uint64_t(Ctrl_StreamStats(stream_).tuples_out), std::reduce(sums.begin(), sums.end())};
}

void write_spike_kernels(const SpikeSettings &settings, const std::string &file) {
    const std::vector<CtrlOperator> operators = operators_for(settings, 1);
    const CtrlPipeline pipeline = pipeline_of(operators);
    Ctrl_WriteFpgaSource(&pipeline, file.c_str());
}

void seeded_readings(PCtrl cpu, int64_t keys, int64_t count,
                     std::function<void(Readings)> consume) {
    if (count == 0)
        return;
    const std::vector operators{sensors(), Ctrl_Sink(readings, Reading)};
    CtrlPipeline pipeline = pipeline_of(operators);
    pipeline.tuples = count;
    pipeline.context = &consume;
    pipeline.consume = [](void *context, const void *readings, int64_t made) {
        (*static_cast<decltype(consume) *>(context))(
            {static_cast<const Reading *>(readings), size_t(made)});
        return true;
    };
    CtrlStream *stream = Ctrl_OpenStream(cpu, &pipeline);
    set_keys(stream, keys);
    Ctrl_WaitStream(stream);
    Ctrl_CloseStream(stream);
}

std::vector<Reading> seeded_readings(PCtrl cpu, int64_t keys, int64_t count) {
    std::vector<Reading> all;
    all.reserve(count);
    seeded_readings(cpu, keys, count,
                    [&](Readings part) { all.insert(all.end(), part.begin(), part.end()); });
    return all;
}

} // namespace bench
