# A project of its own, since libFuzzer needs Clang:
#   cmake -S test/fuzz -B build-fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++-19
#   cmake --build build-fuzz && ctest --test-dir build-fuzz
cmake_minimum_required(VERSION 3.25)
project(tlc_fuzz LANGUAGES CXX)

include(Fuzzing.cmake)
add_compile_options(-O1)

add_subdirectory(${root}/runtime/files files)
add_library(fuzz_reader OBJECT reader.cpp)
add_library(fuzz_threads OBJECT ${root}/runtime/threads.cpp)

foreach(format rows grid text npy safetensors mtx tns cnf)
  file(CONFIGURE OUTPUT ${format}.cpp CONTENT "const char* fuzzedFormat = \"${format}\";\n")
  add_executable(fuzz_${format} ${CMAKE_CURRENT_BINARY_DIR}/${format}.cpp)
  target_link_libraries(fuzz_${format} PRIVATE fuzz_reader fuzz_threads tl_files)
  add_fuzz_test(${format} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${format} 20000
    -malloc_limit_mb=256 -dict=${CMAKE_CURRENT_SOURCE_DIR}/readers.dict)
endforeach()

add_executable(fuzz_checkpoint checkpoint.cpp ${root}/runtime/training/checkpoint.cpp)
target_link_libraries(fuzz_checkpoint PRIVATE fuzz_threads tl_files fmt::fmt-header-only)
add_fuzz_test(checkpoint ${CMAKE_CURRENT_SOURCE_DIR}/seeds/checkpoint 20000 -malloc_limit_mb=256)
