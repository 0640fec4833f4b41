// Keys and replicas on many threads. A stable radix sort brings each lane's tuples together. Then a
// thread walks each lane, or for a window, each tuple finds its values beside it.
#include "streams/step_writer.hpp"

#include <algorithm>
#include <bit>

namespace ctrl::streams {
namespace {

// An item is a tuple's lane, above its index. A chunk's counts lie together, so that a team reads
// and writes whole lines. A member loads several items before it needs the first.
constexpr std::string_view count_digits = R"(
    for (uint32_t digit = member; digit < $digits; digit += $team)
        counters[digit] = 0;
    ctrl_team_wait();$items
            if (i < count)
                ctrl_team_count(counters + (uint32_t)(items[k] >> $shift) % $digits);
        }
    }
    ctrl_team_wait();
    for (uint32_t digit = member; digit < $digits; digit += $team)
        $counts[unit * $digits + digit] = counters[digit];
    ctrl_team_wait();
)";

constexpr std::string_view each_item = R"(
    for (uint32_t start = unit * $chunk; start < count && start < (unit + 1) * $chunk; start += $ahead * $team) {
        uint64_t items[$ahead];
        for (uint32_t k = 0; k < $ahead; k++) {
            const uint32_t i = start + k * $team + member;
            items[k] = i < count ? $item : 0;
        }
        for (uint32_t k = 0; k < $ahead; k++) {
            const uint32_t i = start + k * $team + member;)";

// A unit sums one digit over a band of chunks.
constexpr std::string_view sum_bands = R"(
    const uint32_t digit = unit % $digits, band = unit / $digits, chunks = count / $chunk + 1;
    uint32_t before = 0;
    for (uint32_t first = band * $band; first < chunks && first < (band + 1) * $band; first += 4) {
        uint32_t *at = $counts + (first * $digits + digit);
        uint32_t counts[4];
        for (uint32_t k = 0; k < 4; k++)
            counts[k] = first + k < chunks ? at[k * $digits] : 0;
        for (uint32_t k = 0; k < 4; k++) {
            if (first + k < chunks)
                at[k * $digits] = before;
            before += counts[k];
        }
    }
    $totals[digit * (count / $chunk / $band + 1) + band] = before;
)";

constexpr std::string_view place_bands = R"(
    $places[unit] = $before(ctrl_work, unit % $digits * (count / $chunk / $band + 1) + unit / $digits);
)";

constexpr std::string_view scatter_items = R"(
    for (uint32_t digit = member; digit < $digits; digit += $team)
        counters[digit] = $places[unit / $band * $digits + digit] + $counts[unit * $digits + digit];
    ctrl_team_wait();$items
            const uint32_t digit = (uint32_t)(items[k] >> $shift) % $digits;
            const uint32_t place = ctrl_team_claim(counters, digit, $bits, i < count, member);
            if (i < count)
                $sorted[place] = items[k];
        }
    }
)";

// Each tuple is a unit of the outlet, and so is the place after the last.
constexpr std::string_view one_tuple = R"({
        const uint32_t unit = $slot;
        $element *to = $to + $place;
        uint32_t made = 0;
        if ($present) {$take        }
        $close
    }
)";

constexpr std::string_view walk_positions = R"(
    for (uint32_t i = unit; i <= count; i += $replicas) $one)";

constexpr std::string_view walk_lane = R"(
    const uint32_t lane = unit < count ? (uint32_t)($sorted[unit] >> 32) : ~0u;
    if (unit > 0 && (uint32_t)($sorted[unit - 1] >> 32) == lane)
        return;
    uint32_t at = unit;
    do {
        const uint32_t i = at < count ? (uint32_t)$sorted[at] : count;
        $one
    } while (++at < count && (uint32_t)($sorted[at] >> 32) == lane);
)";

constexpr std::string_view gather_values = R"(
    if (unit == count)
        return;
    const uint32_t i = (uint32_t)$sorted[unit], lane = (uint32_t)($sorted[unit] >> 32);
    const uint64_t key = $op_key($tuple);
    if (key >= $keys)
        ctrl_report[0] = $badkey;
    $values[unit] = $op_value($tuple);
    if (unit == 0 || (uint32_t)($sorted[unit - 1] >> 32) != lane) {
        $starts[lane] = unit;
        $earlier[lane] = ($seen)[lane];
    }
    if (unit + 1 == count || (uint32_t)($sorted[unit + 1] >> 32) != lane)
        $ends[lane] = unit + 1;
)";

constexpr std::string_view fire_windows = R"(
    const uint32_t at = unit;
    const uint64_t item = at < count ? $sorted[at] : count;
    const uint32_t i = (uint32_t)item, key = (uint32_t)(item >> 32), replica = key % $replicas;
    const uint32_t fresh = at + 1 - $starts[key];
    const uint64_t earlier = $earlier[key], seen = earlier + fresh;
    $one)";

constexpr std::string_view remember_values = R"(
    if (unit == count)
        return;
    const uint32_t i = (uint32_t)$sorted[unit], key = (uint32_t)($sorted[unit] >> 32);
    const uint32_t age = $ends[key] - 1 - unit;
    if (age >= $size)
        return;
    const uint64_t seen = $earlier[key] + (unit + 1 - $starts[key]);
    ($rings)[(uint64_t)key * $size + (seen - 1) % $size] = $values[unit];
    if (age == 0) {
        ($seen)[key] = seen;$keep
    }
)";

// Returns the array of the sorted items.
std::string write_sort(StepWriter &writer, std::int64_t lanes) {
    constexpr std::int64_t band = 32;
    const Machine &machine = writer.machine;
    const int all_bits = std::max<int>(std::bit_width(static_cast<std::uint64_t>(lanes - 1)), 1);
    const int most_bits = machine.digit_bits();
    const std::int64_t chunk = machine.team == 1 ? 256 : 1024; // enough teams to fill a GPU

    std::string item = writer.words("((uint64_t)$lane << 32 | i)"), sorted, spare;
    for (int done = 0, passes = (all_bits - 1) / most_bits + 1; passes > 0; passes--) {
        const int bits = (all_bits - done) / passes;
        std::swap(sorted, spare);
        if (sorted.empty())
            sorted = writer.room("uint64_t", 8, writer.capacity);
        const Extent chunks{chunk}, counts{chunk, 1 << bits}, bands{chunk * band, 1 << bits};
        const auto numbers = [&](Extent extent) {
            return writer.room("uint32_t", 4, extent.of(writer.capacity));
        };
        Words words{{"digits", 1 << bits},
                    {"bits", bits},
                    {"shift", 32 + done},
                    {"team", machine.team},
                    {"chunk", chunk},
                    {"band", band},
                    {"ahead", machine.team == 1 ? 1 : 4},
                    {"item", item},
                    {"counts", numbers(counts)},
                    {"totals", numbers(bands)},
                    {"places", numbers(bands)},
                    {"sorted", sorted}};
        words = words.with({{"items", words(each_item)}});
        writer.add(words(count_digits), chunks, machine.team);
        writer.add(words(sum_bands), bands);
        const std::string before = writer.prefix_sums(words("$totals"), bands, "");
        writer.add(words.with({{"before", before}})(place_bands), bands);
        writer.add(words(scatter_items), chunks, machine.team);
        item = sorted + "[i]";
        done += bits;
    }
    return sorted;
}

void write_windows(StepWriter &writer, const Words &sorted) {
    const Operator &op = *writer.head;
    const auto own = [&](int which) { return address_of(op, op.window_states[which], ""); };
    const Words words = sorted.with(
        {{"values", writer.room(sorted("$value"), op.value_type.size, writer.capacity)},
         {"starts", writer.room("uint32_t", 4, op.keys)},
         {"ends", writer.room("uint32_t", 4, op.keys)},
         {"earlier", writer.room("uint64_t", 8, op.keys)},
         {"rings", own(0)},
         {"seen", own(1)},
         {"keep", op.slide == 1 ? "" : "\n        (" + own(2) + sorted(")[key] = $tuple;")}});
    const std::string take = writer.passing_on(
        words("$op_fire($tuple, outs, &fault, key, seen < $size ? (uint32_t)seen : $size, earlier, "
              "$values + at, fresh$state)"));
    writer.add(words(gather_values), {});
    writer.add(
        words.with({{"one", words.with({{"present", words("at < count && seen % $slide == 0")},
                                        {"take", take}})(one_tuple)}})(fire_windows),
        {});
    writer.add(words(remember_values), {});
}

} // namespace

void write_lanes_for_threads(StepWriter &writer, std::int64_t lanes, bool by_position) {
    const Operator &op = *writer.head;
    const Outlet outlet = writer.outlet({}, 1, true);
    Words words = outlet.words.with({{"slot", by_position || op.ordered ? "i" : "at"},
                                     {"present", "i < count"},
                                     {"take", writer.taking()}});
    words = words.with({{"one", words(one_tuple)}});
    if (by_position) {
        writer.add(words(walk_positions), {Extent::whole, lanes});
    } else {
        words = words.with({{"sorted", write_sort(writer, lanes)}});
        if (op.keeps_only_windows())
            write_windows(writer, words);
        else
            writer.add(words(walk_lane), {});
    }
    outlet.finish();
}

} // namespace ctrl::streams
