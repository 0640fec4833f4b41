// ctrl-emulator-compiler SOURCE -o OUTPUT [--optional] [-IFOLDER...]
//
// Makes an aocx for Intel's emulator where there is no aoc. It is a program of its own so that
// `ctrl` needs no OpenCL, and outlives a driver's crash.
#include "common/tokens.hpp"
#include "fpga/builder/toolchain.hpp"
#include "fpga/format/error.hpp"
#include "opencl/discovery.hpp"
#include "opencl/program.hpp"

#include <algorithm>
#include <sstream>

namespace {

using namespace ctrl;

std::optional<cl::Device> find_emulator() {
    try {
        for (const opencl::FoundDevice &found : opencl::find_devices(opencl::Wanted::fpga))
            if (found.family == opencl::Family::intel_fpga_emulator)
                return found.device;
    } catch (const backend::Error &) {
        // There is no FPGA of any kind.
    }
    return {};
}

// The emulator crashes on a local array that has one of these, and they mean nothing to it.
std::string without_memory_attributes(const std::string &line) {
    common::Tokens tokens = common::tokenize(line);
    for (std::size_t i = 0; i < tokens.size(); i++) {
        if (!common::matches(tokens, i, {"__attribute__", "(", "("}))
            continue;
        for (const std::size_t end = common::closing(tokens, i + 2); ++i < end;) {
            if (!common::is_one_of(tokens[i].text,
                                   {"numbanks", "bankwidth", "bank_bits", "memory", "singlepump",
                                    "doublepump", "numreadports", "numwriteports", "merge",
                                    "max_replicates", "private_copies", "simple_dual_port"}))
                continue;
            const std::size_t last = tokens[i + 1].text == "(" ? common::closing(tokens, i + 1) : i;
            for (std::size_t j = i; j <= last; j++)
                tokens[j].text.clear();
        }
    }
    return common::join(tokens) + '\n';
}

int compile(std::span<const std::string> arguments) {
    if (arguments.size() < 3 || arguments[1] != "-o")
        fpga::refuse("usage: ctrl-emulator-compiler SOURCE -o OUTPUT [--optional] [-IFOLDER...]");
    std::string options;
    for (const std::string &argument : arguments.subspan(3)) {
        if (argument.find('"') != std::string::npos)
            fpga::refuse("the emulator cannot take a folder whose name has a double quote: {}",
                         argument);
        if (argument.starts_with("-I"))
            options += fmt::format(" -I \"{}\"", argument.substr(2));
    }
    const std::optional<cl::Device> device = find_emulator();
    if (!device) {
        if (std::ranges::count(arguments, "--optional") == 0)
            std::fputs(
                "Intel's FPGA emulator is not among the OpenCL platforms. Install it and name "
                "it in OCL_ICD_VENDORS, or put aoc on the PATH.\n",
                stderr);
        return fpga::no_emulator_status;
    }
    const opencl::Context context(*device);
    std::string source;
    std::istringstream lines(fpga::read_file(arguments[0]));
    for (std::string line; std::getline(lines, line);)
        source += without_memory_attributes(line);
    fpga::write_file(arguments[2], {opencl::binary_of(opencl::compile(context, source, options))});
    return EXIT_SUCCESS;
}

} // namespace

int main(int argc, char **argv) {
    try {
        return compile(std::vector<std::string>(argv + 1, argv + argc));
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
