// The memory of large results. In R's own heap, each would be new pages, and every few would cost a
// full collection: together, several times the call that fills them. These are ALTREP vectors over
// blocks that are used again once they are collected, which a cheap collection mostly does.
#pragma once

#include <ctrl/interpreter/language.hpp>

#include <Rcpp/Lightest>

#include <R_ext/Altrep.h>

#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace ctrl::interpreter {

class ResultPool {
  public:
    static ResultPool &get() {
        static ResultPool one;
        return one;
    }

    void register_classes(DllInfo *library) {
        reals_ = R_make_altreal_class("ctrl_reals", "ctrl", library);
        integers_ = R_make_altinteger_class("ctrl_integers", "ctrl", library);
        for (const R_altrep_class_t &one : {reals_, integers_}) {
            R_set_altrep_Length_method(one, [](SEXP x) { return block_of(x).count; });
            R_set_altvec_Dataptr_method(one, [](SEXP x, Rboolean) { return block_of(x).data; });
            R_set_altvec_Dataptr_or_null_method(
                one, [](SEXP x) -> const void * { return block_of(x).data; });
        }
    }

    // A vector whose elements are not set.
    Rcpp::RObject allocate(SEXPTYPE type, R_xlen_t count) {
        const size_t bytes = count * (type == REALSXP ? sizeof(double) : sizeof(int));
        if ((type != REALSXP && type != INTSXP) || bytes < least_bytes)
            return Rcpp::unwindProtect([&] { return Rf_allocVector(type, count); });

        // R does not see this memory, and would not collect for its sake.
        const auto has_room = [&] {
            return spare(bytes) != spare_.end() ||
                   used_ + bytes <= survived_ + std::max(survived_ / 2, garbage_bytes);
        };
        if (!has_room())
            collect(false);
        if (!has_room()) {
            collect(true);
            survived_ = used_;
        }

        std::unique_ptr<Block> block;
        if (const auto found = spare(bytes); found != spare_.end()) {
            block = std::move(*found);
            spare_.erase(found);
        } else {
            spare_.clear();
            block = std::make_unique<Block>(bytes);
        }
        block->count = count;
        used_ += bytes;
        const Rcpp::XPtr<Block, Rcpp::PreserveStorage, take_back> owner(block.release());
        return R_new_altrep(type == REALSXP ? reals_ : integers_, owner, R_NilValue);
    }

  private:
    static constexpr size_t least_bytes = size_t{16} << 20;
    // The most that may wait to be collected, and the most that is kept spare.
    static constexpr size_t garbage_bytes = size_t{384} << 20;

    struct Block {
        explicit Block(size_t bytes)
            : bytes(bytes), data(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
            if (data == MAP_FAILED)
                throw Error("the host cannot give " + std::to_string(bytes) + " bytes for a result",
                            CTRL_ERROR_NO_MEMORY);
        }
        Block(const Block &) = delete;
        Block &operator=(const Block &) = delete;
        ~Block() { munmap(data, bytes); }

        size_t bytes;
        void *data;
        R_xlen_t count = 0;
    };
    using Blocks = std::vector<std::unique_ptr<Block>>;

    static Block &block_of(SEXP x) {
        return *static_cast<Block *>(R_ExternalPtrAddr(R_altrep_data1(x)));
    }

    static void collect(bool full) {
        Rcpp::Function("gc", R_BaseNamespace)(Rcpp::_["verbose"] = false, Rcpp::_["full"] = full);
    }

    static void take_back(Block *collected) {
        std::unique_ptr<Block> block(collected);
        ResultPool &pool = get();
        pool.used_ -= block->bytes;
        pool.survived_ = std::min(pool.survived_, pool.used_);
        size_t spare_bytes = block->bytes;
        for (const auto &one : pool.spare_)
            spare_bytes += one->bytes;
        if (spare_bytes <= garbage_bytes)
            pool.spare_.push_back(std::move(block));
    }

    Blocks::iterator spare(size_t bytes) {
        return std::find_if(spare_.begin(), spare_.end(),
                            [&](const auto &block) { return block->bytes == bytes; });
    }

    R_altrep_class_t reals_{}, integers_{};
    Blocks spare_;
    size_t used_ = 0;     // by vectors that have not been collected
    size_t survived_ = 0; // the last full collection
};

} // namespace ctrl::interpreter
