# Two programs, for this machine or, with qemu.cmake, for an emulated core.
cmake_minimum_required(VERSION 3.21)
project(example LANGUAGES C)

# No fused multiply-add, so that the simulated motor too is the same on every core.
add_compile_options(-Os -Wall -Wextra -ffp-contract=off)

set(SDECERT_CLONE ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
add_subdirectory(${SDECERT_CLONE}/firmware/c sdecert)

add_executable(monitor monitor.c board.c ${STARTUP})
target_link_libraries(monitor PRIVATE sdecert::sdecert)
sdecert_add_model(monitor motor.toml)

add_executable(certify certify.c ${STARTUP})
target_link_libraries(certify PRIVATE sdecert::sdecert)
sdecert_add_model(certify oven.toml)

add_custom_target(run COMMAND monitor USES_TERMINAL)
add_custom_target(run_certify COMMAND certify USES_TERMINAL)
