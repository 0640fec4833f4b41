// Finds and loads the backends that are plugins.
#pragma once

#include <ctrl/backend.hpp>

#include <filesystem>
#include <map>

namespace ctrl {

// The files libctrl-NAME.so by name: those in CTRL_BACKEND_PATH, then in ctrl/ beside the library.
std::map<std::string, std::filesystem::path> find_plugins();

// Throws if the file is no plugin of this version. The library is never unloaded.
std::unique_ptr<backend::Backend> load_plugin(const std::filesystem::path &file,
                                              const backend::Host &host);

} // namespace ctrl
