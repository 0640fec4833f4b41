#include "devices/plugin.hpp"

#include "errors/error.hpp"
#include "support/search_path.hpp"

#include <dlfcn.h>

namespace ctrl {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> plugin_folders() {
    std::vector<fs::path> folders = search_path("CTRL_BACKEND_PATH");
    if (Dl_info self; dladdr(reinterpret_cast<void *>(&plugin_folders), &self))
        folders.push_back(fs::path(self.dli_fname).parent_path() / "ctrl");
    return folders;
}

template <class Function>
Function *symbol(void *library, const char *name, const fs::path &file) {
    void *found = dlsym(library, name);
    if (!found)
        raise(CTRL_ERROR_NO_DEVICE, "{} is not a backend: it lacks {}", file.string(), name);
    return reinterpret_cast<Function *>(found);
}

} // namespace

std::map<std::string, fs::path> find_plugins() {
    constexpr std::string_view prefix = "libctrl-";
    std::map<std::string, fs::path> plugins;
    for (const fs::path &folder : plugin_folders()) {
        std::error_code absent;
        for (const fs::path &file : fs::directory_iterator(folder, absent))
            if (const std::string stem = file.stem();
                stem.starts_with(prefix) && file.extension() == ".so")
                plugins.emplace(stem.substr(prefix.size()), fs::absolute(file));
    }
    return plugins;
}

std::unique_ptr<backend::Backend> load_plugin(const fs::path &file, const backend::Host &host) {
    void *library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library)
        raise(CTRL_ERROR_NO_DEVICE, "{}", dlerror());
    const int version = symbol<int()>(library, "ctrl_backend_version", file)();
    if (version != backend::interface_version)
        raise(CTRL_ERROR_NO_DEVICE,
              "{} was built for version {} of the backend interface, not {}: rebuild it",
              file.string(), version, backend::interface_version);
    std::unique_ptr<backend::Backend> made;
    symbol<void(const backend::Host &, std::unique_ptr<backend::Backend> &)>(
        library, "ctrl_backend_create", file)(host, made);
    return made;
}

} // namespace ctrl
