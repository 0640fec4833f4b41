// Kernels that are defined while the program runs, and own what the macros would have made static.
#pragma once

#include "dynamic/signature.hpp"

#include <ctrl/dynamic.h>

#include <bitset>
#include <deque>
#include <memory>
#include <span>

namespace ctrl::dynamic {

// It is constant once it has been made, and lives until the process ends.
class Definition : public CtrlPrototype {
  public:
    struct Implementation : CtrlImplementation {
        std::string host_source, includes; // of a GENERIC or CPU one
    };

    // What a launch must give a tile for the kernel to stay inside it.
    struct Bound {
        int parameter;
        int dimension;       // -1 for the number of its elements
        int axis;            // of the thread space that it must cover, or -1
        std::int64_t length; // with no axis, what it must be
    };

    // `types` has each parameter's.
    Definition(const Signature &signature, std::span<const CtrlType> types);
    Definition(const Definition &) = delete;

    static const Definition &of(const CtrlPrototype &prototype) {
        return static_cast<const Definition &>(prototype);
    }

    // These serve whoever makes it.
    const char *keep(std::string_view text) { return texts_.emplace_back(text).c_str(); }
    Implementation &add(CtrlKind kind, CtrlSite site);
    void declare(CtrlSite site, const CtrlType &tile_type);
    void declare(CtrlSite site, std::string_view text, bool is_function);
    // A native kernel's. If no kind is given, the file's name tells it.
    void add_file(const std::string &file, std::optional<CtrlKind> kind = {});

    // Everything that tells one native kernel's files from another's.
    [[nodiscard]] std::string identity() const;

    // Checks the arguments, fills in the argument block, and returns the thread space.
    Ctrl_Thread bind(std::span<const CtrlArgument> arguments, const Ctrl_Thread *threads,
                     std::byte *block) const;

    std::vector<Bound> bounds;

    // What decides the thread space of a launch that gives none.
    std::optional<Ctrl_Thread> usual_threads;
    int axes_named = 3; // up to the last component of threadId that a body may read
    std::bitset<CTRL_MAX_PARAMETERS> indexed_flat; // the tiles that a body gives one index

  private:
    CtrlDeclaration &declare(CtrlSite site);
    [[nodiscard]] Ctrl_Thread threads_for(std::span<const CtrlArgument> arguments) const;
    void check_alike(std::span<const CtrlArgument> arguments, std::int64_t count) const;

    std::deque<std::string> texts_;
    std::vector<CtrlParameter> parameters_;
    std::vector<CtrlAccess> access_;
    std::optional<CtrlWorkGroup> work_group_;
    std::deque<Implementation> implementations_;
    std::vector<CtrlImplementation *> offered_;
    std::deque<CtrlType> tile_types_;
    std::deque<CtrlDeclaration> declarations_;
    const CtrlDeclaration *newest_declaration_ = nullptr;
};

// The text of a file that a user names. Throws past the limit.
std::string read_text(const std::string &file, std::size_t limit);

inline constexpr std::size_t max_source_bytes = std::size_t{16} << 20;

// One that has no file yet.
std::unique_ptr<Definition> native_definition(const Signature &signature);

const Definition &define_native(const char *signature, std::span<const char *const> files);

} // namespace ctrl::dynamic
