#include "dynamic/c_compiler.hpp"

#include "common/binary_cache.hpp"
#include "dynamic/interned.hpp"
#include "errors/error.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <iterator>
#include <sstream>

namespace ctrl::dynamic {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr char headers[] =
#include "kernel_headers.inc"
    ;

// In the preprocessor's output, what follows this is the source's.
constexpr std::string_view mark = "struct CtrlEndOfHeaders;\n";

Words words_of(const std::string &text) {
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

// $CC may have arguments of its own. The program is given its whole path.
Words find_compiler() {
    const char *setting = std::getenv("CC"), *path = std::getenv("PATH");
    Words command = words_of(setting ? setting : "");
    if (command.empty())
        command = {"cc"};
    std::istringstream folders(command[0].find('/') != std::string::npos ? "." : path ? path : "");
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (const fs::path file = fs::path(folder) / command[0]; access(file.c_str(), X_OK) == 0) {
            command[0] = fs::absolute(file);
            return command;
        }
    }
    raise(CTRL_ERROR_COMPILE,
          "a kernel from text needs a C compiler, and there is no '{}': install gcc or clang, or "
          "name one in CC",
          command[0]);
}

class ScratchFolder {
  public:
    ScratchFolder() : path_((fs::temp_directory_path() / "ctrl-XXXXXX").native()) {
        if (!mkdtemp(path_.data()))
            raise(CTRL_ERROR_COMPILE, "the folder {} cannot be made: {}; set TMPDIR", path_,
                  std::strerror(errno));
    }
    ~ScratchFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }
    ScratchFolder(const ScratchFolder &) = delete;

    std::string operator/(const char *name) const { return path_ + "/" + name; }

  private:
    std::string path_;
};

std::string read(const std::string &file) {
    std::ostringstream text;
    text << std::ifstream(file, std::ios::binary).rdbuf();
    return text.str();
}

// False if it is known to have failed: an interpreter may collect the status before we can.
bool run(const Words &command, const std::string &log) {
    std::vector<char *> arguments;
    for (const std::string &word : command)
        arguments.push_back(const_cast<char *>(word.c_str()));
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    const int error =
        posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        raise(CTRL_ERROR_COMPILE, "{} cannot be run: {}", command[0], std::strerror(error));
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

// What `keep` makes of the compiler's output.
std::string build(const std::string &source, const std::string &options,
                  std::string (*keep)(std::string output)) {
    Words command = find_compiler();
    std::string identity =
        fmt::format("{} {} {}", fs::canonical(command[0]).native(), fs::file_size(command[0]),
                    fs::last_write_time(command[0]).time_since_epoch().count());
    for (const std::string &word :
         words_of("-std=c11 -D_DEFAULT_SOURCE -fno-show-column " + options))
        command.push_back(word);
    for (const std::string &word : command)
        identity += " " + word;

    const std::string_view prelude(headers, sizeof headers - 1);
    return common::BinaryCache().get({identity, prelude, source}, [&] {
        const ScratchFolder folder;
        if (!(std::ofstream(folder / "kernel.c") << prelude << mark << source << '\n').flush())
            raise(CTRL_ERROR_COMPILE, "{} cannot be written: {}; set TMPDIR", folder / "kernel.c",
                  std::strerror(errno));
        command.insert(command.end(), {folder / "kernel.c", "-o", folder / "output"});
        if (options.find("-shared") != std::string::npos)
            command.emplace_back("-lm");
        if (run(command, folder / "log") && fs::exists(folder / "output"))
            return keep(read(folder / "output"));
        std::string log = read(folder / "log");
        log.erase(log.find_last_not_of('\n') + 1);
        raise(CTRL_ERROR_COMPILE, "it does not compile:\n{}",
              log.empty() ? command[0] + " failed without a word" : log);
    });
}

struct Loaded {
    void *handle;
};

// It is loaded from memory, since the cache may be absent and /tmp may forbid execution.
void *load(const std::string &library) {
    // The loader takes a path that it has seen for the same library, so each is spelled anew.
    static std::atomic<std::uint64_t> loads{0};
    std::string path = "/proc/self/fd/";
    for (std::uint64_t bits = ++loads; bits != 0; bits /= 2)
        path += bits % 2 ? "./" : "/";

    // R and Python keep libctrl's symbols to the module that loaded it. They are shared only at
    // need, since those of its own libraries go with them.
    if (Dl_info self; library.find("ctrl_fail") != std::string::npos && dladdr(headers, &self))
        dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);

    const int file = memfd_create("ctrl-kernel", MFD_CLOEXEC);
    const bool written = write(file, library.data(), library.size()) == std::ssize(library);
    void *handle = written ? dlopen((path + std::to_string(file)).c_str(), RTLD_NOW) : nullptr;
    const std::string cause = handle ? "" : written ? dlerror() : std::strerror(errno);
    close(file);
    if (!handle)
        raise(CTRL_ERROR_COMPILE, "its compiled code cannot be loaded: {}", cause);
    return handle;
}

const char *options_for(Effort effort) {
    switch (effort) {
    case Effort::optimise:
        return "-O2 -w " CTRL_USER_FLAGS;
    case Effort::quick:
        return "-O1 -fexceptions -Werror=implicit-function-declaration " CTRL_USER_FLAGS;
    case Effort::quick_cxx:
        return "-x c++ -std=c++20 -O1 -w " CTRL_USER_FLAGS;
    case Effort::check:
        break;
    }
    return "-Werror=implicit-function-declaration -Werror=int-conversion "
           "-Werror=incompatible-pointer-types -Werror=return-type";
}

} // namespace

std::string preprocess(const std::string &source) {
    return build(source, "-E -dI -w", [](std::string output) {
        output.erase(0, output.find(mark));
        return output;
    });
}

const void *compile(const std::string &source, Effort effort, const char *symbol) {
    const std::string library =
        build(source, fmt::format("-shared -fPIC -s {}", options_for(effort)),
              [](std::string output) { return output; });
    if (!symbol)
        return nullptr;
    // Nothing is ever unloaded, so a pipeline that is opened again must find its first copy.
    const Loaded &loaded =
        interned<Loaded>(library, [&] { return std::make_unique<Loaded>(Loaded{load(library)}); });
    const void *address = dlsym(loaded.handle, symbol);
    if (!address)
        raise(CTRL_ERROR_COMPILE, "its compiled code lacks {}: check the options in CC", symbol);
    return address;
}

} // namespace ctrl::dynamic
