/* What threads did between calls: samples of their stacks, and when they were on a core. */
#include "formats/traces/nsys/chains.h"

struct sample_reader {
    struct fw_nsys_reader *reader;
    struct fw_nsys_chains *chains;
    bool any_process;
};

static void add_sample(void *context, const struct fw_nsys_row *row)
{
    struct sample_reader *r = context;
    bool at_context_switch = FW_NSYS_HAS(row, cpuCycles) && row->cpuCycles == 0;
    if (at_context_switch || !(r->any_process || fw_nsys_is_traced(r->reader, row->globalTid)))
        return;
    uint32_t thread = fw_nsys_thread(r->reader, row->globalTid);
    if (thread != FW_NO_THREAD)
        FW_PUSH(r->reader->trace.capture->timeline.samples,
                (struct fw_sample){.time_ns = row->start,
                                   .thread = thread,
                                   .stack = fw_nsys_stack(r->chains, row->id)});
}

void fw_nsys_read_samples(struct fw_nsys_reader *reader)
{
    struct sample_reader r = {reader, fw_nsys_read_chains(reader, "SAMPLING_CALLCHAINS"),
                              reader->trace.processes.count == 0};
    fw_nsys_scan(reader->database, "COMPOSITE_EVENTS", FW_NSYS_ON_A_THREAD | FW_NSYS_BIT(id),
                 add_sample, &r);
    fw_nsys_free_chains(r.chains);
    fw_trace_weigh_samples(&reader->trace);
}

static enum fw_switch_state state_after(const struct fw_nsys_row *row)
{
    enum {
        runnable = 1,
        page_in = 21,
        quantum_end = 42,
        preempted = 44,
    };
    if (row->isSchedIn)
        return FW_SWITCH_RUNNING;
    if (row->threadBlock == page_in)
        return FW_SWITCH_PAGING;
    /* Reasons 49 and 51 also leave a thread ready to run. */
    if (row->threadState == runnable || row->threadBlock == quantum_end ||
        row->threadBlock == preempted || row->threadBlock == 49 || row->threadBlock == 51)
        return FW_SWITCH_READY;
    return row->threadState ? FW_SWITCH_BLOCKED : FW_SWITCH_OFF_CORE;
}

static void add_switch(void *context, const struct fw_nsys_row *row)
{
    struct fw_nsys_reader *reader = context;
    if (!fw_nsys_is_traced(reader, row->globalTid))
        return;
    uint32_t thread = fw_nsys_thread(reader, row->globalTid);
    if (thread != FW_NO_THREAD)
        FW_PUSH(reader->trace.switches,
                (struct fw_switch){row->start, 0, thread, FW_NO_THREAD, state_after(row)});
}

void fw_nsys_read_scheduling(struct fw_nsys_reader *reader)
{
    fw_nsys_scan(reader->database, "SCHED_EVENTS", FW_NSYS_ON_A_THREAD | FW_NSYS_BIT(isSchedIn),
                 add_switch, reader);
}
