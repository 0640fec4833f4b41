// The host's side of streams, and what goes wrong with them.
#include "support/devices.hpp"

#include <ctrl/ctrl.h>
#include <ctrl/stream.h>

#include <gmock/gmock.h>

#include <numeric>
#include <random>
#include <thread>

CTRL_DECLARE(struct Reading {
    std::int32_t key;
    float value;
};);
CTRL_FUNCTION(float halved(float value) { return value / 2; });
CTRL_FUNCTION(int only_for_cplusplus(int &value) { return value; });

namespace ctrl::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Operators = std::vector<CtrlOperator>;

class Streams : public testing::Test {
  protected:
    void SetUp() override {
        devices_under_test();
        Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
    }
    void TearDown() override { close(); }

    void close() {
        if (stream) {
            EXPECT_EQ(Ctrl_CloseStream(std::exchange(stream, nullptr)), CTRL_OK)
                << Ctrl_LastError();
        }
    }

    // The stream outlives its controller.
    bool open(const Operators &operators, const std::string &device = "cpu") {
        close();
        pipeline.operators = operators.data();
        pipeline.operator_count = static_cast<int>(operators.size());
        PCtrl ctrl = Ctrl_Open(device.c_str(), CTRL_POLICY_ASYNC);
        stream = Ctrl_OpenStream(ctrl, &pipeline);
        Ctrl_Destroy(ctrl);
        return stream != nullptr;
    }

    std::string refusal(const Operators &operators) {
        return open(operators) ? "opened" : Ctrl_LastError();
    }

    static Operators passing() {
        return {Ctrl_Source(numbers, int64_t), Ctrl_Sink(results, int64_t)};
    }

    // It fails on a negative value, and emits a tuple for each unit of another.
    static Operators fragile() {
        CtrlOperator repeat = Ctrl_FlatMap(repeat, Reading, float, 2, {
            if (in.value < 0)
                ctrl_abort(-42);
            for (int i = 0; i < in.value; i++)
                ctrl_emit(halved(in.value) + offsets[key] + (*seen)++);
        });
        Ctrl_Key(repeat, in.key, 3);
        Ctrl_State(repeat, CONSTANT, float, offsets, 3);
        Ctrl_State(repeat, KEYED, int, seen, 1);
        return {Ctrl_Source(readings, Reading), repeat, Ctrl_Sink(results, float)};
    }

    template <class T>
    std::vector<T> pop_all() {
        std::vector<T> all, part(1000);
        for (std::int64_t count; (count = Ctrl_Pop(stream, part.data(), part.size())) > 0;)
            all.insert(all.end(), part.begin(), part.begin() + count);
        return all;
    }

    CtrlPipeline pipeline = Ctrl_Pipeline(sample, nullptr, 0);
    CtrlStream *stream = nullptr;
};

TEST_F(Streams, AnInvalidPipelineIsRefusedNamingItsOperator) {
    const CtrlOperator source = Ctrl_Source(from, int), sink = Ctrl_Sink(to, int);
    const CtrlOperator map = Ctrl_Map(twice, int, int, { out *= 2; });
    EXPECT_THAT(refusal({}), HasSubstr("no source"));
    EXPECT_THAT(refusal({map, sink}), AllOf(HasSubstr("'twice'"), HasSubstr("no source")));
    EXPECT_THAT(refusal({source, map}), AllOf(HasSubstr("'twice'"), HasSubstr("no sink")));
    EXPECT_THAT(refusal({source, map, map, sink}), HasSubstr("has that name"));
    EXPECT_THAT(
        refusal({source, Ctrl_Sink(reals, float)}),
        AllOf(HasSubstr("'reals'"), HasSubstr("takes tuples of float, but 'from' sends int32_t")));

    Operators operators{source, map, sink};
    operators[1].replicas = 3;
    operators[0].dispatch = CTRL_FORWARD;
    EXPECT_THAT(refusal(operators), AllOf(HasSubstr("'twice'"), HasSubstr("Forward")));
    operators[0].dispatch = CTRL_KEY_BY;
    EXPECT_THAT(refusal(operators), AllOf(HasSubstr("'twice'"), HasSubstr("has no key")));
    Ctrl_Key(operators[1], in, 10);
    Ctrl_State(operators[1], KEYED, int, total, 1);
    operators[0].dispatch = CTRL_BROADCAST;
    EXPECT_THAT(refusal(operators), AllOf(HasSubstr("'twice'"), HasSubstr("by KeyBy")));

    const CtrlOperator broken = Ctrl_Map(broken, int, int, { out = nonsense; });
    EXPECT_THAT(refusal({source, broken, sink}),
                AllOf(HasSubstr("stream_test.cpp:" + std::to_string(broken.site.line)),
                      HasSubstr("broken"), HasSubstr("nonsense")));
    EXPECT_EQ(Ctrl_LastStatus(), CTRL_ERROR_COMPILE);
    pipeline.transfer = CTRL_TRANSFER_RING;
    EXPECT_THAT(refusal(passing()), HasSubstr("cpu has no memory that a running kernel shares"));
}

TEST_F(Streams, AMistakenCallChangesNothing) {
    ASSERT_TRUE(open(passing())) << Ctrl_LastError();
    const int narrow = 1;
    std::int64_t number = 5;
    EXPECT_EQ(Ctrl_Push(stream, &narrow, 1), CTRL_STREAM_FAILED);
    EXPECT_THAT(Ctrl_LastError(), HasSubstr("have 4 bytes"));
    EXPECT_EQ(Ctrl_PushTo(stream, 1, &number, 1), CTRL_STREAM_FAILED);
    EXPECT_EQ(Ctrl_GetState(stream, results, absent, &number, 1), CTRL_ERROR_INVALID);
    EXPECT_EQ(Ctrl_Push(stream, &number, 1), 1);
    Ctrl_EndStream(stream);
    EXPECT_EQ(Ctrl_Push(stream, &number, 1), CTRL_STREAM_FAILED);
    EXPECT_THAT(pop_all<std::int64_t>(), ElementsAre(5));
}

TEST_F(Streams, StateIsSetAndReadBetweenTuplesAndAFailureEndsTheStream) {
    for (const std::string &device : devices_under_test()) {
        if (device != "cpu" && !device.ends_with(":0"))
            continue;
        SCOPED_TRACE(device);
        for (const auto &[bad, message] : {std::pair{Reading{1, -1}, "called ctrl_abort(-42)"},
                                           {{3, 1}, "was sent the key 3"},
                                           {{1, 3}, "more than its fanout of 2"}}) {
            ASSERT_TRUE(open(fragile(), device)) << Ctrl_LastError();
            const float offsets[] = {100, 200, 300};
            const Reading readings[] = {{2, 2}, {0, 1}};
            int seen[3] = {10};
            Ctrl_SetState(stream, repeat, offsets, offsets, 3);
            Ctrl_Push(stream, readings, 2);
            Ctrl_SetState(stream, repeat, seen, seen, 1);
            Ctrl_Push(stream, readings, 1);
            Ctrl_GetState(stream, repeat, seen, seen, 3);
            EXPECT_THAT(seen, ElementsAre(10, 10, 12));

            Ctrl_Push(stream, &bad, 1);
            EXPECT_THAT(pop_all<float>(), ElementsAre(301, 302, 100.5, 311, 312));
            EXPECT_EQ(Ctrl_WaitStream(stream), CTRL_STREAM_FAILED);
            EXPECT_EQ(Ctrl_Push(stream, readings, 1), CTRL_STREAM_FAILED);
            EXPECT_THAT(Ctrl_LastError(),
                        AllOf(HasSubstr("operator 'repeat'"), HasSubstr(message)));
        }
    }
}

TEST_F(Streams, ACloseReportsAFailureThatNothingElseHas) {
    ASSERT_TRUE(open(fragile()));
    const Reading bad{0, -1};
    Ctrl_Push(stream, &bad, 1);
    EXPECT_EQ(Ctrl_CloseStream(std::exchange(stream, nullptr)), CTRL_ERROR_TASK);
}

TEST_F(Streams, ABatchThatIsNotFullIsSentInTimeOrOnRequest) {
    std::int64_t number = 7;
    ASSERT_TRUE(open(passing()));
    Ctrl_Push(stream, &number, 1);
    EXPECT_EQ(Ctrl_Pop(stream, &number, 1), 1);

    pipeline.flush_seconds = -1;
    ASSERT_TRUE(open(passing()));
    Ctrl_Push(stream, &number, 1);
    EXPECT_EQ(Ctrl_PopWithin(stream, &number, 1, 0.03), 0);
    Ctrl_SyncStream(stream);
    EXPECT_EQ(Ctrl_PopWithin(stream, &number, 1, 0), 1);
    const CtrlStreamStats stats = Ctrl_StreamStats(stream);
    EXPECT_EQ(stats.tuples_out, 1);
    EXPECT_GE(stats.latency_50, 0.03);
    EXPECT_EQ(stats.latency_99, stats.latency_max);
}

TEST_F(Streams, ThreadsPushAndPopAtOnceAndEachPusherKeepsItsOrder) {
    constexpr std::int64_t pushers = 4, each = 90'000;
    Operators operators = passing();
    operators[0].replicas = 2;
    pipeline.batch = 1000;
    pipeline.flush_seconds = 1e-4;
    ASSERT_TRUE(open(operators));
    std::vector<std::int64_t> popped[2];
    {
        std::jthread first([&] { popped[0] = pop_all<std::int64_t>(); });
        std::jthread second([&] { popped[1] = pop_all<std::int64_t>(); });
        std::vector<std::jthread> threads;
        threads.reserve(pushers);
        for (int pusher = 0; pusher < pushers; pusher++)
            threads.emplace_back([this, pusher] {
                std::vector<std::int64_t> numbers(each);
                std::iota(numbers.begin(), numbers.end(), pusher * each);
                const int step = std::array{9, 450, 3000, 90'000}[pusher];
                for (int at = 0; at < each; at += step)
                    Ctrl_PushTo(stream, pusher % 2, &numbers[at], step);
            });
        threads.clear();
        Ctrl_EndStream(stream);
    }
    std::vector<int> times(pushers * each);
    for (const auto &numbers : popped) {
        std::vector<std::int64_t> latest(pushers, -1);
        for (const std::int64_t number : numbers) {
            ASSERT_LT(std::exchange(latest.at(number / each), number), number);
            times[number]++;
        }
    }
    EXPECT_EQ(std::ranges::count(times, 1), pushers * each);
}

TEST_F(Streams, AFullStreamHoldsItsPusherBackUntilItIsPoppedOrCancelled) {
    pipeline.batch = 1 << 18;
    ASSERT_TRUE(open(passing()));
    std::vector<std::int64_t> numbers(1 << 20);
    std::int64_t held = 0;
    for (std::int64_t taken = 1; taken > 0 || held < 8 << 20; held += taken) {
        taken = ctrl_stream_push(CTRL_HERE, stream, 0, numbers.data(), 8, numbers.size(), 0.05);
        ASSERT_GE(taken, 0);
        ASSERT_LE(held, 10 << 20);
    }
    EXPECT_EQ(Ctrl_Pop(stream, numbers.data(), numbers.size()), numbers.size());
    EXPECT_EQ(Ctrl_Push(stream, numbers.data(), 1000), 1000);

    std::jthread pusher([&] {
        while (Ctrl_Push(stream, numbers.data(), numbers.size()) != CTRL_STREAM_ENDED)
            continue;
    });
    std::this_thread::sleep_for(20ms);
    Ctrl_CancelStream(stream);
    std::int64_t number = 0;
    EXPECT_EQ(Ctrl_Pop(stream, &number, 1), CTRL_STREAM_ENDED);
}

TEST_F(Streams, AGeneratorRepeatsForItsSeedAndEndsWithItsConsumer) {
    const Operators operators{
        Ctrl_Generator(dice, float, { out = ctrl_uniform() - ctrl_uniform(); }),
        Ctrl_Sink(results, float)};
    const auto draw = [&](std::uint64_t seed, std::int64_t batch) {
        pipeline.seed = seed;
        pipeline.batch = batch;
        return open(operators) ? pop_all<float>() : std::vector<float>{};
    };
    pipeline.tuples = 10'000;
    const std::vector<float> numbers = draw(1, 999);
    ASSERT_EQ(numbers.size(), 10'000);
    EXPECT_EQ(draw(1, 0), numbers);
    EXPECT_NE(draw(2, 999), numbers);
    EXPECT_NEAR(std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0) / 10'000,
                1.0 / 6, 0.01);

    int calls = 0;
    pipeline.tuples = 0;
    pipeline.context = &calls;
    pipeline.consume = [](void *context, const void *, std::int64_t) {
        return ++*static_cast<int *>(context) < 5;
    };
    ASSERT_TRUE(open(operators));
    EXPECT_EQ(Ctrl_WaitStream(stream), CTRL_STREAM_ENDED);
    close();
    EXPECT_EQ(calls, 5);
}

TEST_F(Streams, AGeneratorWithACountMakesThemAllThoughItIsEnded) {
    pipeline.tuples = 3;
    ASSERT_TRUE(open({Ctrl_Generator(counter, int, { out = index; }), Ctrl_Sink(results, int)}));
    Ctrl_EndStream(stream);
    std::array<int, 4> found{};
    EXPECT_EQ(Ctrl_Pop(stream, found.data(), 4), 3);
    EXPECT_THAT(found, ElementsAre(0, 1, 2, 0));
}

TEST_F(Streams, AFilterMustReturnOnEveryPath) {
    EXPECT_THAT(refusal({Ctrl_Source(numbers, int),
                         Ctrl_Filter(large, int,
                                     {
                                         if (in > 6)
                                             return true;
                                     }),
                         Ctrl_Sink(results, int)}),
                HasSubstr("return-type"));
}

TEST_F(Streams, TheStateOfAFailedBatchIsNotGiven) {
    CtrlOperator total = Ctrl_Collector(total, int, { ctrl_abort(1); });
    Ctrl_State(total, PRIVATE, int, sum, 1);
    ASSERT_TRUE(open({Ctrl_Source(numbers, int), total}));
    int value = 5;
    Ctrl_Push(stream, &value, 1);
    EXPECT_EQ(Ctrl_GetState(stream, total, sum, &value, 1), CTRL_ERROR_TASK);
}

TEST_F(Streams, AWindowsSumForgetsTheValuesThatHaveLeftIt) {
    CtrlOperator sums = Ctrl_Window(sums, float, float, Ctrl_Sliding(3, 1, float, in),
                                    { ctrl_emit(ctrl_window_sum()); });
    Ctrl_Key(sums, 0, 1);
    std::mt19937 random(1);
    std::vector<float> values(30'000);
    const float rare[] = {0, 3e30F, -1e-30F, 1e-44F, 7e7F, 3e-9F, INFINITY, NAN};
    for (float &value : values)
        value = random() % 8 ? 1 + random() % 1000 / 999.0F : rare[random() % 8];
    pipeline.batch = 10'000;
    ASSERT_TRUE(open({Ctrl_Source(values, float), sums, Ctrl_Sink(results, float)}))
        << Ctrl_LastError();
    Ctrl_Push(stream, values.data(), values.size());
    Ctrl_EndStream(stream);
    const std::vector<float> found = pop_all<float>();
    ASSERT_EQ(found.size(), values.size());
    for (std::size_t i = 2; i < values.size(); i++)
        ASSERT_THAT(found[i],
                    testing::NanSensitiveFloatEq(double{values[i - 2]} + values[i - 1] + values[i]))
            << i;
}

TEST_F(Streams, AProgramMayExitWhileOneRuns) {
    const auto leave = [&] {
        open({Ctrl_Generator(count, int, { out = index; }), Ctrl_Collector(drop, int, {})});
        ctrl_stream_wait(CTRL_HERE, stream, 0.01);
        std::exit(stream ? 0 : 1);
    };
    EXPECT_EXIT(leave(), testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace ctrl::test
