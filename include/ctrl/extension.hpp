// The interface by which a library outside libctrl, a layer, takes over a controller. The MPI
// component is one. Any error in a layer is fatal, since others may be waiting for what it began.
#pragma once

#include <ctrl/tile.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#pragma GCC visibility push(default)
namespace ctrl::extension {

enum class TileCall { move_to, move_from, wait, read, test, discard, copy };

// Is handed the calls that name its controller. Those that it makes meanwhile go to the core.
class Layer {
  public:
    virtual void launch(CtrlSite site, const CtrlPrototype &prototype, const Ctrl_Thread &threads,
                        const void *arguments) = 0;
    virtual void host_task(CtrlSite site, int lane, const CtrlPrototype &prototype,
                           const void *arguments) = 0;
    virtual CtrlTile allocate(CtrlSite site, const CtrlType &type, const HitShape &shape) = 0;
    // The result is that of Ctrl_TestTile.
    virtual bool on_tiles(CtrlSite site, TileCall call, std::span<const CtrlTile> tiles) = 0;
    virtual void sync(CtrlSite site) = 0;
    // The last call.
    virtual void destroy(CtrlSite site) = 0;

  protected:
    ~Layer() = default;
};

// Before any other thread knows the controller. Null gives it back.
void attach(PCtrl ctrl, Layer *layer);
Layer *layer_of(PCtrl ctrl);

// Runs one of a layer's own functions, which the user wrote as `call`, as if it had been handed it.
void run(CtrlSite site, const char *call, const std::function<void()> &body);

// Prints the message and ends the process.
[[noreturn]] void fail(const char *message);

// What concerns the whole process. It lives until the process ends, and any thread may call it.
class Hooks {
  public:
    // Ctrl_Free or hit_tileFree was given a stand-in.
    virtual void free(CtrlSite site, const CtrlTile &stand_in) = 0;
    // A worker has nothing to do, or is about to sleep.
    virtual void idle(bool sleeps) = 0;
    // Stands before the message of a fatal error.
    [[nodiscard]] virtual const char *label() const = 0;
    // That message has been printed, and the process is about to end.
    virtual void abort() = 0;

  protected:
    ~Hooks() = default;
};

// This starts the runtime, whose workers keep to the affinity mask of that moment.
void install(Hooks &hooks);
bool runtime_started();
bool any_worker_asleep();

// A handle for a tile that only the layer knows, by a number from 1 to 2^29. Ctrl_Select works on
// it, and the core refuses it everywhere else. Throws if no tile can have the shape.
CtrlTile stand_in(const CtrlType &type, const HitShape &shape, std::uint32_t number);

struct StandIn {
    std::uint32_t number;
    std::size_t offset; // in bytes, of a view's first element
};
std::optional<StandIn> as_stand_in(const CtrlTile &tile);

// A request that the layer performs, and ends when it likes.
class Deferred {
  public:
    Deferred();
    virtual ~Deferred();

    // Called on any thread, once the earlier requests on its tiles have ended, with the addresses
    // of those tiles. It must not wait. If one of them is poisoned, that error is fatal instead.
    virtual void start(std::span<const CtrlTile> reads, std::span<const CtrlTile> writes) = 0;

    // Any thread may call this, once. It starts other requests, and destroys this object.
    void end();

    struct State;
    const std::unique_ptr<State> state; // the core's
};

// Every element of `writes` must be written. With `on_device` the addresses are those of the
// controller's device, where it has addresses and room; otherwise they are the host's.
void issue(CtrlSite site, PCtrl ctrl, const char *name, std::span<const CtrlTile> reads,
           std::span<const CtrlTile> writes, bool on_device, std::unique_ptr<Deferred> request);

// The time that the trace would record for this moment, and the trace's early end.
std::chrono::nanoseconds trace_time();
void finish_trace();

} // namespace ctrl::extension
#pragma GCC visibility pop
