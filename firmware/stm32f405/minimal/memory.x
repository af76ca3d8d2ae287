/* The stack is lowest: an overflow leaves RAM and faults, instead of running into the statics.
   The flash's last two sectors of 128 KiB hold the saved state, and the one before them the
   state that the sentry is given. */
MEMORY
{
  FLASH : ORIGIN = 0x08000000, LENGTH = 640K
  DESK  : ORIGIN = 0x08000000 + 640K, LENGTH = 128K
  STACK : ORIGIN = 0x20000000, LENGTH = 16K
  RAM   : ORIGIN = 0x20000000 + 16K, LENGTH = 80K
  /* The rest of RAM holds that flash and the plant under QEMU. */
  SPARE : ORIGIN = 0x20000000 + 96K, LENGTH = 32K
}

_stack_start = ORIGIN(STACK) + LENGTH(STACK);
_stack_end = ORIGIN(STACK);
_desk_state = ORIGIN(DESK);
_spare = ORIGIN(SPARE);
