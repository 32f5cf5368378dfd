/* smi_placing.h: tells GPUs apart in CSV rows that have no index. */
#ifndef FW_SYSTEM_SAVED_SMI_PLACING_H
#define FW_SYSTEM_SAVED_SMI_PLACING_H

#include "system/saved/smi_fields.h"

enum {
    FW_SMI_MOST_GUESSED_GPUS = 16
};

struct fw_smi_row {
    struct fw_smi_record record;
    uint64_t identity; /* A hash of the bus id, UUID or serial number; 0 if there is none. */
    uint64_t line;
    int64_t index_by_command; /* After a command without a loop; else -1. */
    bool after_header;
};

typedef FW_ARRAY(struct fw_smi_row) fw_smi_rows;

/* Sets each row's index, to -1 where it cannot be told. Warns of what it had to assume. */
void fw_smi_place_rows(struct fw_saved *saved, const fw_smi_rows *rows);

#endif
