/* Version 1 of the calling convention, by hand. With record.json it stands for a binary that a user
 * has stored: neither file may ever change. */
typedef struct { int offset, card1, stride0, stride3, last, sink; } View;
typedef struct { int count0, count1, count2; } Space;

__attribute__((reqd_work_group_size(4, 2, 1)))
kernel void stored_ctrl(short addend, global int *restrict data, View view, Space space) {
    const int i = get_global_id(1), j = get_global_id(0);
    const bool inside = i < space.count0 && j < space.count1;
    data[inside ? view.offset + i * view.stride0 + j * view.stride3 : view.sink] =
        addend + 100 * view.card1 + 1000 * view.last;
}
