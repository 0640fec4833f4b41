#include "trace/json_writer.hpp"

#include <algorithm>
#include <utility>

namespace ctrl::trace {
namespace {

constexpr std::size_t ended_kept = std::size_t{1} << 17;
constexpr std::size_t max_predecessors = 64;

// Viewers take tracks for threads and groups for processes, whose numbers must differ.
constexpr Track first_thread = 1000;

// An arrow belongs to the slice that encloses its time, and viewers round times.
constexpr Nanoseconds inset = 2;

struct Microseconds {
    Nanoseconds time;
};

// Joining pieces is several times faster than parsing a format for each event.
template <class Text>
void put_one(Text &text, std::string_view piece) {
    text.append(piece.data(), piece.data() + piece.size());
}

template <class Text>
void put_one(Text &text, std::uint64_t number) {
    const fmt::format_int digits(number);
    put_one(text, {digits.data(), digits.size()});
}

template <class Text>
void put_one(Text &text, Microseconds value) {
    put_one(text, value.time / 1000);
    put_one(text, 1000 + value.time % 1000);
    text[text.size() - 4] = '.';
}

template <class Text, class... Pieces>
void put(Text &text, const Pieces &...pieces) {
    (put_one(text, pieces), ...);
}

// What stands between the quotes of a JSON string.
std::string escaped(std::string_view bytes) {
    std::string text = printable(bytes);
    for (std::size_t i = 0; i < text.size(); i++)
        if (text[i] == '"' || text[i] == '\\')
            text.insert(i++, 1, '\\');
    return text;
}

template <class Text>
void put_source(Text &text, const Event &event) {
    put(text, R"("source":")", escaped(event.file), ":", std::max(event.line, 0), "\"");
}

} // namespace

JsonWriter::JsonWriter() : ended_(ended_kept) {
    put(text, R"([{"ph":"M","pid":1,"name":")", first_event, R"(","args":{"version":)",
        format_version, "}}");
}

void JsonWriter::close(Nanoseconds held_back) {
    put(text, ",\n", R"({"ph":"M","pid":1,"name":")", last_event, R"(","args":{"unfinished":)",
        in_flight_.size(), R"(,"held_back":)", Microseconds{held_back}, "}}]\n");
}

void JsonWriter::add(const Event &event) {
    switch (event.type) {
    case Event::Type::track:
        return add_track(event);
    case Event::Type::issue:
        return add_issue(event);
    case Event::Type::failure:
        return put(in_flight_.at(event.serial).arguments, R"(,"error":")", escaped(event.name),
                   "\"");
    case Event::Type::run:
        return add_run(event);
    case Event::Type::slice:
        return add_slice(event);
    case Event::Type::help:
        return add_help(event);
    case Event::Type::stall:
        return add_stall(event);
    }
}

void JsonWriter::add_track(const Event &event) {
    const auto [group, is_new] = groups_.emplace(event.file, groups_.size() + 1);
    const std::uint32_t pid = group->second;
    group_of_.resize(std::max<std::size_t>(group_of_.size(), event.track + 1));
    group_of_[event.track] = pid;

    const auto describe = [&](std::string_view what, const auto &...arguments) {
        put(text, ",\n", R"({"ph":"M","pid":)", pid, R"(,"tid":)", first_thread + event.track,
            R"(,"name":")", what, R"(","args":{)", arguments..., "}}");
    };
    if (is_new)
        describe("process_name", R"("name":")", escaped(event.file), "\"");
    describe("thread_name", R"("name":")", escaped(event.name), "\"");
    describe("thread_sort_index", R"("sort_index":)", event.amount);
}

void JsonWriter::add_issue(const Event &event) {
    Issued &request = in_flight_[event.serial];
    request.category = event.category;
    request.issued = event.begin;
    request.name = &*names_.insert(escaped(event.name)).first;
    request.after.assign(event.after.begin(), event.after.end());
    keep_latest(request.after);

    std::string &arguments = request.arguments;
    arguments.reserve(event.file.size() + 96);
    put_source(arguments, event);
    put(arguments, R"(,"id":)", event.serial, R"(,"issued":)", Microseconds{event.begin},
        R"(,"by":)", first_thread + event.track);
    if (event.priority != 0)
        put(arguments, R"(,"priority":)", fmt::format_int(event.priority).str());
    if (event.category == Category::kernel)
        put(arguments, R"(,"threads":)", event.amount);
    else if (event.category != Category::host_task && event.category != Category::join &&
             event.category != Category::free)
        put(arguments, R"(,"bytes":)", event.amount);
}

void JsonWriter::add_run(const Event &event) {
    Issued &request = in_flight_.at(event.serial);
    begin_slice(event, request.category, *request.name);
    put(text, request.arguments, event.device_clock ? R"(,"clock":"device")" : "");
    if (request.earlier > 0)
        put(text, R"(,"waited":)", Microseconds{request.waited}, R"(,"earlier":)",
            Microseconds{request.earlier});
    add_after(request.after);
    for (const std::uint64_t serial : request.after)
        if (const Ended *before = find_ended(serial))
            add_arrow(*before, event);
    ended_[event.serial % ended_kept] = {event.serial, event.end, event.track, request.name};
    in_flight_.erase(event.serial);
}

void JsonWriter::add_slice(const Event &event) {
    Issued &request = in_flight_.at(event.serial);
    if (request.earlier == 0)
        request.waited = std::max<Nanoseconds>(event.begin - request.issued, 0);
    request.earlier += event.end - event.begin;
    add_help(event);
}

void JsonWriter::add_help(const Event &event) {
    const auto request = in_flight_.find(event.serial);
    const Ended *ended = find_ended(event.serial);
    const std::string *name = request != in_flight_.end() ? request->second.name
                              : ended                     ? ended->name
                                                          : nullptr;
    begin_slice(event, Category::help, name ? *name : name_of(Category::help));
    put(text, R"("part_of":)", event.serial, "}}");
}

// A wait gets no arrows: Perfetto turns one round if its target began before its source.
void JsonWriter::add_stall(const Event &event) {
    begin_slice(event, event.category, escaped(event.name));
    if (event.category != Category::load)
        put_source(text, event);
    std::vector after(event.after.begin(), event.after.end());
    add_after(after);
}

// Leaves its arguments open.
void JsonWriter::begin_slice(const Event &event, Category category, std::string_view name) {
    put(text, ",\n", R"({"ph":"X","pid":)", group_of_[event.track], R"(,"tid":)",
        first_thread + event.track, R"(,"ts":)", Microseconds{event.begin}, R"(,"dur":)",
        Microseconds{event.end - event.begin}, R"(,"cat":")", name_of(category), R"(","name":")",
        name, R"(","args":{)");
}

// Closes the slice.
void JsonWriter::add_after(std::vector<std::uint64_t> &after) {
    keep_latest(after);
    std::string_view before = R"(,"after":[)";
    for (const std::uint64_t serial : after)
        put(text, std::exchange(before, ","), serial);
    put(text, after.empty() ? "}}" : "]}}");
}

void JsonWriter::add_arrow(const Ended &from, const Event &to) {
    if (from.end > to.begin)
        return;
    arrows_++;
    const auto add_end = [&](std::string_view phase, Track track, Nanoseconds time) {
        put(text, ",\n", phase, R"(,"pid":)", group_of_[track], R"(,"tid":)", first_thread + track,
            R"(,"ts":)", Microseconds{time}, R"(,"id":)", arrows_, R"(,"cat":"dep","name":"dep"})");
    };
    add_end(R"({"ph":"s")", from.track, from.end - inset);
    add_end(R"({"ph":"f","bp":"e")", to.track, to.begin + inset);
}

// Of many predecessors, keeps those that have yet to end and those that ended last.
void JsonWriter::keep_latest(std::vector<std::uint64_t> &after) const {
    std::ranges::sort(after);
    after.erase(std::unique(after.begin(), after.end()), after.end());
    if (after.size() <= max_predecessors)
        return;
    const auto ended = std::partition(after.begin(), after.end(),
                                      [&](std::uint64_t one) { return in_flight_.contains(one); });
    const auto cut = ended + std::min<std::ptrdiff_t>(max_predecessors, after.end() - ended);
    std::ranges::nth_element(ended, cut, after.end(), std::greater{}, [&](std::uint64_t serial) {
        const Ended *known = find_ended(serial);
        return known ? known->end : 0;
    });
    after.erase(cut, after.end());
    after.shrink_to_fit();
}

const JsonWriter::Ended *JsonWriter::find_ended(std::uint64_t serial) const {
    const Ended &slot = ended_[serial % ended_kept];
    return slot.serial == serial ? &slot : nullptr;
}

} // namespace ctrl::trace
