/* The STM32F405's 128 KiB of main RAM. QEMU lacks the 64 KiB of CCM, so that stays unused.
   The stack is lowest: an overflow leaves RAM and faults, instead of running into the arena. */
MEMORY
{
  FLASH : ORIGIN = 0x08000000, LENGTH = 1024K
  STACK : ORIGIN = 0x20000000, LENGTH = 47K
  RAM   : ORIGIN = 0x20000000 + 47K, LENGTH = 81K
}

_stack_start = ORIGIN(STACK) + LENGTH(STACK);
_stack_end = ORIGIN(STACK);
