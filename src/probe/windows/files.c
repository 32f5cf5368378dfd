/* files.c: the calls that open, read and write. */
#include "probe/libc/handles.h"
#include "probe/windows/hooks.h"
#include "probe/windows/system.h"

#define INDEX(name) FW_LIBC_INDEX_##name

uintptr_t fw_forward_using(struct fw_hooked *call, uint8_t descriptor)
{
    struct fw_libc_call timed;
    fw_libc_begin(&timed, call->function, call->caller);
    timed.peer.descriptor = descriptor;
    uintptr_t result = fw_forward(call);
    fw_libc_end(&timed);
    return result;
}

static uintptr_t use_name(struct fw_hooked *call)
{
    return fw_forward_using(call, FW_FD_FILE);
}

static uintptr_t use_file(struct fw_hooked *call)
{
    uintptr_t handle = call->arguments[0];
    uintptr_t reader = call->function == INDEX(WriteFile) ? fw_reader_of((HANDLE)handle) : 0;
    if (reader)
        fw_note_wake(reader);
    struct fw_libc_call timed;
    fw_libc_begin(&timed, call->function, call->caller);
    timed.file = (int)handle;
    uintptr_t result = fw_forward(call);
    if ((BOOL)result)
        timed.use = call->function == INDEX(ReadFile) ? FW_FILE_READ : FW_FILE_OTHER;
    fw_libc_end(&timed);
    return result;
}

static uintptr_t make_pipe(struct fw_hooked *call)
{
    uintptr_t result = fw_forward(call);
    if ((BOOL)result)
        fw_handle_is(*(HANDLE *)call->arguments[1], FW_HANDLE_PIPE,
                     &(struct fw_probe_link){
                         .object = fw_object_of_handle(*(uintptr_t *)call->arguments[0])});
    return result;
}

void fw_libc_describe(struct fw_libc_call *call)
{
    if (call->use == FW_FILE_NONE)
        return;
    DWORD type = GetFileType(LongToHandle(call->file));
    call->peer.descriptor = type == FILE_TYPE_DISK   ? FW_FD_FILE
                            : type == FILE_TYPE_PIPE ? FW_FD_PIPE
                            : type == FILE_TYPE_CHAR ? FW_FD_TERMINAL
                                                     : FW_FD_DEVICE;
    if (type == FILE_TYPE_PIPE && call->use == FW_FILE_READ)
        fw_link_to_last_waker(call, fw_object_of_handle((uint32_t)call->file));
}

/* clang-format off */
#define BOTH_FORMS(name, count, index) \
    {#name "A", use_name, count, FW_LIBC_INDEX_##index}, {#name "W", use_name, count, FW_LIBC_INDEX_##index}
/* clang-format on */

bool fw_find_file_hook(const char *name, struct fw_hook *hook)
{
    static const struct fw_hook hooks[] = {
        {"ReadFile", use_file, 5, INDEX(ReadFile)},
        {"WriteFile", use_file, 5, INDEX(WriteFile)},
        {"FlushFileBuffers", use_file, 1, INDEX(FlushFileBuffers)},
        {"GetOverlappedResult", use_file, 4, INDEX(GetOverlappedResult)},
        {"CreateFile2", use_name, 5, INDEX(OpenFile)},
        BOTH_FORMS(CreateFile, 7, OpenFile),
        BOTH_FORMS(GetFileAttributes, 1, FileAttributes),
        BOTH_FORMS(GetFileAttributesEx, 3, FileAttributes),
        BOTH_FORMS(FindFirstFile, 2, FindFiles),
        BOTH_FORMS(FindFirstFileEx, 6, FindFiles),
        BOTH_FORMS(FindNextFile, 2, FindFile),
        BOTH_FORMS(DeleteFile, 1, RemoveFile),
        BOTH_FORMS(MoveFile, 2, RenameFile),
        BOTH_FORMS(MoveFileEx, 3, RenameFile),
        BOTH_FORMS(CopyFile, 3, DuplicateFile),
        {"CreatePipe", make_pipe, 4},
    };
    return fw_find_among(hooks, ARRAYSIZE(hooks), name, hook);
}
