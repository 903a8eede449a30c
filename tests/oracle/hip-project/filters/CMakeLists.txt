add_library(filters STATIC kernels.hip)
isa_info_lint(filters BASELINE ../isa-info.baseline)
