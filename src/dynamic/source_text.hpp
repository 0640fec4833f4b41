// The user's text with its macros expanded, in the pieces that the macros would have recorded.
#pragma once

#include "common/declared_names.hpp"

#include <ctrl/dynamic.h>

#include <span>

namespace ctrl::dynamic {

// One declaration at file scope, or one body. Its tokens keep their lines.
struct Piece {
    common::Tokens tokens;
    CtrlSite site;
    bool is_function = false; // then without `static` or `inline`
};

struct ExpandedText {
    std::string includes; // the directives, of system headers
    std::vector<Piece> declarations, bodies;
};

// Every site has a file.
ExpandedText expand(const CtrlText &declarations, std::span<const CtrlText> bodies);

std::string line_directive(CtrlSite site);

// Whether an assignment or increment follows the token at `at`.
bool assigns(const common::Tokens &tokens, std::size_t at);

// A hit() or hitGet() of a tile that is named directly.
struct TileUse {
    std::string tile;
    std::vector<int> axes; // for each index, the component of threadId that it is, or -1
    bool assigned;
    int line; // counted from the body's first
};

std::vector<TileUse> tile_uses(const common::Tokens &body);

// Whether some threads may skip some of the body. `macros` is the text that it may draw them from.
bool may_branch(const common::Tokens &expanded, std::string_view body, std::string_view macros);

} // namespace ctrl::dynamic
