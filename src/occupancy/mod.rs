//! How many waves of a launch are resident at once, what limits them and what would help.
//!
//! Describe a [`Launch`], evaluate it on a processor, and ask the [`Occupancy`] for advice.
//!
//! ```
//! use isa_info::occupancy::{Launch, Limiter};
//!
//! let launch = Launch::new().vgprs(156).workgroup_size(256);
//! let occupancy = launch.on(isa_info::processor("gfx906")?)?;
//! assert_eq!(occupancy.waves_per_simd(), 1);
//! assert!(occupancy.limiters().contains(Limiter::Vgprs));
//! assert_eq!(occupancy.next_step().unwrap().vgprs, 128);
//! assert_eq!(occupancy.next_step_text().unwrap(), "28 fewer VGPRs give 2 waves");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
mod calculation;
mod curves;
mod launch;
mod limiter;
mod llvm;
mod model;
mod wording;

pub use advice::{Budget, GridFill, SizePoint};
#[doc(hidden)]
pub use calculation::{Calculation, Questions};
pub use curves::{Axis, Step, vgpr_steps};
pub(crate) use launch::ASSUMED_WORKGROUP_SIZE;
pub use launch::{InvalidLaunch, Launch};
pub use limiter::{Limiter, Limiters};
pub use model::{LaunchError, Occupancy};
