// The two controllers that an application runs on.
#pragma once

#include <ctrl/controller.h>

#include <boost/core/noncopyable.hpp>

#include <string>

namespace bench {

// Does not own them.
struct Controllers {
    PCtrl device;
    PCtrl host; // a `cpu` controller, for host work that is spread over the cores

    void sync() const {
        Ctrl_GlobalSync(device);
        Ctrl_GlobalSync(host);
    }
};

// Opens both, and destroys them.
struct OpenControllers : Controllers, boost::noncopyable {
    OpenControllers(const std::string &spec, CtrlPolicy policy)
        : Controllers{Ctrl_Open(spec.c_str(), policy), Ctrl_Open("cpu", policy)} {}
    ~OpenControllers() {
        Ctrl_Destroy(device);
        Ctrl_Destroy(host);
    }
};

} // namespace bench
