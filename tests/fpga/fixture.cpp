#include "fpga/fixture.hpp"

#include <sstream>

namespace ctrl::test {

void OnFpga::SetUp() {
    setenv("CTRL_FPGA_LOG", "1", 1);
    static const char *const runtime = choose_runtime();
    Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
    ctrl = Ctrl_Open("fpga:0", GetParam());
    known_error_ = Ctrl_LastError();
    if (!ctrl)
        GTEST_SKIP() << "\nSkipped for lack of an FPGA runtime: " << runtime;
    ASSERT_TRUE(Ctrl_Device(ctrl).emulator);
    testing::internal::CaptureStderr();
}

void OnFpga::TearDown() {
    if (IsSkipped() && !ctrl)
        return;
    if (ctrl) {
        EXPECT_EQ(Ctrl_Destroy(ctrl), CTRL_OK);
    }
    testing::internal::GetCapturedStderr();
    EXPECT_EQ(Ctrl_LastError(), known_error_) << "a call failed unexpectedly";
    EXPECT_THAT(take_broken_rules(), testing::IsEmpty());
    for (const HitTile_int &tile : tiles_)
        hit_tileFree(tile);
}

HitTile_int OnFpga::make(HitShape shape, std::optional<int> first) {
    const HitTile_int tile = tiles_.emplace_back(Ctrl_Alloc(ctrl, int, shape));
    for (int i = 0; first && i <= tile.view.last; i++)
        hit(tile, i) = *first + i;
    return tile;
}

Ints OnFpga::values(const HitTile_int &tile) {
    Ints result;
    for (int i = 0; i <= tile.view.last; i++)
        result.push_back(hitGet(tile, i));
    return result;
}

Ints OnFpga::sequence(int count, int first, int step) {
    Ints result;
    for (int i = 0; i < count; i++)
        result.push_back(first + i * step);
    return result;
}

std::vector<std::string> OnFpga::log(const std::string &verb) {
    Ctrl_GlobalSync(ctrl);
    std::istringstream text(testing::internal::GetCapturedStderr());
    testing::internal::CaptureStderr();
    const std::string start = "ctrl-fpga: " + verb + ' ';
    std::vector<std::string> lines;
    for (std::string line; std::getline(text, line);)
        if (line.starts_with(start))
            lines.push_back(line.substr(start.size()));
    return lines;
}

std::string OnFpga::failure(CtrlStatus status) {
    if (status == CTRL_OK && Ctrl_GlobalSync(ctrl) == CTRL_OK)
        return {};
    return known_error_ = Ctrl_LastError();
}

} // namespace ctrl::test
