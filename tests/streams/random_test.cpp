// Seeded random pipelines must give what a serial run gives. Each operator is written twice: as the
// text that a device compiles, and as a function for the run.
#include "support/devices.hpp"

#include <ctrl/stream.h>

#include <gmock/gmock.h>

#include <deque>
#include <map>
#include <random>
#include <span>

namespace ctrl::test {
namespace {

using std::to_string;
using u32 = std::uint32_t;

struct Pair {
    u32 key, value;
    auto operator<=>(const Pair &) const = default;
};
using Pairs = std::vector<Pair>;

constexpr const char *types =
    "typedef struct { uint32_t key, value; } Pair;\n"
    "typedef struct { uint8_t tag; double spare; uint32_t value, key; } Wide;\n"
    "uint32_t stir(uint32_t a, uint32_t b) { return a * 31 + (b ^ b >> 7); }";
const CtrlType pair_type{"Pair", CTRL_CLASS_OPAQUE, 8, 4},
    wide_type{"Wide", CTRL_CLASS_OPAQUE, 24, 8};
const CtrlType u32_type{"uint32_t", CTRL_CLASS_UNSIGNED, 4, 4},
    float_type{"float", CTRL_CLASS_REAL, 4, 4};

u32 stir(u32 a, u32 b) {
    return a * 31 + (b ^ b >> 7U);
}

// How much of the serial run's order a stream is sure to have.
enum class Order { none, by_key, all };

struct Node {
    CtrlOperator op{};
    std::string name, compute;
    std::function<Pairs(Pair in, u32 replica)> apply;
    std::function<Pairs()> finish = [] { return Pairs{}; };
    std::vector<u32> state; // `total`, as the run leaves it
    std::vector<u32> turns;
};

class RandomPipeline {
  public:
    // The seed chooses the dispatch and the gather of the second link, so ten seeds have them all.
    RandomPipeline(u32 seed, bool circuits) : random_(seed) {
        const int count = 4 + below(circuits ? 2 : 4);
        keys_ = std::array{8U, 61U, 700U, 40000U}[below(circuits ? 3 : 4)];
        const auto dispatch = static_cast<CtrlDispatch>(CTRL_FORWARD + seed % 5);
        const int last_blocking = seed / 5 % 2 ? below(2)
                                  : below(2)   ? count - 1
                                               : 2 + below(count - 2);
        for (int i = 0; i < count; i++) {
            Node &node = nodes_.emplace_back();
            node.name = "op" + to_string(i);
            CtrlOperator &op = node.op;
            op.gather = i == last_blocking || (i == 2 && i < last_blocking) ||
                                (i < last_blocking && below(2))
                            ? CTRL_GATHER_BLOCKING
                            : CTRL_GATHER_NON_BLOCKING;
            op.depth = circuits ? 16 << below(6) : 0;
            op.out = i == 0 || i + 1 == count || below(3) ? pair_type : wide_type;
            op.replicas = i == 1 ? 2 + below(2) : 1 + below(3);
            if (i == 0) {
                make_source(node);
                continue;
            }
            CtrlOperator &sender = nodes_[i - 1].op;
            sender.dispatch =
                i == 2 ? dispatch
                       : static_cast<CtrlDispatch>(CTRL_FORWARD + (i == 1) + below(i == 1 ? 4 : 5));
            if (sender.dispatch == CTRL_FORWARD)
                op.replicas = 1;
            else if (!circuits && sender.dispatch != CTRL_BROADCAST && below(4) == 0)
                op.replicas = 70 + below(600);
            else if (i == 2)
                op.replicas = 2 + below(2);
            make_receiver(node, sender, i <= last_blocking, i + 1 == count);
        }
        for (Node &node : nodes_) {
            node.op.name = node.name.c_str();
            node.op.compute = node.compute.c_str();
            node.turns.resize(node.op.replicas);
            operators_.push_back(node.op);
        }
    }

    void check(const std::string &device, CtrlTransfer transfer, bool small) {
        const int tuples = small ? 100 + below(200) : 30000 + below(60000);
        CtrlPipeline pipeline = ctrl_pipeline_of("random", operators_.data(), operators_.size());
        pipeline.source = types;
        pipeline.transfer = transfer;
        pipeline.batch = small ? 150 + below(100) : std::array{700, 5000, 20000, 50000}[below(4)];
        pipeline.buffers = 1 + below(3);
        const bool generates = operators_[0].kind == CTRL_GENERATOR;
        pipeline.tuples = generates ? tuples : 0;
        PCtrl ctrl = Ctrl_Open(device.c_str(), below(4) ? CTRL_POLICY_ASYNC : CTRL_POLICY_SYNC);
        CtrlStream *stream = Ctrl_OpenStream(ctrl, &pipeline);
        ASSERT_NE(stream, nullptr) << Ctrl_LastError();

        for (u32 index = 0; generates && index < static_cast<u32>(tuples); index++)
            run(0, {0, index}, index % operators_[0].replicas);
        for (int pushed = 0, before = 0; !generates && pushed < tuples;) {
            const int replica = below(operators_[0].replicas);
            Pairs part(1 + below(tuples * 2 / 3));
            for (Pair &tuple : part)
                run(0, tuple = {below(3) ? below(keys_) : below(5), static_cast<u32>(random_())},
                    replica);
            if (std::exchange(before, replica) != replica)
                Ctrl_FlushStream(stream);
            pushed += part.size();
            ASSERT_EQ(Ctrl_PushTo(stream, replica, part.data(), part.size()), part.size())
                << Ctrl_LastError();
        }
        for (std::size_t i = 0; i < nodes_.size(); i++)
            for (const Pair tuple : nodes_[i].finish())
                send(i, tuple,
                     nodes_[i].op.kind == CTRL_WINDOW ? tuple.key % operators_[i].replicas
                                                      : tuple.value >> 22U);
        if (!generates)
            Ctrl_EndStream(stream);
        compare(stream);
        EXPECT_EQ(Ctrl_CloseStream(stream), CTRL_OK) << Ctrl_LastError();
        Ctrl_Destroy(ctrl);
    }

  private:
    u32 below(u32 limit) { return random_() % limit; }

    void make_source(Node &node) {
        node.op.kind = below(3) ? CTRL_SOURCE : CTRL_GENERATOR;
        node.apply = [](Pair in, u32) { return Pairs{in}; };
        if (node.op.kind == CTRL_GENERATOR) {
            node.compute =
                "out.value = stir(replica, index * 2654435761u); out.key = out.value % " +
                to_string(keys_) + ";";
            node.apply = [this](Pair in, u32 replica) {
                const u32 value = stir(replica, in.value * 2654435761U);
                return Pairs{{value % keys_, value}};
            };
            // A key's tuples come from several replicas.
            order_ = node.op.replicas > 1 ? Order::none : Order::all;
        }
    }

    void make_receiver(Node &node, const CtrlOperator &sender, bool in_order, bool is_last) {
        CtrlOperator &op = node.op;
        const bool by_key = sender.dispatch == CTRL_KEY_BY || op.replicas == 1;
        // A turn depends on what the sender was sent, and in which order.
        const bool knows_replica =
            by_key || sender.dispatch == CTRL_BROADCAST ||
            (sender.dispatch == CTRL_ROUND_ROBIN && in_order && knows_sender_);
        knows_sender_ = knows_replica;
        order_ = in_order ? Order::all : std::min(order_, Order::by_key);
        op.key = "in.key";
        op.keys = keys_;
        const u32 choice = below(10);
        if (is_last)
            make_end(node, knows_replica);
        else if (by_key && order_ >= Order::by_key && choice < 6)
            choice < 4 ? make_window(node) : make_keyed(node);
        else if (knows_replica && order_ == Order::all && choice < 8)
            make_stateful(node);
        else
            make_stateless(node, knows_replica && below(3) == 0, sender);
        if (!by_key)
            order_ = Order::none;
        if (is_last && op.replicas > 1)
            order_ = std::min(order_, Order::by_key);
    }

    void make_stateless(Node &node, bool with_replica, const CtrlOperator &sender) {
        const std::string salt = with_replica ? "replica" : "3";
        const u32 choice = below(4), keys = keys_;
        if (choice == 0) {
            node.op.kind = CTRL_FILTER;
            node.op.out = sender.out;
            node.compute = "return stir(" + salt + ", in.value) % 4 != 0;";
            node.apply = [=](Pair in, u32 replica) {
                return stir(with_replica ? replica : 3, in.value) % 4 ? Pairs{in} : Pairs{};
            };
        } else if (choice == 1) {
            node.op.kind = CTRL_FLAT_MAP;
            node.op.fanout = 3;
            node.compute = "for (uint32_t i = 0; i < in.value % 4; i++) { out.key = in.key; "
                           "out.value = stir(" +
                           salt + " + i, in.value); ctrl_emit(out); }";
            node.apply = [=](Pair in, u32 replica) {
                Pairs made;
                for (u32 i = 0; i < in.value % 4; i++)
                    made.push_back({in.key, stir((with_replica ? replica : 3) + i, in.value)});
                return made;
            };
        } else {
            const bool rekeys = choice == 2;
            node.op.kind = CTRL_MAP;
            node.compute = "out.value = stir(" + salt + ", in.value); out.key = " +
                           (rekeys ? "out.value % " + to_string(keys) : "in.key") + ";";
            node.apply = [=](Pair in, u32 replica) {
                const u32 value = stir(with_replica ? replica : 3, in.value);
                return Pairs{{rekeys ? value % keys : in.key, value}};
            };
            if (rekeys)
                order_ = Order::none;
        }
    }

    void make_keyed(Node &node) {
        node.op.kind = CTRL_MAP;
        ctrl_add_state(&node.op, "total", CTRL_STATE_KEYED, u32_type, 1);
        node.state.resize(keys_);
        node.compute = "out.key = key; out.value = *total = stir(*total, in.value);";
        node.apply = [&node](Pair in, u32) {
            return Pairs{{in.key, node.state[in.key] = stir(node.state[in.key], in.value)}};
        };
    }

    // What its end phase emits names its replica, for the run to send it from there.
    void make_stateful(Node &node) {
        const auto kind = static_cast<CtrlStateKind>(below(4));
        const bool shared = kind == CTRL_STATE_SHARED;
        node.op.kind = CTRL_FLAT_MAP;
        node.op.fanout = 1;
        ctrl_add_state(&node.op, "total", kind, u32_type, shared ? node.op.replicas : 1);
        node.op.begin = shared ? "total[replica] = replica + 7;" : "*total = replica + 7;";
        node.op.end =
            shared
                ? "out.key = 1; out.value = replica << 22 | total[replica] % 1000; ctrl_emit(out);"
                : "out.key = 1; out.value = replica << 22 | *total % 1000; ctrl_emit(out);";
        node.compute = std::string("uint32_t *own = total") + (shared ? " + replica" : "") +
                       "; out.key = in.key; out.value = *own = stir(*own, in.value); if (in.value "
                       "% 8) ctrl_emit(out);";
        for (int replica = 0; replica < node.op.replicas; replica++)
            node.state.push_back(replica + 7);
        node.apply = [&node](Pair in, u32 replica) {
            node.state[replica] = stir(node.state[replica], in.value);
            return in.value % 8 ? Pairs{{in.key, node.state[replica]}} : Pairs{};
        };
        node.finish = [&node] {
            Pairs made;
            for (u32 replica = 0; replica < node.state.size(); replica++)
                made.push_back({1, replica << 22U | node.state[replica] % 1000});
            return made;
        };
        if (node.op.replicas > 1)
            order_ = Order::none;
    }

    void make_window(Node &node) {
        const int size = std::array{1, 3, 8, 16, 20}[below(5)];
        const int slide = std::array{1, 1, size, 2, size + 2}[below(5)];
        node.op.kind = CTRL_WINDOW;
        node.op.window = {size, slide, "in.value % 1000", below(2) ? float_type : u32_type};
        node.compute = "out.key = key; out.value = in.value + (uint32_t)ctrl_window_sum();\n"
                       "for (int i = 0; i < count; i++) out.value = stir(out.value, "
                       "(uint32_t)ctrl_window(i));\n"
                       "if (out.value % 5) ctrl_emit(out);";
        const auto seen = std::make_shared<std::map<u32, Pairs>>();
        // The window that ends `ahead` tuples after the last.
        const auto fire = [size](const Pairs &all, int ahead) {
            const std::span window =
                std::span(all).last(std::clamp<int>(size - ahead, 0, all.size()));
            u32 value = all.back().value;
            for (const Pair one : window)
                value += one.value % 1000;
            for (const Pair one : window)
                value = stir(value, one.value % 1000);
            return !window.empty() && value % 5 ? Pairs{{all.back().key, value}} : Pairs{};
        };
        node.apply = [=](Pair in, u32) {
            Pairs &all = (*seen)[in.key];
            all.push_back(in);
            return all.size() % slide ? Pairs{} : fire(all, 0);
        };
        node.finish = [=] {
            Pairs made;
            for (const auto &[key, all] : *seen)
                if (all.size() % slide)
                    for (const Pair tuple : fire(all, slide - all.size() % slide))
                        made.push_back(tuple);
            return made;
        };
        order_ = std::min(order_, Order::by_key);
    }

    void make_end(Node &node, bool knows_replica) {
        const bool collects = below(4) == 0, counts = knows_replica && (collects || below(2));
        const u32 weight = order_ == Order::all ? 31 : 1;
        node.op.kind = collects ? CTRL_COLLECTOR : CTRL_SINK;
        node.op.out = collects ? CtrlType{} : pair_type;
        node.compute = collects ? "" : "out.key = in.key; out.value = in.value;";
        if (counts) {
            ctrl_add_state(&node.op, "total", CTRL_STATE_GLOBAL, u32_type, 1);
            node.state.resize(node.op.replicas);
            node.compute += "*total = *total * " + to_string(weight) + " + (in.value ^ in.key);";
        }
        node.apply = [=, &node](Pair in, u32 replica) {
            if (counts)
                node.state[replica] = node.state[replica] * weight + (in.value ^ in.key);
            return Pairs{in};
        };
    }

    void run(std::size_t at, Pair in, u32 replica) {
        for (const Pair out : nodes_[at].apply(in, replica))
            send(at, out, replica);
    }

    void send(std::size_t from, Pair tuple, u32 replica) {
        if (from + 1 == nodes_.size())
            return expected_.push_back(tuple);
        const u32 receivers = operators_[from + 1].replicas;
        const CtrlDispatch dispatch = operators_[from].dispatch;
        for (u32 to = 0; dispatch == CTRL_BROADCAST && to < receivers; to++)
            run(from + 1, tuple, to);
        if (dispatch != CTRL_BROADCAST)
            run(from + 1, tuple,
                (dispatch == CTRL_KEY_BY ? tuple.key : nodes_[from].turns[replica]++) % receivers);
    }

    void compare(CtrlStream *stream) {
        if (operators_.back().kind == CTRL_SINK) {
            Pairs found, part(1 + below(5000));
            for (std::int64_t count; (count = Ctrl_Pop(stream, part.data(), part.size())) > 0;)
                found.insert(found.end(), part.begin(), part.begin() + count);
            for (Pairs *tuples : {&found, &expected_}) {
                if (order_ == Order::none)
                    std::ranges::sort(*tuples);
                else if (order_ == Order::by_key)
                    std::ranges::stable_sort(*tuples, {}, &Pair::key);
            }
            EXPECT_TRUE(found == expected_)
                << found.size() << " tuples for " << expected_.size() << ", differing at "
                << std::ranges::mismatch(found, expected_).in1 - found.begin();
        }
        ASSERT_EQ(Ctrl_WaitStream(stream), CTRL_STREAM_ENDED) << Ctrl_LastError();
        EXPECT_EQ(Ctrl_StreamStats(stream).tuples_out, expected_.size());
        for (const Node &node : nodes_) {
            if (node.state.empty())
                continue;
            std::vector<u32> state(node.state.size());
            ctrl_stream_get(CTRL_HERE, stream, node.op.name, "total", state.data(), sizeof(u32),
                            state.size());
            EXPECT_TRUE(state == node.state) << "the state of " << node.name;
        }
    }

    std::mt19937 random_;
    u32 keys_;
    Order order_ = Order::all;
    bool knows_sender_ = true; // which of its replicas has each tuple
    std::deque<Node> nodes_;
    std::vector<CtrlOperator> operators_;
    Pairs expected_;
};

u32 setting(const char *name, u32 usual) {
    const char *text = std::getenv(name);
    return text ? std::stoul(text) : usual;
}

// Each pipeline costs a compilation, which takes seconds with some drivers.
void run_pipelines(CtrlTransfer transfer, const std::map<std::string, u32> &counts) {
    Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
    bool ran = false;
    for (const std::string &device : devices_under_test()) {
        const std::string backend = device.substr(0, device.find(':'));
        if (!counts.contains(backend) ||
            (device != backend && !device.ends_with(":0") && !std::getenv("CTRL_TEST_DEVICES")))
            continue;
        PCtrl ctrl = Ctrl_Open(device.c_str(), CTRL_POLICY_SYNC);
        const bool shares = Ctrl_Device(ctrl).shares_host_memory;
        Ctrl_Destroy(ctrl);
        if (transfer == CTRL_TRANSFER_RING && backend == "opencl" && !shares)
            continue;
        const u32 first = setting("CTRL_TEST_SEED", transfer == CTRL_TRANSFER_RING ? 100 : 0);
        for (u32 seed = first; seed < first + setting("CTRL_TEST_COUNT", counts.at(backend));
             seed++) {
            SCOPED_TRACE("CTRL_TEST_DEVICES=" + device + " CTRL_TEST_SEED=" + to_string(seed));
            RandomPipeline(seed, backend == "fpga").check(device, transfer, backend == "fpga");
            ran = true;
        }
    }
    if (!ran)
        GTEST_SKIP() << "no device can run these";
}

TEST(RandomPipelines, Copied) {
    run_pipelines(CTRL_TRANSFER_COPY, {{"cpu", 20}, {"opencl", 5}, {"fpga", 10}, {"cuda", 20}});
}

TEST(RandomPipelines, ThroughARing) {
    run_pipelines(CTRL_TRANSFER_RING, {{"opencl", 1}, {"cuda", 10}});
}

} // namespace
} // namespace ctrl::test
