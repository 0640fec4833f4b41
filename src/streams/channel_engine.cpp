// A pipeline on an FPGA. A batch is one launch of all its kernels together.
#include "dynamic/interned.hpp"
#include "runtime/tasks.hpp"
#include "streams/channel_design.hpp"
#include "streams/engine.hpp"

namespace ctrl::streams {
namespace {

// Intel's emulator has a thread for each running kernel, and would leave any more waiting.
constexpr std::size_t most_emulated_kernels = 30;

class ChannelEngine final : public QueueEngine {
  public:
    ChannelEngine(const Pipeline &pipeline, const Settings &settings, const ChannelDesign &design)
        : QueueEngine(pipeline, settings, 1 << 18, pipeline.last().replicas) {
        common_.work = new_tile(0);
        // With the text at hand, the emulator needs no binary.
        const std::string &text =
            dynamic::interned<std::string>("pipeline " + design.kernels.front(), [&] {
                return std::make_unique<std::string>(design.preprocessed());
            });
        JointLaunch all;
        for (const std::string &name : design.kernels) {
            kernels_.push_back(&prototype_of(
                name, CTRL_KIND_FPGA, [&](CtrlImplementation &one) { one.body = text.c_str(); }));
            all.add(*kernels_.back(), Ctrl_Threads(1), &common_);
        }
        try {
            controller_->device.joint_kernel(all.members());
        } catch (const Error &error) {
            if (error.status() != CTRL_ERROR_NO_KERNEL)
                throw;
            raise(
                CTRL_ERROR_NO_KERNEL,
                "no binary for {0} holds this pipeline. Channels need an Intel board: write {1}.cl "
                "with Ctrl_WriteFpgaSource, and build that in the place of the file named "
                "here\n{2}",
                settings.device, pipeline.name, error.what());
        }
    }

  private:
    void launch(const Batch &batch, Arguments arguments) override {
        arguments.step = batch.entry;
        arguments.extra = output_bytes_;
        JointLaunch all;
        all.shares_tiles = true;
        for (const CtrlPrototype *kernel : kernels_)
            all.add(*kernel, Ctrl_Threads(1), &arguments);
        issue_together(Runtime::for_call(), *controller_, {}, all);
    }

    std::vector<const CtrlPrototype *> kernels_;
};

} // namespace

std::unique_ptr<Engine> channel_engine(const Pipeline &pipeline, const Settings &settings,
                                       bool emulator) {
    const ChannelDesign design = design_channels(pipeline);
    if (emulator && design.kernels.size() > most_emulated_kernels)
        raise(CTRL_ERROR_INVALID, "it has {} replicas in all, and the emulator runs at most {}",
              design.kernels.size(), most_emulated_kernels);
    return std::make_unique<ChannelEngine>(pipeline, settings, design);
}

} // namespace ctrl::streams
