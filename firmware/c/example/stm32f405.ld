/* Another Cortex-M gives its own figures by --defsym, before this script is named. */
MEMORY
{
  FLASH (rx) : ORIGIN = DEFINED(__flash) ? __flash : 0x08000000,
               LENGTH = DEFINED(__flash_size) ? __flash_size : 1024K
  RAM (rw) : ORIGIN = DEFINED(__ram) ? __ram : 0x20000000,
             LENGTH = DEFINED(__ram_size) ? __ram_size : 128K
}
ENTRY(reset)

SECTIONS
{
  .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .data : { *(.data .data.*) } > RAM AT > FLASH
  .bss : { *(.bss .bss.* COMMON) } > RAM

  data_image = LOADADDR(.data);
  data_start = ADDR(.data);
  data_size = SIZEOF(.data);
  bss_start = ADDR(.bss);
  bss_size = SIZEOF(.bss);
  /* newlib's heap, for stdio, starts here. */
  end = ALIGN(8);
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
