/* Keeps a monitor in a mock flash whose torn words fail to read, and cuts the power. */
#include "common.h"

enum { BASE = 0x080C0000, BLOCK = 1024, SLOT = 8 * BLOCK, WORD = 32 };

typedef struct {
    uint8_t bytes[2 * SLOT];
    bool torn[2 * SLOT / WORD];
    /* How many more words are erased or written before the power fails. */
    size_t power;
} mock;

static mock flash;
static uint8_t memory[2][16384];

/* Sets words to `bytes`, or erases them if that is null. */
static int change(mock *f, uint32_t address, const uint8_t *bytes, size_t size) {
    REQUIRE(address >= BASE && address - BASE + size <= sizeof f->bytes);
    for (size_t done = 0; done < size && f->power > 0; done += WORD) {
        const size_t at = address - BASE + done;
        if (bytes == NULL) {
            memset(f->bytes + at, 0xff, WORD);
        } else {
            REQUIRE(f->bytes[at] == 0xff && !f->torn[at / WORD]);
            memcpy(f->bytes + at, bytes + done, WORD);
        }
        f->torn[at / WORD] = --f->power == 0;
    }
    return f->power == 0;
}

static int read_words(void *context, uint32_t address, uint8_t *bytes, size_t size) {
    const mock *f = context;
    REQUIRE(address % WORD == 0 && size % WORD == 0 && (uintptr_t)bytes % 8 == 0);
    memcpy(bytes, f->bytes + (address - BASE), size);
    return memchr(f->torn + (address - BASE) / WORD, 1, size / WORD) == NULL ? 0 : -1;
}

static int write_words(void *context, uint32_t address, const uint8_t *bytes, size_t size) {
    REQUIRE(address % WORD == 0 && size % WORD == 0 && (uintptr_t)bytes % 8 == 0);
    return change(context, address, bytes, size);
}

static int erase_blocks(void *context, uint32_t address, size_t size) {
    REQUIRE(address % BLOCK == 0 && size % BLOCK == 0);
    return change(context, address, NULL, size);
}

static const sdecert_store store = {read_words, write_words, erase_blocks, &flash, BASE, SLOT, BLOCK};

static sdecert_monitor *start(size_t place) {
    const sdecert_monitor_config config = monitor_config(7);
    sdecert_monitor *monitor;
    OK(sdecert_monitor_init(&config, memory[place], sizeof memory[place], &monitor));
    return monitor;
}

/* The certificates that a device has counted once it has started again. */
static uint32_t spent_after_a_reset(void) {
    sdecert_monitor *monitor = start(1);
    sdecert_found found;
    sdecert_progress progress;
    flash.power = SIZE_MAX;
    OK(sdecert_store_load(&store, monitor, &found));
    OK(sdecert_monitor_progress(monitor, &progress));
    REQUIRE(found == (progress.certificates_spent ? SDECERT_FOUND_STATE : SDECERT_FOUND_NOTHING));
    return progress.certificates_spent;
}

/* Seals the certificate of this number, and cuts its save at every word in turn. */
static void seal_and_save(sdecert_monitor *monitor, uint32_t number) {
    static mock before;
    for (uint32_t row = 0; row < 100; row++) {
        const sdecert_reading reading = {100 * row, {(float)(row % 7), (float)(row % 5)}, {1}};
        OK(sdecert_monitor_push(monitor, &reading, NULL));
    }
    OK(sdecert_monitor_seal(monitor));
    before = flash;
    uint32_t spent = number - 1;
    sdecert_status status = SDECERT_STATUS_FLASH;
    for (size_t power = 0; status == SDECERT_STATUS_FLASH; power++) {
        flash = before;
        flash.power = power;
        status = sdecert_store_save(&store, monitor);
        const uint32_t now = spent_after_a_reset();
        REQUIRE(now == spent || now == number);
        spent = now;
    }
    REQUIRE(status == SDECERT_STATUS_OK && spent == number);
}

static void bad_stores(sdecert_monitor *monitor) {
    const uint32_t shapes[][3] = {{BASE + 32, SLOT, BLOCK}, {BASE, SLOT + 32, BLOCK}, {BASE, SLOT, 0},
                                  {BASE, SLOT, 8},          {BASE, 1u << 31, BLOCK},  {BASE, 256, 256}};
    for (size_t i = 0; i < sizeof shapes / sizeof shapes[0]; i++) {
        const sdecert_store bad = {read_words,   write_words,  erase_blocks, &flash,
                                   shapes[i][0], shapes[i][1], shapes[i][2]};
        GIVES(SLOT, sdecert_store_save(&bad, monitor));
    }
    sdecert_store incomplete = store;
    incomplete.erase = NULL;
    GIVES(ARGUMENT, sdecert_store_save(&incomplete, monitor));
    GIVES(ARGUMENT, sdecert_store_save(NULL, monitor));
    GIVES(ORDER, sdecert_store_save(&store, start(1)));
}

int main(void) {
    sdecert_monitor *monitor = start(0);
    seal_and_save(monitor, 1);
    OK(sdecert_monitor_finish(monitor, NULL));
    seal_and_save(monitor, 2);
    bad_stores(monitor);

    sdecert_monitor *restarted = start(1);
    sdecert_found found;
    sdecert_certificate certificates[2];
    OK(sdecert_store_load(&store, restarted, &found));
    OK(sdecert_monitor_finish(monitor, NULL));
    OK(sdecert_monitor_finish(restarted, NULL));
    OK(sdecert_monitor_certificate(monitor, 0, &certificates[0]));
    OK(sdecert_monitor_certificate(restarted, 0, &certificates[1]));
    REQUIRE(certificates[1].number == 2 && certificates[0].kl == certificates[1].kl);

    flash.bytes[100] ^= 1;
    flash.power = 0;
    OK(sdecert_store_load(&store, start(1), &found));
    REQUIRE(found == SDECERT_FOUND_LAST_COPY);
    flash.bytes[SLOT + 100] ^= 1;
    GIVES(DAMAGED, sdecert_store_load(&store, start(1), &found));
    printf("all kept\n");
}
