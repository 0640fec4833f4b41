// Keys and replicas on many threads. A stable radix sort brings each lane's tuples together. Then a
// thread walks each lane, or for a window, each tuple finds its values beside it.
#include "streams/step_writer.hpp"

#include <algorithm>
#include <bit>

namespace ctrl::streams {
namespace {

// An item is a tuple's lane, above its index.
constexpr std::string_view count_digits = R"(
    for (uint32_t digit = member; digit < $digits; digit += $team)
        counters[digit] = 0;
    ctrl_team_wait();
    for (uint32_t i = unit * $chunk + member; i < count && i < (unit + 1) * $chunk; i += $team)
        ctrl_team_count(counters + (uint32_t)($item >> $shift) % $digits);
    ctrl_team_wait();
    for (uint32_t digit = member; digit < $digits; digit += $team)
        $counts[digit * (count / $chunk + 1) + unit] = counters[digit];
    ctrl_team_wait();
)";

constexpr std::string_view scatter_items = R"(
    for (uint32_t digit = member; digit < $digits; digit += $team)
        counters[digit] = $before(ctrl_work, digit * (count / $chunk + 1) + unit);
    ctrl_team_wait();
    for (uint32_t start = unit * $chunk; start < count && start < (unit + 1) * $chunk; start += $team) {
        const uint32_t i = start + member;
        const uint64_t item = i < count ? $item : 0;
        const uint32_t place = ctrl_team_claim(counters, (uint32_t)(item >> $shift) % $digits, $bits, i < count, member);
        if (i < count)
            $sorted[place] = item;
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
    const Machine &machine = writer.machine;
    const int all_bits = std::max<int>(std::bit_width(static_cast<std::uint64_t>(lanes - 1)), 1);
    const int passes = (all_bits - 1) / machine.digit_bits() + 1,
              bits = (all_bits - 1) / passes + 1;
    // Enough teams to fill a GPU, each with more tuples than counters.
    const std::int64_t chunk = machine.team == 1 ? 256 : std::max(512, 2 << bits);
    const Extent chunks{chunk}, counters{chunk, 1 << bits};
    const std::string counts = writer.room("uint32_t", 4, counters.of(writer.capacity));

    std::string item = writer.words("((uint64_t)$lane << 32 | i)"), sorted, spare;
    for (int pass = 0; pass < passes; pass++) {
        std::swap(sorted, spare);
        if (sorted.empty())
            sorted = writer.room("uint64_t", 8, writer.capacity);
        const Words words{{"digits", 1 << bits},  {"bits", bits},    {"shift", 32 + pass * bits},
                          {"team", machine.team}, {"chunk", chunk},  {"item", item},
                          {"counts", counts},     {"sorted", sorted}};
        writer.add(words(count_digits), chunks, machine.team);
        const std::string before = writer.prefix_sums(counts, counters, "");
        writer.add(words.with({{"before", before}})(scatter_items), chunks, machine.team);
        item = sorted + "[i]";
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
