#include "dynamic/array.hpp"

#include "errors/error.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <span>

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

// Without the extents of 1, and padded with them.
std::array<std::int64_t, CTRL_MAX_RANK> squeezed(const CtrlArray &array) {
    std::array<std::int64_t, CTRL_MAX_RANK> extents{1, 1, 1, 1};
    std::remove_copy(array.shape, array.shape + array.rank, extents.begin(), 1);
    return extents;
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
