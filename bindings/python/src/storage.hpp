// The memory behind a tile and its views. The GIL guards it.
#pragma once

#include "array.hpp"
#include "controller.hpp"

namespace binding {

class Storage final : public Resource, public std::enable_shared_from_this<Storage> {
  public:
    // These give the pointer that tiles, and arrays over them, share.

    static std::shared_ptr<Storage> zeros(CtrlSite site, const CtrlArray &like, nb::object dtype);
    // The array is dense. One that is wrapped already gives the same storage again. The result is
    // null if it overlaps a wrap in another way.
    static std::shared_ptr<Storage> wrap(CtrlSite site, const Array &array);

    // Hands the host every wrap that shares memory with the array, so that the array is current.
    static void settle(CtrlSite site, const CtrlArray &array);
    static void settle_all();

    // Waits until the host may read, or write, this part of it.
    void take(CtrlSite site, const CtrlTile &part, bool write);
    // The controller on which to wait for it.
    [[nodiscard]] PCtrl controller() const;

    bool await(double seconds) override;
    void finish() override;
    [[nodiscard]] bool observable() const override;
    [[nodiscard]] std::size_t bytes() const override { return extent_.end - extent_.begin; }

    CtrlTile whole{};
    const CtrlType *type = nullptr;
    nb::object dtype;
    bool readonly = false;
    std::shared_ptr<Queue> last_user;

  private:
    static void settle(CtrlSite site, Extent extent);
    std::shared_ptr<Storage> share();

    // Of a wrap alone.
    nb::object array_;
    Extent extent_{};
    std::weak_ptr<Storage> shared_; // expired once Python has dropped it
};

} // namespace binding
