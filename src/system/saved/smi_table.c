/* nvidia-smi with no arguments: two lines of three cells for each GPU, then its processes. */
#include "system/saved/smi_fields.h"

struct table {
    struct fw_smi_record header, gpu;
    bool started;
    bool named; /* The line before was a GPU's first. */
    struct fw_words cells;
};

static void set(struct fw_saved *saved, struct fw_smi_record *record, const char *field,
                const char *value)
{
    fw_smi_record_set(saved, record, fw_smi_csv_field(field), value + strspn(value, " "));
}

static void read_versions(struct fw_saved *saved, struct table *table, const char *text)
{
    static const struct fw_smi_field labels[] = {
        {"NVIDIA-SMI ", FW_SMI_DRIVER},     {"Driver Version:", FW_SMI_DRIVER},
        {"KMD Version:", FW_SMI_DRIVER},    {"CUDA Version:", FW_SMI_CUDA},
        {"CUDA UMD Version:", FW_SMI_CUDA},
    };
    for (size_t i = 0; i < FW_COUNT_OF(labels); i++) {
        const char *value = strstr(text, labels[i].name);
        if (value) {
            value += strlen(labels[i].name);
            fw_smi_record_set(saved, &table->header, &labels[i], value + strspn(value, " "));
        }
    }
}

/* A Jetson's GPU is on no bus. */
static bool is_bus_id(const char *cell)
{
    return strchr(cell, ':') || fw_words_after(cell + strspn(cell, " "), "N/A ");
}

/* "0  NVIDIA A40   On | 00000000:31:00.0 Off | 0" */
static bool read_name(struct fw_saved *saved, struct table *table, char **cells)
{
    struct fw_words *words = &saved->words;
    fw_words_split(words, cells[0], " \t");
    if (words->count < 3 || fw_words_id(words->items[0]) < 0 || !is_bus_id(cells[1]))
        return false;
    table->gpu = table->header;
    set(saved, &table->gpu, "index", words->items[0]);
    set(saved, &table->gpu, "name", fw_words_join(words, 1, words->count - 1));
    return true;
}

/* "38%  45C  P2  97W / 250W | 1296MiB / 8192MiB | 7%  Default" */
static void read_figures(struct fw_saved *saved, struct fw_smi_record *gpu, char **cells)
{
    struct fw_words *words = &saved->words;
    fw_words_split(words, cells[0], " \t");
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (fw_words_end_with(word, "C"))
            set(saved, gpu, "temperature.gpu", word);
        else if (*word == 'P')
            set(saved, gpu, "pstate", word);
        else if (fw_words_end_with(word, "W"))
            set(saved, gpu, strcmp(words->items[i - 1], "/") ? "power.draw" : "power.limit", word);
    }
    fw_words_split(words, cells[1], " \t");
    if (words->count == 3) {
        set(saved, gpu, "memory.used", words->items[0]);
        set(saved, gpu, "memory.total", words->items[2]);
    }
    fw_words_split(words, cells[2], " \t");
    if (words->count && fw_words_end_with(words->items[0], "%"))
        set(saved, gpu, "utilization.gpu", words->items[0]);
}

/* "0  N/A  N/A  2056  C+G  C:\Windows\dwm.exe  N/A"; old drivers lack the two instance ids. */
static void read_process(struct fw_saved *saved, const char *text)
{
    struct fw_words *words = &saved->words;
    fw_words_split(words, text, " \t");
    for (size_t type = 2; type <= 4 && type + 2 < words->count; type += 2) {
        char **items = words->items;
        if (items[type][strspn(items[type], "CGMO+")])
            continue;
        fw_smi_add_client(saved, fw_words_id(items[0]), fw_words_id(items[type - 1]), items[type],
                          fw_words_join(words, type + 1, words->count - 1),
                          items[words->count - 1]);
        return;
    }
}

static enum fw_claim read_table(struct fw_saved *saved, void *self, const struct fw_line *line)
{
    struct table *table = self;
    const char *text = line->text + strspn(line->text, " \t");
    if (*text != '|')
        return FW_CLAIM_NONE;
    if (!table->started)
        table->header = fw_smi_record_empty(saved);
    table->started = true;
    bool named = table->named;
    table->named = false;

    fw_words_split(&table->cells, text, "|");
    char **cells = table->cells.items;
    if (strstr(text, "NVIDIA-SMI ")) {
        read_versions(saved, table, text);
    } else if (table->cells.count == 1 && fw_words_end_with(text, "|")) {
        read_process(saved, cells[0]);
    } else if (table->cells.count == 3 && read_name(saved, table, cells)) {
        table->named = true;
    } else if (named && table->cells.count == 3) {
        read_figures(saved, &table->gpu, cells);
        if (!fw_smi_record_store(saved, &table->gpu, line->number))
            return FW_CLAIM_FAILED;
    } else if (named) {
        fw_saved_drop_row(saved, line);
    }
    return FW_CLAIM_LINE;
}

static bool end_table(struct fw_saved *saved, void *self)
{
    (void)saved;
    fw_words_release(&((struct table *)self)->cells);
    return true;
}

const struct fw_saved_format fw_saved_table = {
    .name = "nvidia-smi's table",
    .size = sizeof(struct table),
    .line = read_table,
    .end = end_table,
};
