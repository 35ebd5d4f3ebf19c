cmake_minimum_required(VERSION 3.20)
project(rsum CXX)

find_package(benchmark REQUIRED)
find_program(GENERATE_UKERNEL_BENCHMARK generate-ukernel-benchmark REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/f32-rsum.cc)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${GENERATE_UKERNEL_BENCHMARK} --spec f32-rsum.yaml --output-bench ${generated}
          --template google-benchmark.cc.tera --isa-table isa.json
  DEPENDS f32-rsum.yaml google-benchmark.cc.tera isa.json ${GENERATE_UKERNEL_BENCHMARK}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)

add_executable(f32-rsum-bench ${generated} kernels.cc)
target_include_directories(f32-rsum-bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(f32-rsum-bench PRIVATE benchmark::benchmark)
