//! Where a topology is, and reading its files.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::properties::{InvalidProperty, Properties};
use super::{DeviceError, DriverFigures, PciAddress};

const SYSTEM_ROOT: &str = "/sys/class/kfd/kfd/topology";
const SYSTEM_NORETRY: &str = "/sys/module/amdgpu/parameters/noretry";
/// sysfs gives a file one page at most.
const MAX_FILE_BYTES: u64 = 64 << 10;
const SRAMECC_CAPABILITY: u64 = 0x0400_0000;
/// The `heap_type`s of device memory; 0 is the system's.
const DEVICE_HEAPS: [u32; 2] = [1, 2];

/// The place to read a machine from.
#[derive(Clone, Debug)]
pub struct Topology {
    pub(super) root: PathBuf,
    pub(super) dev: Option<PathBuf>,
    noretry: PathBuf,
    /// A machine without the driver has no tree, which is an answer and no error.
    may_be_absent: bool,
}

/// A file or folder of a node that could not be read.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Damage {
    /// The node's number.
    pub node: u32,
    /// The file or folder.
    pub path: String,
    /// What is wrong with it.
    pub message: String,
}

impl Damage {
    fn new(node: u32, path: &Path, error: io::Error) -> Self {
        Self { node, path: path.display().to_string(), message: error.to_string() }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.message)
    }
}

/// What a tree says, before the database and the environment have their turn.
#[derive(Default)]
pub(super) struct Tree {
    pub cpus: Vec<u32>,
    pub gpus: Vec<GpuNode>,
    pub hidden: Vec<u32>,
    pub damaged: Vec<Damage>,
    /// The driver's parameter, unless it is left to the driver.
    pub noretry: Option<bool>,
}

pub(super) struct GpuNode {
    pub number: u32,
    pub figures: DriverFigures,
    pub has_cpu_cores: bool,
    pub vendor_id: Option<u16>,
    pub device_id: Option<u16>,
    pub address: Option<PciAddress>,
    pub unique_id: Option<u64>,
    pub render_minor: Option<u32>,
    pub sramecc: Option<bool>,
    pub memory_bytes: Option<u64>,
}

impl Topology {
    /// This machine's `/sys` and `/dev`.
    pub fn system() -> Self {
        Self {
            root: SYSTEM_ROOT.into(),
            dev: Some("/dev".into()),
            noretry: SYSTEM_NORETRY.into(),
            may_be_absent: true,
        }
    }

    /// A copy of some machine's tree: a folder that holds `nodes/`. No device file is looked at.
    /// A file `noretry` in it stands for the driver's parameter of that name.
    pub fn recorded(root: impl Into<PathBuf>) -> Self {
        let root: PathBuf = root.into();
        Self { noretry: root.join("noretry"), root, dev: None, may_be_absent: false }
    }

    /// The tree that `ISA_INFO_TOPOLOGY` names, or else this machine's.
    pub fn from_process() -> Self {
        let root = std::env::var_os("ISA_INFO_TOPOLOGY").filter(|root| !root.is_empty());
        root.map_or_else(Self::system, Self::recorded)
    }

    /// Looks for `kfd` and `dri/` in `dev`, as for a container's root seen from outside.
    pub fn with_dev(self, dev: impl Into<PathBuf>) -> Self {
        Self { dev: Some(dev.into()), ..self }
    }

    pub(super) fn render_node(&self, minor: Option<u32>) -> Option<PathBuf> {
        Some(self.dev.as_ref()?.join("dri").join(format!("renderD{}", minor?)))
    }

    fn read_noretry(&self) -> Option<bool> {
        match read_file(&self.noretry).ok()?.trim_ascii() {
            b"0" => Some(false),
            b"1" => Some(true),
            _ => None,
        }
    }

    pub(super) fn read(&self) -> Result<Tree, DeviceError> {
        let folders = match numbered_entries(&self.root.join("nodes")) {
            Ok(folders) => folders,
            Err(error) if self.may_be_absent && error.kind() == ErrorKind::NotFound => Vec::new(),
            Err(cause) => return Err(DeviceError::Topology { root: self.root.clone(), cause }),
        };
        let mut tree = Tree { noretry: self.read_noretry(), ..Tree::default() };
        for (number, folder) in folders {
            let path = folder.join("properties");
            match read_node(number, &path) {
                Ok(None) => tree.cpus.push(number),
                Ok(Some(mut node)) => {
                    tree.damaged.extend(node.read_memory(&folder.join("mem_banks")).err());
                    tree.gpus.push(node);
                }
                // What the driver answers for a GPU outside the device cgroup.
                Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                    tree.hidden.push(number)
                }
                Err(error) => tree.damaged.push(Damage::new(number, &path, error)),
            }
        }
        Ok(tree)
    }
}

/// `None` for a CPU.
fn read_node(number: u32, path: &Path) -> io::Result<Option<GpuNode>> {
    let properties = read_properties(path)?;
    match properties.get("simd_count").map_err(io::Error::other)? {
        None => Err(io::Error::other("there is no simd_count line")),
        Some(0) => Ok(None),
        Some(simds) => GpuNode::new(number, simds, &properties).map(Some).map_err(io::Error::other),
    }
}

impl GpuNode {
    fn new(number: u32, simd_count: u32, file: &Properties) -> Result<Self, InvalidProperty> {
        let domain = file.get("domain")?.unwrap_or(0);
        Ok(Self {
            number,
            figures: DriverFigures {
                gfx_target_version: file.nonzero("gfx_target_version")?,
                simd_count,
                simd_per_cu: file.nonzero("simd_per_cu")?,
                max_waves_per_simd: file.nonzero("max_waves_per_simd")?,
                wave_front_size: file.nonzero("wave_front_size")?,
                lds_size_in_kb: file.nonzero("lds_size_in_kb")?,
                num_xcc: file.nonzero("num_xcc")?.unwrap_or(1),
                clock_mhz: file.nonzero("max_engine_clk_fcompute")?,
                memory_bus_bits: None,
                memory_clock_mhz: None,
            },
            has_cpu_cores: file.nonzero::<u32>("cpu_cores_count")?.is_some(),
            vendor_id: file.nonzero("vendor_id")?,
            device_id: file.nonzero("device_id")?,
            address: file.get("location_id")?.map(|location| PciAddress { domain, location }),
            unique_id: file.nonzero("unique_id")?,
            render_minor: file.nonzero("drm_render_minor")?,
            sramecc: file.get::<u64>("capability")?.map(|bits| bits & SRAMECC_CAPABILITY != 0),
            // Only old kernels fill this in; the banks replace it.
            memory_bytes: file.nonzero("local_mem_size")?,
        })
    }

    pub fn compute_units(&self) -> Option<u32> {
        self.figures.simd_count.checked_div(self.figures.simd_per_cu?).filter(|&units| units > 0)
    }

    fn read_memory(&mut self, folder: &Path) -> Result<(), Damage> {
        let banks = match numbered_entries(folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            banks => banks.map_err(|error| Damage::new(self.number, folder, error))?,
        };
        let mut total = 0u64;
        for (_, bank) in banks {
            let path = bank.join("properties");
            let add = |file| {
                let bytes = self.read_bank(&file).map_err(io::Error::other)?;
                total.checked_add(bytes).ok_or_else(|| io::Error::other("the sizes overflow"))
            };
            total = read_properties(&path)
                .and_then(add)
                .map_err(|error| Damage::new(self.number, &path, error))?;
        }
        self.memory_bytes = Some(total).filter(|&total| total > 0).or(self.memory_bytes);
        Ok(())
    }

    /// Notes the bus of a bank of device memory, and returns how much of that the bank holds.
    fn read_bank(&mut self, file: &Properties) -> Result<u64, InvalidProperty> {
        if !file.get("heap_type")?.is_some_and(|heap| DEVICE_HEAPS.contains(&heap)) {
            return Ok(0);
        }
        let figures = &mut self.figures;
        figures.memory_bus_bits = figures.memory_bus_bits.or(file.nonzero("width")?);
        figures.memory_clock_mhz = figures.memory_clock_mhz.or(file.nonzero("mem_clk_max")?);
        Ok(file.get("size_in_bytes")?.unwrap_or(0))
    }
}

/// The entries whose names are numbers, in the order of those numbers.
fn numbered_entries(folder: &Path) -> io::Result<Vec<(u32, PathBuf)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if let Ok(number) = entry.file_name().to_string_lossy().parse() {
            entries.push((number, entry.path()));
        }
    }
    entries.sort();
    Ok(entries)
}

fn read_properties(path: &Path) -> io::Result<Properties> {
    Ok(Properties::parse(&read_file(path)?))
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a FIFO would wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let mut bytes = Vec::with_capacity(4096);
    if File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("larger than any file that the driver writes"));
    }
    Ok(bytes)
}
