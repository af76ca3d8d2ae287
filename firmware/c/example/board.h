/* What the example needs of a board. */
#include <stdbool.h>
#include <stdint.h>

#include "sdecert.h"

/* 64 bits that differ from device to device, and that the motor cannot depend on. */
uint64_t board_entropy(void);

/* Waits for the next second, and reads the thermometer and the power. */
sdecert_reading board_read(void);

void board_allow_full_load(bool allowed);
void board_stop(void);
