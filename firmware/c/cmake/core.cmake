# Finds out which core the program is compiled for.

# The language whose compiler is asked.
function(_sdecert_language out)
  get_property(enabled GLOBAL PROPERTY ENABLED_LANGUAGES)
  if("C" IN_LIST enabled)
    set(${out} C PARENT_SCOPE)
  elseif("CXX" IN_LIST enabled)
    set(${out} CXX PARENT_SCOPE)
  else()
    message(FATAL_ERROR
      "sdecert: add this folder to a project of your own, after project(NAME LANGUAGES C).")
  endif()
endfunction()

# Gives the Rust target, and whether the program has an FPU but passes floats in core registers.
function(_sdecert_ask_compiler language target_out is_softfp_out)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/core.c")
  if(language STREQUAL "CXX")
    string(APPEND source pp)
  endif()
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/core.c" "${source}" COPYONLY)

  # try_compile knows CMAKE_<LANG>_FLAGS. This target brings it those of add_compile_options.
  get_directory_property(options COMPILE_OPTIONS)
  add_library(sdecert_flags INTERFACE IMPORTED)
  set_property(TARGET sdecert_flags PROPERTY INTERFACE_COMPILE_OPTIONS "${options}")
  set(CMAKE_TRY_COMPILE_CONFIGURATION "${CMAKE_BUILD_TYPE}")
  try_compile(_sdecert_compiled "${CMAKE_CURRENT_BINARY_DIR}/core" SOURCES "${source}"
    LINK_LIBRARIES sdecert_flags OUTPUT_VARIABLE said)
  unset(_sdecert_compiled CACHE)

  if(SDECERT_RUST_TARGET)
    set(target "${SDECERT_RUST_TARGET}")
  elseif(said MATCHES "sdecert=([a-z0-9_.-]+)")
    set(target "${CMAKE_MATCH_1}")
  else()
    message(FATAL_ERROR "sdecert: the compiler did not say which core it compiles for. "
      "Mend what it reports, or set SDECERT_RUST_TARGET.\n${said}")
  endif()
  if(target STREQUAL "unknown")
    string(JOIN " " command "${CMAKE_${language}_COMPILER}" ${CMAKE_${language}_FLAGS} ${options})
    message(FATAL_ERROR "sdecert: no Rust target is known for the core and float ABI of\n"
      "  ${command}\n"
      "Put the core's flags, such as -mcpu and -mfloat-abi, in CMAKE_${language}_FLAGS, or in "
      "add_compile_options before sdecert is added: those of a single target are not seen. "
      "Or set SDECERT_RUST_TARGET.")
  endif()

  set(${target_out} "${target}" PARENT_SCOPE)
  if(said MATCHES "sdecert:softfp" AND target MATCHES "eabihf$")
    set(${is_softfp_out} TRUE PARENT_SCOPE)
  else()
    set(${is_softfp_out} FALSE PARENT_SCOPE)
  endif()
endfunction()
