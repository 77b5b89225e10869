# Compiles each Kuzu folder as one translation unit. CMake also reads this file for its own probes.
if(NOT PROJECT_NAME STREQUAL "Kuzu" OR KG_UNITY_SET)
  return()
endif()
set(KG_UNITY_SET TRUE)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# Every Cargo profile links this one build.
foreach(lang C CXX)
  set(CMAKE_${lang}_FLAGS "-ffunction-sections -fdata-sections -w" CACHE STRING "" FORCE)
  set(CMAKE_${lang}_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "" FORCE)
endforeach()
if(KG_CXX_FLAGS)
  set(CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS} ${KG_CXX_FLAGS}" CACHE STRING "" FORCE)
endif()
set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)

# Kuzu runs the compiler through CCACHE_PROGRAM. A base folder lets any checkout share the cache.
find_program(KG_CCACHE ccache)
if(KG_CCACHE)
  set(CCACHE_PROGRAM "${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${CMAKE_CURRENT_LIST_DIR} ${KG_CCACHE}")
endif()

# These targets define the same file-local name twice.
function(kg_keep_apart)
  set_target_properties(
    brotlienc re2 snowball kuzu_algo_function kuzu_fts_function kuzu_hnsw_function
    kuzu_json_creation_functions kuzu_json_scalar_functions kuzu_function_algorithm
    kuzu_function_export kuzu_function_map kuzu_function_path kuzu_function_pattern
    kuzu_function_union kuzu_list_function kuzu_string_function kuzu_table_function
    kuzu_utility_function kuzu_processor_operator_csv_reader kuzu_processor_operator_order_by
    PROPERTIES UNITY_BUILD OFF)
endfunction()
cmake_language(DEFER CALL kg_keep_apart)

# kg links the static library.
cmake_language(DEFER CALL set_target_properties kuzu_shared PROPERTIES EXCLUDE_FROM_ALL ON)

# kg writes only to private files, which it discards after a crash and forces to disk before it
# publishes them. So the engine need not wait for the disk, least of all for its log and shadow file.
function(kg_skip_syncs)
  set(header "${CMAKE_BINARY_DIR}/kg_skip_syncs.h")
  file(CONFIGURE OUTPUT "${header}" CONTENT "#include <unistd.h>\n#define fdatasync(file) 0\n")
  target_compile_options(kuzu_file_system PRIVATE -include "${header}")
endfunction()
if(CMAKE_HOST_UNIX)
  cmake_language(DEFER CALL kg_skip_syncs)
endif()
