// Our side of row D1: the applications themselves, on the ranks that mpirun starts. Sizes, inputs
// and results are those of main.cpp.
#include <apps/himeno/himeno.hpp>
#include <apps/hotspot/schedules.hpp>
#include <baselines/common/baseline.hpp>
#include <baselines/common/rank_channel.hpp>

#include <algorithm>

namespace bench {
namespace {

class OnRanks : public Baseline {
  public:
    explicit OnRanks(const Job &job) : job_(job) {}

  protected:
    // From the input's nth grid.
    void fill(HitTile_float grid, int nth) const {
        const auto [first, end, data] = own_rows(ctrl_.device, grid);
        const int64_t area = hit_tileStride(grid, 0);
        std::copy_n(job_.input_as<float>() + (nth * job_.sizes.at(0) + first) * area,
                    (end - first) * area, data);
        ctrl_.sync();
    }

    std::string &gather(HitTile_float grid) {
        const Whole<float> whole(ctrl_.device, grid);
        return result_ = bytes_of(whole.data(), whole.values().size());
    }

    const Job &job_;
    const RankControllers ctrl_{"cpu", CTRL_POLICY_ASYNC};
    std::string result_;
};

class HotspotOnRanks : public OnRanks {
  public:
    explicit HotspotOnRanks(const Job &job) : OnRanks(job) { fill(hotspot_.power, 1); }

    void reset() override { fill(hotspot_.temp, 0); }
    void run() override { run_in_steps(hotspot_, job_.sizes.at(2)); }
    std::string_view result() override { return gather(hotspot_.temp); }

  private:
    Hotspot hotspot_{ctrl_, job_.sizes.at(0), job_.sizes.at(1)};
};

class HimenoOnRanks : public OnRanks {
  public:
    using OnRanks::OnRanks;

    void reset() override { fill(himeno_.p, 0); }
    void run() override {
        for (int64_t left = job_.sizes.at(3); left > 0; left--)
            himeno_.step();
        Ctrl_GlobalSync(ctrl_.device);
    }
    std::string_view result() override {
        return gather(himeno_.p) += bytes_of(&hitGet(himeno_.gosa, 0), 1);
    }

  private:
    Himeno himeno_{ctrl_.device, {job_.sizes.at(0), job_.sizes.at(1), job_.sizes.at(2), true}};
};

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    using namespace bench;
    connect_rank();
    return serve(argc, argv,
                 {{"hotspot", maker<HotspotOnRanks>()}, {"himeno", maker<HimenoOnRanks>()}});
}
