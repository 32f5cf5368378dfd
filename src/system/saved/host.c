/* Lines about the machine: free, top's summary, lscpu and a printed scaling_governor. */
#include <math.h>

#include "system/saved/reader.h"

struct host_lines {
    double bare_mib;   /* The unit of free's last row of RAM. */
    uint64_t ram_line; /* Where that row was. */
    bool after_nproc;  /* The line before was that command. */
    bool after_words;  /* It was deeply indented and had no figures, like free's header. */
};

/* free's bare numbers are KiB unless it had -b, -m or -g. Machines with a GPU have from 4 GiB to
 * 3 TiB of RAM, which tells those apart. */
static double bare_unit_mib(double total)
{
    const double least = 3.5 * 1024;
    if (total < least)
        return 1024;
    if (total < least * 1024)
        return 1;
    return total < least * 1024 * 1024 ? 1.0 / 1024 : 1.0 / (1024 * 1024);
}

static bool set_sizes(struct fw_host_state *host, bool is_swap, double total_mib, double used_mib)
{
    if (!(used_mib >= 0 && total_mib >= used_mib && total_mib < 1e12))
        return false;
    *(is_swap ? &host->swap_total_mib : &host->ram_total_mib) = total_mib;
    *(is_swap ? &host->swap_used_mib : &host->ram_used_mib) = used_mib;
    return true;
}

/* Splits the sizes that follow a row's label, and returns how many there are. */
static size_t split_sizes(struct fw_words *words, const char *text)
{
    static const char wide_colon[] = "\uff1a";
    const char *colon = strchr(text, ':'), *wide = strstr(text, wide_colon);
    const char *rest = wide ? wide + strlen(wide_colon) : colon ? colon + 1 : "";
    if (strcspn(text, "0123456789") < (size_t)(rest - text) || !strpbrk(rest, " \t"))
        return 0;
    fw_words_split(words, rest, " \t");
    FW_EACH (word, *words) {
        if (!(fw_words_mib(*word, 1) >= 0))
            return 0;
    }
    return words->count;
}

/* "Mem:  62Gi  14Gi  40Gi ...". In other languages the rows are known by their shape. */
static bool read_free(struct fw_saved *saved, struct host_lines *lines, const char *text,
                      uint64_t line)
{
    struct fw_host_state *host = &saved->state->host;
    size_t count = split_sizes(&saved->words, text);
    char **cells = saved->words.items;
    bool follows_ram = lines->ram_line && line == lines->ram_line + 1;
    saved->current = "free output";
    /* Old versions count the cache as used, and then correct that. */
    if (count == 2 && follows_ram && fw_words_after(text, "-/+"))
        return set_sizes(host, false, host->ram_total_mib, fw_words_mib(cells[0], lines->bare_mib));
    if (count < 3)
        return false;
    bool is_swap = fw_words_after(text, "Swap:") ||
                   (count == 3 && follows_ram && !fw_words_after(text, "Low:"));
    double unit = !is_swap          ? bare_unit_mib(fw_words_number(cells[0], NULL))
                  : lines->ram_line ? lines->bare_mib
                                    : 1.0 / 1024;
    double total = fw_words_mib(cells[0], unit), used = fw_words_mib(cells[1], unit);
    double unused = fw_words_mib(cells[2], unit);
    bool is_ram =
        fw_words_after(text, "Mem:") ||
        ((count == 6 || count == 7) && lines->after_words && used + unused <= 1.05 * total);
    if (!(is_swap || is_ram) || !set_sizes(host, is_swap, total, used))
        return false;
    if (!is_swap)
        *lines = (struct host_lines){unit, line};
    return true;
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

static enum fw_claim read_host(struct fw_saved *saved, void *self, const struct fw_line *line)
{
    struct host_lines *lines = self;
    const char *text = line->text + strspn(line->text, " \t");
    bool is_core_count = lines->after_nproc && fw_words_id(text) > 0;
    lines->after_nproc = saved->after_prompt && fw_words_end_with(text, " nproc");
    if (is_core_count)
        saved->state->host.cores = (double)fw_words_id(text);
    bool known = is_core_count || read_free(saved, lines, text, line->number) ||
                 read_top_summary(saved, text) || read_cpu_facts(saved, text);
    lines->after_words = text - line->text >= 8 && !strpbrk(text, "0123456789");
    if (!known)
        return FW_CLAIM_NONE;
    fw_saved_found(saved);
    return FW_CLAIM_LINE;
}

const struct fw_saved_format fw_saved_host = {
    .name = "a description of the CPU",
    .size = sizeof(struct host_lines),
    .line = read_host,
};
