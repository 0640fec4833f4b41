#include "mpi/agreement.hpp"

#include <ctrl/extension.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace ctrl::mpi {

Agreement::Agreement(MPI_Comm notes) : notes_(notes), history_(1) {
    int ranks = 0;
    MPI_Comm_rank(notes, &rank_);
    MPI_Comm_size(notes, &ranks);
    for (const int other : {rank_ - 1, rank_ + 1})
        if (other >= 0 && other < ranks)
            neighbours_.push_back({other});
}

void Agreement::record(CtrlSite site, std::string_view call, std::string_view subject,
                       std::span<const std::int64_t> facts) {
    signature_ = XXH64(call.data(), call.size(), signature_);
    signature_ = XXH64(subject.data(), subject.size(), signature_);
    signature_ = XXH64(facts.data(), facts.size_bytes(), signature_);
    const std::lock_guard lock(mutex_);
    if (++calls_ < history_size)
        history_.emplace_back();
    history_[calls_ % history_size] = signature_;
    site_ = site;
    call_ = call;
    subject_ = subject;
}

std::string Agreement::latest_call() const {
    return fmt::format("call {} is {}{}{}{}", calls_, call_, subject_.empty() ? "" : " of ",
                       subject_,
                       site_.file ? fmt::format(" at {}:{}", site_.file, site_.line) : "");
}

void Agreement::receive(Neighbour &neighbour) {
    MPI_Recv(&neighbour.received, sizeof(Note), MPI_BYTE, neighbour.rank, 0, notes_,
             MPI_STATUS_IGNORE);
}

void Agreement::compare() {
    const std::lock_guard lock(mutex_);
    for (Neighbour &neighbour : neighbours_) {
        int ready = 0;
        MPI_Test(&neighbour.sending, &ready, MPI_STATUS_IGNORE);
        if (Note &note = neighbour.sent; ready && note.calls != calls_) {
            note = {calls_, history_[calls_ % history_size]};
            latest_call().copy(note.text.data(), note.text.size() - 1);
            MPI_Isend(&note, sizeof note, MPI_BYTE, neighbour.rank, 0, notes_, &neighbour.sending);
        }
        while (MPI_Iprobe(neighbour.rank, 0, notes_, &ready, MPI_STATUS_IGNORE), ready)
            receive(neighbour);

        const Note &note = neighbour.received;
        if (note.calls > 0 && note.calls <= calls_ && calls_ - note.calls < history_size &&
            history_[note.calls % history_size] != note.signature)
            extension::fail(
                fmt::format("ranks {0} and {1} disagree: every rank must make the same calls, with "
                            "the same shapes and layouts. Rank {0}'s {2}; rank {1}'s {3}",
                            rank_, neighbour.rank, latest_call(), note.text.data())
                    .c_str());
    }
}

void Agreement::close() {
    const std::lock_guard lock(mutex_);
    const Note last{farewell};
    std::vector<MPI_Request> sends;
    for (const Neighbour &neighbour : neighbours_) {
        sends.push_back(neighbour.sending);
        MPI_Isend(&last, sizeof last, MPI_BYTE, neighbour.rank, 0, notes_, &sends.emplace_back());
    }
    for (Neighbour &neighbour : neighbours_)
        while (neighbour.received.calls != farewell)
            receive(neighbour);
    MPI_Waitall(static_cast<int>(sends.size()), sends.data(), MPI_STATUSES_IGNORE);
    MPI_Comm_free(&notes_);
}

} // namespace ctrl::mpi
