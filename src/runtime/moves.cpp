#include "runtime/moves.hpp"

#include "runtime/eviction.hpp"

namespace ctrl {
namespace {

void fetch_early(Call &call, const Operand &operand, Image &image) {
    call.fetch(operand, image,
               image.device || operand.storage().host_twin_users() == Storage::TwinUsers::anyone);
}

void send(Call &call, const Operand &operand, Device &device) {
    if (device.memory != host_memory)
        operand.storage().coherence.prefer_host_to(device.memory, operand.box());
    fetch_early(call, operand, operand.storage().image_on(device));
    call.touch(operand);
}

// Each gets what it last used, if it still has room for that.
void move_to_members(Call &call, Tiles tiles) {
    const Operands operands = operands_of(tiles, false);
    commit([&] {
        for (const Operand &operand : operands) {
            Storage &storage = operand.storage();
            call.controller.for_each_device([&](Device &member) {
                if (member.memory != host_memory)
                    storage.coherence.prefer_host_to(member.memory, operand.box());
                for (const auto &[device, box] : storage.stay.places) {
                    Operand part = operand;
                    part.part = intersect(box, operand.box());
                    if (device == &member && !member.lost() && storage.find_image(member.memory))
                        send(call, part, member);
                }
            });
            call.touch(operand);
        }
    });
    call.finish_if_synchronous();
}

} // namespace

// A tile that does not fit is left to be streamed.
void move_to_device(Call &call, Tiles tiles) {
    call.make_room();
    if (call.controller.group)
        return move_to_members(call, tiles);
    Device &device = call.controller.device;
    device.check_alive();
    Operands operands;
    do {
        operands = operands_of(tiles, false);
        if (!could_fit(device, span_of(storages_of(operands))))
            return;
    } while (!make_images(call, device, span_of(storages_of(operands))));
    commit([&] {
        for (const Operand &operand : operands)
            send(call, operand, device);
    });
    call.finish_if_synchronous();
}

void move_to_host(Call &call, Tiles tiles) {
    call.make_room();
    const Operands operands = operands_of(tiles, false);
    commit([&] {
        for (const Operand &operand : operands)
            fetch_early(call, operand, operand.storage().host_image());
    });
    call.finish_if_synchronous();
}

void discard(Call &call, Tiles tiles) {
    const Operands operands = operands_of(tiles, true);
    commit([&] {
        for (const Operand &operand : operands) {
            operand.storage().coherence.discarded(operand.box());
            call.touch(operand);
        }
    });
}

} // namespace ctrl
