/* Ends a test program at the first expectation that fails. */
#include <stdio.h>
#include <stdlib.h>

#include "sdecert.h"

static inline void require(bool holds, int line) {
    if (!holds) {
        printf("failed at line %d\n", line);
        exit(EXIT_FAILURE);
    }
}
#define REQUIRE(condition) require((condition), __LINE__)
#define GIVES(status, call) REQUIRE((call) == SDECERT_STATUS_##status)
#define OK(call) GIVES(OK, call)
