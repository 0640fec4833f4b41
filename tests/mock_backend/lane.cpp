#include "lane.hpp"

#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <functional>
#include <mutex>
#include <random>
#include <thread>
#include <utility>

namespace mock {
namespace {

using backend::Rect;

// An exception would pass for a failure of the device, which some tests expect.
void require(bool condition, const char *rule) {
    if (condition)
        return;
    std::fprintf(stderr, "mock: the core broke the backend interface: %s\n", rule);
    std::abort();
}

Buffer &own(backend::Buffer &buffer) {
    return static_cast<Buffer &>(buffer);
}

std::byte *checked_bytes(backend::Buffer &buffer, const Rect &rect, Rect::Side side) {
    require(rect.width > 0 && rect.rows > 0, "a box is empty");
    require(side.pitch >= rect.width, "a pitch is below the width");
    const auto bytes = own(buffer).bytes();
    require(side.offset + (rect.rows - 1) * side.pitch + rect.width <= bytes.size(),
            "a box ends outside its buffer");
    return bytes.data();
}

class Lane : public backend::Lane {
  public:
    Lane(Hardware &hardware, backend::Device &cpu, std::uint32_t seed)
        : hardware_(hardware), cpu_(cpu.open_lane()), random_(seed),
          worker_([this](const std::stop_token &stop) { work(stop); }) {}

    void upload(backend::Buffer &to, const std::byte *from, const Rect &rect) override {
        note(copies_);
        add_copy(checked_bytes(local(to), rect, rect.to), from, rect);
    }

    void download(std::byte *to, backend::Buffer &from, const Rect &rect) override {
        if (!hardware_.mixes_downloads)
            note(copies_);
        add_copy(to, checked_bytes(local(from), rect, rect.from), rect);
    }

    void copy(backend::Buffer &to, backend::Buffer &from, const Rect &rect) override {
        note(copies_);
        add_copy(checked_bytes(local(to), rect, rect.to), checked_bytes(from, rect, rect.from),
                 rect);
    }

    void zero(backend::Buffer &to, const Rect &rect) override {
        note(computes_);
        add([bytes = checked_bytes(local(to), rect, rect.to), rect] {
            for (std::size_t row = 0; row < rect.rows; row++)
                std::memset(bytes + rect.to.offset + row * rect.to.pitch, 0, rect.width);
        });
    }

    void launch(backend::Kernel &prepared, const backend::Launch &launch) override {
        note(computes_);
        auto &kernel = static_cast<Kernel &>(prepared);
        for (backend::Buffer *buffer : launch.buffers)
            if (buffer)
                local(*buffer);
        switch (kernel.fault) {
        case Fault::refuse_launch:
            throw backend::Error(CTRL_ERROR_DEVICE, "the mock refuses this launch");
        case Fault::lose_device:
            return add({});
        case Fault::none:
            return add([this, &kernel, launch] { run(kernel, launch); });
        }
    }

    // Nothing starts before a fence, as with a driver that batches its commands.
    void fence() override {
        add([this] { fences_passed_.fetch_add(1, std::memory_order_release); });
        {
            const std::lock_guard lock(mutex_);
            batches_.push_back(std::exchange(unflushed_, {}));
        }
        changed_.notify_one();
    }

    bool poll() override {
        if (fences_polled_ == fences_passed_.load(std::memory_order_acquire)) {
            hardware_.throw_if_lost();
            return false;
        }
        fences_polled_++;
        return true;
    }

    std::function<void()> sleeper() override {
        return [this, polled = fences_polled_] {
            std::unique_lock lock(mutex_);
            ran_.wait(lock, [&] { return fences_passed_ > polled || hardware_.lost; });
        };
    }

  private:
    using Command = std::function<void()>; // an empty one loses the device

    backend::Buffer &local(backend::Buffer &buffer) const {
        const Memory *owner = own(buffer).owner();
        require(!owner || owner == &hardware_.memory, "a buffer belongs to another device");
        return buffer;
    }

    void note(bool &use) {
        use = true;
        require(!copies_ || !computes_, "a lane both copies and computes");
    }

    void add(Command command) {
        hardware_.throw_if_lost();
        unflushed_.push_back(std::move(command));
    }

    void add_copy(std::byte *to, const std::byte *from, const Rect &rect) {
        add([=] {
            for (std::size_t row = 0; row < rect.rows; row++)
                std::memcpy(to + rect.to.offset + row * rect.to.pitch,
                            from + rect.from.offset + row * rect.from.pitch, rect.width);
        });
    }

    // A tile in a buffer that has no address comes as an offset, and the CPU needs a pointer.
    void run(Kernel &kernel, backend::Launch launch) {
        const CtrlPrototype &prototype = *kernel.prototype;
        std::vector<std::byte> arguments(launch.arguments,
                                         launch.arguments + prototype.arguments_size);
        // The loop nest may read the whole block, with its closing member and padding.
        arguments.resize(arguments.size() + alignof(std::max_align_t));
        for (int i = 0; i < prototype.parameter_count; i++) {
            backend::Buffer *buffer = launch.buffers[i];
            if (!buffer || buffer->address())
                continue;
            CtrlTile tile = launch.tile(prototype.parameters[i]);
            tile.data = own(*buffer).bytes().data() + reinterpret_cast<std::uintptr_t>(tile.data);
            std::memcpy(&arguments[prototype.parameters[i].offset], &tile, sizeof tile);
        }
        launch.arguments = arguments.data();
        cpu_->launch(*kernel.on_cpu, launch);
    }

    void execute(const Command &command) {
        if (random_() % 16 == 0)
            std::this_thread::sleep_for(std::chrono::microseconds(random_() % 100));
        if (!command) {
            const std::lock_guard lock(hardware_.power);
            hardware_.lost = true;
            return;
        }
        const std::shared_lock lock(hardware_.power);
        if (!hardware_.lost)
            command();
    }

    void work(const std::stop_token &stop) {
        std::unique_lock lock(mutex_);
        while (changed_.wait(lock, stop, [this] { return !batches_.empty(); })) {
            const std::vector<Command> batch = std::move(batches_.front());
            batches_.pop_front();
            lock.unlock();
            for (const Command &command : batch)
                execute(command);
            lock.lock();
            ran_.notify_all();
        }
    }

    Hardware &hardware_;

    // The thread that drives the device alone.
    std::vector<Command> unflushed_;
    std::uint64_t fences_polled_ = 0;
    bool copies_ = false, computes_ = false;

    // The worker alone.
    std::unique_ptr<backend::Lane> cpu_;
    std::mt19937 random_;

    std::mutex mutex_;
    std::condition_variable_any changed_, ran_;
    std::deque<std::vector<Command>> batches_; // under mutex_
    std::atomic<std::uint64_t> fences_passed_ = 0;

    std::jthread worker_;
};

} // namespace

std::unique_ptr<backend::Lane> open_lane(Hardware &hardware, backend::Device &cpu,
                                         std::uint32_t seed) {
    return std::make_unique<Lane>(hardware, cpu, seed);
}

} // namespace mock
