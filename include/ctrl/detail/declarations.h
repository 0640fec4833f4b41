/* Records a file's types and helpers, so that a device's compiler can be given them too. */
#ifndef CTRL_DETAIL_DECLARATIONS_H
#define CTRL_DETAIL_DECLARATIONS_H

#include <ctrl/descriptor.h>

#include <boost/preprocessor/cat.hpp>

/* This source file's list. It is complete before any of the user's static objects is made. */
static const CtrlDeclaration *ctrl_declarations CTRL_UNUSED;

#define CTRL_RECORD(tile_type, text, is_function) \
    CTRL_RECORD_AS(__COUNTER__, tile_type, text, is_function)
#define CTRL_RECORD_AS(order, tile_type, text, is_function)                                 \
    __attribute__((constructor(101))) static void BOOST_PP_CAT(ctrl_record_, order)(void) { \
        static CtrlDeclaration entry = {CTRL_NULL, order, {__FILE__, __LINE__},             \
                                        tile_type, text,  is_function};                     \
        entry.next = ctrl_declarations;                                                     \
        ctrl_declarations = &entry;                                                         \
    }                                                                                       \
    CTRL_SEMICOLON

/* The initialiser of a CtrlType. */
#define CTRL_DESCRIBE_TYPE(name, T) \
    { name, CTRL_TYPE_CLASS(T), sizeof(T), __alignof__(T) }

#ifdef __cplusplus

extern "C++" {
#include <type_traits>

template <class T>
constexpr CtrlTypeClass ctrl_type_class() {
    static_assert(std::is_trivially_copyable_v<T>,
                  "tile elements and INVAL values are copied as bytes: use a plain type");
    if constexpr (std::is_enum_v<T>)
        return ctrl_type_class<std::underlying_type_t<T>>();
    else if constexpr (std::is_same_v<std::remove_cv_t<T>, bool>)
        return CTRL_CLASS_BOOL;
    else if constexpr (std::is_integral_v<T>)
        return std::is_signed_v<T> ? CTRL_CLASS_SIGNED : CTRL_CLASS_UNSIGNED;
    else if constexpr (std::is_floating_point_v<T>)
        return CTRL_CLASS_REAL;
    else
        return std::is_pointer_v<T> ? CTRL_CLASS_POINTER : CTRL_CLASS_OPAQUE;
}
}

#define CTRL_TYPE_CLASS(T) ctrl_type_class<T>()

#else

#define CTRL_IS(T, U) __builtin_types_compatible_p(T, U)
#define CTRL_IS_WIDTH(T, sign)                                                  \
    (CTRL_IS(T, sign char) || CTRL_IS(T, sign short) || CTRL_IS(T, sign int) || \
     CTRL_IS(T, sign long) || CTRL_IS(T, sign long long))
#define CTRL_IS_LIKE(T, value) \
    (__builtin_classify_type(*(__typeof__(T) *)0) == __builtin_classify_type(value))
#define CTRL_TYPE_CLASS(T)                                                                   \
    (CTRL_IS(T, _Bool)            ? CTRL_CLASS_BOOL                                          \
     : CTRL_IS(T, char)           ? ((char)-1 < 1 ? CTRL_CLASS_SIGNED : CTRL_CLASS_UNSIGNED) \
     : CTRL_IS_WIDTH(T, signed)   ? CTRL_CLASS_SIGNED                                        \
     : CTRL_IS_WIDTH(T, unsigned) ? CTRL_CLASS_UNSIGNED                                      \
     : CTRL_IS_LIKE(T, 0.0)       ? CTRL_CLASS_REAL                                          \
     : CTRL_IS_LIKE(T, (void *)0) ? CTRL_CLASS_POINTER                                       \
                                  : CTRL_CLASS_OPAQUE)

#endif

#endif
