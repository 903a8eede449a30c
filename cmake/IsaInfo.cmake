# Lints a target's AMD GPU code after each build. `isa-info cmake` prints this file.
#
#   isa_info_lint(<target>
#                 [REQUIRE_TARGETS <gpu>...] [NO_REQUIRED_TARGETS]
#                 [CONFIG <file>] [BASELINE <file>] [MIN_WAVES <n>] [ROCM <version>]
#                 [DENY <rule>...] [WARN <rule>...] [ALLOW <rule>...] [ALLOW_EMPTY]
#                 [CODE] [EXCLUDE <glob>...] [ARGS <argument>...])
#
# Call it in the directory that creates the target, once the target has its architectures. Without
# REQUIRE_TARGETS, the required GPUs are the first that is set of the target's HIP_ARCHITECTURES,
# CMAKE_HIP_ARCHITECTURES, GPU_TARGETS and AMDGPU_TARGETS; OFF there requires none. Paths are relative
# to the current source directory, which is also where the search for isa-info.toml starts. Set
# ISA_INFO_EXECUTABLE if isa-info is not on PATH.
#
# CODE turns on the rules that read machine code; with -gline-tables-only they point at source lines.
#
# To record the first baseline or accept a change, build with ISA_INFO_ACCEPT=1 in the environment.
# The target isa_info_lint checks every such target again, also those that are up to date.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...3.25)

# The nearest isa-info.toml from the current source directory upwards, or nothing.
function(_isa_info_find_config result)
  set(folder "${CMAKE_CURRENT_SOURCE_DIR}")
  set(below "")
  while(NOT folder STREQUAL below)
    if(EXISTS "${folder}/isa-info.toml")
      set(${result} "${folder}/isa-info.toml" PARENT_SCOPE)
      return()
    endif()
    set(below "${folder}")
    get_filename_component(folder "${folder}" DIRECTORY)
  endwhile()
endfunction()

function(isa_info_lint target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALLOW_EMPTY;CODE;NO_REQUIRED_TARGETS"
    "CONFIG;BASELINE;MIN_WAVES;ROCM" "REQUIRE_TARGETS;DENY;WARN;ALLOW;EXCLUDE;ARGS")
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "isa_info_lint: there is no target named ${target}")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "isa_info_lint: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "isa_info_lint: no value after ${arg_KEYWORDS_MISSING_VALUES}")
  endif()
  find_program(ISA_INFO_EXECUTABLE isa-info DOC "The isa-info command")
  if(NOT ISA_INFO_EXECUTABLE)
    message(FATAL_ERROR "isa_info_lint: isa-info is not on PATH; install it or set ISA_INFO_EXECUTABLE")
  endif()

  set(options "")
  if(NOT arg_NO_REQUIRED_TARGETS)
    get_target_property(own_architectures ${target} HIP_ARCHITECTURES)
    foreach(source arg_REQUIRE_TARGETS own_architectures CMAKE_HIP_ARCHITECTURES GPU_TARGETS AMDGPU_TARGETS)
      set(gpus "${${source}}")
      if(gpus STREQUAL "" OR gpus MATCHES "NOTFOUND$")
        continue()
      elseif(gpus)
        # These choose what to build, and name no GPU.
        list(REMOVE_ITEM gpus native all amdgcnspirv)
        list(TRANSFORM gpus PREPEND "--require-target=" OUTPUT_VARIABLE options)
      endif()
      break()
    endforeach()
  endif()

  if(NOT DEFINED arg_CONFIG)
    _isa_info_find_config(arg_CONFIG)
  endif()
  # A change to these has to link the target again. As link dependencies they would have to exist,
  # which the first baseline does not, and Ninja ignores those of a static library. So their hashes
  # become part of the command.
  set(hashes "")
  foreach(keyword CONFIG BASELINE)
    if(DEFINED arg_${keyword})
      get_filename_component(arg_${keyword} "${arg_${keyword}}" ABSOLUTE)
      if(EXISTS "${arg_${keyword}}")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${arg_${keyword}}")
        file(MD5 "${arg_${keyword}}" hash)
        list(APPEND hashes ${hash})
      endif()
    endif()
  endforeach()
  foreach(keyword CONFIG BASELINE MIN_WAVES ROCM DENY WARN ALLOW EXCLUDE)
    string(TOLOWER ${keyword} option)
    string(REPLACE "_" "-" option ${option})
    foreach(value IN LISTS arg_${keyword})
      list(APPEND options "--${option}=${value}")
    endforeach()
  endforeach()
  if(arg_CODE)
    list(APPEND options --code)
  endif()
  if(arg_ALLOW_EMPTY)
    list(APPEND options --allow-empty)
  endif()

  set(settings WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_EXPAND_LISTS VERBATIM
    COMMENT "Linting the GPU code of ${target}")
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "OBJECT_LIBRARY")
    # An object library has no step after its build.
    set(lint "${ISA_INFO_EXECUTABLE}" lint "$<TARGET_OBJECTS:${target}>" ${options} ${arg_ARGS})
    add_custom_target(${target}_isa_info_lint ALL COMMAND ${lint} ${settings})
  else()
    set(lint "${ISA_INFO_EXECUTABLE}" lint "$<TARGET_FILE:${target}>" ${options} ${arg_ARGS})
    add_custom_command(TARGET ${target} POST_BUILD
      COMMAND ${lint} COMMAND "${CMAKE_COMMAND}" -E true ${hashes} ${settings})
    # A second call for one target adds a second check.
    if(NOT TARGET ${target}_isa_info_lint)
      add_custom_target(${target}_isa_info_lint)
    endif()
    add_custom_command(TARGET ${target}_isa_info_lint POST_BUILD COMMAND ${lint} ${settings})
  endif()
  add_dependencies(${target}_isa_info_lint ${target})
  if(NOT TARGET isa_info_lint)
    add_custom_target(isa_info_lint)
  endif()
  add_dependencies(isa_info_lint ${target}_isa_info_lint)
endfunction()
