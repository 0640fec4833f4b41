// libctrl for C++17: objects that free themselves, lambdas as host tasks, and exceptions. It leaves
// the error mode of the C API as it is.
#pragma once

#include <ctrl/ctrl.h>

#include <exception>
#include <functional>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

// A kernel that CTRL_KERNEL_PROTO has declared, for Controller::launch.
#define Ctrl_Kernel(name) ctrl_launch_##name

// As a default argument, the caller's place.
#define CTRL_CALLER ctrl_site(__builtin_FILE(), __builtin_LINE())

namespace ctrl {
inline namespace v1 {

class Error : public std::runtime_error {
  public:
    Error(CtrlStatus status, const char *text) : runtime_error(text), status_(status) {}
    [[nodiscard]] CtrlStatus status() const noexcept { return status_; }

  private:
    CtrlStatus status_;
};

namespace detail {

// Calls the C API with this thread's errors returning.
template <class Call>
auto returning(Call &&call) {
    const CtrlErrorMode outer = Ctrl_SetThreadErrorMode(CTRL_ERRORS_RETURN);
    const auto result = call();
    Ctrl_SetThreadErrorMode(outer);
    return result;
}

inline bool failed(CtrlStatus status) {
    return status != CTRL_OK;
}
inline bool failed(const void *object) {
    return !object;
}
inline bool failed(const CtrlTile &tile) {
    return tile.view.rank == 0;
}

template <class T>
inline constexpr CtrlType struct_type{"a struct", ctrl_type_class<T>(), sizeof(T), alignof(T)};

template <class T>
const CtrlType *type_of() {
    const CtrlType *arithmetic = ctrl_type_of(ctrl_type_class<T>(), sizeof(T));
    return arithmetic ? arithmetic : &struct_type<T>;
}

} // namespace detail

// Returns what a call of the C API does, or throws its error: checked([&] { return Ctrl_...; }).
template <class Call>
auto checked(Call &&call) {
    const auto result = detail::returning(call);
    if (detail::failed(result))
        throw Error(Ctrl_LastStatus(), Ctrl_LastError());
    return result;
}

// One to four extents, as in {rows, columns}, and the place where they were written.
struct Extents {
    Extents(CtrlSite at = CTRL_CALLER) : shape{}, site(at) {}
    Extents(int64_t a, CtrlSite at = CTRL_CALLER) : shape(hitNewShapeSize(a)), site(at) {}
    // These are templates so that a size_t may stand in braces.
    template <class A, std::enable_if_t<std::is_unsigned_v<A>, int> = 0>
    Extents(A a, CtrlSite at = CTRL_CALLER) : shape(hitNewShapeSize(a)), site(at) {}
    template <class A, class B, std::enable_if_t<std::is_integral_v<B>, int> = 0>
    Extents(A a, B b, CtrlSite at = CTRL_CALLER) : shape(hitNewShapeSize(a, b)), site(at) {}
    template <class A, class B, class C, std::enable_if_t<std::is_integral_v<C>, int> = 0>
    Extents(A a, B b, C c, CtrlSite at = CTRL_CALLER) : shape(hitNewShapeSize(a, b, c)), site(at) {}
    template <class A, class B, class C, class D, std::enable_if_t<std::is_integral_v<D>, int> = 0>
    Extents(A a, B b, C c, D d, CtrlSite at = CTRL_CALLER)
        : shape(hitNewShapeSize(a, b, c, d)), site(at) {}

    [[nodiscard]] Ctrl_Thread threads() const {
        if (shape.rank < 1 || shape.rank > 3)
            throw Error(CTRL_ERROR_INVALID, "a thread space needs one to three extents");
        return {shape.rank,
                {shape.range[0].last + 1, shape.range[1].last + 1, shape.range[2].last + 1}};
    }

    HitShape shape;
    CtrlSite site;
};

// The indices from `begin` up to, and without, `end`.
struct Slice {
    int64_t begin, end, step = 1;
};

// A tile or a part of one, which it does not own. T may be const.
template <class T>
class View {
  public:
    using Element = std::remove_const_t<T>;

    explicit View(CtrlTile tile = {}) : tile_(tile) {}
    template <class U, std::enable_if_t<std::is_same_v<const U, T>, int> = 0>
    View(const View<U> &other) : tile_(other.handle()) {}

    [[nodiscard]] int rank() const { return tile_.view.rank; }
    [[nodiscard]] int64_t extent(int dimension) const { return tile_.view.card[dimension]; }
    [[nodiscard]] int64_t size() const { return extent(0) * extent(1) * extent(2) * extent(3); }

    // As hit() and hitGet(): outside a task they wait and fetch, and throw if the data is poisoned.
    template <class... Indices>
    T &operator()(Indices... indices) const {
        return data()[offset(indices...)];
    }
    template <class... Indices>
    [[nodiscard]] Element get(Indices... indices) const {
        return View<const T>(tile_)(indices...);
    }

    // Valid until the next request on this region.
    [[nodiscard]] T *data(CtrlSite site = {}) const {
        if (ctrl_closed(tile_.view.guard, tile_.view.key, std::is_const_v<T>))
            checked([&] { return ctrl_try_take(site, tile_, std::is_const_v<T>); });
        return static_cast<T *>(tile_.data);
    }

    // One slice for each dimension, as in {{0, 10}, {0, 20, 2}}.
    [[nodiscard]] View view(std::initializer_list<Slice> slices,
                            CtrlSite site = CTRL_CALLER) const {
        HitShape shape{static_cast<int>(slices.size()), {}};
        for (int d = 0; d < shape.rank && d < CTRL_MAX_RANK; d++)
            shape.range[d] = {slices.begin()[d].begin, slices.begin()[d].end - 1,
                              slices.begin()[d].step};
        return View(checked(
            [&] { return ctrl_tile_select(site, detail::type_of<Element>(), tile_, shape); }));
    }

    [[nodiscard]] const CtrlTile &handle() const { return tile_; }

    // To the HitTile_T of its element type.
    template <class Hit,
              std::enable_if_t<std::is_same_v<decltype(Hit::ctrl_partial), T *>, int> = 0>
    operator Hit() const {
        return {{static_cast<T *>(tile_.data)}, tile_.view};
    }

  protected:
    CtrlTile tile_;

  private:
    template <class... Indices>
    [[nodiscard]] int64_t offset(Indices... indices) const {
        constexpr int count = sizeof...(Indices);
        static_assert(count >= 1 && count <= CTRL_MAX_RANK, "give one to four indices");
        int64_t sum = 0;
        int d = 0;
        ((sum += static_cast<int64_t>(indices) * tile_.view.stride[d + 1 == count ? 3 : d], d++),
         ...);
        return sum;
    }
};

// It is freed once the work in flight on it has ended.
template <class T>
class Tile : public View<T> {
  public:
    // It reads as zeros.
    explicit Tile(const Extents &extents)
        : View<T>(checked(
              [&] { return ctrl_tile_new(extents.site, detail::type_of<T>(), extents.shape); })) {}

    // As Ctrl_Alloc: a distributed controller spreads it over its ranks.
    Tile(PCtrl on, const Extents &extents)
        : View<T>(checked([&] {
              return ctrl_tile_alloc(extents.site, on, detail::type_of<T>(), extents.shape);
          })) {}

    // Over the caller's memory, to which its end writes it back.
    Tile(T *memory, const Extents &extents)
        : View<T>(checked([&] {
              return ctrl_tile_wrap(extents.site, detail::type_of<T>(), memory, extents.shape);
          })) {}

    Tile(Tile &&other) noexcept : View<T>(std::exchange(other.tile_, {})) {}
    Tile &operator=(Tile &&other) noexcept {
        Tile taken(std::move(other));
        std::swap(this->tile_, taken.tile_);
        return *this;
    }

    // A failure that has poisoned it is its controller's to report.
    ~Tile() {
        if (this->rank() > 0)
            detail::returning([&] { return ctrl_free({}, nullptr, &this->tile_, 1); });
    }
};

// A host task's use of a tile.
template <class T>
struct Use {
    CtrlTile tile;
    CtrlRole role;
    CtrlSite site;
};
template <class T>
Use<const T> in(const View<T> &view, CtrlSite site = CTRL_CALLER) {
    return {view.handle(), CTRL_ROLE_IN, site};
}
template <class T>
Use<T> out(const View<T> &view, CtrlSite site = CTRL_CALLER) {
    return {view.handle(), CTRL_ROLE_OUT, site};
}
template <class T>
Use<T> io(const View<T> &view, CtrlSite site = CTRL_CALLER) {
    return {view.handle(), CTRL_ROLE_IO, site};
}

// A GENERIC kernel from text: see ctrl_define. `auto` would copy a plain reference, and the copy of
// a prototype is no kernel.
inline std::reference_wrapper<const CtrlPrototype> define(const char *signature, const char *body,
                                                          const char *declarations = nullptr,
                                                          CtrlSite site = CTRL_CALLER) {
    return *checked([&] { return ctrl_define_generic(site, signature, declarations, body); });
}

class Controller {
  public:
    explicit Controller(const char *device = "auto", CtrlPolicy policy = CTRL_POLICY_ASYNC,
                        CtrlSite site = CTRL_CALLER)
        : handle_(checked([&] { return ctrl_open(site, device, policy); })), site_(site) {}

    Controller(Controller &&other) noexcept
        : handle_(std::exchange(other.handle_, nullptr)), site_(other.site_) {}
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): it ends the old one, which may throw
    Controller &operator=(Controller &&other) noexcept(false) {
        Controller taken(std::move(other));
        std::swap(handle_, taken.handle_);
        std::swap(site_, taken.site_);
        return *this;
    }

    // It waits, and throws a failure that no call has reported, unless the stack is unwinding.
    ~Controller() noexcept(false) {
        const auto destroy = [&] { return ctrl_destroy(site_, handle_); };
        if (handle_ && std::uncaught_exceptions() > 0)
            detail::returning(destroy);
        else if (handle_)
            checked(destroy);
    }

    // launch(Ctrl_Kernel(name), {rows, columns}, arguments...)
    template <class... Parameters, class... Arguments>
    void launch(CtrlStatus (&kernel)(CtrlSite, PCtrl, Ctrl_Thread, Parameters...),
                const Extents &space, const Arguments &...arguments) const {
        [&](Ctrl_Thread threads, Parameters... converted) {
            checked([&] { return kernel(space.site, handle_, threads, converted...); });
        }(space.threads(), arguments...);
    }

    // The same for a kernel from text. A space of {} is the shape of the first tile that it writes.
    template <class... Arguments>
    void launch(const CtrlPrototype &kernel, const Extents &space,
                const Arguments &...arguments) const {
        const CtrlArgument all[] = {argument(&arguments)..., {}};
        const Ctrl_Thread threads = space.shape.rank > 0 ? space.threads() : Ctrl_Thread{};
        checked([&] {
            return ctrl_launch_with(space.site, handle_, &kernel,
                                    threads.rank > 0 ? &threads : nullptr, all,
                                    sizeof...(Arguments));
        });
    }

    // host_task([](View<const float> a, View<float> b) { ... }, in(a), out(b)). The function is
    // moved into the request. What it throws fails the task.
    template <class Function, class... Ts>
    void host_task(Function function, const Use<Ts> &...uses) const {
        host_task_on(0, std::move(function), uses...);
    }

    template <class Function, class... Ts>
    void host_task_on(int lane, Function function, const Use<Ts> &...uses) const {
        const CtrlTile tiles[] = {uses.tile..., {}};
        const CtrlRole roles[] = {uses.role..., CTRL_ROLE_IN};
        const CtrlSite sites[] = {uses.site..., site_};
        const CtrlClosure closure{"lambda",
                                  [](void *context, const CtrlTile *given, int) {
                                      call<Ts...>(*static_cast<Function *>(context), given,
                                                  std::index_sequence_for<Ts...>());
                                  },
                                  [](void *context) {
                                      std::default_delete<Function>()(
                                          static_cast<Function *>(context));
                                  },
                                  std::make_unique<Function>(std::move(function)).release()};
        checked([&] {
            return ctrl_host_closure(sites[0], handle_, lane, &closure, tiles, roles,
                                     sizeof...(Ts));
        });
    }

    void sync(CtrlSite site = CTRL_CALLER) const {
        checked([&] { return ctrl_sync(site, handle_); });
    }

    template <class T>
    void discard(const View<T> &view, CtrlSite site = CTRL_CALLER) const {
        checked([&] { return ctrl_discard(site, handle_, &view.handle(), 1); });
    }

    [[nodiscard]] CtrlDeviceInfo device() const { return ctrl_device(site_, handle_); }

    // For the C API.
    [[nodiscard]] PCtrl handle() const { return handle_; }

  private:
    template <class T>
    static std::true_type is_view(const View<T> *);
    static std::false_type is_view(const void *);

    template <class T>
    static CtrlArgument argument(const T *given) {
        if constexpr (decltype(is_view(given))::value)
            return {detail::type_of<typename T::Element>(), nullptr, given->handle()};
        else
            return {detail::type_of<T>(), given, {}};
    }

    template <class... Ts, class Function, std::size_t... indices>
    static void call(Function &function, [[maybe_unused]] const CtrlTile *tiles,
                     std::index_sequence<indices...>) {
        function(View<Ts>(tiles[indices])...);
    }

    PCtrl handle_;
    CtrlSite site_;
};

} // namespace v1
} // namespace ctrl
