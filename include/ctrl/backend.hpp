// The interface that a backend implements. A backend knows nothing of dependencies: the core gives
// a lane only commands that may run as soon as the lane's earlier ones have.
//
// A plugin is a shared library named libctrl-NAME.so that uses CTRL_BACKEND once. It needs this
// header alone, and links nothing of libctrl. Its devices are opened as NAME:0, NAME:1 and so on.
#pragma once

#include <ctrl/access.h>
#include <ctrl/tile.h>

#include <chrono>
#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace ctrl::backend {

// The core refuses a plugin that was built for another version of this interface.
inline constexpr int interface_version = 2;

// How any method fails. CTRL_ERROR_DEVICE_LOST ends the device; another status fails one request.
class __attribute__((visibility("default"))) Error : public std::runtime_error {
  public:
    Error(CtrlStatus status, const std::string &cause) : runtime_error(cause), status_(status) {}
    [[nodiscard]] CtrlStatus status() const noexcept { return status_; }

  private:
    CtrlStatus status_;
};

// The base of every object that crosses the interface.
class Object {
  public:
    Object() = default;
    Object(const Object &) = delete;
    Object &operator=(const Object &) = delete;
    virtual ~Object() = default;
};

struct DeviceInfo {
    std::string model;
    std::size_t memory = 0;
    int units = 0;
    int platform = 0; // what Ctrl_Create's `extra` selects
    // "auto" takes a backend's fastest device. 0 for one that is no better than the CPU backend.
    double peak_gflops = 0;
    bool emulator = false;
    // Kernels work on the host's images, through Device::pin, and nothing is ever copied.
    bool shares_host_memory = false;
    // A user's thread that waits for the device may call its lanes, in place of the core's own.
    bool any_thread_drives = false;
    // A lane that launches may be given downloads too, and keeps them in order with the launches.
    bool mixes_downloads = false;
    int compute_lanes = 1;
    int endless_lanes = 0;       // how many endless launches may run at once
    std::vector<CtrlKind> kinds; // those that it runs, the most specific first
};

// Memory that a device can reach. It is destroyed on any thread, once no command uses it.
class Buffer : public Object {
  public:
    // Where kernels see it; null if the device's memory has no addresses.
    [[nodiscard]] virtual std::byte *address() const = 0;
};

// A box of bytes to copy: `rows` runs of `width` bytes. Neither is 0, and no pitch is below
// `width`.
struct Rect {
    struct Side {
        std::size_t offset, pitch;
    };
    std::size_t width, rows;
    Side from, to;
};

// An implementation that is ready to be launched on one device.
class Kernel : public Object {
  public:
    // What the device must be set up with to run it, if changing that is slow. The core keeps
    // launches that differ in this on different lanes, so that the backend can choose their order.
    const void *configuration = nullptr;
    // Names what it keeps on the device between launches. Launches that share a name run in
    // program order.
    std::vector<std::string> state;
    // It runs until Lane::stop, which the core calls as soon as anything waits for it.
    bool endless = false;

    // Whether it can run a Block of this space, and if so the multiples at which one may begin and
    // end, other than at the ends of the space. A kernel that cannot is cut by handing it views.
    // Any thread may call this.
    [[nodiscard]] virtual std::optional<CtrlIndex> block_step(const Ctrl_Thread & /*space*/) const {
        return {};
    }
};

// The threads with begin <= threadId < end. They see the whole space's threadId, threadCount and
// groupId, and a reduction is given their result alone.
struct Block {
    CtrlIndex begin, end;
};

// One launch. What it points to is valid until the fence after it has passed.
struct Launch {
    // May be empty only if the kernel has reductions, which must then be given their identities.
    Ctrl_Thread threads;
    // Laid out as the prototype says. A tile's data is its buffer's address plus a byte offset.
    const std::byte *arguments;
    // For each parameter: the buffer that holds the tile, or null for a value.
    std::span<Buffer *const> buffers;
    // No tile that is written overlaps another argument.
    bool distinct = false;
    // Launches like it have taken microseconds, and others may follow before the next fence. The
    // lane may hold it back until then, to send them together.
    bool brief = false;
    // The only threads to run, of which there is at least one; nothing for all of them. A buffer
    // may then hold only the part of a tile that they touch: the tile's data lies outside it, at a
    // negative offset, and `view.last` is the offset of the last element that it holds.
    std::optional<Block> block{};

    [[nodiscard]] Block bounds() const { return block.value_or(Block{{0, 0, 0}, threads.count}); }

    [[nodiscard]] CtrlTile tile(const CtrlParameter &parameter) const {
        CtrlTile result;
        std::memcpy(&result, arguments + parameter.offset, sizeof result);
        return result;
    }
};

// One of the kernels of a Ctrl_LaunchTogether, and where its part of their launch lies.
struct Member {
    const CtrlPrototype *prototype;
    std::size_t threads_offset, arguments_offset, first_buffer;

    [[nodiscard]] Launch part_of(const Launch &whole) const {
        Launch part = whole;
        std::memcpy(&part.threads, whole.arguments + threads_offset, sizeof part.threads);
        part.arguments += arguments_offset;
        part.buffers = whole.buffers.subspan(first_buffer, prototype->parameter_count);
        return part;
    }
};

// When the device ran the commands of one request, by the host's clock.
struct Span {
    std::chrono::steady_clock::time_point begin, end;
};

// An in-order queue of commands. But for `mixes_downloads`, the core gives a lane either copies, or
// launches and zeroings. Copies between two fences never depend on one another. One thread of the
// core makes all of a device's lanes and, but for `any_thread_drives`, is the only one to call
// them. No two threads call a device's lanes at once, and no call should wait for the device.
class Lane : public Object {
  public:
    virtual void upload(Buffer &to, const std::byte *from, const Rect &rect) = 0;
    virtual void download(std::byte *to, Buffer &from, const Rect &rect) = 0;
    // `from` belongs to a device for which this one's `reaches` is true.
    virtual void copy(Buffer &to, Buffer &from, const Rect &rect) = 0;
    virtual void zero(Buffer &to, const Rect &rect) = 0;
    virtual void launch(Kernel &kernel, const Launch &launch) = 0;

    // Marks the end of the commands so far, which must then run with no further call.
    virtual void fence() = 0;
    // Whether the oldest fence has passed; if so it is forgotten. Any error here loses the device.
    virtual bool poll() = 0;
    // A function that sleeps until the oldest fence has passed or failed, or none if the lane must
    // be polled meanwhile. It runs beside other calls to the lane, and does not throw.
    virtual std::function<void()> sleeper() { return {}; }

    // Asks the oldest launch, an endless one, to end. It may be called again before that happens.
    virtual void stop() {}

    // What Ctrl_Stream() gives a library kernel. The core calls those itself, on the lane's thread;
    // with no stream, only once the lane's earlier commands have ended.
    virtual void *stream() { return nullptr; }

    // For a trace, and before any command. If it is true, the core puts each request's commands
    // between begin_span and end_span. If it is false, or any of these throws, the host times them.
    virtual bool start_timing() { return false; }
    virtual void begin_span(const char * /*name*/) {}
    virtual void end_span() {}
    // The oldest span, once a fence after it has passed; nothing if its times are not known.
    virtual std::optional<Span> take_span() { return {}; }
};

// Any thread may call these, and several at once.
class Device : public Object {
  public:
    // At least one byte. The core keeps freed buffers for reuse, so a backend needs no pool.
    virtual std::unique_ptr<Buffer> allocate(std::size_t bytes) = 0;

    // Lets the device reach host memory directly while the result lives; null if it cannot. A
    // device that shares the host's memory must not return null.
    virtual std::unique_ptr<Buffer> pin(std::byte * /*host*/, std::size_t /*bytes*/) { return {}; }

    // Host memory through which the core passes what is not pinned; null if there is no need.
    virtual std::unique_ptr<Buffer> allocate_staging(std::size_t /*bytes*/) { return {}; }

    // Memory at one address for the host and for kernels, where each sees the other's writes while
    // a kernel runs; null if there is none. A stream's ring lies in it.
    virtual std::unique_ptr<Buffer> allocate_coherent(std::size_t /*bytes*/) { return {}; }

    // Called once for an implementation, on the thread that first launches it, but not for library
    // kinds. The descriptors outlive the launches.
    virtual std::unique_ptr<Kernel> prepare(const CtrlPrototype &prototype,
                                            const CtrlImplementation &implementation) = 0;

    // One kernel that runs all of these at once; null if the device cannot. Called once for a list.
    virtual std::unique_ptr<Kernel> join(std::span<const Member> /*members*/) { return {}; }

    // Ctrl_PinVariant. An empty variant gives the choice back.
    virtual void pin_variant(const std::string & /*kernel*/, const std::string & /*variant*/) {}

    // How many times it has been set up with a Kernel::configuration.
    [[nodiscard]] virtual std::uint64_t reloads() const { return 0; }

    virtual std::unique_ptr<Lane> open_lane() = 0;
    // One whose launches the device itself prefers to those of other lanes, if it can. Null if no
    // more than `compute_lanes` may launch.
    virtual std::unique_ptr<Lane> open_urgent_lane() { return open_lane(); }

    // Whether Lane::copy can read the buffers of `peer`, a device of the same backend.
    virtual bool reaches(Device & /*peer*/) { return false; }
};

class Backend : public Object {
  public:
    // Throws if there is no device, with the reason that `ctrl devices` shows.
    virtual std::vector<DeviceInfo> enumerate() = 0;
    // Called at most once for each index that succeeds. A device lives until the process ends.
    virtual std::unique_ptr<Device> open(int index) = 0;
};

// What the core lends a backend. It lives until the process ends.
struct Host {
    // The CPU backend's device. Its lanes run each command before they return, on any buffer whose
    // address is host memory.
    Device &cpu;
    // What a Block touches of a tile.
    decltype(&ctrl_reach) reach;
};

} // namespace ctrl::backend

// Makes a shared library a plugin. `Type` is a Backend whose constructor takes a `const Host &`.
#define CTRL_BACKEND(Type)                                                                \
    CTRL_API int ctrl_backend_version() {                                                 \
        return ctrl::backend::interface_version;                                          \
    }                                                                                     \
    CTRL_API void ctrl_backend_create(const ctrl::backend::Host &host,                    \
                                      std::unique_ptr<ctrl::backend::Backend> &backend) { \
        backend = std::make_unique<Type>(host);                                           \
    }                                                                                     \
    CTRL_SEMICOLON
