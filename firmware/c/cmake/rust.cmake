# Runs Rust's tools. They all work in this folder, so that rustup gives them the same toolchain.

find_program(SDECERT_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" PATHS "$ENV{HOME}/.cargo/bin"
  NO_CMAKE_FIND_ROOT_PATH)
get_filename_component(beside_cargo "${SDECERT_CARGO}" DIRECTORY)
find_program(SDECERT_RUSTC rustc HINTS "${beside_cargo}" NO_CMAKE_FIND_ROOT_PATH)
mark_as_advanced(SDECERT_CARGO SDECERT_RUSTC)
if(NOT SDECERT_CARGO OR NOT SDECERT_RUSTC)
  message(FATAL_ERROR
    "sdecert: cargo and rustc build the library. Install Rust from https://rustup.rs.")
endif()

# What `rustc --print` answers to the further arguments.
function(_sdecert_ask_rustc out)
  execute_process(COMMAND "${SDECERT_RUSTC}" --print ${ARGN}
    WORKING_DIRECTORY "${CMAKE_CURRENT_FUNCTION_LIST_DIR}"
    OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE
    ERROR_VARIABLE complaint RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "sdecert: rustc says\n${complaint}")
  endif()
  set(${out} "${answer}" PARENT_SCOPE)
endfunction()

# Stops unless the target's standard library is installed.
function(_sdecert_require_rust_target target)
  _sdecert_ask_rustc(folder target-libdir --target ${target})
  if(NOT IS_DIRECTORY "${folder}")
    message(FATAL_ERROR "sdecert: Rust lacks the target for this core. Run\n"
      "  rustup target add ${target}\n")
  endif()
endfunction()

# The command line of one of the LLVM tools that come with rustc.
function(_sdecert_rust_tool name out)
  _sdecert_ask_rustc(sysroot sysroot)
  _sdecert_ask_rustc(host host-tuple)
  find_program(_sdecert_tool ${name} PATHS "${sysroot}/lib/rustlib/${host}/bin"
    NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  if(NOT _sdecert_tool)
    message(FATAL_ERROR "sdecert: the Rust in ${sysroot} lacks ${name}. "
      "Install Rust from https://rustup.rs.")
  endif()
  # rust-objcopy does not find LLVM's shared library by itself.
  set(${out} "${CMAKE_COMMAND}" -E env "LD_LIBRARY_PATH=${sysroot}/lib" "${_sdecert_tool}"
    PARENT_SCOPE)
endfunction()

# Adds the target `name`, which has cargo bring PRODUCT up to date, and gives that file's path.
function(_sdecert_cargo name out)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "TARGET;PROFILE;PRODUCT" "OPTIONS;ENVIRONMENT")
  set(folder sdecert_cargo_target)
  if(SDECERT_CARGO_DIR)
    set(folder "${SDECERT_CARGO_DIR}")
  endif()
  get_filename_component(folder "${folder}" ABSOLUTE BASE_DIR "${CMAKE_BINARY_DIR}")
  set(product "${folder}/${arg_TARGET}/${arg_PROFILE}/${arg_PRODUCT}")
  # Make names its job server to cargo, but does not pass it on.
  add_custom_target(${name}
    COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MFLAGS ${arg_ENVIRONMENT}
      "${SDECERT_CARGO}" build --locked --target ${arg_TARGET} --profile ${arg_PROFILE}
      --target-dir "${folder}" ${arg_OPTIONS}
    BYPRODUCTS "${product}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_FUNCTION_LIST_DIR}"
    COMMENT "Building ${arg_PRODUCT} with cargo"
    USES_TERMINAL VERBATIM)
  set(${out} "${product}" PARENT_SCOPE)
endfunction()
