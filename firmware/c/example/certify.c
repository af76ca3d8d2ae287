/* Certifies the oven from oven.csv, which stands in for its sensors. */
#include <stdio.h>
#include <stdlib.h>

#include "check.h"
#include "oven.h" /* from `sdecert export` */
#include "sdecert.h"

static uint8_t memory[OVEN_MONITOR_BYTES];

int main(void) {
    const sdecert_monitor_config config = {
        .blob = oven_blob,
        .blob_size = sizeof oven_blob,
        .learners = OVEN_LEARNERS,
        .ticks_per_second = 1,
        .seed = 7, /* On a board, take it from the random number generator. */
    };
    sdecert_monitor *monitor;
    check(sdecert_monitor_init(&config, memory, sizeof memory, &monitor));

    FILE *log = fopen("oven.csv", "r");
    if (log == NULL) {
        perror("oven.csv");
        return EXIT_FAILURE;
    }
    char line[100];
    while (fgets(line, sizeof line, log) != NULL) {
        double time, temperature, heater;
        if (sscanf(line, "%lf,%lf,%lf", &time, &temperature, &heater) == 3) {
            sdecert_reading reading = {.ticks = (uint32_t)time};
            reading.states[OVEN_STATE_T] = (float)temperature;
            reading.inputs[OVEN_INPUT_HEATER] = (float)heater;
            check(sdecert_monitor_push(monitor, &reading, NULL));
        }
    }
    fclose(log);

    sdecert_certificate certificate;
    check(sdecert_monitor_seal(monitor));
    check(sdecert_monitor_finish(monitor, NULL));
    check(sdecert_monitor_certificate(monitor, OVEN_STATE_T, &certificate));
    printf("windows %lu\n", (unsigned long)certificate.windows);
    printf("hit_rate_at_least %.9g\n", certificate.hit_rate_at_least);
    printf("drawn_hit_rate_at_least %.9g\n", certificate.drawn_hit_rate_at_least);
    printf("mean_error_at_most %.9g\n", certificate.mean_error_at_most);
    printf("delta %.9g\n", certificate.delta);
    printf("kl %.9g\n", certificate.kl);
    printf("gain %.9g\n", certificate.parameters[OVEN_PARAMETER_T_GAIN]);
    printf("loss %.9g\n", certificate.parameters[OVEN_PARAMETER_T_LOSS]);
    return EXIT_SUCCESS;
}
