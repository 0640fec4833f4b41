#include "cuda/module.hpp"

#include "common/binary_cache.hpp"
#include "cuda/nvrtc.hpp"

#include <fmt/core.h>

namespace ctrl::cuda {

Module::Module(const Context &context, const std::string &source) : context_(context.get()) {
    const int capability =
        10 * attribute(context.device(), CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
        attribute(context.device(), CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    int driver = 0;
    check(cuDriverGetVersion(&driver), "query the driver");
    const std::string image = common::BinaryCache().get(
        {source, compiler_identity(), fmt::format("cuda {} sm_{}", driver, capability)},
        [&] { return compile(source, capability); });

    const ContextScope scope(context_);
    CUmodule module = nullptr;
    check(cuModuleLoadData(&module, image.c_str()), "load the compiled kernel");
    module_ = {context_, module};
}

CUfunction Module::function(const std::string &name) const {
    const ContextScope scope(context_);
    CUfunction function = nullptr;
    check(cuModuleGetFunction(&function, module_.get(), name.c_str()), "load the compiled kernel");
    return function;
}

} // namespace ctrl::cuda
