#include "operators/anonymize/public_names.hpp"

#include "model/text.hpp"

#include <re2/re2.h>

#include <set>

namespace froom::operators::anonymizing {
namespace {

using Words = std::set<std::string, std::less<>>;

Words words_in(std::string_view text) {
    static const RE2 word("([A-Z]+[a-z]*|[a-z]+)");
    Words words;
    std::string found;
    for (re2::StringPiece rest(text.data(), text.size()); RE2::FindAndConsume(&rest, word, &found);) {
        words.insert(lower_case(found));
    }
    return words;
}

bool matches(std::string_view text, const RE2& pattern) {
    return RE2::FullMatch(re2::StringPiece(text.data(), text.size()), pattern);
}

bool has_only(const Words& vocabulary, std::string_view name) {
    const Words words = words_in(name);
    return std::includes(vocabulary.begin(), vocabulary.end(), words.begin(), words.end());
}

/// Some tracers give every region the paradigm USER, and users name their own functions mpi_exchange_halo or
/// cudaSolve. There, a name must consist of the words of the interfaces.
bool has_only_interface_words(std::string_view name) {
    static const Words vocabulary = words_in(
        "mpi pmpi omp gomp pthread cu cuda hip abort accumulate acquire active address advise all allgather allgatherv "
        "alloc allreduce alltoall alltoallv alltoallw and array async at atomic attach attr attribute attributes "
        "barrier "
        "bcast begin blocks block broadcast bsend buffer by c cancel capture capturing cart close comm commit compare "
        "complete cond config connect contiguous coords count create critical ctx current d default destroy detach "
        "device dims disconnect driver dto dup dynamic elapsed end error event ex exc excl exit exscan fence fetch "
        "file "
        "finalize finalized flags flush for free from func function gather gatherv get graph group guided h host hto "
        "iallgather iallgatherv iallreduce ialltoall ialltoallv ibarrier ibcast ibsend igather igatherv incl indexed "
        "info init initialized instantiate intercomm iprobe iread irecv ireduce irsend is iscan iscatter iscatterv "
        "isend issend iwrite join kernel last launch load local lock loop main malloc managed max mem memcpy memset "
        "merge module multiprocessor mutex name nest next nowait num occupancy op open ordered pack parallel peek peer "
        "per pointer post prefetch priority probe processor properties put query range rank read record recv reduce "
        "register release replace request reset rsend runtime rwlock rdlock wrlock scan scatter scatterv sections seek "
        "send sendrecv set shift signal single size spawn spin split ssend start startall static stream struct swap "
        "symbol sync synchronize task taskwait test testall testany testsome thread threads time timedwait to trylock "
        "type unlock unpack unregister unset v vector version view wait waitall waitany waitsome win with write wtick "
        "wtime");
    return has_only(vocabulary, name);
}

bool is_interface_call(std::string_view name, const Region& region) {
    static const RE2 prefixed("(P?MPIX?_|p?mpi_|omp_|GOMP_|pthread_|shmem_|acc_|(cu|cuda|hip|cl)[A-Z])\\w+");
    static const RE2 fixed(
        "MEASUREMENT OFF|TRACE BUFFER FLUSH|THREADS|PARALLEL|BUFFER FLUSH|DEVICE SYNCHRONIZE|COMPUTE IDLE|"
        "WAIT FOR COMMAND QUEUE|EZTrace finalize|OpenMP (Parallel|Loop|For|Barrier|Critical|Single|Task)");
    static const RE2 posix("f?(open|close|read|write|sync)(64)?|p(read|write)v?(64)?|(read|write)v|[lf]seek(64)?|"
                           "openat|creat|dup[23]?|fflush|malloc|calloc|realloc|free");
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

} // namespace

std::size_t public_length(std::string_view name, const Region& region) {
    static const RE2 construct(
        "(!\\$omp(?: (?:atomic|barrier|create|critical|data|distribute|do|flush|for|implicit|loop|map|masked|master|"
        "offloading|ordered|parallel|sblock|sections?|simd|single|target|task(?:group|loop|wait|yield)?|teams|untied|"
        "update|workshare)\\b)+)(?: ?@|.|$)");
    if (re2::StringPiece rest(name.data(), name.size()), found; RE2::Consume(&rest, construct, &found)) {
        return found.size();
    }
    const std::string_view call = region.paradigm == OTF2_PARADIGM_OPENACC ? name.substr(0, name.find('@')) : name;
    return is_interface_call(call, region) ? call.size() : 0;
}

bool is_interface_file(std::string_view file) {
    static const RE2 interface("MPI|OMP|OpenMP|OPENMP_TARGET|PTHREAD|THREADS|SHMEM|HIP|OpenCL|OpenACC|CUDRV|CUDART|"
                               "(CUDA|OPENCL)(_SYNC|_FLUSH|_KERNEL|_IDLE)?|POSIX I/O|ISO C I/O");
    return matches(file, interface);
}

bool is_node_class(std::string_view name) {
    static const RE2 level(
        "(?i)machine|merge|all inputs|(rack|cabinet)( row)?|cage|blade|midplane|node ?(board|card)?|switch|"
        "package|socket|numa|core|cpu|((cuda|rocm|opencl) )?device");
    return matches(name, level);
}

bool is_generic(std::string_view name) {
    static const RE2 plain(R"([A-Za-z0-9 _#:,()\[\]-]*)");
    static const Words vocabulary = words_in(
        "accelerator all cart cartesian comm communicator context core cpu cuda device dimension driver executor for "
        "gpu group hip lane location locations main master metric metrics mp mpi of omp opencl open cl p per process "
        "processxthreads pthread queue rank self shmem stream t target task team thread threads topology win window "
        "worker world x y z stdin stdout stderr fileno");
    return matches(name, plain) && has_only(vocabulary, name);
}

} // namespace froom::operators::anonymizing
