#include "record/stacks/binary.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "record/pe/headers.h"
#include "record/stacks/spin_loop.h"

enum {
    SPIN_REACH = 48
};

static void read_pe_headers(struct fw_binary *binary)
{
    unsigned char bytes[FW_PE_HEADER_BYTES];
    int64_t size = fw_read_at(binary->file, bytes, sizeof bytes, 0);
    struct fw_pe pe;
    if (size <= 0 || !fw_pe_open((struct fw_cursor){bytes, (size_t)size}, &pe))
        return;
    binary->is_pe = true;
    binary->is_x86_64 = pe.is_x86_64;
    binary->pe_bytes = pe.image_bytes;
    uint64_t table = fw_pe_directory(&pe, FW_PE_UNWIND_TABLE);
    binary->index = (struct fw_segment_of_file){.offset = (uint32_t)table, .size = table >> 32};
    struct fw_pe_section section;
    for (size_t i = 0; fw_pe_section(&pe, i, &section); i++)
        FW_PUSH(binary->segments, (struct fw_segment_of_file){.file_offset = section.file_offset,
                                                              .offset = section.address,
                                                              .size = section.file_size});
}

struct fw_binary *fw_binary_new(int file)
{
    if (file < 0)
        return NULL;
    struct fw_binary *binary = fw_alloc(1, sizeof *binary);
    *binary = (struct fw_binary){file, fw_file_version(file)};
    if (!fw_binary_open_elf(binary))
        read_pe_headers(binary);
    if (!binary->segments.count) {
        fw_binary_free(binary);
        return NULL;
    }
    if (!binary->build_id[0])
        snprintf(binary->build_id, sizeof binary->build_id, "file-%" PRIx64, binary->version);
    return binary;
}

void fw_binary_free(struct fw_binary *binary)
{
    if (!binary)
        return;
    if (binary->is_pe)
        free(binary->image);
    else
        fw_binary_close_elf(binary);
    FW_RELEASE(binary->segments);
    fw_close(binary->file);
    free(binary);
}

const struct fw_segment_of_file *fw_binary_segment_at(const struct fw_binary *binary,
                                                      uint64_t offset)
{
    FW_EACH (segment, binary->segments) {
        if (offset - segment->offset < segment->size)
            return segment;
    }
    return NULL;
}

struct fw_cursor fw_binary_read(const struct fw_binary *binary, uint64_t offset, void *room,
                                size_t size)
{
    const struct fw_segment_of_file *segment = fw_binary_segment_at(binary, offset);
    if (!segment)
        return (struct fw_cursor){0};
    uint64_t into = offset - segment->offset, left = segment->size - into;
    int64_t got =
        fw_read_at(binary->file, room, size < left ? size : left, segment->file_offset + into);
    return (struct fw_cursor){room, got > 0 ? (size_t)got : 0};
}

static bool read_at(const struct fw_binary *binary, uint64_t offset, void *bytes, size_t size)
{
    return fw_binary_read(binary, offset, bytes, size).left == size;
}

struct fw_cursor fw_binary_pe_table(struct fw_binary *binary)
{
    size_t size = binary->index.size;
    if (!binary->tables_read && binary->is_pe && size && size <= FW_MAX_UNWIND_TABLE_BYTES &&
        (binary->image = calloc(1, size))) {
        binary->image_size = size;
        fw_binary_read(binary, binary->index.offset, binary->image, size);
    }
    binary->tables_read = true;
    return (struct fw_cursor){(const unsigned char *)binary->image, binary->image_size};
}

uint64_t fw_binary_call_target(const struct fw_binary *binary, uint64_t offset)
{
    const uint8_t call_opcode = 0xe8;
    int32_t distance;
    uint8_t call[1 + sizeof distance];
    if (!binary->is_x86_64 || !read_at(binary, offset - sizeof distance, call, sizeof call) ||
        call[0] != call_opcode)
        return 0;
    memcpy(&distance, call + 1, sizeof distance);
    uint64_t target = offset + 1 + (uint64_t)(int64_t)distance;
    /* An import's stub has a name, but is no function of the program's. */
    static const uint8_t import_jump[] = {0xff, 0x25};
    return binary->is_pe && read_at(binary, target, call, sizeof import_jump) &&
                   memcmp(call, import_jump, sizeof import_jump) == 0
               ? 0
               : target;
}

bool fw_binary_spins_at(const struct fw_binary *binary, uint64_t offset)
{
    uint8_t code[2 * SPIN_REACH];
    return binary->is_x86_64 && read_at(binary, offset - SPIN_REACH, code, sizeof code) &&
           fw_in_spin_loop(code, sizeof code, SPIN_REACH);
}
