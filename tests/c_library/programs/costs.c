/* Prints the memory and the stack that two monitors and a window take on a chip,
 * and the instructions of what must be quick. */
#include "battery.h"
#include "lorenz.h"
#include "motor.h"
#include "require.h"

static uint8_t memory[LORENZ_WINDOW_BYTES];

/* TIM2, which counts instructions under QEMU's `-icount shift=0`. */
static volatile uint32_t *const timer = (volatile uint32_t *)0x40000000;
enum { CONTROL = 0, COUNTER = 9, RELOAD = 11 };

/* The instructions since the last call. */
static unsigned lap(void) {
    static uint32_t last;
    const uint32_t before = last;
    last = timer[COUNTER];
    return last - before;
}

/* Saves and restores in parts of 256 bytes, and gives the instructions a byte of the dearer. */
static unsigned move(sdecert_monitor *monitor) {
    uint8_t *const saved = memory + sizeof memory / 2;
    size_t size = 0, written;
    lap();
    do {
        OK(sdecert_monitor_save_part(monitor, size, saved + size, 256, &written));
        size += written;
    } while (written > 0);
    const unsigned saving = lap();
    bool done = false;
    for (size_t offset = 0; !done; offset += 256) {
        OK(sdecert_monitor_restore_part(monitor, offset, saved + offset, 256, &done));
    }
    const unsigned restoring = lap();
    return (saving > restoring ? saving : restoring) / size + 1;
}

static unsigned longest_push, a_byte;

static size_t watch(const sdecert_monitor_config config, float level) {
    sdecert_monitor *monitor;
    size_t size;
    OK(sdecert_monitor_size_for(&config, &size));
    OK(sdecert_monitor_init(&config, memory, sizeof memory, &monitor));
    for (uint32_t second = 0; second < 8000; second++) {
        const float current = second * second % 17;
        const sdecert_reading reading = {second, {level + 0.006f * current}, {current}};
        lap();
        OK(sdecert_monitor_push_without_fitting(monitor, &reading, NULL));
        const unsigned taken = lap();
        longest_push = taken > longest_push ? taken : longest_push;
        OK(sdecert_monitor_work(monitor, NULL));
        if (second == 6000) {
            OK(sdecert_monitor_seal(monitor));
        }
    }
    sdecert_drift drift;
    OK(sdecert_monitor_drift(monitor, 0, &drift));
    a_byte = move(monitor);
    return size;
}

static size_t battery(void) {
    return watch((sdecert_monitor_config){battery_blob, sizeof battery_blob, BATTERY_LEARNERS, 1, 7}, 3.7f);
}

static size_t motor(void) {
    return watch((sdecert_monitor_config){motor_blob, sizeof motor_blob, MOTOR_LEARNERS, 1, 7}, 298.0f);
}

static size_t reconstruct(void) {
    const sdecert_window_config config = {lorenz_blob, sizeof lorenz_blob, LORENZ_SMOOTHER, false, 7};
    const float fixed_point[] = {-8.5f, -8.5f, 27.0f};
    sdecert_window *window;
    size_t size;
    OK(sdecert_window_size(config.blob, config.blob_size, &size));
    OK(sdecert_window_init(&config, memory, sizeof memory, &window));
    for (uint32_t step; sdecert_window_next_wake(window, &step) == SDECERT_STATUS_OK;) {
        OK(sdecert_window_record(window, fixed_point, 3));
    }
    for (bool done = false; !done;) {
        OK(sdecert_window_work(window, 1000, &done));
    }
    return size;
}

/* From -1 to 1. */
static float uniform(void) {
    static uint32_t noise;
    noise = noise * 1664525 + 1013904223;
    return (float)(noise >> 8) / (1 << 23) - 1.0f;
}

/* A cell under a restless load, with the model's own physics and heavy-tailed noise. */
static sdecert_reading read_cell(void) {
    static uint32_t second;
    static float current, quick, slow, open_circuit = 3.9f;
    current = uniform() < -0.33f ? 8.0f * uniform() : current;
    quick += (current - quick) / 5.0f;
    slow += (current - slow) / 50.0f;
    open_circuit += 2e-5f * current;
    const float spread = uniform() < -0.93f ? 8e-3f : 1.2e-3f;
    const float drop = 5.8e-3f * current + 5e-4f * quick + 3e-3f * slow + spread * uniform();
    return (sdecert_reading){second++, {open_circuit + drop}, {current}};
}

/* The mean instructions of a push. */
static unsigned push_readings(sdecert_monitor *monitor) {
    enum { READINGS = 10000 };
    unsigned total = 0;
    for (int i = 0; i < READINGS; i++) {
        const sdecert_reading reading = read_cell();
        sdecert_events events;
        lap();
        const sdecert_status status = sdecert_monitor_push(monitor, &reading, &events);
        total += lap();
        OK(status);
    }
    return total / READINGS + 1;
}

static void count_a_batterys_life(void) {
    const sdecert_monitor_config config = {battery_blob, sizeof battery_blob, BATTERY_LEARNERS, 1, 7};
    sdecert_monitor *monitor;
    OK(sdecert_monitor_init(&config, memory, BATTERY_MONITOR_BYTES, &monitor));
    push_readings(monitor);
    lap();
    OK(sdecert_monitor_seal(monitor));
    OK(sdecert_monitor_finish(monitor, NULL));
    const unsigned certifying = lap();
    sdecert_certificate certificate;
    OK(sdecert_monitor_certificate(monitor, 0, &certificate));
    REQUIRE(!certificate.exact && certificate.hit_rate_at_least > 0.9f);
    printf("a reading while watching %u and a certificate %u instructions\n", push_readings(monitor), certifying);
}

/* Paints the free stack, runs the job, and finds the lowest word that changed. */
static void measure(const char *name, size_t (*volatile job)(void)) {
    enum { WORDS = 4096, PAINT = 0x5a5a5a5a };
    volatile uint32_t *top = NULL;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    int depth;
    for (depth = 1; depth <= WORDS; depth++) {
        top[-depth] = PAINT;
    }
    const unsigned size = job();
    for (depth = WORDS; top[-depth] == PAINT;) {
        depth--;
    }
    printf("%s: memory %u stack %d\n", name, size, 4 * depth);
    if (longest_push > 0) {
        printf("longest push %u and a byte of state %u instructions\n", longest_push, a_byte);
    }
    longest_push = 0;
}

int main(void) {
    timer[RELOAD] = UINT32_MAX;
    timer[CONTROL] = 1;
    measure("battery", battery);
    measure("motor", motor);
    measure("lorenz", reconstruct);
    count_a_batterys_life();
}
