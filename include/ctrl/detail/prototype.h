/* What the prototypes of kernels and of host tasks share. A parameter list is first turned into a
 * Boost.Preprocessor sequence of (role, type, name), since it may hold more than the 64 arguments
 * that Boost can count. */
#ifndef CTRL_DETAIL_PROTOTYPE_H
#define CTRL_DETAIL_PROTOTYPE_H

#include <ctrl/tile.h>

#include <boost/preprocessor/arithmetic/dec.hpp>
#include <boost/preprocessor/control/if.hpp>
#include <boost/preprocessor/repetition/for.hpp>
#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/tuple/eat.hpp>
#include <boost/preprocessor/tuple/rem.hpp>

#define CTRL_APPLY(macro, arguments) macro arguments
#define CTRL_FIRST(first, ...) first

/* CTRL_PARAMETERS(m, role, type, name, ..., ~) */
#define CTRL_PARAMETERS(...) \
    BOOST_PP_FOR((__VA_ARGS__), CTRL_TRIPLES_LEFT, CTRL_TRIPLES_NEXT, CTRL_TRIPLES_EMIT)
#define CTRL_TRIPLES_LEFT(r, state) CTRL_FIRST state
#define CTRL_TRIPLES_NEXT(r, state) CTRL_TRIPLES_DROP state
#define CTRL_TRIPLES_DROP(m, role, type, name, ...) (BOOST_PP_DEC(m), __VA_ARGS__)
#define CTRL_TRIPLES_EMIT(r, state) CTRL_TRIPLES_TAKE state
#define CTRL_TRIPLES_TAKE(m, role, type, name, ...) ((role, type, name))

/* Expands macro(data, role, type, name) for each parameter. */
#define CTRL_EACH(macro, data, parameters) \
    BOOST_PP_SEQ_FOR_EACH(CTRL_EACH_ONE, (macro, data), parameters)
#define CTRL_EACH_ONE(r, context, parameter) \
    CTRL_EACH_CALL(BOOST_PP_REM context, BOOST_PP_REM parameter)
#define CTRL_EACH_CALL(...) CTRL_EACH_SPLIT(__VA_ARGS__)
#define CTRL_EACH_SPLIT(macro, data, role, type, name) macro(data, role, type, name)

/* CTRL_BY_ROLE(role, value, tile) is `value` for INVAL, and `tile` for the other roles. */
#define CTRL_BY_ROLE(role, value, tile) BOOST_PP_IIF(CTRL_IS_TILE_##role, tile, value)
#define CTRL_IS_TILE_INVAL 0
#define CTRL_IS_TILE_IN 1
#define CTRL_IS_TILE_OUT 1
#define CTRL_IS_TILE_IO 1
#define CTRL_IS_TILE_REDUCE_SUM 1
#define CTRL_IS_TILE_REDUCE_MIN 1
#define CTRL_IS_TILE_REDUCE_MAX 1

#define CTRL_AS_MEMBER(data, role, type, name) type name;
#define CTRL_AS_PARAMETER(data, role, type, name) , type name
#define CTRL_AS_NAME(data, role, type, name) , name
#define CTRL_AS_INITIALISER(data, role, type, name) name,
#define CTRL_AS_DESCRIPTOR(block, role, type, name)  \
    {#name, CTRL_ROLE_##role, offsetof(block, name), \
     CTRL_BY_ROLE(role, CTRL_DESCRIBE_VALUE, CTRL_DESCRIBE_ELEMENT)(type)},
#define CTRL_DESCRIBE_VALUE(type) CTRL_DESCRIBE_TYPE(#type, type)
#define CTRL_DESCRIBE_ELEMENT(type) \
    CTRL_DESCRIBE_TYPE(&#type[sizeof "HitTile_" - 1], CtrlElement_##type)

/* Declares a local copy of an argument. A tile's guard and role become constants there, so that
 * the test in hit() and the choice in ctrl_reduce() fold away. */
#define CTRL_AS_LOCAL(arguments, role, type, name) \
    type name = (arguments)->name;                 \
    CTRL_BY_ROLE(role, BOOST_PP_EAT, CTRL_OPEN_TILE)(role, name)
#define CTRL_OPEN_TILE(role, name) \
    (name).view.guard = CTRL_NULL; \
    (name).view.key = CTRL_ROLE_##role;

/* The argument block. Its last member keeps it from being empty. */
#define CTRL_DEFINE_BLOCK(block, parameters)     \
    typedef struct block {                       \
        CTRL_EACH(CTRL_AS_MEMBER, ~, parameters) \
        char ctrl_end;                           \
    } block;

/* In a launcher: declares `ctrl_arguments` and `ctrl_prototype`, given `ctrl_implementations`. */
#define CTRL_DESCRIBE_CALL(text, block, m, parameters, work_group, access)               \
    CTRL_STATIC_ASSERT((m) <= CTRL_MAX_PARAMETERS, text " has more than 48 parameters"); \
    static const CtrlParameter ctrl_parameters[] = {                                     \
        CTRL_EACH(CTRL_AS_DESCRIPTOR, block, parameters){                                \
            CTRL_NULL, CTRL_ROLE_INVAL, 0, {CTRL_NULL, CTRL_CLASS_OPAQUE, 0, 0}}};       \
    static const CtrlPrototype ctrl_prototype = {text,                                   \
                                                 ctrl_parameters,                        \
                                                 m,                                      \
                                                 offsetof(block, ctrl_end),              \
                                                 ctrl_implementations,                   \
                                                 sizeof ctrl_implementations /           \
                                                     sizeof(CtrlImplementation *),       \
                                                 work_group,                             \
                                                 access};                                \
    const block ctrl_arguments = {CTRL_EACH(CTRL_AS_INITIALISER, ~, parameters) 0};

#endif
