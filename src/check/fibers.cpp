#include "check/fibers.hpp"

#include <utility>

namespace ctrl::checker {
namespace {

// A GPU gives a thread at most 512 KiB. The odd part keeps the stacks' tops in different cache
// sets.
constexpr std::size_t stack_bytes = (576 << 10) + 320;

} // namespace

Fibers::Fibers(std::size_t count)
    : fibers_(count), stacks_(std::make_unique_for_overwrite<std::byte[]>(count * stack_bytes)) {
    for (Fiber &fiber : fibers_)
        getcontext(&fiber.context);
}

void Fibers::run(const std::function<void(std::size_t)> &body) {
    for (std::size_t i = 0; i < fibers_.size(); i++) {
        fibers_[i].ended = false;
        fibers_[i].context.uc_stack = {&stacks_[i * stack_bytes], 0, stack_bytes};
        makecontext(&fibers_[i].context, enter, 0);
    }
    body_ = &body;
    turn_ = 0;
    left_ = fibers_.size();
    current_ = this;
    swapcontext(&caller_, &fibers_[0].context);
    current_ = nullptr;
    if (error_)
        std::rethrow_exception(std::exchange(error_, nullptr));
}

ucontext_t &Fibers::pass_on() {
    if (left_ == 0 || error_)
        return caller_;
    do
        turn_ = (turn_ + 1) % fibers_.size();
    while (fibers_[turn_].ended);
    return fibers_[turn_].context;
}

void Fibers::barrier() {
    Fibers &all = *current_;
    ucontext_t &own = all.fibers_[all.turn_].context;
    if (ucontext_t &next = all.pass_on(); &next != &own)
        swapcontext(&own, &next);
}

void Fibers::enter() {
    Fibers &all = *current_;
    try {
        (*all.body_)(all.turn_);
    } catch (...) {
        all.error_ = std::current_exception();
    }
    all.fibers_[all.turn_].ended = true;
    all.left_--;
    setcontext(&all.pass_on());
}

} // namespace ctrl::checker
