#include "fpga/compiler/kernel_head.hpp"

#include "fpga/compiler/constant.hpp"
#include "fpga/compiler/source_text.hpp"
#include "fpga/format/error.hpp"

#include <algorithm>
#include <set>

namespace ctrl::fpga {
namespace {

using common::Tokens;

CtrlRole parse_role(const std::string &word) {
    for (int role = CTRL_ROLE_INVAL; role <= CTRL_ROLE_REDUCE_MAX; role++)
        if (word == to_string(static_cast<CtrlRole>(role)))
            return static_cast<CtrlRole>(role);
    refuse("'{}' is not a role: give IN, OUT, IO, INVAL, or a REDUCE_", word);
}

void add_parameter(KernelHead &head, Tokens tokens, std::optional<CtrlRole> role,
                   const FileScope &scope) {
    ParameterRecord parameter;
    std::string type;
    if (const auto parts = arguments_of(tokens, "KTILE"); parts && parts->size() == 2) {
        type = "KHitTile_" + spelling(parts->front());
        parameter.name = spelling(parts->back());
    } else if (tokens.size() > 1 && std::ranges::all_of(tokens, &common::Token::is_name)) {
        parameter.name = tokens.back().text;
        tokens.pop_back();
        std::erase_if(tokens, [](const common::Token &token) { return token.text == "const"; });
        type = spelling(tokens);
    } else {
        refuse("the parameter '{}' is not a type and a name: a kernel takes tiles and values, and "
               "no pointers",
               spelling(tokens));
    }

    parameter.tile = type.starts_with("KHitTile_") || type.starts_with("HitTile_");
    parameter.type = parameter.tile ? type.substr(type.find('_') + 1) : type;
    parameter.role = role || parameter.tile ? role : CTRL_ROLE_INVAL;
    if (role && parameter.tile == (role == CTRL_ROLE_INVAL))
        refuse("'{}' is a {}, so its role cannot be {}", parameter.name,
               parameter.tile ? "tile" : "value", to_string(*role));
    if (parameter.tile && !scope.has_tile_type(parameter.type))
        refuse("'{}' needs Ctrl_NewType({}) before the kernel", parameter.name, parameter.type);
    scope.resolve(parameter);
    if (reduces(parameter) && (parameter.scalar.empty() || !head.record.pipeline.task))
        refuse("the reduction '{}' needs a TASK, and a tile of numbers", parameter.name);
    head.locals.push_back({parameter.tile ? "HitTile_" + parameter.type : type, parameter.name});
    head.record.parameters.push_back(std::move(parameter));
}

using Banks = std::map<std::string, int>;

void read_pipeline(const std::vector<Tokens> &items, KernelRecord &record, Banks &banks) {
    Pipeline &pipeline = record.pipeline;
    std::set<std::string> words;
    for (const Tokens &item : items) {
        const std::string word = spelling(item);
        if (!words.emplace(common::text_at(item, 0)).second && !word.starts_with("BANK"))
            refuse("PIPELINE has {} twice", common::text_at(item, 0));
        if (const auto simd = arguments_of(item, "SIMD"); simd && simd->size() == 4) {
            pipeline.lanes = evaluate(simd->at(0));
            pipeline.group = {evaluate(simd->at(1)), evaluate(simd->at(2)), evaluate(simd->at(3))};
        } else if (const auto units = arguments_of(item, "CU"); units && units->size() == 1) {
            pipeline.units = evaluate(units->front());
        } else if (const auto bank = arguments_of(item, "BANK");
                   bank && bank->size() == 2 && evaluate(bank->back()) >= 0) {
            banks[spelling(bank->front())] = evaluate(bank->back());
        } else if (!common::is_one_of(
                       word, {"NDRANGE", "TASK", "AUTORUN", "ENDLESS", "DENSE", "EXACT"})) {
            refuse("PIPELINE cannot have '{}': it takes NDRANGE or TASK, SIMD(n, x, y, z), CU(m), "
                   "BANK(tile, n), DENSE, EXACT, and AUTORUN or ENDLESS",
                   word);
        }
    }
    pipeline.task = words.contains("TASK");
    record.autorun = words.contains("AUTORUN");
    record.dense = words.contains("DENSE");
    record.exact = words.contains("EXACT");
    if (words.contains("ENDLESS"))
        record.stop_entry = record.name + "_stop_ctrl";
    if (pipeline.task == words.contains("NDRANGE"))
        refuse("PIPELINE needs one of NDRANGE and TASK");
    if (record.autorun && record.endless())
        refuse("an AUTORUN kernel is never launched, so it cannot be ENDLESS");
    if ((record.autorun || record.endless()) && !pipeline.task)
        refuse("an AUTORUN or ENDLESS kernel must be a TASK");
    check(pipeline);
}

} // namespace

KernelHead parse_head(const Tokens &tokens, const FileScope &scope) {
    const std::vector<Tokens> parts = split_at_commas(tokens);
    const auto items = parts.size() < 3 ? std::nullopt : arguments_of(parts[2], "PIPELINE");
    if (!items || parts[0].size() != 1 || spelling(parts[1]) != "FPGA")
        refuse(
            "a kernel file holds CTRL_KERNEL(name, FPGA, PIPELINE(...), parameters...) {{ ... }}; "
            "the other kinds stand in the host's files");
    KernelHead head;
    head.record.name = spelling(parts[0]);
    Banks banks;
    read_pipeline(*items, head.record, banks);

    const auto roles = parts.size() > 3 ? arguments_of(parts[3], "PARAMS") : std::nullopt;
    const auto parameters = std::span(parts).subspan(roles ? 4 : 3);
    if (roles && roles->size() != parameters.size())
        refuse("PARAMS has {} roles for {} parameters", roles->size(), parameters.size());
    if (head.record.autorun && !parameters.empty())
        refuse("an AUTORUN kernel is never launched, so it can have no parameters");
    for (std::size_t i = 0; i < parameters.size(); i++)
        add_parameter(head, parameters[i],
                      roles ? std::optional(parse_role(spelling(roles->at(i)))) : std::nullopt,
                      scope);

    for (ParameterRecord &parameter : head.record.parameters)
        if (const auto bank = parameter.tile ? banks.extract(parameter.name) : Banks::node_type{})
            parameter.bank = bank.mapped();
    if (!banks.empty())
        refuse("BANK names '{}', which is not one of its tiles", banks.begin()->first);
    return head;
}

} // namespace ctrl::fpga
