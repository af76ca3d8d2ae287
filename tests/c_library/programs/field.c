/* What befalls a product in the field, for a model of either kind. */
#include <math.h>

#include "common.h"
#include "covering.h" /* the plant with another coverage, */
#include "looser.h"   /* and with another tolerance */
#include "oven.h"

static uint8_t memory[36000], saved[32000];
static sdecert_monitor *monitor;

typedef struct {
    uint32_t row, noise;
    float x, y;
} signals;
static signals plant;

/* The certificates that giving up a sample spends. */
#ifdef PLANT_SMOOTHER
enum { ABANDONED = 0 };
#else
enum { ABANDONED = 1 };
#endif

#define CONFIG(name, NAME) (sdecert_monitor_config){name##_blob, sizeof name##_blob, NAME##_LEARNERS, 1000, 8}

static void start(sdecert_monitor_config config) {
    OK(sdecert_monitor_init(&config, memory, sizeof memory, &monitor));
}

static size_t save(void) {
    size_t size;
    OK(sdecert_monitor_save_part(monitor, 0, saved, sizeof saved, &size));
    return size;
}

static void reboot(void) {
    const size_t size = save();
    start(monitor_config(8));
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

static sdecert_progress progress(void) {
    sdecert_progress found;
    OK(sdecert_monitor_progress(monitor, &found));
    return found;
}

static sdecert_discarded discarded(void) {
    sdecert_discarded found;
    OK(sdecert_monitor_discarded(monitor, &found));
    return found;
}

static void commission(void) {
    memset(&plant, 0, sizeof plant);
    start(monitor_config(7));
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

static void a_small_state_keeps_the_certificate_but_no_sample(void) {
    const size_t whole = save();
    OK(sdecert_monitor_omit_sample(monitor, true));
    REQUIRE(save() < whole);
    reboot();
    REQUIRE(discarded().sample && progress().sampled_windows == 0);
    REQUIRE(progress().phase == SDECERT_PHASE_WATCHING);
    REQUIRE(progress().certificates_spent == 1 + ABANDONED);
}

static void an_update_keeps_what_still_holds(void) {
    const uint64_t sampled = progress().sampled_windows;
    const size_t size = save();
    sdecert_ledger ledger;
    start(CONFIG(covering, COVERING));
    OK(sdecert_monitor_restore(monitor, saved, size));
    OK(sdecert_monitor_ledger(monitor, 1, &ledger));
    REQUIRE(discarded().live_interval && ledger.windows == 0 && !discarded().everything);
    REQUIRE(progress().phase == SDECERT_PHASE_WATCHING && progress().sampled_windows == sampled);

    float before, after;
    OK(sdecert_monitor_joint_delta(monitor, &before));
    start(CONFIG(looser, LOOSER));
    GIVES(OTHER_MODEL, sdecert_monitor_restore(monitor, saved, size));
    OK(sdecert_monitor_joint_delta(monitor, &after));
    REQUIRE(discarded().everything == SDECERT_CHANGE_TOLERANCE && after == before && after > 0);
    REQUIRE(progress().phase == SDECERT_PHASE_COMMISSIONING);
    REQUIRE(progress().certificates_spent == 1 + ABANDONED);
}

static void each_device_of_a_fleet_draws_its_own_sample(void) {
    const size_t size = save();
    const signals desk = plant;
    float kl[3];
    for (int device = 0; device < 3; device++) {
        sdecert_certificate certificate;
        plant = desk;
        start(monitor_config(8));
        OK(sdecert_monitor_restore(monitor, saved, size));
        OK(sdecert_monitor_reseed(monitor, device % 2));
        REQUIRE(progress().phase == SDECERT_PHASE_WATCHING && progress().sampled_windows == 0);
        run(1000);
        certify();
        OK(sdecert_monitor_certificate(monitor, 0, &certificate));
        kl[device] = certificate.kl;
    }
    REQUIRE(kl[0] != kl[1] && kl[0] == kl[2]);
}

static void an_interrupt_leaves_the_fit_to_the_main_loop(void) {
    run(200);
    OK(sdecert_monitor_seal(monitor));
    GIVES(ORDER, sdecert_monitor_reseed(monitor, 1));
    const size_t slices = progress().slices_left;
    sdecert_events events;
    int forecasts = 0;
    for (int row = 0; row < 40; row++) {
        const sdecert_reading reading = next();
        OK(sdecert_monitor_push_without_fitting(monitor, &reading, &events));
        forecasts += events.states[1].forecast;
    }
    REQUIRE(forecasts == 10 && progress().slices_left == slices);
    OK(sdecert_monitor_finish(monitor, &events));
    REQUIRE(events.certified);
}

/* The test has `sdecert inspect` and `verify` check it. */
static void a_certificate_is_sent_home(void) {
    run(1000);
    OK(sdecert_monitor_seal(monitor));
    FILE *file = fopen("sealed.state", "wb");
    REQUIRE(file != NULL);
    fwrite(saved, 1, save(), file);
    fclose(file);
}

/* The windows of an oven with a lag, which is awake for 11 s of each of 10 minutes. */
static uint64_t windows_between_sleeps(bool declared) {
    bool recovering;
    start(CONFIG(oven, OVEN));
    for (uint32_t minute = 0; minute < 10; minute++) {
        for (uint32_t second = 0; second < 11; second++) {
            const sdecert_reading reading = {1000 * (60 * minute + second), {60}, {20}};
            OK(sdecert_monitor_push(monitor, &reading, NULL));
        }
        if (declared) {
            OK(sdecert_monitor_hold_inputs(monitor));
        }
    }
    OK(sdecert_monitor_was_recovering(monitor, &recovering));
    REQUIRE(recovering == !declared);
    return progress().sampled_windows;
}

int main(void) {
    void (*const cases[])(void) = {
        a_stuck_sensor_outlasts_a_reboot_and_an_acknowledgement,
        a_lost_sensor_raises_no_data_and_ends_the_promise,
        a_fresh_sample_leaves_an_old_glitch_out,
        a_small_state_keeps_the_certificate_but_no_sample,
        an_update_keeps_what_still_holds,
        each_device_of_a_fleet_draws_its_own_sample,
        an_interrupt_leaves_the_fit_to_the_main_loop,
        a_certificate_is_sent_home,
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        commission();
        cases[i]();
    }
    REQUIRE(windows_between_sleeps(true) == 10 && windows_between_sleeps(false) == 1);
    printf("all survived\n");
}
