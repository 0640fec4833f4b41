// The threads of one work-group, taking turns on one thread of the host.
#pragma once

#include <ucontext.h>

#include <exception>
#include <functional>
#include <memory>
#include <vector>

namespace ctrl::checker {

class Fibers {
  public:
    explicit Fibers(std::size_t count);

    // Runs body(0), body(1) and so on to their ends. If one throws, the others are abandoned, so
    // they may own nothing.
    void run(const std::function<void(std::size_t)> &body);

    // In a body: returns once every other has called it too, or has ended.
    static void barrier();

  private:
    struct Fiber {
        ucontext_t context;
        bool ended;
    };

    static void enter();
    // The next that has not ended, or the caller of `run` if there is none.
    ucontext_t &pass_on();

    static inline thread_local Fibers *current_ = nullptr;

    std::vector<Fiber> fibers_;
    std::unique_ptr<std::byte[]> stacks_;
    ucontext_t caller_{};
    const std::function<void(std::size_t)> *body_ = nullptr;
    std::size_t turn_ = 0, left_ = 0;
    std::exception_ptr error_;
};

} // namespace ctrl::checker
