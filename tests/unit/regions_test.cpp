#include "random_boxes.hpp"
#include "regions/rect_cursor.hpp"
#include "regions/region_map.hpp"

#include <gtest/gtest.h>

#include <set>

namespace ctrl::test {
namespace {

std::multiset<std::int64_t> members(const Range &range) {
    std::multiset<std::int64_t> set;
    for (std::int64_t i = 0; i < range.count; i++)
        set.insert(range.at(i));
    return set;
}

TEST(Ranges, IntersectionAndRemainderMatchTheSets) {
    RandomBoxes random(1);
    for (int round = 0; round < 5000; round++) {
        const Range a = random.range(120), b = random.range(120);
        std::multiset<std::int64_t> expected;
        std::ranges::set_intersection(members(a), members(b),
                                      std::inserter(expected, expected.end()));
        const Range common = intersect(a, b);
        ASSERT_EQ(members(common), expected);
        if (common.count == 0)
            continue;
        for (const Range &rest : subtract(a, common))
            expected.merge(members(rest));
        ASSERT_EQ(expected, members(a));
    }
}

TEST(Ranges, HugeStridesDoNotOverflow) {
    const std::int64_t p = 1'000'000'007, q = 998'244'353;
    EXPECT_EQ(intersect(Range::of(5, 50'000'000, p), Range::of(5 + 3 * p - 2 * q, 9, q)),
              Range::of(5 + 3 * p, 1));
    EXPECT_EQ(intersect(Range::of(0, 50'000'000, p), Range::of(1, 1000, q)).count, 0);
}

TEST(RegionMap, MatchesAnArray) {
    for (unsigned seed = 0; seed < 60; seed++) {
        RandomBoxes random(seed);
        RegionMap<int> map(random.extents);
        std::vector<int> plain(random.size());
        for (int step = 0; step < 150; step++) {
            const Box written = random.box(), read = random.box();
            const int value = static_cast<int>(random.below(3));
            const bool adds = random.below(2) != 0;
            if (adds)
                map.update(written, [&](int &old) { old = (old + value) % 3; });
            else
                map.assign(written, value);
            for (const std::int64_t i : random.elements(written))
                plain[i] = adds ? (plain[i] + value) % 3 : value;
            if (random.below(10) == 0)
                map.tidy();

            std::vector<std::int64_t> seen;
            map.read(read, [&](const Box &piece, int found) {
                for (const std::int64_t i : random.elements(piece)) {
                    ASSERT_EQ(found, plain[i]) << "seed " << seed;
                    seen.push_back(i);
                }
            });
            std::ranges::sort(seen);
            ASSERT_EQ(seen, random.elements(read)) << "seed " << seed;
        }
    }
}

TEST(RegionMap, EqualRegionsJoinAgain) {
    RegionMap<int> map({100, 100, 1, 1});
    for (std::int64_t row = 0; row < 100; row++)
        for (std::int64_t phase = 0; phase < 2; phase++)
            map.assign({{Range::of(row, 1), Range::of(phase, 50, 2)}}, 7);
    EXPECT_EQ(map.tidy(), 1U);
    ASSERT_NE(map.uniform(), nullptr);
    EXPECT_EQ(*map.uniform(), 7);
}

TEST(RegionMap, DoublingStridesMakeFewRegions) {
    constexpr std::int64_t size = std::int64_t{1} << 40;
    RegionMap<int> map({size, 1, 1, 1});
    for (int level = 1; level < 40; level++)
        map.assign({{Range::of(0, size >> level, std::int64_t{1} << level)}}, level);
    EXPECT_LT(map.tidy(), 1000U);
}

RectCursor rects_of(const Box &box, const Extents &extents, std::size_t element_size) {
    const auto layout = RectCursor::Layout::of(box, extents, element_size);
    return {box.counts(), element_size, layout, layout};
}

TEST(RectCursor, CoversEachByteOfABoxOnce) {
    constexpr std::int64_t element = 3;
    for (unsigned seed = 0; seed < 500; seed++) {
        RandomBoxes random(seed);
        const Box box = random.box();
        const std::size_t limit = seed % 2 ? SIZE_MAX : 1 + random.below(40);
        std::vector<int> expected(random.size() * element), covered(expected);
        for (const std::int64_t i : random.elements(box))
            std::fill_n(expected.begin() + i * element, element, 1);
        for (RectCursor rects = rects_of(box, random.extents, element);
             const auto rect = rects.next(limit);) {
            ASSERT_LE(rect->width * rect->rows, limit);
            ASSERT_GE(rect->to.pitch, rect->width);
            for (std::size_t i = 0; i < rect->width * rect->rows; i++)
                covered.at(rect->to.offset + i / rect->width * rect->to.pitch + i % rect->width)++;
        }
        ASSERT_EQ(covered, expected) << "seed " << seed;
    }
}

TEST(RectCursor, WholeRowsAreOneRun) {
    RectCursor rects = rects_of({{Range::of(2, 5), Range::of(0, 10)}}, {8, 10, 1, 1}, 4);
    const backend::Rect rect = rects.next().value();
    EXPECT_EQ(rect.width, 200U);
    EXPECT_EQ(rect.rows, 1U);
    EXPECT_EQ(rect.to.offset, 80U);
    EXPECT_TRUE(rects.done());
}

} // namespace
} // namespace ctrl::test
