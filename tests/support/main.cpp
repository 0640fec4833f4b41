#include <gmock/gmock.h>

int main(int argc, char **argv) {
    // libctrl has threads, so a death test must start its process afresh.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
}
