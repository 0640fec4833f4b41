/* Programs whose traces are known: ctrl-test-trace PROGRAM DEVICE sync|async [COUNT] */
#include <ctrl/ctrl.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

Ctrl_NewType(int);

CTRL_KERNEL_PROTO(add, 1, GENERIC, 2, IN, HitTile_int, from, IO, HitTile_int, to);
CTRL_KERNEL_ACCESS(add, from, CTRL_BLOCK, to, CTRL_BLOCK);
CTRL_KERNEL(add, GENERIC, KHitTile_int from, KHitTile_int to,
            { hit(to, threadId.x) += hit(from, threadId.x); });

CTRL_KERNEL_PROTO(churn, 1, GENERIC, 1, OUT, HitTile_int, to);
CTRL_KERNEL(churn, GENERIC, KHitTile_int to, {
    uint32_t state = (uint32_t)threadId.x;
    for (int i = 0; i < 2000; i++)
        state = state * state + 12345;
    hit(to, threadId.x) = (int)(state >> 8);
});

CTRL_KERNEL_PROTO(mock_lose_device, 1, GENERIC, 1, OUT, HitTile_int, to);
CTRL_KERNEL(mock_lose_device, GENERIC, KHitTile_int to, {});

CTRL_HOST_TASK_PROTO(fill, 1, OUT, HitTile_int, to);
CTRL_HOST_TASK(fill, HitTile_int to) {
    for (int64_t i = 0; i < hit_tileDimCard(to, 0); i++)
        hit(to, i) = 7;
}

CTRL_HOST_TASK_PROTO(show, 1, IN, HitTile_int, from);
CTRL_HOST_TASK(show, HitTile_int from) {
    printf("%d\n", hit(from, 0));
}

CTRL_HOST_TASK_PROTO(nap, 0);
CTRL_HOST_TASK(nap, void) {
    const struct timespec time = {0, 200 * 1000 * 1000};
    nanosleep(&time, NULL);
}

CTRL_HOST_TASK_PROTO(refuse, 0);
CTRL_HOST_TASK(refuse, void) {
    Ctrl_Fail("no \"disk\"\n\xff");
}

static PCtrl ctrl;
static int count;

static HitTile_int new_tile(int size) {
    return Ctrl_Alloc(ctrl, int, hitNewShapeSize(size));
}

static void add_tiles(HitTile_int from, HitTile_int to) {
    Ctrl_Launch(ctrl, add, Ctrl_Threads(hit_tileDimCard(to, 0)), from, to); /* the launch */
}

static void chain(void) {
    const HitTile_int a = new_tile(count), b = new_tile(count);
    Ctrl_HostTask(ctrl, fill, a);
    for (int i = 0; i < 3; i++)
        add_tiles(a, b);
    Ctrl_HostTask(ctrl, show, b);
    Ctrl_Destroy(ctrl);
}

/* One writer, many readers, and a second writer. */
static void fan(void) {
    const HitTile_int a = new_tile(1), results = new_tile(count);
    Ctrl_HostTask(ctrl, fill, a);
    for (int i = 0; i < count; i++)
        add_tiles(a, Ctrl_Select(int, results, hitShape((i, i))));
    Ctrl_HostTask(ctrl, fill, a);
    Ctrl_HostTask(ctrl, show, results);
    Ctrl_Destroy(ctrl);
}

static void *repeat_add(void *unused) {
    const HitTile_int a = new_tile(1), b = new_tile(1);
    for (int i = 0; i < count; i++)
        add_tiles(a, b);
    return unused;
}

static void many(void) {
    repeat_add(NULL);
}

static void threads(void) {
    pthread_t all[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&all[i], NULL, repeat_add, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(all[i], NULL);
}

static void spread(void) {
    const HitTile_int a = new_tile(count);
    for (int i = 0; i < 20; i++)
        Ctrl_Launch(ctrl, churn, Ctrl_Threads(count), a);
}

/* A long launch and a chain that can be blocked, with urgent launches during both. */
static void overtakes(void) {
    const HitTile_int a = new_tile(count), b = new_tile(count), few = new_tile(1);
    Ctrl_SetPriority(ctrl, -1);
    Ctrl_Launch(ctrl, churn, Ctrl_Threads(count), a);
    for (int i = 0; i < 10; i++)
        Ctrl_Launch(ctrl, add, Ctrl_Threads(count), a, b);
    for (int i = 0; i < 5; i++) {
        nanosleep(&(struct timespec){0, 1000000}, NULL);
        Ctrl_LaunchWithPriority(ctrl, 0, churn, Ctrl_Threads(1), few);
        Ctrl_ReadTile(ctrl, few);
    }
}

static void waits(void) {
    Ctrl_HostTask(ctrl, nap);
    Ctrl_GlobalSync(ctrl); /* the wait */
    Ctrl_GlobalSync(ctrl);
}

static void fails(void) {
    many();
    Ctrl_GlobalSync(ctrl);
    Ctrl_HostTask(ctrl, refuse);
    Ctrl_GlobalSync(ctrl);
}

static void loses_device(void) {
    Ctrl_Launch(ctrl, mock_lose_device, Ctrl_Threads(1), new_tile(1));
    Ctrl_GlobalSync(ctrl);
}

static void forks(void) {
    many();
    Ctrl_GlobalSync(ctrl);
    if (fork() == 0)
        exit(0);
    wait(NULL);
    many();
}

static void holds_on(void) {
    puts("open");
    fflush(stdout);
    getchar();
}

static void odd_name(void);

/* Registered before libctrl's own handler, and so called after it. */
static void work_late(void) {
    many();
    Ctrl_Destroy(ctrl);
}

static void nothing(void) {}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {{"chain", chain},        {"fan", fan},
                    {"many", many},          {"threads", threads},
                    {"spread", spread},      {"waits", waits},
                    {"fails", fails},        {"loses_device", loses_device},
                    {"forks", forks},        {"holds_on", holds_on},
                    {"odd_name", odd_name},  {"late", nothing},
                    {"overtakes", overtakes}};
    for (size_t i = 0; argc >= 4 && i < sizeof programs / sizeof *programs; i++) {
        if (strcmp(argv[1], programs[i].name) != 0)
            continue;
        if (programs[i].run == nothing)
            atexit(work_late);
        count = argc > 4 ? atoi(argv[4]) : 1;
        ctrl = Ctrl_Open(argv[2], argv[3][0] == 's' ? CTRL_POLICY_SYNC : CTRL_POLICY_ASYNC);
        programs[i].run();
        return 0;
    }
    return 2;
}

/* The text of a site need only outlive its request. */
static void odd_name(void) {
    char file[] = "a\"b\\c<&>\t\xff\xc3\xa9\xed\xa0\x80\xe2\x82.c";
    ctrl_task_issue_show(ctrl_site(file, 5), ctrl, 0, new_tile(1));
    Ctrl_GlobalSync(ctrl);
    memset(file, 'x', sizeof file - 1);
}
