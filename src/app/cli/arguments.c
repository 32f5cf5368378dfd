#include "app/cli/arguments.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "support/base/suggest.h"

bool fw_is_help_flag(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static void add_word(fw_words *words, const char *word)
{
    FW_RESERVE(*words, words->count + 2);
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

static bool is_choice(const char *choices, const char *text)
{
    while (*choices) {
        size_t length = strcspn(choices, " ");
        if (length == strlen(text) && memcmp(choices, text, length) == 0)
            return true;
        choices += length + (choices[length] == ' ');
    }
    return false;
}

static bool store(struct fw_arguments *parsed, const struct fw_flag *flag, const char *text,
                  struct fw_error *err)
{
    void *field = (char *)parsed->values + flag->offset;
    if (flag->choices && !is_choice(flag->choices, text))
        return fw_fail(err, "--%s is \"%s\", expected one of: %s", flag->name, text, flag->choices);
    char *end = NULL;
    errno = 0;
    if (flag->type == FW_COUNT) {
        int64_t count = *(int64_t *)field = strtoll(text, &end, 10);
        if (end == text || *end || errno || count < 0)
            return fw_fail(err, "--%s is \"%s\", expected a whole number, 0 or more", flag->name,
                           text);
    } else if (flag->type == FW_NUMBER) {
        double number = *(double *)field = strtod(text, &end);
        if (end == text || *end || !isfinite(number) || number < 0)
            return fw_fail(err, "--%s is \"%s\", expected a number, 0 or more", flag->name, text);
    } else if (flag->type == FW_LIST || flag->type == FW_PATHS) {
        add_word(field, text);
    } else {
        *(const char **)field = text;
    }
    return true;
}

static bool store_default(struct fw_arguments *parsed, const struct fw_flag *flag,
                          struct fw_error *err)
{
    void *field = (char *)parsed->values + flag->offset;
    if (flag->fallback)
        return store(parsed, flag, flag->fallback, err);
    if (flag->type == FW_COUNT || flag->type == FW_DIVIDER)
        *(int64_t *)field = -1;
    else if (flag->type == FW_NUMBER)
        *(double *)field = NAN;
    return true;
}

/* Leaves in *attached the value written as --name=value or -ovalue, if any. */
static struct fw_flag *find_flag(struct fw_arguments *parsed, const char *path, const char *word,
                                 const char **attached, struct fw_error *err)
{
    bool is_long = word[1] == '-';
    char *name = fw_strndup(word + 1 + is_long, strcspn(word + 1 + is_long, "="));
    struct fw_suggestion suggestion = {.typed = name};
    struct fw_flag *found = NULL;
    FW_EACH (flag, parsed->flags) {
        if (is_long ? strcmp(flag->name, name) == 0
                    : flag->letter == word[1] && (fw_flag_takes_value(flag) || !word[2]))
            found = flag;
        fw_suggestion_offer(&suggestion, flag->name);
    }
    fw_suggestion_offer(&suggestion, "help");
    if (!found && suggestion.best)
        fw_fail(err, "unknown flag \"%s\". Did you mean \"--%s\"?", word, suggestion.best);
    else if (!found)
        fw_fail(err, "unknown flag \"%s\". \"%s --help\" lists the flags.", word, path);
    const char *rest = is_long ? word + 2 + strlen(name) : word + 2;
    *attached = *rest ? rest + (*rest == '=') : NULL;
    free(name);
    return found;
}

/* Takes the flag at **words, and moves past its value if that is a word of its own. */
static bool take_flag(struct fw_arguments *parsed, const char *path, char ***words,
                      struct fw_error *err)
{
    const char *value;
    struct fw_flag *flag = find_flag(parsed, path, **words, &value, err);
    if (!flag)
        return false;
    flag->required = false;
    void *field = (char *)parsed->values + flag->offset;
    if (!fw_flag_takes_value(flag)) {
        if (flag->type == FW_SWITCH)
            *(bool *)field = true;
        else
            *(int64_t *)field = (int64_t)parsed->operands.count;
        return !value || fw_fail(err, "--%s takes no value", flag->name);
    }
    if (!value && !(*words)[1])
        return fw_fail(err, "--%s needs a value", flag->name);
    if (!store(parsed, flag, value ? value : *++*words, err))
        return false;
    if (flag->type == FW_PATHS && !parsed->operands.count)
        parsed->leading_paths = flag->name;
    else if (flag->type == FW_PATHS)
        while ((*words)[1] && (*words)[1][0] != '-')
            add_word(field, *++*words);
    return true;
}

static bool check_complete(const struct fw_arguments *parsed, const struct fw_command *command,
                           const char *path, struct fw_error *err)
{
    if (parsed->operands.count < command->min_operands)
        return fw_fail(err, "\"%s\" needs %s. For example: %s", path, command->operands,
                       command->example);
    if (parsed->operands.count > command->max_operands)
        return fw_fail(err, "\"%s\" does not expect \"%s\". For example: %s", path,
                       parsed->operands.items[command->max_operands], command->example);
    if (parsed->leading_paths && parsed->operands.count > 1)
        return fw_fail(err, "cannot tell which files belong to --%s: put it after the others",
                       parsed->leading_paths);
    FW_EACH (flag, parsed->flags)
        if (flag->required)
            return fw_fail(err, "\"%s\" needs --%s. For example: %s", path, flag->name,
                           command->example);
    return true;
}

bool fw_arguments_parse(struct fw_arguments *parsed, const struct fw_command *command,
                        const char *path, char **words, struct fw_error *err)
{
    *parsed = (struct fw_arguments){.values = fw_alloc(1, command->args_size),
                                    .flags = fw_command_flags(command)};
    FW_EACH (flag, parsed->flags)
        if (!store_default(parsed, flag, err))
            return false;

    for (bool flags_ended = false; *words; words++) {
        const char *word = *words;
        if (flags_ended || word[0] != '-' || !word[1]) {
            add_word(&parsed->operands, word);
            flags_ended |= command->operands_are_a_program;
        } else if (strcmp(word, "--") == 0) {
            flags_ended = true;
        } else if (fw_is_help_flag(word)) {
            parsed->wants_help = true;
            return true;
        } else if (!take_flag(parsed, path, &words, err)) {
            return false;
        }
    }
    return check_complete(parsed, command, path, err);
}

void fw_arguments_release(struct fw_arguments *parsed)
{
    FW_EACH (flag, parsed->flags)
        if (flag->type == FW_LIST || flag->type == FW_PATHS)
            FW_RELEASE(*(fw_words *)((char *)parsed->values + flag->offset));
    FW_RELEASE(parsed->flags);
    FW_RELEASE(parsed->operands);
    free(parsed->values);
}
