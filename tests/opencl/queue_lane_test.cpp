// Rules of OpenCL that the drivers at hand do not enforce. Two functions stand between the lane and
// the real driver.
#include "opencl/discovery.hpp"
#include "opencl/queue_lane.hpp"

#include <gmock/gmock.h>

#include <dlfcn.h>

namespace {

bool fills_fail = false;
int waits = 0;

} // namespace

#define REAL(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    waits++;
    return REAL(clWaitForEvents)(count, events);
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t size, void *value, size_t *used) {
    cl_command_type type = 0;
    REAL(clGetEventInfo)(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
    const cl_int code = REAL(clGetEventInfo)(event, name, size, value, used);
    if (fills_fail && name == CL_EVENT_COMMAND_EXECUTION_STATUS && type == CL_COMMAND_FILL_BUFFER)
        *static_cast<cl_int *>(value) = CL_OUT_OF_RESOURCES;
    return code;
}

namespace ctrl::opencl {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Queues : public testing::Test {
  protected:
    void SetUp() override {
        try {
            context.emplace(find_devices(Wanted::general)[0].device);
        } catch (const backend::Error &error) {
            GTEST_SKIP() << error.what();
        }
    }
    void TearDown() override { fills_fail = false; }

    // Zeroes a word of the device's, and reads it back behind the same fence.
    int zero_and_read() {
        struct Lane final : QueueLane {
            using QueueLane::QueueLane;
            void launch(backend::Kernel &, const backend::Launch &) override {}
        } lane(*context);
        int word = 1;
        Buffer buffer(context->make_buffer(sizeof word));
        const backend::Rect rect{sizeof word, 1, {0, sizeof word}, {0, sizeof word}};
        lane.zero(buffer, rect);
        lane.download(reinterpret_cast<std::byte *>(&word), buffer, rect);
        lane.fence();
        lane.queue().finish();
        while (!lane.poll()) {
        }
        return word;
    }

    std::optional<Context> context;
};

TEST_F(Queues, AFencePassesAtASynchronizationPoint) {
    waits = 0;
    EXPECT_EQ(zero_and_read(), 0);
    EXPECT_EQ(waits, 1);
}

TEST_F(Queues, AFailureIsSeenThoughALaterCommandSucceeds) {
    fills_fail = true;
    EXPECT_THAT([&] { zero_and_read(); },
                ThrowsMessage<backend::Error>(HasSubstr("CL_OUT_OF_RESOURCES")));
}

// The core makes room only if it is told that memory is what lacks.
TEST_F(Queues, AWaitGivesTheCommandsOwnFailure) {
    cl::UserEvent command(context->get());
    command.setStatus(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    EXPECT_THAT([&] { wait_for(command, "allocate memory"); },
                testing::Throws<backend::Error>(
                    testing::Property(&backend::Error::status, CTRL_ERROR_NO_MEMORY)));
}

} // namespace
} // namespace ctrl::opencl
