/* What lets one set of macros compile as C99 and as C++17. */
#ifndef CTRL_DETAIL_BASE_H
#define CTRL_DETAIL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define CTRL_EXTERN extern "C"
#define CTRL_NULL nullptr
#define CTRL_CPLUSPLUS true
#define CTRL_STATIC_ASSERT(condition, message) static_assert(condition, message)
#define CTRL_SAME_TYPE(value, T) (std::is_same_v<decltype(value), T>)
#define CTRL_AUTO auto
#else
#define CTRL_EXTERN extern
#define CTRL_NULL NULL
#define CTRL_CPLUSPLUS false
/* In C99 mode glibc hides the compiler's keyword behind a macro that loses the message. */
#undef _Static_assert
#define CTRL_STATIC_ASSERT(condition, message) __extension__ _Static_assert(condition, message)
#define CTRL_SAME_TYPE(value, T) __builtin_types_compatible_p(__typeof__(value), T)
#define CTRL_AUTO __auto_type
#endif

#define CTRL_API CTRL_EXTERN __attribute__((visibility("default")))
#define CTRL_UNUSED __attribute__((unused))
#define CTRL_INLINE static inline __attribute__((always_inline, unused))

/* Ends a macro that defines functions, so that the user's semicolon has something to close. */
#define CTRL_SEMICOLON struct CtrlSemicolon

#define CTRL_TEXT(...) CTRL_TEXT_EXPANDED(__VA_ARGS__)
#define CTRL_TEXT_EXPANDED(...) #__VA_ARGS__

/* A place in the user's source. Errors quote it, so `file` must outlive the request. */
typedef struct CtrlSite {
    const char *file;
    int line;
} CtrlSite;

CTRL_INLINE CtrlSite ctrl_site(const char *file, int line) {
    CtrlSite site = {file, line};
    return site;
}

#define CTRL_HERE ctrl_site(__FILE__, __LINE__)

#endif
