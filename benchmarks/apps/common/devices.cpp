#include "devices.hpp"

#include "controllers.hpp"

#include <probe/measure.hpp>

#include <algorithm>
#include <sstream>

namespace bench {

std::vector<std::string> members_of(PCtrl ctrl) {
    std::vector<std::string> members;
    std::istringstream names(Ctrl_Device(ctrl).name);
    for (std::string name; std::getline(names, name, '+');)
        members.push_back(name.substr(0, name.find('=')));
    return members;
}

bool is_one_device_of(PCtrl ctrl, const std::string &backend) {
    const std::vector<std::string> members = members_of(ctrl);
    return members.size() == 1 && members.front().starts_with(backend + ':');
}

double memory_bandwidth(PCtrl ctrl, double footprint) {
    double sum = 0;
    for (const std::string &name : members_of(ctrl)) {
        const OpenControllers member(name, CTRL_POLICY_ASYNC);
        sum += ctrl::probe::memory_bandwidth(
            member.device,
            std::min<double>(footprint, ctrl::probe::usual_footprint(member.device)));
    }
    return sum;
}

} // namespace bench
