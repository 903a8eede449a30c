//! What is to be listed of one code object.

use super::FunctionHead;
use super::marks::{MarkKind, Marking};
use super::source::Sources;
use crate::Request;
use crate::code::{CodeError, Function, Program};
use crate::code_object::Depth;
use crate::isa::Target;
use crate::scan::{Location, Object, Place, Problem, ReadError, Scanner};
use crate::text::printable;

/// How much to say of where an instruction comes from.
#[derive(Clone, Copy)]
pub enum SourceDetail {
    /// Nothing, so that no debug information is read.
    None,
    /// Its line.
    Line,
    /// Its line, and every call that it is inlined with.
    Inlined,
}

/// What a listing shows beside the code.
pub struct Extras {
    /// Source lines.
    pub source: SourceDetail,
    /// What the analyses add.
    pub marks: Vec<MarkKind>,
}

/// The chosen functions of one code object, with all that their listing needs.
pub struct Subject {
    location: Location,
    pub(super) place: Place,
    /// The same for a terminal.
    pub(super) place_text: String,
    pub(super) target: Target,
    pub(super) program: Program,
    /// Their indexes in the program.
    chosen: Vec<usize>,
    pub(super) sources: Option<Sources>,
    pub(super) marking: Option<Marking>,
}

impl Subject {
    /// A scanner that reads no more than a subject needs.
    pub fn scanner(request: &Request, extras: &Extras) -> Scanner {
        let needs_kernels = request.selection().picks_kernels() || !extras.marks.is_empty();
        let depth = if needs_kernels { Depth::Kernels } else { Depth::Headers };
        Scanner::for_request(request).depth(depth).for_decoding()
    }

    /// The kernels that `request` picks and their callees, or else all functions. Beside them is
    /// what could not be read.
    pub(super) fn open(
        object: &Object,
        request: &Request,
        extras: &Extras,
    ) -> (Option<Self>, Vec<Problem>) {
        let picks_kernels = request.selection().picks_kernels();
        if picks_kernels && object.code.kernels.is_empty() {
            return (None, Vec::new());
        }
        let problem = |cause| Problem { location: object.location.clone(), cause };
        let program = match Program::of(object) {
            Ok(program) => program,
            Err(CodeError::Read(cause)) => return (None, vec![problem(cause)]),
            // The scan reports these.
            Err(CodeError::UnknownInstructions(_)) => return (None, Vec::new()),
        };

        let mut faults = Vec::new();
        let functions = match picks_kernels {
            true => with_callees(&program, object, &mut faults),
            false => program.functions().iter().collect(),
        };
        let map = match extras.source {
            SourceDetail::None => Ok(None),
            SourceDetail::Line => program.line_map(&functions),
            SourceDetail::Inlined => program.source_map(&functions),
        };
        let sources = map.map_err(|cause| faults.push(cause)).ok().flatten().map(Sources::new);
        let place = object.location.place();
        let marking = || Marking::new(&extras.marks, &program, &object.code.kernels);
        let subject = Self {
            location: object.location.clone(),
            place_text: printable(&place.to_string()).into(),
            place,
            target: object.code.target,
            chosen: functions.iter().map(|function| function.index).collect(),
            marking: (!extras.marks.is_empty()).then(marking),
            program,
            sources,
        };
        (Some(subject), faults.into_iter().map(problem).collect())
    }

    /// The same with a copy of the code, so that it keeps no file open.
    pub fn load(
        object: &Object,
        request: &Request,
        extras: &Extras,
    ) -> (Option<Self>, Vec<Problem>) {
        let (mut subject, mut problems) = Self::open(object, request, extras);
        if let Some(Err(problem)) =
            subject.as_mut().map(|it| it.program.load().map_err(|cause| it.problem(cause)))
        {
            problems.push(problem);
            subject = None;
        }
        (subject, problems)
    }

    /// What is known of each function without decoding it.
    pub fn heads(&self) -> impl Iterator<Item = FunctionHead> {
        (0..self.len()).map(|index| FunctionHead::new(self, self.function(index)))
    }

    /// The number of functions.
    pub(super) fn len(&self) -> usize {
        self.chosen.len()
    }

    pub(super) fn function(&self, index: usize) -> &Function {
        &self.program.functions()[self.chosen[index]]
    }

    pub(super) fn problem(&self, cause: ReadError) -> Problem {
        Problem { location: self.location.clone(), cause }
    }
}

fn with_callees<'a>(
    program: &'a Program,
    object: &Object,
    faults: &mut Vec<ReadError>,
) -> Vec<&'a Function> {
    let mut kernels = Vec::new();
    for kernel in &object.code.kernels {
        kernels.extend(program.function_of(kernel).map_err(|cause| faults.push(cause)));
    }
    match program.possible_reach(kernels.iter().copied()) {
        Ok(reach) => reach.functions,
        Err(cause) => {
            faults.push(cause);
            kernels
        }
    }
}
