// What a kernel file declares outside its kernels.
#pragma once

#include "common/declared_names.hpp"
#include "fpga/format/manifest.hpp"

#include <map>

namespace ctrl::fpga {

class FileScope {
  public:
    // Takes the whole file, since a kernel may call a function that is defined below it.
    explicit FileScope(const common::Tokens &tokens);

    // Fills in the scalar and the size of a parameter whose type is a number, under any typedef.
    void resolve(ParameterRecord &parameter) const;

    // The body, and the functions that it calls, directly or not.
    [[nodiscard]] common::Tokens reach(const common::Tokens &body) const;

    // Lists the channels that `reached` names.
    void find_channels(const common::Tokens &reached, KernelRecord &kernel) const;

    [[nodiscard]] bool has_channels() const { return !channels_.empty(); }
    [[nodiscard]] bool has_tile_type(const std::string &element) const {
        return tile_types_.contains("HitTile_" + element);
    }

  private:
    struct Scalar {
        CtrlTypeClass type_class;
        std::size_t size;
    };

    void read_declaration(const common::Tokens &tokens);
    void read_channels(const common::Tokens &tokens);
    [[nodiscard]] std::optional<Scalar> scalar_of(const common::Tokens &type) const;

    std::map<std::string, Scalar> typedefs_;
    std::map<std::string, common::Tokens> functions_;
    std::map<std::string, std::string> channels_; // each with its port, if it has one
    common::Names tile_types_;
};

} // namespace ctrl::fpga
