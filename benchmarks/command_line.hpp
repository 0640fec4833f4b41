// What a subcommand of ctrl-bench is, and how it reads its options.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace bench {

// Thrown once help, the version or a usage error has been printed.
struct Exit {
    int status;
};

// Declare the options, then call parse(). What a variable held before is its default.
class CommandLine {
  public:
    CommandLine(const std::string &name, const std::string &summary, int argc, char **argv);
    ~CommandLine();

    void flag(const std::string &name, bool &value, const std::string &help);
    void text(const std::string &name, std::string &value, const std::string &help);
    void choice(const std::string &name, std::string &value,
                const std::vector<std::string> &choices, const std::string &help);
    // Help shows the default unless it is outside the range, where it stands for "not given".
    void integer(const std::string &name, int64_t &value, int64_t low, int64_t high,
                 const std::string &help);
    // The arguments that are not options.
    void positionals(const std::string &name, std::vector<std::string> &values,
                     const std::string &help);
    // Lists a subcommand in the help.
    void subcommand(const std::string &name, const std::string &summary);

    // Makes it an error to give `name` without `other`.
    void needs(const std::string &name, const std::string &other);

    void parse();

  private:
    std::unique_ptr<CLI::App> app_;
    int argc_;
    char **argv_;
};

// A subcommand's file defines `extern const Command NAME_command`. `run` throws on an error.
struct Command {
    const char *summary;
    void (*run)(CommandLine &line);
};

} // namespace bench
