//! What a baseline calls each binary: its name, and folders only where names clash.

use foldhash::HashMap;

use super::binary::Binary;
use crate::grouping::grouped;

/// For each binary the shortest label that is not taken, and that none with other `content` has.
pub(super) fn shortest_labels(
    binaries: &[Binary],
    content: impl Fn(usize) -> u64,
    is_taken: impl Fn(&str) -> bool,
) -> Vec<String> {
    let mut labels = vec![String::new(); binaries.len()];
    for numbers in grouped(0..binaries.len(), |&number| &binaries[number].stem) {
        let is_alone = numbers.len() == 1;
        let with_content =
            |&number: &usize| (&binaries[number], if is_alone { 0 } else { content(number) });
        let namesakes = Namesakes::of(numbers.iter().map(with_content).collect());
        for number in numbers {
            labels[number] = namesakes.label(&binaries[number], &is_taken);
        }
    }
    labels
}

/// The binaries of one stem.
struct Namesakes<'a> {
    /// The number of folders that all their paths start with.
    shared_folders: usize,
    /// The content of those that have these last folders; `None` if it differs.
    by_ending: HashMap<&'a [String], Option<u64>>,
    /// The same for those that are in this very folder.
    by_folder: HashMap<&'a [String], Option<u64>>,
}

impl<'a> Namesakes<'a> {
    fn of(binaries: Vec<(&'a Binary, u64)>) -> Self {
        let first = &binaries[0].0.folders;
        let (mut shared_folders, mut by_ending, mut by_folder) =
            (first.len(), HashMap::default(), HashMap::default());
        for (binary, content) in binaries {
            let folders = &binary.folders[..];
            let shared = first.iter().zip(folders).take_while(|(a, b)| a == b).count();
            shared_folders = shared_folders.min(shared);
            let note = |known: &mut HashMap<_, _>, key| {
                let known: &mut Option<u64> = known.entry(key).or_insert(Some(content));
                *known = known.filter(|&other| other == content);
            };
            (0..=folders.len()).for_each(|start| note(&mut by_ending, &folders[start..]));
            note(&mut by_folder, folders);
        }
        Self { shared_folders, by_ending, by_folder }
    }

    fn label(&self, binary: &Binary, is_taken: impl Fn(&str) -> bool) -> String {
        let depth = binary.folders.len();
        // Only versions that lie side by side, such as libk.so.1 and libk.so.2, keep their number.
        let has_rival = self.by_folder[&binary.folders[..]].is_none();
        let name = if has_rival { &binary.name } else { &binary.stem };
        for folders in binary.least_folders()..depth {
            // The longest label wins, so one that has all its own folders is safe from the rest.
            let is_distinct = folders >= depth - self.shared_folders
                || self.by_ending[&binary.folders[depth - folders..]].is_some();
            let label = binary.label(folders, name);
            if is_distinct && !is_taken(&label) {
                return label;
            }
        }
        binary.label(depth, name)
    }
}
