// Wraps any backend, passes each call on, and fails those that the injector picks.
#include "faults/injector.hpp"
#include "support/paths.hpp"

#include <ctrl/backend.hpp>

#include <dlfcn.h>

#include <deque>
#include <thread>
#include <utility>

namespace ctrl::test::faulty {
namespace {

using backend::Error;
using backend::Rect;

void fail_if_picked(Operation operation, CtrlStatus status) {
    if (injector.fails(operation))
        throw Error(status, injected);
}

class Buffer : public backend::Buffer {
  public:
    // The runtime keeps the smallest for its partial results, and a workspace for the lane.
    Buffer(std::unique_ptr<backend::Buffer> real, std::size_t bytes)
        : real_(std::move(real)), counted_(bytes > 256 && bytes != workspace_bytes) {
        injector.buffers += counted_;
    }
    ~Buffer() override { injector.buffers -= counted_; }

    [[nodiscard]] std::byte *address() const override { return real_->address(); }

    static backend::Buffer &real(backend::Buffer &ours) {
        return *static_cast<Buffer &>(ours).real_;
    }

  private:
    std::unique_ptr<backend::Buffer> real_;
    bool counted_;
};

class Lane;

// What the lanes of one device share. Only the thread that drives it uses the list.
struct Health {
    void check() const {
        if (lost)
            throw Error(CTRL_ERROR_DEVICE_LOST, injected);
    }

    std::atomic<bool> lost = false;
    std::vector<Lane *> lanes;
};

class Lane : public backend::Lane {
  public:
    Lane(std::unique_ptr<backend::Lane> real, Health &health)
        : real_(std::move(real)), health_(health) {
        health_.lanes.push_back(this);
    }
    ~Lane() override { std::erase(health_.lanes, this); }

    void upload(backend::Buffer &to, const std::byte *from, const Rect &rect) override {
        admit(Operation::copy).upload(Buffer::real(to), from, rect);
    }
    void download(std::byte *to, backend::Buffer &from, const Rect &rect) override {
        admit(Operation::copy).download(to, Buffer::real(from), rect);
    }
    void copy(backend::Buffer &to, backend::Buffer &from, const Rect &rect) override {
        admit(Operation::copy).copy(Buffer::real(to), Buffer::real(from), rect);
    }
    void zero(backend::Buffer &to, const Rect &rect) override {
        admit(Operation::copy).zero(Buffer::real(to), rect);
    }

    void launch(backend::Kernel &kernel, const backend::Launch &launch) override {
        std::vector<backend::Buffer *> &buffers = open_.emplace_back();
        for (backend::Buffer *buffer : launch.buffers)
            buffers.push_back(buffer ? &Buffer::real(*buffer) : nullptr);
        backend::Launch passed = launch;
        passed.buffers = buffers;
        admit(Operation::launch).launch(kernel, passed);
    }

    void fence() override {
        health_.check();
        real_->fence();
        fenced_.push_back(std::exchange(open_, {}));
    }

    bool poll() override {
        health_.check();
        if (!real_->poll())
            return false;
        fenced_.pop_front();
        if (injector.fails(Operation::loss))
            lose();
        health_.check();
        return true;
    }

    std::function<void()> sleeper() override { return health_.lost ? nullptr : real_->sleeper(); }
    void stop() override { real_->stop(); }
    void *stream() override { return real_->stream(); }

  private:
    using Batch = std::vector<std::vector<backend::Buffer *>>; // of each launch

    backend::Lane &admit(Operation operation) {
        health_.check();
        fail_if_picked(operation, CTRL_ERROR_DEVICE);
        return *real_;
    }

    // A device that is gone touches no memory, so the real one must first end what it has.
    void lose() {
        for (Lane *lane : health_.lanes)
            lane->fence();
        for (Lane *lane : health_.lanes)
            for (; !lane->fenced_.empty(); lane->fenced_.pop_front())
                while (!lane->real_->poll())
                    std::this_thread::yield();
        health_.lost = true;
    }

    std::unique_ptr<backend::Lane> real_;
    Health &health_;
    Batch open_;
    std::deque<Batch> fenced_;
};

class Device : public backend::Device {
  public:
    Device(std::unique_ptr<backend::Device> real, bool must_pin)
        : real_(std::move(real)), must_pin_(must_pin) {}

    std::unique_ptr<backend::Buffer> allocate(std::size_t bytes) override {
        health_.check();
        if (bytes == workspace_bytes) {
            fail_if_picked(Operation::workspace, CTRL_ERROR_NO_MEMORY);
        } else {
            fail_if_picked(Operation::allocation, CTRL_ERROR_NO_MEMORY);
            fail_if_picked(Operation::hiccup, CTRL_ERROR_NO_MEMORY);
        }
        return std::make_unique<Buffer>(real_->allocate(bytes), bytes);
    }

    std::unique_ptr<backend::Buffer> pin(std::byte *host, std::size_t bytes) override {
        if (must_pin_)
            fail_if_picked(Operation::pin, CTRL_ERROR_NO_MEMORY);
        else if (injector.fails(Operation::pin))
            return nullptr;
        std::unique_ptr<backend::Buffer> pinned = real_->pin(host, bytes);
        return pinned ? std::make_unique<Buffer>(std::move(pinned), must_pin_ ? bytes : 0)
                      : nullptr;
    }

    std::unique_ptr<backend::Buffer> allocate_staging(std::size_t bytes) override {
        fail_if_picked(Operation::staging, CTRL_ERROR_NO_MEMORY);
        return real_->allocate_staging(bytes);
    }

    std::unique_ptr<backend::Buffer> allocate_coherent(std::size_t bytes) override {
        fail_if_picked(Operation::staging, CTRL_ERROR_NO_MEMORY);
        return real_->allocate_coherent(bytes);
    }

    std::unique_ptr<backend::Kernel> prepare(const CtrlPrototype &prototype,
                                             const CtrlImplementation &implementation) override {
        health_.check();
        fail_if_picked(Operation::compile, CTRL_ERROR_COMPILE);
        return real_->prepare(prototype, implementation);
    }

    std::unique_ptr<backend::Kernel> join(std::span<const backend::Member> members) override {
        health_.check();
        fail_if_picked(Operation::compile, CTRL_ERROR_COMPILE);
        return real_->join(members);
    }

    std::unique_ptr<backend::Lane> open_lane() override { return wrap(real_->open_lane()); }
    std::unique_ptr<backend::Lane> open_urgent_lane() override {
        return wrap(real_->open_urgent_lane());
    }

    bool reaches(backend::Device &peer) override {
        return real_->reaches(*static_cast<Device &>(peer).real_);
    }

  private:
    std::unique_ptr<backend::Lane> wrap(std::unique_ptr<backend::Lane> lane) {
        fail_if_picked(Operation::opening, CTRL_ERROR_DEVICE);
        return lane ? std::make_unique<Lane>(std::move(lane), health_) : nullptr;
    }

    std::unique_ptr<backend::Device> real_;
    bool must_pin_;
    Health health_;
};

class Backend : public backend::Backend {
  public:
    explicit Backend(std::unique_ptr<backend::Backend> real) : real_(std::move(real)) {}

    std::vector<backend::DeviceInfo> enumerate() override { return devices_ = real_->enumerate(); }

    std::unique_ptr<backend::Device> open(int index) override {
        fail_if_picked(Operation::opening, CTRL_ERROR_DEVICE);
        return std::make_unique<Device>(real_->open(index), devices_.at(index).shares_host_memory);
    }

  private:
    std::unique_ptr<backend::Backend> real_;
    std::vector<backend::DeviceInfo> devices_;
};

} // namespace

CTRL_API int faulty_version() {
    return backend::interface_version;
}

CTRL_API void faulty_create(const char *file, const backend::Host &host,
                            std::unique_ptr<backend::Backend> &made) {
    void *library = dlopen((program_folder() / file).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library)
        throw Error(CTRL_ERROR_NO_DEVICE, dlerror());
    using Create = void(const backend::Host &, std::unique_ptr<backend::Backend> &);
    reinterpret_cast<Create *>(dlsym(library, "ctrl_backend_create"))(host, made);
    made = std::make_unique<Backend>(std::move(made));
}

} // namespace ctrl::test::faulty
