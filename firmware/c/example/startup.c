/* Starts a program on a Cortex-M whose stdio goes through semihosting. Your firmware has its own. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern char data_image[], data_start[], data_size[], bss_start[], bss_size[], stack_top[];
void initialise_monitor_handles(void);
int main(void);

void reset(void) {
#ifdef __ARM_FP
    /* The library uses the FPU, which is off after a reset. */
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20;
    __asm__ volatile("dsb\n isb");
#endif
    memcpy(data_start, data_image, (size_t)data_size);
    memset(bss_start, 0, (size_t)bss_size);
    initialise_monitor_handles();
    exit(main());
}

static void fault(void) { _exit(70); }

/* `exit` refers to it, and -nostartfiles leaves it out. */
void _fini(void) {}

__attribute__((section(".vectors"), used)) static const uintptr_t vectors[] = {
    (uintptr_t)stack_top, (uintptr_t)reset, (uintptr_t)fault, (uintptr_t)fault};
