#include "mpi/postman.hpp"

#include "support/thread.hpp"

namespace ctrl::mpi {
namespace {

using namespace std::chrono_literals;

constexpr Duration spin_time = 100us, shortest_sleep = 20us, longest_sleep = 1ms;
// While the workers compute, each look costs them two switches of thread. It is worth more often
// for a message that has outlasted one, since MPI moves a long message only while it is polled.
constexpr Duration busy_sleep = 4ms;
constexpr Duration linger_time = 50ms;
constexpr Duration stall_time = 100ms;

// A program that has issued the first number of requests sleeps until the second is left, rather
// than fill the core's queue, which it would poll on a core that computes. Many more slow a step of
// 100 µs by a few per cent; fewer wake the program too often.
constexpr std::uint32_t most_issued = 64, enough_issued = 32;

constexpr std::size_t most_parcels = 64, largest_parcel = std::size_t{256} << 10;
constexpr std::size_t most_types = 1024;
constexpr std::int64_t longest_run = std::int64_t{1} << 30;

// Ending one request may start another, which the poll in progress will find.
thread_local bool polling = false;

// Frees `inner` in favour of `count` of them, `stride` bytes apart. MPI counts in ints.
MPI_Datatype repeated(MPI_Datatype inner, std::int64_t count, MPI_Aint stride) {
    MPI_Datatype result = MPI_DATATYPE_NULL;
    if (count <= longest_run) {
        MPI_Type_create_hvector(static_cast<int>(count), 1, stride, inner, &result);
    } else {
        std::array<MPI_Datatype, 2> parts{};
        MPI_Type_create_hvector(longest_run, 1, stride, inner, &parts[0]);
        parts[0] = repeated(parts[0], count / longest_run, stride * longest_run);
        MPI_Type_create_hvector(static_cast<int>(count % longest_run), 1, stride, inner, &parts[1]);
        const std::array lengths{1, 1};
        const std::array<MPI_Aint, 2> offsets{0, count / longest_run * longest_run * stride};
        MPI_Type_create_struct(2, lengths.data(), offsets.data(), parts.data(), &result);
        for (MPI_Datatype &part : parts)
            MPI_Type_free(&part);
    }
    MPI_Type_free(&inner);
    return result;
}

} // namespace

Exchange::Exchange(const Envelope &envelope) : envelope_(envelope) {
    envelope.postman.issued_++;
}

Exchange::~Exchange() {
    if (--envelope_.postman.issued_ == enough_issued)
        envelope_.postman.issued_.notify_all();
}

void Exchange::start(std::span<const CtrlTile> reads, std::span<const CtrlTile> writes) {
    reads_ = reads;
    writes_ = writes;
    envelope_.postman.take(*this);
}

void Exchange::send(int peer, const CtrlTile &tile, std::size_t element_size) {
    const auto [count, type] = envelope_.postman.items_of(tile.view, element_size);
    MPI_Isend(tile.data, count, type, peer, envelope_.tag, envelope_.communicator, new_request());
}

void Exchange::send_and_forget(int peer, const CtrlTile &tile, std::size_t element_size) {
    Postman &postman = envelope_.postman;
    const auto [count, type] = postman.items_of(tile.view, element_size);
    if (!postman.threaded_ || type != MPI_BYTE || std::size_t(count) > largest_parcel ||
        postman.parcels_.size() >= most_parcels)
        return send(peer, tile, element_size);
    const auto *bytes = static_cast<const std::byte *>(tile.data);
    auto &[copy, request] = postman.parcels_.emplace_back();
    copy.assign(bytes, bytes + count);
    MPI_Isend(copy.data(), count, type, peer, envelope_.tag, envelope_.communicator, &request);
}

void Exchange::receive(int peer, const CtrlTile &tile, std::size_t element_size) {
    const auto [count, type] = envelope_.postman.items_of(tile.view, element_size);
    MPI_Irecv(tile.data, count, type, peer, envelope_.tag, envelope_.communicator, new_request());
}

bool Exchange::advance() {
    do {
        int arrived = 1;
        if (!requests_.empty())
            MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &arrived,
                        MPI_STATUSES_IGNORE);
        if (!arrived)
            return false;
        requests_.clear();
    } while (post(round_++));
    return true;
}

Postman::Postman(bool threaded) : threaded_(threaded) {
    if (threaded)
        thread_ = std::thread([this] {
            pthread_setname_np(pthread_self(), "ctrl-mpi");
            ignore_process_signals();
            sleep_precisely();
            serve([this] { return closing_.load(); });
        });
}

Postman::Items Postman::items_of(const CtrlView &view, std::size_t element_size) {
    const std::int64_t elements = elements_of(view);
    const auto size = static_cast<std::int64_t>(element_size);
    if (is_contiguous(view) && elements * size <= INT_MAX)
        return {static_cast<int>(elements * size), MPI_BYTE};

    decltype(types_)::key_type key{size};
    std::ranges::copy(view.stride, std::ranges::copy(view.card, key.begin() + 1).out);
    if (const auto known = types_.find(key); known != types_.end())
        return {1, known->second};
    if (types_.size() == most_types)
        free_types();
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(static_cast<int>(size), MPI_BYTE, &type);
    for (int d = view.rank - 1; d >= 0; d--)
        type = repeated(type, view.card[d], view.stride[d] * size);
    MPI_Type_commit(&type);
    return {1, types_[key] = type};
}

// Messages in flight keep the types that they use.
void Postman::free_types() {
    for (auto &[key, type] : std::exchange(types_, {}))
        MPI_Type_free(&type);
}

// This and `serve` each write, and then read what the other writes, so no request is overslept.
void Postman::take(Exchange &exchange) {
    {
        const std::lock_guard lock(mutex_);
        active_.push_back(&exchange);
        pending_++;
    }
    taken_++;
    if (threaded_ && !polling)
        poll();
    if (!threaded_ || (pending_ > 0 && (dormant_ || extension::any_worker_asleep())))
        wake_.raise();
}

void Postman::idle(bool sleeps) {
    if (pending_ == 0)
        return;
    if (sleeps)
        wake_.raise();
    else if (threaded_)
        poll();
}

// True if a request ended.
bool Postman::poll() {
    polling = true;
    for (bool any = false;; any = true) {
        boost::container::small_vector<Exchange *, 4> arrived;
        if (pending_ > 0) {
            const std::lock_guard lock(mutex_);
            std::erase_if(active_, [&](Exchange *exchange) {
                return exchange->advance() && arrived.emplace_back(exchange);
            });
            std::erase_if(parcels_, [](Parcel &parcel) {
                int sent = 0;
                MPI_Test(&parcel.request, &sent, MPI_STATUS_IGNORE);
                return sent;
            });
            pending_ = active_.size() + parcels_.size();
        }
        if (arrived.empty()) {
            polling = false;
            return any;
        }
        for (Exchange *exchange : arrived)
            exchange->end();
    }
}

void Postman::settle() {
    if (!threaded_)
        return drain();
    if (issued_ >= most_issued)
        for (std::uint32_t left = 0; (left = issued_) > enough_issued;)
            issued_.wait(left);
}

void Postman::drain() {
    serve([this] { return issued_ == 0 && pending_ == 0; });
}

void Postman::serve(const std::function<bool()> &done) {
    std::uint64_t seen = taken_;
    for (auto progressed = Clock::now(); !done();) {
        const bool advanced = poll();
        const auto now = Clock::now();
        const bool more_came = std::exchange(seen, taken_.load()) != seen;
        if (advanced || more_came)
            progressed = now;
        if (advanced || done())
            continue;
        const Duration waited = now - progressed;
        look_for_disagreement(now);
        if (pending_ == 0 && waited > linger_time && !closing_) {
            dormant_ = true;
            if (pending_ == 0)
                wake_.wait(0ns);
            dormant_ = false;
        } else if (pending_ == 0 || (threaded_ && !extension::any_worker_asleep())) {
            // Nothing is to be polled, or the workers will do it between their requests.
            wake_.wait(0ns, pending_ == 0 || more_came ? busy_sleep : longest_sleep);
            if (pending_ > 0)
                progressed = Clock::now();
        } else if (waited < spin_time) {
            std::this_thread::yield();
        } else {
            // The delay that sleeping adds stays a small share of the wait.
            wake_.wait(0ns, std::clamp(waited / 32, shortest_sleep, longest_sleep));
        }
    }
}

void Postman::look_for_disagreement(Clock::time_point now) {
    if (pending_ == 0)
        return;
    const std::lock_guard lock(mutex_);
    for (Exchange *exchange : active_) {
        if (exchange->checked_ == Clock::time_point{}) {
            exchange->checked_ = now;
        } else if (now - exchange->checked_ > stall_time) {
            exchange->checked_ = now;
            exchange->envelope_.agreement.compare();
        }
    }
}

void Postman::close() {
    closing_ = true;
    wake_.raise();
    if (threaded_)
        thread_.join();
    drain();
    const std::lock_guard lock(mutex_);
    free_types();
}

} // namespace ctrl::mpi
