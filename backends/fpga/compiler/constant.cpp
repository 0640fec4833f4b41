#include "fpga/compiler/constant.hpp"

#include "fpga/compiler/source_text.hpp"
#include "fpga/format/error.hpp"

#include <cstring>

namespace ctrl::fpga {
namespace {

using common::text_at;
using common::Tokens;

class Evaluator {
  public:
    explicit Evaluator(const Tokens &tokens) : tokens_(tokens) {}

    int whole() {
        const std::int64_t value = shifts();
        if (next_ != tokens_.size())
            give_up();
        return static_cast<int>(value);
    }

  private:
    [[noreturn]] void give_up() const {
        refuse("'{}' is not a small integer constant", spelling(tokens_));
    }

    std::int64_t small(std::int64_t value) const {
        if (value > INT32_MAX || value < -INT32_MAX)
            give_up();
        return value;
    }

    bool take(std::initializer_list<std::string_view> symbols) {
        const bool found = common::matches(tokens_, next_, symbols);
        next_ += found ? symbols.size() : 0;
        return found;
    }

    std::int64_t atom() {
        if (take({"-"}))
            return -atom();
        if (take({"("})) {
            const std::int64_t value = shifts();
            if (!take({")"}))
                give_up();
            return value;
        }
        const std::string text(text_at(tokens_, next_++));
        char *end = nullptr;
        const std::int64_t value = std::strtoll(text.c_str(), &end, 0);
        if (end == text.c_str() || end[std::strspn(end, "uUlL")] != '\0')
            give_up();
        return small(value);
    }

    std::int64_t products() {
        for (std::int64_t value = atom();;) {
            if (take({"*"})) {
                value = small(value * atom());
            } else if (const bool divide = take({"/"}); divide || take({"%"})) {
                const std::int64_t by = atom();
                if (by == 0)
                    give_up();
                value = divide ? value / by : value % by;
            } else {
                return value;
            }
        }
    }

    std::int64_t sums() {
        for (std::int64_t value = products();;) {
            if (take({"+"}))
                value = small(value + products());
            else if (take({"-"}))
                value = small(value - products());
            else
                return value;
        }
    }

    std::int64_t shifts() {
        for (std::int64_t value = sums();;) {
            const bool left = take({"<", "<"});
            if (!left && !take({">", ">"}))
                return value;
            const std::int64_t by = sums();
            if (by < 0 || by > 31)
                give_up();
            value = small(left ? value << by : value >> by);
        }
    }

    const Tokens &tokens_;
    std::size_t next_ = 0;
};

} // namespace

int evaluate(const Tokens &tokens) {
    return Evaluator(tokens).whole();
}

} // namespace ctrl::fpga
