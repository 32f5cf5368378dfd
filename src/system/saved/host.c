/* Lines about the machine: free, top's summary, lscpu and a printed scaling_governor. */
#include <math.h>

#include "system/saved/reader.h"

/* free's bare numbers are KiB unless it had -b, -m or -g. No machine with a GPU has under 2 GiB or
 * over 2 TiB of RAM, which tells those apart. */
static double bare_unit_mib(double total)
{
    if (total < 2048)
        return 1024;
    if (total < 2048 * 1024.0)
        return 1;
    return total < 2048 * 1024.0 * 1024.0 ? 1.0 / 1024 : 1.0 / (1024 * 1024);
}

static bool set_sizes(struct fw_host_state *host, bool is_swap, double total_mib, double used_mib)
{
    if (!(used_mib >= 0 && total_mib >= used_mib && total_mib < 1e12))
        return false;
    *(is_swap ? &host->swap_total_mib : &host->ram_total_mib) = total_mib;
    *(is_swap ? &host->swap_used_mib : &host->ram_used_mib) = used_mib;
    return true;
}

/* "Mem:  62Gi  14Gi  40Gi ..." */
static bool read_free(struct fw_saved *saved, double *bare_mib, const char *text)
{
    bool is_swap = fw_words_after(text, "Swap:");
    if (!is_swap && !fw_words_after(text, "Mem:"))
        return false;
    fw_words_split(&saved->words, text, " \t");
    if (saved->words.count < 4)
        return false;
    char **cells = saved->words.items;
    if (!is_swap)
        *bare_mib = bare_unit_mib(fw_words_number(cells[1], NULL));
    double unit = *bare_mib > 0 ? *bare_mib : 1.0 / 1024;
    saved->current = "free output";
    return set_sizes(&saved->state->host, is_swap, fw_words_mib(cells[1], unit),
                     fw_words_mib(cells[2], unit));
}

/* The number before a word of top's summary: 96.8 in "0.0 ni, 96.8 id". */
static double figure_before(const char *text, const char *word)
{
    const char *start = strstr(text, word);
    if (!start)
        return NAN;
    bool has_mark = false;
    for (; start > text; start--) {
        bool is_mark = start[-1] == '.' || start[-1] == ',';
        if (is_mark ? has_mark : start[-1] < '0' || start[-1] > '9')
            break;
        has_mark |= is_mark;
    }
    return fw_words_number(start + (*start == ','), NULL);
}

/* "MiB Mem :  64041.3 total,  41210.6 free,  14388.1 used" and "%Cpu(s): ..." */
static bool read_top_summary(struct fw_saved *saved, const char *text)
{
    struct fw_host_state *host = &saved->state->host;
    saved->current = "top output";
    if (fw_words_after(text, "%Cpu(s):")) {
        double idle = figure_before(text, " id");
        if (idle >= 0 && idle <= 100)
            host->cpu_pct = 100 - idle;
        return idle >= 0;
    }
    bool is_swap = *text && fw_words_after(text + 1, "iB Swap");
    if (!is_swap && !(*text && fw_words_after(text + 1, "iB Mem")))
        return false;
    double unit = fw_words_mib((char[]){'1', *text, '\0'}, 1);
    return set_sizes(host, is_swap, unit * figure_before(text, " total"),
                     unit * figure_before(text, " used"));
}

static bool read_cpu_facts(struct fw_saved *saved, const char *text)
{
    static const char *const governors[] = {"performance", "powersave",    "schedutil",
                                            "ondemand",    "conservative", "userspace"};
    struct fw_host_state *host = &saved->state->host;
    saved->current = "a description of the CPU";
    for (size_t i = 0; i < FW_COUNT_OF(governors); i++) {
        if (strcmp(text, governors[i]) == 0) {
            /* Of several, the one that costs speed matters. */
            if (i || !host->governor)
                host->governor = governors[i];
            return true;
        }
    }
    const char *value = fw_words_after(text, "Model name:");
    if (value)
        return (host->cpu_model = fw_system_text(saved->state, value + strspn(value, " \t")));
    const struct {
        const char *label;
        double *figure;
    } lines[] = {{"CPU(s):", &host->cores},
                 {"CPU MHz:", &host->cpu_mhz},
                 {"CPU max MHz:", &host->cpu_max_mhz}};
    for (size_t i = 0; i < FW_COUNT_OF(lines); i++) {
        value = fw_words_after(text, lines[i].label);
        double figure = value ? fw_words_number(value, NULL) : NAN;
        if (figure > 0 && figure < 1e6) {
            *lines[i].figure = figure;
            return true;
        }
    }
    return false;
}

struct host_lines {
    double bare_mib;  /* The unit of the last "Mem:" row. */
    bool after_nproc; /* The line before was that command. */
};

static enum fw_claim read_host(struct fw_saved *saved, void *self, const struct fw_line *line)
{
    struct host_lines *lines = self;
    const char *text = line->text + strspn(line->text, " \t");
    bool is_core_count = lines->after_nproc && fw_words_id(text) > 0;
    lines->after_nproc = saved->after_prompt && fw_words_end_with(text, " nproc");
    if (is_core_count)
        saved->state->host.cores = (double)fw_words_id(text);
    else if (!read_free(saved, &lines->bare_mib, text) && !read_top_summary(saved, text) &&
             !read_cpu_facts(saved, text))
        return FW_CLAIM_NONE;
    fw_saved_found(saved);
    return FW_CLAIM_LINE;
}

const struct fw_saved_format fw_saved_host = {
    .name = "a description of the CPU",
    .size = sizeof(struct host_lines),
    .line = read_host,
};
