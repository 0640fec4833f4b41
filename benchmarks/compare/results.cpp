#include "results.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <sstream>

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

const char *status_name(const Outcome &outcome) {
    return outcome.measured()                           ? "measured"
           : outcome.status == Outcome::Status::skipped ? "skipped"
                                                        : "failed";
}

std::string excuse(const Outcome &outcome) {
    return fmt::format("{}: {}", status_name(outcome), outcome.note);
}

std::string side_line(const std::string &name, const Outcome &outcome, const Case &the_case) {
    if (!outcome.measured())
        return fmt::format("    {:<26} {}", name, excuse(outcome));
    const double microseconds = outcome.median() / the_case.count * 1e6;
    const bool tiny = microseconds < 0.01;
    return fmt::format("    {:<26} {:>10.3f} {}/{:<6}", name, microseconds * (tiny ? 1e3 : 1),
                       tiny ? "ns" : "us", the_case.unit);
}

} // namespace

Results::Results(std::FILE *lines)
    : lines_(lines), entries_(std::make_unique<Json>(Json::array())) {}

Results::~Results() = default;

void Results::add(const std::string &row, const Case &the_case, const Measurement &measurement) {
    print(fmt::format("{:<3} {}", row, the_case.name));
    print(side_line("libctrl", measurement.ours, the_case));
    Json entry = {
        {"row", row}, {"case", the_case.name}, {"count", the_case.count}, {"unit", the_case.unit}};
    entry.update(describe(measurement.ours));
    for (size_t i = 0; i < the_case.peers.size(); i++) {
        const Peer &peer = the_case.peers[i];
        const Outcome &outcome = measurement.peers[i];
        std::string line = side_line(peer.name, outcome, the_case);
        Json described = {{"name", peer.name}, {"target", peer.target}};
        described.update(describe(outcome));
        if (outcome.measured() && measurement.ours.measured()) {
            const double ratio = outcome.median() / measurement.ours.median();
            const bool met = ratio >= peer.target;
            described.update({{"ratio", ratio}, {"met", met}});
            line += fmt::format(" {:6.2f}x, target {}x: {}", ratio, peer.target,
                                met ? "met" : "missed");
        }
        if (outcome.measured() && !outcome.note.empty())
            line += fmt::format("  ({})", outcome.note);
        print(line);
        entry["peers"].push_back(described);
    }
    entries_->push_back(entry);
}

void Results::add(const std::string &row, const Table &table) {
    print(fmt::format("{:<3} {}", row, table.name));
    std::string heading(30, ' ');
    for (const Table::Column &column : table.columns)
        heading += fmt::format(" {:>13}", column.name);
    print(heading);
    Json entry = {{"row", row}, {"case", table.name}, {"status", "reported"}};
    for (const Table::Line &line : table.lines) {
        std::string text = fmt::format("    {:<26}", line.name);
        Json described = {{"name", line.name}};
        for (size_t i = 0; i < line.figures.size(); i++) {
            text += fmt::format(" {:>13.{}f}", line.figures[i], table.columns.at(i).decimals);
            described[table.columns[i].name] = line.figures[i];
        }
        if (!line.note.empty())
            described["note"] = line.note;
        print(text + "  " + line.note);
        entry["lines"].push_back(described);
    }
    entries_->push_back(entry);
}

void Results::add(const std::string &row, const Outcome &outcome) {
    print(fmt::format("{:<3} {}", row, excuse(outcome)));
    Json entry = {{"row", row}};
    entry.update(describe(outcome));
    entries_->push_back(entry);
}

void Results::add_printed(const std::string &text) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with("{\"results\":")) {
            print(line);
            continue;
        }
        const Json object = Json::parse(line);
        entries_->insert(entries_->end(), object["results"].begin(), object["results"].end());
    }
}

std::string Results::json() const {
    // A peer's last words may not be UTF-8.
    return Json{{"results", *entries_}}.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json Results::describe(const Outcome &outcome) {
    failures_ += outcome.status == Outcome::Status::failed;
    Json described = {{"status", status_name(outcome)}};
    if (outcome.measured())
        described.update({{"seconds", outcome.median()}, {"repeats", outcome.seconds}});
    if (!outcome.note.empty())
        described[outcome.measured() ? "setting" : "reason"] = outcome.note;
    return described;
}

void Results::print(const std::string &line) const {
    fmt::print(lines_, "{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    std::fflush(lines_);
}

} // namespace bench
