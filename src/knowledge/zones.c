#include "knowledge/zones.h"

#include <string.h>

static const char api_calls[] = "vk* gl* egl* wgl* cu* hip* ID3D1* IDXGI* pthread_*";
static const char wrappers[] =
    "Executing task|Running fiber|Carbonite::*|carb::*|"
    "Notify observers*|Dispatch Event: *|*RunTask|Looper.dispatchMessage";
static const char idlers[] = "Thread waiting...";
static const char profilers[] = "*ScopedGzJsonFile*";
static const char presents[] =
    "Present|present|Present Frame|PresentFrame|*::Present|*::Present(*|"
    "*SwapBuffers|*SwapBuffers(*|*swapBuffers|*swap_buffers|*SwapWindow|QueuePresentKHR";
/* Waits that do not say so. */
static const char waits[] = "Idle|idle|FFrameEndSync*|JobHandle.Complete|"
                            "multithreaded executor*|"
                            "block_on|*::block_on|*lock.acquire|*Lock.acquire";
/* Python's tracers show its built-in functions as zones. */
static const char polls[] =
    "select.*.poll|select.select|select.kqueue.control|*Selector.select (*|"
    "*socket.recv*|*socket.accept|*socket.connect|_socket.getaddrinfo|posix.waitpid";
static const char file_calls[] =
    "_io.*.read*|_io.*.write|_io.*.flush|io.open|_io.open|posix.read|posix.write|posix.fsync";
static const char collections[] = "MinorGC|MajorGC|GC.Collect|gc.collect";
/* Of Unity and Unreal. */
static const char limiters[] = "WaitForTargetFPS|*UpdateTimeAndHandleMaxTickRate*";
static const char fence_waits[] = "WaitForFence|WaitForFences|*::WaitForFence|*::WaitForFence(*|"
                                  "wait_for_fence|wait_for_fences";

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static bool is_letter(char c)
{
    return is_upper(c) || is_lower(c);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

bool fw_zone_matches(const char *patterns, const char *name)
{
    return fw_name_matches_any(patterns, '|', name);
}

enum word {
    word_wait = 1 << 0,
    word_lock = 1 << 1,
    word_sleep = 1 << 2,
    word_gpu = 1 << 3,
    word_display = 1 << 4,
    word_object = 1 << 5,    /* Makes a wait of the word before it: "sleep_for", "LockMutex". */
    word_other_use = 1 << 6, /* Makes something else of it: "WaitList". */
    word_to = 1 << 7,
};

static unsigned meaning_of(const char *word, size_t length)
{
    static const struct {
        const char *text;
        enum word meaning;
    } words[] = {
        {"wait", word_wait},      {"waiting", word_wait},    {"lock", word_lock},
        {"sleep", word_sleep},    {"gpu", word_gpu},         {"vsync", word_display},
        {"vblank", word_display}, {"present", word_display}, {"for", word_object},
        {"until", word_object},   {"ms", word_object},       {"idle", word_object},
        {"thread", word_object},  {"frame", word_object},    {"mutex", word_object},
        {"list", word_other_use}, {"free", word_other_use},  {"count", word_other_use},
        {"to", word_to},
    };
    char lower[8] = {0};
    if (length >= sizeof lower)
        return 0;
    for (size_t i = 0; i < length; i++)
        lower[i] = (char)(word[i] | 0x20);
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++)
        if (strcmp(lower, words[i].text) == 0)
            return words[i].meaning;
    return 0;
}

/* What a zone does is in its own name: not in its class, its parameters or its file. */
static const char *own_name(const char *name, size_t *length)
{
    const char *own = name, *at = name;
    for (; *at && !(*at == '(' && at > name && (at[-1] != ' ' || strstr(at, ".py:"))); at++)
        if (at[0] == ':' && at[1] == ':')
            own = at + 2;
    *length = at > own ? (size_t)(at - own) : 0;
    return own;
}

/* "Sleep", "Worker sleep" and "sleep_for" sleep, but "SleepIslands" and "PutToSleep" work. "Lock"
 * and "Lock USD" wait, but "UpdateTargetLock" and "LockOnTarget" work. */
static unsigned meaning_between(unsigned before, unsigned word, unsigned after, size_t place,
                                size_t count)
{
    bool has_object = after & word_object;
    if (after & word_other_use || (word == word_sleep && before == word_to) ||
        (word == word_sleep && place + 1 < count && !has_object) ||
        (word == word_lock && count > 2 && !has_object))
        return word & (word_gpu | word_display);
    return word;
}

/* Words end at punctuation and at changes of case: "GPUWaitIdle" has three. */
static unsigned meanings_in(const char *whole_name)
{
    unsigned words[34] = {0}, meanings = 0; /* With an empty one at each end. */
    size_t length, count = 0;
    const char *name = own_name(whole_name, &length);
    for (size_t at = 0; at < length && count + 2 < FW_COUNT_OF(words);) {
        size_t end = at;
        while (is_upper(name[end]) && (end == at || !is_lower(name[end + 1])))
            end++;
        while (is_lower(name[end]))
            end++;
        if (end > at)
            words[++count] = meaning_of(name + at, end - at);
        else if (name[at] == '(' && count) /* A remark: "Sleep (limiter)". */
            words[++count] = word_object;
        at = end > at ? end : at + 1;
    }
    for (size_t i = 1; i <= count; i++)
        meanings |= meaning_between(words[i - 1], words[i], words[i + 1], i - 1, count);
    /* The class may say what is waited for: "GPU::Wait". */
    return meanings | (strncmp(whole_name, "GPU::", 5) == 0 ? word_gpu : 0U);
}

static enum fw_call_kind kind_by_words(const char *name)
{
    unsigned meanings = meanings_in(name);
    if (fw_zone_matches(limiters, name))
        return FW_CALL_SLEEP;
    if (fw_zone_matches(polls, name))
        return FW_CALL_EVENT_WAIT;
    if (fw_zone_matches(file_calls, name))
        return FW_CALL_IO;
    if (fw_zone_matches(collections, name))
        return FW_CALL_COLLECT;
    if ((meanings & word_wait) && (meanings & word_display))
        return FW_CALL_ACQUIRE;
    if ((meanings & word_wait) &&
        ((meanings & word_gpu) || strstr(name, "waitIdle") || fw_zone_matches(fence_waits, name)))
        return FW_CALL_GPU_WAIT;
    if (meanings & word_lock)
        return FW_CALL_LOCK;
    if ((meanings & word_wait) || fw_zone_matches(waits, name))
        return FW_CALL_WAIT;
    if (meanings & word_sleep)
        return FW_CALL_SLEEP;
    return fw_zone_matches(presents, name) ? FW_CALL_PRESENT : FW_CALL_ZONE;
}

struct fw_zone_traits fw_zone_traits_of(const char *name)
{
    if (!strpbrk(name, " .") && fw_name_matches(api_calls, name)) {
        enum fw_call_kind kind = fw_call_kind_of(name);
        if (kind != FW_CALL_OTHER)
            return (struct fw_zone_traits){.kind = kind, .api_call = true};
    }
    struct fw_zone_traits traits = {.kind = kind_by_words(name),
                                    .idle = fw_zone_matches(idlers, name),
                                    .profiler = fw_zone_matches(profilers, name)};
    traits.wrapper = traits.kind == FW_CALL_ZONE && fw_zone_matches(wrappers, name);
    return traits;
}

enum fw_loop_zone fw_loop_zone_of(const char *name)
{
    static const char environment_steps[] = "*Env.step|isaaclab.envs.*.step|env.step|env_step";
    if (strstr(name, "step") && fw_zone_matches(environment_steps, name))
        return FW_LOOP_ENVIRONMENT_STEP;
    if (strcmp(name, "App Update") == 0)
        return FW_LOOP_APP_UPDATE;
    if (fw_zone_matches("Choreographer#doFrame|Choreographer#doFrame N", name))
        return FW_LOOP_ANDROID_FRAME;
    return fw_zone_matches("ProfilerStep#*", name) ? FW_LOOP_PROFILER_STEP : FW_LOOP_NONE;
}

bool fw_is_browser_trace(const struct fw_strings *names)
{
    return fw_strings_find(names, "CrRendererMain") || fw_strings_find(names, "CrBrowserMain") ||
           fw_strings_find(names, "EvaluateScript");
}

enum fw_browser_frame fw_browser_frame_of(const char *name)
{
    static const char *const patterns[] = {
        [FW_BROWSER_CALLBACK] = "FireAnimationFrame",
        [FW_BROWSER_DISPLAYED] = "Display::DrawAndSwap",
        [FW_BROWSER_MAIN_FRAME] = "BeginMainThreadFrame|*Proxy*::BeginMainFrame",
        [FW_BROWSER_DRAWN] = "DrawFrame",
    };
    enum fw_browser_frame kind = FW_BROWSER_DRAWN;
    while (kind && !fw_zone_matches(patterns[kind], name))
        kind--;
    return kind;
}

bool fw_is_frame_name(const char *name)
{
    static const char names[] = "frame|framen|cpuframe|gameframe|runframe|doframe|mainloop|"
                                "gameloop|runloop|frameloop|playerloop";
    char letters[16];
    size_t length = 0;
    for (const char *at = name; *at && *at != '('; at++) {
        if (at[0] == ':' && at[1] == ':')
            length = 0;
        else if (is_letter(*at) && length + 1 < sizeof letters)
            letters[length++] = (char)(*at | 0x20);
    }
    letters[length] = '\0';
    return fw_zone_matches(names, letters) || strcmp(name, "FEngineLoop::Tick") == 0;
}

bool fw_is_tensor_operator(const char *name)
{
    return fw_zone_matches("aten::*|autograd::*|torch::*|c10d::*|nccl*|FSDP::*|*, op_id = *", name);
}

bool fw_is_model_call(const char *name)
{
    return strncmp(name, "nn.Module: ", strlen("nn.Module: ")) == 0;
}

size_t fw_zone_without_numbers(const char *name, char *out)
{
    size_t length = 0;
    for (size_t at = 0; name[at];) {
        size_t end = at;
        while (is_digit(name[end]))
            end++;
        if (end > at && !is_letter(name[end]) && (at == 0 || !is_letter(name[at - 1]))) {
            out[length++] = 'N';
            at = end;
            continue;
        }
        do
            out[length++] = name[at++];
        while (at < end);
    }
    out[length] = '\0';
    return length;
}
