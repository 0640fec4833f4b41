// What library kernels keep on a lane: its stream, their handles and a workspace.
#pragma once

#include <ctrl/backend.hpp>

namespace ctrl {

// Only the lane's thread uses it.
class LaneResources {
  public:
    LaneResources(backend::Device &device, void *stream) : device_(device), stream_(stream) {}
    LaneResources(const LaneResources &) = delete;
    LaneResources &operator=(const LaneResources &) = delete;
    ~LaneResources();

    [[nodiscard]] void *stream() const { return stream_; }
    void *handle(void *(*create)(), void (*destroy)(void *));
    void *workspace(std::size_t bytes);

  private:
    struct Handle {
        void *(*create)();
        void (*destroy)(void *);
        void *value;
    };

    backend::Device &device_;
    void *stream_;
    std::vector<Handle> handles_;
    // Work in flight may use an outgrown one. They double, so together they cost as much as the
    // last.
    std::vector<std::unique_ptr<backend::Buffer>> workspaces_;
    std::size_t workspace_bytes_ = 0;
};

} // namespace ctrl
