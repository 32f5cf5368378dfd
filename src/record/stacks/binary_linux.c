/* binary_linux.c: the headers and unwind tables of an ELF file. */
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/stacks/binary.h"
#include "support/base/map.h"

enum {
    HEADER_BYTES = 4096,
    MAX_SEGMENTS = 64,
};

/* The start of .eh_frame_hdr, in the one encoding that linkers write. */
struct index_header {
    uint8_t version, tables_encoding, count_encoding, entry_encoding;
    int32_t tables_distance;
    uint32_t count;
};

uint64_t fw_file_version(int file)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return 0;
    return fw_hash_mix(fw_hash_mix(status.st_ino, (uint64_t)status.st_size),
                       fw_hash_mix(status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec));
}

int fw_open(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

int64_t fw_read_at(int file, void *bytes, size_t size, uint64_t offset)
{
    return pread(file, bytes, size, (off_t)offset);
}

void fw_close(int file)
{
    close(file);
}

static void read_headers(struct fw_binary *binary, Elf *elf)
{
    GElf_Phdr header;
    for (int i = 0; i < MAX_SEGMENTS && gelf_getphdr(elf, i, &header); i++) {
        struct fw_segment_of_file segment = {header.p_vaddr, header.p_offset, header.p_filesz};
        if (header.p_type == PT_LOAD)
            FW_PUSH(binary->segments, segment);
        else if (header.p_type == PT_GNU_EH_FRAME)
            binary->index = segment;
    }
    if (binary->segments.count)
        binary->first_offset = binary->segments.items[0].offset & -(uint64_t)getpagesize();
    const void *id;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &id);
    for (ssize_t i = 0; i < length && i < FW_BUILD_ID_LENGTH / 2; i++)
        snprintf(binary->build_id + 2 * i, 3, "%02x", ((const uint8_t *)id)[i]);
}

bool fw_binary_open_elf(struct fw_binary *binary)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(binary->file, ELF_C_READ, NULL);
    GElf_Ehdr header;
    bool is_elf = gelf_getehdr(elf, &header) != NULL;
    if (is_elf) {
        binary->is_x86_64 = header.e_machine == EM_X86_64;
        read_headers(binary, elf);
    }
    elf_end(elf);
    return is_elf;
}

void fw_binary_close_elf(struct fw_binary *binary)
{
    dwarf_cfi_end(binary->cfi);
    elf_end(binary->tables);
    if (binary->image)
        munmap(binary->image, binary->image_size);
}

static char *make_image(struct fw_binary *binary, size_t size)
{
    char *image = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (image != MAP_FAILED) {
        binary->image = image;
        binary->image_size = size;
    }
    return binary->image;
}

/* Makes an image of the file with nothing in it but its headers and unwind tables. Without its
 * sections, libdw goes by the index wherever the linker put that, and not entry by entry. */
static void read_tables(struct fw_binary *binary)
{
    struct index_header header;
    uint64_t index = binary->index.offset;
    const struct fw_segment_of_file *segment =
        binary->index.size ? fw_binary_segment_at(binary, index) : NULL;
    if (!segment || fw_binary_read(binary, index, &header, sizeof header).left != sizeof header ||
        header.tables_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
        return;
    uint64_t tables = index + offsetof(struct index_header, tables_distance) +
                      (uint64_t)(int64_t)header.tables_distance;
    /* Tables that the program writes to are in a later segment. */
    const struct fw_segment_of_file *last =
        fw_binary_segment_at(binary, tables > index ? tables : index);
    uint64_t from = (tables < index ? tables : index) - segment->offset + segment->file_offset;
    uint64_t end = last ? last->file_offset + last->size : 0;
    if (from >= end || end - from > FW_MAX_UNWIND_TABLE_BYTES)
        return;
    char *image = make_image(binary, end);
    if (!image || pread(binary->file, image, HEADER_BYTES < end ? HEADER_BYTES : end, 0) <= 0 ||
        pread(binary->file, image + from, end - from, (off_t)from) != (ssize_t)(end - from))
        return;
    if (image[EI_CLASS] == ELFCLASS32)
        ((Elf32_Ehdr *)image)->e_shoff = ((Elf32_Ehdr *)image)->e_shnum = 0;
    else
        ((Elf64_Ehdr *)image)->e_shoff = ((Elf64_Ehdr *)image)->e_shnum = 0;
    binary->tables = elf_memory(image, end);
    binary->cfi = binary->tables ? dwarf_getcfi_elf(binary->tables) : NULL;

    uint64_t entries = index - segment->offset + segment->file_offset + sizeof header;
    if (header.count_encoding == DW_EH_PE_udata4 &&
        header.entry_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4) && entries <= end &&
        header.count <= (end - entries) / sizeof(int32_t[2])) {
        binary->entries = image + entries;
        binary->entry_count = header.count;
    }
}

Dwarf_CFI *fw_binary_cfi(struct fw_binary *binary)
{
    if (binary->is_pe)
        return NULL;
    if (!binary->tables_read)
        read_tables(binary);
    binary->tables_read = true;
    return binary->cfi;
}

uint64_t fw_binary_function_start(struct fw_binary *binary, uint64_t offset)
{
    uint64_t found = 0;
    for (size_t low = 0, high = fw_binary_cfi(binary) ? binary->entry_count : 0; low < high;) {
        size_t middle = (low + high) / 2;
        int32_t distance;
        memcpy(&distance, binary->entries + middle * sizeof(int32_t[2]), sizeof distance);
        uint64_t start = binary->index.offset + (uint64_t)(int64_t)distance;
        if (start <= offset) {
            found = start;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}
