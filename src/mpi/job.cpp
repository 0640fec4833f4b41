#include "mpi/job.hpp"

#include <unistd.h>

namespace ctrl::mpi {
namespace {

// A rank that exits with a failure must not wait for the others: its launcher then ends them.
void finalise_unless_failed(int status, void *process) {
    int finalised = 0;
    MPI_Finalized(&finalised);
    if (status == 0 && !finalised && getpid() == reinterpret_cast<std::intptr_t>(process))
        MPI_Finalize();
}

// Returns the thread level.
int start_mpi() {
    int started = 0, finalised = 0, level = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finalised);
    if (finalised)
        raise(CTRL_ERROR_INVALID, "MPI_Finalize has been called");
    if (!started) {
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
        on_exit(finalise_unless_failed, reinterpret_cast<void *>(std::intptr_t{getpid()}));
    }
    MPI_Query_thread(&level);
    return level;
}

} // namespace

// MPI deletes the attributes of MPI_COMM_SELF first of all in MPI_Finalize, whoever calls that.
Job::Job(int thread_level) : thread_level_(thread_level) {
    int rank = 0, end_key = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    label_ = fmt::format("rank {}: ", rank);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &member_key_, nullptr);
    MPI_Comm_create_keyval(
        MPI_COMM_NULL_COPY_FN,
        [](MPI_Comm, int, void *job, void *) {
            extension::run({}, "MPI_Finalize", [&] { static_cast<Job *>(job)->finish(); });
            return MPI_SUCCESS;
        },
        &end_key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, end_key, this);
}

Job &Job::get() {
    static Job &job = *std::make_unique<Job>(start_mpi()).release();
    return job;
}

void Job::check_usable() const {
    if (finished_)
        raise(CTRL_ERROR_INVALID, "MPI_Finalize has been called");
    int is_main = 1;
    if (thread_level_ < MPI_THREAD_SERIALIZED)
        MPI_Is_thread_main(&is_main);
    if (!is_main)
        raise(CTRL_ERROR_INVALID, "only the thread that started MPI may call it: start it with "
                                  "MPI_Init_thread and MPI_THREAD_MULTIPLE");
}

// The first communicator decides the cores and the trace, before the runtime's threads start.
Job::Member &Job::member_for(MPI_Comm communicator) {
    Member *member = nullptr;
    int found = 0, between_groups = 0;
    if (communicator == MPI_COMM_NULL ||
        (MPI_Comm_test_inter(communicator, &between_groups), between_groups))
        raise(CTRL_ERROR_INVALID, "the communicator is MPI_COMM_NULL, or an intercommunicator");
    MPI_Comm_get_attr(communicator, member_key_, static_cast<void *>(&member), &found);
    if (found)
        return *member;

    const NodePlace place = share_node(communicator, !extension::runtime_started());
    if (!postman_)
        postman_.emplace(thread_level_ == MPI_THREAD_MULTIPLE);
    auto world = std::make_unique<World>(communicator, *postman_, tile_numbers_);
    // It is collective, and this may be another rank's first communicator.
    JointTrace trace(world->communicator.handle());
    member = &members_.emplace_back(Member{std::move(world), place, std::move(trace)});
    MPI_Comm_set_attr(communicator, member_key_, member);
    if (!own_) {
        extension::install(*this);
        own_ = Ctrl_Open("cpu", CTRL_POLICY_ASYNC);
    }
    return *member;
}

PCtrl Job::open(CtrlSite site, MPI_Comm communicator, const char *spec, CtrlPolicy policy) {
    check_usable();
    const std::lock_guard lock(mutex_);
    Member &member = member_for(communicator);
    PCtrl ctrl = ctrl_open(site, spec ? device_for(spec, member.place).c_str() : nullptr,
                           policy == CTRL_POLICY_SYNC ? CTRL_POLICY_ASYNC : policy);
    controllers_.emplace_back(*this, *member.world, ctrl, policy);
    return ctrl;
}

void Job::forget(DistributedController &controller) {
    const std::lock_guard lock(mutex_);
    controllers_.remove_if([&](const DistributedController &one) { return &one == &controller; });
}

void Job::free(CtrlSite site, const CtrlTile &stand_in) {
    if (stand_in.view.selected)
        return;
    const std::lock_guard lock(mutex_);
    for (const Member &member : members_)
        if (const std::lock_guard inner(member.world->mutex); member.world->free(site, stand_in))
            return;
    raise(CTRL_ERROR_INVALID, "the tile has been freed");
}

CtrlTile Job::part(CtrlSite site, const CtrlTile &tile, int index, std::int64_t halo,
                   HitShape *where) {
    const std::lock_guard lock(mutex_);
    for (const Member &member : members_) {
        const std::lock_guard inner(member.world->mutex);
        if (const auto found = member.world->part(site, tile, index, halo, where))
            return *found;
    }
    raise(CTRL_ERROR_INVALID, "the tile is not distributed, or has been freed");
}

// A launcher that leaves the other ranks alive when one exits still obeys MPI_Abort.
void Job::abort() {
    if (!finished_)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

void Job::finish() {
    const std::lock_guard lock(mutex_);
    for (const Member &member : members_)
        member.world->communicator.agreement.record({}, "the end of the program", {}, {});
    for (const DistributedController &controller : controllers_)
        ctrl_sync({}, controller.ctrl);
    for (const Member &member : members_)
        member.world->communicator.meet({CTRL_HERE, own_, member.world->communicator, false});
    if (postman_)
        postman_->close();
    for (const Member &member : members_)
        member.trace.join();
    for (const Member &member : members_)
        member.world->communicator.close();
    finished_ = true;
}

} // namespace ctrl::mpi
