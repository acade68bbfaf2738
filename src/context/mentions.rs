//! The lines about files that are not sent, as far as there is room for them.

use super::{Room, render};

/// Beyond this, files are only counted.
const MAX_LINES: usize = 20;
/// The same within the one line of a wide search.
const MAX_SEARCHED: usize = 12;

pub(super) struct Mentions {
    limit: Room,
    room: usize,
    /// There is room at least to count what is left out.
    can_count: bool,
    lines: Vec<String>,
    unmentioned: usize,
}

impl Mentions {
    /// Those that follow `text`.
    pub fn after(text: &str, limit: Room) -> Self {
        let room = limit.after(text).size().checked_sub(render::mention_count(usize::MAX).len());
        Self { limit, room: room.unwrap_or(0), can_count: room.is_some(), lines: Vec::new(), unmentioned: 0 }
    }

    /// Says whether the line is added. If it is not, its file is counted.
    pub fn add_or_count(&mut self, line: String) -> bool {
        let fits = self.add(line);
        self.unmentioned += usize::from(!fits);
        fits
    }

    pub fn add(&mut self, line: String) -> bool {
        let Some(rest) = self.room.checked_sub(self.limit.measure(&line)) else { return false };
        let has_room = self.lines.len() < MAX_LINES;
        if has_room {
            self.room = rest;
            self.lines.push(line);
        }
        has_room
    }

    /// Says whether the line is added.
    pub fn add_searched(&mut self, paths: &[&str]) -> bool {
        let named = &paths[..paths.len().min(MAX_SEARCHED)];
        !paths.is_empty() && self.add(render::mention_searched(named, paths.len() - named.len()))
    }

    pub fn into_text(mut self) -> String {
        if self.unmentioned > 0 && self.can_count {
            self.lines.push(render::mention_count(self.unmentioned));
        }
        self.lines.concat()
    }
}
