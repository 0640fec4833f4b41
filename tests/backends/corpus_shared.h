/* The kernels that are compiled both as C and as C++. The includer defines NAMED. */
#include <ctrl/ctrl.h>

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* These expand the kernel's name before it is pasted. */
#define PROTO(name, ...) CTRL_KERNEL_PROTO(name, __VA_ARGS__)
#define KERNEL(name, ...) CTRL_KERNEL(name, __VA_ARGS__)
#define GROUP(name, ...) CTRL_KERNEL_CHAR(name, MANUAL, __VA_ARGS__)
#define LAUNCH(name, ...) Ctrl_Launch(corpus, name, Ctrl_Threads(1), __VA_ARGS__)

/* NOLINTBEGIN(misc-definitions-in-headers): each includer names the kernels differently */

typedef unsigned char Byte;
typedef short Level;
typedef struct {
    int value;
} Hidden;

CTRL_DECLARE(typedef struct { float x, y; } Point;);
CTRL_DECLARE(enum Mode{MODE_PLAIN, MODE_SCALED = 4};);
CTRL_DECLARE(struct Style {
    enum Mode mode;
    Byte shade[3];
    double scale;
};);
CTRL_DECLARE(static const float weights[3] = {1, 2, 1};);

Ctrl_NewType(float);
Ctrl_NewType(double);
Ctrl_NewType(int);
Ctrl_NewType(bool);
Ctrl_NewType(uint64_t);
Ctrl_NewType(Byte);
Ctrl_NewType(Point);
Ctrl_NewType(Hidden);

CTRL_FUNCTION(float square(float x) { return x * x; });
CTRL_FUNCTION(float norm(Point p) { return sqrtf(square(p.x) + square(p.y)); });
CTRL_FUNCTION(int host_only(void) { return puts("no device has this"); });
CTRL_FUNCTION(float first(KHitTile_float tile) { return hitGet(tile, 0); });

PROTO(NAMED(stencil), 1, GENERIC, 2, IN, HitTile_float, in, OUT, HitTile_float, out);
KERNEL(NAMED(stencil), GENERIC, KHitTile_float from, KHitTile_float to, {
    if (threadId.x == 0 || threadId.x == threadCount.x - 1)
        return;
    hit(to, threadId.x, threadId.y) =
        hit(from, threadId.x - 1, threadId.y) + hit(from, threadId.x + 1, threadId.y);
});

PROTO(NAMED(types), 1, GENERIC, 8, INVAL, size_t, n, INVAL, Level, level, INVAL, bool, flag, INVAL,
      struct Style, style, INVAL, unsigned long long, big, IN, HitTile_Point, points, IN,
      HitTile_float, base, OUT, HitTile_bool, out);
KERNEL(NAMED(types), GENERIC, size_t n, const Level level, bool flag, struct Style style,
       unsigned long long big, KHitTile_Point points, KHitTile_float base, KHitTile_bool out, {
           const float length = norm(hitGet(points, threadId.x)) * weights[n % 3] + first(base);
           hit(out, threadId.x) = flag && style.mode == MODE_SCALED &&
                                  length * style.scale > level + style.shade[big % 3];
       });

PROTO(NAMED(library), 1, GENERIC, 2, INVAL, int, i, IO, HitTile_double, t);
KERNEL(NAMED(library), GENERIC, int i, KHitTile_double t, ({
           const float f = (float)hit(t, 0), *none = NULL;
           const double d = hit(t, 1);
           int exponent = 0;
           uint32_t bits = 0;
           memcpy(&bits, &f, sizeof bits);
           assert(i >= 0);
           hit(t, 0) = sqrt(i) + pow(f, 2) + pow(2, d) + fmax(f, d) + fmin(i, f) + atan2(i, 1) +
                       fabs(f) + floor(i) + fma(f, i, d) + frexp(f, &exponent) + ldexp(f, 2) +
                       lround(f) + sqrtf(i) + powf(f, 2) + (abs(i) - 5) + llabs(threadId.x);
           hit(t, 1) = isnan(f) + isinf(d) + isfinite(f) + signbit(d) + isnormal(f) +
                       (fpclassify(d) == FP_ZERO) + isgreater(f, d) + isunordered(f, d);
           hit(t, 2) = i == 0 ? INFINITY : i == 1 ? NAN : i == 2 ? HUGE_VAL : -HUGE_VALF;
           hit(t, 3) = FLT_MAX / DBL_MAX + DBL_EPSILON + DBL_MIN + INT_MIN + UINT8_MAX +
                       INT64_C(1) + offsetof(Point, y) + __builtin_popcount(bits) + (none == NULL);
           printf("%d \"%s\" %c\n", exponent, "1.0L ctrl_take(", '"');
       }));

PROTO(NAMED(reductions), 1, GENERIC, 6, IN, HitTile_float, in, REDUCE_SUM, HitTile_float, sum,
      REDUCE_MIN, HitTile_double, low, REDUCE_MAX, HitTile_int, high, REDUCE_SUM, HitTile_Byte,
      bytes, REDUCE_MIN, HitTile_uint64_t, wide);
KERNEL(NAMED(reductions), GENERIC, KHitTile_float in, KHitTile_float sum, KHitTile_double low,
       KHitTile_int high, KHitTile_Byte bytes, KHitTile_uint64_t wide, {
           const float value = hit(in, threadId.x, threadId.y, threadId.z);
           if (value < 0)
               return;
           ctrl_reduce(sum, value);
           ctrl_reduce(low, value);
           ctrl_reduce(high, (int)value);
           ctrl_reduce(bytes, 1);
           ctrl_reduce(wide, threadId.x);
       });

GROUP(NAMED(tiled), 70, 3);
PROTO(NAMED(tiled), 1, GPU, 3, IN, HitTile_float, in, IO, HitTile_float, out, REDUCE_MAX,
      HitTile_float, high);
KERNEL(NAMED(tiled), GPU, KHitTile_float in, KHitTile_float out, KHitTile_float high, {
    CTRL_LOCAL float block[70][3];
    block[localId.x][localId.y] = hit(in, threadId.x, threadId.y) + hitGet(out, groupId.x, 0);
    ctrl_barrier();
    hit(out, threadId.x, threadId.y) = block[groupSize.x - 1 - localId.x][localId.y];
    ctrl_reduce(high, block[0][0]);
});

PROTO(NAMED(native), 1, CUDA, 2, IN, HitTile_float, in, IO, HitTile_uint64_t, counts);
KERNEL(NAMED(native), CUDA, KHitTile_float in, KHitTile_uint64_t counts, {
    __shared__ float4 shared;
    const float value = __shfl_xor_sync(~0U, hit(in, min(threadId.x, 7)), 1);
    if (threadIdx.x == 0)
        shared = make_float4(value, rsqrtf(value), __expf(value), max(value, 0));
    __syncthreads();
    _Pragma("unroll") for (int i = 0; i < 2; i++) atomicAdd(&hit(counts, i), (uint64_t)shared.y);
});

PROTO(NAMED(bad_body), 1, GPU, 1, INVAL, int, i);
KERNEL(NAMED(bad_body), GPU, int i, { no_such_function(i); });

PROTO(NAMED(bad_helper), 1, GPU, 1, INVAL, int, i);
KERNEL(NAMED(bad_helper), GPU, int i, { host_only(); });

PROTO(NAMED(bad_tile), 1, GPU, 1, IN, HitTile_Hidden, tile);
KERNEL(NAMED(bad_tile), GPU, KHitTile_Hidden tile, {});

PROTO(NAMED(bad_value), 1, GPU, 1, INVAL, long double, value);
KERNEL(NAMED(bad_value), GPU, long double value, {});

#pragma pack(push, 1)
CTRL_DECLARE(typedef struct {
    char tag;
    int value;
} Packed;);
#pragma pack(pop)
PROTO(NAMED(bad_size), 1, GPU, 1, INVAL, Packed, value);
KERNEL(NAMED(bad_size), GPU, Packed value, {});

GROUP(NAMED(bad_group), 64, 32);
PROTO(NAMED(bad_group), 1, GPU, 1, INVAL, int, i);
KERNEL(NAMED(bad_group), GPU, int i, {});

static void launch_shared(PCtrl corpus) {
    static struct {
        HitTile_float floats;
        HitTile_double doubles;
        HitTile_int ints;
        HitTile_bool bools;
        HitTile_uint64_t wide;
        HitTile_Byte bytes;
        HitTile_Point points;
        HitTile_Hidden hidden;
        struct Style style;
        Packed packed;
    } no;
    LAUNCH(NAMED(stencil), no.floats, no.floats);
    LAUNCH(NAMED(types), 0, 0, false, no.style, 0, no.points, no.floats, no.bools);
    LAUNCH(NAMED(library), 0, no.doubles);
    LAUNCH(NAMED(reductions), no.floats, no.floats, no.doubles, no.ints, no.bytes, no.wide);
    LAUNCH(NAMED(tiled), no.floats, no.floats, no.floats);
    LAUNCH(NAMED(native), no.floats, no.wide);
    LAUNCH(NAMED(bad_body), 0);
    LAUNCH(NAMED(bad_helper), 0);
    LAUNCH(NAMED(bad_tile), no.hidden);
    LAUNCH(NAMED(bad_value), 0);
    LAUNCH(NAMED(bad_size), no.packed);
    LAUNCH(NAMED(bad_group), 0);
}

/* NOLINTEND(misc-definitions-in-headers) */
