// Requests that a layer performs. Each is a built-in task with a parameter for each of its tiles.
#include "extension/dispatch.hpp"
#include "runtime/task.hpp"
#include "trace/recorder.hpp"

namespace ctrl::extension {

struct Deferred::State {
    CtrlPrototype prototype{};
    boost::container::small_vector<CtrlParameter, 4> parameters;
    std::size_t reads = 0;
    Request *request = nullptr;
    trace::Nanoseconds began = 0;
};

namespace {

// The argument block is an array of tiles. The first holds only the address of the Deferred.
class Starter final : public Executor {
  public:
    void push(Node &node) override {
        auto &request = static_cast<Request &>(node);
        if (const FailurePtr cause = request.meet_poison())
            fatal(cause->error.what());
        const auto *block = reinterpret_cast<const CtrlTile *>(request.launch().arguments);
        Deferred &deferred = *static_cast<Deferred *>(block->data);
        Deferred::State &state = *deferred.state;
        if (trace::on())
            state.began = trace::recorder->now();
        const std::span tiles(block + 1, state.parameters.size());
        deferred.start(tiles.first(state.reads), tiles.subspan(state.reads));
    }
};

// The slices of a track may not overlap, so one begins no earlier than the last has ended.
void trace_end(const Deferred::State &state) {
    static const trace::Track track = trace::recorder->add_track("cpu", "messages", 2);
    static std::mutex mutex;
    static trace::Nanoseconds last_end = 0;
    const std::lock_guard lock(mutex);
    const trace::Nanoseconds begin = std::max(state.began, last_end);
    last_end = std::max(trace::recorder->now(), begin + trace::shortest_slice);
    trace::recorder->post({.type = trace::Event::Type::run,
                           .track = track,
                           .serial = state.request->serial(),
                           .begin = begin,
                           .end = last_end});
}

bool binds_on_device(Task task, std::span<const TaskOperand> operands) {
    try {
        task.bind();
    } catch (const Error &error) {
        if (error.status() != CTRL_ERROR_NO_MEMORY)
            throw;
        return false;
    }
    return std::ranges::all_of(operands, [](const TaskOperand &one) { return one.image->address; });
}

} // namespace

Deferred::Deferred() : state(std::make_unique<State>()) {}
Deferred::~Deferred() = default;

void Deferred::end() {
    const std::unique_ptr<Deferred> self(this);
    if (trace::on())
        trace_end(*state);
    state->request->end();
}

void issue(CtrlSite site, PCtrl ctrl, const char *name, std::span<const CtrlTile> reads,
           std::span<const CtrlTile> writes, bool on_device, std::unique_ptr<Deferred> deferred) {
    static constinit const CtrlImplementation implementation{};
    static const Routine routine(implementation, nullptr, nullptr, true);
    static Starter starter;

    Deferred::State &state = *deferred->state;
    boost::container::small_vector<CtrlTile, 8> block{CtrlTile{deferred.get(), {}}};
    for (const auto &[tiles, role] : {std::pair(reads, CTRL_ROLE_IN), {writes, CTRL_ROLE_OUT}})
        for (const CtrlTile &tile : tiles) {
            state.parameters.push_back({"tile", role, block.size() * sizeof tile, {}});
            block.push_back(tile);
        }
    state.reads = reads.size();
    CtrlPrototype &prototype = state.prototype;
    prototype.name = name;
    prototype.parameters = state.parameters.data();
    prototype.parameter_count = static_cast<int>(state.parameters.size());
    prototype.arguments_size = block.size() * sizeof(CtrlTile);

    Runtime &runtime = Runtime::for_call();
    Call call(runtime, checked(ctrl), site);
    call.make_room();
    gather_operands(prototype, block.data(), runtime.operands);
    on_device = on_device && !ctrl->group &&
                binds_on_device({call, prototype, routine, ctrl->device, runtime.operands},
                                runtime.operands);
    Task task(call, prototype, routine, on_device ? ctrl->device : runtime.registry.cpu(),
              runtime.operands);
    task.bind();
    task.fetch();
    Request &request = task.record(Ctrl_Threads(1), block.data());
    deferred.release()->state->request = &request;
    if (call.link(request, starter)) {
        call.lock.unlock();
        starter.push(request);
    }
}

} // namespace ctrl::extension
