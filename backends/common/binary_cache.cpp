#include "common/binary_cache.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <tuple>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace ctrl::common {
namespace {

namespace fs = std::filesystem;

// Far above any kernel's size: a larger file is not one of ours, and is not read into memory.
constexpr std::uintmax_t max_entry_size = 1U << 28U;
constexpr std::size_t digest_size = 32;
// What an entry counts for at least. That bounds their number, and so the cost of `evict`.
constexpr std::uintmax_t least_entry_size = 1U << 18U;

// Each part's hash seeds the next, so text that moves from one part to another changes the result.
std::string digest(std::initializer_list<std::string_view> parts) {
    XXH128_hash_t hash{};
    for (const std::string_view part : parts)
        hash = XXH3_128bits_withSeed(part.data(), part.size(), hash.low64 ^ hash.high64);
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

// An entry is the digest of its name and its binary, then the binary.
std::string checksum(const fs::path &path, std::string_view binary) {
    return digest({path.filename().native(), binary});
}

std::optional<std::string> read_entry(const fs::path &path) try {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error || size < digest_size || size > max_entry_size)
        return {};
    std::string expected(digest_size, '\0'), binary(size - digest_size, '\0');
    std::ifstream file(path, std::ios::binary);
    if (!file.read(expected.data(), digest_size).read(binary.data(), std::ssize(binary)) ||
        expected != checksum(path, binary))
        return {};
    return binary;
} catch (const std::bad_alloc &) {
    return {};
}

// There is no fsync: the checksum catches what a power cut leaves.
void write_entry(const fs::path &path, const std::string &binary) {
    std::error_code ignored;
    fs::create_directories(path.parent_path(), ignored);
    const std::string entry = checksum(path, binary) + binary;
    std::string temporary = path.native() + ".XXXXXX";
    const int file = mkostemp(temporary.data(), O_CLOEXEC);
    if (file < 0)
        return;
    const bool whole = write(file, entry.data(), entry.size()) == std::ssize(entry);
    if (close(file) != 0 || !whole || std::rename(temporary.c_str(), path.c_str()) != 0)
        fs::remove(temporary, ignored);
}

// An entry's time is that of its last use. One that is removed under a reader stays whole for it.
void evict(const fs::path &folder, std::uintmax_t capacity) try {
    std::vector<std::tuple<time_t, long, std::uintmax_t, fs::path>> entries;
    std::uintmax_t total = 0;
    for (const fs::path &path : fs::directory_iterator(folder)) {
        const std::string name = path.stem(); // also of a draft that a killed process has left
        struct stat file {};
        if (name.size() != digest_size ||
            name.find_first_not_of("0123456789abcdef") != std::string::npos ||
            lstat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode))
            continue;
        const auto size = std::max<std::uintmax_t>(file.st_size, least_entry_size);
        entries.emplace_back(file.st_mtim.tv_sec, file.st_mtim.tv_nsec, size, path);
        total += size;
    }
    if (total <= capacity)
        return;
    std::ranges::sort(entries);
    for (const auto &[seconds, nanoseconds, size, path] : entries) {
        if (total <= capacity)
            break;
        unlink(path.c_str());
        total -= size;
    }
} catch (const fs::filesystem_error &) {
    return;
}

} // namespace

fs::path BinaryCache::default_folder() {
    // The XDG specification has a relative or empty path ignored.
    if (const char *cache = std::getenv("XDG_CACHE_HOME"); cache && cache[0] == '/')
        return fs::path(cache) / "ctrl";
    if (const char *home = std::getenv("HOME"); home && home[0] == '/')
        return fs::path(home) / ".cache" / "ctrl";
    return {};
}

std::string BinaryCache::get(std::initializer_list<std::string_view> key,
                             const std::function<std::string()> &build) const {
    if (folder_.empty())
        return build();
    const fs::path path = folder_ / digest(key);
    if (std::optional<std::string> kept = read_entry(path)) {
        utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
        return std::move(*kept);
    }
    std::string binary = build();
    write_entry(path, binary);
    evict(folder_, capacity_);
    return binary;
}

} // namespace ctrl::common
