// Keys and replicas on a few cores. Nothing is sorted: each core picks its own lanes' tuples out of
// the batch, or for windows over few keys, takes a run of the batch with the windows that it starts
// from.
#include "streams/step_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace ctrl::streams {
namespace {

// The first loop becomes vector code, so a core spends little on the tuples of the others. The list
// then tells early which state will be needed.
constexpr std::string_view pick_own = R"(
    $open
    for (uint32_t start = 0; start < count; start += 4096) {
        const uint32_t length = count - start < 4096 ? count - start : 4096;
        uint8_t is_own[4096 + 64];
        uint32_t picked[4096 + 16], own = 0;
        for (size_t at = 0; at < length; at++) {
            const size_t i = start + at;
            is_own[at] = $owner == unit;
        }
        memset(is_own + length, 0, 64);
        for (uint32_t at = 0; at < length; at += 64) {
            uint64_t bits = 0;
            for (int part = 0; part < 8; part++) {
                uint64_t eight;
                memcpy(&eight, is_own + at + 8 * part, 8);
                bits |= (le64toh(eight) * 0x0102040810204080UL >> 56) << 8 * part;
            }
            const uint32_t end = own + __builtin_popcountll(bits);
            for (; own < end; own += 8)
                _Pragma("GCC unroll 8") for (int i = 0; i < 8; i++, bits &= bits - 1)
                    picked[own + i] = start + at + __builtin_ctzll(bits | 1UL << 63);
            own = end;
        }
        for (uint32_t spare = 0; spare < 16; spare++)
            picked[own + spare] = start;
        for (size_t next = 0; next < own; next++) {$fetch
            const uint32_t i = picked[next];
            $each
        }
    }
    $end
)";

constexpr std::string_view fetch_ahead = R"(
            {
                const uint32_t i = picked[next + 16], lane = $anylane;$lines
            })";

// Looks back from the end of a run until it has each key's window. A slide needs all their counts.
constexpr std::string_view summarise_run = R"(
    uint32_t *found = $found + unit * $keys, full = 0;
    $value *latest = $latest + (uint64_t)unit * $keys * $size;
    memset(found, 0, sizeof *found * $keys);
    uint32_t i = count - unit * $chunk < $chunk ? count : (unit + 1) * $chunk;
    while (i > unit * $chunk && ($slide > 1 || full < $keys)) {
        i--;
        const uint32_t key = $lane, age = found[key]++;
        if (age == 0)
            $newest[unit * $keys + key] = i;
        if (age < $size)
            latest[key * $size + age] = $op_value($tuple);
        full += age == $size - 1;
    }
)";

// Gives each run the windows that it starts from, and leaves those of the batch's end.
constexpr std::string_view chain_runs = R"(
    for (uint32_t run = 0; run <= count / $chunk; run++) {
        memcpy($runrings + (uint64_t)run * $keys * $size, $rings, sizeof($value) * $keys * $size);
        memcpy($runseen + run * $keys, $allseen, sizeof *$runseen * $keys);
        for (uint32_t key = 0; key < $keys; key++) {
            const uint32_t at = run * $keys + key, found = $found[at], i = $newest[at];
            const uint64_t seen = ($allseen)[key]$seen += found;
            for (uint32_t age = 0; age < found && age < $size; age++)
                ($rings)[key * $size + (seen - 1 - age) % $size] = $latest[(uint64_t)at * $size + age];$keep
        }
    }
)";

void write_windows_by_runs(StepWriter &writer, std::int64_t chunk) {
    const Operator &op = *writer.head;
    const Type &seen = op.window_states[1].type;
    const Extent runs{chunk};
    const std::int64_t keys = runs.of(writer.capacity) * op.keys;
    const auto own = [&](int which) { return address_of(op, op.window_states[which], ""); };
    const auto values = [&] {
        return writer.room(writer.words("$value"), op.value_type.size, keys * op.size);
    };
    Words words =
        writer.words.with({{"chunk", chunk},
                           {"found", writer.room("uint32_t", 4, keys)},
                           {"newest", writer.room("uint32_t", 4, keys)},
                           {"latest", values()},
                           {"runrings", values()},
                           {"runseen", writer.room(seen.name, seen.size, keys)},
                           {"runnewest", writer.room(writer.words("$in"), op.in.size, keys)},
                           {"rings", own(0)},
                           {"allseen", own(1)}});
    const auto state = [&](const State &one) {
        return one.name == "ctrl_rings"    ? words("$runrings + (uint64_t)unit * $keys * $size")
               : one.name == "ctrl_seen"   ? words("$runseen + unit * $keys")
               : one.name == "ctrl_newest" ? words("$runnewest + unit * $keys")
                                           : "";
    };
    words = words.with(
        {{"keep", op.tallies ? words("\n            ($allseen)[key].lowest = CTRL_NO_RANGE_FITS;")
                  : op.slide == 1 ? ""
                                  : "\n            if (found > 0)\n                (" + own(2) +
                                        words(")[key] = $tuple;")}});
    writer.add(words(summarise_run), runs);
    writer.add(words(chain_runs), {Extent::whole});
    writer.add_runs(writer.taking(state), chunk);
}

std::string fetching(const StepWriter &writer, std::int64_t lanes) {
    constexpr std::size_t cached_bytes = 256 << 10;
    const Operator &op = *writer.head;
    std::string lines;
    std::size_t bytes = 0;
    for (const auto *states : {&op.states, &op.window_states}) {
        for (const State &state : *states) {
            if (state.copies != lanes)
                continue;
            bytes += state.stride * lanes;
            lines += fmt::format("\n                __builtin_prefetch({}, 1);",
                                 state.per_replica() ? address_of(op, state, "lane")
                                                     : fmt::format("held_{} + (uint64_t)lane * {}",
                                                                   state.name, state.count));
        }
    }
    return bytes > cached_bytes ? writer.words.with({{"lines", lines}})(fetch_ahead) : "";
}

void write_picking(StepWriter &writer, std::int64_t lanes, std::int64_t parts) {
    const Extent units{Extent::whole, parts};
    const bool ordered = writer.head->ordered;
    const Outlet outlet =
        ordered ? writer.outlet({}, 1, true) : writer.outlet(units, writer.capacity, false);
    // A core fetches the cache lines around those that it uses, so neighbouring lanes stay
    // together. Many lanes are dealt by a hash, or each core would use only some of its cache's
    // sets.
    const bool many = lanes >= 256 * parts;
    const std::uint64_t block =
        many ? std::bit_floor(std::min<std::uint64_t>(lanes / parts / 16, 1024)) : lanes / parts;
    const Words any = outlet.words.with({{"parts", parts}, {"block", block}});
    const Words words =
        any.with({{"owner", any(many ? "($anylane / $block * 2654435769u >> 16) * $parts >> 16"
                                     : "$anylane / $block % $parts")},
                  {"fetch", fetching(writer, lanes)},
                  {"take", writer.taking()}});
    // In order, each tuple is a unit of the outlet, and so is the place after the last.
    writer.add(
        words.with(
            {{"open", words(ordered ? "if (unit == 0) {\n        const uint32_t unit = count, made "
                                      "= 0;\n        $close\n    }"
                                    : "$element *to = $to + $place;\n    uint32_t made = 0;")},
             {"each", words(ordered ? "const uint32_t unit = i;\n        $element *to = $to + "
                                      "$place;\n        uint32_t made = 0;$take        $close"
                                    : "$take")},
             {"end", words(ordered ? "" : "$close")}})(pick_own),
        units);
    outlet.finish();
}

} // namespace

void write_lanes_for_cores(StepWriter &writer, std::int64_t lanes) {
    const Operator &op = *writer.head;
    const int workers = writer.machine.workers;
    const std::int64_t chunk = std::max<std::int64_t>(writer.capacity / workers / 2, 4096);
    // Every core reads the whole batch to pick from it, so past some number they gain nothing.
    const std::int64_t parts = std::min<std::int64_t>({workers, lanes, 16});
    if (workers > 1 && op.keeps_only_windows() && op.keys * op.size * 8 <= chunk)
        write_windows_by_runs(writer, chunk);
    else if (parts > 1)
        write_picking(writer, lanes, parts);
    else
        writer.add_runs(writer.taking(), Extent::whole);
}

} // namespace ctrl::streams
