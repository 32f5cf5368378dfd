/* importer.h: what a format implements. Each has an entry in importers.c for each encoding that
 * its tool writes. Importers stream and never print. */
#ifndef FW_FORMATS_IMPORTER_H
#define FW_FORMATS_IMPORTER_H

#include "model/capture.h"
#include "support/text/input.h"

/* Start from {0}. */
struct fw_import_options {
    const char *format;     /* An importer's name; NULL to go by content. */
    const char *process;    /* A PID, a name or a pattern; NULL for the main one. */
    const char *frame_zone; /* NULL for present calls, else the best repeating zone. */
    const char *encoding;   /* Of text without a byte-order mark; NULL for the format's. */
    struct fw_progress progress;
    /* May be NULL. Says what the file is, as "top output", if `framewhy triage` reads it. */
    const char *(*recognise_triage)(struct fw_bytes head);
};

struct fw_importer {
    const char *name;     /* For --input-format and source.format. */
    const char *summary;  /* NULL for a second encoding, or an entry that only refuses files. */
    bool is_binary;       /* Its bytes are never decoded. */
    const char *encoding; /* That its tool writes without a byte-order mark; NULL for UTF-8. */

    /* `head` is fw_input_head. */
    bool (*probe)(struct fw_bytes head);
    /* Fills a new capture. The caller sets its format beforehand, and afterwards finishes or frees
     * it. With --input-format the probe has not been asked. If it sets capture->source, the input
     * stays open as long as the capture. */
    bool (*read)(struct fw_input *in, const struct fw_import_options *options,
                 struct fw_capture *capture, struct fw_error *err);

    /* Only for a format that can be a folder. Both also get any file that stands for one. */
    bool (*probe_folder)(const char *path);
    bool (*read_folder)(const char *path, const struct fw_import_options *options,
                        struct fw_capture *capture, struct fw_error *err);
};

/* In the order of recognition, ending with NULL. */
extern const struct fw_importer *const fw_importers[];

#endif
