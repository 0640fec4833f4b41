// ctrl-soak: far more of the random programs than the suites have time for.
#include "soak/soak.hpp"

#include <getopt.h>

#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <thread>

namespace ctrl::test {
namespace {

constexpr const char *usage = R"(Usage: ctrl-soak [OPTION...]

Checks random programs against a serial run, then requests from many threads against the same and
for flat memory. The first wrong result, error, crash, hang or growth ends it with a non-zero status.

  --programs N    how many programs (1000000)
  --requests N    how many launches and host tasks; their transfers come on top (100000000)
  --threads N     the threads that issue those (8)
  --growth MIB    how much more memory the second half of those may need than the first (32)
  --jobs N        processes that run programs at once (one for each core)
  --seed N        the first seed (1)
  --devices LIST  as in cpu,mock:0 (CTRL_TEST_DEVICES, or else all, with the mocks)
  --kind NAME     run only programs of this kind, in this process
)";

std::uint64_t number(const char *name, std::string_view text, std::uint64_t least = 0) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end() || value < least)
        throw std::runtime_error(std::string("--") + name + " is '" + std::string(text) +
                                 "': give a whole number from " + std::to_string(least));
    return value;
}

Soak parse(int argc, char **argv) {
    constexpr std::array<option, 10> options{{{"programs", required_argument, nullptr, 'p'},
                                              {"requests", required_argument, nullptr, 'r'},
                                              {"threads", required_argument, nullptr, 't'},
                                              {"growth", required_argument, nullptr, 'g'},
                                              {"jobs", required_argument, nullptr, 'j'},
                                              {"seed", required_argument, nullptr, 's'},
                                              {"devices", required_argument, nullptr, 'd'},
                                              {"kind", required_argument, nullptr, 'k'},
                                              {"help", no_argument, nullptr, 'h'},
                                              {}}};
    Soak soak;
    soak.jobs = std::thread::hardware_concurrency();
    for (int letter, at = 0; (letter = getopt_long(argc, argv, "", options.data(), &at)) != -1;) {
        const char *name = options.at(at).name;
        switch (letter) {
        case 'p':
            soak.programs = number(name, optarg);
            break;
        case 'r':
            soak.requests = number(name, optarg);
            break;
        case 't':
            soak.threads = number(name, optarg, 1);
            break;
        case 'g':
            soak.growth = number(name, optarg);
            break;
        case 'j':
            soak.jobs = number(name, optarg, 1);
            break;
        case 's':
            soak.seed = number(name, optarg);
            break;
        case 'd':
            setenv("CTRL_TEST_DEVICES", optarg, 1);
            break;
        case 'k':
            soak.kind = optarg;
            break;
        default:
            std::fputs(usage, letter == 'h' ? stdout : stderr);
            std::exit(letter == 'h' ? 0 : 2);
        }
    }
    if (optind < argc)
        throw std::runtime_error(std::string("'") + argv[optind] + "' is no option: see --help");
    return soak;
}

} // namespace
} // namespace ctrl::test

int main(int argc, char **argv) {
    using namespace ctrl::test;
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    try {
        const Soak soak = parse(argc, argv);
        if (soak.programs > 0)
            soak_programs(soak);
        if (soak.requests > 0 && soak.kind.empty())
            soak_requests(soak);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "ctrl-soak: %s\n", error.what());
        return 1;
    }
}
