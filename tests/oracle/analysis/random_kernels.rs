//! HIP kernels with loops, branches, arrays and many live values, from a fixed pseudo-random sequence.

use std::fmt::Write;

pub struct Generator {
    state: u32,
    text: String,
    values: u32,
    has_array: bool,
    loops: u32,
}

impl Generator {
    pub fn source(seed: u32, kernels: usize) -> String {
        let text = "#include \"prelude.h\"\n".into();
        let mut generator = Self { state: seed, text, values: 0, has_array: false, loops: 0 };
        (0..kernels).for_each(|index| generator.kernel(index));
        generator.text
    }

    fn below(&mut self, limit: u32) -> u32 {
        self.state = self.state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.state >> 8) % limit
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    /// One kernel in four has too few registers.
    fn kernel(&mut self, index: usize) {
        let spills = index % 4 == 3;
        self.values = if spills { 70 + self.below(30) } else { 4 + self.below(50) };
        self.has_array = self.below(3) == 0;
        let limit = if spills { "__attribute__((amdgpu_num_vgpr(32)))" } else { "" };
        self.line(&format!(
            "KERNEL(256) {limit} k{index}(float *out, const float *in, const int *count, int n) {{"
        ));
        (0..self.values).for_each(|it| self.line(&format!("float v{it} = in[X + {}];", it * 256)));
        if self.has_array {
            // Stores at constant addresses are what could pass for spills. Elsewhere they would only
            // move after allocation, and so away from the pressure that LLVM prints.
            let how = if spills { "UNROLL" } else { "ROLLED" };
            self.line(&format!(
                "float table[72]; {how} for (int j = 0; j < 72; j++) table[j] = v0 * j;"
            ));
        }
        self.block(0, false);
        (0..self.values).for_each(|it| self.line(&format!("out[X + {}] = v{it};", it * 256)));
        self.line("}");
    }

    fn block(&mut self, depth: u32, is_in_loop: bool) {
        for _ in 0..2 + self.below(3) + 2 * u32::from(depth == 0) {
            let [a, b, c] = [(); 3].map(|()| self.below(self.values));
            let condition = match self.below(2) {
                0 => format!("v{a} > v{b}"),
                _ => format!("n > {c}"),
            };
            match self.below(if depth < 3 { 12 } else { 7 }) {
                0 if self.has_array => self.line(&format!("v{a} += table[(int)v{b} & 63];")),
                1 if is_in_loop => self.line(&format!("if ({condition}) break;")),
                2 => self.line(&format!("v{a} += in[(int)v{b}];")),
                3 => self.line(&format!("if (v{a} < 0) out[{c}] = v{b};")),
                0..7 => self.line(&format!("v{a} = v{a} * v{b} + v{c};")),
                7 | 8 => {
                    self.line(&format!("if ({condition}) {{"));
                    self.block(depth + 1, is_in_loop);
                    if self.below(2) == 0 {
                        self.line("} else {");
                        self.block(depth + 1, is_in_loop);
                    }
                    self.line("}");
                }
                _ => {
                    self.loops += 1;
                    let (i, end) = (self.loops, ["n", "count[X]"][self.below(2) as usize]);
                    self.line(&format!("ROLLED for (int i{i} = 0; i{i} < {end}; i{i}++) {{"));
                    self.block(depth + 1, true);
                    self.line("}");
                }
            }
        }
    }
}
