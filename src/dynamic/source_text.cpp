#include "dynamic/source_text.hpp"

#include "dynamic/c_compiler.hpp"
#include "errors/error.hpp"

#include <sstream>

namespace ctrl::dynamic {
namespace {

using namespace common;

constexpr std::string_view separator = "ctrl_next_text";

// Reads the preprocessor's output, and puts each line of the user's back where it stood.
class OutputReader {
  public:
    explicit OutputReader(std::span<const CtrlText> texts) : texts_(texts) {}

    void read(const std::string &line) {
        const Tokens tokens = tokenize(line);
        if (text_at(tokens, 0) == "#" && tokens.size() > 2 &&
            tokens[1].kind == Token::Kind::number) {
            depth_ += text_at(tokens, 3) == "1" ? 1 : text_at(tokens, 3) == "2" ? -1 : 0;
            number_ = std::stol(tokens[1].text);
            return;
        }
        if (depth_ == 0 && !tokens.empty())
            take(line, tokens);
        number_++;
    }

    std::vector<std::string> expansions;
    std::string includes;

  private:
    void take(const std::string &line, const Tokens &tokens) {
        if (tokens[0].text == separator && expansions.size() < texts_.size()) {
            written_ = texts_[expansions.size()].site.line;
            expansions.emplace_back();
        } else if (matches(tokens, 0, {"#", "include", "<"})) {
            includes += line + "\n";
        } else if (matches(tokens, 0, {"#", "include"})) {
            // The cache would not notice a change to it.
            raise(CTRL_ERROR_COMPILE, "it includes {}: give that file's text as declarations",
                  text_at(tokens, 2));
        } else if (!expansions.empty()) {
            constexpr long most_lines = 1 << 20; // the user's own #line may say anything
            std::string &text = expansions.back();
            text.append(std::clamp(number_ - written_, 0L, most_lines), '\n');
            written_ = std::max(written_, number_);
            text += matches(tokens, 0, {"#", "pragma"})
                        ? fmt::format(" _Pragma({})", quote(line.substr(line.find("pragma") + 7)))
                        : " " + line;
        }
    }

    std::span<const CtrlText> texts_;
    int depth_ = 0; // of included files
    long number_ = 0, written_ = 0;
};

int lines_in(std::string_view text) {
    return static_cast<int>(std::ranges::count(text, '\n'));
}

// The declaration that begins at `at`, which is moved past it.
Piece next_declaration(const Tokens &tokens, std::size_t &at, CtrlSite site) {
    const std::size_t first = at;
    bool function = false, may_be_function = true, ended = false;
    for (; at < tokens.size() && !ended; at++) {
        const std::string &text = tokens[at].text;
        may_be_function &= !is_one_of(text, {"typedef", "=", "_Static_assert"});
        function |= may_be_function && text == "(" && text_at(tokens, at + 1) != "*" &&
                    !is_one_of(text_at(tokens, at - 1),
                               {"__attribute__", "_Alignas", "__typeof__", "_Pragma"});
        ended = text == ";" || (function && text == "{");
        if (is_one_of(text, {"(", "[", "{"}))
            at = closing(tokens, at);
    }
    Piece piece{{tokens.begin() + first, tokens.begin() + at}, site, function};
    piece.tokens[0].space.clear();
    if (function)
        for (auto token = piece.tokens.begin(); token->text != "("; ++token)
            if (is_one_of(token->text, {"static", "inline", "extern"}))
                token->text.clear();
    return piece;
}

std::vector<Piece> split_declarations(const Tokens &tokens, CtrlSite site) {
    std::vector<Piece> pieces;
    for (std::size_t at = 0; at < tokens.size();) {
        site.line += lines_in(tokens[at].space);
        pieces.push_back(next_declaration(tokens, at, site));
        site.line += lines_in(join(pieces.back().tokens));
    }
    return pieces;
}

// Otherwise the compiler would blame the text that we put after it.
void check_brackets(const Tokens &tokens, CtrlSite site) {
    std::vector<std::pair<char, int>> open;
    for (const Token &token : tokens) {
        site.line += lines_in(token.space);
        if (is_one_of(token.text, {"(", "[", "{"})) {
            open.emplace_back(token.text[0], site.line);
        } else if (is_one_of(token.text, {")", "]", "}"})) {
            if (open.empty())
                raise(CTRL_ERROR_COMPILE, "{}: this '{}' closes nothing", to_string(site),
                      token.text);
            if (open.back().first != (token.text == ")" ? '(' : token.text == "]" ? '[' : '{'))
                break;
            open.pop_back();
        }
    }
    if (!open.empty())
        raise(CTRL_ERROR_COMPILE, "{}:{}: this '{}' is never closed", site.file, open.back().second,
              open.back().first);
}

} // namespace

bool assigns(const Tokens &tokens, std::size_t at) {
    std::string symbols;
    for (at++; at < tokens.size() && tokens[at].kind == Token::Kind::symbol &&
               (symbols.empty() || tokens[at].space.empty());
         at++)
        symbols += tokens[at].text;
    for (const char *word :
         {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"})
        if (symbols.starts_with(word))
            return !symbols.starts_with("==");
    return false;
}

std::string line_directive(CtrlSite site) {
    return fmt::format("\n#line {} {}\n", site.line, quote(site.file));
}

ExpandedText expand(const CtrlText &declarations, std::span<const CtrlText> bodies) {
    std::vector<CtrlText> texts{declarations};
    texts.insert(texts.end(), bodies.begin(), bodies.end());
    // A kernel never takes a tile, and without that call its code does not depend on its place.
    std::string source = "#define ctrl_take(...) 0\n";
    for (const auto &[text, site] : texts) {
        const std::string_view view = text;
        source += fmt::format("\n\n{}{}{}", separator, line_directive(site),
                              view.substr(view.starts_with("\xef\xbb\xbf") ? 3 : 0));
    }

    OutputReader reader(texts);
    std::istringstream output(preprocess(source));
    for (std::string line; std::getline(output, line);)
        reader.read(line);
    if (reader.expansions.size() != texts.size())
        raise(CTRL_ERROR_COMPILE, "a comment or an #if is not closed in the text that opens it");

    ExpandedText result{std::move(reader.includes), {}, {}};
    for (std::size_t i = 0; i < texts.size(); i++) {
        Tokens tokens = tokenize(reader.expansions[i]);
        check_brackets(tokens, texts[i].site);
        if (i == 0)
            result.declarations = split_declarations(tokens, texts[i].site);
        else
            result.bodies.push_back({std::move(tokens), texts[i].site});
    }
    return result;
}

// hit(t, i, j) has become ((t).data[(guard, ctrl_offset(last, ctrl_scale(i, stride) + ...))]).
std::vector<TileUse> tile_uses(const Tokens &body) {
    std::vector<TileUse> uses;
    int line = 0;
    for (std::size_t i = 0; i < body.size(); i++) {
        line += lines_in(body[i].space);
        if (!matches(body, i, {"ctrl_offset", "(", "("}) ||
            !matches(body, i + 4, {")", ".", "view", ".", "last", ","}))
            continue;
        TileUse use{body[i + 3].text, {}, assigns(body, closing(body, i + 1) + 3), line};
        for (std::size_t at = i + 10; text_at(body, at) == "ctrl_scale";
             at = closing(body, at + 1) + 2) {
            const bool plain = matches(body, at + 2, {"threadId", "."}) &&
                               is_one_of(text_at(body, at + 4), {"x", "y", "z"}) &&
                               text_at(body, at + 5) == ",";
            use.axes.push_back(plain ? body[at + 4].text[0] - 'x' : -1);
        }
        uses.push_back(std::move(use));
    }
    return uses;
}

// Our own macros expand to operators that branch, so those are sought in what the user wrote.
bool may_branch(const Tokens &expanded, std::string_view body, std::string_view macros) {
    for (std::size_t i = 0; i < expanded.size(); i++) {
        if (is_one_of(expanded[i].text, {"if", "switch", "goto", "return"}) ||
            (expanded[i].text == "while" && !matches(expanded, i + 1, {"(", "0", ")"})))
            return true;
        if (expanded[i].text == "for")
            for (std::size_t at = i, end = closing(expanded, i + 1); at < end; at++)
                if (expanded[at].text == "threadId")
                    return true;
    }
    const auto has_operator = [](std::string_view text) {
        return std::ranges::any_of(std::array{"?", "&&", "||"}, [&](const char *word) {
            return text.find(word) != std::string_view::npos;
        });
    };
    return has_operator(body) ||
           (macros.find('#') != std::string_view::npos && has_operator(macros));
}

} // namespace ctrl::dynamic
