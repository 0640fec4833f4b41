/* A warp walks along a strip of the grid, a row at a time, with four columns in each lane. Every
 * step keeps its last two rows in registers, and hands the row that it makes to the next step. Each
 * step spoils one more cell at every side, so the walks overlap by STEPS cells.
 *
 * A neighbour past the edge is the cell itself, just as if the grid went on as its mirror image. So
 * only the loads know of the border. */
#include <kernels/hotspot_pass.h>

#define STEPS HOTSPOT_PASS_STEPS
#define WARP 32
#define STRIP (4 * WARP - 2 * STEPS)
/* Rows that are on their way to registers while one is worked on, and further ones to the cache. */
#define AHEAD 2
#define FAR_AHEAD 6
/* Rows in one turn of the loop, after which the rows in registers have to be moved along. */
#define RUN 4
/* As many as a multiprocessor has registers for. */
#define WARPS_PER_UNIT 8
#define UNROLL _Pragma("unroll")

/* The space is bands of rows by the lanes of the strips. All its warps run at once, if they can. */
Ctrl_Thread hotspot_pass_threads(int64_t rows, int64_t cols, int units) {
    const int64_t strips = (cols + STRIP - 1) / STRIP;
    const int64_t most = (rows + STEPS - 1) / STEPS;
    const int64_t bands = (int64_t)units * WARPS_PER_UNIT / strips;
    return Ctrl_Threads(bands < 1 ? 1 : bands > most ? most : bands, strips * WARP);
}

/* A grid and its mirror image repeat every 2 * count cells. */
CTRL_FUNCTION(int phase_of(int index, int count) {
    const int phase = index % (2 * count);
    return phase < 0 ? phase + 2 * count : phase;
});
CTRL_FUNCTION(int cell_at(int phase, int count) {
    return phase < count ? phase : 2 * count - 1 - phase;
});

/* The formatter cannot follow a C++ body in a C macro. */
/* clang-format off */
CTRL_KERNEL_CHAR(hotspot_pass, MANUAL, 1, WARP);
CTRL_KERNEL(hotspot_pass, CUDA, int steps, float gain, float gx, float gy, float gz,
            KHitTile_float power, KHitTile_float temp, KHitTile_float next, ({
    struct alignas(16) Quad {
        float at[4];
    };
    const int rows = hit_tileDimCard(temp, 0), cols = hit_tileDimCard(temp, 1);
    /* From groupId, which the compiler knows to be the same in all lanes. */
    const int top = rows * groupId.x / threadCount.x;
    const int height = rows * (groupId.x + 1) / threadCount.x - top;
    const int left = groupId.y * STRIP - STEPS, col = left + 4 * localId.y;
    const bool keeps = col >= left + STEPS && col < left + STEPS + STRIP && col < cols;
    int sources[4];
    UNROLL for (int j = 0; j < 4; j++) sources[j] = cell_at(phase_of(col + j, cols), cols);

    const auto aligned = [](KHitTile_float tile) {
        return hit_tileStride(tile, 1) == 1 && hit_tileStride(tile, 0) % 4 == 0 &&
               (uintptr_t)hit_tileData(tile) % sizeof(Quad) == 0;
    };
    const bool whole_quads = cols % 4 == 0 && aligned(power) && aligned(temp) && aligned(next);
    const bool mirrored = sources[0] > sources[3];
    const int quad = min(sources[0], sources[3]);

    /* Neighbouring bands go opposite ways, so they want the rows that they share at the same time,
     * and one finds them in the cache. Going up is going down the mirror image. */
    const int up = groupId.x % 2;
    const int start = top - up * (2 * top + height);

    /* The steps that are not wanted change nothing. */
    float gains[STEPS];
    UNROLL for (int s = 0; s < STEPS; s++) gains[s] = s < steps ? gain : 0;

    const auto walk = [&]<bool vectors>() {
        int phase = phase_of(start - STEPS, rows);
        const auto load = [&](Quad &heat, Quad &watts) {
            const int row = cell_at(phase, rows);
            phase = phase + 1 < 2 * rows ? phase + 1 : 0;
            if (vectors) {
                const int far = cell_at(min(phase + FAR_AHEAD, 2 * rows - 1), rows);
                asm volatile("prefetch.global.L2 [%0];" : : "l"(&hit(temp, far, quad)));
                asm volatile("prefetch.global.L2 [%0];" : : "l"(&hit(power, far, quad)));
                heat = *(const Quad *)&hit(temp, row, quad);
                watts = *(const Quad *)&hit(power, row, quad);
            } else {
                UNROLL for (int j = 0; j < 4; j++) {
                    heat.at[j] = hit(temp, row, sources[j]);
                    watts.at[j] = hit(power, row, sources[j]);
                }
            }
        };
        const auto in_order = [&](const Quad &loaded) {
            Quad ordered;
            UNROLL for (int j = 0; j < 4; j++)
                ordered.at[j] = vectors && mirrored ? loaded.at[3 - j] : loaded.at[j];
            return ordered;
        };
        const auto store = [&](int row, const Quad &heat) {
            if (vectors) {
                *(Quad *)&hit(next, row, col) = heat;
            } else {
                UNROLL for (int j = 0; j < 4; j++) {
                    if (col + j < cols)
                        hit(next, row, col + j) = heat.at[j];
                }
            }
        };

        constexpr int ahead = vectors ? AHEAD : 1, run = vectors ? RUN : 1;
        Quad coming[ahead], coming_watts[ahead];
        Quad behind[STEPS] = {}, here[STEPS] = {}, here_watts[STEPS] = {};
        UNROLL for (int i = 0; i < ahead; i++) load(coming[i], coming_watts[i]);
        _Pragma("unroll 1") for (int first = -2 * STEPS; first < height; first += run) {
            UNROLL for (int i = 0; i < run; i++) {
                Quad front = in_order(coming[i % ahead]);
                Quad front_watts = in_order(coming_watts[i % ahead]);
                load(coming[i % ahead], coming_watts[i % ahead]);
                UNROLL for (int s = 0; s < STEPS; s++) {
                    const Quad t = here[s], p = here_watts[s];
                    const float from_west = __shfl_up_sync(~0u, t.at[3], 1);
                    const float from_east = __shfl_down_sync(~0u, t.at[0], 1);
                    Quad made;
                    UNROLL for (int j = 0; j < 4; j++) {
                        const float west = j > 0 ? t.at[j - 1] : from_west;
                        const float east = j < 3 ? t.at[j + 1] : from_east;
                        const float c = t.at[j];
                        const float along = fmaf(-2, c, behind[s].at[j] + front.at[j]);
                        const float across = fmaf(-2, c, east + west);
                        const float flow = p.at[j] + along * gy + across * gx + (80 - c) * gz;
                        made.at[j] = c + gains[s] * flow;
                    }
                    behind[s] = t;
                    here[s] = front;
                    here_watts[s] = front_watts;
                    front = made;
                    front_watts = p;
                }
                const int done = first + i;
                if (keeps && done >= 0 && done < height)
                    store(top + done + up * (height - 1 - 2 * done), front);
            }
        }
    };
    if (whole_quads)
        walk.template operator()<true>();
    else
        walk.template operator()<false>();
}));
/* clang-format on */
