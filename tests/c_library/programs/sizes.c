/* Compares the exported sizes with what the library asks for, and prints its version both ways. */
#include "common.h"

static bool is_just_above(size_t bound, size_t size) {
    return size <= bound && bound - size <= 2560;
}

int main(void) {
    static uint8_t memory[PLANT_MONITOR_BYTES];
    const sdecert_monitor_config config = monitor_config(7);
    sdecert_monitor *monitor;
    size_t size;
    OK(sdecert_monitor_size_for(&config, &size));
    REQUIRE(is_just_above(sizeof memory, size));
    OK(sdecert_monitor_init(&config, memory, sizeof memory, &monitor));
#ifdef PLANT_SMOOTHER
    OK(sdecert_window_size(plant_blob, sizeof plant_blob, &size));
    REQUIRE(is_just_above(PLANT_WINDOW_BYTES, size));
#endif
    printf("%s %d.%d.%d\n", SDECERT_VERSION, SDECERT_VERSION_MAJOR, SDECERT_VERSION_MINOR,
           SDECERT_VERSION_PATCH);
}
