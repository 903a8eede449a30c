add_library(solver SHARED kernels.hip)
set_target_properties(solver PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
isa_info_lint(solver)
