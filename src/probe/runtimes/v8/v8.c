/* v8.c: follows Node's V8 through the interface that it has for debuggers and profilers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "probe/runtimes/v8/positions.h"

enum {
    /* Those of Node 18 and Node 26, between which the event below has not changed. */
    FIRST_VERSION = 10,
    LAST_VERSION = 14,
    ALSO_EXISTING_CODE = 1,
    GC_PAUSES = 1 | 2 | 4, /* Scavenges, and minor and full mark-and-sweeps. */
    GC_FULL = 4,
    ENDS_LIST = 1,
    MADE_NAME_BYTES = 32,
    GC_FORCED = 1 << 2,
};

enum event_type {
    CODE_ADDED,
    CODE_MOVED,
    CODE_REMOVED,
    LINE_ADDED,
    LINES_BEGIN,
    LINES_END,
};

/* v8::JitCodeEvent */
struct event {
    enum event_type type;
    enum {
        BYTECODE,
        MACHINE_CODE,
        WASM_CODE
    } code_type;
    void *start;
    size_t size;
    void *script, *user_data, *wasm_source;
    union {
        struct {
            const char *text;
            size_t length;
        } name;
        struct {
            size_t offset, position;
            int type;
        } line;
        void *new_start;
    };
};

typedef void gc_callback(void *isolate, int type, int flags);
static struct {
    void *(*current_isolate)(void);
    bool (*in_context)(void *isolate);
    void (*request_interrupt)(void *isolate, void (*callback)(void *, void *), void *data);
    void (*set_handler)(void *isolate, int options, void (*handler)(const struct event *));
    void (*before_gc)(void *isolate, gc_callback *callback, int types);
    void (*after_gc)(void *isolate, gc_callback *callback, int types);
    int (*line_of)(void *script, int position);
    void (*want_all_positions)(void *isolate);
} v8;
static const char symbols[] =
    "_ZN2v87Isolate13TryGetCurrentEv\0"
    "_ZN2v87Isolate9InContextEv\0"
    "_ZN2v87Isolate16RequestInterruptEPFvPS0_PvES2_\0"
    "_ZN2v87Isolate22SetJitCodeEventHandlerENS_19JitCodeEventOptionsEPFvPKNS_12JitCodeEventEE\0"
    "_ZN2v87Isolate21AddGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEES2_\0"
    "_ZN2v87Isolate21AddGCEpilogueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEES2_\0"
    "_ZN2v813UnboundScript13GetLineNumberEi\0"
    "_ZN2v811CpuProfiler38UseDetailedSourcePositionsForProfilingEPNS_7IsolateE\0";

bool fw_v8_present;
/* A helper thread works for an isolate too, so several threads may ask to join one. */
static FW_PROBE_TLS void *asked, *joined;
static FW_PROBE_TLS int64_t collecting_ns;

/* V8 gives the positions of all that it has compiled in one go, and only then the code. Each list
 * here ends with an item whose `source` is the address of its code. */
static FW_PROBE_TLS struct {
    struct fw_jit_position *items;
    size_t count, capacity;
    size_t next; /* Where the list starts that is likely to be wanted next. */
    bool is_stale;
} pending;

static void add_pending(struct fw_jit_position item)
{
    if (pending.count == pending.capacity) {
        size_t capacity = 2 * pending.capacity + 64;
        void *items = realloc(pending.items, capacity * sizeof *pending.items);
        if (!items)
            return;
        pending.items = items;
        pending.capacity = capacity;
    }
    pending.items[pending.count++] = item;
}

static void begin_pending(void)
{
    if (pending.is_stale) {
        free(pending.items);
        memset(&pending, 0, sizeof pending);
    }
}

/* The item that ends the list for that code, or NULL. */
static struct fw_jit_position *find_pending(const void *code)
{
    for (size_t i = 0; i < pending.count; i++) {
        struct fw_jit_position *item = &pending.items[(pending.next + i) % pending.count];
        if (item->depth == ENDS_LIST && item->source == (uintptr_t)code)
            return item;
    }
    return NULL;
}

static struct fw_jit_position *take_pending(const void *code, size_t *count)
{
    struct fw_jit_position *end = find_pending(code), *first = end;
    while (first && first > pending.items && first[-1].depth != ENDS_LIST)
        first--;
    if (end) {
        end->source = 0;
        pending.next = (size_t)(end - pending.items);
        *count = (size_t)(end - first);
    }
    pending.is_stale = true;
    return first;
}

static void decode_url(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++) {
        bool escaped = at[0] == '%' && at[1] && at[2];
        *out++ = escaped ? (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at;
        at += escaped ? 2 : 0;
    }
    *out = '\0';
}

/* Code that is entered in the middle of a loop may have an "o" before its mark. */
static char *mark_of(char *text)
{
    char *mark = text + strcspn(text, ":");
    mark += *mark != '\0';
    return mark + (mark[0] == 'o' && (mark[1] == '+' || mark[1] == '*'));
}

/* "JS:*get size /home/a b/game.js:12": the mark is of the compiler, and both parts may hold spaces.
 */
static void split_name(char *text, struct fw_jit_entry *entry, char made_name[MADE_NAME_BYTES])
{
    uint32_t line = 0;
    static const char url[] = " file://";
    /* A line, and in some versions a column. */
    for (int part = 0; part < 2; part++) {
        char *number = strrchr(text, ':');
        if (number && number[1] && !number[1 + strspn(number + 1, "0123456789")]) {
            line = (uint32_t)strtoul(number + 1, NULL, 10);
            entry->token = entry->token * 1021 + line;
            *number = '\0';
        }
    }
    char *name = mark_of(text);
    char *gap = strstr(text, url);
    gap = gap ? gap : strstr(text, " /");
    gap = gap ? gap : strrchr(text, ' ');
    if (!gap || gap < name)
        return;
    bool is_url = strncmp(gap, url, strlen(url)) == 0;
    *gap = '\0';
    name += strspn(name, "~^+*'");
    /* A file has many of these, often one inside another. */
    snprintf(made_name, MADE_NAME_BYTES, "(anonymous, line %u)", (unsigned)line);
    entry->name = *name ? name : made_name;
    entry->file = gap + (is_url ? strlen(url) : 1);
    if (is_url)
        decode_url(gap + strlen(url));
}

static void add_bytecode(const struct event *event, struct fw_jit_entry *entry,
                         struct fw_jit_position *positions)
{
    entry->frame.shape = FW_JIT_BYTECODE;
    for (size_t i = 0; i < entry->position_count; i++)
        positions[i].line =
            (uint32_t)(v8.line_of(event->script, (int)positions[i].source) + 1) & 0xffffff;
    if (entry->position_count)
        entry->unit =
            fw_v8_number_bytecodes(event->start, event->size, positions, entry->position_count);
    fw_journal_add(entry);
}

static void add_warm_code(struct fw_jit_entry *entry, bool is_sparkplug)
{
    struct fw_jit_position *positions =
        (is_sparkplug ? fw_v8_sparkplug_positions : fw_v8_maglev_positions)(
            (uintptr_t)entry->start, (size_t)entry->size, &entry->position_count);
    entry->positions = positions;
    entry->unit = is_sparkplug ? entry->position_count : 0;
    fw_journal_add(entry);
    free(positions);
}

static void add_code(const struct event *event)
{
    char text[2 * FW_JIT_TEXT_BYTES];
    snprintf(text, sizeof text, "%.*s", (int)event->name.length, event->name.text);
    struct fw_jit_entry entry = {
        .language = FW_SCRIPT_JAVASCRIPT, .start = (uintptr_t)event->start, .size = event->size};
    if (!event->script) {
        if (strstr(text, ":InterpreterEntryTrampoline"))
            entry.frame.shape = FW_JIT_V8_INTERPRETER;
        fw_journal_add(&entry);
        return;
    }
    bool is_sparkplug = *mark_of(text) == '^', is_maglev = *mark_of(text) == '+';
    char made_name[MADE_NAME_BYTES];
    split_name(text, &entry, made_name);
    struct fw_jit_position *positions = take_pending(event->start, &entry.position_count);
    entry.positions = positions;
    if (event->code_type == BYTECODE)
        add_bytecode(event, &entry, positions);
    else if (is_sparkplug || (is_maglev && !entry.position_count))
        add_warm_code(&entry, is_sparkplug);
    else
        fw_journal_add(&entry);
}

static void on_code_event(const struct event *event)
{
    switch (event->type) {
    case CODE_ADDED:
        add_code(event);
        break;
    case CODE_MOVED:
        fw_journal_add(&(struct fw_jit_entry){FW_JIT_MOVE, .start = (uintptr_t)event->start,
                                              .unit = (uintptr_t)event->new_start});
        break;
    case LINES_BEGIN:
        begin_pending();
        break;
    case LINE_ADDED:
        /* A statement's position comes twice. */
        if (event->line.type == 0)
            add_pending((struct fw_jit_position){(uint32_t)event->line.position,
                                                 (uint32_t)event->line.offset});
        break;
    case LINES_END:
        add_pending((struct fw_jit_position){(uintptr_t)event->start, .depth = ENDS_LIST});
        break;
    default:
        break;
    }
}

static void before_gc(void *isolate, int type, int flags)
{
    (void)isolate, (void)type, (void)flags;
    collecting_ns = fw_probe_now_ns();
}

static void after_gc(void *isolate, int type, int flags)
{
    (void)isolate;
    fw_jit_collected(type == GC_FULL ? "mark-compact" : "scavenge",
                     flags & GC_FORCED ? FW_PROBE_ASKED_FOR : 0, collecting_ns);
    collecting_ns = 0;
}

static void join_isolate(void *isolate, void *data)
{
    (void)data;
    /* V8 would tell of all its code again, this time without the positions. */
    if (joined == isolate)
        return;
    joined = isolate;
    v8.want_all_positions(isolate);
    v8.set_handler(isolate, ALSO_EXISTING_CODE, on_code_event);
    v8.before_gc(isolate, before_gc, GC_PAUSES);
    v8.after_gc(isolate, after_gc, GC_PAUSES);
}

void fw_v8_join_thread(void)
{
    void *isolate = joined ? NULL : v8.current_isolate();
    /* Without a context it may be only half made. */
    if (!isolate || isolate == asked || !v8.in_context(isolate))
        return;
    asked = isolate;
    v8.request_interrupt(isolate, join_isolate, NULL);
}

static bool find(const struct fw_loaded *module)
{
    const char *(*version_of)(void) =
        (const char *(*)(void))fw_loaded_symbol(module, "_ZN2v82V810GetVersionEv");
    if (!version_of || fw_v8_present)
        return version_of != NULL;
    int version = 0;
    for (const char *at = version_of(); *at >= '0' && *at <= '9'; at++)
        version = 10 * version + *at - '0';
    fw_v8_positions_find(module, version);
    fw_v8_present = FW_JIT_FRAMES_KNOWN && version >= FIRST_VERSION && version <= LAST_VERSION &&
                    fw_jit_find_all(module, symbols, &v8);
    return true;
}

static void read_place(struct fw_script *script)
{
    if (!fw_v8_present)
        fw_script_lack(FW_LACK_NODE_VERSION);
#ifdef __x86_64__
    const ucontext_t *context = script->signal_context;
    /* The function's bytecodes, and the offset in them. */
    if (context && fw_v8_present)
        fw_jit_add_place(script, FW_SCRIPT_JAVASCRIPT,
                         (uint64_t)context->uc_mcontext.gregs[REG_R12] +
                             (uint64_t)context->uc_mcontext.gregs[REG_R9]);
#else
    (void)script;
#endif
}

const struct fw_runtime fw_v8_runtime = {find, read_place};
