#include "mpi/joint_trace.hpp"

#include "errors/error.hpp"
#include "support/setting.hpp"

#include <ctrl/extension.hpp>

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cstring>
#include <fstream>

namespace ctrl::mpi {
namespace {

constexpr std::size_t piece_size = std::size_t{1} << 20;

struct Shift {
    int rank, ranks;
    double microseconds;
};

// Gives one event numbers that no other rank has, and times by the common clock. A quote inside a
// text has a backslash before it, so no text can hold a key with its quotes and colon.
std::string shifted(std::string event, const Shift &shift) {
    const auto replace = [&](std::string_view key, const auto &change) {
        std::size_t at = event.find(key);
        if (at == std::string::npos)
            return;
        for (at += key.size(); std::isdigit(static_cast<unsigned char>(event[at])); at++) {
            double value = 0;
            const char *const first = &event[at];
            const auto length = std::from_chars(first, &event[event.size()], value).ptr - first;
            const std::string number = change(value);
            event.replace(at, length, number);
            at += number.size();
            if (event[at] != ',')
                break;
        }
    };
    for (const char *key :
         {R"("pid":)", R"("tid":)", R"("by":)", R"("id":)", R"("part_of":)", R"("after":[)"})
        replace(key, [&](double id) {
            return fmt::format("{:.0f}", id == 0 ? 0 : id * shift.ranks + shift.rank);
        });
    for (const char *key : {R"("ts":)", R"("issued":)"})
        replace(key, [&](double time) { return fmt::format("{:.3f}", time + shift.microseconds); });

    constexpr std::string_view group = R"("name":"process_name","args":{"name":")";
    if (const std::size_t at = event.find(group); at != std::string::npos)
        event.insert(at + group.size(), fmt::format("rank {} ", shift.rank));
    return event;
}

// A name for this rank's trace that no other rank gives; empty if it needs none. A pipe or a device
// cannot have files beside it, and %p asks for one for each process.
std::string distinct_name() {
    const std::string setting = setting_of("CTRL_TRACE");
    struct stat status {};
    if (setting.empty() || setting.find("%p") != std::string::npos ||
        (stat(setting.c_str(), &status) == 0 && !S_ISREG(status.st_mode)))
        return {};
    int job_rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &job_rank);
    return job_rank == 0 ? setting : fmt::format("{}.from{}", setting, job_rank);
}

[[noreturn]] void refuse(const char *verb, const std::string &path) {
    raise(CTRL_ERROR_INVALID, "cannot {} the trace '{}': {}", verb, path, std::strerror(errno));
}

} // namespace

JointTrace::JointTrace(MPI_Comm communicator) : communicator_(communicator) {
    int rank = 0;
    MPI_Comm_rank(communicator, &rank);
    const bool started = extension::runtime_started();
    const std::string name = distinct_name();
    std::array<char, PATH_MAX> path{};
    name.copy(path.data(), path.size() - 1);
    MPI_Bcast(path.data(), path.size(), MPI_CHAR, 0, communicator);
    int too_late = started;
    MPI_Allreduce(MPI_IN_PLACE, &too_late, 1, MPI_INT, MPI_LOR, communicator);
    if (too_late && !started && !name.empty())
        setenv("CTRL_TRACE", name.c_str(), 1);
    if (!path[0] || too_late)
        return;
    path_ = path.data();
    own_path_ = fmt::format("{}.rank{}", path_, rank);
    setenv("CTRL_TRACE", own_path_.c_str(), 1);
}

void JointTrace::join() const {
    if (path_.empty())
        return;
    Shift shift{};
    MPI_Comm_rank(communicator_, &shift.rank);
    MPI_Comm_size(communicator_, &shift.ranks);
    extension::finish_trace();
    // The first barrier takes up the wait for the slowest, so that all leave the second together.
    MPI_Barrier(communicator_);
    MPI_Barrier(communicator_);
    const double now = static_cast<double>(extension::trace_time().count()) / 1000;
    MPI_Allreduce(&now, &shift.microseconds, 1, MPI_DOUBLE, MPI_MAX, communicator_);
    shift.microseconds -= now;

    std::ifstream own(own_path_);
    if (!own)
        refuse("read", own_path_);
    std::ofstream joint;
    if (shift.rank == 0)
        joint.open(path_);
    std::string piece, line, last;
    const auto pass_on = [&] {
        if (shift.rank == 0)
            joint << piece;
        else
            MPI_Send(piece.data(), static_cast<int>(piece.size()), MPI_CHAR, 0, 0, communicator_);
        piece.clear();
    };
    // An event is a line. The first and the last, which open and close the array, are rank 0's.
    std::getline(own, line);
    if (shift.rank == 0)
        piece = line + "\n";
    while (std::getline(own, line)) {
        if (line.ends_with(','))
            piece += shifted(line, shift) + "\n";
        else
            last = line;
        if (piece.size() >= piece_size)
            pass_on();
    }
    if (!piece.empty())
        pass_on();
    pass_on(); // an empty piece is the end

    for (int rank = 1; shift.rank == 0 && rank < shift.ranks; rank++) {
        for (int size = 1; size > 0; pass_on()) {
            MPI_Status status;
            MPI_Probe(rank, 0, communicator_, &status);
            MPI_Get_count(&status, MPI_CHAR, &size);
            piece.resize(size);
            MPI_Recv(piece.data(), size, MPI_CHAR, rank, 0, communicator_, MPI_STATUS_IGNORE);
        }
    }
    if (shift.rank == 0 && !(joint << last << '\n' << std::flush))
        refuse("write", path_);
    MPI_Barrier(communicator_);
    std::remove(own_path_.c_str());
}

} // namespace ctrl::mpi
