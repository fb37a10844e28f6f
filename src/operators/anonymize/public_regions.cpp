#include "operators/anonymize/public_regions.hpp"

#include "operators/anonymize/vocabulary.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace froom::operators::anonymizing {
namespace {

bool matches(std::string_view text, const RE2& pattern) {
    return RE2::FullMatch(re2::StringPiece(text.data(), text.size()), pattern);
}

/// Some tracers give every region the paradigm USER, and users name their own functions mpi_exchange_halo or
/// cudaSolve. There, a name must consist of the words of the interfaces.
bool has_only_interface_words(std::string_view name) {
    static const Vocabulary vocabulary(
        "abort access accumulate acquire active add address advise agent agents all allgather allgatherv alloc "
        "allocate allow allreduce alltoall alltoallv alltoallw alt amd and array async at atomic attach attr "
        "attribute attributes barrier bcast begin block blocks broadcast bsend buffer by call cancel capability "
        "capture capturing cart close code comm commit compare complete cond config configuration connect "
        "contiguous coords copy count create critical ctx cu cuda current default destroy detach device dims "
        "disconnect dispatch driver dto dup dynamic elapsed enable enabled end entry error event ex exc excl exec "
        "executable exit exscan extension fence fetch file finalize finalized flags flush for free freeze from func "
        "function gather gatherv get gomp graph group guided handle hip host hsa hto iallgather iallgatherv "
        "iallreduce ialltoall ialltoallv ibarrier ibcast ibsend igather igatherv incl index indexed info init "
        "initialized instantiate intercomm ipc iprobe iread irecv ireduce irsend is isa isas iscan iscatter "
        "iscatterv isend issend iterate iwrite join kernel last launch load local lock loop main major malloc "
        "managed max mem memcpy memory memset merge module mpi multiprocessor mutex name nest next node nowait num "
        "object occupancy omp op open ordered pack parallel peek peer per pmpi point pointer pool pools pop post "
        "prefetch primary priority probe processor profiler profiling properties ptds pthread ptsz push put query "
        "queue range rank rdlock read reader record recv reduce register relaxed release replace request reset "
        "resource retain rsend runtime rwlock scacquire scan scatter scatterv screlease sections seek send sendrecv "
        "set shift signal silent single size spawn spin split ssend start startall static store stream struct swap "
        "symbol sync synchronize system table task taskwait test testall testany testsome thread threads time "
        "timedwait to total trylock type unlock unpack unregister unset update vector version view wait waitall "
        "waitany waitsome win with write wrlock wtick wtime ");
    return vocabulary.covers(name);
}

bool is_interface_call(std::string_view name, const Region& region) {
    static const RE2 prefixed("(P?MPIX?_|p?mpi_|omp_|GOMP_|pthread_|shmem_|acc_|hsa_|(cu|cuda|hip|cl)[A-Z])\\w+");
    static const RE2 fixed(
        "MEASUREMENT OFF|TRACE BUFFER FLUSH|THREADS|PARALLEL|BUFFER FLUSH|DEVICE SYNCHRONIZE|COMPUTE IDLE|"
        "WAIT FOR COMMAND QUEUE|EZTrace finalize|Working|Idle|Sleeping|<idle>|"
        "OpenMP(?i: +(parallel|loop|for|implicit|barrier|critical|single|section|workshare|ordered|untied|task|create|"
        "run|wait|set|unset|test|nest|lock))+|ProfilerStep#\\d+|PyTorch Profiler \\(\\d+\\)|record_param_comms|"
        "Mem(cpy [HDP]to[HDP]|set)( ?\\(?(Device|Pageable|Pinned|->)\\)?)*|Copy(Host|Device)To(Host|Device)|"
        "(Context|Stream|Event) Sync|Stream Wait Event|(Job|Task of stage) \\d+");
    static const RE2 posix("f?(open|close|read|write|sync)(64)?|p(read|write)v?(64)?|(read|write)v|[lf]seek(64)?|"
                           "f(d|re)open|sem_(wait|post)|openat(64)?|creat|dup[23]?|fflush|malloc|calloc|realloc|free");
    switch (region.paradigm) {
    case OTF2_PARADIGM_COMPILER:
    case OTF2_PARADIGM_SAMPLING:
        return matches(name, prefixed) && has_only_interface_words(name);
    case OTF2_PARADIGM_MPI:
    case OTF2_PARADIGM_OPENMP:
    case OTF2_PARADIGM_PTHREAD:
    case OTF2_PARADIGM_SHMEM:
    case OTF2_PARADIGM_OPENACC:
        return matches(name, prefixed) || matches(name, fixed);
    default:
        // Kernels, which users write, have the paradigm of their interface, but not the role of a wrapper.
        const bool wraps = region.role == OTF2_REGION_ROLE_WRAPPER && region.paradigm != OTF2_PARADIGM_USER;
        return matches(name, fixed) || (matches(name, prefixed) && (wraps || has_only_interface_words(name))) ||
               (matches(name, posix) && region.role != OTF2_REGION_ROLE_FUNCTION);
    }
}

/// The words in the calls and kernels of NCCL, cuBLAS, cuDNN, CUTLASS and their counterparts for ROCm.
const Vocabulary& library_words() {
    static const Vocabulary vocabulary(
        "accum activation add ailk algo align aligna alignc alik all allgather allreduce alltoall amax ampere "
        "analytic apply arch args array asum axpy back backward barrier base batch batched batchnorm bfloat bias "
        "bjlk blackwell bljk block bool bprop broadcast cask cgemm chain char cijk clc cnn coalesced collnet column "
        "comm compute const conv convolution convolve cooperative create cta cublas cudnn cutlass data daxpy dconv "
        "ddot default delta depthwise descriptor destroy detail dev device dgemm dgemv dgrad direct dot double "
        "drelu dscal dtrsm dynamic enable end engine engines epi epilogue ex execute exp false filter flash float "
        "fmha fold fort forward fprop func fused gather gemm gemmk gemv gemvx generate generated generic ger get "
        "getrf global gloo grad group grouped half hcudnn helper herk heuristic hgemm hipblas hopper icudnn "
        "identity if igemm im impl implicit indexed infer init inner int interior internal into kernel knob kreduce "
        "large largek layout lds linear long lt major math matmul max maxwell medium mfma min miopen mma msccl "
        "multiply native nccl nchw nchwkcrs ndhwc new nhwc nhwckrsc nonfused norm nosmem nrm nvjet nvls off offsets "
        "op ops optimized output packed padding params pascal persistent pingpong pooling potrf precomputed prod "
        "proj rank rccl recv reduce relu ring rocblas row saxpy scal scale scatter scudnn sdot sdpa segment send "
        "set sgemm sgemv shape short simple simt singleread size sliced small softmax split splitk stage start std "
        "storage stream strided strsm struct sum sym symk syrk tensor tensorop threadblock tile tiles tilesize to "
        "train transform transpose tree trsm true turing type uint ul unsigned value vector void volta warp "
        "warpgroupsize warpsize warpspecialized wgrad winograd with wmma work workspace xmma xregs zgemm ");
    return vocabulary;
}

bool is_library_call(std::string_view name) {
    static const RE2 call(R"((?:[nr]ccl|cublas|cudnn|miopen|hipblas)[A-Z]\w+|rocblas_\w+|(?:[nr]ccl|gloo):\w+)");
    return matches(name, call) && library_words().covers(name);
}

/// Kernels have abbreviations without end, as in nvjet_tst_64x8_h_bz_TNT. They pass in an identifier that has no longer
/// unknown word, and a known one. A template's arguments may be the user's types.
std::size_t length_of_library_kernel(std::string_view name) {
    static const RE2 kernel(
        R"((?:void |std::enable_if<[^>]*>::type |_ZN?\d+)?(?:(?:[nr]ccl|msccl)(?:Symk?)?(?:Dev)?Kernel|)"
        R"((?:cudnn|cublas(?:Lt)?|cutlass|cask_\w*cudnn\w*|xmma_\w+|internal::gemvx|epilogue::impl)(?:::|\d)|)"
        R"((?:maxwell|pascal|volta|turing|ampere|hopper)_\w*(?:gemm|cudnn)|sm\d+_xmma_|cutlass_\d|nvjet_|)"
        R"(cudnn_(?:infer|train|generated|ampere|volta|turing)_|Cijk_A|(?:implicit|explicit)_convolve|)"
        R"([sdcz]gemm_largek|(?:gemv|gemm|splitK|scal|axpy|dot)\w*_kernel\w*<.*cublas))");
    constexpr std::size_t longest_abbreviation = 3;
    if (re2::StringPiece rest(name.data(), name.size()); !RE2::Consume(&rest, kernel)) {
        return 0;
    }
    const auto in_identifier = [](char c) { return is_letter_or_digit(c) || c == '_' || (c & 0x80) != 0; };
    for (const std::string_view identifier : runs_of(name, in_identifier)) {
        const auto unknown = library_words().unknown_in(identifier);
        auto known_letters = static_cast<std::size_t>(std::count_if(identifier.begin(), identifier.end(), is_letter));
        for (const std::string_view word : unknown) {
            known_letters -= word.size();
        }
        const bool is_ascii = std::all_of(identifier.begin(), identifier.end(), [](char c) { return (c & 0x80) == 0; });
        // Tensile's abbreviations are longer, and in capitals.
        const auto foreign = std::find_if(unknown.begin(), unknown.end(), [&](std::string_view word) {
            const bool is_tensile = identifier.starts_with("Cijk_") && word.back() <= 'Z';
            return (word.size() > longest_abbreviation && !is_tensile) || known_letters <= longest_abbreviation;
        });
        if (foreign != unknown.end() || !is_ascii) {
            const std::string_view kept(name.begin(), is_ascii ? foreign->begin() : identifier.begin());
            return kept.find_last_not_of(" _:,<(") + 1;
        }
    }
    return name.size();
}

} // namespace

std::size_t public_length(std::string_view name, const Region& region) {
    static const RE2 construct(
        "(!\\$omp(?: (?:atomic|barrier|create|critical|data|distribute|do|flush|for|idle|implicit(?:_task)?|loop|map|"
        "masked|master|offloading|ordered|parallel|sblock|sections?|simd|single|target|task(?:group|loop|wait|yield)?|"
        "teams|untied|update|wait_(?:atomic|barrier|critical|(?:nest_)?lock|ordered|taskgroup|taskwait)|workshare)\\b)+"
        "|"
        "Stage \\d+\\b)");
    if (re2::StringPiece rest(name.data(), name.size()), found; RE2::Consume(&rest, construct, &found)) {
        return found.size();
    }
    const std::string_view call = region.paradigm == OTF2_PARADIGM_OPENACC ? name.substr(0, name.find('@')) : name;
    return is_interface_call(call, region) || is_library_call(call) ? call.size() : length_of_library_kernel(name);
}

bool is_interface_file(std::string_view file) {
    static const RE2 interface("MPI|OMP|OpenMP|OPENMP_TARGET|PTHREAD|THREADS|SHMEM|HIP|OpenCL|OpenACC|CUDRV|CUDART|"
                               "(CUDA|OPENCL)(_SYNC|_FLUSH|_KERNEL|_IDLE)?|POSIX I/O|ISO C I/O");
    return matches(file, interface);
}

} // namespace froom::operators::anonymizing
