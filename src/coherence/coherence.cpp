#include "coherence/coherence.hpp"

namespace ctrl {
namespace {

// Joins the last region to those before it for as long as it can, so that fewer copies are made.
void join_tail(std::vector<Missing> &list) {
    while (list.size() > 1) {
        Missing &before = list[list.size() - 2];
        const auto joined = concatenate(before.box, list.back().box);
        if (!joined || before.holders != list.back().holders)
            return;
        before.box = *joined;
        list.pop_back();
    }
}

} // namespace

std::vector<Missing> Coherence::missing(MemoryId memory, const Box &box) {
    std::vector<Missing> list;
    bool all_alike = true;
    regions_.read(box, [&](const Box &piece, const State &state) {
        if (state.holders & only(memory)) {
            all_alike = false;
            return;
        }
        const MemorySet holders = state.zeros ? 0 : state.holders;
        all_alike = all_alike && (list.empty() || list.back().holders == holders);
        list.push_back({piece, holders});
        join_tail(list);
    });
    if (all_alike && list.size() > 1)
        list = {{box, list.front().holders}};
    return list;
}

bool Coherence::reads_as_zeros(const Box &box) {
    bool all = true;
    regions_.read(box, [&](const Box &, const State &state) { all &= state.zeros; });
    return all;
}

bool Coherence::holds_any(MemoryId memory, const Box &box) {
    MemorySet any = 0;
    regions_.read(box, [&](const Box &, const State &state) { any |= state.holders; });
    return (any & only(memory)) != 0;
}

std::vector<Box> Coherence::held_only_by(MemoryId memory, MemorySet lost, const Box &box) {
    std::vector<Box> boxes;
    for (const Missing &lacking : missing(host_memory, box))
        if ((lacking.holders & ~lost) == only(memory))
            boxes.push_back(lacking.box);
    return boxes;
}

void Coherence::evicted(MemoryId memory, const Box &box) {
    keep_everywhere(~only(memory));
    regions_.update(box, [&](State &state) { state.holders &= ~only(memory); });
}

// Before a change that leaves only these holders, if they were holders.
void Coherence::keep_everywhere(MemorySet memories) {
    const State *state = regions_.uniform();
    everywhere_ = (state ? state->holders : everywhere_) & memories;
}

void Coherence::assign(const Box &box, const State &state) {
    keep_everywhere(state.holders);
    regions_.assign(box, state);
}

void Coherence::fetched(MemoryId memory, const Box &box) {
    keep_everywhere(~MemorySet{0});
    regions_.update(box, [&](State &state) { state.holders |= only(memory); });
}

void Coherence::discarded(const Box &box) {
    assign(box, {0, true});
}

void Coherence::prefer_host_to(MemoryId memory, const Box &box) {
    keep_everywhere(~only(memory));
    regions_.update(box, [&](State &state) {
        if (state.holders & only(host_memory))
            state = {state.holders & ~only(memory), false};
    });
}

} // namespace ctrl
