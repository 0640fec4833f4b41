// What takes a stream's batches through one device. It has slots, each with room for a batch and
// for its result, and works through a controller of its own.
#pragma once

#include "errors/error.hpp"
#include "errors/returned_errors.hpp"
#include "streams/pipeline.hpp"

#include <ctrl/tile.h>

#include <functional>
#include <memory>
#include <span>

namespace ctrl::streams {

struct Batch {
    int entry = 0;           // of the pipeline's
    std::uint64_t first = 0; // a Generator's index, or a phase's replica or key
    std::uint32_t count = 0;
    int inlet = 0;                   // the Source's replica
    const std::byte *lent = nullptr; // its tuples, if they are not in the slot
};

// It lasts until the slot is used again.
struct Result {
    std::int64_t count = 0;
    std::vector<std::span<const std::byte>> parts; // none from a Collector
};

struct Settings {
    std::string device;
    CtrlPolicy policy;
    std::int64_t batch; // 0 for the device's usual one
    int slots;
    std::uint64_t seed;
};

// The argument block of every kernel of a pipeline.
struct Arguments {
    std::uint64_t first, seed;
    std::uint64_t extra; // each kind of engine has its own use for this
    std::uint32_t step, count, inlet;
    CtrlTile input, output, report, work, state;
};
inline constexpr const char *kernel_parameters =
    "(uint64_t ctrl_first, uint64_t ctrl_seed, uint64_t ctrl_extra, uint32_t ctrl_step, "
    "uint32_t ctrl_tuples, uint32_t ctrl_inlet, IN uint8_t input_tile, OUT uint8_t output_tile, "
    "IO uint64_t report_tile, IO uint8_t work_tile, IO uint8_t state_tile)";

// A slot belongs to one thread at a time. Calls to `submit` do not overlap, and one thread collects
// the slots in their order. Every caller has a ReturnedErrors, and errors are thrown.
class Engine : public backend::Object {
  public:
    ~Engine() override;

    [[nodiscard]] std::int64_t batch() const { return batch_; }

    [[nodiscard]] PCtrl controller() const { return controller_; }

    // Whether a batch may be lent, until the next `settle`.
    [[nodiscard]] virtual bool borrows() const { return false; }

    // Where the slot's tuples go.
    virtual std::byte *open(int slot) = 0;
    virtual void submit(int slot, const Batch &batch) = 0;
    virtual Result collect(int slot) = 0;

    // Waits until what has been submitted has run, whether or not it is collected.
    virtual void settle();

    // The host's image of a state, until the next `submit`.
    std::byte *reach(const State &state, bool write);

  protected:
    Engine(const Pipeline &pipeline, const Settings &settings, std::int64_t usual_batch);

    static void check(CtrlStatus status);
    template <class T>
    static T *check(T *made) {
        check(made ? CTRL_OK : Ctrl_LastStatus());
        return made;
    }

    // It lasts as long as the engine.
    CtrlTile new_tile(std::size_t count, const char *type = "uint8_t");
    static CtrlTile part_of(const CtrlTile &bytes, std::size_t offset, std::size_t count);

    // A prototype of the kernels' parameters, with an implementation that `fill_in` completes.
    static const CtrlPrototype &
    prototype_of(const std::string &name, CtrlKind kind,
                 const std::function<void(CtrlImplementation &)> &fill_in);

    const Pipeline &pipeline_;
    const std::int64_t batch_;
    const std::size_t input_bytes_, output_bytes_; // of a slot
    PCtrl controller_;
    Arguments common_{}; // the seed, the work and the state

  private:
    std::vector<CtrlTile> tiles_;
};

// One whose batches are tiles and launches like any others, which the runtime moves and overlaps.
class QueueEngine : public Engine {
  public:
    std::byte *open(int slot) override;
    void submit(int slot, const Batch &batch) override;
    Result collect(int slot) override;

  protected:
    // The output has `outlets` equal parts, and the report a count for each.
    QueueEngine(const Pipeline &pipeline, const Settings &settings, std::int64_t usual_batch,
                int outlets = 1);

    virtual void launch(const Batch &batch, Arguments arguments) = 0;

  private:
    int outlets_;
    std::vector<Arguments> slots_;
};

std::unique_ptr<Engine> core_engine(const Pipeline &pipeline, const Settings &settings);
std::unique_ptr<Engine> thread_engine(const Pipeline &pipeline, const Settings &settings,
                                      bool shares_host_memory);
std::unique_ptr<Engine> ring_engine(const Pipeline &pipeline, const Settings &settings,
                                    backend::Device &device, bool shares_host_memory);
std::unique_ptr<Engine> channel_engine(const Pipeline &pipeline, const Settings &settings,
                                       bool emulator);

} // namespace ctrl::streams
