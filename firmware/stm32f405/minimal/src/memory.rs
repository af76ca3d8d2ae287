//! Copying and filling memory a byte at a time, as newlib-nano does. These take the place
//! of the compiler's own routines, which are quicker and 1.3 KiB larger. Delete the file for those.
//!
//! The arguments are those of section 4.3.4 of the Run-time ABI for the Arm Architecture.

core::arch::global_asm!(
    ".pushsection .text.memory, \"ax\", %progbits",
    ".macro entries names:vararg",
    ".irp name, \\names",
    ".global \\name",
    ".type \\name, %function",
    "\\name:",
    ".endr",
    ".endm",
    // r0: to, r1: from, r2: bytes
    "entries __aeabi_memcpy, __aeabi_memcpy4, __aeabi_memcpy8",
    "1:  cbz r2, 3f",
    "    subs r2, #1",
    "    ldrb r3, [r1, r2]",
    "    strb r3, [r0, r2]",
    "    b 1b",
    // r0: to, r1: bytes, r2: value
    "entries __aeabi_memclr, __aeabi_memclr4, __aeabi_memclr8",
    "    movs r2, #0",
    "entries __aeabi_memset, __aeabi_memset4, __aeabi_memset8",
    "2:  cbz r1, 3f",
    "    subs r1, #1",
    "    strb r2, [r0, r1]",
    "    b 2b",
    "3:  bx lr",
    ".popsection",
);
