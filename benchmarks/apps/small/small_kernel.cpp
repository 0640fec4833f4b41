#include "small_kernel.hpp"

#include <apps/common/random.hpp>
#include <apps/common/tile_owner.hpp>
#include <apps/common/tolerance.hpp>
#include <apps/common/value_file.hpp>
#include <kernels/small.h>

#include <cfloat>
#include <numeric>

namespace bench {
namespace {

template <class Tile>
auto values_of(Tile tile) {
    return std::span(&hitGet(tile, 0), hit_tileDimCard(tile, 0) * hit_tileDimCard(tile, 1));
}

// Each kernel makes one tile from two.
template <class Tile>
class Binary : public SmallKernel {
  public:
    void recall_inputs() override {
        (void)hit_tileData(a_);
        (void)hit_tileData(b_);
    }
    void discard_result(PCtrl ctrl) override { Ctrl_Discard(ctrl, out_); }
    std::string_view result() const override {
        const auto values = values_of(out_);
        return {reinterpret_cast<const char *>(values.data()), values.size_bytes()};
    }
    void write(OutputFile &file) const override { write_values(file, values_of(out_)); }

  protected:
    using Element = std::remove_pointer_t<decltype(Tile::data)>;

    Binary(Tile a, Tile b, Tile out) : a_(own_(a)), b_(own_(b)), out_(own_(out)) {}

    void seed(const auto &draw) {
        Random random(size_);
        for (const Tile &tile : {a_, b_})
            std::generate_n(hit_tileData(tile), values_of(tile).size(),
                            [&] { return draw(random); });
    }

    // `expected` is asked for each element in order.
    static double compare(std::string_view result, double allowed, const auto &expected) {
        const auto *found = reinterpret_cast<const Element *>(result.data());
        Tolerance tolerance("element", allowed);
        for (size_t i = 0; i < result.size() / sizeof(Element); i++)
            tolerance.check(i, found[i], expected(int64_t(i)));
        return tolerance.largest_error();
    }

    TileOwner own_;
    Tile a_, b_, out_;
    int64_t size_ = hit_tileDimCard(out_, 0);
};

HitTile_float vector_of(int64_t size) {
    return hitNewTile(float, hitNewShapeSize(size));
}

double signal_value(Random &random) {
    return random.between(-1, 1);
}

struct VecMul : Binary<HitTile_float> {
    explicit VecMul(int64_t size) : Binary(vector_of(size), vector_of(size), vector_of(size)) {
        seed(signal_value);
    }
    void launch(PCtrl ctrl) override {
        Ctrl_Launch(ctrl, vecmul, Ctrl_Threads(size_), a_, b_, out_);
    }
    double check(std::string_view result) const override {
        const auto a = values_of(a_), b = values_of(b_);
        return compare(result, FLT_EPSILON, [&](int64_t i) { return double(a[i]) * b[i]; });
    }
};

struct Fir : Binary<HitTile_float> {
    static constexpr int64_t taps = 5;

    explicit Fir(int64_t size) : Binary(vector_of(taps), vector_of(size), vector_of(size)) {
        seed(signal_value);
    }
    void launch(PCtrl ctrl) override { Ctrl_Launch(ctrl, fir, Ctrl_Threads(size_), a_, b_, out_); }
    double check(std::string_view result) const override {
        const auto weights = values_of(a_), signal = values_of(b_);
        return compare(result, 2 * taps * FLT_EPSILON, [&](int64_t i) {
            double sum = 0;
            for (int64_t tap = 0, at = i + taps / 2; tap < taps; tap++, at--)
                sum += at >= 0 && at < size_ ? double(weights[tap]) * signal[at] : 0;
            return sum;
        });
    }
};

class PageRank : public Binary<HitTile_float> {
  public:
    // Most links lead to the pages just after their own, and to the first, so the ranks differ and
    // take many steps to settle.
    explicit PageRank(int64_t pages)
        : Binary(hitNewTile(float, hitNewShapeSize(pages, pages)), vector_of(pages),
                 vector_of(pages)) {
        Random random(pages);
        float *links = hit_tileData(a_);
        std::vector<double> totals(pages);
        for (int64_t to = 0; to < pages; to++)
            for (int64_t from = 0; from < pages; from++) {
                const double distance = 1 + (to > from ? to - from : to);
                totals[from] += links[to * pages + from] = random.between(0.1, 1) / distance;
            }
        for (int64_t to = 0; to < pages; to++)
            for (int64_t from = 0; from < pages; from++)
                links[to * pages + from] /= totals[from];
        std::fill_n(hit_tileData(b_), pages, 1.0 / pages);
    }
    void launch(PCtrl ctrl) override {
        Ctrl_Launch(ctrl, pagerank, Ctrl_Threads(size_), damping, a_, b_, out_);
    }
    void feed_back() override {
        std::swap(b_, out_);
        steps_++;
    }
    double check(std::string_view result) const override {
        const float *links = &hitGet(a_, 0);
        std::vector<double> ranks(size_, 1.0 / size_), next(size_);
        for (int64_t step = 0; step < steps_; step++, ranks.swap(next))
            for (int64_t page = 0; page < size_; page++)
                next[page] = (1.0 - damping) / size_ +
                             damping * std::inner_product(ranks.begin(), ranks.end(),
                                                          links + page * size_, 0.0);
        const double allowed = (16 + std::sqrt(size_)) * FLT_EPSILON * std::ranges::max(ranks);
        return compare(result, allowed, [&](int64_t page) { return ranks[page]; });
    }

  private:
    static constexpr float damping = 0.85;
    int64_t steps_ = 1;
};

struct MatMul : Binary<HitTile_int32_t> {
    static HitTile_int32_t matrix(int64_t size) {
        return hitNewTile(int32_t, hitNewShapeSize(size, size));
    }

    explicit MatMul(int64_t size) : Binary(matrix(size), matrix(size), matrix(size)) {
        seed([](Random &random) { return int32_t(random.bits() % 255) - 127; });
    }
    void launch(PCtrl ctrl) override {
        Ctrl_Launch(ctrl, matmul_int, Ctrl_Threads(size_, size_), a_, b_, out_);
    }
    double check(std::string_view result) const override {
        const auto a = values_of(a_), b = values_of(b_);
        std::vector<int64_t> row;
        return compare(result, 0, [&](int64_t at) {
            if (at % size_ == 0) {
                row.assign(size_, 0);
                for (int64_t k = 0; k < size_; k++)
                    for (int64_t j = 0; j < size_; j++)
                        row[j] += a[at + k] * b[k * size_ + j];
            }
            return row[at % size_];
        });
    }
};

template <class Kernel>
std::unique_ptr<SmallKernel> make(int64_t size) {
    return std::make_unique<Kernel>(size);
}

constexpr int64_t longest_vector = int64_t{1} << 36;

} // namespace

const SmallKind vecmul_kind = {"vecmul",
                               "Elements",
                               1 << 24,
                               longest_vector,
                               [](double size) { return Work{1, 12} * size; },
                               make<VecMul>};
const SmallKind fir_kind = {
    "fir",    "Samples", 1 << 24, longest_vector, [](double size) { return Work{9, 8} * size; },
    make<Fir>};
const SmallKind pagerank_kind = {"pagerank",
                                 "Pages",
                                 4096,
                                 1 << 18,
                                 [](double size) {
                                     return Work{2 * size, 4 * size + 8} * size;
                                 },
                                 make<PageRank>};
// 127 * 127 * 65536 fits in 31 bits.
const SmallKind matmul_kind = {"matmul",
                               "Rows and columns",
                               512,
                               65536,
                               [](double size) {
                                   return Work{2 * size, 12} * (size * size);
                               },
                               make<MatMul>};

} // namespace bench
