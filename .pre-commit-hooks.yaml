- id: isa-info-lint
  name: isa-info lint
  description: Lint built AMD GPU code. Name the built files or folders in `args`.
  entry: isa-info lint
  language: rust
  # It reads what the build wrote, and not the staged sources.
  pass_filenames: false
  always_run: true
