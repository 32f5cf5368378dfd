#include "knowledge/fixes.h"

#include "knowledge/calls.h"
#include "knowledge/isaac.h"
#include "knowledge/zones.h"

enum {
    any_wait = FW_TROUBLE_FILE | FW_TROUBLE_DEVICE | FW_TROUBLE_PIPE | FW_TROUBLE_NETWORK |
               FW_TROUBLE_PROCESS | FW_TROUBLE_SLEEP | FW_TROUBLE_LOCK,
    any_work = FW_TROUBLE_WORK | FW_TROUBLE_MEMORY | FW_TROUBLE_FAULTS,
};

static const char sleep_fix[] =
    "Remove this sleep from the frame's path, or wait for the event itself.";
static const char child_fix[] =
    "Start the command, and collect its result in a later frame or on another thread.";

/* The first row that has the trouble and matches one of the names wins. */
static const struct {
    unsigned troubles;
    const char *patterns;
    const char *fix;
} telling[] = {
    {any_wait | any_work | FW_TROUBLE_CHILD,
     "*DataLoaderIter.__init__|*DataLoaderIter._shutdown_workers",
     "The data loader was starting or stopping its workers. Keep them with persistent_workers."},
    {any_wait, "*DataLoaderIter._get_data|*DataLoaderIter._try_get_data",
     "The step waited for a data-loader worker. Raise num_workers or prefetch_factor, keep them "
     "with persistent_workers, or make a sample cheaper: `framewhy hot --process PID` shows a "
     "worker's time."},
    {any_wait,
     "_ConnectionBase.recv*|_ConnectionBase.poll|ApplyResult.get|IMapIterator.next|"
     "_ExecutorManagerThread.wait_result*",
     "The step waited for a worker process. Ask for its result a step ahead, or add workers: "
     "`framewhy hot --process PID` shows a worker's time."},
    {any_work | FW_TROUBLE_CHILD, "fork|__fork|__libc_fork|*_Fork",
     "Start the process with posix_spawn. fork copies the page tables, and every page that is "
     "written afterwards faults."},
    {any_wait, "*getaddrinfo|*gethostbyname*|*getnameinfo",
     "Look the name up once, or on a thread that the frame does not wait for."},
    {FW_TROUBLE_SLEEP | FW_TROUBLE_LOCK, "sqlite*|*libsqlite3*",
     "Another connection holds the database's lock. Use WAL mode and short transactions, or reach "
     "the database from a thread that the frame does not wait for."},
    {FW_TROUBLE_FILE, "sqlite*|*libsqlite3*",
     "Put the writes into one transaction, in WAL mode, on a thread that the frame does not wait "
     "for."},
    {any_work | FW_TROUBLE_FILE, "stbi_write*|png_write*|jpeg_write*|IMG_Save*|lodepng_encode*",
     "Copy the pixels, and encode and write the image on a thread that the frame does not wait "
     "for."},
    {any_work | FW_TROUBLE_FILE,
     "stbi_*|png_*|jpeg_*|IMG_Load*|WebP*|lodepng*|*libpng*|*libjpeg*|*libSDL2_image*|*libwebp*",
     "Decode images while loading or in the background, or ship them in a format that the GPU "
     "takes as it is (KTX2, DDS)."},
    {any_work | FW_TROUBLE_FILE,
     "ov_*|vorbis_*|stb_vorbis*|op_read*|mpg123_*|Mix_Load*|sf_read*|*libvorbis*|*libsndfile*",
     "Decode sounds while loading, or stream them from the audio thread."},
    {any_work | FW_TROUBLE_FILE, "FT_*|stbtt_*|TTF_*|Fc*|*libfreetype*|*libfontconfig*",
     "Load the font and draw its glyphs into a cache before they are first shown."},
    {any_work, "inflate*|deflate*|*compress*|ZSTD_*|LZ4_*|lzma_*|*libz.so*|*libzstd*|*liblzma*",
     "Pack and unpack data on a thread that the frame does not wait for, or a little each frame."},
    {any_work | any_wait | FW_TROUBLE_CALL, "dlopen*|dlmopen|*dl_open*|LoadLibrary*",
     "Load this library at start-up."},
    {FW_TROUBLE_WORK, "__cxa_throw|_Unwind_RaiseException",
     "Throwing an exception is slow. Return an error where failure is common."},
    {FW_TROUBLE_WORK, "*::basic_regex|regcomp|pcre2_compile*|regex::*::new",
     "Build the regular expression once, and keep it."},
    {FW_TROUBLE_FILE, "sendfile*|copy_file_range",
     "Copy the file on a thread that the frame does not wait for."},
    {FW_TROUBLE_LOCK, "flock|lockf*|fcntl*",
     "Someone else holds this file's lock. Try it without blocking, and again in a later frame."},
    {FW_TROUBLE_SLEEP, "*Thread.Sleep*|*Thread.sleep*|JVM_Sleep*", sleep_fix},
    {FW_TROUBLE_SLEEP, "BaseEventLoop._run_once|uv_run",
     "The event loop had nothing to run until a timer was due. Find the sleep or timer that this "
     "frame awaits, and let the frame go on without it."},
    {FW_TROUBLE_SLEEP, "poll|ppoll|select|pselect*|epoll_*wait*|*timedwait|*clockwait",
     "This wait ran to its time limit. Look with a limit of zero, and again in the next frame."},
    {any_work, "malloc_consolidate",
     "The allocator was merging many small blocks that were freed earlier. Keep objects that die "
     "together in an arena or a pool, so that they are not freed one by one."},
    {any_work, "*munmap|*madvise|*malloc_trim|systrim|heap_trim",
     "Free this memory a few megabytes at a time, or keep it for reuse. While one thread unmaps, "
     "no other can map memory."},
    {FW_TROUBLE_WORK, "free|cfree|_int_free*|operator delete*|*::~*|*::drop_in_place*",
     "Free these objects a few at a time, or keep them in an arena that is dropped at once."},
    {any_work,
     "realloc|*_M_realloc*|*_M_rehash*|*_M_default_append|*::finish_grow|*::reserve_rehash",
     "Reserve this container's room in advance, so that it does not grow during play."},
    {FW_TROUBLE_EVENTS, "*",
     "This blocks until the window system sends an event. Unless the program means to idle, carry "
     "on, and handle that event when it arrives among the frame's others."},
    {FW_TROUBLE_WINDOW_SYSTEM, "*",
     "Each of these calls is a round trip to the window system. Ask once and keep the answer, or "
     "take it from the events."},
    {FW_TROUBLE_CHILD, "*", child_fix},
    {any_wait, "*std::process::*|boost::process::*|QProcess::*", child_fix},
    {FW_TROUBLE_TERMINAL, "*",
     "The terminal could not keep up. Print less, or log through a queue to another thread."},
    {FW_TROUBLE_PIPE, "*write*|puts|putc*|fput*|*printf*|fflush*",
     "The pipe was full, as its reader fell behind. Write through a queue on another thread, or "
     "without blocking."},
    {FW_TROUBLE_DEVICE, "*open*|*close*",
     "Opening and closing a device waits for the kernel. Keep it open, and look for new ones only "
     "when udev or inotify reports a change."},
    {FW_TROUBLE_NETWORK, "*",
     "Do not block on the network during a frame: use a non-blocking socket or another thread."},
    {FW_TROUBLE_PIPE | FW_TROUBLE_PROCESS | FW_TROUBLE_DEVICE, "*",
     "Do not block for the answer during a frame: pick it up in a later one, or wait on another "
     "thread."},
    {any_work, "System.String.Concat*|java.lang.StringConcatHelper.*",
     "Each + on a string copies all of it. Build it in a StringBuilder."},
    {FW_TROUBLE_DISK_FAULTS, "*",
     "Read this mapping ahead (madvise with MADV_WILLNEED) or from another thread, and check that "
     "the machine is not swapping."},
    {FW_TROUBLE_FAULTS, "*",
     "Allocate or map this memory once, touch it while loading, and reuse it."},
};

const char *fw_telling_fix(enum fw_trouble trouble, const char *const *names, size_t count)
{
    for (size_t row = 0; row < sizeof telling / sizeof telling[0]; row++)
        for (size_t i = 0; telling[row].troubles & trouble && i <= count; i++)
            if (fw_zone_matches(telling[row].patterns, i < count ? names[i] : ""))
                return telling[row].fix;
    return NULL;
}

bool fw_names_a_lock(const char *function)
{
    return fw_zone_matches("std::sync::*Mutex*|std::sync::*RwLock*|*parking_lot*utex*|"
                           "*parking_lot*wLock*|absl::*Mutex::*Lock*|Q*Mutex::lock*",
                           function);
}

/* The first row of the call's kind whose patterns match wins. */
static const struct {
    enum fw_call_kind kind;
    const char *patterns;
    const char *fix;
} fixes[] = {
    {FW_CALL_COMPILE, "gl*",
     "Compile and link these shaders at load time, or in the background with "
     "KHR_parallel_shader_compile, and keep their binaries on disk."},
    {FW_CALL_COMPILE, "cu* hip* nvrtc* *Module*Loading *Function*Loading *JIT*",
     "Run each kernel once while loading, or set CUDA_MODULE_LOADING=EAGER."},
    {FW_CALL_READBACK, "cu* hip*",
     "Copy asynchronously to pinned memory, and read the result after a later event."},
    {FW_CALL_GPU_WAIT, "cu* hip*",
     "Queue the next work first, and wait on an event only where the result is needed."},
    {FW_CALL_COMPILE, "*",
     "Create these pipelines at load time, or keep drawing without them until they are ready."},
    {FW_CALL_DRAW, "*",
     "Draw once with each shader and state while loading, so that the driver compiles it then."},
    {FW_CALL_ACCELERATION, "*",
     "Size and build acceleration structures while loading, or a few a frame."},
    {FW_CALL_ALLOCATE, "*Swapchain* *ResizeBuffers*",
     "Recreate the swap chain only when the window's size has changed."},
    {FW_CALL_ALLOCATE, "*", "Allocate large blocks at load time and reuse them."},
    {FW_CALL_CREATE, "*", "Create these objects at load time and reuse them."},
    {FW_CALL_MEMORY, "*",
     "Keep this memory in a pool instead of mapping and freeing it during play."},
    {FW_CALL_UPLOAD, "*Mipmap*", "Make the mipmaps offline, or generate a few a frame."},
    {FW_CALL_UPLOAD, "*", "Upload at load time, or a little each frame through a staging buffer."},
    {FW_CALL_READBACK, "*Query*", "Check that the result is available, and read it frames later."},
    {FW_CALL_READBACK, "*", "Use a ring of buffers with fences, and touch each two frames later."},
    {FW_CALL_GPU_WAIT, "*",
     "Keep one fence for each frame in flight, and wait only for the oldest."},
    {FW_CALL_POLL, "*", "Look once a frame, and carry on if the GPU is not done."},
    {FW_CALL_LOCK, "*", "Hold this lock only briefly, or hand the data over through a queue."},
    {FW_CALL_WAIT, "*", "Let the frame go on without this result, and pick it up in a later one."},
    {FW_CALL_SLEEP, "*", sleep_fix},
    {FW_CALL_IO, "*write* *sync* *flush* fclose *put* *printf* *rename* *unlink* *Write*",
     "Write from a thread that the frame does not wait for."},
    {FW_CALL_IO, "close",
     "Close it on a thread that the frame does not wait for, or keep it open."},
    {FW_CALL_IO, "*", "Read at load time, or from a thread that the frame does not wait for."},
};

const char *fw_call_fix(const char *name, unsigned kind)
{
    if (name && (kind == FW_CALL_ZONE || fw_kit_symptom_of(name)))
        return fw_isaac_zone_fix(name);
    for (size_t i = 0; i < sizeof fixes / sizeof fixes[0]; i++)
        if (fixes[i].kind == kind && fw_name_matches(fixes[i].patterns, name ? name : ""))
            return fixes[i].fix;
    return NULL;
}

/* The first row that matches both the wait and what it waits for wins. */
static const struct {
    const char *call, *waits_for, *fix;
} sync_fixes[] = {
    {"glMap* glGet*BufferSubData*", "glRead* glGet*Image*",
     "Read into a ring of three pack buffers with a fence after each read, and map each buffer two "
     "frames later, once its fence has signalled."},
    {"glRead* glGet*Image*", "*",
     "Read into a ring of three pack buffers with fences, in the framebuffer's own format, and map "
     "each two frames later."},
    {"glGetQueryObject*", "*",
     "Keep a ring of queries, check GL_QUERY_RESULT_AVAILABLE, and read each result two or three "
     "frames later."},
    {"vkGetQueryPoolResults", "*",
     "Keep a query pool for each frame in flight, and read it without VK_QUERY_RESULT_WAIT_BIT "
     "once that frame's fence has signalled."},
    {"glMap* glGet*BufferSubData*", "*",
     "Use a ring of three buffers with fences, and map each two frames after the GPU used it. To "
     "write only, map with GL_MAP_INVALIDATE_BUFFER_BIT."},
    {"gl*BufferSubData*", "*",
     "Orphan the buffer with glBufferData first, or write into a persistently mapped ring guarded "
     "by fences."},
    {"gl*Tex*Image*", "*",
     "Upload through an unpack buffer, or alternate between two textures so that the one in use is "
     "not the one updated."},
    {"glMemoryBarrier*", "*",
     "Only a software driver waits here, but reading the result in this frame would wait on a GPU "
     "too. Use a ring of three buffers with fences, and read each two frames later."},
    {"glFinish glXWaitGL eglWaitClient eglWaitGL", "*",
     "Remove it, or use glFlush to start the GPU early. To limit latency, wait on the fence of two "
     "frames ago."},
    {"vk*WaitIdle", "*",
     "Give each of two frames in flight its own fence and resources, and wait only on the fence of "
     "the frame whose resources are about to be reused."},
    {"cu*Memcpy* hipMemcpy*", "*",
     "Copy asynchronously into pinned memory, and use the result in a later step."},
    {"ID3D11*::Map", "*",
     "To read, copy into a ring of three staging resources and map each two frames later, with "
     "D3D11_MAP_FLAG_DO_NOT_WAIT. To write, map with D3D11_MAP_WRITE_DISCARD."},
    {"cu* hip*", "*",
     "Queue the next step's work before waiting, and wait on an event only where the result is "
     "needed."},
    {"*", "*",
     "Keep two frames in flight, each with its own fence, and wait only for the older one."},
};

static const char polling_fix[] =
    "Look once a frame and carry on if the GPU is not done, using the result two frames later. "
    "Where the frame must wait, use a blocking call, which frees the core.";

const char *fw_sync_fix(const char *call, const char *waits_for, bool polls, bool software_gpu)
{
    if (polls)
        return polling_fix;
    if (software_gpu && fw_name_matches("glRead*", call ? call : ""))
        return "Read into a ring of three pack buffers with fences, in the framebuffer's own "
               "format, and map "
               "each two frames later. This software driver waits here even then; a GPU does not.";
    size_t i = 0;
    while (!fw_name_matches(sync_fixes[i].call, call ? call : "") ||
           !fw_name_matches(sync_fixes[i].waits_for, waits_for ? waits_for : ""))
        i++;
    return sync_fixes[i].fix;
}

const char *fw_fix_for(enum fw_situation situation)
{
    static const char *const by_situation[] = {
        [FW_FIX_WORK] = "Spread this work over several frames, or move it to a thread that the "
                        "frame does not wait for.",
        [FW_FIX_LASTING_WORK] =
            "This work is in every frame of the stretch. Make it cheaper, do it "
            "less often, or share it among threads.",
        [FW_FIX_SMALL_TRANSFERS] = "Go through a buffer that is flushed only when full, so that a "
                                   "few large calls move the data.",
        [FW_FIX_EARLIER_FREE] =
            "Look for many small objects freed just before, which the allocator "
            "merges at its next large request. Keep them in an arena or a pool.",
        [FW_FIX_AWAITED_WORK] = "Let the frame go on without this result and pick it up in a later "
                                "one, or split the job.",
        [FW_FIX_HELD_LOCK] =
            "Hold the lock for less: do this outside it, and lock only to hand the result over.",
        [FW_FIX_MANY_CALLS] = "Make fewer of these calls in one frame, or make them while loading.",
        [FW_FIX_STARTUP] =
            "This is start-up. If it is felt, show a loading screen, or do it in the background.",
        [FW_FIX_STARTUP_COMPILE] =
            "This is start-up. To shorten it, keep the compiled shaders in a cache on disk.",
        [FW_FIX_GROWTH] = "Look there for a list or a cache that is added to and never cleared.",
        [FW_FIX_WARM_UP] = "Create each shader, and draw once with it, while loading.",
        [FW_FIX_DRIVER_THREAD] =
            "Record again with the driver's threading off (mesa_glthread=false, GALLIUM_THREAD=0, "
            "__GL_THREADED_OPTIMIZATIONS=0) to see which call is slow.",
        [FW_FIX_GPU_WORK] = "Make that work cheaper, or spread it over several frames.",
        [FW_FIX_FIND_PASS] = "Find the pass that grew, with `framewhy run` or a GPU profiler.",
        [FW_FIX_FIND_CALL] =
            "Record it with `framewhy run` or Nsight Systems to see the thread and the call.",
        [FW_FIX_LATE_DISPLAY] = "Close overlays and other programs that use the GPU, and try full "
                                "screen, which passes the compositor by.",
        [FW_FIX_NO_GPU_TIMES] = "Capture again with GPU times.",
        [FW_FIX_OWN_CROWD] = "Run fewer busy threads than the cores that they may use, or lower "
                             "the workers' priority.",
        [FW_FIX_OTHER_CROWD] = "Close other programs, and check for a CPU quota or affinity mask.",
        [FW_FIX_WORKER_CROWD] = "Start no more workers than there are free cores, or lower their "
                                "priority. `framewhy hot "
                                "--process PID` shows a worker's time.",
        [FW_FIX_SENSORS] = "Record again, without --all-sensors if you gave it, and see whether "
                           "the stutter stays.",
        [FW_FIX_TIGHT_FRAME] =
            "Bring the usual frame well under one refresh, or cap the rate at every second one.",
        [FW_FIX_DEADLOCK] =
            "Take locks in one order on every thread, and never take one that is already held.",
        [FW_FIX_UNEVEN_WORK] = "Look for work done every other frame and spread it evenly, or pace "
                               "the frames with a limiter.",
        [FW_FIX_GENERATED_FRAMES] = "If frames are generated, capture with PresentMon's "
                                    "--track_frame_type to count only the rendered ones.",
        [FW_FIX_CLOCKS] = "Look at the clocks and not the code: check the cooling, the power "
                          "limit, the charger and the driver's power profile.",
        [FW_FIX_COMPOSED] = "Close overlays and any window over the program's, and run it full "
                            "screen at the desktop's resolution, so that it passes the compositor "
                            "by.",
        [FW_FIX_SPINNING_DRIVER] =
            "The CPU load is waiting, not work. NVIDIA's driver sleeps instead with "
            "__GL_YIELD=USLEEP in OpenGL, and cudaDeviceScheduleBlockingSync in CUDA.",
    };
    return by_situation[situation];
}
