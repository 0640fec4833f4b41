#define NAMED(name) c_##name
#include "corpus_shared.h"

CTRL_FUNCTION(float first_of(const float *restrict values) { return values[0]; });

CTRL_KERNEL_PROTO(c_dialect, 1, GPU, 1, IO, HitTile_float, this);
CTRL_KERNEL(c_dialect, GPU, KHitTile_float this, ({
                register int new = 1, class = 2;
                _Bool private = true;
                Point point = (Point){.x = new, .y = class};
                float pair[2] = {threadId.x, 0.5};
                _Static_assert(sizeof(sqrt(1.0F)) == sizeof(double), "C has one sqrt");
                _Static_assert(sizeof(abs(threadId.x)) == sizeof(int), "and one abs");
                pair[1] = __extension__({
                    __typeof__(pair[0]) half = pair[0] / 2;
                    half + norm((Point){half, 1});
                });
                hit(this, 0) = first_of(pair) + point.x + private;
            }));

void c_launch_all(PCtrl corpus) {
    const HitTile_float floats = {0};
    launch_shared(corpus);
    Ctrl_Launch(corpus, c_dialect, Ctrl_Threads(1), floats);
}
