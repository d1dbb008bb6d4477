#include "engine/trace/linux/x86/detour_code.h"

// The offsets from %rbx and %ebx are those of DetourMessage. The message is copied to a page of its own, since the
// thread that loads the hook may outlive the detour. The mask for xsave covers every register that compiled code uses.
asm(R"(
    .pushsection .rodata
fragscope_detour64:
    mov %rsp, %rbx
    mov $14, %eax                   # rt_sigprocmask(SIG_BLOCK)
    xor %edi, %edi
    lea 56(%rbx), %rsi
    lea 64(%rbx), %rdx
    mov $8, %r10d
    syscall
    sub $4096, %rsp
    and $-64, %rsp
    cld
    lea 512(%rsp), %rdi             # xsave leaves parts of its header unwritten
    xor %eax, %eax
    mov $64, %ecx
    rep stosb
    mov $0x800ff, %eax
    xor %edx, %edx
    xsave64 (%rsp)
    call *(%rbx)
    mov %rax, %r12
    mov (%rax), %r13d
    mov $9, %eax                    # mmap
    xor %edi, %edi
    mov $4096, %esi
    mov $3, %edx
    mov $0x22, %r10d
    or $-1, %r8
    xor %r9d, %r9d
    syscall
    cmp $-4096, %rax
    ja 2f
    mov %rax, %rdi
    mov %rbx, %rsi
    mov $1024, %ecx
    rep movsb
    mov %rax, %rdi
    cmpq $0, 8(%rbx)
    jne 1f
    call 3f
    jmp 2f
1:  mov %rax, %rcx                  # pthread_create
    lea 72(%rbx), %rdi
    xor %esi, %esi
    lea 3f(%rip), %rdx
    call *8(%rbx)
    test %eax, %eax
    jnz 2f
    mov 72(%rbx), %rdi
    call *16(%rbx)
2:  mov %r13d, (%r12)
    mov $0x800ff, %eax
    xor %edx, %edx
    xrstor64 (%rsp)
    mov $14, %eax                   # rt_sigprocmask(SIG_SETMASK)
    mov $2, %edi
    lea 64(%rbx), %rsi
    mov $8, %r10d
    syscall
    lea 1024(%rbx), %rsp
    .irp name, rax, rbx, rcx, rdx, rsi, rdi, r8, r9, r10, r11, r12, r13
    pop %\name
    .endr
    popfq
    ret $128                        # over the red zone

3:  push %rbx                       # loads the hook and calls it
    mov %rdi, %rbx
    lea 96(%rbx), %rdi
    mov 40(%rbx), %esi
    call *24(%rbx)
    test %rax, %rax
    jz 4f
    mov %rax, %rdi
    lea 80(%rbx), %rsi
    call *32(%rbx)
    test %rax, %rax
    jz 4f
    mov 48(%rbx), %edi
    call *%rax
4:  mov $11, %eax                   # munmap
    mov %rbx, %rdi
    mov $4096, %esi
    syscall
    pop %rbx
    ret

    .code32
fragscope_detour32:
    mov $175, %eax                  # rt_sigprocmask(SIG_BLOCK)
    xor %ebx, %ebx
    lea 56(%esp), %ecx
    lea 64(%esp), %edx
    mov $8, %esi
    int $0x80
    mov $192, %eax                  # mmap2
    mov $4096, %ecx
    mov $3, %edx
    mov $0x22, %esi
    or $-1, %edi
    xor %ebp, %ebp
    int $0x80
    mov %eax, %ebp
    mov %esp, %ebx
    sub $4096, %esp
    and $-64, %esp
    cld
    lea 512(%esp), %edi
    xor %eax, %eax
    mov $64, %ecx
    rep stosb
    mov $0xff, %eax
    xor %edx, %edx
    xsave (%esp)
    sub $16, %esp
    cmp $-4096, %ebp
    ja 5f
    mov %ebp, %edi
    mov %ebx, %esi
    mov $1024, %ecx
    rep movsb
    call *(%ebx)
    mov %eax, %esi
    mov (%eax), %edi
    cmpl $0, 8(%ebx)
    jne 1f
    mov %ebp, (%esp)
    call 3f
    jmp 2f
1:  call 6f                         # pthread_create
6:  pop %eax
    add $(3f - 6b), %eax
    lea 72(%ebx), %ecx
    mov %ecx, (%esp)
    movl $0, 4(%esp)
    mov %eax, 8(%esp)
    mov %ebp, 12(%esp)
    call *8(%ebx)
    test %eax, %eax
    jnz 2f
    mov 72(%ebx), %eax
    mov %eax, (%esp)
    call *16(%ebx)
2:  mov %edi, (%esi)
5:  mov $0xff, %eax
    xor %edx, %edx
    xrstor 16(%esp)
    mov %ebx, %esp
    mov $175, %eax                  # rt_sigprocmask(SIG_SETMASK)
    mov $2, %ebx
    lea 64(%esp), %ecx
    mov $8, %esi
    int $0x80
    add $1024, %esp
    .irp name, eax, ebx, ecx, edx, esi, edi, ebp
    pop %\name
    .endr
    popfl
    ret $128

3:  push %ebx                       # loads the hook and calls it
    mov 8(%esp), %ebx
    lea 96(%ebx), %eax
    push 40(%ebx)
    push %eax
    call *24(%ebx)
    test %eax, %eax
    jz 4f
    lea 80(%ebx), %ecx
    mov %eax, (%esp)
    mov %ecx, 4(%esp)
    call *32(%ebx)
    test %eax, %eax
    jz 4f
    mov 48(%ebx), %ecx
    mov %ecx, (%esp)
    call *%eax
4:  mov $91, %eax                   # munmap
    mov $4096, %ecx
    int $0x80
    add $8, %esp
    pop %ebx
    ret
fragscope_detour_end:
    .code64
    .popsection
)");

// NOLINTBEGIN(readability-identifier-naming,modernize-avoid-c-arrays): the labels above
extern "C" [[gnu::visibility("hidden")]] const char fragscope_detour64[];
extern "C" [[gnu::visibility("hidden")]] const char fragscope_detour32[];
extern "C" [[gnu::visibility("hidden")]] const char fragscope_detour_end[];
// NOLINTEND(readability-identifier-naming,modernize-avoid-c-arrays)

namespace fragscope {

std::span<const char> detourCode(int bits) {
    const char* const middle = &fragscope_detour32[0];
    return bits == 64 ? std::span(&fragscope_detour64[0], middle) : std::span(middle, &fragscope_detour_end[0]);
}

} // namespace fragscope
