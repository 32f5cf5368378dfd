/* names_linux.c: spells out C++ and Rust symbols. */
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

#include "record/stacks/names.h"

enum {
    /* The demangler keeps about 100 bytes on the stack for each of a symbol's. */
    MAX_SYMBOL_LENGTH = 8192,
    /* A short symbol can stand for a name of gigabytes, and take as long to spell. */
    MAX_SPELLED_LENGTH = 32768,
    MAX_SPELLING_US = 100000,
};

typedef int demangler(const char *symbol, int options, demangle_callbackref take, void *context);

/* The demanglers that take a callback hold nothing, so they can be left at any point. */
static struct {
    sigjmp_buf way_out;
    size_t length;
    char text[MAX_SPELLED_LENGTH + 1];
} spelling;

static void give_up(int signal)
{
    (void)signal;
    siglongjmp(spelling.way_out, 1);
}

static void take_part(const char *part, size_t length, void *context)
{
    (void)context;
    if (length > MAX_SPELLED_LENGTH - spelling.length)
        give_up(0);
    memcpy(spelling.text + spelling.length, part, length);
    spelling.length += length;
}

/* As much of the name as fits the limits; NULL if the symbol is not in this demangler's form. */
static const char *spell(demangler *demangle, const char *symbol, int options)
{
    spelling.length = 0;
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
    if (!sigsetjmp(spelling.way_out, 1)) {
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = MAX_SPELLING_US}, NULL);
        if (!demangle(symbol, options, take_part, NULL))
            spelling.length = 0;
    }
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    spelling.text[spelling.length] = '\0';
    return spelling.length ? spelling.text : NULL;
}

static void append_bare_name(struct fw_buffer *name, const char *full)
{
    static const char anonymous[] = "(anonymous namespace)::";
    const char *end = full + strlen(full);
    int depth = 0, braces = 0;
    bool in_operator = false;
    for (const char *at = full; at < end;) {
        size_t length = fw_operator_length(full, at);
        if (length) {
            in_operator = !depth;
            fw_buffer_append(name, at, length);
            at += length;
        } else if (fw_starts_with(at, anonymous)) {
            at += strlen(anonymous);
        } else if (fw_starts_with(at, "[abi:")) {
            at += strcspn(at, "]");
            at += *at != '\0';
        } else if (fw_starts_with(at, " const::")) {
            at += strlen(" const");
        } else {
            depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
            braces += (*at == '{') - (*at == '}');
            /* What came before a space is the result type of a template. */
            if (*at == ' ' && !depth && !braces && !in_operator)
                fw_buffer_truncate(name, 0);
            else
                fw_buffer_putc(name, *at);
            at++;
        }
    }
}

enum fw_language fw_demangle(const char *symbol, struct fw_buffer *name)
{
    if (!fw_starts_with(symbol, "_Z") && !fw_starts_with(symbol, "_R"))
        return FW_LANGUAGE_UNKNOWN;
    char mangled[MAX_SYMBOL_LENGTH];
    snprintf(mangled, sizeof mangled, "%s", symbol);
    /* Rust's older symbols look like C++'s, and may hold dots. */
    enum fw_language language = FW_LANGUAGE_RUST;
    const char *full = spell(rust_demangle_callback, mangled, DMGL_NO_OPTS);
    if (full) {
        fw_buffer_puts(name, full);
    } else {
        language = FW_LANGUAGE_CPP;
        mangled[strcspn(mangled, ".@")] = '\0';
        full = spell(cplus_demangle_v3_callback, mangled, DMGL_ANSI | DMGL_NO_RECURSE_LIMIT);
        append_bare_name(name, full ? full : "");
    }
    fw_shorten_templates(name);
    return name->length ? language : FW_LANGUAGE_UNKNOWN;
}
