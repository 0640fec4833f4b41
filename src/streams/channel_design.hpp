// A pipeline for an Intel FPGA: a single-work-item kernel for each replica, and a channel from it
// to each replica of the next operator. A batch is one launch of them all, and ends with a mark on
// every channel.
//
// Where the order of a serial run is needed, each message has its place in that order, and a gather
// takes the earliest. A replica that waits promises its receivers how early it may still send, so
// the earliest tuple of all can always move, whatever the channels' depth.
#pragma once

#include "streams/pipeline.hpp"

namespace ctrl::streams {

struct ChannelDesign {
    // Their names hold a digest of the text, so a binary of another pipeline is never taken.
    std::vector<std::string> kernels;
    std::string text; // what follows a kernel file's #include

    [[nodiscard]] std::string kernel_file() const;
    [[nodiscard]] std::string preprocessed() const;
};

// A kernel's `ctrl_step` is the batch's entry, and `ctrl_extra` the bytes of a sink replica's
// output.
ChannelDesign design_channels(const Pipeline &pipeline);

} // namespace ctrl::streams
