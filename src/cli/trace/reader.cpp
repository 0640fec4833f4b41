#include "reader.hpp"

#include "timeline_builder.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace ctrl::cli {
namespace {

using namespace std::string_view_literals;

template <class Value, std::size_t size>
using Fields = std::array<std::pair<std::string_view, Value RawEvent::*>, size>;

constexpr Fields<std::string, 3> event_texts{
    {{"ph", &RawEvent::phase}, {"name", &RawEvent::name}, {"cat", &RawEvent::category}}};
constexpr Fields<std::string, 4> argument_texts{{{"name", &RawEvent::label},
                                                 {"source", &RawEvent::source},
                                                 {"clock", &RawEvent::clock},
                                                 {"error", &RawEvent::error}}};
constexpr Fields<RawEvent::Number, 4> event_numbers{{{"pid", &RawEvent::pid},
                                                     {"tid", &RawEvent::tid},
                                                     {"ts", &RawEvent::ts},
                                                     {"dur", &RawEvent::dur}}};
constexpr Fields<RawEvent::Number, 11> argument_numbers{{{"id", &RawEvent::id},
                                                         {"priority", &RawEvent::priority},
                                                         {"waited", &RawEvent::waited},
                                                         {"earlier", &RawEvent::earlier},
                                                         {"issued", &RawEvent::issued},
                                                         {"by", &RawEvent::by},
                                                         {"bytes", &RawEvent::bytes},
                                                         {"sort_index", &RawEvent::sort_index},
                                                         {"version", &RawEvent::version},
                                                         {"unfinished", &RawEvent::unfinished},
                                                         {"held_back", &RawEvent::held_back}}};

// Gathers one event at a time. They stand in an array: the whole file, or its "traceEvents".
class EventParser final : public nlohmann::json::json_sax_t {
  public:
    EventParser(TimelineBuilder &builder, std::istream &file) : builder_(builder), file_(file) {}

    bool null() override { return true; }
    bool boolean(bool /*value*/) override { return true; }
    bool binary(binary_t & /*value*/) override { return true; }
    bool number_integer(number_integer_t value) override { return number(value); }
    bool number_float(double value, const std::string & /*text*/) override { return number(value); }
    bool number_unsigned(number_unsigned_t value) override { return number(value); }
    bool string(std::string &value) override { return set(event_texts, argument_texts, value); }
    bool key(std::string &name) override {
        key_.swap(name);
        return true;
    }

    bool start_array(std::size_t /*size*/) override {
        if (depth_ == 0 || (depth_ == 1 && events_depth_ == 0 && key_ == "traceEvents"sv))
            events_depth_ = depth_ + 1;
        depth_++;
        return true;
    }
    bool end_array() override {
        if (depth_-- == events_depth_)
            events_depth_ = 0;
        return true;
    }
    bool start_object(std::size_t /*size*/) override {
        depth_++;
        if (level() == event)
            event_ = {};
        return true;
    }
    bool end_object() override {
        if (level() == event)
            builder_.add(event_);
        depth_--;
        return true;
    }

    bool parse_error(std::size_t position, const std::string & /*token*/,
                     const nlohmann::json::exception & /*error*/) override {
        if (!builder_.recognised())
            throw BadTrace(position <= 1 && at_end() ? "is empty" : foreign_file);
        if (at_end() && level() == between)
            return false;
        throw BadTrace(fmt::format("is damaged: {} at byte {}, after event {}",
                                   at_end() ? "it is cut short" : "it is not JSON", position,
                                   builder_.events()));
    }

  private:
    enum Level { outside = -1, between, event, arguments, list };

    [[nodiscard]] long level() const { return events_depth_ ? depth_ - events_depth_ : +outside; }
    [[nodiscard]] bool at_end() const { return file_.eof(); }

    bool number(double value) {
        if (level() == list && key_ == "after"sv)
            event_.after.push_back(value);
        return set(event_numbers, argument_numbers, value);
    }

    bool set(const auto &of_event, const auto &of_arguments, const auto &value) {
        const auto assign = [&](const auto &fields) {
            for (const auto &[name, member] : fields)
                if (name == key_)
                    event_.*member = value;
        };
        if (level() == event)
            assign(of_event);
        else if (level() == arguments)
            assign(of_arguments);
        return true;
    }

    TimelineBuilder &builder_;
    std::istream &file_;
    long depth_ = 0, events_depth_ = 0;
    std::string key_;
    RawEvent event_;
};

} // namespace

Timeline read_trace(const std::string &path) {
    const std::string name = trace::printable(path);
    std::ifstream file(path, std::ios::binary);
    if (!file)
        throw std::system_error(errno, std::generic_category(), "cannot read " + name);
    try {
        TimelineBuilder builder;
        EventParser parser(builder, file);
        nlohmann::json::sax_parse(file, &parser);
        return builder.finish();
    } catch (const BadTrace &problem) {
        throw std::runtime_error(fmt::format("{} {}", name, problem.what()));
    } catch (const std::ios::failure &error) {
        throw std::system_error(error.code(), "cannot read " + name);
    }
}

} // namespace ctrl::cli
