/* What befalls a product in the field, for a model of either kind. */
#include <math.h>

#include "common.h"

static uint8_t memory[36000], saved[32000];
static sdecert_monitor *monitor;

static struct {
    uint32_t row, noise;
    float x, y;
} plant;

static void start(uint64_t seed) {
    const sdecert_monitor_config config = monitor_config(seed);
    OK(sdecert_monitor_init(&config, memory, sizeof memory, &monitor));
}

static size_t save(void) {
    size_t size;
    OK(sdecert_monitor_save_part(monitor, 0, saved, sizeof saved, &size));
    return size;
}

static void reboot(void) {
    const size_t size = save();
    start(8);
    OK(sdecert_monitor_restore(monitor, saved, size));
    OK(sdecert_monitor_interrupt(monitor));
}

static float noise(void) {
    plant.noise = plant.noise * 1664525 + 1013904223;
    return 0.02f * ((float)(plant.noise >> 8) / (1 << 23) - 1.0f);
}

static sdecert_reading next(void) {
    const float u = plant.row / 37 % 2;
    const sdecert_reading reading = {100 * plant.row++, {plant.x, plant.y}, {u}};
    plant.y += 0.05f * (plant.x - plant.y) + noise();
    plant.x += 0.1f * (u - 0.5f * plant.x) + noise();
    return reading;
}

static void run(int rows) {
    while (rows-- > 0) {
        const sdecert_reading reading = next();
        OK(sdecert_monitor_push(monitor, &reading, NULL));
    }
}

static void misread(int rows, float y) {
    while (rows-- > 0) {
        sdecert_reading reading = next();
        reading.states[1] = y;
        OK(sdecert_monitor_push(monitor, &reading, NULL));
    }
}

static uint32_t alarms(void) {
    uint32_t active;
    OK(sdecert_monitor_active_alarms(monitor, 1, &active));
    return active;
}

static void certify(void) {
    OK(sdecert_monitor_seal(monitor));
    OK(sdecert_monitor_finish(monitor, NULL));
}

static void commission(void) {
    memset(&plant, 0, sizeof plant);
    start(7);
    run(600);
    REQUIRE(!sdecert_monitor_vouches(monitor, 1));
    certify();
    run(40);
    REQUIRE(sdecert_monitor_vouches(monitor, 1) && alarms() == 0);
}

static void a_stuck_sensor_outlasts_a_reboot_and_an_acknowledgement(void) {
    const float stuck = plant.y;
    misread(100, stuck);
    reboot();
    REQUIRE(alarms() & SDECERT_ALARM_FLAT_LINE);
    OK(sdecert_monitor_acknowledge(monitor, 1, alarms()));
    REQUIRE(alarms() == 0);
    misread(100, stuck);
    REQUIRE(alarms() & SDECERT_ALARM_FLAT_LINE);
}

static void a_lost_sensor_raises_no_data_and_ends_the_promise(void) {
    misread(12, NAN);
    REQUIRE(alarms() == SDECERT_ALARM_NO_DATA && !sdecert_monitor_vouches(monitor, 1));
    run(40);
    REQUIRE(alarms() == 0 && sdecert_monitor_vouches(monitor, 1));
    OK(sdecert_monitor_time_out(monitor));
    REQUIRE(alarms() == SDECERT_ALARM_NO_DATA && !sdecert_monitor_vouches(monitor, 1));
}

static void a_fresh_sample_leaves_an_old_glitch_out(void) {
    sdecert_certificate certificate;
    misread(1, plant.y + 5.0f);
    run(300);
    OK(sdecert_monitor_pause_sampling(monitor));
    OK(sdecert_monitor_resume_sampling(monitor));
    OK(sdecert_monitor_certificate(monitor, 1, &certificate));
    run(400);
    certify();
    OK(sdecert_monitor_certificate(monitor, 1, &certificate));
    REQUIRE(certificate.windows <= 100 && alarms() == 0);
    misread(1, plant.y + 1.0f);
    REQUIRE(alarms() & SDECERT_ALARM_JUMP);
}

int main(void) {
    void (*const cases[])(void) = {
        a_stuck_sensor_outlasts_a_reboot_and_an_acknowledgement,
        a_lost_sensor_raises_no_data_and_ends_the_promise,
        a_fresh_sample_leaves_an_old_glitch_out,
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        commission();
        cases[i]();
    }
    printf("all survived\n");
}
