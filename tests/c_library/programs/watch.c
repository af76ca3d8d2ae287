/* Certifies and watches a model of either kind, moving to a new monitor twice on the way, and prints
 * all that it is told. */
#include "common.h"

static uint8_t memories[2][36000], saved[32000];

static sdecert_monitor *fresh(size_t index, uint64_t seed) {
    const sdecert_monitor_config config = monitor_config(seed);
    sdecert_monitor *monitor;
    memset(memories[index], 0xff, sizeof memories[index]);
    OK(sdecert_monitor_init(&config, memories[index], sizeof memories[index], &monitor));
    return monitor;
}

static size_t save(sdecert_monitor *monitor) {
    size_t size, offset = 0, written;
    OK(sdecert_monitor_saved_size(monitor, &size));
    REQUIRE(size + 1000 <= sizeof saved);
    do {
        OK(sdecert_monitor_save_part(monitor, offset, saved + offset, 1000, &written));
        offset += written;
    } while (written > 0);
    REQUIRE(offset == size);
    return size;
}

static void say_certificate(const sdecert_monitor *monitor, size_t state) {
    sdecert_certificate c;
    OK(sdecert_monitor_certificate(monitor, state, &c));
    SAY(c.hit_rate_at_least, c.drawn_hit_rate_at_least, c.mean_error_at_most, c.delta, c.kl);
    SAY(c.number, c.first_window, c.windows, c.unforecast_windows, c.exact);
    sdecert_parameters all;
    OK(sdecert_monitor_certified_parameters(monitor, state, &all));
    say(all.values, all.count);
    REQUIRE(c.parameter_count == (all.count < 8 ? all.count : 8));
    REQUIRE(memcmp(c.parameters, all.values, sizeof c.parameters) == 0);
    sdecert_span span;
    sdecert_rounding rounding;
    OK(sdecert_monitor_span(monitor, &span));
    OK(sdecert_monitor_rounding(monitor, state, &rounding));
    SAY(span.shortest, span.longest, rounding.size, rounding.coarse_windows);
    sdecert_alarm_limits limits;
    OK(sdecert_monitor_alarm_limits(monitor, state, &limits));
    SAY(limits.jump, limits.flat_line, limits.degraded);
}

static void say_watch(const sdecert_monitor *monitor, size_t state) {
    sdecert_forecast f;
    sdecert_tally n;
    sdecert_drift drift;
    sdecert_trend t;
    float half_width;
    OK(sdecert_monitor_forecast(monitor, state, &f));
    OK(sdecert_monitor_half_width(monitor, state, &half_width));
    OK(sdecert_monitor_tally(monitor, state, &n));
    OK(sdecert_monitor_drift(monitor, state, &drift));
    OK(sdecert_monitor_trend(monitor, state, 0, &t));
    SAY(f.reading, f.covered, f.outside_envelope, half_width, OPTIONAL(f.half_width));
    SAY(OPTIONAL(f.error), OPTIONAL(f.tracked_error), OPTIONAL(f.persistence_error));
    SAY(n.windows, n.hits, n.tracked_hits, n.covered, n.no_forecast, n.outside_envelope);
    SAY(drift.distance, drift.mean_error_at_most);
    SAY(t.certified, t.tracked, t.certified_is_identified, t.tracked_is_identified);
    sdecert_ledger l;
    uint32_t alarms;
    OK(sdecert_monitor_ledger(monitor, state, &l));
    OK(sdecert_monitor_active_alarms(monitor, state, &alarms));
    SAY(l.windows, l.band_misses, l.vouched, l.vouched_misses, l.abstained_hits);
    SAY(l.last_was_vouched, sdecert_monitor_vouches(monitor, state), alarms);
}

static void say_events(const sdecert_monitor *monitor, int row, const sdecert_events *events) {
    REQUIRE(!events->not_certified);
    if (events->dropped != SDECERT_DROPPED_NONE) {
        SAY(row, events->dropped);
    }
    for (size_t state = 0; state < 2; state++) {
        const sdecert_state_events *e = &events->states[state];
        if (e->degraded || e->jump || e->flat_line) {
            SAY(row, state, e->degraded, e->jump, e->flat_line);
        }
        if (e->forecast && row % 40 < 4) {
            say_watch(monitor, state);
        }
        if (events->certified) {
            say_certificate(monitor, state);
        }
    }
}

/* Says nothing of a regression. */
static void say_filter(const sdecert_monitor *monitor, int row) {
    sdecert_update u;
    if (sdecert_monitor_update(monitor, &u) != SDECERT_STATUS_OK || (row % 99 != 0 && !u.restart)) {
        return;
    }
    SAY(row, u.waiting, u.restart, u.restarts);
    for (size_t i = 0; i < 2; i++) {
        SAY(OPTIONAL(u.innovations[i].value), u.innovations[i].deviation);
        sdecert_counted c;
        if (sdecert_monitor_counted(monitor, i, &c) == SDECERT_STATUS_OK) {
            SAY(c.model.hits, c.model.mean_error, OPTIONAL(c.model.rms_error));
            SAY(c.persistence.hits, c.persistence.mean_error, OPTIONAL(c.persistence.rms_error));
            SAY(c.expected_hit_rate_at_least);
        }
    }
    sdecert_estimate e;
    for (size_t i = 0; sdecert_monitor_estimate(monitor, i, &e) == SDECERT_STATUS_OK; i++) {
        SAY(e.mean, e.deviation);
    }
    sdecert_parameter p;
    for (size_t i = 0; sdecert_monitor_parameter(monitor, i, &p) == SDECERT_STATUS_OK; i++) {
        SAY(p.value, p.coordinate.mean, p.coordinate.deviation, p.is_identified);
    }
}

int main(void) {
    sdecert_monitor *monitor = fresh(0, 7);
    sdecert_reading reading;
    sdecert_events events;
    sdecert_progress progress;
    FILE *rows = fopen("rows.bin", "rb");
    for (int row = 0; next_reading(rows, &reading); row++) {
        OK(sdecert_monitor_push(monitor, &reading, &events));
        say_events(monitor, row, &events);
        say_filter(monitor, row);
        if (row == 50) {
            OK(sdecert_monitor_pause_sampling(monitor));
        } else if (row == 100) {
            OK(sdecert_monitor_resume_sampling(monitor));
        } else if (row == 1500) {
            OK(sdecert_monitor_seal(monitor));
            OK(sdecert_monitor_work(monitor, NULL));
            const size_t size = save(monitor);
            monitor = fresh(1, 8);
            OK(sdecert_monitor_restore(monitor, saved, size));
        } else if (row == 2001) {
            save(monitor);
            monitor = fresh(0, 9);
            bool done = false;
            for (size_t offset = 0; !done; offset += 256) {
                OK(sdecert_monitor_restore_part(monitor, offset, saved + offset, 256, &done));
            }
            OK(sdecert_monitor_interrupt(monitor));
            OK(sdecert_monitor_spend_certificates(monitor, 5));
        }
        if (row % 500 == 0) {
            OK(sdecert_monitor_progress(monitor, &progress));
            SAY(progress.phase, progress.sampled_windows, progress.slices_left);
            SAY(progress.certificates_spent);
        }
    }
    fclose(rows);
    OK(sdecert_monitor_seal(monitor));
    OK(sdecert_monitor_finish(monitor, &events));
    say_events(monitor, 0, &events);

    FILE *state = fopen("state.bin", "wb");
    fwrite(saved, 1, save(monitor), state);
    fclose(state);
}
