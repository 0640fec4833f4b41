#include "host_task.hpp"

#include "tile.hpp"

#include <vector>

namespace binding {
namespace {

using namespace nb::literals;

// A tile, and what a task does with it.
struct Use {
    Tile tile;
    CtrlRole role;
};

// The issuer owns it until libctrl has it, and then its lane does.
class Task {
  public:
    explicit Task(nb::object function) : function_(std::move(function)) {}

    void add(nb::handle value) { arguments_.append(value); }

    void add(const Use &use) {
        const Storage &storage = *use.tile.storage;
        operands_.push_back({arguments_.size(), use.tile.storage, storage.type, storage.dtype,
                             use.role != CTRL_ROLE_IN});
        arguments_.append(nb::none());
    }

    static void run(void *context, const CtrlTile *tiles, int) {
        if (!InsideTask::allowed())
            return;
        Task &task = *static_cast<Task *>(context);
        const InsideTask inside;
        try {
            task.call(tiles);
        } catch (const nb::python_error &error) {
            fail_task(error.value());
        }
        task.function_.reset();
        task.arguments_.reset();
        task.operands_.clear();
    }

    // With no GIL, only a task that has run can be destroyed: it holds no object any more.
    static void release(void *context) {
        std::unique_ptr<Task> task(static_cast<Task *>(context));
        if (!task->function_.is_valid())
            task.reset();
        task_ended(std::move(task));
    }

  private:
    // It does not keep the tile, so that libctrl's bound on freed memory holds a producer back.
    struct Operand {
        std::size_t position;
        std::weak_ptr<Storage> storage;
        const CtrlType *type;
        nb::object dtype;
        bool written;
    };

    // The function may keep its arrays. Of a tile that is about to be freed, it gets a copy.
    void call(const CtrlTile *tiles) {
        std::vector<std::pair<CtrlArray, Array>> written_copies;
        for (const Operand &operand : operands_) {
            const CtrlArray memory = ctrl_array_of_tile(*tiles++, operand.type);
            if (std::shared_ptr<Storage> storage = operand.storage.lock()) {
                arguments_[operand.position] =
                    array_over(memory, operand.dtype, operand.written, std::move(storage));
                continue;
            }
            const Array own = Array::empty(memory, operand.dtype);
            copy(own.view, memory, {"a tile"});
            if (operand.written)
                written_copies.emplace_back(memory, own);
            else
                own.object.attr("flags").attr("writeable") = false;
            arguments_[operand.position] = own.object;
        }
        const nb::tuple all(arguments_);
        const nb::object result =
            nb::steal(or_sleep([&] { return PyObject_CallObject(function_.ptr(), all.ptr()); }));
        if (!result.is_valid())
            throw nb::python_error();
        if (PyCoro_CheckExact(result.ptr()) || PyGen_CheckExact(result.ptr()))
            raise_error(PyExc_TypeError,
                        "it gave a coroutine or a generator, which nothing would run");
        for (const auto &[memory, own] : written_copies)
            copy(memory, own.view, {"a tile"});
    }

    nb::object function_;
    nb::list arguments_;
    std::vector<Operand> operands_;
};

void host_task(const Controller &controller, const nb::callable &function, const nb::args &values,
               int lane) {
    collect();
    const CtrlSite site = caller_site();
    auto task = std::make_unique<Task>(function);
    std::vector<CtrlTile> tiles;
    std::vector<CtrlRole> roles;
    for (nb::handle value : values) {
        const Tile *plain = as_tile(value);
        if (!plain && !nb::isinstance<Use>(value)) {
            task->add(value);
            continue;
        }
        const Use use = plain ? Use{*plain, CTRL_ROLE_IN} : nb::cast<const Use &>(value);
        use.tile.storage->last_user = controller.queue;
        task->add(use);
        tiles.push_back(use.tile.handle);
        roles.push_back(use.role);
    }
    const nb::str name(nb::getattr(function, "__name__", nb::type_name(function.type())));
    const char *title = name.c_str();
    if (!title)
        throw nb::python_error();
    PCtrl ctrl = controller.queue->open_handle();
    task_issued();
    const CtrlClosure closure{title, Task::run, Task::release, task.release()};
    checked([&] {
        return ctrl_host_closure(site, ctrl, lane, &closure, tiles.data(), roles.data(),
                                 int(tiles.size()));
    });
    controller.queue->issued(site);
}

template <CtrlRole role>
Use use_as(const Tile &tile) {
    if (role != CTRL_ROLE_IN)
        tile.check_writable({"the tile"});
    return {tile, role};
}

} // namespace

void bind_host_task(nb::module_ &module, nb::class_<Controller> &controller) {
    // NOLINTNEXTLINE(bugprone-unused-raii)
    nb::class_<Use>(module, "Use", "A tile, and what a host task does with it.");
    module.def("IN", use_as<CTRL_ROLE_IN>, "tile"_a, "A tile that a host task only reads.");
    module.def("OUT", use_as<CTRL_ROLE_OUT>, "tile"_a, "A tile that a host task only writes.");
    module.def("IO", use_as<CTRL_ROLE_IO>, "tile"_a, "A tile that a host task reads and writes.");
    controller.def("host_task", host_task, "function"_a, "arguments"_a, "lane"_a = 0,
                   "Queues function(*arguments), with a NumPy array for each tile. A tile is "
                   "read-only unless it is marked OUT or IO. The tasks of one lane run in order.");
}

} // namespace binding
