// One API call's hold on the issue lock, and the steps from which requests are made.
#pragma once

#include "queue/waiter.hpp"
#include "runtime/runtime.hpp"

namespace ctrl {

class Call {
  public:
    Call(Runtime &of, Controller &through, CtrlSite at)
        : runtime(of), controller(through), site(at), lock(of.issue_lock, std::try_to_lock) {
        if (lock)
            return;
        of.waiting_calls++;
        lock.lock();
        of.waiting_calls--;
    }
    Call(const Call &) = delete;
    Call &operator=(const Call &) = delete;
    ~Call() { push_kept(); }

    // For a call that could be repeated without end, before it looks at any tile.
    void make_room() {
        push_kept();
        controller.queue.make_room(lock);
    }

    // Before a request on the image is begun, so that the cost of tracking it stays bounded.
    void relieve(Image &image) {
        if (image.tracker.crowded())
            summarise(image);
    }

    // Issues the copies and zeroings after which the memory of `image` holds the operand's region.
    // True if it renamed the image, which it does only if allowed.
    bool fetch(const Operand &operand, Image &image, bool may_rename) {
        return !operand.storage().coherence.settled(image.memory, false) &&
               fetch_missing(operand, image, may_rename);
    }

    // For an operand that is about to be overwritten: true if it renamed the image.
    bool replace(const Operand &operand, Image &image) {
        return !operand.part && &rename_if_busy(image) != &image;
    }

    // For a fetched operand that a device is about to write. If the image is still being copied
    // out, the device goes on in a copy of it, and the result is true.
    bool copy_on_write(const Operand &operand, Image &image) {
        return image.device && !operand.part &&
               !operand.storage().coherence.settled(image.memory, true) && fork(image);
    }

    // For a synchronous task that has been linked: sends what it writes to where that has been
    // wanted before. The call does not wait for these copies.
    void forward(std::span<const TaskOperand> operands);

    // The failure of a copy that nobody asked for is reported only by whoever meets its poison.
    enum class Asked : bool { no, yes };

    // Each makes the image a holder of the box.
    void copy(const Box &box, Image &from, Image &to, Asked asked = Asked::yes);
    void zero(const Box &box, Image &image);

    // A copy that the coherence protocol is not told of. The images may be of different tiles.
    void transfer(Image &from, const Box &from_box, Image &to, const Box &to_box,
                  Asked asked = Asked::yes);

    // Makes the image whose address the user knows the host's current one.
    void return_home(Storage &storage, Storage::TwinUsers from_now);

    // Records that a request uses the operand: its guard closes, and a wrap is noted for the sync.
    void touch(const Operand &operand) {
        operand.slot->close(operand.write);
        if (operand.storage().wrapped())
            note_wrap(*operand.slot);
    }

    // A request in the controller's queue. Its predecessors are then gathered in `runtime.found`.
    Request &begin(Request::Kind kind);
    // The same in the runtime's own queue, for what no controller's sync should wait for.
    Request &begin_own(Request::Kind kind);

    // The executor of a kernel or a zeroing on `device`, given the predecessors.
    Executor &compute_lane(Device &device, Request &request);

    // Puts the request behind its predecessors. True if it is ready, and the caller must start it.
    [[nodiscard]] bool link(Request &request, Executor &executor);
    void submit(Request &request, Executor &executor);
    // Starts a ready request, with or without the lock. A synchronous call may keep it until it
    // waits, and then drive the device itself.
    void dispatch(Request &request, Executor &executor);

    // Releases the lock, and waits until the waiter's node is ready.
    void await(Waiter &waiter);

    // Each releases the lock while it waits.
    void wait_for_found();
    bool wait_for_found(Duration limit); // false if they have not ended by then
    void wait_for(const Ticket &ticket);
    void wait_for_queue();
    void finish_if_synchronous();

    // Throws the controller's failures that the user has not been told of.
    void surface_failures();

    Runtime &runtime;
    Controller &controller;
    const CtrlSite site;
    std::unique_lock<std::mutex> lock;

  private:
    [[nodiscard]] Duration spin_time() const;
    void note_wrap(TileSlot &slot);
    bool fetch_missing(const Operand &operand, Image &current, bool may_rename);
    Executor &download_lane(Device &device, Request &request);
    bool in_use(Image &image);
    bool harmless(const Image &from, Image &to);
    Image &rename_if_busy(Image &image);
    bool fork(Image &image);
    void summarise(Image &image);
    void push_kept() {
        while (!kept_.empty()) {
            Node &node = kept_.pop();
            node.executor().push(node);
        }
    }

    const bool may_drive_ = controller.synchronous && !controller.group;
    NodeList kept_;
};

// For the steps that change the graph. They cannot be undone, so an error in them is fatal; all
// that can fail for a reason of the user's comes before.
template <class Steps>
void commit(Steps &&steps) {
    try {
        steps();
    } catch (...) {
        fatal(current_error("a request cannot be recorded", CTRL_ERROR_INVALID).what());
    }
}

} // namespace ctrl
