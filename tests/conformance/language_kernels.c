#include "conformance/language_kernels.h"

#define RADIUS 7
#define SQUARE(x) ((x) * (x))

CTRL_KERNEL(use_integers, GENERIC, int three, KHitTile_int64_t out, ({
                int a = three, b = 2;
                /* Keywords of OpenCL, but names like any other in C. */
                int half = 4, local = 5, global = 6, kernel = 7, constant = 8;
                const bool odd = three;
                int table[4] = {5, 6, 7, 8};
                table[three] += table[a - b];
                hit(out, 0) = abs(three) - 5;
                hit(out, 1) = SQUARE(RADIUS + b);
                hit(out, 2) = half + local + global + kernel + constant;
                hit(out, 3) = odd + true;
                hit(out, 4) = table[3];
                hit(out, 5) = (uint8_t)(three * 100);
                hit(out, 6) = (int16_t)(three * 20000);
                hit(out, 7) = (int64_t)((uint64_t)three << 40);
                hit(out, 8) = INT32_MAX - three;
                hit(out, 9) = -7 / three * 10 + -7 % three;
                hit(out, 10) = llabs(-5000000000LL * three);
                hit(out, 11) = sizeof(long long) + sizeof(size_t) + '"' + '\\';
                hit(out, 12) = hit_tileDimCard(out, 0);
                switch (three) {
                case 3:
                    return;
                default:
                    hit(out, 13) = 1;
                }
            }));

CTRL_KERNEL(use_reals, GENERIC, int three, KHitTile_double out, {
    const float narrow = (float)three;
    hit(out, 0) = sqrt(three * 3);
    hit(out, 1) = sqrtf(narrow * 12);
    hit(out, 2) = pow(2, three);
    hit(out, 3) = fabsf(-narrow) + fmaxf(narrow, 4) + floor(narrow / 2);
    hit(out, 4) = exp(three);
    hit(out, 5) = sinf(narrow);
    hit(out, 6) = narrow < INFINITY && isinf(narrow * INFINITY) && isnan(NAN + narrow);
    hit(out, 7) = 1.0 / three;
    hit(out, 8) = sqrt(narrow);
});

CTRL_FUNCTION(float scale(float value, double mass) { return value / (float)mass; });
CTRL_FUNCTION(Point moved(Point from, Point by, double mass) {
    Point to = {from.x + scale(by.x, mass), from.y + scale(by.y, mass)};
    return to;
});

CTRL_KERNEL(push, GENERIC, Point by, KHitTile_Particle particles, {
    Particle mine = hit(particles, threadId.x);
    mine.place = moved(mine.place, by, mine.mass);
    mine.history[2] = (int16_t)(mine.history[0] - 1);
    hit(particles, threadId.x) = mine;
    hit(particles, threadId.x).tag = MOVED;
});

#define PUT(value) hit(out, next++) = (double)(value)

CTRL_KERNEL(take_many, GENERIC, char a, double b, bool c, int64_t d, uint8_t e, float f, short g,
            size_t h, int8_t i, unsigned j, long long k, uint16_t l, KHitTile_uint8_t m, int n,
            KHitTile_int16_t o, int p, KHitTile_float q, int r, KHitTile_uint8_t s, int t, int u,
            int v, int w, KHitTile_double out, ({
                int next = 0;
                PUT(a), PUT(b), PUT(c), PUT(d), PUT(e), PUT(f), PUT(g), PUT(h), PUT(i), PUT(j);
                PUT(k), PUT(l), PUT(hit(m, 0)), PUT(n), PUT(hit(o, 0)), PUT(p), PUT(hit(q, 0));
                PUT(r), PUT(hit(s, 0)), PUT(t), PUT(u), PUT(v), PUT(w);
            }));
