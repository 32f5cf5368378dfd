#include "knowledge/signs.h"

#include <stddef.h>

#include "knowledge/zones.h"

static const struct {
    enum fw_sign sign;
    const char *patterns;
} signs[] = {
    {FW_SIGN_POLLS,
     "Sleep(0)|"
     "*_yield|*::yield|*::yield_now|SwitchToThread|*_trylock|*_trywait|*_pause|std::*atomic*::load|"
     "std::*atomic*::operator *|std::atomic_flag::test*|std::*atomic*::compare_exchange*|"
     "std::*atomic*::exchange|std::*::try_lock|*::spin_loop|*::atomic_load*|*libgomp*|*libomp*|"
     "*libiomp*"},
    {FW_SIGN_WAITS, "*wait*|*Wait*|*spin_lock*|*spinlock*|*SpinLock*|*::lock|*::Lock|*cpu_relax*|"
                    "*backoff*|*Backoff*|*spin_until*|*SpinUntil*"},
    {FW_SIGN_CLOCK, "*clock_gettime*|*gettimeofday*|*rdtsc*|*QueryPerformanceCounter|*[vdso]|"
                    "SDL_GetTicks*|SDL_GetPerformanceCounter|glfwGetTime|std::chrono::*::now"},
    {FW_SIGN_JOBS, "*job*|*Job*|*task*|*Task*"},
    {FW_SIGN_TIMED, "*timed*|*clockwait|*clocklock|*clockjoin*"},
    {FW_SIGN_MAPS_MEMORY, "*mmap|*mmap64|*munmap|*mremap|*madvise|*mprotect|malloc_consolidate|"
                          "*malloc_trim|systrim|heap_trim"},
    {FW_SIGN_ALLOCATOR, "malloc|calloc|realloc|free|cfree|*memalign|aligned_alloc|__libc_*alloc|"
                        "__libc_free|_int_malloc|_int_free"},
    {FW_SIGN_SPINS_FOR_GPU, "cuda*Synchronize*|cuCtxSynchronize*|cuStreamSynchronize*|"
                            "cuEventSynchronize|cuMemcpyDtoH*|hip*Synchronize"},
    {FW_SIGN_FORKS, "fork|__fork|__libc_fork|*_Fork|arch_fork"},
    {FW_SIGN_WINDOW_SYSTEM, "*libX11*|*libxcb*|*libwayland-client*"},
    {FW_SIGN_ROUND_TRIP, "_XReply|XSync|xcb_wait_for_reply*|xcb_request_check|xcb_writev|"
                         "wl_display_roundtrip*"},
    {FW_SIGN_CHILD, "wait|wait3|wait4|waitpid|waitid|system|popen|pclose"},
    {FW_SIGN_RESOLVER, "*getaddrinfo|*gethostbyname*|*getnameinfo"},
    {FW_SIGN_WRITES, "*write*|*Write*|send*|*put*|*printf*|fflush*"},
    {FW_SIGN_BUFFERED,
     "*fread*|*fwrite*|*gets*|*getc*|*puts*|*putc*|*printf*|*scanf*|*getline|*getdelim"},
    {FW_SIGN_TRANSFERS, "read|write|*_read|*_write|*_nocancel|*lseek*|__kernel_vsyscall"},
    {FW_SIGN_DELETES, "glDelete*"},
    {FW_SIGN_READS_PIXELS, "glRead*|glGet*Image*"},
    {FW_SIGN_READS_BUFFER, "glMap*|glGet*BufferSubData*"},
    {FW_SIGN_FILLS, "glRead*|glGet*Image*|glCopy*"},
    {FW_SIGN_AWAITS_ALL, "glFinish|glRead*|glGet*Image*|*WaitIdle|*DeviceSynchronize*"},
    {FW_SIGN_COMPILER,
     "*libLLVM*|*libnvidia-gpucomp*|*libnvidia-glvkspirv*|*libnvidia-nvvm*|*libigc*|llvm::*|LLVM*|"
     "d3d12_device_Create*PipelineState|d3d12_device_CreateStateObject|d3d11_device_Create*Shader|"
     "dxvk::D3D11Device::Create*Shader"},
    {FW_SIGN_COMMAND_THREAD, "*:gl0|*:gdrv0"},
    {FW_SIGN_TRANSLATOR, "wined3d.dll|d3d8.dll|d3d9.dll|d3d1*.dll|dxgi.dll|libvkd3d*"},
    {FW_SIGN_RELAY, "wined3d_cs|dxvk-cs|dxvk-submit|vkd3d_queue"},
    {FW_SIGN_PRESENTS, "*_present|*Present|*Present1|*PresentEx"},
    {FW_SIGN_STARTS_THREAD, "BaseThreadInitThunk"},
    {FW_SIGN_LOOPS, "wined3d_cs_run|wined3d_cs_emit_present|wined3d_cs_mt_finish|"
                    "wined3d_cs_queue_require_space"},
    {FW_SIGN_RASTERISER, "llvmpipe*"},
    {FW_SIGN_COUNTS_FLIP, "*Legacy Flip"},
    {FW_SIGN_SKIPS_REFRESHES, "*interval 2|*interval 3|*interval 4"},
};

unsigned fw_signs_of(const char *name)
{
    unsigned found = 0;
    for (size_t i = 0; name && i < sizeof signs / sizeof signs[0]; i++)
        if (fw_zone_matches(signs[i].patterns, name))
            found |= signs[i].sign;
    return found;
}
