// Element types and checked conversion, for the library's own callers. See <ctrl/array.h>.
#pragma once

#include <ctrl/array.h>

#include <string>
#include <string_view>

namespace ctrl::dynamic {

const CtrlType *type_named(std::string_view name);

// Structs count as the same if they are as large.
inline bool same_type(const CtrlType &a, const CtrlType &b) {
    return a.type_class == b.type_class && a.size == b.size;
}

// Throws unless the array has a type, a shape within the limits, and memory.
void check(const CtrlArray &array);

std::int64_t element_count(const CtrlArray &array);

// Whether its least value stands for a missing one.
inline bool has_integer_na(const CtrlArray &array) {
    return array.flags & CTRL_ARRAY_HAS_NA && array.type->type_class == CTRL_CLASS_SIGNED &&
           array.type->size >= sizeof(std::int32_t);
}

// For an array that is about to be written whole: fresh memory would fault at every small page.
void prefer_huge_pages(const CtrlArray &array);

// "16 x 16"
std::string shape_text(const CtrlArray &array);

// Throws unless `convert` would pair the elements of these two.
void check_shapes(const CtrlArray &to, const CtrlArray &from);

void convert(const CtrlArray &to, const CtrlArray &from);

} // namespace ctrl::dynamic
