__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void native_add(global const int *restrict from, int addend, global int *restrict to) {
    to[get_global_id(0)] = from[get_global_id(0)] + addend;
}
