/* Never compiles: its error tells CMake which Rust target suits the compiler and its flags. */
#if defined(__ARM_BIG_ENDIAN)
#error "sdecert=unknown"

#elif defined(__linux__) && defined(__x86_64__) && defined(__LP64__)
#error "sdecert=x86_64-unknown-linux-gnu"
#elif defined(__linux__) && defined(__aarch64__) && defined(__LP64__)
#error "sdecert=aarch64-unknown-linux-gnu"

/* Armv8-M runs the code of Armv6-M, and its mainline that of Armv7-M. */
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#if __ARM_ARCH_ISA_THUMB < 2
#error "sdecert=thumbv6m-none-eabi"
#elif defined(__ARM_FP) && defined(__ARM_FEATURE_DSP)
#error "sdecert=thumbv7em-none-eabihf"
#elif defined(__ARM_FP) && __ARM_ARCH >= 8
#error "sdecert=thumbv8m.main-none-eabihf"
#elif defined(__ARM_PCS_VFP)
#error "sdecert=unknown"
#elif defined(__ARM_FEATURE_DSP)
#error "sdecert=thumbv7em-none-eabi"
#else
#error "sdecert=thumbv7m-none-eabi"
#endif

#elif defined(__riscv) && __riscv_xlen == 32 && !defined(__riscv_32e) && !defined(__linux__)
#if defined(__riscv_float_abi_single) && defined(__riscv_mul) && defined(__riscv_atomic) && defined(__riscv_compressed)
#error "sdecert=riscv32imafc-unknown-none-elf"
#elif !defined(__riscv_float_abi_soft)
#error "sdecert=unknown"
#elif defined(__riscv_mul) && defined(__riscv_atomic) && defined(__riscv_compressed)
#error "sdecert=riscv32imac-unknown-none-elf"
#elif defined(__riscv_mul) && defined(__riscv_compressed)
#error "sdecert=riscv32imc-unknown-none-elf"
#else
#error "sdecert=riscv32i-unknown-none-elf"
#endif

#else
#error "sdecert=unknown"
#endif

#if defined(__ARM_FP) && defined(__ARM_PCS) && !defined(__ARM_PCS_VFP)
#error "sdecert:softfp"
#endif
