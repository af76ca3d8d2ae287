/* A simulated board, on a motor whose fan clogs in its 50th minute. */
#include "board.h"

#include <stdio.h>

#include "motor.h"

enum { FAN_CLOGS = 3000 };

static uint32_t second, noise = 1;
static float winding = 22.0f, housing = 22.0f, load = 60.0f;

/* A real board takes it from its random number generator. */
uint64_t board_entropy(void) { return 7; }

sdecert_reading board_read(void) {
    noise = noise * 1664525 + 1013904223;
    const float celsius = housing + 0.08f * ((float)(noise >> 8) / (1 << 23) - 1.0f);
    const float watts = second % 200 < 120 ? load : 0.0f;

    const float through = (winding - housing) / 0.2f;
    const float away = (housing - 22.0f) / (second < FAN_CLOGS ? 0.5f : 0.65f);
    winding += (watts - through) / 200.0f;
    housing += (through - away) / 400.0f;

    sdecert_reading reading = {.ticks = second++};
    reading.states[MOTOR_SENSOR_HOUSING] = celsius;
    reading.inputs[MOTOR_INPUT_POWER] = watts;
    return reading;
}

void board_allow_full_load(bool allowed) {
    const float watts = allowed ? 60.0f : 40.0f;
    if (watts != load) {
        printf("second %lu: %s load\n", (unsigned long)second, allowed ? "full" : "reduced");
    }
    load = watts;
}

void board_stop(void) {
    printf("second %lu: stopped\n", (unsigned long)second);
    printf("true winding: %.9g C\n", winding);
}
