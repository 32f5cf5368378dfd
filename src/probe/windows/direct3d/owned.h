/* owned.h: what the probe keeps for one of the program's objects. That holds it as private data, so
 * it keeps no device alive. */
#ifndef FW_PROBE_WINDOWS_DIRECT3D_OWNED_H
#define FW_PROBE_WINDOWS_DIRECT3D_OWNED_H

#include <unknwn.h>

struct fw_owned {
    IUnknown unknown;
    _Atomic ULONG references;
    void (*end)(struct fw_owned *owned); /* After its last reference, on any thread. */
};

/* It has one reference. */
void fw_owned_start(struct fw_owned *owned, void (*end)(struct fw_owned *owned));
/* Releases any COM object. Accepts NULL. */
void fw_let_go(void *object);

extern const GUID fw_owned_key;

#endif
