//! The CRC of link frames and flash slots.

use crc::{CRC_32_ISCSI, Crc, Table};

/// A kilobyte of table on a chip; sixteen on a host, which checks whole logs.
const LANES: usize = if cfg!(target_os = "none") { 1 } else { 16 };

/// CRC-32C (Castagnoli).
pub(crate) static CRC: Crc<u32, Table<LANES>> = Crc::<u32, Table<LANES>>::new(&CRC_32_ISCSI);
