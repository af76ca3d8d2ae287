/*
 * sdecert: certify, watch and reconstruct a sensor's readings. See docs/reference/c-library.md.
 *
 * The library allocates nothing and has no global state. Calls on one monitor or window must not
 * overlap. A pointer may not be null unless that is said. Results are written only on
 * SDECERT_STATUS_OK. States, inputs and parameters go by the indices that `sdecert export` names.
 * During every call floats must round to nearest, and not flush to zero, as after a reset.
 */

#ifndef SDECERT_H
#define SDECERT_H

/* Written by cbindgen. To renew it, run `UPDATE_HEADER=1 cargo test` in firmware/c. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The release that this header belongs to. */
#define SDECERT_VERSION "0.1.1"
#define SDECERT_VERSION_MAJOR 0
#define SDECERT_VERSION_MINOR 1
#define SDECERT_VERSION_PATCH 1

/**
 * The most states that a regression may have, and the most sensors of a filter model.
 */
#define SDECERT_MAX_STATES 4

/**
 * The most inputs that a model may have.
 */
#define SDECERT_MAX_INPUTS 8

/**
 * The most parameters in the drift of one state.
 */
#define SDECERT_MAX_PARAMETERS 8

/**
 * The most parameters of a filter model, besides its noise levels.
 */
#define SDECERT_MAX_FILTER_PARAMETERS 12

/**
 * The bits of a set of alarms. Later releases may add more. The first three are those of
 * sdecert_state_events, and last until 50 windows pass without a new sign.
 */
#define SDECERT_ALARM_DEGRADED 1

#define SDECERT_ALARM_JUMP 2

#define SDECERT_ALARM_FLAT_LINE 4

/**
 * The state is not being watched, for want of usable readings. It lasts until a window is complete.
 */
#define SDECERT_ALARM_NO_DATA 8

/**
 * An exported header adds these up, with its model's floats, to NAME_MONITOR_BYTES and
 * NAME_WINDOW_BYTES. Each is enough on every target, and may change with a release.
 */
#define SDECERT_REGRESSION_BYTES 1664

#define SDECERT_WINDOW_BYTES 1280

#define SDECERT_FILTER_1_BYTES 6144

#define SDECERT_FILTER_2_BYTES 7168

#define SDECERT_FILTER_3_BYTES 8192

#define SDECERT_FILTER_4_BYTES 9216

#define SDECERT_FILTER_5_BYTES 10496

#define SDECERT_FILTER_6_BYTES 11776

#define SDECERT_LEARNER_1_BYTES 704

#define SDECERT_LEARNER_2_BYTES 896

#define SDECERT_LEARNER_3_BYTES 1088

#define SDECERT_LEARNER_4_BYTES 1408

#define SDECERT_LEARNER_5_BYTES 1792

#define SDECERT_LEARNER_6_BYTES 2304

#define SDECERT_LEARNER_7_BYTES 2944

#define SDECERT_LEARNER_8_BYTES 3584

#define SDECERT_LEARNER_12_BYTES 7168

/**
 * How a call ended. Later releases may add codes.
 */
enum sdecert_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    SDECERT_STATUS_OK = 0,
    /**
     * There is no such result: not yet, or not for that index.
     */
    SDECERT_STATUS_NO_RESULT = 1,
    /**
     * A pointer is null, or a count is wrong.
     */
    SDECERT_STATUS_ARGUMENT = 2,
    /**
     * The memory is smaller than the size query said.
     */
    SDECERT_STATUS_MEMORY = 3,
    /**
     * The bytes are not a blob or a saved state, or were cut short or changed.
     */
    SDECERT_STATUS_DAMAGED = 4,
    /**
     * The bytes are of a format that this release does not read.
     */
    SDECERT_STATUS_VERSION = 5,
    /**
     * The model has no table for this job, or a setting that the job cannot use.
     */
    SDECERT_STATUS_MODEL = 6,
    /**
     * The configuration does not name the learner, the filter or the smoother of the model's size.
     */
    SDECERT_STATUS_SIZE_NOT_LINKED = 7,
    /**
     * The model's period must be 1 to 2^30 ticks of the clock.
     */
    SDECERT_STATUS_CLOCK = 8,
    /**
     * Too few windows have been sampled to seal. Nothing was spent.
     */
    SDECERT_STATUS_TOO_FEW_WINDOWS = 9,
    /**
     * The call does not suit the present stage of the work. Nothing was changed.
     */
    SDECERT_STATUS_ORDER = 10,
    /**
     * No share of the confidence is left for another certificate.
     */
    SDECERT_STATUS_CONFIDENCE_SPENT = 11,
    /**
     * The state was saved by a model with other equations or settings: see
     * sdecert_monitor_discarded.
     */
    SDECERT_STATUS_OTHER_MODEL = 12,
    /**
     * The fit left the range of a float, or met an undefined drift.
     */
    SDECERT_STATUS_DIVERGED = 13,
    /**
     * A defect in the library. Do not use the monitor or the window again.
     */
    SDECERT_STATUS_INTERNAL = 14,
    /**
     * The flash reported a failure, or does not hold what was written.
     */
    SDECERT_STATUS_FLASH = 15,
    /**
     * A slot is not a whole number of erase blocks, or is too small. Nothing was erased.
     */
    SDECERT_STATUS_SLOT = 16,
    /**
     * The processor does not round floats to nearest, or flushes tiny ones to zero.
     */
    SDECERT_STATUS_FLOAT_MODE = 17,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum sdecert_status sdecert_status;
#else
typedef int32_t sdecert_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/**
 * Why a filter's states went back to their initial deviations. The parameters are always kept.
 */
enum sdecert_restart
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /**
     * They did not.
     */
    SDECERT_RESTART_NONE = 0,
    /**
     * The clock stepped back. The mean starts afresh too, as in every case but a gap.
     */
    SDECERT_RESTART_CLOCK_RESET = 1,
    /**
     * The time since the last reading was unknown, or too long to integrate.
     */
    SDECERT_RESTART_GAP = 2,
    /**
     * An ordinary step was longer than 128 of the drift's fastest time constants.
     */
    SDECERT_RESTART_STIFF = 3,
    /**
     * An equation was undefined, or a mean or a deviation passed 10^15.
     */
    SDECERT_RESTART_DIVERGED = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum sdecert_restart sdecert_restart;
#else
typedef uint8_t sdecert_restart;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/**
 * Why the open window was given up. No certificate covers it.
 */
enum sdecert_dropped
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /**
     * It was not.
     */
    SDECERT_DROPPED_NONE = 0,
    SDECERT_DROPPED_MISSING_VALUE = 1,
    /**
     * A step took 1.5 periods or more, or the lags had yet to recover: see
     * sdecert_monitor_was_recovering.
     */
    SDECERT_DROPPED_GAP = 2,
    SDECERT_DROPPED_REPEATED_TIME = 3,
    /**
     * The clock stepped back, or the stream was interrupted.
     */
    SDECERT_DROPPED_CLOCK_RESET = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum sdecert_dropped sdecert_dropped;
#else
typedef uint8_t sdecert_dropped;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/**
 * Where a monitor is in its life.
 */
enum sdecert_phase
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /**
     * Sampling for the first certificate.
     */
    SDECERT_PHASE_COMMISSIONING = 0,
    /**
     * Fitting a sealed sample, and watching by the previous certificate if there is one.
     */
    SDECERT_PHASE_CERTIFYING = 1,
    /**
     * Watching, and sampling for the next certificate.
     */
    SDECERT_PHASE_WATCHING = 2,
    /**
     * Waiting for the rest of a saved state. Readings are ignored.
     */
    SDECERT_PHASE_RESTORING = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum sdecert_phase sdecert_phase;
#else
typedef uint8_t sdecert_phase;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/**
 * A change to a model after which its certificates no longer hold.
 */
enum sdecert_change
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    SDECERT_CHANGE_NONE = 0,
    /**
     * The equations, the period, the horizon or the sample's size. Saved state of version 1 tells
     * no change from another.
     */
    SDECERT_CHANGE_MODEL = 1,
    SDECERT_CHANGE_TOLERANCE = 2,
    /**
     * A higher confidence.
     */
    SDECERT_CHANGE_CONFIDENCE = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum sdecert_change sdecert_change;
#else
typedef uint8_t sdecert_change;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/**
 * What sdecert_store_load found.
 */
enum sdecert_found
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /**
     * No save has ever been completed. The monitor is as it was.
     */
    SDECERT_FOUND_NOTHING = 0,
    /**
     * The state is restored, and both slots hold it.
     */
    SDECERT_FOUND_STATE = 1,
    /**
     * The state is restored, but the other slot could not be mended: the flash is wearing out.
     */
    SDECERT_FOUND_LAST_COPY = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum sdecert_found sdecert_found;
#else
typedef uint8_t sdecert_found;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/**
 * The code that learns a given number of parameters, or that filters a given number of states.
 */
typedef struct sdecert_learner sdecert_learner;

/**
 * Learns a model's parameters from a stream of readings, certifies its forecasts, and keeps watch.
 * For a filter model, whatever is said of a state means a sensor, except in
 * sdecert_monitor_estimate.
 */
typedef struct sdecert_monitor sdecert_monitor;

/**
 * The code that fits the path of a model with a given number of states.
 */
typedef struct sdecert_smoother sdecert_smoother;

/**
 * Reconstructs and certifies consecutive windows of a signal, from readings at random instants.
 */
typedef struct sdecert_window sdecert_window;

/**
 * A Gaussian belief about one number, such as a state at one instant.
 */
typedef struct sdecert_estimate {
    /**
     * Of a window, this is the certified path.
     */
    float mean;
    /**
     * The posterior's standard deviation. No guarantee goes with it.
     */
    float deviation;
} sdecert_estimate;

/**
 * What a filter has learned so far of one parameter or noise level.
 */
typedef struct sdecert_parameter {
    /**
     * In use now.
     */
    float value;
    /**
     * The posterior's mean and deviation on the scale where the prior is N(0, 1). They assume that
     * the model is right, and know of no rival solution.
     */
    struct sdecert_estimate coordinate;
    /**
     * The readings have at least halved the prior's deviation. A heuristic.
     */
    bool is_identified;
} sdecert_parameter;

/**
 * A number that may be absent.
 */
typedef struct sdecert_optional {
    bool present;
    /**
     * 0 unless it is present.
     */
    float value;
} sdecert_optional;

/**
 * A reading less what the filter expected, just before it took that reading in.
 */
typedef struct sdecert_innovation {
    /**
     * Absent unless the sensor was read.
     */
    struct sdecert_optional value;
    /**
     * The standard deviation that the model gives it.
     */
    float deviation;
} sdecert_innovation;

/**
 * What the last reading did to a filter.
 */
typedef struct sdecert_update {
    /**
     * It was passed over, since an input has never had a value.
     */
    bool waiting;
    sdecert_restart restart;
    /**
     * How many there have been in all.
     */
    uint32_t restarts;
    /**
     * Of each sensor.
     */
    struct sdecert_innovation innovations[SDECERT_MAX_STATES];
} sdecert_update;

/**
 * Counts over the windows of a certificate. Errors are in the sensor's unit.
 */
typedef struct sdecert_score {
    /**
     * So many were within the tolerance.
     */
    uint64_t hits;
    /**
     * Rounded up, with each error counted as at most twice the tolerance.
     */
    float mean_error;
    /**
     * Uncapped. Absent if any forecast was no number.
     */
    struct sdecert_optional rms_error;
} sdecert_score;

/**
 * How the forecasts that a filter really made did on the windows of a sensor's certificate.
 */
typedef struct sdecert_counted {
    struct sdecert_score model;
    /**
     * Of repeating each window's first reading.
     */
    struct sdecert_score persistence;
    /**
     * The mean, over those windows, of each forecast's chance of a hit given all that came before
     * it is at least this. It shares the device's confidence, and says nothing of later windows.
     */
    float expected_hit_rate_at_least;
} sdecert_counted;

typedef struct sdecert_monitor_config {
    /**
     * From `sdecert export`. It is not copied, so keep it unchanged while the monitor is in use.
     */
    const uint8_t *blob;
    size_t blob_size;
    /**
     * The learners that the model needs, and its filter if it has one, in any order; the rest are
     * null. Only those named end up in flash. The exported header lists them as NAME_LEARNERS.
     */
    const struct sdecert_learner *learners[SDECERT_MAX_STATES];
    /**
     * The rate of the counter that stamps the readings.
     */
    uint32_t ticks_per_second;
    /**
     * From a real source of entropy: the certificates rest on it.
     */
    uint64_t seed;
} sdecert_monitor_config;

/**
 * How a state's promises and band have turned out. With a = 1 - coverage, whatever the readings,
 *
 *     band_misses <= a windows + 6
 *     vouched_misses <= a vouched + a abstained_hits / 10 + 6
 *
 * Both hold too for the difference between two ledgers of one account. A new coverage opens a new
 * account, and so does saved state of version 1.
 */
typedef struct sdecert_ledger {
    /**
     * The watched windows, and those of them that ended outside the band.
     */
    uint64_t windows;
    uint64_t band_misses;
    /**
     * Those vouched for, and those of them whose tracked forecast missed the tolerance.
     */
    uint64_t vouched;
    uint64_t vouched_misses;
    /**
     * Those not vouched for, whose tracked forecast was within the tolerance.
     */
    uint64_t abstained_hits;
    /**
     * Of the window of sdecert_monitor_forecast.
     */
    bool last_was_vouched;
} sdecert_ledger;

/**
 * The limits that one state's alarms go by until its next certificate. A fault that stays within
 * them raises no alarm, so look at them after commissioning.
 */
typedef struct sdecert_alarm_limits {
    /**
     * A step whose error exceeds this, in the state's unit, is a jump. For a filter model that
     * error is how far the reading lay outside the filter's gate.
     */
    float jump;
    /**
     * More identical readings in a row than this are a flat line.
     */
    uint32_t flat_line;
    /**
     * Evidence for `degraded` gathers only in blocks that miss more than this share of their windows.
     */
    float degraded;
} sdecert_alarm_limits;

/**
 * What the sensors said at one instant. Mark a missing value by NAN.
 */
typedef struct sdecert_reading {
    /**
     * The counter may wrap.
     */
    uint32_t ticks;
    /**
     * For a filter model, by NAME_SENSOR_..., not by NAME_STATE_...
     */
    float states[SDECERT_MAX_STATES];
    float inputs[SDECERT_MAX_INPUTS];
} sdecert_reading;

/**
 * What happened to one state. An alarm is raised once for an episode. Only
 * sdecert_monitor_active_alarms tells of SDECERT_ALARM_NO_DATA.
 */
typedef struct sdecert_state_events {
    /**
     * A watched window ended: see sdecert_monitor_forecast.
     */
    bool forecast;
    /**
     * The model misses far more often than its certificate allows.
     */
    bool degraded;
    /**
     * One step's error exceeded its limit: see sdecert_monitor_alarm_limits. A heuristic.
     */
    bool jump;
    /**
     * The reading has stood still far longer than in the certified stretch. A heuristic.
     */
    bool flat_line;
} sdecert_state_events;

/**
 * What one call brought about.
 */
typedef struct sdecert_events {
    sdecert_dropped dropped;
    /**
     * New certificates are ready: see sdecert_monitor_certificate.
     */
    bool certified;
    /**
     * The fit left the range of a float. Any earlier certificate stays in force.
     */
    bool not_certified;
    struct sdecert_state_events states[SDECERT_MAX_STATES];
} sdecert_events;

typedef struct sdecert_progress {
    sdecert_phase phase;
    /**
     * How many windows a certificate would cover if the sample were sealed now.
     */
    uint64_t sampled_windows;
    /**
     * How many slices the fit under way still takes.
     */
    size_t slices_left;
    /**
     * How many certificates have been begun.
     */
    uint32_t certificates_spent;
} sdecert_progress;

/**
 * Three statements about one state's forecasts over a run of past windows. All statements of all
 * of a device's certificates hold at once, with the model's confidence. They say nothing of
 * dropped or future windows, nor of the true parameters.
 *
 * For a filter model the hit rate is the exact count of the forecasts that the device made, and
 * sdecert_monitor_counted has the third statement. The drawn hit rate and the mean error cover the
 * forecaster linearised about the running estimate, which may be a poor copy of the full model.
 */
typedef struct sdecert_certificate {
    /**
     * The deployed forecast was within the tolerance on at least this share of the windows.
     */
    float hit_rate_at_least;
    /**
     * The same for a forecast drawn from the posterior.
     */
    float drawn_hit_rate_at_least;
    /**
     * In the state's unit, counting each error as at most twice the tolerance.
     */
    float mean_error_at_most;
    /**
     * The chance that one given statement of the three is false.
     */
    float delta;
    /**
     * At least the divergence of the posterior from the prior, in nats.
     */
    float kl;
    /**
     * Its place among the device's certificates, from 1.
     */
    uint32_t number;
    /**
     * It covers `windows` complete windows, after the first `first_window`.
     */
    uint64_t first_window;
    uint64_t windows;
    /**
     * On so many of them the model gave no usable number. They count as misses.
     */
    uint64_t unforecast_windows;
    /**
     * Every window fitted in the sample, so the figures are counts on the training data. For a
     * filter model this concerns the drawn hit rate and the mean error only.
     */
    bool exact;
    /**
     * Of those that follow.
     */
    size_t parameter_count;
    /**
     * The deployed parameters, as far as they fit: sdecert_monitor_certified_parameters has all.
     */
    float parameters[SDECERT_MAX_PARAMETERS];
} sdecert_certificate;

/**
 * The deployed parameters of a certificate.
 */
typedef struct sdecert_parameters {
    size_t count;
    float values[SDECERT_MAX_FILTER_PARAMETERS];
} sdecert_parameters;

/**
 * From the first to the last reading of a certificate's windows, in seconds.
 */
typedef struct sdecert_span {
    float shortest;
    float longest;
} sdecert_span;

/**
 * What a certificate loses if its readings were finer numbers before they became floats. The cure
 * for a large figure is to subtract a constant from a reading before it is rounded.
 */
typedef struct sdecert_rounding {
    /**
     * By how much the tolerance and the mean error widen. The state's own share is a bound, and
     * that of the inputs an estimate. Infinite if the drift is undefined at the largest readings.
     */
    float size;
    /**
     * So many windows are left out of `size`, since their own two readings may be off by more
     * than a quarter of the tolerance. Count them as misses.
     */
    uint64_t coarse_windows;
} sdecert_rounding;

/**
 * One watched window of one state, in its unit.
 */
typedef struct sdecert_forecast {
    /**
     * The reading at the window's end.
     */
    float reading;
    /**
     * That reading less the certified model's forecast.
     */
    struct sdecert_optional error;
    /**
     * The same for the tracked model, on which the band is centred.
     */
    struct sdecert_optional tracked_error;
    /**
     * The same for repeating the window's first reading.
     */
    struct sdecert_optional persistence_error;
    /**
     * The band's half-width, announced before the window. Absent means "no forecast".
     */
    struct sdecert_optional half_width;
    /**
     * Whether the band held. "No forecast" always does.
     */
    bool covered;
    /**
     * The window was unlike 99% of the certified sample. A heuristic.
     */
    bool outside_envelope;
} sdecert_forecast;

/**
 * Counts over all watched windows of one state.
 */
typedef struct sdecert_tally {
    uint64_t windows;
    /**
     * The certified forecast was within the tolerance.
     */
    uint64_t hits;
    /**
     * The tracked forecast was.
     */
    uint64_t tracked_hits;
    /**
     * The band held, "no forecast" included.
     */
    uint64_t covered;
    uint64_t no_forecast;
    uint64_t outside_envelope;
} sdecert_tally;

/**
 * How far the tracked posterior has moved from the certified one.
 */
typedef struct sdecert_drift {
    /**
     * W2 between them, which reads as an RMS shift of the forecast in tolerances.
     */
    float distance;
    /**
     * Of the tracked parameters, on the certified windows, whenever the certificate holds.
     */
    float mean_error_at_most;
} sdecert_drift;

/**
 * One parameter, then and now. Whether the data identify it is a heuristic.
 */
typedef struct sdecert_trend {
    float certified;
    float tracked;
    bool certified_is_identified;
    bool tracked_is_identified;
} sdecert_trend;

/**
 * What a restore could not keep. The count of certificates is always kept.
 */
typedef struct sdecert_discarded {
    /**
     * The certificates and all else that was learned, because of this change.
     */
    sdecert_change everything;
    /**
     * The sample, open or sealed, which the state was saved without.
     */
    bool sample;
    /**
     * The ledger's account: `coverage` is new, or the state is of version 1.
     */
    bool live_interval;
    /**
     * The evidence that `degraded` had gathered: `block` or `run_length` is new.
     */
    bool degraded_score;
} sdecert_discarded;

/**
 * Two slots of flash, one after the other, which keep a monitor's state through a loss of power
 * at any instant. Each callback returns 0 once it has succeeded, and must not use the monitor.
 */
typedef struct sdecert_store {
    /**
     * Addresses and sizes are multiples of 32, and `bytes` is aligned to 8. On a flash with error
     * correction, a word that a power cut has torn must give an error, not a fault.
     */
    int (*read)(void *context, uint32_t address, uint8_t *bytes, size_t size);
    /**
     * Likewise. No word is written twice without an erase.
     */
    int (*write)(void *context, uint32_t address, const uint8_t *bytes, size_t size);
    /**
     * The address and the size are multiples of `erase_size`.
     */
    int (*erase)(void *context, uint32_t address, size_t size);
    /**
     * Passed to the callbacks. It may be null.
     */
    void *context;
    /**
     * Of the first slot, as the callbacks count. A multiple of `erase_size`.
     */
    uint32_t address;
    /**
     * A multiple of `erase_size`, and at least 64 bytes more than the largest saved state.
     */
    uint32_t slot_size;
    /**
     * The bytes of an erase block, a multiple of 32.
     */
    uint32_t erase_size;
} sdecert_store;

typedef struct sdecert_window_config {
    /**
     * From `sdecert export`. It is not copied, so keep it unchanged while the window is in use.
     */
    const uint8_t *blob;
    size_t blob_size;
    /**
     * Only the one named ends up in flash. The exported header has it as NAME_SMOOTHER.
     */
    const struct sdecert_smoother *smoother;
    /**
     * Certifies the mean path alone, from a single fit. Set it if the inputs or the signal depend
     * on when the fit's readings are taken.
     */
    bool hold_out_only;
    /**
     * From a real source of entropy: the certificates rest on it.
     */
    uint64_t seed;
} sdecert_window_config;

/**
 * A path hits at an instant if what the sensor would have read there is within the tolerances.
 * The rates are over all of one window's instants, and hold together with the model's confidence.
 */
typedef struct sdecert_path_certificate {
    /**
     * Of the mean path.
     */
    struct sdecert_optional hit_rate_at_least;
    /**
     * Of a path drawn from the posterior. Absent unless the drifts are polynomials.
     */
    struct sdecert_optional drawn_hit_rate_at_least;
    /**
     * At least the divergence of the mean path's law from the model, in nats, where it is exact.
     */
    struct sdecert_optional kl;
    /**
     * The readings that the fit saw, those held out, and those of the latter that were missed.
     */
    uint32_t wakes;
    uint32_t audit;
    uint32_t audit_misses;
} sdecert_path_certificate;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * `sdecert_learner_N` serves a state with N parameters, and the first also one with none.
 */
extern const struct sdecert_learner sdecert_learner_1;

extern const struct sdecert_learner sdecert_learner_2;

extern const struct sdecert_learner sdecert_learner_3;

extern const struct sdecert_learner sdecert_learner_4;

extern const struct sdecert_learner sdecert_learner_5;

extern const struct sdecert_learner sdecert_learner_6;

extern const struct sdecert_learner sdecert_learner_7;

extern const struct sdecert_learner sdecert_learner_8;

/**
 * This serves a filter model with 9 to 12 parameters.
 */
extern const struct sdecert_learner sdecert_learner_12;

/**
 * `sdecert_filter_N` serves a filter model with N states, measured or not. Name it beside the
 * learner of its parameters, among which the noise levels do not count.
 */
extern const struct sdecert_learner sdecert_filter_1;

extern const struct sdecert_learner sdecert_filter_2;

extern const struct sdecert_learner sdecert_filter_3;

extern const struct sdecert_learner sdecert_filter_4;

extern const struct sdecert_learner sdecert_filter_5;

extern const struct sdecert_learner sdecert_filter_6;

/**
 * `sdecert_smoother_N` serves a model with N states, measured or not.
 */
extern const struct sdecert_smoother sdecert_smoother_1;

extern const struct sdecert_smoother sdecert_smoother_2;

extern const struct sdecert_smoother sdecert_smoother_3;

extern const struct sdecert_smoother sdecert_smoother_4;

/**
 * A state of a filter model as it stands, hidden or not. For a regression this and the next three
 * give SDECERT_STATUS_NO_RESULT.
 */
sdecert_status sdecert_monitor_estimate(const struct sdecert_monitor *monitor,
                                        size_t state,
                                        struct sdecert_estimate *estimate);

/**
 * A parameter or a noise level of a filter model as it stands. No certificate is needed.
 */
sdecert_status sdecert_monitor_parameter(const struct sdecert_monitor *monitor,
                                         size_t index,
                                         struct sdecert_parameter *parameter);

/**
 * What the last reading did to a filter.
 */
sdecert_status sdecert_monitor_update(const struct sdecert_monitor *monitor,
                                      struct sdecert_update *update);

/**
 * The count behind the latest certificate of a filter model's sensor, and the anytime bound on it.
 */
sdecert_status sdecert_monitor_counted(const struct sdecert_monitor *monitor,
                                       size_t sensor,
                                       struct sdecert_counted *counted);

/**
 * Checks a configuration's blob, and gives the bytes of memory that a monitor of it needs.
 */
sdecert_status sdecert_monitor_size_for(const struct sdecert_monitor_config *config, size_t *size);

/**
 * The same from the blob alone, for a regression. A filter model gives SDECERT_STATUS_MODEL.
 */
sdecert_status sdecert_monitor_size(const uint8_t *blob, size_t blob_size, size_t *size);

/**
 * Checks the blob, and makes a monitor in `memory`, which may have any alignment and contents.
 * Neither move nor touch that memory while the monitor is in use. There is nothing to free.
 */
sdecert_status sdecert_monitor_init(const struct sdecert_monitor_config *config,
                                    void *memory,
                                    size_t memory_size,
                                    struct sdecert_monitor **monitor);

/**
 * Whether the monitor promises that a state's tracked forecast for the open window will be within
 * the tolerance. It abstains without a certificate, after large errors, from
 * SDECERT_ALARM_NO_DATA until a window ends, and for a null monitor or a wrong index.
 *
 * Whatever the readings, take any run of windows, of which V were vouched for and H were not but
 * would have hit. At most a V + a H / 10 + 6 of the V miss, where a = 1 - coverage. So where few
 * are vouched for, their share of misses can exceed a. A window counts by the last answer before
 * its closing reading, and a dropped one does not count.
 */
bool sdecert_monitor_vouches(const struct sdecert_monitor *monitor, size_t state);

/**
 * The record of a state's promises and band.
 */
sdecert_status sdecert_monitor_ledger(const struct sdecert_monitor *monitor,
                                      size_t state,
                                      struct sdecert_ledger *ledger);

/**
 * The limits that a state's alarms learned with its latest certificate.
 */
sdecert_status sdecert_monitor_alarm_limits(const struct sdecert_monitor *monitor,
                                            size_t state,
                                            struct sdecert_alarm_limits *limits);

/**
 * The SDECERT_ALARM_ bits of a state whose episodes last. They are part of saved state, so ask
 * after a restore: no event tells of them again. A state without a tolerance has no result.
 */
sdecert_status sdecert_monitor_active_alarms(const struct sdecert_monitor *monitor,
                                             size_t state,
                                             uint32_t *alarms);

/**
 * Ends the episodes of these SDECERT_ALARM_ bits now. This mutes nothing: if a fault is still
 * there, its next sign raises the alarm anew.
 */
sdecert_status sdecert_monitor_acknowledge(struct sdecert_monitor *monitor,
                                           size_t state,
                                           uint32_t alarms);

/**
 * Declares that the readings have stopped coming, which makes SDECERT_ALARM_NO_DATA active on
 * every state. A monitor has no clock but its readings', so call this from a timer of your own, or
 * keep pushing readings of NAN.
 */
sdecert_status sdecert_monitor_time_out(struct sdecert_monitor *monitor);

/**
 * Takes the next reading, and does one slice of any fit that is under way. `events` may be null.
 */
sdecert_status sdecert_monitor_push(struct sdecert_monitor *monitor,
                                    const struct sdecert_reading *reading,
                                    struct sdecert_events *events);

/**
 * As sdecert_monitor_push, but leaves any fit to sdecert_monitor_work, so that its worst case is
 * short. If an interrupt calls it, mask that during every other call on the monitor.
 */
sdecert_status sdecert_monitor_push_without_fitting(struct sdecert_monitor *monitor,
                                                    const struct sdecert_reading *reading,
                                                    struct sdecert_events *events);

/**
 * Whether the last window that was dropped began before the lags had recovered from a gap or a
 * reset, which takes up to 4 time constants. No step of such a window is judged.
 */
sdecert_status sdecert_monitor_was_recovering(const struct sdecert_monitor *monitor,
                                              bool *recovering);

/**
 * Declares that the inputs keep their last values until the next reading, as over a sleep through
 * which the clock runs on. Their lags then need no time to recover.
 */
sdecert_status sdecert_monitor_hold_inputs(struct sdecert_monitor *monitor);

/**
 * Declares that an unknown time passes before the next reading, as after a reset.
 */
sdecert_status sdecert_monitor_interrupt(struct sdecert_monitor *monitor);

/**
 * Stops sampling, and gives up the open sample: a certificate covers consecutive windows. The
 * certificates, the watch and any fit go on. For a filter model this spends a certificate's
 * number, unless no window of the stretch has opened yet.
 */
sdecert_status sdecert_monitor_pause_sampling(struct sdecert_monitor *monitor);

/**
 * Starts an empty sample, if sampling was paused.
 */
sdecert_status sdecert_monitor_resume_sampling(struct sdecert_monitor *monitor);

/**
 * Closes the sample and begins its certificates, which spends the next share of the confidence.
 * Save the state before they are shown, or a reset would let that share be spent twice.
 */
sdecert_status sdecert_monitor_seal(struct sdecert_monitor *monitor);

/**
 * Does one slice of a fit without a reading, as when idle. `events` may be null.
 */
sdecert_status sdecert_monitor_work(struct sdecert_monitor *monitor, struct sdecert_events *events);

/**
 * Does all the remaining slices of a fit. `events` may be null.
 */
sdecert_status sdecert_monitor_finish(struct sdecert_monitor *monitor,
                                      struct sdecert_events *events);

/**
 * Where the monitor stands.
 */
sdecert_status sdecert_monitor_progress(const struct sdecert_monitor *monitor,
                                        struct sdecert_progress *progress);

/**
 * The latest certificate of a state. Until it has one, this and the other queries of a state give
 * SDECERT_STATUS_NO_RESULT.
 */
sdecert_status sdecert_monitor_certificate(const struct sdecert_monitor *monitor,
                                           size_t state,
                                           struct sdecert_certificate *certificate);

/**
 * All the parameters of that certificate, of which a filter model may have more than 8.
 */
sdecert_status sdecert_monitor_certified_parameters(const struct sdecert_monitor *monitor,
                                                    size_t state,
                                                    struct sdecert_parameters *parameters);

/**
 * How far ahead the latest certificates' forecasts really were. SDECERT_STATUS_NO_RESULT also if
 * any of their windows came from saved state of version 1, which did not keep this.
 */
sdecert_status sdecert_monitor_span(const struct sdecert_monitor *monitor,
                                    struct sdecert_span *span);

/**
 * What rounding the readings to floats takes from a state's latest certificate. It is computed
 * only when asked for, and is known whenever the span is.
 */
sdecert_status sdecert_monitor_rounding(const struct sdecert_monitor *monitor,
                                        size_t state,
                                        struct sdecert_rounding *rounding);

/**
 * The last watched window of a state.
 */
sdecert_status sdecert_monitor_forecast(const struct sdecert_monitor *monitor,
                                        size_t state,
                                        struct sdecert_forecast *forecast);

/**
 * The band's half-width for the open window. SDECERT_STATUS_NO_RESULT also means "no forecast".
 * sdecert_ledger has its guarantee.
 */
sdecert_status sdecert_monitor_half_width(const struct sdecert_monitor *monitor,
                                          size_t state,
                                          float *half_width);

/**
 * Counts over all watched windows of a state.
 */
sdecert_status sdecert_monitor_tally(const struct sdecert_monitor *monitor,
                                     size_t state,
                                     struct sdecert_tally *tally);

/**
 * How far the tracked posterior of a state has moved. It is computed only when asked for.
 */
sdecert_status sdecert_monitor_drift(const struct sdecert_monitor *monitor,
                                     size_t state,
                                     struct sdecert_drift *drift);

/**
 * One parameter of a state, as certified and as tracked.
 */
sdecert_status sdecert_monitor_trend(const struct sdecert_monitor *monitor,
                                     size_t state,
                                     size_t parameter,
                                     struct sdecert_trend *trend);

/**
 * Whether later saves leave the sample out, and so take a few kB whatever the reservoir.
 *
 * Restoring such a state keeps the certificates and the watch. It starts an empty sample, and gives
 * up a fit that was under way. A filter model's open stretch is lost too, which spends a
 * certificate's number: save again after the restore.
 */
sdecert_status sdecert_monitor_omit_sample(struct sdecert_monitor *monitor, bool omit);

/**
 * The bytes of the saved state, a multiple of 4. It grows as the sample fills.
 */
sdecert_status sdecert_monitor_saved_size(struct sdecert_monitor *monitor, size_t *size);

/**
 * Copies the saved state, from byte `offset` on, to `part`, and says how many bytes were written:
 * 0 at the end. Parts that follow each other take linear time, whatever their size. Push no reading
 * between the parts of one save.
 */
sdecert_status sdecert_monitor_save_part(struct sdecert_monitor *monitor,
                                         size_t offset,
                                         uint8_t *part,
                                         size_t part_size,
                                         size_t *written);

/**
 * Replaces all that the monitor has learned by a saved state, which padding may follow. If that
 * is damaged, the monitor stays as it was. Of another model's it takes only the count of
 * certificates and the joint delta. After a reset, call sdecert_monitor_interrupt next.
 */
sdecert_status sdecert_monitor_restore(struct sdecert_monitor *monitor,
                                       const uint8_t *saved,
                                       size_t saved_size);

/**
 * As sdecert_monitor_restore, in consecutive parts from `offset` 0 on, until `done`. Each is a
 * multiple of 4 bytes, and the first at least 24. Another model shows only with the last part. So
 * may damage, and then the monitor starts commissioning afresh.
 */
sdecert_status sdecert_monitor_restore_part(struct sdecert_monitor *monitor,
                                            size_t offset,
                                            const uint8_t *part,
                                            size_t part_size,
                                            bool *done);

/**
 * What the last restore, or sdecert_store_load, could not keep.
 */
sdecert_status sdecert_monitor_discarded(const struct sdecert_monitor *monitor,
                                         struct sdecert_discarded *discarded);

/**
 * The chance that any statement of any of the device's certificates is false: 1 less the lowest
 * confidence that was ever set. Another model's state of version 1 does not tell its confidence.
 */
sdecert_status sdecert_monitor_joint_delta(const struct sdecert_monitor *monitor, float *delta);

/**
 * Makes a restored state this device's own, as when a fleet is shipped with one desk's state. The
 * certificates and the watch stay. The open sample is given up, as by
 * sdecert_monitor_pause_sampling, and the readings are interrupted. Finish any fit first.
 */
sdecert_status sdecert_monitor_reseed(struct sdecert_monitor *monitor, uint64_t seed);

/**
 * Counts at least so many certificates as begun. Use it when saved state was lost or may be out
 * of date, so that no share of the confidence is spent twice.
 */
sdecert_status sdecert_monitor_spend_certificates(struct sdecert_monitor *monitor,
                                                  uint32_t at_least);

/**
 * A short sentence about a status, for any number. It is never null.
 */
const char *sdecert_status_message(int32_t status);

/**
 * Writes the monitor's state to both slots, and reads each back. If it fails, show no certificate
 * that was sealed since the last save that succeeded. It gives SDECERT_STATUS_ORDER if the slots
 * count more certificates than the monitor: load first.
 */
sdecert_status sdecert_store_save(const struct sdecert_store *store,
                                  struct sdecert_monitor *monitor);

/**
 * Restores the saved state, declares the break in the readings, and mends a slot that a power cut
 * or decay has spoiled. Call it at every start. After SDECERT_STATUS_OTHER_MODEL the monitor has
 * taken over the count of certificates; after SDECERT_STATUS_DAMAGED that count is lost.
 */
sdecert_status sdecert_store_load(const struct sdecert_store *store,
                                  struct sdecert_monitor *monitor,
                                  sdecert_found *found);

/**
 * Checks a blob, and gives the bytes of memory that a window of it needs.
 */
sdecert_status sdecert_window_size(const uint8_t *blob, size_t blob_size, size_t *size);

/**
 * Checks the blob, and opens the first window in `memory`, as sdecert_monitor_init does a monitor.
 */
sdecert_status sdecert_window_init(const struct sdecert_window_config *config,
                                   void *memory,
                                   size_t memory_size,
                                   struct sdecert_window **window);

/**
 * The next instant to read, counted from the window's first. One may come more than once. When
 * all are read, it gives SDECERT_STATUS_NO_RESULT.
 */
sdecert_status sdecert_window_next_wake(const struct sdecert_window *window, uint32_t *step);

/**
 * Gives the reading for that instant: one value for each measured state, in order. Mark a missing
 * value by NAN; it counts as a miss.
 */
sdecert_status sdecert_window_record(struct sdecert_window *window,
                                     const float *values,
                                     size_t count);

/**
 * Gives the inputs of the next instant. A model with inputs needs them, finite, at every instant.
 */
sdecert_status sdecert_window_push_inputs(struct sdecert_window *window,
                                          const float *inputs,
                                          size_t count);

/**
 * Closes the window, and works for about as long as a pass over `steps` instants takes. Call it
 * until `done`. The result does not depend on how the work is sliced.
 */
sdecert_status sdecert_window_work(struct sdecert_window *window, uint32_t steps, bool *done);

/**
 * The window's certificate, once the work is done.
 */
sdecert_status sdecert_window_certificate(const struct sdecert_window *window,
                                          struct sdecert_path_certificate *certificate);

/**
 * The path of a state at an instant, once the work is done.
 */
sdecert_status sdecert_window_estimate(const struct sdecert_window *window,
                                       uint32_t step,
                                       size_t state,
                                       struct sdecert_estimate *estimate);

/**
 * Opens the next window, with fresh wakes, after `idle` instants that belong to neither.
 */
sdecert_status sdecert_window_next(struct sdecert_window *window, uint32_t idle);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SDECERT_H */
