#include "model/activity.hpp"

#include <gtest/gtest.h>

namespace froom {
namespace {

RegionKind kind_of_region(std::string_view name, std::string_view category = "",
                          OTF2_Paradigm paradigm = OTF2_PARADIGM_USER,
                          OTF2_RegionRole role = OTF2_REGION_ROLE_FUNCTION) {
    Definitions definitions;
    const Ref<String> text = definitions.strings.intern(name);
    const auto region = definitions.regions.add({text, text, definitions.strings.intern(category), role, paradigm});
    return RegionKinds(definitions)[region];
}

TEST(Activity, FollowsFromTheNameWhereTheTracerSetsNoParadigm) {
    using enum Activity;
    using enum Runtime;
    using enum Construct;
    const std::vector<std::tuple<std::string, std::string, RegionKind>> cases{
        {"solve", "", {work}},
        {"mpi_exchange_halo", "", {work}},
        {"MPI_Send", "", {communication, mpi}},
        {"mpi_alltoall_", "", {communication, mpi}},
        {"MPI_Barrier()", "", {synchronisation, mpi}},
        {"MPI_File_write_all", "", {io, mpi}},
        {"GOMP_barrier", "", {synchronisation, openmp}},
        {"!$omp for @a.c:3", "", {work, openmp}},
        {"pthread_mutex_lock", "", {synchronisation}},
        {"fwrite", "", {io}},
        {"reader", "", {work}},
        {"H5Dwrite", "", {io}},
        {"BP4Writer::EndStep", "", {io}},
        {"gloo:all_reduce", "user_annotation", {communication, ccl}},
        {"load_batch", "user_annotation", {work}},
        {"ProfilerStep#12", "user_annotation", {annotation, none, step}},
        {"PyTorch Profiler (0)", "Trace", {annotation}},
        {"nccl:all_reduce", "gpu_user_annotation", {annotation}},
        {"ncclDevKernel_AllGather_RING_LL(x)", "kernel", {communication, ccl, kernel}},
        {"cudaish_gemm", "kernel", {work, none, kernel}},
        {"Memcpy HtoD (Pinned -> Device)", "gpu_memcpy", {communication, none, copy}},
        {"Memcpy DtoD (Device -> Device)", "gpu_memcpy", {work, none, copy}},
        {"Memset (Device)", "gpu_memset", {work, none, fill}},
        {"cudaLaunchKernel", "cuda_runtime", {work, gpu_api}},
        {"hipEventSynchronize", "", {synchronisation, gpu_api}},
        {"Sleeping", "Thread State", {idle}},
        {"Job 3", "Spark job", {annotation}},
        {"Task of stage 3", "Spark task", {work}},
    };
    for (const auto& [name, category, kind] : cases) {
        EXPECT_EQ(kind_of_region(name, category), kind) << name;
    }
}

TEST(Activity, FollowsFromRoleAndParadigm) {
    EXPECT_EQ(kind_of_region("read", "", OTF2_PARADIGM_COMPILER), RegionKind());
    EXPECT_EQ(kind_of_region("_Z6jacobiPf", "", OTF2_PARADIGM_CUDA).construct, Construct::kernel);
    EXPECT_EQ(kind_of_region("f1", "", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_IMPLICIT_BARRIER),
              (RegionKind{Activity::synchronisation, Runtime::openmp}));
    EXPECT_FALSE(kind_of_region("COMPUTE IDLE", "", OTF2_PARADIGM_CUDA).keeps_device_busy());
    EXPECT_FALSE(kind_of_region("Stream Sync", "cuda_sync").keeps_device_busy());
}

} // namespace
} // namespace froom
