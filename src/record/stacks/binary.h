/* binary.h: an open program or library. It is read and never mapped, so that a file that is
 * rewritten meanwhile cannot crash the recorder. An offset is an address as the linker gave it,
 * or in a PE file the distance from its start. */
#ifndef FW_RECORD_STACKS_BINARY_H
#define FW_RECORD_STACKS_BINARY_H

#include "support/base/array.h"
#include "support/base/cursor.h"

enum {
    FW_BUILD_ID_LENGTH = 64,
    FW_MAX_UNWIND_TABLE_BYTES = 512 << 20,
};

struct fw_segment_of_file {
    uint64_t offset, file_offset, size;
};

struct fw_binary {
    int file;
    uint64_t version;
    /* In hexadecimal. A file that has none gets "file-" and its version. */
    char build_id[FW_BUILD_ID_LENGTH + 1];
    uint64_t first_offset; /* Of the first page that is loaded. */
    bool is_x86_64, is_pe;
    uint64_t pe_bytes; /* As loaded. */
    FW_ARRAY(struct fw_segment_of_file) segments;

    /* The unwind tables, read at their first use. */
    struct fw_segment_of_file index;
    bool tables_read;
    char *image;
    size_t image_size;
    struct Elf *tables;
    struct Dwarf_CFI_s *cfi;
    const char *entries; /* Pairs of 32-bit numbers, the first of which is a function's start. */
    size_t entry_count;
};

/* Changes whenever the file is written or replaced. 0 for no file. */
uint64_t fw_file_version(int file);

/* As open for reading, pread and close. The last two accept -1. */
int fw_open(const char *path);
int64_t fw_read_at(int file, void *bytes, size_t size, uint64_t offset);
void fw_close(int file);

/* Takes the descriptor, which may be -1. NULL if it is neither an ELF nor a PE file. */
struct fw_binary *fw_binary_new(int file);
void fw_binary_free(struct fw_binary *binary); /* Accepts NULL. */

/* For the two above. Only Linux reads ELF files. */
bool fw_binary_open_elf(struct fw_binary *binary);
void fw_binary_close_elf(struct fw_binary *binary);

const struct fw_segment_of_file *fw_binary_segment_at(const struct fw_binary *binary,
                                                      uint64_t offset); /* Or NULL. */
/* As much of it as lies in one segment. */
struct fw_cursor fw_binary_read(const struct fw_binary *binary, uint64_t offset, void *room,
                                size_t size);

struct fw_cursor fw_binary_pe_table(struct fw_binary *binary);
struct Dwarf_CFI_s *fw_binary_cfi(struct fw_binary *binary); /* NULL if it has no unwind tables. */
/* Where the last function before `offset` starts, by those tables; 0 if there is none. */
uint64_t fw_binary_function_start(struct fw_binary *binary, uint64_t offset);
/* Where the direct call whose last byte is at `offset` goes; 0 if there is no such call. */
uint64_t fw_binary_call_target(const struct fw_binary *binary, uint64_t offset);
bool fw_binary_spins_at(const struct fw_binary *binary, uint64_t offset);

#endif
