#include "opencl/translation.hpp"

#include "opencl/address_spaces.hpp"
#include "opencl/c_library.hpp"
#include "opencl/c_syntax.hpp"
#include "support/raise.hpp"

#include <ctrl/backend.hpp>

#include <fmt/core.h>

#include <utility>

namespace ctrl::opencl {
namespace {

using namespace common;

// Names in C that OpenCL C has taken.
Names taken_names() {
    return {"global",    "local",      "constant",   "private",   "kernel",   "generic",
            "read_only", "write_only", "read_write", "half",      "pipe",     "uniform",
            "quad",      "complex",    "imaginary",  "barrier",   "vec_step", "event_t",
            "sampler_t", "image1d_t",  "image2d_t",  "image3d_t", "MAXFLOAT", "channel"};
}

// The user's own types and helpers must not meet OpenCL's hundreds, such as float2 and clamp.
void add_declared(const CtrlImplementation &implementation, Names &names) {
    for (const auto *entry = *implementation.declarations; entry; entry = entry->next)
        if (entry->text && entry->order < implementation.order)
            names.merge(declared_names(tokenize(entry->text)));
    // The prelude's structs have these members.
    for (const char *kept :
         {"x", "y", "z", "data", "view", "card", "stride", "last", "key", "rank"})
        names.erase(kept);
}

// Renames each call into C's library, and adds its definition. Native text keeps OpenCL's
// functions, and needs only what the host's macros have left in it.
void call_library(Tokens &tokens, bool cplusplus, bool native, Names &definitions) {
    for (std::size_t i = 0; i < tokens.size(); i++) {
        if (!tokens[i].is_name() || text_at(tokens, i + 1) != "(" ||
            (native && !tokens[i].text.starts_with("__")))
            continue;
        if (std::string text = library_function(tokens[i].text, cplusplus); !text.empty()) {
            definitions.insert(std::move(text));
            tokens[i].text.insert(0, library_prefix);
        }
    }
}

void refuse_doubles(const Tokens &tokens, CtrlSite site) {
    for (const Token &token : tokens)
        if (token.text == "double")
            raise(CTRL_ERROR_COMPILE,
                  "{}:{}: the kernel uses double, which this device "
                  "lacks: use float, or another device",
                  site.file, site.line);
}

bool declares_local_memory(const Tokens &tokens, std::size_t i) {
    if (!is_one_of(tokens[i].text, {"CTRL_LOCAL", "__local", "local"}))
        return false;
    while (i < tokens.size() && tokens[i].is_name())
        i++;
    return is_one_of(text_at(tokens, i), {"[", ";", ","});
}

// Leaves its semicolon.
std::string take_statement(Tokens &tokens, std::size_t i) {
    std::string text;
    for (; i < tokens.size() && tokens[i].text != ";"; i++)
        text += tokens[i].space + std::exchange(tokens[i].text, {});
    return text + ';';
}

// C++ lets a body return a call that has no value.
void return_after_expression(Tokens &tokens, std::size_t i) {
    tokens[i].text = "do {";
    for (int depth = 0; ++i < tokens.size();) {
        depth += (tokens[i].text == "{") - (tokens[i].text == "}");
        if (depth == 0 && tokens[i].text == ";") {
            tokens[i].text = "; goto ctrl_done; } while (0);";
            return;
        }
    }
}

// Moves the work-group memory of inner blocks to the front.
std::string inline_body(Tokens tokens) {
    std::string hoisted;
    bool keeps_braces = true;
    int depth = 0;
    for (std::size_t i = 0, statement = 0; i < tokens.size(); i++) {
        const std::string &text = tokens[i].text;
        depth += (text == "{") - (text == "}");
        if (is_one_of(text, {"{", "}", ";"})) {
            statement = i + 1;
        } else if (matches(tokens, i, {"return", ";"})) {
            tokens[i].text = "goto ctrl_done";
        } else if (text == "return") {
            return_after_expression(tokens, i);
        } else if (declares_local_memory(tokens, i)) {
            keeps_braces &= depth > 1;
            if (depth > 1)
                hoisted += take_statement(tokens, statement);
        }
    }
    if (!keeps_braces)
        tokens.front().text = tokens.back().text = "";
    return hoisted + join(tokens) + " ctrl_done:;";
}

std::vector<Translation::Parameter> split(const Tokens &list) {
    std::vector<Translation::Parameter> parameters;
    for (std::size_t i = 0; i < list.size(); i++) {
        if (list[i].text == ",") {
            parameters.push_back({"", fmt::format("ctrl_unnamed_{}", parameters.size())});
            continue;
        }
        Translation::Parameter &parameter = parameters.back();
        const bool is_last = i + 1 == list.size() || list[i + 1].text == ",";
        if (is_last && !parameter.type.empty() && !is_builtin_type_word(list[i].text) &&
            !is_one_of(list[i - 1].text, {"struct", "union", "enum", "const"}))
            parameter.name = list[i].text;
        else
            parameter.type += (parameter.type.empty() ? "" : " ") + list[i].text;
    }
    return parameters;
}

} // namespace

std::string prelude() {
    return role_enum() +
#include "opencl/device/language.cl.inc"
#include "opencl/device/tile.cl.inc"
        ;
}

Translation translate(const CtrlPrototype &prototype, const CtrlImplementation &implementation,
                      bool has_doubles) {
    const bool native =
        implementation.kind == CTRL_KIND_OPENCLGPU || implementation.kind == CTRL_KIND_FPGA;
    Names renamed = native ? Names{} : taken_names();
    add_declared(implementation, renamed);
    DeviceSource source = assemble(prototype, implementation,
                                   std::vector<std::string_view>(renamed.begin(), renamed.end()));

    Tokens declarations = tokenize(source.declarations);
    Tokens parameters = tokenize(source.parameters);
    Tokens body = tokenize(source.body);
    for (Tokens *tokens : {&declarations, &parameters, &body}) {
        if (implementation.cplusplus)
            respell_cplusplus(*tokens);
        respell_c(*tokens);
        if (!has_doubles)
            refuse_doubles(*tokens, implementation.site);
    }

    // Helpers are the host's code too, so they are C in a kernel of any kind.
    Names library;
    call_library(declarations, implementation.cplusplus, false, library);
    call_library(body, implementation.cplusplus, native, library);
    add_address_spaces(declarations, parameters, body);

    Translation result{has_doubles ? "" : "#define CTRL_NO_DOUBLES\n",
                       split(parameters),
                       std::move(source.line),
                       inline_body(std::move(body)),
                       std::move(source.names),
                       source.takes_addresses,
                       source.likely_rank};
    result.declarations += prelude();
    for (const std::string &definition : library)
        result.declarations += definition;
    result.declarations += join(declarations) + '\n';
    return result;
}

} // namespace ctrl::opencl
