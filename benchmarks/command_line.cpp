#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <ctrl/controller.h>
#include <fmt/core.h>

#include <charconv>

namespace bench {

CommandLine::CommandLine(const std::string &name, const std::string &summary, int argc, char **argv)
    : app_(std::make_unique<CLI::App>(summary, name)), argc_(argc), argv_(argv) {
    app_->set_version_flag("--version", std::string("ctrl-bench ") + Ctrl_Version());
    app_->failure_message([name](const CLI::App *, const CLI::Error &error) {
        return fmt::format("{0}: {1}\nRun '{0} --help' for the usage.\n", name, error.what());
    });
}

CommandLine::~CommandLine() = default;

void CommandLine::flag(const std::string &name, bool &value, const std::string &help) {
    app_->add_flag(name, value, help);
}

void CommandLine::text(const std::string &name, std::string &value, const std::string &help) {
    // An empty value, as from an unset shell variable, must not pass for an option left out.
    app_->add_option(name, value, help)->capture_default_str()->check([](const std::string &text) {
        return text.empty() ? "the value is empty" : "";
    });
}

void CommandLine::choice(const std::string &name, std::string &value,
                         const std::vector<std::string> &choices, const std::string &help) {
    app_->add_option(name, value, help)
        ->capture_default_str()
        ->transform(CLI::IsMember(choices, CLI::ignore_case));
}

void CommandLine::integer(const std::string &name, int64_t &value, int64_t low, int64_t high,
                          const std::string &help) {
    // CLI11's own conversion would read 0640 as octal.
    const auto convert = [name, &value, low, high](const std::string &text) {
        const char *last = text.data() + text.size();
        const auto [end, error] = std::from_chars(text.data(), last, value);
        if (error != std::errc() || end != last || value < low || value > high)
            throw CLI::ValidationError(
                name, fmt::format("'{}' is not a whole number from {} to {}", text, low, high));
    };
    CLI::Option *option = app_->add_option_function<std::string>(name, convert, help);
    option->type_name("N");
    if (value >= low && value <= high)
        option->default_str(std::to_string(value));
}

void CommandLine::positionals(const std::string &name, std::vector<std::string> &values,
                              const std::string &help) {
    app_->add_option(name, values, help);
}

void CommandLine::subcommand(const std::string &name, const std::string &summary) {
    app_->add_subcommand(name, summary);
}

void CommandLine::needs(const std::string &name, const std::string &other) {
    app_->get_option(name)->needs(other);
}

void CommandLine::parse() {
    try {
        app_->parse(argc_, argv_);
    } catch (const CLI::ParseError &error) {
        throw Exit{app_->exit(error) == 0 ? 0 : 2};
    }
}

} // namespace bench
