// ctrl_mex(COMMAND, ...) serves the .m files, which hold kernels and tiles by number.
#include "mex_language.hpp"

#include <ctrl/interpreter/pick.hpp>
#include <ctrl/interpreter/session.hpp>

#include <strings.h>
#include <unistd.h>

using namespace ctrl::interpreter;

namespace {

// The file is locked, so that this outlasts `clear all`, as the work in flight does.
struct Package {
    Package() {
        mexLock();
        if (getentropy(&last_number, sizeof last_number) != 0)
            throw Error("the system gives no random numbers");
    }

    Session session;
    std::map<uint64_t, Kernel *> kernels;
    std::map<uint64_t, Tile> tiles;
    // It starts at random, so that a number from a saved workspace means nothing here.
    uint64_t last_number = 0;
};

Package &package() {
    static Package one;
    return one;
}

uint64_t number_in(const mxArray *x) {
    if (!x || !mxIsUint64(x) || mxGetNumberOfElements(x) != 1)
        throw Error("ctrl_mex was not given the number of a kernel or tile");
    return *static_cast<const uint64_t *>(mxGetData(x));
}

mxArray *number_object(uint64_t number) {
    mxArray *x = mxCreateNumericMatrix(1, 1, mxUINT64_CLASS, mxREAL);
    *static_cast<uint64_t *>(mxGetData(x)) = number;
    return x;
}

bool is_tile(const mxArray *x) {
    return mxIsClass(x, "ctrl_tile");
}

Tile tile_of(const std::string &name, const mxArray *x) {
    if (!is_tile(x))
        throw Error(name + ": it is not a tile");
    const auto found = package().tiles.find(number_in(evaluate("tile_number", {x})));
    if (found == package().tiles.end())
        throw Error(name + ": the tile was saved and loaded, which loses its data: save "
                           "gather(tile) instead");
    return found->second;
}

mxArray *tile_object(const Tile &tile) {
    const uint64_t number = ++package().last_number;
    package().tiles.emplace(number, tile);
    return evaluate("ctrl_tile",
                    {struct_of({{"tile_number", number_object(number)},
                                {"sizes", size_of(tile.shape())},
                                {"type", mxCreateString(class_of(tile.type()).name)}})});
}

// A recipe is a cell of a device and a path, or of a device, a signature, declarations, and a kind
// and a text for each body.
Kernel &make_kernel(const mxArray *recipe) {
    const size_t count = mxIsCell(recipe) ? mxGetNumberOfElements(recipe) : 0;
    const auto part = [&](const char *name, size_t i) {
        if (i >= count)
            throw Error(std::string(name) + ": it is missing");
        return text_of(name, mxGetCell(recipe, i));
    };
    if (count == 2)
        return package().session.load(part("path", 1), part("device", 0));
    std::vector<Session::Body> bodies;
    for (size_t i = 3; i < count; i += 2)
        bodies.push_back({part("kind", i), part("body", i + 1)});
    return package().session.define(part("signature", 1), part("declarations", 2), bodies,
                                    part("device", 0));
}

// One call of ctrl_mex. Each command is a member that returns its results.
class Command {
  public:
    using Results = std::vector<mxArray *>;

    Command(size_t wanted, std::vector<const mxArray *> arguments)
        : wanted_(wanted), arguments_(std::move(arguments)) {}

    Results run() {
        using Entry = std::pair<std::string_view, Results (Command::*)()>;
        constexpr Entry commands[] = {
            {"call", &Command::call},      {"free", &Command::free},
            {"read", &Command::read},      {"write", &Command::write},
            {"select", &Command::select},  {"tile", &Command::tile},
            {"zeros", &Command::zeros},    {"kernel", &Command::kernel},
            {"sync", &Command::sync},      {"devices", &Command::list_devices},
            {"pick", &Command::pick_from},
        };
        session_.reap(language_);
        const std::string name = text_of("command", next());
        for (const auto &[known, member] : commands)
            if (name == known)
                return (this->*member)();
        throw Error("ctrl_mex has no command '" + name + "'");
    }

  private:
    [[nodiscard]] bool more() const { return taken_ < arguments_.size(); }

    const mxArray *next() {
        if (!more())
            throw Error("an argument is missing");
        return arguments_[taken_++];
    }

    Results list_devices() {
        const auto text = [](const char *given) { return mxCreateString(given ? given : ""); };
        std::vector<const mxArray *> rows;
        for (const CtrlDeviceInfo &device : devices())
            rows.push_back(
                struct_of({{"name", text(device.name)},
                           {"model", text(device.model)},
                           {"memory", mxCreateDoubleScalar(device.memory)},
                           {"units", mxCreateDoubleScalar(device.units)},
                           {"emulator", mxCreateLogicalScalar(device.emulator)},
                           {"shares_host_memory", mxCreateLogicalScalar(device.shares_host_memory)},
                           {"problem", text(device.problem)}}));
        return {evaluate("vertcat", rows)};
    }

    Results sync() {
        session_.sync(language_);
        return {};
    }

    Results kernel() {
        Kernel &made = make_kernel(next());
        package().kernels.emplace(++package().last_number, &made);
        return {number_object(package().last_number)};
    }

    // The kernel's number and recipe, its arguments, and then pairs of an option and its value.
    Results call() {
        Kernel *&kernel = package().kernels[number_in(next())];
        const mxArray *recipe = next();
        if (!kernel) // it was saved by another process
            kernel = &make_kernel(recipe);

        CallOptions options;
        bool timed = false;
        while (arguments_.size() >= taken_ + 2 && is_text(arguments_.end()[-2])) {
            const std::string option = text_of("an option's name", arguments_.end()[-2]);
            if (strcasecmp(option.c_str(), "threads") == 0)
                options.threads = array_of(option, arguments_.back());
            else if (strcasecmp(option.c_str(), "timed") == 0)
                array_of(option, arguments_.back())
                    .convert_to(ctrl_array(&timed, ctrl_type_named("bool"), 0, nullptr, 0));
            else if (arguments_.size() - taken_ > kernel->parameters().size())
                throw Error("there is no option '" + option + "': give 'threads' or 'timed'");
            else
                break;
            arguments_.resize(arguments_.size() - 2);
        }
        CtrlCallTimes times{};
        options.times = timed ? &times : nullptr;
        if (const size_t count = kernel->results().size(); wanted_ > count + timed)
            throw Error(kernel->name() + " has " + std::to_string(count) + " results, and " +
                        std::to_string(wanted_) + " were asked for");

        const auto argument = [&](size_t i, const std::string &name) {
            const mxArray *x = arguments_[taken_ + i];
            return is_tile(x) ? Value(tile_of(name, x), const_cast<mxArray *>(x))
                              : Value(array_of(name, x));
        };
        Results results;
        for (const Value &value :
             kernel->call(language_, arguments_.size() - taken_, argument, options)) {
            // A tile that was written in place does not become `ans`.
            if (results.size() < wanted_ || (results.empty() && !(value.tile && value.object)))
                results.push_back(value.tile ? tile_object(*value.tile) : object_of(value));
        }
        if (timed)
            results.push_back(struct_of({{"conversion", mxCreateDoubleScalar(times.conversion)},
                                         {"transfer", mxCreateDoubleScalar(times.transfer)},
                                         {"kernel", mxCreateDoubleScalar(times.kernel)}}));
        return results;
    }

    Results tile() {
        const Array values = array_of("x", next());
        return {tile_object(
            Tile::of(values, more() ? type_named(text_of("type", next())) : *values.type))};
    }

    Results zeros() {
        const Shape shape = array_of("size", next()).extents(CTRL_MAX_RANK);
        return {tile_object(Tile(type_named(text_of("type", next())), shape))};
    }

    std::vector<Array> remaining_subscripts() {
        std::vector<Array> subscripts;
        while (more()) {
            const std::string name = "subscript " + std::to_string(subscripts.size() + 1);
            const mxArray *x = next();
            if (mxIsLogical(x))
                x = evaluate("find", {x});
            const bool colon = mxIsChar(x) && text_of(name, x) == ":";
            subscripts.push_back(colon ? Array() : array_of(name, x));
        }
        return subscripts;
    }

    Results select() {
        const Tile whole = tile_of("tile", next());
        return {tile_object(whole.select(remaining_subscripts()))};
    }

    // Empty if the whole must be indexed.
    Results pick_from() {
        const Tile whole = tile_of("tile", next());
        const auto picked = pick(language_, session_.host(), whole, remaining_subscripts());
        return {picked ? object_of(*picked) : mxCreateDoubleMatrix(0, 0, mxREAL)};
    }

    Results read() {
        return {object_of(tile_of("tile", next()).read(language_, session_.host(), "tile"))};
    }

    Results write() {
        const Tile target = tile_of("tile", next());
        target.write(session_.host(), array_of("value", next()));
        return {};
    }

    Results free() {
        package().tiles.erase(number_in(next()));
        return {};
    }

    Session &session_ = package().session;
    MexLanguage language_;
    size_t wanted_;
    std::vector<const mxArray *> arguments_;
    size_t taken_ = 0;
};

const char *identifier_of(CtrlStatus status) {
    switch (status) {
    case CTRL_ERROR_INVALID:
        return "ctrl:invalid";
    case CTRL_ERROR_NO_DEVICE:
        return "ctrl:noDevice";
    case CTRL_ERROR_NO_KERNEL:
        return "ctrl:noKernel";
    case CTRL_ERROR_COMPILE:
        return "ctrl:compile";
    case CTRL_ERROR_NO_MEMORY:
        return "ctrl:noMemory";
    default:
        return "ctrl:device";
    }
}

} // namespace

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    try {
        const Hosted hosted;
        const Command::Results results = Command(nlhs, std::vector(prhs, prhs + nrhs)).run();
        std::copy_n(results.begin(), std::min<size_t>(results.size(), std::max(nlhs, 1)), plhs);
    } catch (const Error &error) {
        // Octave's mexErrMsgIdAndTxt would put this file's name before the message.
        mxArray *arguments[] = {mxCreateString(identifier_of(error.status)), mxCreateString("%s"),
                                mxCreateString(error.what())};
        mexCallMATLAB(0, nullptr, 3, arguments, "error");
    }
}
