// Seeded mutation of a parser's input. CTRL_TEST_SEED is the seed, and CTRL_TEST_COUNT the number
// of mutants of each sample.
#pragma once

#include "support/settings.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace ctrl::test {

class Mutator {
  public:
    explicit Mutator(std::uint64_t usual_count) : count(setting("CTRL_TEST_COUNT", usual_count)) {}

    // Gives `read` mutants of `sample`, and returns how many it takes. Anything but a result or a
    // Refusal with a message fails the test, or stops a sanitizer.
    template <class Refusal, class Read>
    std::uint64_t count_accepted(const std::string &sample, const Read &read) {
        std::uint64_t accepted = 0;
        for (std::uint64_t i = 0; i < count && !testing::Test::HasFailure(); i++) {
            const std::string mutant = mutate(sample);
            try {
                read(mutant);
                accepted++;
            } catch (const Refusal &refusal) {
                EXPECT_STRNE(refusal.what(), "");
            } catch (const std::exception &other) {
                ADD_FAILURE() << other.what();
            }
            EXPECT_FALSE(testing::Test::HasFailure()) << testing::PrintToString(mutant);
        }
        return accepted;
    }

    // The same for a sample that is good. Some mutants must get past the header, and some must not.
    template <class Refusal, class Read>
    void fuzz(const std::string &sample, const Read &read) {
        ASSERT_NO_THROW(read(sample));
        const std::uint64_t accepted = count_accepted<Refusal>(sample, read);
        EXPECT_GT(accepted, count / 200);
        EXPECT_LT(accepted, count - count / 200);
    }

    const std::uint64_t count;

  private:
    std::size_t below(std::size_t bound) { return random_() % bound; }

    std::string mutate(std::string bytes) {
        constexpr std::array<std::uint64_t, 9> edges{
            0, 1, 0x7f, 0xffff, 0x10001, 0x7fffffff, 0xffffffff, ~0ULL, ~0ULL - 39};
        constexpr std::array words{
            "4294967295 ", "9223372036854775807", "-1", "0", "1e99", "nan", "null", "[[[[",
            "\r\n",        "\xef\xbb\xbf"};
        constexpr std::string_view marks = " \t\n\r,;:.#\"'<(){}[]*=\\+-019e";
        const auto word = [&] {
            return below(2) ? words[below(words.size())]
                            : std::string(1, marks[below(marks.size())]);
        };
        for (std::size_t left = 1 + below(1 + below(4)); left > 0 && !bytes.empty(); left--) {
            const std::size_t at = below(bytes.size());
            switch (below(8)) {
            case 0:
                bytes[at] = static_cast<char>(bytes[at] ^ 1 << below(8));
                break;
            case 1: {
                const std::size_t size = 2UL << below(3);
                bytes.replace(at & ~3UL, size,
                              reinterpret_cast<const char *>(&edges[below(edges.size())]), size);
                break;
            }
            case 2:
                bytes.erase(at, below(8) ? 1 + below(16) : std::string::npos);
                break;
            case 3:
            case 4:
                bytes.insert(at, word());
                break;
            case 5:
                bytes.insert(at, bytes.substr(below(bytes.size()), below(40)));
                break;
            default:
                const std::string piece =
                    below(2) ? word() : bytes.substr(below(bytes.size()), below(40));
                bytes.replace(at, piece.size(), piece);
            }
        }
        return bytes;
    }

    std::mt19937_64 random_{setting("CTRL_TEST_SEED", 1)};
};

} // namespace ctrl::test
