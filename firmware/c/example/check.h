/* Ends the program if a call to the library has failed. */
#include <stdio.h>
#include <stdlib.h>

#include "sdecert.h"

static inline void check(sdecert_status status) {
    if (status != SDECERT_STATUS_OK) {
        fprintf(stderr, "sdecert: %s\n", sdecert_status_message(status));
        exit(EXIT_FAILURE);
    }
}
