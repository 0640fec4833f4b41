#include "mpi/communicator.hpp"

#include "mpi/own_communicator.hpp"

#include <bit>
#include <cstring>
#include <limits>

namespace ctrl::mpi {
namespace {

// A tag's low bits count requests. Any others come from the signature, so that ranks which disagree
// seldom take each other's messages before that is noticed.
constexpr std::uint64_t counted_tags = std::uint64_t{1} << 22;

// MPI_Comm_dup would copy the user's attributes and, before MPI 4, hints that let messages
// overtake.
MPI_Comm duplicate(MPI_Comm users) {
    return own_communicator([&](MPI_Comm *own) { return MPI_Comm_split(users, 0, 0, own); });
}

template <class T>
std::span<const T> all(const boost::container::small_vector<T, 4> &items) {
    return {items.data(), items.size()};
}

class PointToPoint final : public Exchange {
  public:
    PointToPoint(const Envelope &envelope, const Messages &messages, std::size_t element_size,
                 bool on_device)
        : Exchange(envelope), receivers_(messages.receivers), senders_(messages.senders),
          element_size_(element_size), on_device_(on_device) {}

  private:
    bool post(int round) override {
        if (round > 0)
            return false;
        for (std::size_t i = 0; i < senders_.size(); i++)
            receive(senders_[i], writes_[i], element_size_);
        for (std::size_t i = 0; i < receivers_.size(); i++) {
            if (on_device_)
                send(receivers_[i], reads_[i], element_size_);
            else
                send_and_forget(receivers_[i], reads_[i], element_size_);
        }
        return true;
    }

    decltype(Messages::senders) receivers_, senders_;
    std::size_t element_size_;
    bool on_device_;
};

// MPI's own collectives must start in the same order on every rank, which requests do not.
class Broadcast final : public Exchange {
  public:
    Broadcast(const Envelope &envelope, std::size_t element_size, int rank, int ranks, int root)
        : Exchange(envelope), element_size_(element_size) {
        // A binomial tree, over the distances from the root.
        const int own = (rank - root + ranks) % ranks;
        const int lowest_bit = own ? own & -own : static_cast<int>(std::bit_ceil(unsigned(ranks)));
        parent_ = (own - lowest_bit + root) % ranks;
        for (int bit = lowest_bit / 2; bit > 0; bit /= 2)
            if (own + bit < ranks)
                children.push_back((own + bit + root) % ranks);
    }

    std::vector<int> children;

  private:
    bool post(int round) override {
        if (round == 0 && reads_.empty())
            receive(parent_, writes_[0], element_size_);
        if (round == 1)
            for (const int child : children)
                send(child, reads_.empty() ? writes_[0] : reads_[0], element_size_);
        return round < 2;
    }

    std::size_t element_size_;
    int parent_;
};

// Writes the combination of `count` values, or the identity if there are none.
using Fold = void (*)(CtrlRole role, const void *values, std::size_t count, void *result);

template <class T>
void fold(CtrlRole role, const void *values, std::size_t count, void *result) {
    using Limits = std::numeric_limits<T>;
    const T most = Limits::has_infinity ? Limits::infinity() : Limits::max();
    const T least = Limits::has_infinity ? static_cast<T>(-most) : Limits::lowest();
    T total = role == CTRL_ROLE_REDUCE_SUM ? 0 : role == CTRL_ROLE_REDUCE_MIN ? most : least;
    for (const T value : std::span(static_cast<const T *>(values), count)) {
        if (role == CTRL_ROLE_REDUCE_SUM)
            total += value;
        else
            total = role == CTRL_ROLE_REDUCE_MIN ? std::min(total, value) : std::max(total, value);
    }
    std::memcpy(result, &total, sizeof total);
}

Fold fold_for(const CtrlParameter &parameter) {
    constexpr std::array<Fold, 4> with_sign{fold<int8_t>, fold<int16_t>, fold<int32_t>,
                                            fold<int64_t>};
    constexpr std::array<Fold, 4> without{fold<uint8_t>, fold<uint16_t>, fold<uint32_t>,
                                          fold<uint64_t>};
    const CtrlType &type = parameter.type;
    if (type.type_class == CTRL_CLASS_REAL)
        return type.size == sizeof(float) ? fold<float> : fold<double>;
    // A sum wraps round alike with a sign or without.
    const bool sign =
        type.type_class == CTRL_CLASS_SIGNED && parameter.role != CTRL_ROLE_REDUCE_SUM;
    return (sign ? with_sign : without).at(std::countr_zero(type.size));
}

// Bruck's all-gather of one value from each rank, so that all combine them in the same order.
class Reduction final : public Exchange {
  public:
    Reduction(const Envelope &envelope, const CtrlParameter &parameter, int rank, int ranks)
        : Exchange(envelope), fold_(fold_for(parameter)), role_(parameter.role),
          size_(static_cast<int>(parameter.type.size)), rank_(rank), ranks_(ranks),
          values_(ranks * parameter.type.size) {}

  private:
    bool post(int round) override {
        if (round == 0)
            fold_(role_, reads_[0].data, elements_of(reads_[0].view), values_.data());
        if (const int known = 1 << round; known < ranks_) {
            const int bytes = std::min(known, ranks_ - known) * size_;
            MPI_Irecv(&values_[known * size_], bytes, MPI_BYTE, (rank_ + known) % ranks_,
                      envelope_.tag, envelope_.communicator, new_request());
            MPI_Isend(values_.data(), bytes, MPI_BYTE, (rank_ - known + ranks_) % ranks_,
                      envelope_.tag, envelope_.communicator, new_request());
            return true;
        }
        std::ranges::rotate(values_, values_.end() - rank_ * size_);
        for (const CtrlTile &result : writes_)
            fold_(role_, values_.data(), ranks_, result.data);
        return false;
    }

    Fold fold_;
    CtrlRole role_;
    int size_, rank_, ranks_;
    std::vector<std::byte> values_; // this rank's first, then those of the ranks after it
};

// If the signatures differ it never ends, and the Agreement says where.
class Meeting final : public Exchange {
  public:
    Meeting(const Envelope &envelope, std::uint64_t signature, Signal &met)
        : Exchange(envelope), bits_{signature, ~signature}, met_(met) {}
    ~Meeting() override { met_.raise(); }

  private:
    bool post(int round) override {
        if (round == 0)
            MPI_Iallreduce(MPI_IN_PLACE, bits_.data(), 2, MPI_UINT64_T, MPI_BOR,
                           envelope_.communicator, new_request());
        else if (bits_[0] != ~bits_[1])
            MPI_Grequest_start([](void *, MPI_Status *) { return MPI_SUCCESS; },
                               [](void *) { return MPI_SUCCESS; },
                               [](void *, int) { return MPI_SUCCESS; }, nullptr, new_request());
        else
            return false;
        return true;
    }

    std::array<std::uint64_t, 2> bits_;
    Signal &met_;
};

} // namespace

Communicator::Communicator(MPI_Comm users, Postman &carrier)
    : postman(carrier), agreement(duplicate(users)), handle_(duplicate(users)) {
    MPI_Comm_rank(handle_, &info.rank);
    MPI_Comm_size(handle_, &info.ranks);
    const int *highest = nullptr;
    int found = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void *>(&highest), &found);
    tags_ = std::bit_floor(std::uint64_t(*highest) + 1);
}

Envelope Communicator::next_envelope() {
    const std::uint64_t tag = agreement.signature() * counted_tags + requests_++ % counted_tags;
    return {postman, agreement, handle_, static_cast<int>(tag % tags_)};
}

void Communicator::exchange(const Caller &caller, const char *name, const Messages &messages,
                            std::size_t element_size) {
    const Envelope envelope = next_envelope();
    if (messages.sent.empty() && messages.received.empty())
        return;
    info.messages += messages.sent.size();
    for (const CtrlTile &tile : messages.sent)
        info.bytes += elements_of(tile.view) * element_size;
    extension::issue(
        caller.site, caller.ctrl, name, all(messages.sent), all(messages.received),
        caller.on_device,
        std::make_unique<PointToPoint>(envelope, messages, element_size, caller.on_device));
}

void Communicator::broadcast(const Caller &caller, const CtrlTile &tile, std::size_t element_size,
                             int root) {
    auto request =
        std::make_unique<Broadcast>(next_envelope(), element_size, info.rank, info.ranks, root);
    info.messages += request->children.size();
    info.bytes += request->children.size() * elements_of(tile.view) * element_size;
    const std::size_t reads = info.rank == root ? 1 : 0;
    extension::issue(caller.site, caller.ctrl, "broadcast", {&tile, reads}, {&tile, 1 - reads},
                     caller.on_device, std::move(request));
}

void Communicator::reduce(const Caller &caller, const CtrlParameter &parameter,
                          const CtrlTile &partials, std::span<const CtrlTile> result) {
    info.messages += std::bit_width(unsigned(info.ranks - 1));
    info.bytes += (info.ranks - 1) * parameter.type.size;
    extension::issue(
        caller.site, caller.ctrl, "reduction", {&partials, 1}, result, false,
        std::make_unique<Reduction>(next_envelope(), parameter, info.rank, info.ranks));
}

void Communicator::meet(const Caller &caller) {
    Signal met;
    extension::issue(caller.site, caller.ctrl, "meeting", {}, {}, false,
                     std::make_unique<Meeting>(next_envelope(), agreement.signature(), met));
    postman.settle();
    met.wait(std::chrono::microseconds(50));
}

void Communicator::close() {
    agreement.close();
    MPI_Comm_free(&handle_);
}

} // namespace ctrl::mpi
