#include "probe/windows/direct3d/owned.h"

const GUID fw_owned_key = {
    0x6f1d3b52, 0x8a47, 0x4c0e, {0x9b, 0x21, 0x5e, 0xd4, 0x70, 0x3c, 0xa8, 0x16}};

static HRESULT WINAPI query_interface(IUnknown *self, REFIID id, void **out)
{
    *out = IsEqualIID(id, &IID_IUnknown) ? self : NULL;
    return *out ? (self->lpVtbl->AddRef(self), S_OK) : E_NOINTERFACE;
}

static ULONG WINAPI add_reference(IUnknown *self)
{
    return ++((struct fw_owned *)self)->references;
}

static ULONG WINAPI release(IUnknown *self)
{
    struct fw_owned *owned = (struct fw_owned *)self;
    ULONG left = --owned->references;
    if (!left)
        owned->end(owned);
    return left;
}

void fw_owned_start(struct fw_owned *owned, void (*end)(struct fw_owned *owned))
{
    static IUnknownVtbl methods = {query_interface, add_reference, release};
    *owned = (struct fw_owned){{&methods}, 1, end};
}

void fw_let_go(void *object)
{
    if (object)
        ((IUnknown *)object)->lpVtbl->Release(object);
}
