# The target sdecert::sdecert and the function sdecert_add_model. See docs/reference/c-library.md.
cmake_minimum_required(VERSION 3.21)
# No language is named, since a toolchain file for C++ alone would leave C to the host's compiler.
project(sdecert LANGUAGES NONE)

set(SDECERT_OPTIMISE size CACHE STRING "What the library is built for: size or speed")
set_property(CACHE SDECERT_OPTIMISE PROPERTY STRINGS size speed)
set(SDECERT_RUST_TARGET "" CACHE STRING "The Rust target, if not that which the compiler implies")
set(SDECERT_EXECUTABLE "" CACHE FILEPATH "The command that exports models, if not that on the PATH")
set(SDECERT_CARGO_DIR "$ENV{CARGO_TARGET_DIR}" CACHE PATH "Where cargo builds, if not in this build")

include(cmake/core.cmake)
include(cmake/rust.cmake)
include(cmake/model.cmake)

if(SDECERT_OPTIMISE STREQUAL "size")
  set(profile c-library)
elseif(SDECERT_OPTIMISE STREQUAL "speed")
  set(profile c-library-speed)
else()
  message(FATAL_ERROR "sdecert: set SDECERT_OPTIMISE to size or speed, not '${SDECERT_OPTIMISE}'.")
endif()

_sdecert_language(language)
_sdecert_ask_compiler(${language} target is_softfp)
_sdecert_require_rust_target(${target})
message(STATUS "sdecert: building for ${target}, optimised for ${SDECERT_OPTIMISE}")

_sdecert_cargo(sdecert_cargo archive
  TARGET ${target} PROFILE ${profile} PRODUCT libsdecert_c.a OPTIONS --package sdecert-c)

# prelink/README.md explains these steps.
set(recipe "${CMAKE_CURRENT_SOURCE_DIR}/prelink")
set(edits "@${recipe}/hide.args")
if(target MATCHES "-none")
  list(APPEND edits "@${recipe}/chip.args")
endif()
if(is_softfp)
  # They name the hard-float ABI, which differs only in floats passed by value. No call passes one.
  list(APPEND edits --remove-section=.ARM.attributes)
endif()
_sdecert_rust_tool(rust-lld linker)
_sdecert_rust_tool(rust-objcopy objcopy)
add_custom_command(
  OUTPUT sdecert.o
  COMMAND ${linker} -flavor gnu "@${recipe}/link.args" "${archive}" -o linked.o
  COMMAND ${objcopy} ${edits} linked.o sdecert.o
  DEPENDS "${archive}" prelink/link.args prelink/hide.args prelink/chip.args
  COMMENT "Prelinking sdecert"
  VERBATIM)

add_library(sdecert STATIC "${CMAKE_CURRENT_BINARY_DIR}/sdecert.o")
add_library(sdecert::sdecert ALIAS sdecert)
add_dependencies(sdecert sdecert_cargo)
set_target_properties(sdecert PROPERTIES LINKER_LANGUAGE ${language})
target_include_directories(sdecert INTERFACE include)
# Without it, the code for every size of model would end up in flash.
target_link_options(sdecert INTERFACE LINKER:--gc-sections)
