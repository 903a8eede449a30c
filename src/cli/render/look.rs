//! Colour and width of human output.

use std::borrow::Cow;
use std::fmt::{self, Display};

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::Tone;

/// Less than this tells no two names apart, so a line wraps rather than cut one shorter.
pub(super) const LEAST_WIDTH: usize = 24;

/// Where text is going. The default is a pipe: no colour, and nothing cut or hidden.
#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    pub color: bool,
    /// The terminal's columns, if the output is one.
    pub width: Option<usize>,
}

impl Tone {
    pub(super) fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Accent => AnsiColor::Cyan.on_default(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Warning => AnsiColor::Yellow.on_default().bold(),
            Self::Bad => AnsiColor::Red.on_default().bold(),
        }
    }
}

struct Painted<T>(Style, T);

impl<T: Display> Display for Painted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_plain() {
            return self.1.fmt(f);
        }
        write!(f, "{}", self.0)?;
        self.1.fmt(f)?;
        write!(f, "{:#}", self.0)
    }
}

impl Look {
    /// `text` in the colour of `tone`. Width and alignment apply to the text alone.
    pub fn paint<T: Display>(self, tone: Tone, text: T) -> impl Display + use<T> {
        Painted(if self.color { tone.style() } else { Style::new() }, text)
    }

    /// `text` cut to what a terminal has left after `used` columns; whole for a pipe.
    pub fn fit(self, text: &str, used: usize) -> Cow<'_, str> {
        let Some(room) = self.width.map(|width| width.saturating_sub(used).max(LEAST_WIDTH)) else {
            return text.into();
        };
        if text.width() <= room {
            return text.into();
        }
        // Instances of a template differ at the end, so the cut is in the middle.
        fn take(chars: impl Iterator<Item = char>, mut room: usize) -> usize {
            let fitting = chars.take_while(|c| {
                room.checked_sub(c.width().unwrap_or(0)).map(|left| room = left).is_some()
            });
            fitting.map(char::len_utf8).sum()
        }
        let tail_room = room / 3;
        let (head, tail) =
            (take(text.chars(), room - tail_room - 1), take(text.chars().rev(), tail_room));
        format!("{}…{}", &text[..head], &text[text.len() - tail..]).into()
    }
}
