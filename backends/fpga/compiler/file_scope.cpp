#include "fpga/compiler/file_scope.hpp"

#include "fpga/compiler/source_text.hpp"

#include <utility>

namespace ctrl::fpga {
namespace {

using common::is_one_of;
using common::text_at;
using common::Token;
using common::Tokens;

Tokens without_attributes(const Tokens &tokens) {
    Tokens result;
    for (std::size_t i = 0; i < tokens.size(); i++) {
        if (tokens[i].text == "__attribute__")
            i = common::closing(tokens, i + 1);
        else
            result.push_back(tokens[i]);
    }
    return result;
}

// The last name before a bracket, or before the end.
std::string declared_name(const Tokens &declaration) {
    std::string name;
    for (const Token &token : without_attributes(declaration)) {
        if (!token.is_name())
            if (token.text != "*")
                break;
        name = token.text;
    }
    return name;
}

} // namespace

FileScope::FileScope(const Tokens &tokens) {
    Tokens declaration;
    for (std::size_t i = 0; i < tokens.size(); i++) {
        if (tokens[i].text == ";") {
            read_declaration(std::exchange(declaration, {}));
        } else if (tokens[i].text == "{") {
            const std::size_t end = common::closing(tokens, i);
            if (const Tokens head = without_attributes(declaration);
                text_at(head, head.size() - 1) == ")") {
                // Overloads share a name.
                Tokens &bodies = functions_[declared_name(std::exchange(declaration, {}))];
                bodies.insert(bodies.end(), tokens.begin() + i, tokens.begin() + end);
            } else {
                declaration.push_back(tokens[i]);
            }
            i = end;
        } else if (!tokens[i].text.starts_with('#')) {
            declaration.push_back(tokens[i]);
        }
    }
}

void FileScope::read_declaration(const Tokens &tokens) {
    const std::string_view first = text_at(tokens, 0);
    if (first == "CTRL_DEVICE_TILE") {
        tile_types_.emplace(text_at(tokens, 2));
    } else if (first == "channel") {
        read_channels(tokens);
    } else if (first == "typedef" && tokens.size() > 2) {
        if (const auto scalar = scalar_of({tokens.begin() + 1, tokens.end() - 1}))
            typedefs_[tokens.back().text] = *scalar;
    }
}

void FileScope::read_channels(const Tokens &tokens) {
    for (const Tokens &declarator : split_at_commas(tokens)) {
        std::string &port = channels_[declared_name(declarator)];
        for (std::size_t i = 0; i < declarator.size(); i++)
            if (const std::string_view name = text_at(declarator, i + 2);
                common::matches(declarator, i, {"io", "("}) && name.size() > 2)
                port = name.substr(1, name.size() - 2);
    }
}

std::optional<FileScope::Scalar> FileScope::scalar_of(const Tokens &type) const {
    Scalar scalar{CTRL_CLASS_SIGNED, 4};
    for (const Token &token : type) {
        const std::string &word = token.text;
        if (const auto known = typedefs_.find(word); known != typedefs_.end()) {
            scalar = known->second;
            continue;
        }
        if (is_one_of(word, {"float", "double"}))
            scalar = {CTRL_CLASS_REAL, word == "float" ? 4U : 8U};
        else if (is_one_of(word, {"bool", "_Bool"}))
            scalar = {CTRL_CLASS_BOOL, 1};
        else if (is_one_of(word, {"char", "uchar", "int8_t", "uint8_t"}))
            scalar.size = 1;
        else if (is_one_of(word, {"short", "ushort", "int16_t", "uint16_t"}))
            scalar.size = 2;
        else if (is_one_of(word, {"long", "ulong", "int64_t", "uint64_t", "size_t", "ptrdiff_t",
                                  "intptr_t", "uintptr_t"}))
            scalar.size = 8;
        else if (!is_one_of(word,
                            {"const", "signed", "unsigned", "int", "uint", "int32_t", "uint32_t"}))
            return {};
        if (word.starts_with('u') || word == "size_t")
            scalar.type_class = CTRL_CLASS_UNSIGNED;
    }
    return scalar;
}

void FileScope::resolve(ParameterRecord &parameter) const {
    if (const auto scalar = scalar_of(common::tokenize(parameter.type))) {
        parameter.scalar = scalar_name(scalar->type_class, scalar->size);
        parameter.size = scalar->size;
    }
}

Tokens FileScope::reach(const Tokens &body) const {
    Tokens reached = body;
    common::Names seen;
    for (std::size_t i = 0; i < reached.size(); i++)
        if (const auto function = functions_.find(reached[i].text);
            function != functions_.end() && seen.insert(function->first).second)
            reached.insert(reached.end(), function->second.begin(), function->second.end());
    return reached;
}

void FileScope::find_channels(const Tokens &reached, KernelRecord &kernel) const {
    // A variable may have a channel's name, so only the first argument of a call counts.
    const auto used = [&](const std::string &name) {
        for (std::size_t i = 2; i < reached.size(); i++)
            if (const std::string &call = reached[i - 2].text;
                reached[i].text == name && (is_one_of(call, {"ctrl_send", "ctrl_receive"}) ||
                                            call.find("_channel_") != std::string::npos))
                return true;
        return false;
    };
    for (const auto &[name, port] : channels_)
        if (used(name))
            (port.empty() ? kernel.channels : kernel.ports).push_back(port.empty() ? name : port);
}

} // namespace ctrl::fpga
