cmake_minimum_required(VERSION 3.19)
project(framewhy VERSION 0.1.0 LANGUAGES C DESCRIPTION "Says why a frame was slow")

option(FRAMEWHY_TESTS "Build the tests and their programs" OFF)
option(FRAMEWHY_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(FRAMEWHY_WERROR "Treat compiler warnings as errors" OFF)
option(FRAMEWHY_PROBE "Build the probe that records programs (Linux only)" ON)
set(FRAMEWHY_SANITIZE "" CACHE STRING "Sanitizers for the program and unit tests, as address,undefined")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

include(cmake/Warnings.cmake)
include(cmake/Libraries.cmake)
include(cmake/Program.cmake)

if(FRAMEWHY_PROBE AND NOT WIN32 AND EXISTS ${PROJECT_SOURCE_DIR}/src/probe/CMakeLists.txt)
    add_subdirectory(src/probe)
endif()

if(FRAMEWHY_PROBE AND NOT WIN32)
    add_subdirectory(examples/demo)
endif()

if(NOT WIN32)
    include(cmake/Install.cmake)
endif()

if(FRAMEWHY_TESTS)
    enable_testing()
    add_subdirectory(tests)
elseif(WIN32)
    include(tests/programs/nsight.cmake)
endif()

if(NOT WIN32 AND (FRAMEWHY_TESTS OR FRAMEWHY_FUZZ))
    add_subdirectory(fuzz)
endif()
