#include "workloads.hpp"

int main(int argc, char **argv) {
    using namespace bench;
    return serve(argc, argv,
                 {{"hotspot", hotspot_with_host_function()},
                  {"hotspot-threaded", hotspot_with_threads()},
                  {"hotspot-resident", hotspot_resident()},
                  {"tiny-launches", tiny_launches()},
                  {"sobel", sobel_with_one_thread()},
                  {"sobel-threaded", sobel_with_threads()}});
}
