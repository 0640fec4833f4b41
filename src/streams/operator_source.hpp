// The operators as C functions, which every device's code calls. For an operator NAME:
//
//   uint32_t ctrl_NAME_apply(in, outs, &fault, replica, STATE)    one tuple; returns how many it
//   made uint32_t ctrl_NAME_begin(outs, &fault, replica, STATE)        and ctrl_NAME_end, if it has
//   them uint64_t ctrl_NAME_key(in)                                    if it has a key
//
// A Generator takes `index, seed` for `in`. A window also has ctrl_NAME_value(in), and:
//
//   ctrl_NAME_fire(in, outs, &fault, key, count, seen, recent, fresh, STATE)
//       one window, whose `fresh` newest values end at `recent`, after the `seen` of the key's ring
//   ctrl_NAME_last(outs, &fault, key, STATE)     the window that the end of the stream cuts short
#pragma once

#include "streams/pipeline.hpp"
#include "streams/text.hpp"

#include <functional>

namespace ctrl::streams {

enum class Dialect {
    portable,
    host, // for the host's compiler, whose errors name the user's lines
};

// With the user's declarations before them.
std::string operator_source(const Pipeline &pipeline, Dialect dialect);

// Has the host's compiler check the operators. Throws CTRL_ERROR_COMPILE.
void check_operators(const Pipeline &pipeline);

// $op, the prefix of its functions; $in, $out and $value, its types; $replicas, $fanout, $keys,
// $size, $slide; $seen, what follows ctrl_seen[key] to give its number; and $badkey, the fault of a
// `key` that is out of range.
Words words_of(const Operator &op);

std::string type_name(const Operator &op, const State &state);

// Where a replica finds a state, in the block `ctrl_state`.
std::string address_of(const Operator &op, const State &state, std::string_view replica);

// STATE, with a comma before each address.
std::string state_arguments(const Operator &op,
                            const std::function<std::string(const State &)> &address);

// Throws the error that a fault, which is never 0, stands for.
[[noreturn]] void raise_fault(const Pipeline &pipeline, std::uint64_t fault);

} // namespace ctrl::streams
