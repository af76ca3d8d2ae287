/* What the programs that run the plant share. */
#include <string.h>

#include "plant.h"
#include "require.h"

static inline void say(const float *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        printf("%.9g ", numbers[i]);
    }
    printf("\n");
}
#define SAY(...) say((const float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float))
#define OPTIONAL(number) (number).present, (number).value

/* Reads the next of the rows that the test wrote: ticks, x, y and u. */
static inline bool next_reading(FILE *rows, sdecert_reading *reading) {
    float row[4];
    if (fread(row, sizeof row, 1, rows) != 1) {
        return false;
    }
    *reading = (sdecert_reading){(uint32_t)row[0], {row[1], row[2]}, {row[3]}};
    return true;
}

static inline sdecert_monitor_config monitor_config(uint64_t seed) {
    return (sdecert_monitor_config){plant_blob, sizeof plant_blob, PLANT_LEARNERS, 1000, seed};
}

#ifdef PLANT_SMOOTHER
static inline sdecert_window_config window_config(bool hold_out_only) {
    return (sdecert_window_config){plant_blob, sizeof plant_blob, PLANT_SMOOTHER, hold_out_only, 7};
}
#endif
