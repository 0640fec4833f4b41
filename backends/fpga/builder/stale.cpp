#include "fpga/builder/stale.hpp"

#include "fpga/format/binary.hpp"
#include "fpga/format/error.hpp"
#include "fpga/format/naming.hpp"

#include <algorithm>

namespace ctrl::fpga {
namespace {

namespace fs = std::filesystem;

bool differ(const std::string &a, const std::string &b) {
    return !a.empty() && !b.empty() && a != b;
}

bool is_stale(const fs::path &file, bool same_stem, const Manifest &current) {
    std::optional<Manifest> other;
    try {
        other = Binary::open(file).manifest;
    } catch (const Error &) {
        return false; // a launch reports it
    }
    if (!other)
        return false;
    const bool other_source = differ(other->source, current.source);
    if (current.kernels.empty())
        return same_stem && other_source;
    for (const KernelRecord &kernel : current.kernels)
        for (const KernelRecord &twin : other->kernels)
            if (twin.name == kernel.name && (other_source || differ(twin.body, kernel.body)))
                return true;
    return false;
}

} // namespace

std::vector<fs::path> stale_variants(const fs::path &file, const Manifest &manifest) {
    const std::optional<BinaryName> own = parse_name(file.filename().native());
    std::vector<fs::path> stale;
    for (const fs::path &path : fs::directory_iterator(fs::absolute(file).parent_path()))
        if (const auto name = parse_name(path.filename().native());
            own && name && name->flavour == own->flavour && name->vendor == own->vendor &&
            name->native == own->native && is_stale(path, name->stem == own->stem, manifest))
            stale.push_back(file.parent_path() / path.filename());
    std::ranges::sort(stale);
    return stale;
}

fs::path retire(const fs::path &file) {
    fs::path aside = file.string() + ".stale";
    for (int number = 2; fs::exists(aside); number++)
        aside = fmt::format("{}.stale{}", file.string(), number);
    fs::rename(file, aside);
    return aside;
}

} // namespace ctrl::fpga
