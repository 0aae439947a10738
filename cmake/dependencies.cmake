# Stops with the name of the package to install when a dependency is missing.
function(divgroup_require found what package)
  if(NOT ${found})
    message(FATAL_ERROR "divgroup needs ${what}. On Debian or Ubuntu: apt-get install ${package}")
  endif()
endfunction()

find_package(Threads REQUIRED)
find_package(fmt 8 QUIET)
divgroup_require(fmt_FOUND "the fmt library" libfmt-dev)
find_package(LibArchive QUIET)
divgroup_require(LibArchive_FOUND "libarchive" libarchive-dev)
find_path(XXHASH_INCLUDE_DIR xxhash.h)
divgroup_require(XXHASH_INCLUDE_DIR "xxHash" libxxhash-dev)
