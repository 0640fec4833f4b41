/* Controllers: each is a queue of requests for one device. */
#ifndef CTRL_CONTROLLER_H
#define CTRL_CONTROLLER_H

#include <ctrl/error.h>

typedef struct CtrlController *PCtrl;

typedef enum CtrlDeviceType {
    CTRL_TYPE_CPU,
    CTRL_TYPE_CUDA,
    CTRL_TYPE_OPENCL_GPU,
    CTRL_TYPE_FPGA,
} CtrlDeviceType;

typedef enum CtrlPolicy { CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC } CtrlPolicy;

/* Opens "cpu", "cuda:0" and so on, or "auto". NULL after an error. */
#define Ctrl_Open(spec, policy) ctrl_open(CTRL_HERE, spec, policy)
CTRL_API PCtrl ctrl_open(CtrlSite site, const char *spec, CtrlPolicy policy);

/* The same by type and index. `extra` is NULL, or points to the int index of a platform. */
#define Ctrl_Create(type, policy, device, extra) ctrl_create(CTRL_HERE, type, policy, device, extra)
CTRL_API PCtrl ctrl_create(CtrlSite site, CtrlDeviceType type, CtrlPolicy policy, int device,
                           const void *extra);

/* Waits for all of this controller's requests, and writes back the wrapped tiles that it used. */
#define Ctrl_GlobalSync(ctrl) ctrl_sync(CTRL_HERE, ctrl)
CTRL_API CtrlStatus ctrl_sync(CtrlSite site, PCtrl ctrl);

/* Syncs, then ends the controller. Tiles outlive it. */
#define Ctrl_Destroy(ctrl) ctrl_destroy(CTRL_HERE, ctrl)
CTRL_API CtrlStatus ctrl_destroy(CtrlSite site, PCtrl ctrl);

/* A scope for Controllers-style programs. Nothing needs it. */
#define __ctrl_block__(n)

/* A device, or a backend that offers none and the reason. The texts last as long as the process. */
typedef struct CtrlDeviceInfo {
    const char *name;    /* what Ctrl_Open takes, or the backend's name if `problem` is set */
    const char *model;   /* the vendor's name for it */
    const char *problem; /* NULL for a device that can be opened */
    uint64_t memory;     /* bytes */
    int units;           /* cores or multiprocessors */
    bool emulator;
    bool shares_host_memory;
} CtrlDeviceInfo;

/* Loads every backend, fills in at most `capacity` entries, and returns how many there are. */
CTRL_API int Ctrl_ListDevices(CtrlDeviceInfo *devices, int capacity);

/* The device that a controller drives. */
#define Ctrl_Device(ctrl) ctrl_device(CTRL_HERE, ctrl)
CTRL_API CtrlDeviceInfo ctrl_device(CtrlSite site, PCtrl ctrl);

/* Bytes of the copies issued so far for a controller's device, by any controller. */
typedef struct CtrlTraffic {
    uint64_t uploaded;
    uint64_t downloaded;
    uint64_t from_peers; /* straight from another device */
} CtrlTraffic;

#define Ctrl_Traffic(ctrl) ctrl_traffic(CTRL_HERE, ctrl)
CTRL_API CtrlTraffic ctrl_traffic(CtrlSite site, PCtrl ctrl);

CTRL_API const char *Ctrl_Version(void);

#endif
