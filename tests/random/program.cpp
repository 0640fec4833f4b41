#include "random/program.hpp"

#include "random/model.hpp"
#include "support/actions.hpp"

#include <cmath>
#include <deque>
#include <numeric>
#include <random>
#include <stdexcept>
#include <thread>
#include <utility>

CTRL_HOST_TASK_PROTO(blend_on_host, 3, IN, HitTile_uint32_t, from, IO, HitTile_uint32_t, to, INVAL,
                     ctrl::test::Index, space);
CTRL_HOST_TASK(blend_on_host, HitTile_uint32_t from, HitTile_uint32_t to, ctrl::test::Index space) {
    using namespace ctrl::test;
    for_each_index(space,
                   [&](const Index &i) { element(to, i) = 3 * value(to, i) + value(from, i); });
}

namespace ctrl::test {
namespace {

using std::to_string;

constexpr int lanes = 3;

struct View {
    Tile tile;
    Window window;
    Values *model;  // of the whole tile
    Values *poison; // likewise: 1 for an element that is poisoned
    std::string name;

    [[nodiscard]] Values expected() const { return window.read(*model); }
    [[nodiscard]] bool poisoned() const { return std::ranges::count(window.read(*poison), 1) > 0; }
    void set(Values *array, std::uint32_t value) const {
        for (const std::size_t place : window.places(window.extents))
            (*array)[place] = value;
    }
};

struct Root {
    Values model, poison;
    Values wrapped;          // empty unless it is a wrap
    std::vector<View> views; // the whole tile first
    PCtrl last_user = nullptr;
};

struct Controller {
    PCtrl handle = nullptr;
    std::string name;
};

// A host task's copy of what it was given, to be compared once the program has ended.
struct Observation {
    std::string what;
    Values expected, seen;
};

void compare(const Values &seen, const Values &expected, const std::string &what) {
    if (seen == expected)
        return;
    const auto [got, wanted] = std::ranges::mismatch(seen, expected);
    if (got == seen.end() || wanted == expected.end())
        throw std::runtime_error("mismatch in " + what + ": the sizes differ");
    throw std::runtime_error("mismatch in " + what + ": element " + to_string(got - seen.begin()) +
                             " is " + to_string(*got) + ", and should be " + to_string(*wanted));
}

void require(bool succeeded) {
    if (!succeeded)
        throw std::runtime_error(std::string("error: ") + Ctrl_LastError());
}

std::string text(const HitShape &shape) {
    std::string result;
    for (int dim = 0; dim < shape.rank; dim++) {
        const auto [first, last, stride] = shape.range[dim];
        result += (dim ? "," : "[") + to_string(first) + ":" + to_string(last) +
                  (stride == 1 ? "" : ":" + to_string(stride));
    }
    return result + "]";
}

class Program {
  public:
    Program(std::uint64_t seed, const Profile &profile, const std::vector<std::string> &devices)
        : random_(seed), profile_(profile), devices_(devices) {}
    Program(const Program &) = delete;
    Program &operator=(const Program &) = delete;

    // After a mismatch, requests that use this object's memory are still in flight.
    ~Program() {
        for (Controller &controller : controllers_)
            if (controller.handle)
                Ctrl_Destroy(controller.handle);
        for (Root &root : roots_)
            if (!root.views.empty())
                hit_tileFree(root.views[0].tile);
    }

    void run(const GoOn &go_on) {
        controllers_.resize(profile_.launches_only ? 1 : 1 + below(4));
        for (Controller &controller : controllers_)
            open(controller);
        usual_shape_ = draw_shape();
        roots_.resize(2 + below(4));
        for (Root &root : roots_)
            create(root);
        do
            take_steps();
        while (go_on && go_on(std::exchange(tasks_, 0)));
    }

    [[nodiscard]] std::string last_steps() const {
        return std::accumulate(log_.begin(), log_.end(), std::string());
    }

  private:
    void take_steps() {
        for (int i = 0; i < profile_.steps; i++) {
            step_++;
            controller_ = &pick(controllers_);
            if (profile_.priorities && one_in(5))
                set_priority(static_cast<int>(below(5)) - 1);
            if (one_in(profile_.steps_per_wait))
                wait_step();
            else
                issue_step();
        }

        for (Controller &controller : controllers_)
            check(Ctrl_GlobalSync(controller.handle));
        for (const Observation &observation : observations_)
            if (!profile_.faults || !observation.seen.empty())
                compare(observation.seen, observation.expected, observation.what);
        observations_.clear();
        actions_.clear();
        for (Root &root : roots_) {
            read(root.views[0]);
            root.last_user = nullptr;
        }
    }

    // Choices. The standard distributions differ between libraries, and a seed must not.

    std::int64_t below(std::int64_t limit) { return random_() % limit; }
    bool one_in(int count) { return below(count) == 0; }
    std::uint32_t any_value() { return random_(); }
    bool on_host() { return !profile_.launches_only && one_in(4); }
    int any_lane() { return static_cast<int>(below(lanes)); }

    template <class List>
    auto pick(List &list) -> decltype(list[0]) {
        return list[below(list.size())];
    }

    HitShape draw_shape() {
        HitShape shape = hitNewShapeSize(1, 1, 1, 1);
        shape.rank = profile_.rank && !one_in(8) ? profile_.rank : 1 + below(CTRL_MAX_RANK);
        const std::int64_t side = std::lround(std::pow(profile_.elements, 1.0 / shape.rank));
        for (int dim = 0; dim < shape.rank; dim++)
            shape.range[dim].last = side * 3 / 4 + below(side / 2 + 1);
        return shape;
    }

    HitRange draw_range(std::int64_t extent) {
        if (extent == 0 || one_in(3))
            return {0, extent - 1, 1};
        const std::int64_t first = below(extent);
        if (one_in(40))
            return {first, first - 1, 1};
        const std::int64_t last = one_in(3) ? extent - 1 : first + below(extent - first);
        return {first, last, one_in(3) ? 2 + below(3) : 1};
    }

    Index draw_index(const Index &extents) {
        return {below(extents[0]), below(extents[1]), below(extents[2]), below(extents[3])};
    }

    static View select(const View &parent, const HitShape &shape) {
        const Tile tile = Ctrl_Select(uint32_t, parent.tile, shape);
        require(tile.data != nullptr);
        return {tile, parent.window.select(shape), parent.model, parent.poison,
                parent.name + text(shape)};
    }

    // The whole tile, a view that was used before, or a new view of either.
    View draw_view(Root &root) {
        if (one_in(4))
            return root.views[0];
        const View parent = one_in(2) ? root.views[0] : pick(root.views);
        if (one_in(3) || size(parent.window.extents) <= 1)
            return pick(root.views);
        HitShape shape = hitNewShapeSize(1, 1, 1, 1);
        shape.rank = parent.window.rank;
        for (int dim = 0; dim < shape.rank; dim++)
            shape.range[dim] = draw_range(parent.window.extents[dim]);
        if (root.views.size() > 6)
            root.views.erase(root.views.begin() + 1);
        return root.views.emplace_back(select(parent, shape));
    }

    View draw_element(Root &root) {
        const View &whole = root.views[0];
        const Index at = draw_index(whole.window.extents);
        HitShape shape = hitShape((at[0], at[0]), (at[1], at[1]), (at[2], at[2]), (at[3], at[3]));
        shape.rank = whole.window.rank;
        return select(whole, shape);
    }

    // Set-up.

    // Weights make it cut even the smallest launch.
    std::string draw_group() {
        std::vector<std::string> left = devices_;
        const bool weighted = !one_in(3);
        std::string spec;
        for (std::int64_t count = 2 + below(2); count > 0 && !left.empty(); count--) {
            const auto member = left.begin() + below(left.size());
            spec += (spec.empty() ? "" : "+") + *member;
            if (weighted && devices_.size() > 1)
                spec += "=" + to_string(1 + 2 * below(2));
            left.erase(member);
        }
        return spec;
    }

    void open(Controller &controller) {
        const std::string device = profile_.groups && !one_in(4) ? draw_group() : pick(devices_);
        const bool sync = !profile_.launches_only && one_in(5);
        controller.name = "c" + to_string(&controller - controllers_.data()) + "=" + device +
                          (sync ? "/sync" : "");
        controller.handle = Ctrl_Open(device.c_str(), sync ? CTRL_POLICY_SYNC : CTRL_POLICY_ASYNC);
        require(controller.handle != nullptr);
        controller_ = &controller;
        note("open");
    }

    void set_priority(int priority) {
        note("priority " + to_string(priority));
        check(Ctrl_SetPriority(ctrl(), priority));
    }

    void create(Root &root) {
        const HitShape shape = one_in(3) ? draw_shape() : usual_shape_;
        Index extents{1, 1, 1, 1};
        for (int dim = 0; dim < shape.rank; dim++)
            extents[dim] = shape.range[dim].last + 1;
        root = {};
        root.model = root.poison = Values(size(extents));
        Tile tile;
        if (one_in(3)) {
            root.wrapped = root.model = sequence(size(extents), any_value());
            tile = Ctrl_Wrap(uint32_t, root.wrapped.data(), shape);
        } else {
            do
                tile =
                    one_in(2) ? hitNewTile(uint32_t, shape) : Ctrl_Alloc(ctrl(), uint32_t, shape);
            while (!tile.data && profile_.faults);
        }
        require(tile.data != nullptr);
        const std::string name = "t" + to_string(&root - roots_.data());
        root.views.push_back(
            {tile, Window::dense(shape.rank, extents), &root.model, &root.poison, name});
        note((root.wrapped.empty() ? "allocate " : "wrap ") + name + text(shape));
    }

    // Steps that only issue requests.

    void issue_step() {
        Root &root = pick(roots_);
        const View view = draw_view(root);
        const std::int64_t choice = below(profile_.launches_only ? 62 : 100);
        tasks_ += choice < 82;
        root.last_user = choice < 82 && size(view.window.extents) > 0 ? ctrl() : nullptr;
        if (profile_.failures && one_in(40))
            fail(view);
        else if ((profile_.failures && one_in(8)) || choice >= 96)
            discard(view);
        else if (choice < 14)
            overwrite(view);
        else if (choice < 62)
            combine(view);
        else if (choice < 70)
            reduce(view);
        else if (choice < 82)
            observe(view);
        else
            move(view);
    }

    // In a lane of its own, since a failure drops the tasks behind it.
    void fail(const View &to) {
        note("fail to write " + to.name);
        check(Ctrl_HostTaskOn(ctrl(), lanes, spoil, to.tile));
        to.set(to.poison, 1);
    }

    // A request that meets poison is dropped, and the model's values then no longer matter.
    static void spread_poison(const View &from, const View &to) {
        if (from.poisoned() || to.poisoned())
            to.set(to.poison, 1);
    }

    // Often a part of the OUT tile, whose other elements must keep their values.
    void overwrite(const View &to) {
        Index space = to.window.extents;
        if (one_in(3))
            space[0] = below(space[0] + 1);
        const std::uint32_t first = any_value();
        const std::string what = to.name + " rows " + to_string(space[0]);
        if (on_host()) {
            note("host count_up " + what);
            const TileAction &action = keep([space, first](const Tile &tile) {
                std::uint32_t next = first;
                for_each_index(space, [&](const Index &i) { element(tile, i) = next++; });
            });
            check(Ctrl_HostTaskOn(ctrl(), any_lane(), act_out, to.tile, &action));
        } else {
            note("count_up " + what);
            if (refused(count_up(ctrl(), to.tile, first, space)))
                return;
        }
        spread_poison(to, to);
        std::uint32_t next = first;
        for (const std::size_t place : to.window.places(space))
            (*to.model)[place] = next++;
    }

    void combine(const View &to) {
        Root *source = &pick(roots_);
        while (source->views[0].window.rank != to.window.rank)
            source = &pick(roots_);
        View from = draw_view(*source);
        Index space;
        std::ranges::transform(from.window.extents, to.window.extents, space.begin(),
                               [](std::int64_t a, std::int64_t b) { return std::min(a, b); });
        const auto written = to.window.places(space);
        // Threads race if one reads what another writes.
        if (from.model == to.model && intersect(from.window.places(space), written))
            from = to;
        const auto read = from.window.places(space);

        const std::string what = from.name + " to " + to.name;
        if (to.window.rank == 2 && from.model != to.model && one_in(2))
            return smear(from, to, space);
        const bool replaces = one_in(3);
        const bool copies = !profile_.launches_only && replaces &&
                            from.window.extents == to.window.extents && from.model != to.model;
        if (copies) {
            note("host copy " + what);
            check(Ctrl_HostCopy(ctrl(), to.tile, from.tile));
            to.set(to.poison, 0);
        } else if (replaces) {
            note("assign " + what);
            if (refused(assign(ctrl(), from.tile, to.tile, space)))
                return;
        } else if (on_host()) {
            note("host blend " + what);
            check(Ctrl_HostTaskOn(ctrl(), any_lane(), blend_on_host, from.tile, to.tile, space));
        } else {
            note("blend " + what);
            if (refused(blend(ctrl(), from.tile, to.tile, space)))
                return;
        }
        spread_poison(from, to);
        for (std::size_t i = 0; i < written.size(); i++) {
            std::uint32_t &result = (*to.model)[written[i]];
            result = (replaces ? 0 : 3 * result) + (*from.model)[read[i]];
        }
    }

    void smear(const View &from, const View &to, const Index &space) {
        const bool by_views = one_in(2);
        note((by_views ? "smear views " : "smear ") + from.name + " to " + to.name);
        const Ctrl_Thread threads = Ctrl_Threads(space[0], space[1]);
        if (refused(by_views ? Ctrl_Launch(ctrl(), smear_views, threads, from.tile, to.tile)
                             : Ctrl_Launch(ctrl(), smear, threads, from.tile, to.tile)))
            return;
        spread_poison(from, to);
        const Values terms = smear_terms(from.expected(), from.window.extents[1], space);
        auto term = terms.begin();
        for (const std::size_t place : to.window.places(space))
            (*to.model)[place] = 3 * (*to.model)[place] + *term++;
    }

    void reduce(const View &from) {
        const View to = draw_element(pick(roots_));
        const std::size_t place = to.window.place({});
        if (to.poisoned() ||
            (from.model == to.model && intersect({place}, from.window.places(from.window.extents))))
            return observe(from);
        note("add_up " + from.name + " to " + to.name);
        if (refused(add_up(ctrl(), from.tile, to.tile)))
            return;
        spread_poison(from, to);
        const Values terms = from.expected();
        (*to.model)[place] = std::accumulate(terms.begin(), terms.end(), std::uint32_t{0});
    }

    // A reader that is sometimes late, which a writer that fails to wait for it overtakes.
    void observe(const View &view) {
        note("host read " + view.name);
        Observation &observation = observations_.emplace_back(
            Observation{view.name + " as read at step " + to_string(step_),
                        view.poisoned() ? Values{} : view.expected(),
                        {}});
        const std::chrono::microseconds delay(one_in(4) ? below(300) : 0);
        const TileAction &action = keep([&observation, delay](const Tile &tile) {
            std::this_thread::sleep_for(delay);
            observation.seen = values(tile);
        });
        check(Ctrl_HostTaskOn(ctrl(), any_lane(), act_in, view.tile, &action));
    }

    void move(const View &view) {
        switch (below(3)) {
        case 0:
            note("move to " + view.name);
            refused(Ctrl_MoveTo(ctrl(), view.tile));
            return;
        case 1:
            note("move from " + view.name);
            return check(Ctrl_MoveFrom(ctrl(), view.tile));
        default:
            note("test " + view.name);
            if (Ctrl_TestTile(ctrl(), view.tile))
                read(view);
        }
    }

    void discard(const View &view) {
        note("discard " + view.name);
        check(Ctrl_Discard(ctrl(), view.tile));
        view.set(view.model, 0);
        view.set(view.poison, 0);
    }

    // Steps in which the host waits, and checks what it gets.

    void wait_step() {
        Root &root = pick(roots_);
        const View view = draw_view(root);
        const std::int64_t choice = below(100);
        if (choice < 20)
            read(view);
        else if (choice < 40)
            take(view);
        else if (choice < 75)
            touch(view);
        else if (choice < 90)
            sync();
        else
            replace(root);
        root.last_user = nullptr;
    }

    void read(const View &view) {
        note("read " + view.name);
        if (handed_over(Ctrl_ReadTile(ctrl(), view.tile), view))
            compare(raw_values(view.tile), view.expected(), view.name);
    }

    void take(const View &view) {
        note("wait and write " + view.name);
        if (!handed_over(Ctrl_WaitTile(ctrl(), view.tile), view))
            return;
        compare(raw_values(view.tile), view.expected(), view.name);
        if (size(view.window.extents) == 0)
            return;
        const Index index = draw_index(view.window.extents);
        raw_element(view.tile, index) = (*view.model)[view.window.place(index)] = any_value();
    }

    void touch(const View &view) {
        if (view.poisoned() || profile_.faults)
            return read(view);
        if (one_in(2) || size(view.window.extents) == 0) {
            note("hitGet " + view.name);
            return compare(values(view.tile), view.expected(), view.name);
        }
        note("hit " + view.name);
        const Index index = draw_index(view.window.extents);
        std::uint32_t &expected = (*view.model)[view.window.place(index)];
        compare({++element(view.tile, index)}, {++expected}, "an element of " + view.name);
    }

    // A sync or a destroy hands back the wraps that the controller used.
    void sync() {
        PCtrl synced = ctrl();
        if (one_in(3)) {
            note("destroy");
            check(Ctrl_Destroy(std::exchange(controller_->handle, nullptr)));
            open(*controller_);
        } else {
            note("sync");
            check(Ctrl_GlobalSync(synced));
        }
        for (Root &root : roots_) {
            if (root.last_user != synced)
                continue;
            root.last_user = nullptr;
            if (root.wrapped.empty() || root.views[0].poisoned() || profile_.faults)
                continue;
            compare(root.wrapped, root.model, "the memory of " + root.views[0].name);
            const std::size_t place = below(root.model.size());
            root.wrapped[place] = root.model[place] = any_value();
        }
    }

    void replace(Root &root) {
        const View whole = std::exchange(root.views, {})[0];
        note("free " + whole.name);
        const CtrlStatus status =
            one_in(2) ? Ctrl_Free(ctrl(), whole.tile) : hit_tileFree(whole.tile);
        if (root.wrapped.empty())
            check(status);
        else if (handed_over(status, whole))
            compare(root.wrapped, root.model, "the memory of " + whole.name);
        create(root);
    }

    // Whether a wait on `view`, which returned `status`, has handed it over.
    [[nodiscard]] bool handed_over(CtrlStatus status, const View &view) const {
        check(status);
        if (!profile_.faults)
            compare({status != CTRL_OK}, {view.poisoned()}, "the poison of " + view.name);
        return status == CTRL_OK;
    }

    // Which call reports a failure, other than a wait on its poison, depends on the policy.
    void check(CtrlStatus status) const {
        require(status == CTRL_OK || (profile_.failures && status == CTRL_ERROR_TASK) ||
                (profile_.faults && tells_of_a_request(Ctrl_LastError())));
    }

    // A launch that is refused must change nothing.
    bool refused(CtrlStatus status) {
        if (profile_.faults ? status == CTRL_OK || tells_of_a_request(Ctrl_LastError())
                            : !profile_.tight || status != CTRL_ERROR_NO_MEMORY) {
            check(status);
            return false;
        }
        note(std::string("refused: ") + Ctrl_LastError());
        for (Root &root : roots_)
            root.last_user = nullptr;
        return true;
    }

    [[nodiscard]] PCtrl ctrl() const { return controller_->handle; }

    const TileAction &keep(TileAction action) { return actions_.emplace_back(std::move(action)); }

    void note(const std::string &step) {
        if (log_.size() == 200)
            log_.pop_front();
        log_.push_back("\n  " + to_string(step_) + " " + controller_->name + ": " + step);
    }

    std::mt19937_64 random_;
    const Profile &profile_;
    const std::vector<std::string> &devices_;
    HitShape usual_shape_{};
    std::vector<Controller> controllers_;
    std::vector<Root> roots_;
    Controller *controller_ = nullptr; // of the current step
    std::uint64_t step_ = 0, tasks_ = 0;
    std::deque<TileAction> actions_;
    std::deque<Observation> observations_;
    std::deque<std::string> log_;
};

} // namespace

std::string run_random_program(std::uint64_t seed, const Profile &profile,
                               const std::vector<std::string> &devices, const GoOn &go_on) {
    Program program(seed, profile, devices);
    try {
        program.run(go_on);
        return "";
    } catch (const std::runtime_error &failure) {
        return failure.what() + program.last_steps();
    }
}

} // namespace ctrl::test
