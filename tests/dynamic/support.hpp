// What the tests of the run-time API share.
#pragma once

#include "support/devices.hpp"

#include <ctrl/ctrl.h>

#include <gmock/gmock.h>

namespace ctrl::test {

// Errors return while it lives, on this thread alone.
class Returning : public testing::Test {
  protected:
    void SetUp() override { Ctrl_SetThreadErrorMode(CTRL_ERRORS_RETURN); }
    void TearDown() override { Ctrl_SetThreadErrorMode(CTRL_ERRORS_INHERIT); }
};

template <class T>
const CtrlType *type_of() {
    return ctrl_type_of(ctrl_type_class<T>(), sizeof(T));
}

template <class T>
CtrlArray array_of(const std::vector<T> &values, std::vector<int64_t> shape = {},
                   unsigned flags = 0) {
    if (shape.empty())
        shape = {std::ssize(values)};
    return ctrl_array(values.data(), type_of<T>(), std::ssize(shape), shape.data(), flags);
}

inline bool failed(CtrlStatus status) {
    return status != CTRL_OK;
}
inline bool failed(const void *result) {
    return !result;
}

} // namespace ctrl::test

#define EXPECT_DONE(call) EXPECT_FALSE(ctrl::test::failed(call)) << Ctrl_LastError()
#define ASSERT_DONE(call) ASSERT_FALSE(ctrl::test::failed(call)) << Ctrl_LastError()
#define EXPECT_REFUSED(call, text) \
    EXPECT_THAT(ctrl::test::failed(call) ? Ctrl_LastError() : "no error", testing::HasSubstr(text))
