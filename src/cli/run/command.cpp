#include "run/command.hpp"

#include "run/table.hpp"

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <list>
#include <span>
#include <sstream>

namespace ctrl::cli {
namespace {

namespace fs = std::filesystem;

void must(bool done) {
    if (!done)
        refuse("{}", Ctrl_LastError());
}

void check_count(const char *what, std::span<const CtrlPort> ports, std::size_t given) {
    std::string names;
    for (const CtrlPort &port : ports)
        names += fmt::format("{}{}", names.empty() ? "" : ", ", port.name);
    if (given != ports.size())
        refuse("the kernel has {} {} ({}), and the command names {}", ports.size(), what, names,
               given);
}

Table read_input(const std::string &name, const CtrlPort &port, char decimal) {
    try {
        if (port.scalar && name != "-" &&
            (name.find_first_not_of("0123456789+-.,eE") == std::string::npos ||
             !fs::exists(name))) {
            std::istringstream number(name + ";");
            return read_csv(number, port,
                            decimal                               ? decimal
                            : name.find(',') == std::string::npos ? '.'
                                                                  : 0);
        }
        std::ifstream opened(name, std::ios::binary);
        std::istream &file = name == "-" ? std::cin : opened;
        if (!file)
            refuse("it cannot be read: {}", std::strerror(errno));
        return file.peek() == static_cast<unsigned char>(npy_magic[0])
                   ? read_npy(file, port)
                   : read_csv(file, port, decimal);
    } catch (const std::runtime_error &error) {
        refuse("{}, the input '{}': {}", name, port.name, error.what());
    }
}

// A regular file is replaced only once all the outputs are whole.
class Output {
  public:
    explicit Output(const std::string &name) : name_(name) {
        if (name != "-" && (!fs::exists(name) || fs::is_regular_file(name))) {
            target_ = fs::weakly_canonical(fs::absolute(name));
            draft_ = fmt::format("{}.{}.part", target_.string(), getpid());
        }
        file_.reset(name == "-"      ? fdopen(dup(STDOUT_FILENO), "w")
                    : draft_.empty() ? std::fopen(name.c_str(), "w")
                                     : std::fopen(draft_.c_str(), "wx"));
        if (!file_ && errno == EEXIST)
            refuse("{} is named for two outputs", name);
        if (!file_)
            fail();
    }
    Output(const Output &) = delete;
    ~Output() {
        std::error_code ignored;
        fs::remove(draft_, ignored);
    }

    void write(const Table &table) {
        const bool npy = strcasecmp(fs::path(name_).extension().c_str(), ".npy") == 0;
        (npy ? write_npy : write_csv)(file_.get(), table);
        if (std::ferror(file_.get()) || std::fclose(file_.release()) != 0)
            fail();
    }

    void commit() const {
        if (draft_.empty())
            return;
        if (fs::exists(target_))
            fs::permissions(draft_, fs::status(target_).permissions());
        fs::rename(draft_, target_);
    }

  private:
    [[noreturn]] void fail() const {
        refuse("{} cannot be written: {}", name_, std::strerror(errno));
    }

    std::string name_;
    fs::path target_, draft_;
    std::unique_ptr<std::FILE, int (*)(std::FILE *)> file_{nullptr, std::fclose};
};

} // namespace

void run_description(const RunOptions &options) {
    Ctrl_SetErrorMode(CTRL_ERRORS_HOSTED);
    const CtrlDescription *description = ctrl_description_read({}, options.description.c_str());
    must(description);
    const std::span inputs(description->inputs, description->input_count);
    const std::span outputs(description->outputs, description->output_count);
    check_count("inputs", inputs, options.inputs.size());
    if (!options.outputs.empty())
        check_count("outputs", outputs, options.outputs.size());

    std::vector<Table> tables;
    std::vector<CtrlArray> arrays;
    const char decimal = options.decimal.empty() ? '\0' : options.decimal == "comma" ? ',' : '.';
    arrays.reserve(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); i++)
        arrays.push_back(
            tables.emplace_back(read_input(options.inputs[i], inputs[i], decimal)).array);
    std::list<Output> files;
    for (std::size_t i = 0; i < outputs.size(); i++)
        files.emplace_back(options.outputs.empty() ? "-" : options.outputs[i]);

    const std::unique_ptr<CtrlFunction, void (*)(CtrlFunction *)> function(
        ctrl_function_open({}, description, options.device.c_str()), ctrl_function_close);
    must(function != nullptr);
    for (int i = 0; i < description->output_count; i++) {
        const CtrlArray like =
            ctrl_output_like(description, i, arrays.data(), description->input_count);
        arrays.push_back(
            tables.emplace_back(like.type, std::vector(like.shape, like.shape + like.rank)).array);
    }
    // A driver may finish compiling at the first launch, so that one is not the one timed.
    CtrlCallTimes times{};
    for (int call = 0; call < (options.times ? 2 : 1); call++)
        must(ctrl_invoke({}, function.get(), arrays.data(), description->input_count,
                         &arrays[inputs.size()], description->output_count,
                         options.times ? &times : nullptr) == CTRL_OK);
    if (options.times)
        fmt::print(stderr, "on {}: conversion {:.1f} us, transfer {:.1f} us, kernel {:.1f} us\n",
                   Ctrl_Device(ctrl_function_controller(function.get())).name,
                   times.conversion * 1e6, times.transfer * 1e6, times.kernel * 1e6);

    const CtrlPort *port = outputs.data();
    for (Output &file : files) {
        if (options.outputs.empty() && outputs.size() > 1) {
            fmt::print("# {}\n", port->name);
            std::fflush(stdout);
        }
        file.write(tables[inputs.size() + (port++ - outputs.data())]);
    }
    for (const Output &file : files)
        file.commit();
}

} // namespace ctrl::cli
