//! Saved state survives power cuts and decay, and its count of certificates never goes back.

mod flash;

use embedded_storage::nor_flash::NorFlashErrorKind;
use sdecert_core::forecast::Clock;
use sdecert_core::model::{Layout, MAX_PARAMETERS, Model, Point, Reading, State};
use sdecert_core::monitor::{Learner, Monitor, MonitorError, slot_floats};

use super::{Found, Store, StoreError};
use crate::checksum::CRC;
use flash::{Flash, Tear};

type Result<T> = std::result::Result<T, StoreError<NorFlashErrorKind>>;

/// A count of certificates, and the bytes saved with it.
type Saved = (u32, Vec<u8>);

const SLOT: usize = 512;

fn store<const W: usize>(flash: &mut Flash<W>) -> Store<&mut Flash<W>> {
    let region = 0..flash.bytes.len() as u32;
    Store::new(flash, region).unwrap()
}

fn state(spent: u32) -> Saved {
    (spent, (0..290 + 5 * spent).map(|i| (i * spent) as u8).collect())
}

fn save<const W: usize>(flash: &mut Flash<W>, (spent, bytes): &Saved) -> Result<()> {
    store(flash).save_bytes(bytes.len(), *spent, &mut |offset, part| {
        part.copy_from_slice(&bytes[offset..][..part.len()]);
    })
}

fn load<const W: usize>(flash: &mut Flash<W>) -> Result<Option<Saved>> {
    let mut loaded: Option<Saved> = None;
    store(flash).load_bytes(&mut |spent, _, part| {
        loaded.get_or_insert((spent, Vec::new())).1.extend(part);
        Ok(())
    })?;
    Ok(loaded)
}

fn holding<const W: usize>(saved: &Saved) -> Flash<W> {
    let mut flash = Flash::blank(2 * SLOT);
    save(&mut flash, saved).unwrap();
    flash
}

/// The flash after `work` has lost power at every `step`th byte, and after it has finished.
fn cuts<const W: usize>(
    flash: &Flash<W>,
    step: usize,
    work: impl Fn(&mut Flash<W>),
) -> Vec<Flash<W>> {
    let mut results = Vec::new();
    for power in (0..).step_by(step) {
        let mut flash = Flash { power, ..flash.clone() };
        work(&mut flash);
        let finished = flash.power > 0;
        results.push(Flash { power: usize::MAX, ..flash });
        if finished {
            break;
        }
    }
    results
}

fn every_cut_leaves_old_or_new<const W: usize>(tear: Tear) {
    let new = state(2);
    for (before, old) in [(Flash::<W>::blank(2 * SLOT), None), (holding(&state(1)), Some(state(1)))]
    {
        let cuts = cuts(&Flash { tear, ..before }, 1, |flash| _ = save(flash, &new));
        assert!(cuts.len() > 2 * (SLOT + new.1.len()));
        let mut switched = false;
        for (at, mut flash) in cuts.into_iter().enumerate() {
            let loaded = load(&mut flash).unwrap();
            switched |= loaded != old;
            assert_eq!(
                loaded.as_ref(),
                if switched { Some(&new) } else { old.as_ref() },
                "cut {at}"
            );

            // Whatever was loaded may now be acted on, so it must outlast the decay of either slot.
            for decayed in [100, SLOT + 100] {
                let mut flash = flash.clone();
                flash.bytes[decayed] ^= 4;
                assert_eq!(load(&mut flash), Ok(loaded.clone()), "cut {at}, then decay");
            }
        }
        assert!(switched);
    }
}

#[test]
fn a_power_cut_at_every_byte_of_a_save_leaves_the_old_state_or_the_new_for_good() {
    every_cut_leaves_old_or_new::<1>(Tear::Bits);
    every_cut_leaves_old_or_new::<32>(Tear::Bits);
}

#[test]
fn so_does_a_cut_at_every_byte_on_a_flash_whose_torn_words_fail_to_read() {
    for tear in [Tear::Word, Tear::Block] {
        every_cut_leaves_old_or_new::<1>(tear);
        every_cut_leaves_old_or_new::<32>(tear);
    }
}

#[test]
fn a_second_cut_while_mending_or_saving_again_loses_nothing() {
    let new = Flash { tear: Tear::Block, ..Flash::blank(2 * SLOT) };
    let used = [Tear::Bits, Tear::Block].map(|tear| Flash { tear, ..holding::<32>(&state(1)) });
    let flashes = used.iter().chain([&new]);
    for once in flashes.flat_map(|flash| cuts(flash, 29, |flash| _ = save(flash, &state(2)))) {
        let survivor = load(&mut once.clone()).unwrap();
        for mut twice in cuts(&once, 17, |flash| _ = load(flash)) {
            assert_eq!(load(&mut twice), Ok(survivor.clone()));
        }
        for mut twice in cuts(&once, 17, |flash| _ = save(flash, &state(3))) {
            let loaded = load(&mut twice).unwrap();
            assert!([survivor.clone(), Some(state(2)), Some(state(3))].contains(&loaded));
        }
    }
}

#[test]
fn a_save_erases_only_the_blocks_that_it_fills() {
    let mut flash = Flash::<32> { bytes: vec![0; 4096], ..Flash::blank(0) };
    save(&mut flash, &(1, vec![7; 512 - 63])).unwrap();
    for slot in flash.bytes.chunks(2048) {
        assert_eq!(slot.iter().rposition(|&byte| byte != 0), Some(767));
    }
}

#[test]
fn decay_of_any_byte_never_brings_back_the_state_before() {
    let mut saved = holding::<1>(&state(1));
    save(&mut saved, &state(2)).unwrap();
    for at in 0..2 * SLOT {
        let mut flash = saved.clone();
        flash.bytes[at] ^= 0x10;
        assert_eq!(load(&mut flash), Ok(Some(state(2))), "byte {at}");
        // That load has mended the slot, so the other may decay next.
        flash.bytes[(at + SLOT) % (2 * SLOT)] ^= 0x10;
        assert_eq!(load(&mut flash), Ok(Some(state(2))), "byte {at} of both, in turn");
    }
}

#[test]
fn the_loss_of_both_copies_is_not_taken_for_a_new_device() {
    let mut flash = holding::<1>(&state(1));
    flash.bytes[100] ^= 1;
    flash.bytes[SLOT..].fill(0xFF);
    assert_eq!(load(&mut flash), Err(StoreError::Damaged));

    flash.bytes.fill(0);
    assert_eq!(load(&mut flash), Ok(None));

    for torn in
        [(0..2 * SLOT).collect(), [0, 100, SLOT + 100].into(), [100, SLOT, SLOT + 100].into()]
    {
        let mut flash = Flash { torn, ..holding::<1>(&state(1)) };
        assert_eq!(load(&mut flash), Err(StoreError::Damaged));
    }
}

#[test]
fn a_flash_that_does_not_store_is_found_out_and_the_last_copy_is_spared() {
    for stuck in [0..2 * SLOT, SLOT + 70..SLOT + 71, SLOT + 40..SLOT + 41] {
        let mut flash = Flash { stuck, ..holding::<1>(&state(1)) };
        assert_eq!(save(&mut flash, &state(2)), Err(StoreError::NotWritten));
        assert_eq!(load(&mut flash), Ok(Some(state(1))));
    }
    let mut flash = Flash { stuck: 100..101, ..holding::<1>(&state(1)) };
    flash.bytes[100] ^= 1;
    assert_eq!(store(&mut flash).load_bytes(&mut |_, _, _| Ok(())), Ok(Found::LastCopy));
}

#[test]
fn a_save_that_is_too_large_or_behind_erases_nothing() {
    let mut flash = holding::<1>(&state(2));
    let before = flash.bytes.clone();
    let too_large = save(&mut flash, &(2, vec![0; SLOT - 63]));
    assert!(matches!(too_large, Err(StoreError::TooLarge { needed, .. }) if needed == SLOT + 1));
    assert_eq!(save(&mut flash, &state(1)), Err(StoreError::Behind));
    assert_eq!(flash.bytes, before);
    assert_eq!(save(&mut flash, &(2, vec![0; SLOT - 64])), Ok(()));
}

#[test]
fn a_region_that_is_not_two_runs_of_erase_blocks_is_refused() {
    for (start, end) in [(0, 0), (0, 256), (0, 768), (128, 640), (512, 1536), (512, 0), (0, !0)] {
        assert_eq!(Store::new(Flash::<1>::blank(1024), start..end).err(), Some(StoreError::Region));
    }
}

fn pinned_slot() -> Vec<u8> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/link/slot-1.hex");
    let text = std::fs::read_to_string(path).unwrap();
    let pairs = text.lines().flat_map(|line| line.split(' ').take_while(|&word| word != "#"));
    pairs.map(|pair| u8::from_str_radix(pair, 16).unwrap()).collect()
}

#[test]
fn a_slot_keeps_its_pinned_bytes_and_a_later_format_is_left_alone() {
    let saved = (3, b"the saved state of a monitor".to_vec());
    let mut slot = pinned_slot();
    slot.resize(SLOT, 0xFF);
    assert_eq!(holding::<32>(&saved).bytes, slot.repeat(2));
    assert_eq!(
        load(&mut Flash::<1> { bytes: slot.repeat(2), ..Flash::blank(0) }),
        Ok(Some(saved.clone()))
    );

    slot[32] = 2;
    let checksum = CRC.checksum(&[&saved.1, &slot[32..44]].concat());
    slot[44..48].copy_from_slice(&checksum.to_le_bytes());
    let mut flash = Flash::<1> { bytes: slot.repeat(2), ..Flash::blank(0) };
    assert_eq!(load(&mut flash), Err(StoreError::NewerFormat));
    assert_eq!(save(&mut flash, &saved), Err(StoreError::NewerFormat));
}

/// `dx = θ u dt`, under a fingerprint.
#[derive(Clone)]
struct Tank(u32);

const TANK: Layout =
    Layout::new(1.0, 2).with_state(State::new(1).within(0.1)).with_inputs(1).with_slots(32, 0);

impl Model for Tank {
    fn layout(&self) -> &Layout {
        &TANK
    }

    fn drift(&self, _: usize, at: &Point, features: &mut [f32; MAX_PARAMETERS]) -> f32 {
        features[0] = at.input(0);
        0.0
    }

    fn fingerprint(&self) -> u32 {
        self.0
    }
}

type TankMonitor = Monitor<Tank, Learner<1>, Vec<f32>>;

fn monitor(fingerprint: u32) -> TankMonitor {
    let slots = vec![0.0; slot_floats(&TANK)];
    Monitor::new(Tank(fingerprint), Learner::new(), slots, Clock::hertz(1), 7).unwrap()
}

fn fill_and_seal(monitor: &mut TankMonitor) {
    let mut level = 0.0;
    for tick in 0..400 {
        let flow = (tick % 7) as f32 - 3.0;
        monitor.push(&Reading::at(tick).with_state(0, level).with_input(0, flow));
        level += 0.5 * flow;
    }
    monitor.seal().unwrap();
}

#[test]
fn a_monitor_cut_off_while_saving_a_seal_has_spent_that_delta_or_has_no_use_of_it() {
    let (mut running, mut flash) = (monitor(1), Flash::<32>::blank(4096));
    assert_eq!(store(&mut flash).load(&mut running), Ok(Found::Nothing));
    let mut certificates = Vec::new();
    fill_and_seal(&mut running);
    store(&mut flash).save(&mut running).unwrap();
    running.finish();
    certificates.push(running.certificate(0).unwrap());

    fill_and_seal(&mut running);
    let cuts = cuts(&flash, 1, |flash| _ = store(flash).save(&mut running.clone()));
    running.finish();
    certificates.push(running.certificate(0).unwrap());
    assert_ne!(certificates[0], certificates[1]);

    let mut spent = 1;
    for mut flash in cuts {
        let mut restarted = monitor(1);
        assert_eq!(store(&mut flash).load(&mut restarted), Ok(Found::State));
        assert!(restarted.certificates_spent() >= spent);
        spent = restarted.certificates_spent();
        restarted.finish();
        assert_eq!(restarted.certificate(0).unwrap(), certificates[spent as usize - 1]);
    }
    assert_eq!(spent, 2);
}

#[test]
fn another_model_starts_afresh_but_takes_over_the_count_of_certificates() {
    let (mut before, mut after, mut flash) = (monitor(1), monitor(2), Flash::<32>::blank(4096));
    fill_and_seal(&mut before);
    store(&mut flash).save(&mut before).unwrap();
    assert_eq!(store(&mut flash).save(&mut after), Err(StoreError::Behind));

    assert_eq!(store(&mut flash).load(&mut after), Err(MonitorError::OtherModel.into()));
    assert_eq!((after.certificates_spent(), after.certificate(0)), (1, None));
    assert_eq!(store(&mut flash).save(&mut after), Ok(()));
}
