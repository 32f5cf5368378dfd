/* The processes and threads of an export, and their names. */
#include "formats/traces/nsys/reader.h"

uint32_t fw_nsys_process(struct fw_nsys_reader *reader, int64_t global_id)
{
    uint64_t key = fw_nsys_process_key(global_id);
    return fw_trace_process(&reader->trace, key, (int64_t)(key & FW_NSYS_ID_MASK));
}

uint32_t fw_nsys_thread(struct fw_nsys_reader *reader, int64_t global_tid)
{
    int64_t *number = fw_map_slot(&reader->threads, (uint64_t)global_tid);
    if (!*number)
        *number = 1 + (int64_t)fw_trace_thread(&reader->trace, fw_nsys_process(reader, global_tid),
                                               (uint64_t)global_tid, global_tid & FW_NSYS_ID_MASK,
                                               reader->err);
    return (uint32_t)(*number - 1);
}

bool fw_nsys_is_traced(const struct fw_nsys_reader *reader, int64_t global_id)
{
    return fw_map_find(&reader->trace.process_keys, fw_nsys_process_key(global_id)) != NULL;
}

/* Folders would only add the user's name. */
struct fw_bytes fw_nsys_file_name(struct fw_bytes path)
{
    size_t start = path.length;
    while (start > 0 && path.data[start - 1] != '/' && path.data[start - 1] != '\\')
        start--;
    return fw_bytes_from(path, start);
}

static void name_process(void *context, const struct fw_nsys_row *row)
{
    struct fw_nsys_reader *reader = context;
    struct fw_bytes name = fw_nsys_file_name(row->words);
    if (!fw_nsys_is_traced(reader, row->globalPid) || !name.length)
        return;
    uint32_t index = fw_nsys_process(reader, row->globalPid);
    struct fw_trace_process *process = &reader->trace.processes.items[index];
    if (!process->name || !fw_bytes_is(name, "nsys-launcher"))
        process->name = fw_intern(&reader->trace.capture->strings, name.data, name.length);
}

static void name_thread(void *context, const struct fw_nsys_row *row)
{
    struct fw_nsys_reader *reader = context;
    struct fw_capture *capture = reader->trace.capture;
    int64_t number = fw_map_get(&reader->threads, (uint64_t)row->globalTid, 0);
    struct fw_bytes name =
        number ? fw_nsys_peek_string(reader->database, row->nameId) : fw_bytes_of("");
    if (!name.length)
        return;
    struct fw_thread *thread = &capture->threads.items[number - 1];
    if (fw_bytes_starts(name, "[NSys") || fw_bytes_starts(name, "CUPTI worker"))
        thread->role = FW_THREAD_PROFILER;
    /* The name that the program gave through NVTX is not cut to 15 bytes. */
    if (!thread->name && !fw_bytes_is(name, "nsys-launcher"))
        thread->name = fw_intern(&capture->strings, name.data, name.length);
}

struct gpu_names {
    struct fw_capture *capture;
    bool differ;
};

static void name_gpu(void *context, const struct fw_nsys_row *row)
{
    struct gpu_names *names = context;
    fw_str *fact = &names->capture->facts[FW_FACT_GPU];
    fw_str name = fw_intern(&names->capture->strings, row->words.data, row->words.length);
    names->differ |= *fact && *fact != name;
    *fact = names->differ ? 0 : name;
}

void fw_nsys_read_names(struct fw_nsys_reader *reader)
{
    fw_nsys_scan(reader->database, "PROCESSES", FW_NSYS_BIT(globalPid), name_process, reader);
    fw_nsys_scan(reader->database, "ThreadNames", FW_NSYS_BIT(globalTid) | FW_NSYS_BIT(nameId),
                 name_thread, reader);
    fw_nsys_scan(reader->database, "TARGET_INFO_GPU", FW_NSYS_BIT(name), name_gpu,
                 &(struct gpu_names){reader->trace.capture});
}
