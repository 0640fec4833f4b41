// Combines the threads' contributions in a tree that depends on the space and the group alone:
// each warp, then each block, then all the blocks in a second kernel.

namespace ctrl_library {

constexpr unsigned ctrl_warp_size = 32;

__forceinline__ unsigned ctrl_thread_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

// A running result of one reduction.
template <class T, int role>
struct CtrlTotal {
    // Sums of floats keep their accuracy as doubles, and sums of integers wrap as they would in T.
    using Wide = Either<role == CTRL_ROLE_REDUCE_SUM, Either<is_real<T>, double, uint64_t>,
                        decltype(T() + 0)>;

    static __forceinline__ T identity() {
        if constexpr (role == CTRL_ROLE_REDUCE_SUM) {
            return T(0);
        } else if constexpr (is_real<T>) {
            return T(role == CTRL_ROLE_REDUCE_MIN ? __builtin_inff() : -__builtin_inff());
        } else {
            constexpr bool is_signed = T(-1) < T(1);
            constexpr uint64_t highest = ~0ULL >> (64 - 8 * sizeof(T) + is_signed);
            return T(role == CTRL_ROLE_REDUCE_MIN ? highest : ~highest);
        }
    }

    Wide value = Wide(identity());

    __forceinline__ void add(Wide other) {
        if constexpr (role == CTRL_ROLE_REDUCE_SUM)
            value += other;
        else if (role == CTRL_ROLE_REDUCE_MIN ? other < value : other > value)
            value = other;
    }

    // Every slot is 64 bits wide, whatever it holds.
    static __forceinline__ Wide from_bits(uint64_t bits) {
        if constexpr (is_real<Wide>)
            return Wide(__longlong_as_double(bits));
        else
            return Wide(bits);
    }

    __forceinline__ uint64_t bits() const {
        if constexpr (is_real<Wide>)
            return __double_as_longlong(value);
        else
            return uint64_t(value);
    }
};

// One reduction's shared memory. `arrived` is zeroed before the body runs.
struct CtrlBlockTotal {
    uint64_t warps[32];
    unsigned arrived;
};

// Every thread of a block of `threads` calls this. It returns true in one, whose total is then the
// block's. The warps are counted in, since a barrier here could pair with one in the body that
// another warp has yet to reach.
template <unsigned threads, class Total>
__forceinline__ bool ctrl_combine_block(Total &total, CtrlBlockTotal &block) {
    constexpr unsigned warps = (threads + ctrl_warp_size - 1) / ctrl_warp_size;
    const unsigned warp = ctrl_thread_in_block() / ctrl_warp_size;
    const unsigned lane = ctrl_thread_in_block() % ctrl_warp_size;
    const unsigned lanes = threads % ctrl_warp_size != 0 && warp == warps - 1
                               ? threads % ctrl_warp_size
                               : ctrl_warp_size;
    const unsigned mask = ~0U >> (ctrl_warp_size - lanes);
#pragma unroll
    for (unsigned distance = ctrl_warp_size / 2; distance > 0; distance /= 2) {
        const auto other = __shfl_down_sync(mask, total.value, distance);
        // Lane 0 never depends on a lane that reads past a whole warp.
        if (lanes == ctrl_warp_size || lane + distance < lanes)
            total.add(other);
    }
    if (lane != 0)
        return false;

    volatile uint64_t *const slots = block.warps;
    slots[warp] = total.bits();
    __threadfence_block();
    if (atomicAdd(&block.arrived, 1U) != warps - 1)
        return false;
    __threadfence_block();
    total = Total();
    for (unsigned i = 0; i < warps; i++)
        total.add(Total::from_bits(slots[i]));
    return true;
}

__forceinline__ void ctrl_open_block(CtrlBlockTotal &block) {
    if (ctrl_thread_in_block() == 0)
        block.arrived = 0;
    __syncthreads();
}

__forceinline__ uint64_t *ctrl_partials(const CtrlSpace &space, int row) {
    return static_cast<uint64_t *>(__cvta_global_to_generic(space.partials)) + row * space.blocks;
}

template <class Total>
__forceinline__ void ctrl_store_block(Total &total, CtrlBlockTotal &block, const CtrlSpace &space,
                                      int row) {
    if (ctrl_combine_block<CTRL_GROUP_THREADS>(total, block)) {
        const int64_t index =
            (int64_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        ctrl_partials(space, row)[space.first_block + index] = total.bits();
    }
}

// Run by the one block of the second kernel.
template <class T, int role>
__forceinline__ void ctrl_store_result(T *result, CtrlBlockTotal &block, const CtrlSpace &space,
                                       int row) {
    ctrl_open_block(block);
    CtrlTotal<T, role> total;
    const uint64_t *const partials = ctrl_partials(space, row);
#pragma unroll 8
    for (int64_t i = threadIdx.x; i < space.blocks; i += CTRL_FINISH_THREADS)
        total.add(total.from_bits(partials[i]));
    if (ctrl_combine_block<CTRL_FINISH_THREADS>(total, block))
        *result = T(total.value);
}

} // namespace ctrl_library
