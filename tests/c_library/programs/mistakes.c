/* Makes the mistakes that a caller can make, and expects a status for each. */
#include "common.h"

static uint8_t memory[40000], saved[32000];

static bool untouched(size_t from, size_t to) {
    while (from < to && memory[from] == 0xa5) {
        from++;
    }
    return from == to;
}

/* The size that the query gives is enough at every alignment, and nothing outside it is written. */
static void memory_of_the_queried_size(void) {
    const sdecert_monitor_config monitor = monitor_config(7);
    sdecert_monitor *m;
    size_t size;
    for (size_t start = 0; start < 8; start++) {
        memset(memory, 0xa5, sizeof memory);
        OK(sdecert_monitor_size_for(&monitor, &size));
        GIVES(MEMORY, sdecert_monitor_init(&monitor, memory + start, size - 1, &m));
        REQUIRE(untouched(0, sizeof memory));
        OK(sdecert_monitor_init(&monitor, memory + start, size, &m));
        REQUIRE(untouched(0, start) && untouched(start + size, sizeof memory));
#ifdef PLANT_SMOOTHER
        const sdecert_window_config window = window_config(false);
        sdecert_window *w;
        memset(memory, 0xa5, sizeof memory);
        OK(sdecert_window_size(plant_blob, sizeof plant_blob, &size));
        GIVES(MEMORY, sdecert_window_init(&window, memory + start, size - 1, &w));
        OK(sdecert_window_init(&window, memory + start, size, &w));
        REQUIRE(untouched(0, start) && untouched(start + size, sizeof memory));
#endif
    }
}

static void the_other_kind(void) {
    const sdecert_monitor_config config = monitor_config(7);
    sdecert_monitor *monitor;
    sdecert_estimate estimate;
    size_t size;
    OK(sdecert_monitor_init(&config, memory, sizeof memory, &monitor));
#ifdef PLANT_SMOOTHER
    size_t same;
    OK(sdecert_monitor_size(plant_blob, sizeof plant_blob, &size));
    OK(sdecert_monitor_size_for(&config, &same));
    REQUIRE(size == same);
#else
    GIVES(MODEL, sdecert_monitor_size(plant_blob, sizeof plant_blob, &size));
    sdecert_monitor_config other = config;
    other.learners[1] = &sdecert_filter_2;
    GIVES(SIZE_NOT_LINKED, sdecert_monitor_size_for(&other, &size));
    OK(sdecert_monitor_estimate(monitor, 0, &estimate));
    GIVES(NO_RESULT, sdecert_monitor_estimate(monitor, 3, &estimate));
    bool done;
    OK(sdecert_monitor_save_part(monitor, 0, saved, 64, &size));
    OK(sdecert_monitor_restore_part(monitor, 0, saved, 64, &done));
#endif
    GIVES(NO_RESULT, sdecert_monitor_estimate(monitor, 0, &estimate));
}

static void bad_blobs(void) {
    uint8_t blob[sizeof plant_blob];
    size_t size;
    memcpy(blob, plant_blob, sizeof blob);
    GIVES(ARGUMENT, sdecert_monitor_size(NULL, sizeof blob, &size));
    GIVES(ARGUMENT, sdecert_monitor_size(blob, SIZE_MAX, &size));
    GIVES(ARGUMENT, sdecert_monitor_size(blob, sizeof blob, NULL));
    GIVES(DAMAGED, sdecert_monitor_size(blob, 0, &size));
    GIVES(DAMAGED, sdecert_monitor_size(blob, sizeof blob - 1, &size));
    blob[40] ^= 1;
    GIVES(DAMAGED, sdecert_window_size(blob, sizeof blob, &size));
    blob[4] = 255;
    GIVES(VERSION, sdecert_window_size(blob, sizeof blob, &size));
}

static void bad_monitor_calls(void) {
    sdecert_monitor_config config = monitor_config(7);
    sdecert_monitor *monitor = NULL;
    GIVES(ARGUMENT, sdecert_monitor_init(NULL, memory, sizeof memory, &monitor));
    GIVES(ARGUMENT, sdecert_monitor_init(&config, NULL, sizeof memory, &monitor));
    config.ticks_per_second = 0;
    GIVES(CLOCK, sdecert_monitor_init(&config, memory, sizeof memory, &monitor));
    config.learners[1] = NULL;
    GIVES(SIZE_NOT_LINKED, sdecert_monitor_init(&config, memory, sizeof memory, &monitor));

    sdecert_reading reading = {0};
    sdecert_certificate certificate;
    size_t size;
    bool done;
    GIVES(ARGUMENT, sdecert_monitor_push(monitor, &reading, NULL));
    GIVES(ARGUMENT, sdecert_monitor_seal(monitor));
    config = monitor_config(7);
    OK(sdecert_monitor_init(&config, memory, sizeof memory, &monitor));
    GIVES(ARGUMENT, sdecert_monitor_push(monitor, NULL, NULL));
    GIVES(TOO_FEW_WINDOWS, sdecert_monitor_seal(monitor));
    GIVES(NO_RESULT, sdecert_monitor_certificate(monitor, 0, &certificate));
    for (; reading.ticks < 25000; reading.ticks += 100) {
        OK(sdecert_monitor_push(monitor, &reading, NULL));
    }

    GIVES(ARGUMENT, sdecert_monitor_save_part(monitor, 0, NULL, 4, &size));
    OK(sdecert_monitor_save_part(monitor, SIZE_MAX, saved, sizeof saved, &size));
    REQUIRE(size == 0);
    OK(sdecert_monitor_save_part(monitor, 0, saved, sizeof saved, &size));
    GIVES(DAMAGED, sdecert_monitor_restore(monitor, saved, size - 4));
    OK(sdecert_monitor_restore_part(monitor, 0, saved, 64, &done));
    GIVES(ORDER, sdecert_monitor_restore_part(monitor, 128, saved + 128, 64, &done));
    GIVES(ORDER, sdecert_monitor_saved_size(monitor, &size));
    OK(sdecert_monitor_restore(monitor, saved, sizeof saved));
    saved[12] ^= 1; /* the model's fingerprint */
    GIVES(DAMAGED, sdecert_monitor_restore(monitor, saved, size));

    OK(sdecert_monitor_seal(monitor));
    GIVES(ORDER, sdecert_monitor_seal(monitor));
    OK(sdecert_monitor_finish(monitor, NULL));
    OK(sdecert_monitor_certificate(monitor, 1, &certificate));
    GIVES(NO_RESULT, sdecert_monitor_certificate(monitor, SIZE_MAX, &certificate));
    uint32_t alarms;
    GIVES(NO_RESULT, sdecert_monitor_active_alarms(monitor, 2, &alarms));
    GIVES(NO_RESULT, sdecert_monitor_acknowledge(monitor, 2, SDECERT_ALARM_JUMP));
    REQUIRE(!sdecert_monitor_vouches(monitor, 2) && !sdecert_monitor_vouches(NULL, 0));
    OK(sdecert_monitor_spend_certificates(monitor, UINT32_MAX));
    for (; reading.ticks < 50000; reading.ticks += 100) {
        OK(sdecert_monitor_push(monitor, &reading, NULL));
    }
    GIVES(CONFIDENCE_SPENT, sdecert_monitor_seal(monitor));
}

#ifdef PLANT_SMOOTHER
static void bad_window_calls(void) {
    sdecert_window_config config = window_config(false);
    sdecert_window *window;
    config.smoother = &sdecert_smoother_1;
    GIVES(SIZE_NOT_LINKED, sdecert_window_init(&config, memory, sizeof memory, &window));
    config.smoother = NULL;
    GIVES(SIZE_NOT_LINKED, sdecert_window_init(&config, memory, sizeof memory, &window));
    config = window_config(false);
    OK(sdecert_window_init(&config, memory, sizeof memory, &window));

    const float values[5] = {0};
    sdecert_path_certificate certificate;
    sdecert_estimate estimate;
    bool done;
    GIVES(ARGUMENT, sdecert_window_record(NULL, values, 2));
    GIVES(ARGUMENT, sdecert_window_record(window, NULL, 2));
    GIVES(ARGUMENT, sdecert_window_record(window, values, 1));
    GIVES(ARGUMENT, sdecert_window_record(window, values, 5));
    GIVES(ARGUMENT, sdecert_window_push_inputs(window, values, 2));
    GIVES(ORDER, sdecert_window_work(window, 1, &done));
    GIVES(NO_RESULT, sdecert_window_certificate(window, &certificate));
    GIVES(NO_RESULT, sdecert_window_estimate(window, 0, 0, &estimate));
}
#endif

/* The control register's bits for rounding up, down and towards zero, and for flushing to zero. */
#if defined(__x86_64__)
static const uint32_t other_modes[] = {0x4000, 0x2000, 0x6000, 0x8000, 0x40};
#define TOGGLE(bits) __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() ^ (bits))
#else
static const uint32_t other_modes[] = {1u << 22, 2u << 22, 3u << 22, 1u << 24};
#ifdef __aarch64__
#define TOGGLE(bits) __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() ^ (bits))
#else
#define TOGGLE(bits) __builtin_arm_set_fpscr(__builtin_arm_get_fpscr() ^ (bits))
#endif
#endif

static void other_float_modes(void) {
    const sdecert_monitor_config monitor = monitor_config(7);
    const sdecert_window_config window = {0};
    sdecert_monitor *m;
    sdecert_window *w;
    for (size_t i = 0; i < sizeof other_modes / sizeof other_modes[0]; i++) {
        OK(sdecert_monitor_init(&monitor, memory, sizeof memory, &m));
        TOGGLE(other_modes[i]);
        GIVES(FLOAT_MODE, sdecert_monitor_seal(m));
        GIVES(FLOAT_MODE, sdecert_monitor_init(&monitor, memory, sizeof memory, &m));
        GIVES(FLOAT_MODE, sdecert_window_init(&window, memory, sizeof memory, &w));
        TOGGLE(other_modes[i]);
    }
}

static void every_status_has_a_message(void) {
    for (int32_t status = -1; status <= SDECERT_STATUS_FLOAT_MODE + 1; status++) {
        const bool known = status >= 0 && status <= SDECERT_STATUS_FLOAT_MODE;
        REQUIRE(known == (strcmp(sdecert_status_message(status), "unknown status") != 0));
    }
}

int main(void) {
    memory_of_the_queried_size();
    bad_blobs();
    bad_monitor_calls();
    the_other_kind();
#ifdef PLANT_SMOOTHER
    bad_window_calls();
#endif
    other_float_modes();
    every_status_has_a_message();
    printf("all refused\n");
}
