//! The part of a blob that filters and learns.

use core::ops::Range;

use heapless::Vec;

use super::code::apply;
use super::cursor::Cursor;
use super::error::require;
use super::forecast::settings;
use super::format::{self, INSTRUCTION_BYTES, REGISTERS, RESULT, operation, prior, source};
use super::{BlobError, gradient};
use crate::math::{Scalar, interpolate};
use crate::model::{Layout, State};
use crate::system::{
    self, Arguments, Between, FilterModel, Initial, MAX_INPUTS, MAX_PARAMETERS, MAX_SENSORS,
    MAX_STATES, Parameter, System,
};

/// The bytes of a table's point: x and y.
const POINT_BYTES: usize = 8;

/// A [`FilterModel`] of `N` states that runs from a blob.
/// [`Blob::equations`](super::Blob::equations) makes one.
#[derive(Debug, Clone)]
pub struct Equations<B, const N: usize> {
    bytes: B,
    part: Part,
}

/// Where something lies in the blob.
#[derive(Debug, Clone, Copy)]
struct Stretch(u16, u16);

/// The code of an equation, and that of its noise.
#[derive(Debug, Clone, Copy)]
struct Equation {
    mean: Stretch,
    noise: Stretch,
    /// Of the state or the sensor; 0 for none.
    wrap: f32,
}

#[derive(Debug, Clone)]
struct Part {
    layout: Layout,
    fingerprint: u32,
    learns: bool,
    inputs: Vec<Between, MAX_INPUTS, u8>,
    parameters: Vec<Parameter, MAX_PARAMETERS, u8>,
    tables: Vec<Stretch, { format::MAX_TABLES }, u8>,
    states: Vec<(Initial, Equation), MAX_STATES, u8>,
    sensors: Vec<Equation, MAX_SENSORS, u8>,
}

impl<B: AsRef<[u8]>, const N: usize> Equations<B, N> {
    pub(super) fn new(bytes: B, stretch: Range<usize>) -> Result<Self, BlobError> {
        let part = Part::read(Cursor::new(bytes.as_ref(), stretch)?)?;
        if part.states.len() != N {
            return Err(BlobError::States { found: part.states.len() });
        }
        let equations = Self { bytes, part };
        let fault = system::fault(&equations).or(equations.part.layout.fault());
        fault.map_or(Ok(equations), |name| Err(BlobError::Setting { name }))
    }

    /// Of no model, so that no filter accepts it.
    pub(crate) fn empty(bytes: B) -> Self {
        Self { bytes, part: Part::new(1.0) }
    }

    fn bytes(&self, Stretch(start, end): Stretch) -> &[u8] {
        self.bytes.as_ref().get(start.into()..end.into()).unwrap_or_default()
    }

    /// Runs one expression on cleared registers. Safe on any bytes.
    #[inline(never)]
    fn run<S: Scalar>(&self, code: Option<Stretch>, at: &Arguments<S, N>) -> S {
        let mut registers = [S::from(0.0); (REGISTERS - RESULT) as usize];
        let code = code.map_or(&[][..], |code| self.bytes(code));
        for &[operation, target, from, a, b, c, d] in code.as_chunks::<INSTRUCTION_BYTES>().0 {
            let (index, scale) = (usize::from(from % 8), f32::from_le_bytes([a, b, c, d]));
            let operand = match from & !7 {
                RESULT => registers[index] * scale,
                source::STATE => at.states[index.min(N - 1)] * scale,
                source::INPUT => S::from(at.inputs[index] * scale),
                source::ONE => S::from(scale),
                _ => S::from(at.parameters[usize::from(from) % MAX_PARAMETERS] * scale),
            };
            let register = &mut registers[usize::from(target % 8)];
            *register = match operation {
                operation::SET => operand,
                operation::ADD => *register + operand,
                operation::MULTIPLY => *register * operand,
                operation::DIVIDE => *register / operand,
                operation::LOOKUP.. => self.lookup(operation - operation::LOOKUP, operand),
                _ => apply(operation, *register, operand),
            };
        }
        registers[0]
    }

    fn differentiate(&self, equation: Option<Equation>, at: &Arguments<f32, N>) -> (f32, [f32; N]) {
        let code = equation.map_or(&[][..], |equation| self.bytes(equation.mean));
        gradient::run(code, at, |table, x| self.lookup(table, x))
    }

    #[inline(never)]
    fn lookup<S: Scalar>(&self, table: u8, at: S) -> S {
        let bytes = self.part.tables.get(usize::from(table)).map_or(&[][..], |&t| self.bytes(t));
        interpolate(at, bytes.as_chunks().0, point)
    }

    fn state(&self, index: usize) -> Option<Equation> {
        self.part.states.get(index).map(|&(_, equation)| equation)
    }
}

fn point(&[x0, x1, x2, x3, y0, y1, y2, y3]: &[u8; POINT_BYTES]) -> [f32; 2] {
    [[x0, x1, x2, x3], [y0, y1, y2, y3]].map(f32::from_le_bytes)
}

impl<B: AsRef<[u8]>, const N: usize> System<N> for Equations<B, N> {
    fn period(&self) -> f32 {
        self.part.layout.shape.period
    }

    fn initial(&self) -> [Initial; N] {
        core::array::from_fn(|i| self.part.states.get(i).map_or(Initial::new(0.0, 0.0), |s| s.0))
    }

    fn inputs(&self) -> &[Between] {
        &self.part.inputs
    }

    fn parameters(&self) -> &[Parameter] {
        &self.part.parameters
    }

    fn learns(&self) -> bool {
        self.part.learns
    }

    fn state_wrap(&self, state: usize) -> Option<f32> {
        Some(self.part.states.get(state)?.1.wrap).filter(|&wrap| wrap > 0.0)
    }

    fn sensor_wrap(&self, sensor: usize) -> Option<f32> {
        Some(self.part.sensors.get(sensor)?.wrap).filter(|&wrap| wrap > 0.0)
    }

    fn sensors(&self) -> usize {
        self.part.sensors.len()
    }

    fn drift<S: Scalar>(&self, at: &Arguments<S, N>) -> [S; N] {
        core::array::from_fn(|i| self.run(self.state(i).map(|state| state.mean), at))
    }

    fn diffusion(&self, at: &Arguments<f32, N>) -> [f32; N] {
        core::array::from_fn(|i| self.run(self.state(i).map(|state| state.noise), at))
    }

    fn reads<S: Scalar>(&self, sensor: usize, at: &Arguments<S, N>) -> S {
        self.run(self.part.sensors.get(sensor).map(|sensor| sensor.mean), at)
    }

    fn noise(&self, sensor: usize, at: &Arguments<f32, N>) -> f32 {
        self.run(self.part.sensors.get(sensor).map(|sensor| sensor.noise), at)
    }

    fn drift_with_jacobian(&self, at: &Arguments<f32, N>) -> ([f32; N], [[f32; N]; N]) {
        let (mut drift, mut jacobian) = ([0.0; N], [[0.0; N]; N]);
        for i in 0..N {
            (drift[i], jacobian[i]) = self.differentiate(self.state(i), at);
        }
        (drift, jacobian)
    }

    fn reads_with_gradient(&self, sensor: usize, at: &Arguments<f32, N>) -> (f32, [f32; N]) {
        self.differentiate(self.part.sensors.get(sensor).copied(), at)
    }
}

impl<B: AsRef<[u8]>, const N: usize> FilterModel<N> for Equations<B, N> {
    fn layout(&self) -> &Layout {
        &self.part.layout
    }

    fn fingerprint(&self) -> u32 {
        self.part.fingerprint
    }
}

impl Part {
    fn new(period: f32) -> Self {
        Self {
            layout: Layout::new(period, 1),
            fingerprint: 0,
            learns: true,
            inputs: Vec::new(),
            parameters: Vec::new(),
            tables: Vec::new(),
            states: Vec::new(),
            sensors: Vec::new(),
        }
    }

    fn read(mut cursor: Cursor) -> Result<Self, BlobError> {
        let whole = cursor.rest();
        let [states, sensors, inputs, parameters, tables, learns] = cursor.array()?;
        require(learns <= 1, "learn")?;
        let mut part = Self { learns: learns == 1, ..Self::new(cursor.positive("period")?) };
        for _ in 0..inputs {
            let between = [Between::Previous, Between::Linear].get(usize::from(cursor.u8()?));
            require(between.is_some_and(|&between| part.inputs.push(between).is_ok()), "inputs")?;
        }
        for _ in 0..parameters {
            require(part.parameters.push(parameter(&mut cursor)?).is_ok(), "parameters")?;
        }
        for _ in 0..tables {
            require(part.tables.push(table(&mut cursor)?).is_ok(), "tables")?;
        }
        for _ in 0..states {
            let initial = Initial::new(cursor.finite("initial")?, cursor.finite("initial")?);
            let equation = part.equation(&mut cursor, states)?;
            require(part.states.push((initial, equation)).is_ok(), "states")?;
        }
        for _ in 0..sensors {
            let equation = part.equation(&mut cursor, states)?;
            require(part.sensors.push(equation).is_ok(), "sensors")?;
        }
        // Of the equations alone: the layout has a checksum of its own.
        part.fingerprint = format::checksum(&whole[..whole.len() - cursor.rest().len()]);
        part.layout = settings(&mut cursor, part.layout.shape.period)?.with_inputs(inputs.into());
        let sensor = State::new(system::physical(&part.parameters) as u8);
        for _ in 0..sensors {
            let within = cursor.optional("tolerance")?.map(|within| sensor.within(within));
            part.layout = part.layout.with_sensor(within.unwrap_or(sensor));
        }
        cursor.finish().map(|()| part)
    }

    fn equation(&self, cursor: &mut Cursor, states: u8) -> Result<Equation, BlobError> {
        let wrap = cursor.optional("wrap")?.unwrap_or(0.0);
        Ok(Equation { wrap, mean: self.code(cursor, states)?, noise: self.code(cursor, states)? })
    }

    /// Checks that each instruction is known, and names only what the system has.
    fn code(&self, cursor: &mut Cursor, states: u8) -> Result<Stretch, BlobError> {
        let among = |byte: u8, first: u8, count: usize| {
            byte.checked_sub(first).is_some_and(|index| usize::from(index) < count)
        };
        let (count, start) = (cursor.u8()?, cursor.position());
        for _ in 0..count {
            let offset = cursor.position();
            let [operation, target, from, scale @ ..] = cursor.array::<INSTRUCTION_BYTES>()?;
            let is_known = operation <= operation::SIGN
                || among(operation, operation::LOOKUP, self.tables.len());
            let can_read = (RESULT..REGISTERS).contains(&from)
                || from == source::ONE
                || among(from, source::STATE, MAX_STATES.min(states.into()))
                || among(from, source::INPUT, self.inputs.len())
                || among(from, source::PARAMETER, self.parameters.len());
            let can_write = (RESULT..REGISTERS).contains(&target);
            if !(is_known && can_read && can_write && f32::from_le_bytes(scale).is_finite()) {
                return Err(BlobError::Instruction { offset });
            }
        }
        Ok(Stretch(start as u16, cursor.position() as u16))
    }
}

fn parameter(cursor: &mut Cursor) -> Result<Parameter, BlobError> {
    let kind = cursor.u8()?;
    let mut number = || cursor.finite("parameters");
    match kind {
        prior::POSITIVE => Ok(Parameter::positive(number()?, number()?)),
        prior::SIGNED => Ok(Parameter::signed(number()?, number()?)),
        prior::BOUNDED => Ok(Parameter::bounded(number()?, number()?, number()?)),
        prior::NOISE_LEVEL => Ok(Parameter::noise_level(number()?, number()?)),
        _ => Err(BlobError::Setting { name: "parameters" }),
    }
}

fn table(cursor: &mut Cursor) -> Result<Stretch, BlobError> {
    let (count, start) = (cursor.u8()?, cursor.position());
    require((2..=format::MAX_POINTS).contains(&count.into()), "tables")?;
    let mut last = f32::NEG_INFINITY;
    for _ in 0..count {
        let (x, _) = (cursor.finite("tables")?, cursor.finite("tables")?);
        require(core::mem::replace(&mut last, x) < x, "tables")?;
    }
    Ok(Stretch(start as u16, cursor.position() as u16))
}
