// Files of `key value` lines.
#pragma once

#include "spike.hpp"

#include <apps/common/line_reader.hpp>

#include <unordered_map>

namespace bench {

// A file's keys may be any whole numbers. They are numbered from 0 as they first come.
class ReadingFile {
  public:
    ReadingFile(const std::string &path, int64_t most_keys);

    // Empty at the end. From a pipe it gives one at a time, so that a slow stream is not held back.
    Readings next();

    // The lines of readings that it has given. Another thread may call this while it reads on.
    std::string format(Readings readings) const;

  private:
    bool take_line();

    LineReader lines_;
    size_t part_size_;
    std::vector<Reading> part_;
    std::vector<uint64_t> names_; // it never moves
    std::unordered_map<uint64_t, uint32_t> numbers_;
    int titles_ = 0;
};

// With no `names`, a key is written as it is.
std::string format_readings(Readings readings, std::span<const uint64_t> names = {});

} // namespace bench
