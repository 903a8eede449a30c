//! Why bytes could not be read.

use std::io;
use std::sync::Arc;

pub(crate) type Result<T> = std::result::Result<T, ReadError>;

/// Why an input, or a part of one, could not be read.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The operating system refused.
    #[error(transparent)]
    Io(Arc<io::Error>),
    /// The data ends before something that it promises.
    #[error("cut short: {0} reaches past the end")]
    CutShort(&'static str),
    /// The data contradicts its format.
    #[error("damaged: {0}")]
    Damaged(String),
    /// The data is of a kind or version that this release cannot read.
    #[error("not supported: {0}")]
    Unsupported(String),
    /// The data is larger or more deeply nested than any real file.
    #[error("over the limit: {0}")]
    Limit(String),
    /// A file that was named directly is nothing that could hold GPU code.
    #[error("not a known format: expected a code object, bundle, host binary, archive or package")]
    UnknownFormat,
    /// A library keeps its device code in kpack archives, and none was found.
    #[error("its device code is in kpack archives, and none was found; tried {}", tried.join(", "))]
    MissingArchives {
        /// The paths that were tried.
        tried: Vec<String>,
    },
    /// The metadata lists this kernel, and no symbol leads to its descriptor.
    #[error("damaged: kernel {0} has no descriptor")]
    NoDescriptor(Arc<str>),
    /// The compiler could not lower input that is not machine code yet.
    #[error("cannot compile: {0}")]
    Compile(String),
    /// Input that is to be compiled needs a clang, and none was named or found.
    #[error("cannot compile: no clang in ROCm or on PATH")]
    NoCompiler,
    /// Input that is to be compiled names no processor, and neither does the request.
    #[error("cannot compile: it names no known processor")]
    NoCompileTarget,
}

pub(crate) fn damaged(what: impl ToString) -> ReadError {
    ReadError::Damaged(what.to_string())
}

/// Decoders pass our own errors through, and report bad data as I/O errors.
impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.downcast::<Self>() {
            Ok(ours) => ours,
            Err(error) if error.raw_os_error().is_some() => Self::Io(error.into()),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Self::CutShort("the data")
            }
            Err(error) => damaged(error),
        }
    }
}

impl From<ReadError> for io::Error {
    fn from(error: ReadError) -> Self {
        Self::other(error)
    }
}
