# The installed tree. Its parts find each other by relative paths, so it can be moved.
include(CMakePackageConfigHelpers)
set(package_sources ${PROJECT_SOURCE_DIR}/scripts/package)
set(staged ${PROJECT_BINARY_DIR}/staged)
set(data_dir ${CMAKE_INSTALL_DATADIR}/froom-mpi)

# froom_path(VARIABLE FROM TO) is the way from one installed folder to another.
function(froom_path variable from to)
    cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
    cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
    file(RELATIVE_PATH path ${from} ${to})
    set(${variable} ${path} PARENT_SCOPE)
endfunction()

# The program and the library

froom_path(bin_to_lib ${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR})
set_property(TARGET froom-mpi APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
# On a cluster the dependencies lie in the folders of modules, which need not be loaded when the program runs.
set_target_properties(froom froom-mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS froom-mpi)
install(TARGETS froom EXPORT froom)
install(DIRECTORY include/froom TYPE INCLUDE)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/froom)
configure_file(${package_sources}/froom-config.cmake.in ${staged}/froom-config.cmake @ONLY)
write_basic_package_version_file(${staged}/froom-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT froom NAMESPACE froom:: FILE froom-targets.cmake DESTINATION ${config_dir})
install(FILES ${staged}/froom-config.cmake ${staged}/froom-config-version.cmake DESTINATION ${config_dir})

# The Slurm scripts

include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
check_cxx_symbol_exists(OPEN_MPI mpi.h FROOM_USES_OPEN_MPI)
unset(CMAKE_REQUIRED_LIBRARIES)
set(FROOM_SRUN_MPI auto CACHE STRING "The --mpi that the Slurm scripts give srun; empty for the cluster's default")
if(NOT FROOM_SRUN_MPI STREQUAL auto)
    set(srun_mpi ${FROOM_SRUN_MPI})
elseif(FROOM_USES_OPEN_MPI)
    set(srun_mpi pmix)
else()
    set(srun_mpi pmi2)
endif()

# froom_install_script(NAME SETTING VALUE) installs a script of slurm/ with another value in its line SETTING=...
function(froom_install_script name setting value)
    set(source ${PROJECT_SOURCE_DIR}/slurm/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} text)
    string(REGEX REPLACE "\n${setting}=[^\n]*" "\n${setting}=${value}" text "${text}")
    file(WRITE ${staged}/${name} "${text}")
    install(PROGRAMS ${staged}/${name} DESTINATION ${data_dir}/slurm)
endfunction()

# froom_install_link(NAME FOLDER) makes a script of slurm/ a command.
function(froom_install_link name folder)
    froom_path(path ${folder} ${data_dir}/slurm)
    file(MAKE_DIRECTORY ${staged}/links)
    file(CREATE_LINK ${path}/${name} ${staged}/links/${name} SYMBOLIC)
    install(FILES ${staged}/links/${name} DESTINATION ${folder})
endfunction()

froom_path(slurm_to_bin ${data_dir}/slurm ${CMAKE_INSTALL_BINDIR})
froom_install_script(froom-after program_folder ${slurm_to_bin})
froom_install_script(merge.sbatch default_mpi "${srun_mpi}")
install(PROGRAMS slurm/after.sbatch slurm/froom-epilog slurm/froom-queue slurm/submit-for-comment
        DESTINATION ${data_dir}/slurm)
install(FILES slurm/jobs.bash slurm/froom-queue.service slurm/froom-queue.timer DESTINATION ${data_dir}/slurm)
froom_install_link(froom-after ${CMAKE_INSTALL_BINDIR})
froom_install_link(froom-queue ${CMAKE_INSTALL_SBINDIR})

# Documentation and the shell

# froom_man_page(NAME SECTION PROGRAM SUMMARY) turns a program's --help into its manual page.
function(froom_man_page name section program summary)
    set(page ${staged}/${name}.${section})
    add_custom_command(
        OUTPUT ${page}
        COMMAND bash ${package_sources}/make-man-page ${page} ${program} ${PROJECT_VERSION} ${summary}
        DEPENDS ${program} ${package_sources}/make-man-page ${package_sources}/help-to-man.awk
        VERBATIM)
    add_custom_target(${name}-man-page ALL DEPENDS ${page})
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
    froom_man_page(froom-mpi 1 $<TARGET_FILE:froom-mpi> "merge OTF2 archives and other performance logs in parallel")
endif()
froom_man_page(froom-after 1 ${PROJECT_SOURCE_DIR}/slurm/froom-after "merge a Slurm job's traces when it has ended")
froom_man_page(froom-queue 8 ${PROJECT_SOURCE_DIR}/slurm/froom-queue "queue the merges that Slurm jobs asked for")
install(FILES README.md LICENSE TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC)

foreach(name froom-mpi froom-after)
    install(FILES ${package_sources}/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
            RENAME ${name})
endforeach()

set(module_dir ${data_dir}/modulefiles/froom-mpi)
froom_path(module_to_prefix ${module_dir} ${CMAKE_INSTALL_PREFIX})
configure_file(${package_sources}/modulefile.in ${staged}/modulefile @ONLY)
install(FILES ${staged}/modulefile DESTINATION ${module_dir} RENAME ${PROJECT_VERSION})

include(Package)
