//! Windows for a model that came as a blob.

use core::ops::DerefMut;

use super::engine::Engine;
use super::error::{PathError, Result};
use super::{Channel, Plan, Window};
use crate::blob::Dynamics;

impl Plan {
    /// The plan of a model file's `[reconstruct]` table. Each measured state is a channel.
    ///
    /// # Errors
    /// If the blob was not compiled for reconstructing.
    pub fn of_blob<B: AsRef<[u8]>>(model: &Dynamics<B>) -> Result<Self> {
        let windows = model.windows().ok_or(PathError::Setting { name: "reconstruct" })?;
        let mut plan = Self::new(model.period(), windows.steps, windows.wakes)
            .with_wakes(windows.wakes, windows.audit)
            .with_delta(windows.delta);
        plan.radius = windows.radius;
        for (index, state) in model.states().iter().enumerate() {
            plan = plan.with_state(state.initial_mean, state.initial_sd);
            if state.measured {
                let mut channel = Channel::state(index, state.noise);
                channel.tolerance = state.tolerance;
                plan = plan.with_channel(channel);
            }
        }
        plan.shape = *model.shape();
        Ok(plan)
    }
}

impl<B: AsRef<[u8]>, M: DerefMut<Target = [f32]>> Window<Dynamics<B>, M> {
    /// As [`new`](Self::new), for a blob of any size, with a plan made from [`Plan::of_blob`].
    ///
    /// This links the fit for all four sizes. `Window::new::<D>` takes a blob too, and links one.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn from_blob(model: Dynamics<B>, plan: Plan, memory: M, seed: u64) -> Result<Self> {
        let engine = match model.states().len() {
            1 => Engine::new::<1>(&model, &plan),
            2 => Engine::new::<2>(&model, &plan),
            3 => Engine::new::<3>(&model, &plan),
            _ => Engine::new::<4>(&model, &plan),
        };
        Self::with_engine(engine?, model, plan, memory, seed)
    }
}
