/* Makes the first device's primary context, and runs one precompiled kernel. */
#include <cuda.h>

#include <stdio.h>
#include <stdlib.h>

__asm__(".pushsection .rodata\n.balign 16\nstore_image: .incbin \"" STORE_IMAGE "\"\n.popsection");
extern const char store_image[] __attribute__((visibility("hidden")));

#define CHECK(call) check(call, #call)
static void check(CUresult result, const char *call) {
    if (result != CUDA_SUCCESS) {
        fprintf(stderr, "%s failed with error %d\n", call, result);
        exit(1);
    }
}

int main(void) {
    CUdevice device = 0;
    CUcontext context = NULL;
    CUmodule module = NULL;
    CUfunction store = NULL;
    CUdeviceptr out = 0;
    int value = 42, found = 0;
    void *arguments[] = {&value, &out};
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&device, 0));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
    CHECK(cuModuleLoadData(&module, store_image));
    CHECK(cuModuleGetFunction(&store, module, "store"));
    CHECK(cuMemAlloc(&out, sizeof found));
    CHECK(cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
    CHECK(cuMemcpyDtoH(&found, out, sizeof found));
    return found != value;
}
