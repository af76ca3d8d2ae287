//! The STM32F405 as a device on the link: its serial port, its log and its last words.
#![no_std]

mod crash;
mod logger;
mod stack;
mod uart;

pub use uart::Uart;
