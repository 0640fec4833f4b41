// This process's part in the MPI job: from MPI's start to its end, and the controllers in between.
#pragma once

#include "mpi/controller.hpp"
#include "mpi/joint_trace.hpp"
#include "mpi/node.hpp"

#include <list>

namespace ctrl::mpi {

// Made by the first Ctrl_OpenMpi, and never destroyed. Any thread that may call MPI may use it.
class Job final : public extension::Hooks {
  public:
    explicit Job(int thread_level); // for `get` alone
    static Job &get();

    PCtrl open(CtrlSite site, MPI_Comm communicator, const char *spec, CtrlPolicy policy);
    void forget(DistributedController &controller);
    CtrlTile part(CtrlSite site, const CtrlTile &tile, int index, std::int64_t halo,
                  HitShape *where);

    // Throws once MPI has ended, or if this thread may not call it.
    void check_usable() const;

    void free(CtrlSite site, const CtrlTile &stand_in) override;
    void idle(bool sleeps) override { postman_->idle(sleeps); }
    [[nodiscard]] const char *label() const override { return label_.c_str(); }
    void abort() override;

  private:
    struct Member {
        std::unique_ptr<World> world;
        NodePlace place;
        JointTrace trace;
    };

    Member &member_for(MPI_Comm communicator);
    void finish();

    const int thread_level_;
    std::string label_;
    int member_key_ = 0; // of the attribute by which a communicator knows its World
    std::atomic<bool> finished_{false};
    std::atomic<std::uint32_t> tile_numbers_{0};
    std::optional<Postman> postman_; // set before the workers know the hooks

    std::mutex mutex_; // guards all below
    std::list<Member> members_;
    std::list<DistributedController> controllers_;
    PCtrl own_ = nullptr; // for the last meeting
};

} // namespace ctrl::mpi
