#include "cuda/row_copier.hpp"

#include "cuda/kernel_source.hpp"

#include <bit>

namespace ctrl::cuda {
namespace {

// A copy engine takes about as long over a few bytes of a row as over this many. With many such
// rows a kernel that reaches into the host's memory is faster.
constexpr std::size_t narrow_width = 64;
constexpr std::size_t many_rows = 1024;

// A call to the copy engine costs microseconds, whatever the size.
constexpr std::size_t small_bytes = std::size_t{32} << 10U;
constexpr unsigned fewest_for_kernel = 3;

constexpr std::size_t widest_unit = 16, threads = 256;

// The widest unit that divides all that was or-ed into `sizes`.
std::size_t unit_of(std::size_t sizes) {
    return std::size_t{1} << std::countr_zero(widest_unit | sizes);
}

bool is_one_run(const backend::Rect &rect, const backend::Rect::Side &side) {
    return rect.rows == 1 || side.pitch == rect.width;
}

// With unified addressing the driver tells each side's memory from its address.
void copy_run(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
    check(cuMemcpyAsync(to, from, bytes, stream), "copy memory");
}

// Where kernels see pinned host memory; 0 if it is not pinned.
CUdeviceptr mapped_address(std::size_t host) {
    CUdeviceptr address = 0;
    const CUresult result =
        cuPointerGetAttribute(&address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, host);
    return result == CUDA_SUCCESS ? address : 0;
}

} // namespace

RowCopier::RowCopier(const Context &context)
    : context_(context), max_pitch_(attribute(context.device(), CU_DEVICE_ATTRIBUTE_MAX_PITCH)) {}

void RowCopier::copy(Route route, std::byte *to, const std::byte *from, const backend::Rect &rect,
                     CUstream stream, HeldCopies &held) {
    Rows rows = rect;
    rows.to.offset += device_pointer(to);
    rows.from.offset += device_pointer(from);
    if (hold(route, rows, stream, held))
        return;
    if (is_one_run(rows, rows.to) && is_one_run(rows, rows.from))
        copy_run(rows.to.offset, rows.from.offset, rows.width * rows.rows, stream);
    else if (route == Route::between_devices) // here the driver may refuse a pitch not its own
        run_kernel(rows, stream);
    else
        copy_with_host(route, rows, stream);
}

bool RowCopier::hold(Route route, Rows rows, CUstream stream, HeldCopies &held) {
    if (rows.rows > 1 || rows.width > small_bytes)
        return false;
    if (route != Route::between_devices) {
        std::size_t &host = route == Route::upload ? rows.from.offset : rows.to.offset;
        if (!(host = mapped_address(host)))
            return false;
    }
    if (held.count == std::size(held.list.copy))
        send(held, stream);
    held.list.copy[held.count++] = {
        rows.to.offset, rows.from.offset, static_cast<unsigned>(rows.width),
        static_cast<unsigned>(unit_of(rows.to.offset | rows.from.offset | rows.width))};
    return true;
}

void RowCopier::send(HeldCopies &held, CUstream stream) {
    const unsigned count = std::exchange(held.count, 0);
    if (count < fewest_for_kernel) {
        for (const CtrlSmallCopies::Copy &one : std::span(held.list.copy, count))
            copy_run(one.to, one.from, one.bytes, stream);
        return;
    }
    load();
    void *argument = &held.list;
    check(cuLaunchKernel(small_kernel_, count, 1, 1, threads, 1, 1, 0, stream, &argument, nullptr),
          "make small copies");
}

void RowCopier::load() {
    if (small_kernel_)
        return;
    rows_kernel_ = module_.emplace(context_, copy_rows_source()).function("ctrl_copy_rows");
    small_kernel_ = module_->function("ctrl_small_copies");
}

void RowCopier::zero(std::byte *to, const backend::Rect &rect, CUstream stream) {
    const std::size_t address = device_pointer(to) + rect.to.offset;
    if (is_one_run(rect, rect.to))
        check(cuMemsetD8Async(address, 0, rect.width * rect.rows, stream), "zero memory");
    else
        run_kernel({rect.width, rect.rows, {0, 0}, {address, rect.to.pitch}}, stream);
}

void RowCopier::copy_with_host(Route route, Rows rows, CUstream stream) {
    const bool upload = route == Route::upload;
    if (rows.width < narrow_width && rows.rows >= many_rows) {
        std::size_t &host = upload ? rows.from.offset : rows.to.offset;
        if (const CUdeviceptr mapped = mapped_address(host)) {
            host = mapped;
            run_kernel(rows, stream);
            return;
        }
    }

    // Rows so far apart are few.
    if (std::max(rows.from.pitch, rows.to.pitch) > max_pitch_) {
        for (std::size_t row = 0; row < rows.rows; row++)
            copy_run(rows.to.offset + row * rows.to.pitch, rows.from.offset + row * rows.from.pitch,
                     rows.width, stream);
        return;
    }

    // The driver reads the address that each side's type selects.
    CUDA_MEMCPY2D box{};
    box.srcMemoryType = upload ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    box.srcHost = reinterpret_cast<const void *>(rows.from.offset);
    box.srcDevice = rows.from.offset;
    box.srcPitch = rows.from.pitch;
    box.dstMemoryType = upload ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    box.dstHost = reinterpret_cast<void *>(rows.to.offset);
    box.dstDevice = rows.to.offset;
    box.dstPitch = rows.to.pitch;
    box.WidthInBytes = rows.width;
    box.Height = rows.rows;
    check(cuMemcpy2DAsync(&box, stream), "copy rows of memory");
}

void RowCopier::run_kernel(Rows rows, CUstream stream) {
    load();
    constexpr std::size_t max_blocks = 16384;
    std::size_t unit =
        unit_of(rows.width | rows.to.offset | rows.to.pitch | rows.from.offset | rows.from.pitch);
    const std::size_t units = rows.width / unit;
    const std::size_t block_x = std::bit_ceil(std::min(units, threads));
    const std::size_t block_y = threads / block_x;
    const auto grid_x = std::min<std::size_t>(divide_up(units, block_x), max_blocks);
    const auto grid_y = std::min<std::size_t>(divide_up(rows.rows, block_y), max_blocks / grid_x);
    std::array<void *, 7> arguments{
        &rows.to.offset, &rows.to.pitch, &rows.from.offset, &rows.from.pitch, &rows.width,
        &rows.rows,      &unit};
    check(cuLaunchKernel(rows_kernel_, grid_x, grid_y, 1, block_x, block_y, 1, 0, stream,
                         arguments.data(), nullptr),
          "copy rows of memory");
}

} // namespace ctrl::cuda
