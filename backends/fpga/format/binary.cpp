#include "fpga/format/binary.hpp"

#include "fpga/format/bytes.hpp"
#include "fpga/format/signature.hpp"

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace ctrl::fpga {
namespace {

constexpr std::string_view mark = "CTRLFPGA";

struct Footer {
    std::uint64_t vendor_size, checksum;
};

std::uint64_t checksum_of(std::string_view vendor_bytes, std::string_view json) {
    return XXH64(json.data(), json.size(), XXH64(vendor_bytes.data(), vendor_bytes.size(), 0));
}

} // namespace

Binary::Binary(std::shared_ptr<const void> owner, std::string_view bytes)
    : owner_(std::move(owner)), vendor_bytes_(bytes) {
    const bool xclbin = bytes.starts_with(xclbin_magic);
    if (!xclbin && !bytes.starts_with("\177ELF"))
        refuse("it is neither an aocx nor an xclbin");
    if (bytes.ends_with(mark)) {
        const std::size_t end = bytes.size() - mark.size() - sizeof(Footer);
        const auto footer = read_at<Footer>(bytes, end, "the seal");
        vendor_bytes_ = slice(bytes.substr(0, end), 0, footer.vendor_size, "the seal");
        summed_ = bytes.substr(footer.vendor_size, end - footer.vendor_size);
        checksum_ = footer.checksum;
        manifest = parse_manifest(summed_);
    }
    image = xclbin ? read_xclbin(vendor_bytes_) : read_aocx(vendor_bytes_);
}

Binary Binary::open(const std::filesystem::path &file) {
    namespace ipc = boost::interprocess;
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    if (error == std::errc::not_supported)
        refuse("it is not a regular file");
    if (error)
        refuse("it cannot be read: {}", error.message());
    if (size == 0)
        refuse("it is empty");
    try {
        const auto region = std::make_shared<ipc::mapped_region>(
            ipc::file_mapping(file.c_str(), ipc::read_only), ipc::read_only);
        return {region, {static_cast<const char *>(region->get_address()), region->get_size()}};
    } catch (const ipc::interprocess_exception &failure) {
        refuse("it cannot be read: {}", failure.what());
    }
}

Binary Binary::hold(std::string bytes) {
    const auto owner = std::make_shared<std::string>(std::move(bytes));
    return {owner, *owner};
}

void Binary::verify() const {
    if (!manifest)
        return;
    if (checksum_of(vendor_bytes_, summed_) != checksum_)
        refuse("it is damaged: its checksum is wrong");
    for (const KernelRecord &kernel : manifest->kernels)
        check_entry(kernel, image);
}

std::string seal_for(std::string_view vendor_bytes, std::string_view manifest_json) {
    const Footer footer{vendor_bytes.size(), checksum_of(vendor_bytes, manifest_json)};
    return std::string(manifest_json)
        .append(reinterpret_cast<const char *>(&footer), sizeof footer)
        .append(mark);
}

std::string digest(std::string_view text) {
    const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

} // namespace ctrl::fpga
