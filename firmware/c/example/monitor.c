/* Learns a motor, certifies its forecasts, and stops it at the first alarm. */
#include <stdio.h>

#include "board.h"
#include "check.h"
#include "motor.h" /* from sdecert_add_model */
#include "sdecert.h"

static void take_readings(sdecert_monitor *monitor, int count) {
    while (count-- > 0) {
        const sdecert_reading reading = board_read();
        check(sdecert_monitor_push(monitor, &reading, NULL));
    }
}

/* Both lengths are fixed beforehand, as the certificate requires. */
static void commission(sdecert_monitor *monitor) {
    check(sdecert_monitor_pause_sampling(monitor));
    take_readings(monitor, 1200); /* only to learn */
    check(sdecert_monitor_resume_sampling(monitor));
    take_readings(monitor, 1200); /* the stretch that is certified */
    check(sdecert_monitor_seal(monitor)); /* A product saves the state here. */
    check(sdecert_monitor_finish(monitor, NULL));
    check(sdecert_monitor_pause_sampling(monitor));
}

static void report(const sdecert_monitor *monitor) {
    sdecert_certificate certificate;
    check(sdecert_monitor_certificate(monitor, MOTOR_SENSOR_HOUSING, &certificate));
    printf("in %lu windows: hit rate at least %.9g\n"
           "if linearised: mean capped error at most %.9g C\n",
           (unsigned long)certificate.windows, certificate.hit_rate_at_least,
           certificate.mean_error_at_most);

    sdecert_estimate winding; /* No certificate covers it. */
    check(sdecert_monitor_estimate(monitor, MOTOR_STATE_WINDING, &winding));
    printf("estimated winding: %.9g C, deviation %.9g\n", winding.mean, winding.deviation);
}

int main(void) {
    static uint8_t memory[MOTOR_MONITOR_BYTES];
    const sdecert_monitor_config config = {.blob = motor_blob, .blob_size = sizeof motor_blob,
        .learners = MOTOR_LEARNERS, .ticks_per_second = 1, .seed = board_entropy()};
    sdecert_monitor *monitor;
    check(sdecert_monitor_init(&config, memory, sizeof memory, &monitor));
    commission(monitor);
    for (uint32_t alarms = 0; alarms == 0;) {
        const sdecert_reading reading = board_read();
        check(sdecert_monitor_push(monitor, &reading, NULL));
        board_allow_full_load(sdecert_monitor_vouches(monitor, MOTOR_SENSOR_HOUSING));
        check(sdecert_monitor_active_alarms(monitor, MOTOR_SENSOR_HOUSING, &alarms));
    }
    board_stop();
    report(monitor);
    return 0;
}
