cmake_minimum_required(VERSION 3.20)
# Before `project`, which would fail first on a machine with no compiler.
if(CMAKE_HOST_WIN32)
  message(FATAL_ERROR "hopfloom does not build on Windows itself. Install it in WSL: https://aka.ms/wsl")
endif()
project(hopfloom LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

set(native hopfloom/native)
include_directories(${native})
# Lanes wrap round by design. No fused multiply-add, so that every machine weaves the same paths.
add_compile_options(-fwrapv -fno-math-errno -ffp-contract=off)

file(GLOB sources CONFIGURE_DEPENDS ${native}/*/*.cpp)
file(GLOB kernels CONFIGURE_DEPENDS ${native}/*/kernel.cpp)
list(REMOVE_ITEM sources ${kernels})
# No link-time optimisation: it could move code from one instruction set into another.
pybind11_add_module(_native NO_EXTRAS ${sources})
target_link_libraries(_native PRIVATE Threads::Threads)
# The bindings are compiled as one file, since pybind11 costs several seconds in each file that includes it.
file(GLOB bindings ${native}/bindings/*.cpp)
set_source_files_properties(${bindings} PROPERTIES UNITY_GROUP bindings)
set_target_properties(_native PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

function(add_kernels name)
  add_library(${name} OBJECT ${kernels})
  target_compile_definitions(${name} PRIVATE HOPFLOOM_ISA=${name})
  target_compile_options(${name} PRIVATE ${ARGN})
  target_link_libraries(_native PRIVATE ${name})
endfunction()

add_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(_native PRIVATE HOPFLOOM_X86)
  add_kernels(avx2 -mavx2)
  add_kernels(avx512 -mavx512bw -mavx512vl)
endif()

install(TARGETS _native DESTINATION hopfloom)
