#include "fpga/runtime/pins.hpp"

#include "fpga/format/error.hpp"
#include "support/setting.hpp"

#include <boost/algorithm/string/trim.hpp>

#include <sstream>

namespace ctrl::fpga {

Pins::Pins() {
    std::istringstream list(setting_of("CTRL_FPGA_VARIANT"));
    for (std::string item; std::getline(list, item, ',');) {
        const std::size_t sign = item.find('=');
        if (sign != std::string::npos)
            from_environment_[boost::trim_copy(item.substr(0, sign))] =
                boost::trim_copy(item.substr(sign + 1));
        else if (!boost::trim_copy(item).empty())
            refuse("CTRL_FPGA_VARIANT has '{}': write kernel=variant, as in matmul=SIMD-4_CU-2",
                   item);
    }
}

void Pins::set(const std::string &kernel, const std::string &variant) {
    const std::lock_guard lock(mutex_);
    if (variant.empty())
        from_code_.erase(kernel);
    else
        from_code_[kernel] = variant;
}

std::string Pins::of(const char *kernel) const {
    const std::lock_guard lock(mutex_);
    for (const Table *table : {&from_code_, &from_environment_})
        if (const auto pin = table->find(kernel); pin != table->end())
            return pin->second;
    return {};
}

} // namespace ctrl::fpga
