// A pipeline as a resident kernel, which takes its batches from memory that it shares with the
// host. A batch costs no call to the driver, unless the kernel has left for want of work.
#include "streams/engine.hpp"
#include "streams/thread_kernel.hpp"
#include "support/spin.hpp"

#include <ctrl/dynamic.h>
#include <ctrl/kernel.h>
#include <ctrl/transfer.h>

#include <mutex>

namespace ctrl::streams {
namespace {

using namespace std::chrono_literals;
using Ring = RingLayout;

constexpr std::int64_t usual_batch = 4096;

Settings asynchronous(Settings settings) {
    settings.policy = CTRL_POLICY_ASYNC;
    return settings;
}

class RingEngine final : public Engine {
  public:
    // A look across the bus takes a microsecond, and one into a core's cache a thousandth of that.
    RingEngine(const Pipeline &pipeline, const Settings &settings, backend::Device &device,
               bool on_cores)
        : Engine(pipeline, asynchronous(settings), usual_batch),
          layout_{static_cast<std::size_t>(settings.slots), round_up(input_bytes_, 128) / 8,
                  round_up(output_bytes_, 128) / 8},
          memory_(device.allocate_coherent(layout_.words() * 8)), group_(on_cores ? 1 : 512) {
        if (!memory_)
            raise(CTRL_ERROR_NO_KERNEL,
                  "{} has no memory that a running kernel shares with the host, which a ring "
                  "needs: use CTRL_TRANSFER_COPY",
                  settings.device);
        std::memset(memory_->address(), 0, layout_.inputs() * 8);
        const Machine machine = thread_machine(settings.device);
        program_ = write_steps(pipeline, machine, batch_);
        prototype_ = &resident_kernel(pipeline, machine, program_, layout_, group_);
        check(ctrl_prepare({}, controller_, prototype_));
        common_.extra = reinterpret_cast<std::uintptr_t>(memory_->address());
        common_.count = on_cores ? 1 << 20 : 1 << 11;
        common_.input = new_tile(0);
        common_.output = new_tile(layout_.slot_input_words * 8);
        common_.report = new_tile(2, "uint64_t");
        common_.work = new_tile(program_.work_bytes);
        common_.state = new_tile(pipeline.state_bytes);
    }

    ~RingEngine() override {
        const ReturnedErrors returned;
        ctrl_sync({}, controller_);
    }

    std::byte *open(int slot) override {
        return at(layout_.inputs() + slot * layout_.slot_input_words);
    }

    void submit(int slot, const Batch &batch) override {
        const std::uint64_t number = word(Ring::posted).load();
        const std::size_t order = order_of(number);
        const bool is_filled = batch.entry == pipeline_.data_entry && input_bytes_ > 0;
        const auto set = [&](int field, std::uint64_t value) {
            word(order + field).store(value, std::memory_order_relaxed);
        };
        set(Ring::step, program_.first_steps[batch.entry]);
        set(Ring::first, batch.first);
        set(Ring::count, batch.count);
        set(Ring::inlet, batch.inlet);
        set(Ring::slot, slot);
        set(Ring::input_words,
            is_filled ? round_up(batch.count * pipeline_.first().in.size, 8) / 8 : 0);
        word(Ring::posted).store(number + 1);
        keep_resident();
    }

    Result collect(int slot) override {
        const std::size_t order = order_of(collected_++);
        await(collected_);
        if (const std::uint64_t fault = word(order + Ring::fault).load())
            raise_fault(pipeline_, fault);
        Result result{static_cast<std::int64_t>(word(order + Ring::delivered).load()), {}};
        if (result.count > 0 && output_bytes_ > 0)
            result.parts.emplace_back(at(layout_.outputs() + slot * layout_.slot_output_words),
                                      result.count * pipeline_.last().out.size);
        return result;
    }

    void settle() override {
        await(word(Ring::posted).load());
        Engine::settle();
    }

  private:
    [[nodiscard]] std::byte *at(std::size_t index) const { return memory_->address() + index * 8; }
    [[nodiscard]] std::atomic_ref<std::uint64_t> word(std::size_t index) const {
        return std::atomic_ref(*reinterpret_cast<std::uint64_t *>(at(index)));
    }
    [[nodiscard]] std::size_t order_of(std::uint64_t number) const {
        return Ring::orders + number % layout_.slots * Ring::order_words;
    }

    // A kernel may leave just as a batch is posted, so whoever waits for one calls this too.
    void keep_resident() {
        const std::lock_guard lock(launching_);
        if (word(Ring::leavings).load() != common_.step ||
            word(Ring::finished).load() == word(Ring::posted).load())
            return;
        Arguments arguments = common_;
        arguments.step++;
        const Ctrl_Thread threads = Ctrl_Threads(group_);
        check(ctrl_launch({}, controller_, prototype_, &threads, &arguments));
        common_.step++;
    }

    // A kernel that has failed says nothing in the ring.
    void await(std::uint64_t finished) {
        const auto is_done = [&] { return word(Ring::finished).load() >= finished; };
        for (int turns = 0; !spin_until(is_done, 50us); turns++) {
            keep_resident();
            if (turns < 40)
                continue;
            if (ctrl_await_sync({}, controller_, 100e-6))
                Engine::settle();
        }
    }

    const RingLayout layout_;
    const std::unique_ptr<backend::Buffer> memory_;
    const int group_;
    Program program_;
    const CtrlPrototype *prototype_ = nullptr;
    std::uint64_t collected_ = 0;
    std::mutex launching_; // guards common_.step, which counts the launches
};

} // namespace

std::unique_ptr<Engine> ring_engine(const Pipeline &pipeline, const Settings &settings,
                                    backend::Device &device, bool shares_host_memory) {
    return std::make_unique<RingEngine>(pipeline, settings, device, shares_host_memory);
}

} // namespace ctrl::streams
