/* Copies an array once gate.txt lets it. PoCL runs it in the interpreter's address space. The
 * arrays are so large that malloc unmaps them when they are freed. */
__kernel void held(ulong gate, __global const double *from, __global double *to) {
    volatile __global int *state = (volatile __global int *)gate;
    for (atomic_cmpxchg(state, 0, 1); *state != 2;)
        continue;
    for (int i = 0; i < 5000000; i++)
        to[i] = from[i];
}
