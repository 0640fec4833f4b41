#include "fpga/compiler/source_text.hpp"

#include "fpga/format/error.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace ctrl::fpga {
namespace {

using common::text_at;
using common::Token;
using common::Tokens;

using Macros = std::map<std::string, std::string, std::less<>>; // each with its whole #define

std::string with_macros(std::string_view pragma, const Macros &macros) {
    std::string before, after;
    std::set<std::string> seen;
    for (std::vector<std::string_view> texts{pragma}; !texts.empty();) {
        const Tokens tokens = common::tokenize(texts.back());
        texts.pop_back();
        for (const Token &token : tokens) {
            if (const auto macro = macros.find(token.text);
                macro != macros.end() && seen.insert(token.text).second) {
                texts.push_back(macro->second);
                before += macro->second + '\n';
                after += "\n#undef " + token.text;
            }
        }
    }
    return before.append(pragma).append(after);
}

} // namespace

SourceText::SourceText(std::string_view preprocessed) {
    Macros macros;
    for (Place place; !preprocessed.empty(); place.line++) {
        const std::string_view line = preprocessed.substr(0, preprocessed.find('\n'));
        preprocessed.remove_prefix(std::min(line.size() + 1, preprocessed.size()));
        const Tokens words = common::tokenize(line);
        const std::string_view directive = text_at(words, 1);
        if (text_at(words, 0) != "#") {
            tokens.insert(tokens.end(), words.begin(), words.end());
        } else if (directive == "define") {
            macros[std::string(text_at(words, 2))] = line;
        } else if (directive == "undef") {
            macros.erase(std::string(text_at(words, 2)));
        } else if (directive == "pragma") {
            tokens.push_back({Token::Kind::quoted, "", with_macros(line, macros)});
        } else if (words.size() > 2 && words[1].kind == Token::Kind::number) {
            place = {
                static_cast<std::size_t>(std::ranges::find(files, words[2].text) - files.begin()),
                std::atoi(words[1].text.c_str()) - 1};
            if (place.file == files.size())
                files.push_back(words[2].text);
        }
        places.resize(tokens.size(), place);
    }
}

std::string SourceText::place_of(std::size_t index) const {
    const auto [file, line] = places.at(index);
    return fmt::format("{}:{}", files[file].substr(1, files[file].size() - 2), line);
}

std::string SourceText::line_directive(std::size_t index) const {
    return fmt::format("\n#line {} {}\n", std::max(places[index].line, 1),
                       files[places[index].file]);
}

std::string SourceText::write(std::size_t begin, std::size_t end) const {
    constexpr int longest_gap = 3;
    std::string text;
    for (std::size_t i = begin; i < end; i++) {
        const int gap = i == begin ? 0 : places[i].line - places[i - 1].line;
        if (i == begin || places[i].file != places[i - 1].file || gap < 0 || gap > longest_gap ||
            tokens[i].text.starts_with('#') || tokens[i - 1].text.starts_with('#'))
            text += line_directive(i);
        else
            text.append(gap, '\n');
        text.append(tokens[i].space).append(tokens[i].text);
    }
    return text + '\n';
}

Tokens SourceText::slice(std::size_t begin, std::size_t end) const {
    return {tokens.begin() + begin, tokens.begin() + end};
}

std::vector<Tokens> split_at_commas(const Tokens &tokens) {
    std::vector<Tokens> parts(tokens.empty() ? 0 : 1);
    int depth = 0;
    for (const Token &token : tokens) {
        depth += common::is_one_of(token.text, {"(", "[", "{"});
        depth -= common::is_one_of(token.text, {")", "]", "}"});
        if (depth == 0 && token.text == ",")
            parts.emplace_back();
        else
            parts.back().push_back(token);
    }
    return parts;
}

std::optional<std::vector<Tokens>> arguments_of(const Tokens &tokens, std::string_view name) {
    if (!common::matches(tokens, 0, {name, "("}) || tokens.back().text != ")")
        return {};
    return split_at_commas({tokens.begin() + 2, tokens.end() - 1});
}

std::string spelling(const Tokens &tokens) {
    std::string text;
    for (std::size_t i = 0; i < tokens.size(); i++) {
        const bool apart =
            i > 0 && (!tokens[i].space.empty() || (tokens[i].is_name() && tokens[i - 1].is_name()));
        text.append(apart ? " " : "").append(tokens[i].text);
    }
    return text;
}

} // namespace ctrl::fpga
