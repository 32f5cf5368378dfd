/* dlsym_entry.c: the exported dlsym. glibc scopes RTLD_NEXT and RTLD_DEFAULT by the return address,
 * so whatever answers must be reached by a jump, which C cannot promise. Each entry asks
 * fw_gl_choose_dlsym where to go, restores the arguments and jumps there. */
#include "probe/gl/lookup.h"

#if defined(__x86_64__)
#define BODY                       \
    "endbr64\n"                    \
    "push %rdi\n"                  \
    ".cfi_adjust_cfa_offset 8\n"   \
    "push %rsi\n"                  \
    ".cfi_adjust_cfa_offset 8\n"   \
    "push %rsi\n" /* Alignment. */ \
    ".cfi_adjust_cfa_offset 8\n"   \
    "call fw_gl_choose_dlsym\n"    \
    "pop %rsi\n"                   \
    ".cfi_adjust_cfa_offset -8\n"  \
    "pop %rsi\n"                   \
    ".cfi_adjust_cfa_offset -8\n"  \
    "pop %rdi\n"                   \
    ".cfi_adjust_cfa_offset -8\n"  \
    "jmp *%rax\n"
#elif defined(__i386__)
#define BODY                          \
    "endbr32\n"                       \
    "sub $4, %esp\n" /* Alignment. */ \
    ".cfi_adjust_cfa_offset 4\n"      \
    "pushl 12(%esp)\n"                \
    ".cfi_adjust_cfa_offset 4\n"      \
    "pushl 12(%esp)\n"                \
    ".cfi_adjust_cfa_offset 4\n"      \
    "call fw_gl_choose_dlsym\n"       \
    "add $12, %esp\n"                 \
    ".cfi_adjust_cfa_offset -12\n"    \
    "jmp *%eax\n"
#elif defined(__aarch64__)
#define BODY                      \
    "hint 34\n" /* bti c */       \
    "stp x29, x30, [sp, #-32]!\n" \
    ".cfi_def_cfa_offset 32\n"    \
    ".cfi_offset 29, -32\n"       \
    ".cfi_offset 30, -24\n"       \
    "stp x0, x1, [sp, #16]\n"     \
    "bl fw_gl_choose_dlsym\n"     \
    "mov x16, x0\n"               \
    "ldp x0, x1, [sp, #16]\n"     \
    "ldp x29, x30, [sp], #32\n"   \
    ".cfi_restore 29\n"           \
    ".cfi_restore 30\n"           \
    ".cfi_def_cfa_offset 0\n"     \
    "br x16\n"
#else
#error "The probe is written for x86-64, i386 and aarch64. Configure with -DFRAMEWHY_PROBE=OFF."
#endif

__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".globl dlsym\n"
        ".type dlsym, %function\n"
        "dlsym:\n"
        ".cfi_startproc\n" BODY ".cfi_endproc\n"
        ".size dlsym, . - dlsym\n"
        ".popsection\n");
