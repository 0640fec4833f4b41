// A lane of a board. It keeps back the commands that the board cannot take yet, so the driver is
// given only what is ready, and no user event or callback is needed.
#pragma once

#include "fpga/runtime/board.hpp"
#include "fpga/runtime/transfer.hpp"

#include <variant>

namespace ctrl::fpga {

class Lane final : public backend::Lane {
  public:
    Lane(const backend::Host &host, Board &board);
    ~Lane() override { board_.remove(*this); }

    void upload(backend::Buffer &to, const std::byte *from, const backend::Rect &rect) override;
    void download(std::byte *to, backend::Buffer &from, const backend::Rect &rect) override;
    void copy(backend::Buffer &to, backend::Buffer &from, const backend::Rect &rect) override;
    void zero(backend::Buffer &to, const backend::Rect &rect) override;
    void launch(backend::Kernel &kernel, const backend::Launch &launch) override;
    void fence() override;
    bool poll() override;
    std::function<void()> sleeper() override;
    void stop() override;

    // For the board.

    // Retires what has ended, and issues what may now run.
    void advance();
    void wait_for_transfers() { queue_.wait(); }
    [[nodiscard]] bool runs_apart() const { return !apart_.empty(); }

    // Its next command, if that is a run which the board has not admitted.
    [[nodiscard]] const Run *waiting_run() const {
        return waiting_since_ ? &std::get<Run>(held_.front()) : nullptr;
    }
    [[nodiscard]] Clock::time_point waiting_since() const { return waiting_since_.value(); }

  private:
    struct Zero {
        Buffer *buffer;
        backend::Rect rect;
    };
    struct Fence {};
    using Command = std::variant<Transfer, Zero, Run, Fence>;

    // A kernel on a queue of its own, since it waits for others or never ends.
    struct Apart {
        const KernelRecord *record;
        cl_uint run;
        Queue *queue;
    };

    void submit(Command command);

    // Each returns whether the command has been issued whole.
    bool issue(Transfer &transfer);
    bool issue(const Zero &zero);
    bool issue(const Run &run);
    bool issue(Fence fence);

    Queue &side_queue(std::size_t index);
    void watch_apart();

    const backend::Host &host_;
    Board &board_;
    Queue queue_;
    std::deque<Command> held_;
    std::optional<Clock::time_point> waiting_since_;
    std::size_t fences_passed_ = 0;

    std::deque<Queue> side_queues_; // the first is for the kernels that stop others
    std::vector<Apart> apart_;      // while any runs, the lane holds all else
    bool ends_with_finite_ = false; // its endless kernels serve finite ones
    std::optional<Clock::time_point> stopping_since_;
};

} // namespace ctrl::fpga
