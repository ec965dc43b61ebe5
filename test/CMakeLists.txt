set(TLC_SHARED_DIR "" CACHE PATH "A folder with conformance/ and data/ in it; those tests are skipped without it")
set(TLC_UNIT_TESTS "*" CACHE STRING "Build only test/unit/THIS_test.cpp; a glob")
set(TLC_UNIT_LIBRARIES tl_runtime CACHE STRING "What the unit tests link")

find_package(GTest REQUIRED)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_program(TLC_FILECHECK FileCheck HINTS /usr/lib/llvm-19/bin REQUIRED)
cmake_path(GET TLC_FILECHECK PARENT_PATH llvm_tools)
find_program(TLC_LIT NAMES lit.py lit HINTS ${llvm_tools}/../build/utils/lit REQUIRED)
set(tlc ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tlc)
set(python ${Python3_EXECUTABLE} -B)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/${TLC_UNIT_TESTS}_test.cpp)
if(unit_sources)
  add_executable(unit_tests ${unit_sources})
  target_link_libraries(unit_tests PRIVATE ${TLC_UNIT_LIBRARIES} fmt::fmt-header-only GTest::gmock GTest::gtest_main)
  target_precompile_headers(unit_tests PRIVATE <gmock/gmock.h> <gtest/gtest.h>)
  # The tests themselves gain nothing from optimisation but a longer build.
  target_compile_options(unit_tests PRIVATE -O0)
  add_test(NAME unit COMMAND unit_tests --gtest_brief=1)
endif()

add_subdirectory(codegen_unit)
add_subdirectory(horn)
add_subdirectory(python)

add_test(NAME lit COMMAND ${python} ${TLC_LIT} -sv --no-progress-bar ${CMAKE_CURRENT_SOURCE_DIR}
  -Dtlc=${tlc} -Dllvm=${llvm_tools} -Dscratch=${CMAKE_CURRENT_BINARY_DIR}/lit)

# A sanitized library needs a sanitized caller.
if(TLC_SANITIZERS)
  set_tests_properties(lit PROPERTIES ENVIRONMENT CFLAGS=-fsanitize=${TLC_SANITIZERS})
else()
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/check.sh ${CMAKE_BINARY_DIR})
endif()

add_test(NAME examples COMMAND ${python} -m unittest discover --start-directory examples --top-level-directory .
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(examples PROPERTIES ENVIRONMENT TLC=${tlc})

# Runs of seeds that between them have most of what the generator writes.
set(differential ${python} -m differential ${tlc})
add_test(NAME differential COMMAND ${differential} --seed 225 --count 40 WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME differential-gradients COMMAND ${differential} --gradients --seed 55 --count 20
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME differential-training
  COMMAND ${differential} --training --seed 20 --count 11 --modes "run|built|eager-backward|shuffled|emit-grad|32"
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

if(TLC_SHARED_DIR)
  set(conformance ${TLC_SHARED_DIR}/conformance)
  foreach(folder core paper learning horn)
    add_test(NAME conformance-${folder} COMMAND ${python} ${conformance}/check.py ${tlc} ${conformance}/${folder})
    add_test(NAME conformance-${folder}-built
      COMMAND ${python} ${conformance}/check.py --build ${tlc} ${conformance}/${folder})
  endforeach()
  add_test(NAME alarm-network
    COMMAND ${python} ${PROJECT_SOURCE_DIR}/bench/bayes.py --tlc ${tlc} ${TLC_SHARED_DIR}/data/bayesnets/alarm.bif)
else()
  add_test(NAME conformance COMMAND ${CMAKE_COMMAND} -E echo "Skipped: TLC_SHARED_DIR is not set")
  set_tests_properties(conformance PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
endif()
