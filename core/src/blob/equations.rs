//! The part of a blob that filters and learns.

use core::array;
use core::ops::Range;

use heapless::Vec;

use super::BlobError;
use super::cursor::Cursor;
use super::error::require;
use super::forecast::settings;
use super::format::{self, INSTRUCTION_BYTES, REGISTERS, RESULT, operation, prior, source};
use super::gradient::Gradients;
use super::machine::Machine;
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

/// The two parts of an equation.
const MEAN: usize = 0;
const NOISE: usize = 1;

#[derive(Debug, Clone, Copy)]
struct Equation {
    code: [Stretch; 2],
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
    initial: Vec<Initial, MAX_STATES, u8>,
    states: Vec<Equation, MAX_STATES, u8>,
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

    #[inline(always)]
    fn bytes(&self, Stretch(start, end): Stretch) -> &[u8] {
        self.bytes.as_ref().get(start.into()..end.into()).unwrap_or_default()
    }

    /// One `part` of each state's equation.
    #[inline(never)]
    fn of_states<S: Scalar, const K: usize>(
        &self,
        part: usize,
        at: &[Arguments<S, N>; K],
        results: &mut [[S; K]],
    ) {
        let mut machine = Machine::new(at);
        for (result, equation) in results.iter_mut().zip(&self.part.states) {
            *result = self.run(&mut machine, Some(equation), part);
        }
    }

    fn at_one_point<S: Scalar>(&self, part: usize, at: &Arguments<S, N>) -> [S; N] {
        let mut results = [S::from(0.0); N];
        self.of_states(part, array::from_ref(at), results.as_chunks_mut().0);
        results
    }

    #[inline(never)]
    fn of_sensor<S: Scalar>(&self, sensor: usize, part: usize, at: &Arguments<S, N>) -> S {
        self.run(&mut Machine::new(array::from_ref(at)), self.part.sensors.get(sensor), part)[0]
    }

    #[cfg_attr(optimised_for_speed, inline(always))]
    fn run<S: Scalar, const K: usize>(
        &self,
        machine: &mut Machine<S, N, K>,
        equation: Option<&Equation>,
        part: usize,
    ) -> [S; K] {
        let code = equation.map_or(&[][..], |equation| self.bytes(equation.code[part % 2]));
        machine.run(code, |table, x| self.lookup(table, x))
    }

    #[inline(never)]
    fn differentiate(
        &self,
        equations: &[Equation],
        at: &Arguments<f32, N>,
        values: &mut [f32],
        gradients: &mut [[f32; N]],
    ) {
        let mut machine = Machine::new(array::from_ref(at));
        let mut registers = Gradients::new(at.states[0]);
        for ((value, gradient), equation) in values.iter_mut().zip(gradients).zip(equations) {
            let code = self.bytes(equation.code[MEAN]);
            (*value, *gradient) =
                registers.run(&mut machine, code, |table, x| self.lookup(table, x));
        }
    }

    #[inline(never)]
    fn lookup<S: Scalar>(&self, table: u8, at: S) -> S {
        let bytes = self.part.tables.get(usize::from(table)).map_or(&[][..], |&t| self.bytes(t));
        interpolate(at, bytes.as_chunks().0, point)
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
        core::array::from_fn(|i| {
            self.part.initial.get(i).copied().unwrap_or(Initial::new(0.0, 0.0))
        })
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
        Some(self.part.states.get(state)?.wrap).filter(|&wrap| wrap > 0.0)
    }

    fn sensor_wrap(&self, sensor: usize) -> Option<f32> {
        Some(self.part.sensors.get(sensor)?.wrap).filter(|&wrap| wrap > 0.0)
    }

    fn sensors(&self) -> usize {
        self.part.sensors.len()
    }

    fn drift<S: Scalar>(&self, at: &Arguments<S, N>) -> [S; N] {
        self.at_one_point(MEAN, at)
    }

    fn diffusion(&self, at: &Arguments<f32, N>) -> [f32; N] {
        self.at_one_point(NOISE, at)
    }

    fn reads<S: Scalar>(&self, sensor: usize, at: &Arguments<S, N>) -> S {
        self.of_sensor(sensor, MEAN, at)
    }

    fn noise(&self, sensor: usize, at: &Arguments<f32, N>) -> f32 {
        self.of_sensor(sensor, NOISE, at)
    }

    const IS_INTERPRETED: bool = true;

    fn drifts<const K: usize>(&self, at: &[Arguments<f32, N>; K], drifts: &mut [[f32; K]; N]) {
        self.of_states(MEAN, at, drifts);
    }

    fn drift_with_jacobian(&self, at: &Arguments<f32, N>) -> ([f32; N], [[f32; N]; N]) {
        // Every entry is overwritten, and zeros would take a call to fill in.
        let (mut drift, mut jacobian) = (at.states, [at.states; N]);
        self.differentiate(&self.part.states, at, &mut drift, &mut jacobian);
        (drift, jacobian)
    }

    fn reads_with_gradient(&self, sensor: usize, at: &Arguments<f32, N>) -> (f32, [f32; N]) {
        let (mut value, mut gradient) = ([0.0], [[0.0; N]]);
        let sensors = self.part.sensors.get(sensor..).unwrap_or_default();
        self.differentiate(sensors, at, &mut value, &mut gradient);
        (value[0], gradient[0])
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
            initial: Vec::new(),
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
            require(
                part.initial.push(initial).is_ok() && part.states.push(equation).is_ok(),
                "states",
            )?;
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
        Ok(Equation { wrap, code: [self.code(cursor, states)?, self.code(cursor, states)?] })
    }

    /// Checks that each instruction is known, and reads only what the system has or the code has set.
    fn code(&self, cursor: &mut Cursor, states: u8) -> Result<Stretch, BlobError> {
        let among = |byte: u8, first: u8, count: usize| {
            byte.checked_sub(first).is_some_and(|index| usize::from(index) < count)
        };
        let (count, start) = (cursor.u8()?, cursor.position());
        // One bit for each register that has a value.
        let mut set = 1u16 << RESULT;
        for _ in 0..count {
            let offset = cursor.position();
            let [operation, target, from, scale @ ..] = cursor.array::<INSTRUCTION_BYTES>()?;
            let is_known = operation <= operation::SIGN
                || among(operation, operation::LOOKUP, self.tables.len());
            let is_set = |register| register < REGISTERS && set >> register & 1 == 1;
            let can_read = is_set(from)
                || from == source::ONE
                || among(from, source::STATE, MAX_STATES.min(states.into()))
                || among(from, source::INPUT, self.inputs.len())
                || among(from, source::PARAMETER, self.parameters.len());
            let reads_target = (operation::ADD..operation::SIN).contains(&operation);
            let can_write =
                (RESULT..REGISTERS).contains(&target) && (!reads_target || is_set(target));
            if !(is_known && can_read && can_write && f32::from_le_bytes(scale).is_finite()) {
                return Err(BlobError::Instruction { offset });
            }
            set |= 1 << target;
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
