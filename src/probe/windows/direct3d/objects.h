/* objects.h: hooks the methods of the objects that the program is given. None is wrapped or kept,
 * so its address and its count of references stay the program's. */
#ifndef FW_PROBE_WINDOWS_DIRECT3D_OBJECTS_H
#define FW_PROBE_WINDOWS_DIRECT3D_OBJECTS_H

#include "probe/windows/hooks.h"

enum fw_family {
    FW_FAMILY_NONE,
    FW_FAMILY_FACTORY,
    FW_FAMILY_SWAP_CHAIN,
    FW_FAMILY_API9,
    FW_FAMILY_DEVICE9,
    FW_FAMILY_SWAP_CHAIN9,
    FW_FAMILY_DEVICE11,
    FW_FAMILY_CONTEXT11,
    FW_FAMILY_DEVICE12,
    FW_FAMILY_LIBRARY12,
    FW_FAMILY_QUEUE12,
    FW_FAMILY_LIST12,
    FW_FAMILY_FENCE12,
    FW_FAMILY_RESOURCE12,
};

/* Accepts NULL. */
void fw_hook_object(void *object, enum fw_family family);
/* What a call that gave `result` has put at that address; else NULL. */
void *fw_made(uintptr_t result, uintptr_t address);

#endif
