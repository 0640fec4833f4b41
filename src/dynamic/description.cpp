#include "dynamic/description.hpp"

#include "common/vector_types.hpp"
#include "dynamic/array.hpp"
#include "dynamic/interned.hpp"
#include "errors/error.hpp"

#include <nlohmann/json.hpp>

#include <charconv>
#include <filesystem>
#include <set>

namespace ctrl::dynamic {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int format_version = 1;
constexpr std::size_t max_file_bytes = 1 << 20;
constexpr int max_depth = 16;
constexpr std::int64_t max_length = std::int64_t{1} << 40;

Json parse(const std::string &text) {
    std::vector<std::set<std::string>> keys; // of each open object
    const auto watch = [&](int depth, Json::parse_event_t event, const Json &value) {
        if (depth > max_depth)
            raise(CTRL_ERROR_INVALID, "it is nested more than {} deep", max_depth);
        if (event == Json::parse_event_t::object_start)
            keys.emplace_back();
        else if (event == Json::parse_event_t::object_end)
            keys.pop_back();
        else if (event == Json::parse_event_t::key && !keys.back().insert(value).second)
            raise(CTRL_ERROR_INVALID, "the field {} is given twice", value.dump());
        return true;
    };
    try {
        return Json::parse(text, watch, true, true);
    } catch (const Json::exception &error) {
        const std::string_view cause = error.what();
        raise(CTRL_ERROR_INVALID, "it is not JSON: {}", cause.substr(cause.find("] ") + 2));
    }
}

// A value of the file, which may be absent, and its name for errors.
class Field {
  public:
    Field(const Json *value, std::string name) : value_(value), name_(std::move(name)) {}

    explicit operator bool() const { return value_ != nullptr; }

    [[noreturn]] void refuse(std::string_view wanted) const {
        const std::string text = value_ ? value_->dump(-1, ' ', true) : "missing";
        raise(CTRL_ERROR_INVALID, "{} is {:.60}{}, and must be {}", name_.empty() ? "it" : name_,
              text, text.size() > 60 ? "..." : "", wanted);
    }

    // A misspelt field would otherwise change the result in silence.
    void allow(std::initializer_list<std::string_view> fields) const {
        if (!value_ || !value_->is_object())
            refuse("an object");
        for (const auto &entry : value_->items()) {
            const std::string &key = entry.key();
            if (common::is_one_of(key, fields) || key.find_first_of("_$") == 0 ||
                common::is_one_of(key, {"comment", "description"}))
                continue;
            std::string known;
            for (const std::string_view field : fields)
                known.append(known.empty() ? "" : ", ").append(field);
            raise(CTRL_ERROR_INVALID, "{} is not a field: there are {}", (*this)[key].name_, known);
        }
    }

    Field operator[](const std::string &key) const {
        return {value_->contains(key) ? &value_->at(key) : nullptr,
                name_.empty() ? key : name_ + "." + key};
    }

    // One value stands for a list of one.
    [[nodiscard]] std::vector<Field> items() const {
        if (!value_ || !value_->is_array())
            return std::vector(value_ ? 1 : 0, *this);
        std::vector<Field> all;
        for (const Json &item : *value_)
            all.emplace_back(&item, fmt::format("{}[{}]", name_, all.size()));
        return all;
    }

    [[nodiscard]] std::string text(std::string_view wanted) const {
        std::string result = value_ && value_->is_string() ? value_->get<std::string>() : "";
        if (result.empty() || result.find('\0') != std::string::npos)
            refuse(wanted);
        return result;
    }

    [[nodiscard]] std::string word(std::string_view wanted) const {
        std::string result = text(wanted);
        for (char &letter : result)
            letter += letter >= 'A' && letter <= 'Z' ? 'a' - 'A' : 0;
        return result;
    }

    [[nodiscard]] std::int64_t number(std::int64_t least, std::int64_t most) const {
        double result = value_ && value_->is_number() ? value_->get<double>() : -1;
        if (value_ && value_->is_string()) {
            const std::string_view digits = value_->get_ref<const std::string &>();
            if (std::from_chars(digits.begin(), digits.end(), result).ptr != digits.end())
                result = -1;
        }
        if (!(result >= least && result <= most) || result != std::trunc(result))
            refuse(fmt::format("a whole number from {} to {}", least, most));
        return static_cast<std::int64_t>(result);
    }

    // Padded with ones.
    struct Extents {
        int rank = 0;
        std::array<std::int64_t, CTRL_MAX_RANK> sizes{1, 1, 1, 1};
        std::int64_t product = 1;
    };
    [[nodiscard]] Extents extents(int max_rank, std::int64_t most) const {
        Extents result;
        const std::vector<Field> all = items();
        if (value_ && (all.empty() || std::ssize(all) > max_rank))
            refuse(fmt::format("one to {} extents", max_rank));
        for (const Field &item : all)
            result.product *= result.sizes[result.rank++] = item.number(1, most / result.product);
        return result;
    }

  private:
    const Json *value_;
    std::string name_;
};

std::string without_comments(std::string_view source) {
    std::string text;
    while (!source.empty()) {
        const std::string_view end = source.starts_with("//")   ? "\n"
                                     : source.starts_with("/*") ? "*/"
                                                                : "";
        text += end.empty() ? source[0] : ' ';
        source.remove_prefix(
            end.empty() ? 1
                        : std::min(source.find(end, 2), source.size() - end.size()) + end.size());
    }
    return text;
}

// The text is not preprocessed, so where a macro or an #if leaves a doubt the answer is no.
std::bitset<CTRL_MAX_PARAMETERS> const_pointers(std::string_view source,
                                                const Signature &signature) {
    const common::Tokens tokens = common::tokenize(without_comments(source));
    std::optional<std::bitset<CTRL_MAX_PARAMETERS>> all;
    for (std::size_t at = 0; at < tokens.size(); at++) {
        if (!common::matches(tokens, at, {"void", signature.name, "("}))
            continue;
        std::bitset<CTRL_MAX_PARAMETERS> found;
        std::size_t position = 0;
        bool constant = false;
        for (const std::size_t end = common::closing(tokens, at + 2); at < end; at++) {
            const std::string &word = tokens[at].text;
            if (word == "#" || (word == "," && ++position == signature.parameters.size()))
                return {};
            if (word == "*")
                found[position] = constant;
            constant = word != "," &&
                       (constant || common::is_one_of(word, {"const", "constant", "__constant"}));
        }
        if (position + 1 != signature.parameters.size())
            return {};
        all = all.value_or(found) & found;
    }
    return all.value_or(0);
}

class Reader {
  public:
    Reader(const Json &json, const fs::path &folder) : root_(&json, "") {
        if (json.is_object() && root_["version"] &&
            root_["version"].number(1, INT32_MAX) > format_version)
            root_["version"].refuse(
                fmt::format("{}: the file is for a later libctrl", format_version));
        root_.allow({"kernel_name", "inputs", "outputs", "board", "xclbin", "aocx", "source",
                     "threads", "group", "num_iterations", "version"});
        signature_.name = root_["kernel_name"].text("the kernel's name");
        if (!is_identifier(signature_.name))
            root_["kernel_name"].refuse("a name in C");
        if (root_["num_iterations"])
            static_cast<void>(root_["num_iterations"].number(0, max_length));
        for (const Field &board : root_["board"].items())
            static_cast<void>(board.text("a board's name"));
        read_ports();
        read_threads();
        read_files(folder);
    }

    std::unique_ptr<Description> made = std::make_unique<Description>();

  private:
    CtrlPort read_port(const Field &field) {
        field.allow({"type", "name", "length", "shape", "class", "position"});
        CtrlPort port{};
        port.name = made->names.emplace_back(field["name"].text("a name")).c_str();
        constexpr const char *kinds = R"("array" or "scalar")";
        constexpr const char *classes = R"(an arithmetic type, such as "int" or "float")";
        const std::string kind = field["type"].word(kinds);
        if (kind != "array" && kind != "scalar")
            field["type"].refuse(kinds);
        port.scalar = kind == "scalar";
        port.type = type_named(field["class"].word(classes));
        if (!port.type)
            field["class"].refuse(classes);
        port.position = static_cast<int>(field["position"].number(0, CTRL_MAX_PARAMETERS - 1));

        const Field::Extents shape =
            field["shape"].extents(CTRL_MAX_RANK, port.scalar ? 1 : max_length);
        port.rank = shape.rank;
        std::ranges::copy(shape.sizes, port.shape);
        port.length = shape.product;
        if (const Field length = field["length"]; port.scalar) {
            if (length && length.number(0, max_length) > 1)
                length.refuse("1 for a scalar");
        } else if (shape.rank == 0) {
            port.length = length.number(1, max_length);
        } else if (length && length.number(1, max_length) != port.length) {
            length.refuse(fmt::format("{}, the product of its shape", port.length));
        }
        return port;
    }

    // An array at one position in both lists is updated in place.
    void place(const Field &field, const CtrlPort &port, CtrlRole role) {
        auto &parameters = signature_.parameters;
        parameters.resize(std::max<std::size_t>(parameters.size(), port.position + 1));
        Signature::Parameter &parameter = parameters[port.position];
        if (parameter.name.empty()) {
            parameter = {port.name, port.type->name, role};
            return;
        }
        const auto input = std::ranges::find(made->input_ports, port.position, &CtrlPort::position);
        if (role != CTRL_ROLE_OUT || parameter.role == CTRL_ROLE_OUT ||
            parameter.role == CTRL_ROLE_IO || input->type != port.type ||
            input->length != port.length)
            field["position"].refuse(
                fmt::format("another than that of '{}'; only an input and an output "
                            "of one class and length may share one",
                            parameter.name));
        parameter.role = CTRL_ROLE_IO;
    }

    void read_ports() {
        for (const Field &field : root_["inputs"].items()) {
            const CtrlPort &port = made->input_ports.emplace_back(read_port(field));
            place(field, port, port.scalar ? CTRL_ROLE_INVAL : CTRL_ROLE_IN);
        }
        for (const Field &field : root_["outputs"].items())
            place(field, made->output_ports.emplace_back(read_port(field)), CTRL_ROLE_OUT);
        if (made->output_ports.empty())
            root_["outputs"].refuse("a list of at least one");
        for (std::size_t i = 0; i < signature_.parameters.size(); i++)
            if (signature_.parameters[i].name.empty())
                raise(CTRL_ERROR_INVALID,
                      "no input or output has the position {}: they count from 0, with no gap", i);
        made->inputs = made->input_ports.data();
        made->input_count = static_cast<int>(made->input_ports.size());
        made->outputs = made->output_ports.data();
        made->output_count = static_cast<int>(made->output_ports.size());
    }

    void read_threads() {
        const Field::Extents threads = root_["threads"].extents(3, max_length);
        made->threads = {std::max(threads.rank, 1),
                         {threads.sizes[0], threads.sizes[1], threads.sizes[2]}};
        const Field::Extents group = root_["group"].extents(3, 1 << 20);
        if (group.rank == 0)
            return;
        signature_.work_group.emplace();
        for (int d = 0; d < 3; d++) {
            if (group.rank != made->threads.rank || threads.sizes[d] % group.sizes[d] != 0)
                root_["group"].refuse("as many extents as threads has, each dividing its own");
            signature_.work_group->size[d] = static_cast<int>(group.sizes[d]);
        }
    }

    void read_files(const fs::path &folder) {
        Definition &definition = *(made->definition = native_definition(signature_));
        if (const Field source = root_["source"]) {
            const fs::path file = folder / source.text("the name of a .cl file");
            about("field", "source", [&] { definition.add_file(file, CTRL_KIND_NATIVE_SOURCE); });
            made->alignment = common::alignment_needed(definition.implementations[0]->body);
            made->only_read = const_pointers(definition.implementations[0]->body, signature_);
        }
        for (const char *list : {"aocx", "xclbin"})
            for (const Field &file : root_[list].items())
                definition.add_file(folder / file.text("a file's name"), CTRL_KIND_NATIVE_BINARY);
        if (definition.implementation_count == 0)
            raise(CTRL_ERROR_INVALID, "it names no file: give source, aocx or xclbin");

        for (const auto *ports : {&made->input_ports, &made->output_ports})
            for (const CtrlPort &port : *ports)
                if (definition.parameters[port.position].role != CTRL_ROLE_INVAL)
                    definition.bounds.push_back({port.position, -1, -1, port.length});
        definition.usual_threads = made->threads;
        made->name = definition.name;
        made->prototype = &definition;
    }

    const Field root_;
    Signature signature_;
};

} // namespace

const Description &read_description(const std::string &path) {
    const std::string text = read_text(path, max_file_bytes);
    try {
        const Json json = parse(text);
        std::unique_ptr<Description> made = Reader(json, fs::absolute(path).parent_path()).made;
        return interned<Description>(text + made->definition->identity(),
                                     [&] { return std::move(made); });
    } catch (const Error &) {
        throw current_error(path, CTRL_ERROR_INVALID);
    }
}

} // namespace ctrl::dynamic
