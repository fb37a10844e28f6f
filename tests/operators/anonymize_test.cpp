#include "operators/operating.hpp"

namespace froom::test {
namespace anonymize_tests {
namespace {

/// Every text that must not survive holds "ecret", in either case.
Sample full_of_secrets() {
    Sample run;
    run.add_ranks(1, "secret01.example.org");
    Definitions& definitions = run.definitions;
    run.anchor = {"secret tracer", "secret machine", "secret run", {{"SECRET::USER", "secret user"}}};
    run.add_thread(0, "secret worker");
    definitions.nodes.add({run.text("secret_job"), run.text("secret_job"), Ref<SystemTreeNode>(1)});
    add_comm(run, "secret coupling", {0});
    add_counter(run, "secret01/watts", OTF2_METRIC_ASYNCHRONOUS);
    definitions.node_properties.add({Ref<SystemTreeNode>(1), run.text("rack"), Value::of(run.text("secret rack"))});
    definitions.io_handles.add({run.text("secret.dat"), definitions.io_files.add({run.text("/home/secret.dat")})});
    definitions.source_locations.add({run.text("secret.h"), 3});
    definitions.markers.add(
        {.time = 1, .type = definitions.marker_types.add({"secret group", "secret kind"}), .text = "secret note"});
    run.text("secret that nothing names");
    run.add_region("secret_solver", "/home/secret.c", 7);
    const auto parameter = definitions.parameters.add({run.text("mesh")});
    const auto attribute =
        definitions.attributes.add({run.text("note"), run.text("from secret_solver"), OTF2_TYPE_STRING});

    Event begin(EventType::ProgramBegin, 0, {run.text("/opt/secret").id});
    begin.values = {Value::of(run.text("--secret"))};
    run.on(0).add(begin).enter(1, "secret_solver");
    run.events[0].back().attributes = {{attribute, Value::of(run.text("secret value"))}};
    run.on(0).add({EventType::ParameterString, 2, {parameter.id, run.text("secret mesh").id}});
    run.on(0).call(3, 4, "MPI_Send").call(5, 6, "!$omp parallel @secret.c:12").leave(7, "secret_solver");
    return run;
}

TEST(Anonymize, LeavesNoSecretInAnyFile) {
    const Scratch scratch;
    for (const char* name : {"secret_a", "secret_b"}) {
        full_of_secrets().write(scratch / name);
        put_file(scratch / name + "/scorep.cfg", "SCOREP_EXPERIMENT_DIRECTORY=secret");
    }
    succeed({"merge", scratch / "secret_a", scratch / "secret_b", "-o", scratch / "out", "--anonymize",
             "--anonymize-map", scratch / "map.json"},
            2);
    for (const auto& [name, content] : files_of(scratch / "out")) {
        EXPECT_THAT(name + content, Not(testing::AnyOf(HasSubstr("ecret"), HasSubstr("ECRET")))) << name;
    }
    const Sample shared = Sample::read(scratch / "out");
    EXPECT_EQ(shared.names(shared.definitions.location_groups), (Lines{"input-1: Rank 0", "input-2: Rank 0"}));
    EXPECT_THAT(contents(scratch / "map.json"), HasSubstr(R"("function-1": "secret_solver")"));
}

TEST(Anonymize, KeepsTheMapAndTheSummaryOutOfTheOutput) {
    const Scratch scratch;
    full_of_secrets().write(scratch / "run");
    for (const char* flag : {"--anonymize-map", "--summary"}) {
        const Outcome refused =
            froom_mpi({"merge", scratch / "run", "-o", scratch / "out", "--anonymize", flag, scratch / "out/x.json"});
        EXPECT_EQ(refused.status, 2) << flag;
        EXPECT_THAT(refused.err, HasSubstr("out/x.json holds the real names"));
    }
}

TEST(Anonymize, KeepsWhatAnAnalystNeeds) {
    const Operated shared = operate(full_of_secrets(), {Anonymize{}});
    const Lines lines = shared.lines(0);
    EXPECT_EQ(Lines(lines.begin() + 1, lines.end()),
              (Lines{"1 Enter function-1 [note=string-6]", "2 ParameterString parameter-1 string-7", "3 Enter MPI_Send",
                     "4 Leave MPI_Send", "5 Enter !$omp parallel @place-1", "6 Leave !$omp parallel @place-1",
                     "7 Leave function-1"}));
    EXPECT_EQ(shared.names(shared.definitions.nodes), (Lines{"host-1", "host-2", "host-3"}));
    EXPECT_EQ(shared.names(shared.definitions.locations), (Lines{"Master thread", "location-1"}));
    EXPECT_EQ(shared.names(shared.definitions.comms), (Lines{"MPI_COMM_WORLD", "group-1"}));
    EXPECT_EQ(shared.names(shared.definitions.metric_members), (Lines{"host-2/watts"}));
}

TEST(Anonymize, TellsInterfacesFromUsersFunctionsOfLikeName) {
    Sample run = with_ranks(1);
    const auto add = [&](const char* name, OTF2_Paradigm paradigm, OTF2_RegionRole role) {
        Region& region = run.definitions.regions[run.region(name)];
        region.paradigm = paradigm;
        region.role = role;
    };
    add("MPI_Neighbor_alltoall", OTF2_PARADIGM_MPI, OTF2_REGION_ROLE_FUNCTION);
    add("mpi_comm_rank_", OTF2_PARADIGM_USER, OTF2_REGION_ROLE_FUNCTION);
    add("MPI_Exchange_halo", OTF2_PARADIGM_COMPILER, OTF2_REGION_ROLE_FUNCTION);
    add("cudaLaunchKernel", OTF2_PARADIGM_USER, OTF2_REGION_ROLE_FUNCTION);
    add("cuTexRefSetArray", OTF2_PARADIGM_CUDA, OTF2_REGION_ROLE_WRAPPER);
    add("cudaSolveWing", OTF2_PARADIGM_CUDA, OTF2_REGION_ROLE_FUNCTION);
    add("!$omp critical(wing) @wing.c:3", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_CRITICAL);
    const Operated shared = operate(run, {Anonymize{}});
    EXPECT_EQ(shared.names(shared.definitions.regions),
              (Lines{"MPI_Neighbor_alltoall", "mpi_comm_rank_", "function-1", "cudaLaunchKernel", "cuTexRefSetArray",
                     "function-2", "!$omp critical @place-1"}));
}

TEST(Anonymize, KeepsTermsOnlyIfTheyAreStock) {
    const Lines kept{"PAPI_L2_DCM",
                     "perf::PERF_COUNT_HW_CPU_CYCLES",
                     "nvml:::Tesla_V100-SXM2-16GB:device_0:power",
                     "FP_ARITH_INST_RETIRED:SCALAR_DOUBLE",
                     "rapl:::PACKAGE_ENERGY:PACKAGE0",
                     "DCGM_FI_DEV_GPU_UTIL",
                     "clocks_throttle_reasons.hw_slowdown",
                     "Global rank start",
                     "memory bandwidth (GB/s)",
                     "JVMHeapMemory",
                     "NVIDIA H100 80GB HBM3"};
    const Lines hidden{"mysite.rack3.pdu2.power",
                       "Mysite Rack 3 PDU 2",
                       "PAPI_MYSITE",
                       "power of 10.1.2.3",
                       "/data/input",
                       "c3n12.power",
                       "in2p3 power",
                       "node17/power",
                       "gpu007 power",
                       "max@host",
                       "功率",
                       "mysitePower"};
    Sample run = with_ranks(1);
    run.definitions.location_groups.rows[0].name = run.text("Global");
    for (const Lines* names : {&kept, &hidden}) {
        for (const std::string& name : *names) {
            add_counter(run, name, OTF2_METRIC_ASYNCHRONOUS);
        }
    }
    add_counter(run, "mysite, Tesla T4", OTF2_METRIC_ASYNCHRONOUS);
    Lines expected = kept;
    for (std::size_t number = 1; number <= hidden.size() + 1; ++number) {
        expected.push_back("metric-" + std::to_string(number));
    }
    expected.back() += " (Tesla T4)";
    const Operated shared = operate(run, {Anonymize{}});
    EXPECT_EQ(shared.names(shared.definitions.metric_members), expected);
}

TEST(Anonymize, KeepsVendorsKernelsUpToTheUsersWords) {
    const std::vector<std::pair<std::string, std::string>> names{
        {"ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)", ""},
        {"sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x128x64_warpgroupsize1x1x1_execute_segment_k_off_kernel"
         "__5x_cublas",
         ""},
        {"void cudnn::ops::nchwToNhwcKernel<float, true>(float const*)", ""},
        {"ampere_sgemm_128x64_nn", ""},
        {"cublasSgemm_v2", ""},
        {"nccl:all_reduce", ""},
        {"void cutlass::Kernel<cfd::Gemm>(cfd::Gemm::Params)", "void cutlass::Kernel @place-1"},
        {"volta_sgemm_wingflutter", "volta_sgemm @place-2"},
        {"ncclWingExchange", "function-1"},
        {"void wing_kernel<float>(cublasContext*)", "function-2"}};
    Sample run = with_ranks(1);
    Lines expected;
    for (const auto& [name, after] : names) {
        run.region(name);
        expected.push_back(after.empty() ? name : after);
    }
    const Operated shared = operate(run, {Anonymize{}});
    EXPECT_EQ(shared.names(shared.definitions.regions), expected);
}

TEST(Anonymize, NeverUsesAReplacedNameAsAnAlias) {
    Sample run = with_ranks(1);
    run.on(0).enter(0, "function-2").enter(1, "function-1");
    EXPECT_EQ(operate(run, {Anonymize{}}).lines(0), (Lines{"0 Enter function-3", "1 Enter function-4"}));
}

} // namespace
} // namespace anonymize_tests
} // namespace froom::test
