#include "probe/subjects.h"

#include "knowledge/descriptors.h"
#include "probe/core.h"

enum {
    LABEL_BITS = 16,
    UNLABELLED_CALLS = 64,
};

/* Each has the low half of its object's hash, and the label. */
static _Atomic uint64_t labels[1 << LABEL_BITS];

/* An object can be labelled only after the call that makes it. */
static struct unlabelled_call {
    _Atomic uint64_t object; /* Whoever takes it to 0 may read the rest. */
    int64_t time_ns;
    int32_t tid;
} unlabelled[UNLABELLED_CALLS];
static _Atomic uint32_t unlabelled_count;

static uint64_t hash_of(uint64_t object)
{
    object = (object ^ object >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return object ^ object >> 32;
}

static _Atomic uint64_t *place_of(uint64_t object)
{
    return &labels[hash_of(object) >> (64 - LABEL_BITS)];
}

fw_name fw_probe_label_of(uint64_t object)
{
    uint64_t held = atomic_load_explicit(place_of(object), memory_order_relaxed);
    return held >> 32 == (uint32_t)hash_of(object) ? (fw_name)held : 0;
}

/* The call that thread `tid` was in at that time was about the thing of that name, or 0. */
static void send_subject(int32_t tid, int64_t time_ns, fw_name name, enum fw_fd descriptor)
{
    struct fw_thread_state *state = name && fw_sending() ? fw_thread_current() : NULL;
    struct fw_span_record mark = {.header.type = FW_RECORD_SPAN,
                                  .start_ns = time_ns,
                                  .end_ns = time_ns,
                                  .link.tid = tid,
                                  .name = name,
                                  .peer.descriptor = descriptor,
                                  .cpu_us = -1,
                                  .kind = FW_CALL_SUBJECT};
    if (state)
        fw_send(state, &mark.header, sizeof mark);
}

void fw_probe_label(uint64_t object, fw_name label)
{
    if (label || fw_probe_label_of(object))
        *place_of(object) = hash_of(object) << 32 | label;
    for (uint32_t i = 0; i < UNLABELLED_CALLS && i < unlabelled_count; i++) {
        uint64_t expected = object;
        if (unlabelled[i].object == object &&
            atomic_compare_exchange_strong(&unlabelled[i].object, &expected, 0))
            send_subject(unlabelled[i].tid, unlabelled[i].time_ns, label, FW_FD_UNKNOWN);
    }
}

void fw_probe_concerns(uint64_t object, fw_name fallback, int64_t start_ns, int64_t end_ns)
{
    struct fw_thread_state *state = fw_thread_current();
    fw_name label = fw_probe_label_of(object);
    if (!state)
        return;
    int64_t middle_ns = start_ns + (end_ns - start_ns) / 2;
    if (label) {
        send_subject(state->life.tid, middle_ns, label, FW_FD_UNKNOWN);
        return;
    }
    /* The last mark in a call holds. */
    send_subject(state->life.tid, start_ns, fallback, FW_FD_UNKNOWN);
    struct unlabelled_call *call = &unlabelled[unlabelled_count++ % UNLABELLED_CALLS];
    call->object = 0;
    call->time_ns = middle_ns;
    call->tid = state->life.tid;
    call->object = object;
}

void fw_probe_concerns_file(int32_t tid, fw_name file, int64_t start_ns, int64_t end_ns)
{
    send_subject(tid, start_ns + (end_ns - start_ns) / 2, file, FW_FD_FILE);
}
