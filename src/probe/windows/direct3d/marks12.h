/* marks12.h: times the markers in Direct3D 12's command lists. Each gets a timestamp as it is
 * recorded, in a heap that its list owns. A marker may end in a later list, or a later submit. */
#ifndef FW_PROBE_WINDOWS_DIRECT3D_MARKS12_H
#define FW_PROBE_WINDOWS_DIRECT3D_MARKS12_H

#include <d3d12.h>

#include "probe/probe.h"

enum {
    FW_MARKS12_DEPTH = 12,     /* Deeper markers count as their parent. */
    FW_MARKS12_RESULTS = 8192, /* In one submit. */
    FW_MARKS12_LISTS = 510,
    /* Results that stand for the submit's own. */
    FW_MARKS12_START = -1,
    FW_MARKS12_END = -2,
};

/* The markers that are open on one queue. */
struct fw_open_marks {
    uint32_t depth;
    fw_name names[FW_MARKS12_DEPTH];
};

struct fw_marked_span {
    fw_name name;
    int32_t start, end; /* Among the submit's results. */
    uint16_t depth;
};

/* The markers of one submit. It starts as zeros, and is used again. */
struct fw_submitted_marks {
    struct fw_marked_span *spans;
    uint32_t span_count, span_room;
    struct fw_held_heap {
        ID3D12QueryHeap *queries;
        uint32_t count;
    } heaps[FW_MARKS12_LISTS];
    uint32_t heap_count;
};

/* `name` is 0 for an end. */
void fw_marks12_add(void *list, fw_name name);
void fw_marks12_forget(void *list);
/* The same between two submits. */
void fw_marks12_step(struct fw_open_marks *open, fw_name name);

/* Lists the spans of these lists. Their results are those of the heaps, one after another. */
void fw_marks12_submit(struct fw_submitted_marks *marks, struct fw_open_marks *open,
                       ID3D12CommandList *const *lists, uint32_t count);
/* Once the GPU is done with the submit. */
void fw_marks12_clear(struct fw_submitted_marks *marks);

#endif
