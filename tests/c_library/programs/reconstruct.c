/* Reconstructs two windows, with both certificates and then by the audit alone. */
#include "common.h"

enum { STEPS = 200, IDLE = 3 };
static uint8_t memory[32768];
static sdecert_reading readings[2 * STEPS + IDLE];

static void reconstruct(sdecert_window *window, const sdecert_reading *at) {
    uint32_t step;
    for (step = 0; step < STEPS; step++) {
        OK(sdecert_window_push_inputs(window, at[step].inputs, 1));
    }
    while (sdecert_window_next_wake(window, &step) == SDECERT_STATUS_OK) {
        OK(sdecert_window_record(window, at[step].states, 2));
    }
    for (bool done = false; !done;) {
        OK(sdecert_window_work(window, 50, &done));
    }
    sdecert_path_certificate c;
    OK(sdecert_window_certificate(window, &c));
    SAY(OPTIONAL(c.hit_rate_at_least), OPTIONAL(c.drawn_hit_rate_at_least), OPTIONAL(c.kl));
    SAY(c.wakes, c.audit, c.audit_misses);
    for (step = 0; step < STEPS; step += 7) {
        sdecert_estimate estimate;
        OK(sdecert_window_estimate(window, step, step % 2, &estimate));
        SAY(estimate.mean, estimate.deviation);
    }
}

int main(void) {
    FILE *rows = fopen("rows.bin", "rb");
    for (size_t row = 0; row < sizeof readings / sizeof *readings; row++) {
        REQUIRE(next_reading(rows, &readings[row]));
    }
    fclose(rows);
    for (int hold_out_only = 0; hold_out_only < 2; hold_out_only++) {
        const sdecert_window_config config = window_config(hold_out_only);
        sdecert_window *window;
        OK(sdecert_window_init(&config, memory, sizeof memory, &window));
        reconstruct(window, readings);
        OK(sdecert_window_next(window, IDLE));
        reconstruct(window, readings + STEPS + IDLE);
    }
}
