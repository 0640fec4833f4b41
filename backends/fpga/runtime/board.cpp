#include "fpga/runtime/board.hpp"

#include "fpga/format/error.hpp"
#include "fpga/runtime/lane.hpp"
#include "fpga/runtime/trace.hpp"

#include <algorithm>

namespace ctrl::fpga {
namespace {

// A few times what reprogramming a board takes, so that two streams of work spend most of their
// time computing.
constexpr auto patience = std::chrono::seconds(4);

int bank_of(const ComputeUnit *unit, std::size_t argument) {
    return unit && argument < unit->banks.size() ? unit->banks[argument] : -1;
}

} // namespace

Board::Board(const opencl::Context &context, Vendor vendor, Memory &memory)
    : context_(context), vendor_(vendor), memory_(memory), own_queue_(context.make_queue()) {}

// The first of those that would have to move the fewest buffers.
const ComputeUnit *Board::unit_for(const Invocation &invocation) const {
    const std::vector<ComputeUnit> &units =
        loaded_->binary.image.find(invocation.record->entry)->units;
    const auto best = std::ranges::min_element(units, {}, [&](const ComputeUnit &unit) {
        int moves = 0;
        for (std::size_t i = 0; i < invocation.arguments.size(); i++)
            if (const Buffer *buffer = invocation.arguments[i].buffer; buffer && !buffer->at_home())
                moves += buffer->bank() != bank_of(&unit, i);
        return moves;
    });
    return best == units.end() ? nullptr : &*best;
}

// XRT shares the work between all the units named, which must be wired alike.
std::string Board::kernel_name(const Invocation &invocation) const {
    const std::string &entry = invocation.record->entry;
    const ComputeUnit *chosen = unit_for(invocation);
    if (!chosen)
        return entry;
    std::string names;
    for (const ComputeUnit &unit : loaded_->binary.image.find(entry)->units)
        if (unit.banks == chosen->banks)
            names += (names.empty() ? "" : ",") + unit.name;
    return fmt::format("{}:{{{}}}", entry, names);
}

// An Intel kernel reaches every bank, so there a buffer moves once at most, and never at the cost
// of an endless kernel.
bool Board::is_misplaced(const Invocation &invocation, std::size_t argument) const {
    const Buffer *buffer = invocation.arguments[argument].buffer;
    if (!buffer || buffer->is_lent())
        return false;
    if (vendor_ == Vendor::intel)
        return invocation.arguments[argument].bank >= 0 && buffer->bank() < 0 &&
               endless_kernels_ == 0;
    return !buffer->at_home() && buffer->bank() != bank_of(unit_for(invocation), argument);
}

bool Board::admits(const Run &run) {
    if (!loaded_)
        load(*run.program);
    if (draining_ || run.program != loaded_)
        return false;
    for (const Invocation &invocation : run.invocations)
        for (std::size_t i = 0; i < invocation.arguments.size(); i++)
            if (is_misplaced(invocation, i))
                return false;
    return true;
}

// It lives until the commands up to the queue's next fence have ended.
std::shared_ptr<Buffer> Board::substitute(const Invocation::Substitution &substitution,
                                          Queue &queue) {
    std::shared_ptr<Buffer> buffer = memory_.allocate(substitution.original->bytes());
    queue.then([buffer] {});
    for (const backend::Rect &rect : substitution.read)
        queue.commands().copy(*buffer, *substitution.original, rect);
    return buffer;
}

void Board::enqueue(const Invocation &invocation, Queue &queue) {
    std::map<Buffer *, std::shared_ptr<Buffer>> substitutes;
    for (const Invocation::Substitution &one : invocation.substitutions)
        substitutes[one.original] = substitute(one, queue);
    const ComputeUnit *unit = unit_for(invocation);
    const std::string name = kernel_name(invocation);
    cl::Kernel kernel = loaded_->kernel(name);
    for (cl_uint i = 0; i < invocation.arguments.size(); i++) {
        const Invocation::Argument &argument = invocation.arguments[i];
        const auto found = substitutes.find(argument.buffer);
        Buffer *buffer = found == substitutes.end() ? argument.buffer : found->second.get();
        if (!buffer) {
            opencl::check(kernel.setArg(i, argument.value.size(), argument.value.data()),
                          "pass a value");
            continue;
        }
        if (buffer->at_home())
            buffer->place(bank_of(unit, i), kernel, i, own_queue_);
        cl::Buffer memory = buffer->handle();
        if (argument.offset != 0) {
            const cl_buffer_region region{argument.offset, buffer->bytes() - argument.offset};
            cl_int code = CL_SUCCESS;
            memory = memory.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION,
                                            &region, &code);
            opencl::check(code, "pass a view");
            queue.then([memory] {});
        }
        opencl::check(kernel.setArg(i, memory), "pass a tile");
    }
    queue.commands().enqueue(kernel, invocation.global, invocation.local, invocation.offset);
    int &in_flight = invocation.record->endless() ? endless_kernels_ : finite_kernels_;
    in_flight++;
    queue.then([&in_flight] { in_flight--; });
    for (const Invocation::Substitution &one : invocation.substitutions)
        for (const backend::Rect &rect : one.written)
            queue.commands().copy(*one.original, *substitutes[one.original], rect);
    trace("runs {} of {}", name, loaded_->name);
}

void Board::enqueue_stop(const KernelRecord &endless, cl_uint run, Queue &queue) {
    cl::Kernel kernel = loaded_->kernel(endless.stop_entry);
    opencl::check(kernel.setArg(0, run), "stop a kernel");
    queue.commands().enqueue(kernel, cl::NDRange(1), cl::NDRange(1));
}

void Board::load(Program &program) {
    if (Program *old = std::exchange(loaded_, nullptr)) {
        memory_.evict_all(own_queue_);
        old->unload();
    }
    program.load();
    loaded_ = &program;
    loads_++;
    trace("loads {}", program.name);
}

// No finite kernel is in flight, so the wait is for transfers alone.
void Board::make_way(const Run &run) {
    const auto wait_for_transfers = [&] {
        for (Lane *lane : lanes_)
            lane->wait_for_transfers();
    };
    if (run.program != loaded_) {
        if (vendor_ == Vendor::amd)
            wait_for_transfers();
        load(*run.program);
    }
    for (const Invocation &invocation : run.invocations) {
        for (std::size_t i = 0; i < invocation.arguments.size(); i++) {
            if (!is_misplaced(invocation, i))
                continue;
            wait_for_transfers();
            const Invocation::Argument &argument = invocation.arguments[i];
            if (vendor_ == Vendor::intel)
                argument.buffer->move_to_intel_bank(argument.bank, own_queue_);
            else
                argument.buffer->evict(own_queue_);
        }
    }
}

void Board::serve_waiting() {
    Lane *oldest = nullptr;
    for (Lane *lane : lanes_)
        if (lane->waiting_run() && (!oldest || lane->waiting_since() < oldest->waiting_since()))
            oldest = lane;
    if (!oldest)
        return;
    for (Lane *lane : lanes_)
        lane->advance();
    if (!oldest->waiting_run())
        return;

    draining_ |= Clock::now() - oldest->waiting_since() > patience;
    if (finite_kernels_ > 0)
        return;
    if (oldest->waiting_run()->program != loaded_ &&
        std::ranges::any_of(lanes_, &Lane::runs_apart)) {
        draining_ = true;
        for (Lane *lane : lanes_)
            lane->stop();
        return;
    }
    make_way(*oldest->waiting_run());
    draining_ = false;
    oldest->advance();
}

} // namespace ctrl::fpga
