# Exports model files as headers.

# Gives `target` the header NAME.h of the model file NAME.toml, and exports it again on any change.
function(sdecert_add_model target model)
  get_filename_component(model "${model}" ABSOLUTE)
  get_filename_component(name "${model}" NAME_WLE)
  string(MAKE_C_IDENTIFIER "${target}_${name}_model" step)
  if(ARGN OR NOT TARGET ${target})
    message(FATAL_ERROR "sdecert: call sdecert_add_model(TARGET MODEL.toml) once for each model, "
      "after the add_executable or add_library of ${target}.")
  elseif(NOT EXISTS "${model}")
    message(FATAL_ERROR "sdecert: there is no model file ${model}.")
  elseif(TARGET ${step})
    message(FATAL_ERROR "sdecert: ${target} has a model called ${name} already. Rename one file.")
  endif()

  _sdecert_command(command)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/sdecert_models/${target}")
  add_custom_command(
    OUTPUT "${folder}/${name}.h"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${command}" export "${model}" --format c --out "${folder}/${name}.h"
    DEPENDS "${model}" "${command}"
    COMMENT "Exporting ${name}.h"
    VERBATIM)
  # A step of its own serves a target of any folder.
  add_custom_target(${step} DEPENDS "${folder}/${name}.h")
  if(TARGET sdecert_command)
    add_dependencies(${step} sdecert_command)
  endif()
  add_dependencies(${target} ${step})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
endfunction()

# The path of `sdecert`: the one named, or an installed one of this version, or one that is built.
function(_sdecert_command out)
  get_property(command GLOBAL PROPERTY _SDECERT_COMMAND)
  if(NOT command AND SDECERT_EXECUTABLE)
    set(command "${SDECERT_EXECUTABLE}")
    if(NOT IS_ABSOLUTE "${command}" OR NOT EXISTS "${command}")
      message(FATAL_ERROR "sdecert: there is no ${command}. Set SDECERT_EXECUTABLE to the "
        "command's full path, or to nothing.")
    endif()
  endif()
  if(NOT command)
    _sdecert_installed_command(command)
  endif()
  if(NOT command)
    message(STATUS "sdecert: the command of this version is not on the PATH, and will be built")
    _sdecert_ask_rustc(host host-tuple)
    set(file sdecert)
    if(CMAKE_HOST_WIN32)
      set(file sdecert.exe)
    endif()
    # Flags meant for the chip would break this build.
    _sdecert_cargo(sdecert_command command TARGET ${host} PROFILE quick PRODUCT ${file}
      OPTIONS --package sdecert --no-default-features --features cli
      ENVIRONMENT --unset=RUSTFLAGS --unset=CARGO_ENCODED_RUSTFLAGS)
  endif()
  set_property(GLOBAL PROPERTY _SDECERT_COMMAND "${command}")
  set(${out} "${command}" PARENT_SCOPE)
endfunction()

# Leaves `out` as it is unless the PATH has the command of the library's own version.
function(_sdecert_installed_command out)
  find_program(_sdecert_found sdecert NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  if(_sdecert_found)
    execute_process(COMMAND "${_sdecert_found}" --version OUTPUT_VARIABLE said)
    string(REGEX MATCH "[0-9][^ \r\n]*" version "${said}")
    file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../include/sdecert.h" header)
    string(FIND "${header}" "#define SDECERT_VERSION \"${version}\"" place)
    if(place GREATER -1)
      set(${out} "${_sdecert_found}" PARENT_SCOPE)
    endif()
  endif()
endfunction()
