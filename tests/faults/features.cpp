#include "faults/features.hpp"

#include "faults/injector.hpp"
#include "process/child.hpp"
#include "random/program.hpp"

#include <ctrl/dynamic.h>
#include <ctrl/priority.h>
#include <ctrl/stream.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

// A library kernel that needs a workspace and leaves its tile alone, and the same for a device
// that has no libraries.
CTRL_KERNEL_PROTO(use_workspace, 3, CPULIB, CUDALIB, GENERIC, 1, IO, HitTile_uint32_t, tile);
CTRL_KERNEL(use_workspace, CPULIB, KHitTile_uint32_t tile,
            { Ctrl_Workspace(ctrl::test::workspace_bytes); });
CTRL_KERNEL(use_workspace, CUDALIB, KHitTile_uint32_t tile,
            { Ctrl_Workspace(ctrl::test::workspace_bytes); });
CTRL_KERNEL(use_workspace, GENERIC, KHitTile_uint32_t tile, {});

// Makes a call, and once more if it is refused.
#define TRY(call) attempt([&] { return call; })

namespace ctrl::test {
namespace {

constexpr std::int64_t few = 100;       // elements; see the buffers that backend.cpp counts
constexpr std::int64_t room = 64 << 10; // the elements that the limit leaves

Values line(std::size_t count, std::uint32_t first, std::uint32_t step) {
    Values result(count);
    for (std::uint32_t &element : result)
        element = std::exchange(first, first + step);
    return result;
}

class Features {
  public:
    Features(const std::string &device, CtrlPolicy policy) : device_(device), policy_(policy) {}

    Story run() {
        ctrl_ = open(device_);
        begin("cpu alone", &Features::cpu_alone);
        begin("views", &Features::views);
        begin("wraps", &Features::wraps);
        begin("reductions", &Features::reductions);
        begin("host tasks", &Features::host_tasks);
        begin("libraries", &Features::libraries);
        begin("peers", &Features::peers);
        begin("groups", &Features::groups);
        begin("priorities", &Features::priorities);
        begin("text", &Features::text);
        begin("pinning", &Features::pinning);
        begin("eviction", &Features::eviction);
        begin("streaming", &Features::streaming);
        for (const Result &result : results_)
            check(result);
        for (PCtrl each : controllers_)
            note(Ctrl_GlobalSync(each));
        for (const Tile &tile : tiles_)
            note(hit_tileFree(tile));
        begin("pipelines", &Features::pipeline);
        for (PCtrl each : controllers_)
            REQUIRE(Ctrl_Destroy(each) == CTRL_OK);
        return story_;
    }

  private:
    struct Result {
        const char *feature;
        Tile tile;
        Values expected;
    };
    struct DeviceGone {};

    void cpu_alone() {
        PCtrl cpu = open("cpu");
        const Tile tile = make(few);
        TRY(count_up(cpu, tile, 1));
        TRY(blend(cpu, tile, tile));
        expect(tile, line(few, 4, 4));
    }

    // A strided view of three dimensions takes several commands to copy.
    void views() {
        const Tile tile = make(hitNewShapeSize(4, 6, 6), 0);
        const Tile part = Ctrl_Select(uint32_t, tile, hitShape((1, 3, 2), (1, 2), (0, 5, 5)));
        TRY(blend(ctrl_, part, part));
        Values expected = sequence(144);
        for (const int place : {42, 47, 48, 53, 114, 119, 120, 125})
            expected[place] *= 4;
        expect(tile, expected);
    }

    void wraps() {
        const Tile tile = Ctrl_Wrap(uint32_t, wrapped_.data(), hitNewShapeSize(few));
        tiles_.push_back(tile);
        TRY(Ctrl_MoveTo(ctrl_, tile));
        TRY(blend(ctrl_, tile, tile));
        TRY(Ctrl_MoveFrom(ctrl_, tile));
        expect(tile, line(few, 4, 4));
    }

    void reductions() { expect_sum(ctrl_, make(hitNewShapeSize(few), 1), few * (few + 1) / 2); }

    // A loop through one buffer, which is renamed.
    void host_tasks() {
        const Tile buffer = make(few), sum = make(few), copy = make(few);
        for (std::uint32_t i = 0; i < 3; i++) {
            const TileAction *fill = keep([i](const Tile &out) { store(out, Values(few, i + 1)); });
            TRY(Ctrl_HostTaskOn(ctrl_, 1, act_out, buffer, fill));
            TRY(blend(ctrl_, buffer, sum));
            const TileAction *look = keep([i](const Tile &in) {
                REQUIRE(values(in) == Values(few, std::array{1, 5, 18}.at(i)));
            });
            TRY(Ctrl_HostTaskOn(ctrl_, 2, act_in, sum, look));
        }
        TRY(Ctrl_HostCopy(ctrl_, copy, sum));
        expect(copy, Values(few, 18));
    }

    void libraries() {
        const Tile tile = make(few);
        TRY(count_up(ctrl_, tile, 7));
        TRY(Ctrl_Launch(ctrl_, use_workspace, Ctrl_Threads(1), tile));
        expect(tile, sequence(few, 7));
    }

    // Of the mocks, the first reaches this one, and the others go through the host.
    void peers() {
        PCtrl second = open(device_), peer = open(device_ == "mock:1" ? "mock:0" : "mock:1");
        const Tile tile = make(few);
        TRY(count_up(ctrl_, tile, 1));
        TRY(blend(peer, tile, tile));
        TRY(blend(second, tile, tile));
        expect(tile, line(few, 16, 16));
    }

    // Halos move, a library kernel's rim is saved, and partial sums are combined.
    void groups() {
        PCtrl group = open(device_ == "cpu" ? "cpu=1+mock:1=1" : "cpu=1+" + device_ + "=1");
        const Index space{64, 8, 1, 1};
        const Tile a = make(hitNewShapeSize(64, 8), 1), b = make(hitNewShapeSize(64, 8), 0);
        TRY(Ctrl_Launch(group, smear, Ctrl_Threads(64, 8), a, b));
        TRY(Ctrl_Launch(group, smear_views, Ctrl_Threads(64, 8), b, a));
        const auto smeared = [&](const Values &from, Values to) {
            const Values terms = smear_terms(from, 8, space);
            for (std::size_t i = 0; i < to.size(); i++)
                to[i] = 3 * to[i] + terms[i];
            return to;
        };
        const Values last = smeared(smeared(sequence(512, 1), sequence(512)), sequence(512, 1));
        expect(a, last);
        expect_sum(group, a, std::accumulate(last.begin(), last.end(), 0U));
    }

    void priorities() {
        PCtrl urgent = open(device_);
        REQUIRE(Ctrl_SetPriority(urgent, 5) == CTRL_OK);
        const Tile tile = make(few);
        TRY(count_up(ctrl_, tile, 1));
        TRY(blend(urgent, tile, tile));
        expect(tile, line(few, 4, 4));
    }

    void text() {
        static const CtrlPrototype *const kernel = ctrl_define_generic(
            CTRL_HERE, "twice(IO uint32_t a)", nullptr, "hit(a, threadId.x) *= 2;");
        REQUIRE(kernel != nullptr);
        const Tile tile = make(hitNewShapeSize(few), 1);
        const CtrlArgument argument{ctrl_type_named("uint32_t"), nullptr, {tile.data, tile.view}};
        TRY(ctrl_launch_with(CTRL_HERE, ctrl_, kernel, nullptr, &argument, 1));
        expect(tile, line(few, 2, 2));
    }

    void pinning() {
        const Tile tile = make(hitNewShapeSize(room / 2), 1);
        TRY(blend(ctrl_, tile, tile));
        expect_sum(ctrl_, tile, 4U * (room / 4) * (room / 2 + 1));
    }

    void eviction() {
        const std::array tiles{make(room / 3), make(room / 3), make(room / 3)};
        for (const Tile &tile : tiles)
            TRY(count_up(ctrl_, tile, 0));
        TRY(blend(ctrl_, tiles[1], tiles[0]));
        expect_sum(ctrl_, tiles[0], 2U * (room / 3) * (room / 3 - 1));
    }

    void streaming() {
        const Tile tile = make(room + 2);
        TRY(count_up(ctrl_, tile, 0));
        expect_sum(ctrl_, tile, (room / 2 + 1) * (room + 1));
    }

    // The results that come before an error must be right too.
    void pipeline() {
        const std::array operators{Ctrl_Source(numbers, uint32_t),
                                   Ctrl_Map(triple, uint32_t, uint32_t, { out = 3 * in; }),
                                   Ctrl_Sink(results, uint32_t)};
        CtrlPipeline definition = Ctrl_Pipeline(faulty, operators.data(), operators.size());
        definition.batch = few;
        definition.buffers = 2;
        definition.flush_seconds = -1;
        CtrlStream *stream = nullptr;
        TRY(status_of(stream = Ctrl_OpenStream(ctrl_, &definition)));

        const Values numbers = sequence(3 * few);
        const auto went_well = [&](std::int64_t count) {
            return note(count == CTRL_STREAM_FAILED ? Ctrl_LastStatus() : CTRL_OK);
        };
        if (went_well(Ctrl_Push(stream, numbers.data(), numbers.size())))
            note(Ctrl_EndStream(stream));
        Values results(numbers.size() + 1);
        std::int64_t popped = 0, count = 0;
        while ((count = Ctrl_Pop(stream, &results[popped], results.size() - popped)) > 0)
            popped += count;
        results.resize(popped);
        REQUIRE(results == line(popped, 0, 3));
        if (went_well(count))
            REQUIRE(results.size() == numbers.size());
        else
            spoil(feature_);
        REQUIRE(Ctrl_CloseStream(stream) == CTRL_OK);
    }

    void begin(const char *name, void (Features::*feature)()) {
        feature_ = name;
        try {
            (this->*feature)();
        } catch (const DeviceGone &) {
            spoil(name);
        }
    }

    // True if all is well. A shortage of memory ends once the program knows of it.
    bool note(CtrlStatus status) {
        if (status == CTRL_OK)
            return true;
        REQUIRE(injector.fired());
        injector.disarm();
        story_.errors.emplace_back(Ctrl_LastError());
        return false;
    }

    // Under the sync policy a call also reports the requests that it issued and that then failed.
    void attempt(const std::function<CtrlStatus()> &call) {
        for (int tries = 0; tries < 2; tries++)
            if (note(call()) || tells_of_a_request(story_.errors.back()))
                return;
        REQUIRE(Ctrl_LastStatus() == CTRL_ERROR_DEVICE_LOST);
        throw DeviceGone();
    }

    static CtrlStatus status_of(const void *made) { return made ? CTRL_OK : Ctrl_LastStatus(); }

    PCtrl open(const std::string &name) {
        PCtrl opened = nullptr;
        TRY(status_of(opened = Ctrl_Open(name.c_str(), policy_)));
        return controllers_.emplace_back(opened);
    }

    Tile make(const HitShape &shape) {
        Tile tile;
        TRY(status_of((tile = hitNewTile(uint32_t, shape)).data));
        return tiles_.emplace_back(tile);
    }
    Tile make(std::int64_t count) { return make(hitNewShapeSize(count)); }
    Tile make(const HitShape &shape, std::uint32_t first) {
        const Tile tile = make(shape);
        std::iota(hit_tileData(tile), tile.data + size(extents(tile)), first);
        return tile;
    }

    const TileAction *keep(TileAction action) { return &actions_.emplace_back(std::move(action)); }

    // Results are checked last, so that all the features are in flight together.
    void expect(const Tile &tile, Values expected) {
        results_.push_back({feature_, tile, std::move(expected)});
    }

    void expect_sum(PCtrl through, const Tile &terms, std::uint32_t expected) {
        const Tile sum = Ctrl_Select(uint32_t, make(few), hitShape((5, 5)));
        TRY(add_up(through, terms, sum));
        expect(sum, {expected});
    }

    void check(const Result &result) {
        if (note(Ctrl_ReadTile(ctrl_, result.tile)))
            require(raw_values(result.tile) == result.expected, result.feature);
        else
            spoil(result.feature);
    }

    void spoil(const char *feature) {
        if (std::ranges::count(story_.spoiled, feature) == 0)
            story_.spoiled.emplace_back(feature);
    }

    const std::string &device_;
    const CtrlPolicy policy_;
    PCtrl ctrl_ = nullptr;
    const char *feature_ = "";
    Values wrapped_ = sequence(few, 1);
    std::vector<PCtrl> controllers_;
    std::vector<Tile> tiles_;
    std::deque<TileAction> actions_;
    std::vector<Result> results_;
    Story story_;
};

} // namespace

Story use_every_feature(const std::string &device, CtrlPolicy policy) {
    return Features(device, policy).run();
}

} // namespace ctrl::test
