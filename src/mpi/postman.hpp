// Posts the messages of requests, and polls them until they have arrived.
//
// The thread that makes a request ready posts it, and idle workers poll, so a rank with one core
// switches no thread in a steady loop. The progress thread looks in every few milliseconds while
// the workers compute, and takes over once one of them sleeps. Below MPI_THREAD_MULTIPLE there is
// no such thread: only the program's may call MPI, and it does all this in `settle`.
#pragma once

#include "mpi/agreement.hpp"
#include "support/signal.hpp"

#include <ctrl/extension.hpp>

#include <boost/container/small_vector.hpp>

#include <map>

namespace ctrl::mpi {

class Postman;

// What the messages of one request have in common.
struct Envelope {
    Postman &postman;
    Agreement &agreement;
    MPI_Comm communicator;
    int tag; // the same on every rank, and no other request in flight has it
};

// A request whose messages go in rounds. Those between two ranks match in the order of posting.
class Exchange : public extension::Deferred {
  public:
    explicit Exchange(const Envelope &envelope);
    ~Exchange() override;

    void start(std::span<const CtrlTile> reads, std::span<const CtrlTile> writes) final;

  protected:
    // Posts a round, once the one before has arrived. False if there is no such round.
    virtual bool post(int round) = 0;

    void send(int peer, const CtrlTile &tile, std::size_t element_size);
    // The same from the host's memory. A short message goes from a copy, so that the request ends
    // without waiting for the receiver, which may then lag by a whole step.
    void send_and_forget(int peer, const CtrlTile &tile, std::size_t element_size);
    void receive(int peer, const CtrlTile &tile, std::size_t element_size);
    MPI_Request *new_request() { return &requests_.emplace_back(); }

    const Envelope envelope_;
    std::span<const CtrlTile> reads_, writes_;

  private:
    friend class Postman;
    bool advance(); // true at its end

    boost::container::small_vector<MPI_Request, 8> requests_;
    int round_ = 0;
    Clock::time_point checked_{}; // when it was first seen waiting, or last blamed on a neighbour
};

// Any thread may use it, unless a member says otherwise. It lives until the process ends.
class Postman {
  public:
    explicit Postman(bool threaded);

    // For the program's thread, before it waits for anything or returns to the program.
    void settle();

    void idle(bool sleeps);

    // For the program's thread: ends the progress thread and all that is in flight.
    void close();

  private:
    friend class Exchange;

    void take(Exchange &exchange);
    bool poll();
    void drain();
    void serve(const std::function<bool()> &done);
    void look_for_disagreement(Clock::time_point now);

    struct Items {
        int count;
        MPI_Datatype type;
    };
    Items items_of(const CtrlView &view, std::size_t element_size); // needs the lock
    void free_types();

    const bool threaded_;
    Signal wake_; // of the one thread that serves
    std::atomic<bool> dormant_{false}, closing_{false};
    std::atomic<std::uint32_t> issued_{0}; // and not yet ended
    std::atomic<std::size_t> pending_{0};  // the sizes of `active_` and `parcels_`
    std::atomic<std::uint64_t> taken_{0};  // so far

    std::mutex mutex_; // guards these, and the exchanges in `active_`
    std::vector<Exchange *> active_;
    struct Parcel {
        std::vector<std::byte> bytes;
        MPI_Request request;
    };
    std::vector<Parcel> parcels_;
    std::map<std::array<std::int64_t, 2 * dimensions + 1>, MPI_Datatype> types_;

    std::thread thread_;
};

} // namespace ctrl::mpi
