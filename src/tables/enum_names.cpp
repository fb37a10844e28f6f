#include "tables/enum_names.hpp"

#include <initializer_list>

namespace froom::tables {
namespace {

std::string enumerator(unsigned value, std::initializer_list<const char*> names) {
    return value < names.size() ? names.begin()[value] : std::to_string(value);
}

} // namespace

std::string location_type_name(unsigned type) {
    return enumerator(type, {"unknown", "cpu_thread", "accelerator_stream", "metric"});
}

// clang-format off
std::string paradigm_name(unsigned paradigm) {
    return enumerator(paradigm, {
        "unknown", "user", "compiler", "openmp", "mpi", "cuda", "measurement_system", "pthread", "hmpp", "ompss",
        "hardware", "gaspi", "upc", "shmem", "winthread", "qtthread", "acethread", "tbbthread", "openacc", "opencl",
        "mtapi", "sampling", "none", "hip", "kokkos", "openmp_target"});
}

std::string role_name(unsigned role) {
    return enumerator(role, {
        "unknown", "function", "wrapper", "loop", "code", "parallel", "sections", "section", "workshare", "single",
        "single_sblock", "master", "critical", "critical_sblock", "atomic", "barrier", "implicit_barrier", "flush",
        "ordered", "ordered_sblock", "task", "task_create", "task_wait", "coll_one2all", "coll_all2one",
        "coll_all2all", "coll_other", "file_io", "point2point", "rma", "data_transfer", "artificial",
        "thread_create", "thread_wait", "task_untied", "allocate", "deallocate", "reallocate", "file_io_metadata",
        "cancel", "kernel"});
}

std::string collective_name(unsigned operation) {
    return enumerator(operation, {
        "barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv", "alltoall",
        "alltoallv", "alltoallw", "allreduce", "reduce", "reduce_scatter", "scan", "exscan", "reduce_scatter_block",
        "create_handle", "destroy_handle", "allocate", "deallocate", "create_handle_and_allocate",
        "destroy_handle_and_deallocate"});
}
// clang-format on

std::string io_mode_name(unsigned mode) {
    return enumerator(mode, {"read", "write", "flush"});
}

std::string metric_mode_name(unsigned mode) {
    return enumerator(mode % 16, {"accumulated", "absolute", "relative"}) + "_" +
           enumerator(mode / 16, {"start", "point", "last", "next"});
}

} // namespace froom::tables
