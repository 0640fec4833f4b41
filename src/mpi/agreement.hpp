// Finds out when the ranks of a communicator have not made the same calls.
//
// Each keeps a running hash of its calls. One whose messages stall tells its two neighbours how far
// it has come, and a neighbour that has passed that call compares. If any two ranks differ, two
// neighbours do, so no rank waits for ever on a call that another will never make.
#pragma once

#include "mpi/region.hpp"

#include <ctrl/mpi.h>

#include <mutex>
#include <span>

namespace ctrl::mpi {

// Any thread may use it; `compare` and `close` call MPI.
class Agreement {
  public:
    // The communicator is for its notes alone.
    explicit Agreement(MPI_Comm notes);

    // Records a call, which `facts` tell from all others.
    void record(CtrlSite site, std::string_view call, std::string_view subject,
                std::span<const std::int64_t> facts);

    [[nodiscard]] std::uint64_t signature() const { return signature_; }

    // Ends the job if a neighbour is found to differ.
    void compare();

    // Takes the notes that are still on their way. Every rank calls it.
    void close();

  private:
    struct Note {
        std::uint64_t calls = 0, signature = 0;
        std::array<char, 400> text{}; // the latest call
    };
    struct Neighbour {
        int rank;
        Note sent{}, received{};
        MPI_Request sending = MPI_REQUEST_NULL;
    };
    static constexpr std::size_t history_size = std::size_t{1} << 16;
    static constexpr std::uint64_t farewell = UINT64_MAX;

    [[nodiscard]] std::string latest_call() const;
    void receive(Neighbour &neighbour);

    MPI_Comm notes_;
    int rank_ = 0;
    std::uint64_t signature_ = 0; // only the thread that records touches it

    std::mutex mutex_; // guards all below
    std::vector<Neighbour> neighbours_;
    std::uint64_t calls_ = 0;
    std::vector<std::uint64_t> history_; // the signatures after the latest calls: a growing ring
    CtrlSite site_{};
    std::string call_, subject_;
};

} // namespace ctrl::mpi
