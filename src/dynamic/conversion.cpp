// A conversion goes run by run through the widest type of the source's class, which needs a loop
// for each type on either side instead of one for each pair.
#include "dynamic/array.hpp"
#include "runtime/runtime.hpp"

#include <bit>
#include <cmath>
#include <limits>

namespace ctrl::dynamic {
namespace {

constexpr std::int64_t run_length = 256;
// Where the two sides differ in order, a part is a block that is first turned round in a buffer, so
// that both are used a cache line at a time. Its rows are padded to fall in different cache sets.
constexpr std::int64_t block_rows = 64, block_columns = 128;
constexpr std::int64_t block_pitch = (block_columns + 8) * sizeof(double);
constexpr std::int64_t vector_bytes = 16;
constexpr std::int64_t shortest_run = 16;
constexpr std::int64_t part_elements = 1 << 16;

// Returns visit(T{}) for an arithmetic type.
template <class Visit>
auto with_type(const CtrlType &type, Visit &&visit) {
    const auto by_size = [&](auto a, auto b, auto c, auto d) {
        return type.size == 1   ? visit(a)
               : type.size == 2 ? visit(b)
               : type.size == 4 ? visit(c)
                                : visit(d);
    };
    if (type.type_class == CTRL_CLASS_BOOL)
        return visit(bool{});
    if (type.type_class == CTRL_CLASS_REAL)
        return type.size == sizeof(float) ? visit(float{}) : visit(double{});
    return type.type_class == CTRL_CLASS_SIGNED
               ? by_size(int8_t{}, int16_t{}, int32_t{}, int64_t{})
               : by_size(uint8_t{}, uint16_t{}, uint32_t{}, uint64_t{});
}

template <class T>
T load(const std::byte *at) {
    std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T> value;
    std::memcpy(&value, at, sizeof value);
    return static_cast<T>(value);
}

// Whether a floating-point value has an integer part that the integer type holds.
template <class Integer, class Real>
bool in_range_of(Real value) {
    using Limits = std::numeric_limits<Integer>;
    constexpr Real past = static_cast<Real>(Integer{1} << (Limits::digits - 1)) * 2;
    return (value >= static_cast<Real>(Limits::min())) & (value < past);
}

// These have no branch, so that the loops around them are vectorised.
template <class To, class Wide>
bool narrow(Wide value, To &result) {
    if constexpr (std::is_floating_point_v<To>) {
        result = static_cast<To>(value);
        if constexpr (std::is_floating_point_v<Wide>) {
            const bool is_infinite = std::abs(static_cast<Wide>(result)) == HUGE_VAL;
            const bool was_infinite = std::abs(value) == HUGE_VAL;
            return !is_infinite | was_infinite;
        } else {
            return in_range_of<Wide>(result) && static_cast<Wide>(result) == value;
        }
    } else if constexpr (std::is_floating_point_v<Wide> || std::is_same_v<To, bool>) {
        if constexpr (std::is_same_v<To, bool>)
            result = value != 0;
        else
            result = static_cast<To>(in_range_of<To>(value) ? value : 1);
        return static_cast<Wide>(result) == value;
    } else {
        result = static_cast<To>(value);
        return std::in_range<To>(value);
    }
}

// Elements a fixed number of bytes apart.
struct Run {
    std::byte *data;
    std::int64_t step;
};

// Whether each(address, index) is true of any element; it is called for all. The answers are
// gathered in 64 bits, the width of the values, which spares the vectors a packing.
template <class Each>
[[gnu::always_inline]] inline bool any_of(Run run, std::int64_t count, const Each each) {
    std::uint64_t any = 0;
    for (std::int64_t i = 0; i < count; i++)
        any |= each(run.data + i * run.step, i) ? ~std::uint64_t{0} : 0;
    return any != 0;
}

#ifdef __x86_64__
template <class T, class Each>
[[gnu::target("avx2")]] bool any_adjacent(std::byte *data, std::int64_t count, const Each each) {
    return any_of({data, sizeof(T)}, count, each);
}
bool has_vectors() {
    return __builtin_cpu_supports("avx2");
}
#else
template <class T, class Each>
bool any_adjacent(std::byte *data, std::int64_t count, const Each each) {
    return any_of({data, sizeof(T)}, count, each);
}
bool has_vectors() {
    return true;
}
#endif

// The same, in a vectorised loop if the elements are adjacent. `each` must capture by value, or
// the compiler would take every store for a change to what it holds.
template <class T, class Each>
bool along(Run run, std::int64_t count, const Each each) {
    return run.step == sizeof(T) && has_vectors() ? any_adjacent<T>(run.data, count, each)
                                                  : any_of(run, count, each);
}

template <class Wide>
bool contains(Wide *values, std::int64_t count, Wide wanted) {
    return along<Wide>({reinterpret_cast<std::byte *>(values), sizeof(Wide)}, count,
                       [=](const std::byte *at, std::int64_t) { return load<Wide>(at) == wanted; });
}

// The lanes of two vectors in turn, from `first` on.
template <std::size_t first, class Vector, std::size_t... lane>
Vector dealt(Vector a, Vector b, std::index_sequence<lane...>) {
    return Vector{(lane % 2 ? b : a)[first + lane / 2]...};
}

// Turns as many columns as a vector has lanes into the block, a square at a time. Dealing a
// square's two halves together, once for each bit of its side, transposes it.
template <class T>
void turn_band(std::byte *block, Run columns, std::int64_t rows) {
    using Vector [[gnu::vector_size(vector_bytes)]] = T;
    constexpr std::int64_t side = vector_bytes / sizeof(T), half = side / 2;
    constexpr std::make_index_sequence<side> lanes;
    for (std::int64_t row = 0; row < rows; row += side) {
        Vector square[side], before[side];
        for (std::int64_t i = 0; i < side; i++)
            std::memcpy(&square[i], columns.data + i * columns.step + row * sizeof(T),
                        vector_bytes);
        for (int bit = 1; bit < side; bit *= 2) {
            for (std::int64_t i = 0; i < side; i++)
                before[i] = square[i];
            for (std::int64_t i = 0; i < half; i++) {
                square[2 * i] = dealt<0>(before[i], before[half + i], lanes);
                square[2 * i + 1] = dealt<half>(before[i], before[half + i], lanes);
            }
        }
        for (std::int64_t i = 0; i < side; i++)
            std::memcpy(block + (row + i) * block_pitch, &square[i], vector_bytes);
    }
}

class Conversion {
  public:
    Conversion(const CtrlArray &to, const CtrlArray &from)
        : to_(to), from_(from), from_has_na_(has_integer_na(from)), to_has_na_(has_integer_na(to)),
          verbatim_(same_type(*to.type, *from.type) && from_has_na_ == to_has_na_) {
        pair_axes();
    }

    void run() const {
        const std::int64_t parts = planes() * bands() * strips();
        const std::int64_t chunks =
            std::min({parts, element_count(to_) / part_elements, std::int64_t{1024}});
        const auto run_parts = [&](std::int64_t first, std::int64_t end) {
            for (std::int64_t part = first; part < end; part++)
                run_part(part);
        };
        if (chunks < 4 || !Runtime::usable_here())
            return run_parts(0, parts);
        try {
            Runtime::get().workers.spread(chunks, [&](std::size_t chunk) {
                run_parts(parts * chunk / chunks, parts * (chunk + 1) / chunks);
            });
        } catch (const Error &) {
            run_parts(0, parts); // so that the same element is named every time
        }
    }

  private:
    struct Axis {
        std::int64_t count = 1, to = 0, from = 0;
        std::int64_t rank_step = 0; // in the row-major order of the elements
    };

    template <class Wide>
    static Wide missing_in(const CtrlArray &array) {
        return static_cast<Wide>(array.type->size == sizeof(std::int32_t) ? INT32_MIN : INT64_MIN);
    }

    // Innermost first. Then the target's fastest axis is brought first, and the source's second.
    void pair_axes() {
        int to = to_.rank - 1, from = from_.rank - 1, used = 0;
        for (std::int64_t done = 1, to_done = 1, from_done = 1;;) {
            for (; to >= 0 && to_.shape[to] == to_done; to--)
                to_done = 1;
            for (; from >= 0 && from_.shape[from] == from_done; from--)
                from_done = 1;
            if (to < 0 || from < 0)
                break;
            const Axis axis{std::min(to_.shape[to] / to_done, from_.shape[from] / from_done),
                            to_.stride[to] * to_done, from_.stride[from] * from_done, done};
            if (Axis &inner = axes_[std::max(used - 1, 0)]; used > 0 &&
                                                            axis.to == inner.to * inner.count &&
                                                            axis.from == inner.from * inner.count)
                inner.count *= axis.count;
            else
                axes_[used++] = axis;
            done *= axis.count;
            to_done *= axis.count;
            from_done *= axis.count;
        }
        const auto bring = [&](int place, std::int64_t Axis::*side) {
            for (int i = place + 1; i < used; i++)
                if (std::abs(axes_[i].*side) < std::abs(axes_[place].*side))
                    std::swap(axes_[i], axes_[place]);
        };
        bring(0, &Axis::to);
        bring(1, &Axis::from);
        if (axes_[0].count < shortest_run && axes_[1].count > axes_[0].count) {
            std::swap(axes_[0], axes_[1]);
            strip_ = run_length;
            band_ = shortest_run;
        } else if (axes_[1].count >= shortest_run &&
                   std::abs(axes_[1].from) < std::abs(axes_[0].from) &&
                   from_.type->size <= sizeof(double)) {
            turns_ = true;
            strip_ = block_columns;
            band_ = block_rows;
        } else {
            if (used > 1 && std::abs(axes_[1].from) < std::abs(axes_[0].from))
                strip_ = 4 * run_length;
            band_ = std::max<std::int64_t>(1, part_elements / std::min(strip_, axes_[0].count));
        }
    }

    [[nodiscard]] std::int64_t strips() const { return (axes_[0].count - 1) / strip_ + 1; }
    [[nodiscard]] std::int64_t bands() const { return (axes_[1].count - 1) / band_ + 1; }
    [[nodiscard]] std::int64_t planes() const { return axes_[2].count * axes_[3].count; }

    void run_part(std::int64_t part) const {
        const std::int64_t column = part % strips() * strip_;
        const std::int64_t row = part / strips() % bands() * band_;
        const std::int64_t plane = part / strips() / bands();
        const std::int64_t count = std::min(strip_, axes_[0].count - column);
        const std::int64_t rows = std::min(band_, axes_[1].count - row);
        const auto corner = [&](std::int64_t Axis::*side) {
            return column * axes_[0].*side + row * axes_[1].*side +
                   plane % axes_[2].count * axes_[2].*side +
                   plane / axes_[2].count * axes_[3].*side;
        };
        Run to{static_cast<std::byte *>(to_.data) + corner(&Axis::to), axes_[0].to};
        Run from{static_cast<std::byte *>(from_.data) + corner(&Axis::from), axes_[0].from};
        std::int64_t pitch = axes_[1].from, rank = corner(&Axis::rank_step);
        std::array<std::byte, block_rows * block_pitch> block;
        if (turns_) {
            turn(block.data(), from, pitch, count, rows);
            from = {block.data(), static_cast<std::int64_t>(from_.type->size)};
            pitch = block_pitch;
        }
        for (std::int64_t r = 0; r < rows;
             r++, to.data += axes_[1].to, from.data += pitch, rank += axes_[1].rank_step) {
            if (verbatim_)
                copy(to, from, count);
            else if (from_.type->type_class == CTRL_CLASS_UNSIGNED && from_.type->size == 8)
                through<std::uint64_t>(to, from, count, rank);
            else if (from_.type->type_class == CTRL_CLASS_SIGNED && from_.type->size == 8)
                through<std::int64_t>(to, from, count, rank);
            else
                through<double>(to, from, count, rank);
        }
    }

    // Fills the block, whose columns lie along `from`, and whose rows are `pitch` apart there.
    void turn(std::byte *block, Run from, std::int64_t pitch, std::int64_t columns,
              std::int64_t rows) const {
        const auto size = static_cast<std::int64_t>(from_.type->size);
        const auto turn_squares = pitch != size ? nullptr
                                  : size == 1   ? turn_band<std::uint8_t>
                                  : size == 2   ? turn_band<std::uint16_t>
                                  : size == 4   ? turn_band<std::uint32_t>
                                  : size == 8   ? turn_band<std::uint64_t>
                                                : nullptr;
        const std::int64_t side = turn_squares ? vector_bytes / size : 1;
        for (std::int64_t first = 0; first < columns; first += side) {
            const std::int64_t end = std::min(first + side, columns);
            const std::int64_t ahead = std::max<std::int64_t>(side, 4);
            for (std::int64_t i = first + ahead; i < std::min(end + ahead, columns); i++)
                for (std::int64_t at = 0; at < rows; at += 64 / size)
                    __builtin_prefetch(from.data + i * from.step + at * pitch);
            const std::int64_t done = turn_squares && end - first == side ? rows / side * side : 0;
            if (done > 0)
                turn_squares(block + first * size, {from.data + first * from.step, from.step},
                             done);
            for (std::int64_t i = first; done < rows && i < end; i++)
                copy({block + done * block_pitch + i * size, block_pitch},
                     {from.data + i * from.step + done * pitch, pitch}, rows - done);
        }
    }

    void copy(Run to, Run from, std::int64_t count) const {
        const auto size = static_cast<std::int64_t>(from_.type->size);
        const auto each = [&](auto bytes) {
            for (std::int64_t i = 0; i < count; i++)
                std::memcpy(to.data + i * to.step, from.data + i * from.step, bytes);
        };
        if (to.step == size && from.step == size)
            std::memcpy(to.data, from.data, count * size);
        else if (size == 1)
            each(std::integral_constant<std::size_t, 1>());
        else if (size == 4)
            each(std::integral_constant<std::size_t, 4>());
        else if (size == 8)
            each(std::integral_constant<std::size_t, 8>());
        else
            each(size);
    }

    template <class Wide>
    void through(Run to, Run from, std::int64_t count, std::int64_t rank) const {
        std::array<Wide, run_length> values;
        for (std::int64_t at = 0; at < count; at += run_length) {
            const std::int64_t length = std::min(run_length, count - at);
            const Run part{to.data + at * to.step, to.step};
            widen(values.data(), {from.data + at * from.step, from.step}, length);
            if (place(part, values.data(), length))
                continue;
            for (std::int64_t i = 0; i < length; i++)
                if (!place(part, &values[i], 1))
                    refuse(rank + (at + i) * axes_[0].rank_step, text_of(values[i]));
        }
    }

    template <class Wide>
    void widen(Wide *values, Run from, std::int64_t count) const {
        const auto read = [&]<class From>(From) {
            return along<From>(from, count, [values](const std::byte *at, std::int64_t i) {
                values[i] = static_cast<Wide>(load<From>(at));
                return false;
            });
        };
        if constexpr (std::is_floating_point_v<Wide>)
            with_type(*from_.type, read);
        else
            read(Wide{});
    }

    // Stores the values, of which some may be NA. False if one is lost.
    template <class Wide>
    bool place(Run to, Wide *values, std::int64_t count) const {
        if (!from_has_na_ || !contains(values, count, missing_in<Wide>(from_)))
            return store(to, values, count);
        double nan = std::numeric_limits<double>::quiet_NaN();
        for (std::int64_t i = 0; i < count; i++, to.data += to.step)
            if (!(values[i] == missing_in<Wide>(from_) ? store(to, &nan, 1)
                                                       : store(to, &values[i], 1)))
                return false;
        return true;
    }

    // R's NA among doubles is a NaN whose low word is 1954.
    template <class Wide>
    [[nodiscard]] std::string text_of(Wide value) const {
        const bool nan = std::isnan(value);
        if (from_has_na_
                ? value == missing_in<Wide>(from_)
                : nan && from_.flags & CTRL_ARRAY_HAS_NA &&
                      static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(value)) == 1954)
            return "NA";
        return nan                 ? "NaN"
               : std::isinf(value) ? value > 0 ? "Inf" : "-Inf"
                                   : fmt::format("{}", value);
    }

    template <class Wide>
    [[gnu::noinline]] bool store(Run to, Wide *values, std::int64_t count) const {
        return with_type(*to_.type, [&]<class To>(To) {
            if constexpr (std::is_integral_v<To> && std::is_signed_v<Wide>)
                if (to_has_na_ && contains(values, count, missing_in<Wide>(to_)))
                    return false;
            // A double may be rounded, but not an integer that it stands in for.
            if constexpr (std::is_same_v<To, float> && std::is_same_v<Wide, double>)
                if (from_.type->type_class != CTRL_CLASS_REAL)
                    return !along<To>(to, count, [values](std::byte *at, std::int64_t i) {
                        const double value = values[i];
                        const auto result = static_cast<float>(value);
                        std::memcpy(at, &result, sizeof result);
                        return std::abs(result - value) > 0; // which NA's NaN is not
                    });
            return !along<To>(to, count, [values](std::byte *at, std::int64_t i) {
                To result;
                const bool kept = narrow(values[i], result);
                std::memcpy(at, &result, sizeof result);
                return !kept;
            });
        });
    }

    // The element is named as the caller sees it, which may be in the target.
    [[noreturn]] void refuse(std::int64_t rank, const std::string &value) const {
        const CtrlArray &seen = to_.flags & CTRL_ARRAY_ONE_BASED ? to_ : from_;
        std::string indices;
        for (int d = seen.rank - 1; d >= 0; rank /= seen.shape[d--])
            indices =
                fmt::format("{}{}{}", d > 0 ? ", " : "",
                            rank % seen.shape[d] + (seen.flags & CTRL_ARRAY_ONE_BASED), indices);
        raise(CTRL_ERROR_INVALID, "{} is {}, which {} cannot hold{}",
              element_count(seen) == 1 ? "it" : "element [" + indices + "]", value, to_.type->name,
              to_has_na_ && value == std::to_string(missing_in<std::int64_t>(to_))
                  ? ", since it would read as NA"
                  : "");
    }

    const CtrlArray &to_, &from_;
    const bool from_has_na_, to_has_na_, verbatim_;
    std::array<Axis, CTRL_MAX_RANK> axes_;
    std::int64_t strip_ = part_elements, band_ = 1; // the extents of a part
    bool turns_ = false;
};

bool is_arithmetic(const CtrlType &type) {
    return ctrl_type_of(type.type_class, type.size) != nullptr;
}

} // namespace

void convert(const CtrlArray &to, const CtrlArray &from) {
    check(from);
    check(to);
    check_shapes(to, from);
    if (!same_type(*to.type, *from.type) && !(is_arithmetic(*to.type) && is_arithmetic(*from.type)))
        raise(CTRL_ERROR_INVALID, "{}, of {} bytes, cannot be converted to {}, of {}",
              from.type->name, from.type->size, to.type->name, to.type->size);
    prefer_huge_pages(to);
    if (element_count(to) > 0)
        Conversion(to, from).run();
}

} // namespace ctrl::dynamic
