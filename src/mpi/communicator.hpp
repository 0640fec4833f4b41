// The ranks that make the same calls, and the requests that carry data between them.
#pragma once

#include "mpi/postman.hpp"

namespace ctrl::mpi {

class Communicator;

// Where a collective call issues its requests.
struct Caller {
    CtrlSite site;
    PCtrl ctrl;
    Communicator &communicator;
    bool on_device; // MPI is given the addresses of the controller's device
};

// The messages of one request. Two ranks list theirs in the same order.
struct Messages {
    void send(int peer, const CtrlTile &tile) {
        receivers.push_back(peer);
        sent.push_back(tile);
    }
    void receive(int peer, const CtrlTile &tile) {
        senders.push_back(peer);
        received.push_back(tile);
    }

    boost::container::small_vector<int, 4> receivers, senders;
    boost::container::small_vector<CtrlTile, 4> sent, received;
};

// For one thread at a time. Every rank makes each call, even one that gives it nothing to do.
class Communicator {
  public:
    Communicator(MPI_Comm users, Postman &postman);

    void exchange(const Caller &caller, const char *name, const Messages &messages,
                  std::size_t element_size);
    void broadcast(const Caller &caller, const CtrlTile &tile, std::size_t element_size, int root);
    // Combines all ranks' `partials` in the order of the ranks. `result` is one tile, or none.
    void reduce(const Caller &caller, const CtrlParameter &parameter, const CtrlTile &partials,
                std::span<const CtrlTile> result);

    // Returns once all ranks have come with the same calls.
    void meet(const Caller &caller);

    void close();

    [[nodiscard]] MPI_Comm handle() const { return handle_; }

    Postman &postman;
    Agreement agreement;
    CtrlRankInfo info{};

  private:
    Envelope next_envelope();

    MPI_Comm handle_;
    std::uint64_t requests_ = 0;
    std::uint64_t tags_ = 0; // how many MPI has, or fewer: a power of two
};

} // namespace ctrl::mpi
