//! Source lines for findings that were made without reading the code, or after it was closed.

use std::sync::Arc;

use foldhash::HashMap;

use crate::code_object::Kernel;
use crate::grouping::IndexMap;
use crate::lint::Finding;
use crate::lint::policy::Policy;
use crate::scan::{Location, Object};
use crate::symptoms::examine;

/// Only so much is opened again, so that a library with line tables is linted as fast as one without.
const MOST_OBJECTS: usize = 32;
const MOST_BYTES: u64 = 4 << 20;
/// The same where all code has been read once already.
const MOST_BYTES_WITH_CODE: u64 = 256 << 20;

/// Code objects with line tables, each with only the kernels that may have such a finding.
#[derive(Default)]
pub(in crate::lint) struct Revisits(IndexMap<Location, Object>);

#[cfg(feature = "code")]
fn has_lines(object: &Object) -> bool {
    object.image().and_then(|image| image.has_section(".debug_line")).unwrap_or(false)
}

#[cfg(not(feature = "code"))]
fn has_lines(_: &Object) -> bool {
    false
}

impl Revisits {
    /// What to keep of `object`, which is still open, for `kernels`.
    pub fn candidate(object: &Object, kernels: Vec<Kernel>) -> Option<Object> {
        let is_cheap = object.code.size <= MOST_BYTES && object.location.is_direct();
        (!kernels.is_empty() && is_cheap && has_lines(object)).then(|| object.with_kernels(kernels))
    }

    pub fn add(&mut self, object: Object) {
        if let Some(known) = self.0.get_mut(&object.location) {
            known.code.kernels.extend(object.code.kernels);
        } else if object.location.is_direct() {
            self.0.insert(object.location.clone(), object);
        }
    }

    /// Gives the first of `findings` their lines. The verdict does not depend on it, so code that
    /// cannot be read only leaves them without.
    pub fn locate(self, policy: &Policy<'_>, findings: &mut [Finding]) {
        if self.0.is_empty() {
            return;
        }
        let request = policy.request;
        let most_bytes = if policy.reads_code { MOST_BYTES_WITH_CODE } else { MOST_BYTES };
        let mut holders = HashMap::default();
        for (index, object) in self.0.values().enumerate().rev() {
            for record in request.records(object) {
                let key =
                    (Arc::clone(&record.name), object.code.target, crate::lint::copy_of(&record));
                holders.insert(key, index);
            }
        }
        let (mut examined, mut bytes) = (HashMap::default(), 0);
        for finding in findings.iter_mut().filter(|finding| finding.source.is_none()) {
            let (Some(name), Some(target), Some(rule)) =
                (&finding.kernel, finding.target, finding.shown_by)
            else {
                continue;
            };
            let holder = |copy: &_| holders.get(&(Arc::clone(name), target, Clone::clone(copy)));
            let Some(&index) = finding.copies().first().and_then(holder) else { continue };
            let object = &self.0[index];
            if !examined.contains_key(&index) {
                if examined.len() == MOST_OBJECTS || bytes + object.code.size > most_bytes {
                    continue;
                }
                bytes += object.code.size;
                examined.insert(index, examine(object, request, &|_, _| true).kernels);
            }
            let mut kernels = object.code.kernels.iter().zip(&examined[&index]);
            let own = kernels.find(|(kernel, _)| kernel.name == *name).and_then(|it| it.1.as_ref());
            if let Some(spot) =
                own.and_then(|own| own.spot_for(rule)).filter(|it| it.source.is_some())
            {
                (finding.address, finding.source) = (Some(spot.address), spot.source.clone());
            }
        }
    }
}
