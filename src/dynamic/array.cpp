// A conversion goes run by run through the widest type of the source's class, which needs a loop
// for each type on either side instead of one for each pair.
#include "dynamic/array.hpp"

#include "runtime/runtime.hpp"

#include <sys/mman.h>

#include <bit>
#include <cmath>
#include <limits>

namespace ctrl::dynamic {
namespace {

struct NamedType {
    CtrlType type;
    std::string_view names; // each between two commas
};

constexpr std::array<NamedType, 11> types{{
    {CTRL_DESCRIBE_TYPE("float", float), ",float,float32,single,"},
    {CTRL_DESCRIBE_TYPE("double", double), ",double,float64,numeric,"},
    {CTRL_DESCRIBE_TYPE("bool", bool), ",bool,_Bool,logical,"},
    {CTRL_DESCRIBE_TYPE("int8_t", int8_t), ",int8_t,int8,char,signed char,"},
    {CTRL_DESCRIBE_TYPE("int16_t", int16_t), ",int16_t,int16,short,short int,signed short,"},
    {CTRL_DESCRIBE_TYPE("int32_t", int32_t), ",int32_t,int32,int,signed,signed int,integer,"},
    {CTRL_DESCRIBE_TYPE("int64_t", int64_t),
     ",int64_t,int64,long,long int,signed long,long long,long long int,ptrdiff_t,"},
    {CTRL_DESCRIBE_TYPE("uint8_t", uint8_t), ",uint8_t,uint8,uchar,unsigned char,raw,"},
    {CTRL_DESCRIBE_TYPE("uint16_t", uint16_t),
     ",uint16_t,uint16,ushort,unsigned short,unsigned short int,"},
    {CTRL_DESCRIBE_TYPE("uint32_t", uint32_t), ",uint32_t,uint32,uint,unsigned,unsigned int,"},
    {CTRL_DESCRIBE_TYPE("uint64_t", uint64_t),
     ",uint64_t,uint64,ulong,unsigned long,unsigned long int,unsigned long long,size_t,"},
}};

constexpr std::int64_t run_length = 256;
// Where the two sides differ in order, a part is a block that is first turned round in a buffer, so
// that both are used a cache line at a time. Its rows are padded to fall in different cache sets.
constexpr std::int64_t block_rows = 64, block_columns = 128;
constexpr std::int64_t block_pitch = (block_columns + 8) * sizeof(double);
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
        if constexpr (std::is_floating_point_v<Wide>)
            return std::isinf(result) == std::isinf(value);
        else
            return in_range_of<Wide>(result) && static_cast<Wide>(result) == value;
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

// Calls each(address, index), in a loop of its own if the elements are adjacent.
template <class T, class Each>
[[gnu::always_inline]] inline void along(Run run, std::int64_t count, Each &&each) {
    if (run.step == sizeof(T))
        for (std::int64_t i = 0; i < count; i++)
            each(run.data + i * sizeof(T), i);
    else
        for (std::int64_t i = 0; i < count; i++)
            each(run.data + i * run.step, i);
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
            const auto size = static_cast<std::int64_t>(from_.type->size);
            for (std::int64_t i = 0; i < count; i++) {
                constexpr int ahead = 4;
                for (std::int64_t at = 0; i + ahead < count && at < rows; at += 8)
                    __builtin_prefetch(from.data + (i + ahead) * from.step + at * pitch);
                copy({&block[i * size], block_pitch}, {from.data + i * from.step, pitch}, rows);
            }
            from = {block.data(), size};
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
    void widen(Wide *__restrict values, Run from, std::int64_t count) const {
        const auto read = [&]<class From>(From) {
            along<From>(from, count, [&](const std::byte *at, std::int64_t i) {
                values[i] = static_cast<Wide>(load<From>(at));
            });
            return true;
        };
        if constexpr (std::is_floating_point_v<Wide>)
            with_type(*from_.type, read);
        else
            read(Wide{});
    }

    // Stores the values, of which some may be NA. False if one is lost.
    template <class Wide>
    bool place(Run to, const Wide *values, std::int64_t count) const {
        if (!from_has_na_ || std::count(values, values + count, missing_in<Wide>(from_)) == 0)
            return store(to, values, count);
        const double nan = std::numeric_limits<double>::quiet_NaN();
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
    [[gnu::noinline]] bool store(Run to, const Wide *__restrict values, std::int64_t count) const {
        // A double may be rounded, but not an integer that it stands in for.
        const bool exact = from_.type->type_class != CTRL_CLASS_REAL;
        return with_type(*to_.type, [&]<class To>(To) {
            unsigned lost = 0;
            along<To>(to, count, [&](std::byte *at, std::int64_t i) {
                To result;
                lost |= narrow(values[i], result) ? 0 : 1;
                std::memcpy(at, &result, sizeof result);
            });
            if constexpr (std::is_same_v<To, float> && std::is_same_v<Wide, double>)
                for (std::int64_t i = 0; exact && i < count; i++)
                    lost |= std::islessgreater(static_cast<float>(values[i]), values[i]) ? 1 : 0;
            if constexpr (std::is_integral_v<To> && std::is_signed_v<Wide>)
                if (to_has_na_ && std::count(values, values + count, missing_in<Wide>(to_)) > 0)
                    return false;
            return lost == 0;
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

// Without the extents of 1, and padded with them.
std::array<std::int64_t, CTRL_MAX_RANK> squeezed(const CtrlArray &array) {
    std::array<std::int64_t, CTRL_MAX_RANK> extents{1, 1, 1, 1};
    std::remove_copy(array.shape, array.shape + array.rank, extents.begin(), 1);
    return extents;
}

bool is_arithmetic(const CtrlType &type) {
    return ctrl_type_of(type.type_class, type.size) != nullptr;
}

} // namespace

const CtrlType *type_named(std::string_view name) {
    const std::string key = fmt::format(",{},", name);
    for (const auto &[type, names] : types)
        if (names.find(key) != std::string_view::npos && name.find(',') == std::string_view::npos)
            return &type;
    return nullptr;
}

void check(const CtrlArray &array) {
    if (!array.type)
        raise(CTRL_ERROR_INVALID, "its element type is unknown: give integers, floats or booleans");
    if (array.rank < 0 || array.rank > CTRL_MAX_RANK)
        raise(CTRL_ERROR_INVALID, "it has {} dimensions, and the limit is {}", array.rank,
              CTRL_MAX_RANK);
    std::int64_t count = 1;
    for (const std::int64_t extent : std::span(array.shape, array.rank))
        if (extent < 0 || __builtin_mul_overflow(count, extent, &count) || count >> 52)
            raise(CTRL_ERROR_INVALID, "no array can have the shape {}", shape_text(array));
    if (!array.data && count > 0)
        raise(CTRL_ERROR_INVALID, "its data is NULL");
}

std::int64_t element_count(const CtrlArray &array) {
    std::int64_t count = 1;
    for (const std::int64_t extent : std::span(array.shape, array.rank))
        count *= extent;
    return count;
}

void prefer_huge_pages(const CtrlArray &array) {
    constexpr std::uintptr_t huge_page = 2 << 20;
    const std::uintptr_t bytes = element_count(array) * array.type->size;
    if (bytes < 2 * huge_page)
        return;
    std::uintptr_t reach = array.type->size;
    for (int d = 0; d < array.rank; d++)
        reach += (array.shape[d] - 1) * array.stride[d];
    const auto begin = reinterpret_cast<std::uintptr_t>(array.data);
    const std::uintptr_t first = begin + -begin % huge_page;
    if (reach == bytes)
        madvise(reinterpret_cast<void *>(first), (begin + bytes - first) / huge_page * huge_page,
                MADV_HUGEPAGE);
}

std::string shape_text(const CtrlArray &array) {
    std::string text;
    for (const std::int64_t extent : std::span(array.shape, array.rank))
        text += fmt::format("{}{}", text.empty() ? "" : " x ", extent);
    return text.empty() ? "1" : text;
}

void check_shapes(const CtrlArray &to, const CtrlArray &from) {
    const auto a = squeezed(to), b = squeezed(from);
    if (element_count(to) != element_count(from) || (a != b && a[1] != 1 && b[1] != 1))
        raise(CTRL_ERROR_INVALID, "it has {} element{}, and must have {}", shape_text(from),
              element_count(from) == 1 ? "" : "s", shape_text(to));
}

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

using namespace ctrl::dynamic;

const CtrlType *ctrl_type_named(const char *name) {
    return name ? type_named(name) : nullptr;
}

const CtrlType *ctrl_type_of(CtrlTypeClass type_class, size_t size) {
    for (const auto &[type, names] : types)
        if (type.type_class == type_class && type.size == size)
            return &type;
    return nullptr;
}

CtrlArray ctrl_array(const void *data, const CtrlType *type, int rank, const int64_t *shape,
                     unsigned flags) {
    CtrlArray array{const_cast<void *>(data), type, rank, {1, 1, 1, 1}, {}, flags};
    std::uint64_t stride = type ? type->size : 0;
    for (int i = 0; i < rank && rank <= CTRL_MAX_RANK; i++) {
        const int d = flags & CTRL_ARRAY_COLUMN_MAJOR ? i : rank - 1 - i;
        array.shape[d] = shape[d];
        array.stride[d] = static_cast<std::int64_t>(stride);
        stride *= shape[d];
    }
    return array;
}

CtrlArray ctrl_array_of_tile(CtrlTile tile, const CtrlType *type) {
    CtrlArray array = ctrl_array(tile.data, type, tile.view.rank, tile.view.card, 0);
    for (int d = 0; type && d < array.rank; d++)
        array.stride[d] = tile.view.stride[d] * static_cast<std::int64_t>(type->size);
    return array;
}

bool ctrl_array_is_dense(const CtrlArray *array) {
    if (!array->type || array->rank > CTRL_MAX_RANK ||
        reinterpret_cast<std::uintptr_t>(array->data) % array->type->alignment != 0)
        return false;
    const CtrlArray dense = ctrl_array(nullptr, array->type, array->rank, array->shape, 0);
    for (int d = 0; d < array->rank; d++)
        if (array->shape[d] > 1 && array->stride[d] != dense.stride[d])
            return element_count(*array) == 0;
    return true;
}
