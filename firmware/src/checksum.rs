//! The CRC of link frames and flash slots.

use crc::{CRC_32_ISCSI, Crc, Table};

/// A host checks whole logs, so it gets 16 KiB of tables. A chip keeps up with its line with none.
const LANES: usize = if cfg!(target_os = "none") { 0 } else { 16 };

/// CRC-32C (Castagnoli).
pub(crate) static CRC: Crc<u32, Table<LANES>> = Crc::<u32, Table<LANES>>::new(&CRC_32_ISCSI);
