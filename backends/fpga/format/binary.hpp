// A binary as it is stored: the vendor's file, unchanged, and then perhaps a seal. The seal is the
// manifest, the size of the vendor's part, a checksum of both, and a mark.
#pragma once

#include "fpga/format/image.hpp"
#include "fpga/format/manifest.hpp"

#include <filesystem>
#include <memory>

namespace ctrl::fpga {

class Binary {
  public:
    // Both throw if the bytes make no sense. Neither reads the circuit itself, which may be huge.
    static Binary open(const std::filesystem::path &file);
    static Binary hold(std::string bytes);

    // Reads every byte of a sealed binary. Throws if any has changed, or if the manifest does not
    // describe the vendor's part.
    void verify() const;

    // What the vendor's runtime takes.
    [[nodiscard]] std::string_view vendor_bytes() const { return vendor_bytes_; }

    Image image;
    std::optional<Manifest> manifest;

  private:
    Binary(std::shared_ptr<const void> owner, std::string_view bytes);

    std::shared_ptr<const void> owner_;
    std::string_view vendor_bytes_, summed_;
    std::uint64_t checksum_ = 0;
};

// What to append to the vendor's file.
std::string seal_for(std::string_view vendor_bytes, std::string_view manifest_json);

// 32 hexadecimal digits.
std::string digest(std::string_view text);

} // namespace ctrl::fpga
