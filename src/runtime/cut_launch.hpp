// A launch that runs in pieces: on several devices, or through a memory that is too small for it.
#pragma once

#include "pieces/tiling.hpp"
#include "runtime/eviction.hpp"
#include "runtime/scratch_tiles.hpp"
#include "runtime/task.hpp"

namespace ctrl {

// The threads that one device runs.
struct Share {
    Device *device;
    const Routine *routine;
    Cutting cutting;
    Block block;
    Pace *pace = nullptr; // told how long each piece takes
};

// With `best`, or else with the most specific implementation that can run the block. Throws if
// none can.
Share share_of(Device &device, const Routine &best, const LaunchCall &launch, const Block &block);

// A device cannot hold what its share needs. Nothing of the launch has been issued.
struct NoRoom : Error {
    NoRoom(const Error &cause, const Device &of) : Error(cause), device(&of) {}
    const Device *device;
};

// Its steps, in order: seat, issue, finish. It is void once the lock has been released.
class CutLaunch {
  public:
    // Throws unless the tiles are live.
    CutLaunch(Call &call, const LaunchCall &launch);

    [[nodiscard]] const Footprint &footprint() const { return footprint_; }
    [[nodiscard]] std::span<const TaskOperand> operands() const { return operands_; }

    // Whether blocks that differ in this dimension may run in different memories.
    [[nodiscard]] bool separable(int dim, const Cutting &cutting) const {
        return !tangled_ && footprint_.separable(dim, cutting);
    }

    // Whether pieces of the share would spoil what lies around them, as those that are cut by views
    // with a halo do.
    [[nodiscard]] bool has_rims(const Share &share) const;

    // Makes the images or windows that these shares need, one share for each device: all that can
    // fail. `further` is how many more may be issued for those devices, if none streams or has
    // rims. False if it released the lock.
    [[nodiscard]] bool seat(std::span<const Share> shares, std::size_t further = 0);

    // For Ctrl_MoveTo, which expects the next launch to be placed like this one.
    void note_places(std::span<const Share> shares) const;

    // Adds the requests. The result has the last piece of each share.
    std::vector<Ticket> issue(std::span<const Share> shares);

    // Combines the reductions, and waits under the sync policy.
    void finish();

  private:
    // The windows through which one tile passes.
    struct Windows {
        std::vector<CtrlTile> tiles; // none if the tile has an image on the device
        std::size_t turn = 0;
        std::optional<Box> content{}; // of the one whose turn it is
        bool zeros = false;           // the tile reads as zeros, so nothing is uploaded
    };
    // What one device has been given.
    struct Seat {
        std::optional<Tiling> tiling;  // only if it streams
        std::vector<Windows> windows;  // for each tile
        std::vector<CtrlTile> results; // for each reduction, where the pieces leave theirs in turn
        std::vector<std::pair<Operand, Operand>> rims; // each with room on the host to save it
        Storages storages;
    };

    bool seat_one(const Share &share, bool may_stream);
    void plan_streaming(const Share &share, Seat &seat);
    [[noreturn]] void refuse(const Device &device, std::size_t bytes, const char *why) const;
    bool make_room(const Share &share, Seat &seat);
    void reserve_rims(const Share &share);

    void fetch(const Share &share);
    void claim(const Share &share);
    void run_resident(const Share &share);
    void run_streamed(const Share &share, const Block &piece);
    void run(const Share &share, const Block &block, std::span<const Holder> holders);

    [[nodiscard]] Windows *windows_of(const Share &share, std::size_t tile);
    [[nodiscard]] std::vector<Holder> given() const;

    Call &call_;
    const LaunchCall &launch_;
    std::vector<TaskOperand> operands_;
    Footprint footprint_;
    bool tangled_ = false; // different views overlap, and one is written
    bool sole_ = false;    // one piece on the CPU, which writes each reduction's result itself
    ScratchTiles scratch_;
    std::map<const Device *, Seat> seats_;
    std::vector<CtrlTile> partials_; // on the host: for each reduction, an element for each piece
    std::int64_t pieces_ = 0;        // issued so far
    Ticket last_;
};

// Issues one share as all of a launch. It may release the lock first.
Ticket issue_share(Call &call, const LaunchCall &launch, const Share &share);

} // namespace ctrl
