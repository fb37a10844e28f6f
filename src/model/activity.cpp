#include "model/activity.hpp"

#include "model/error.hpp"
#include "model/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <map>

namespace froom {
namespace {

constexpr std::array<std::string_view, activity_count> activity_names{"work", "communication", "synchronisation",
                                                                      "io",   "idle",          "annotation"};
constexpr std::array<std::string_view, 5> runtime_names{"none", "mpi", "openmp", "ccl", "gpu_api"};
constexpr std::array<std::string_view, 5> construct_names{"call", "kernel", "copy", "fill", "step"};
constexpr std::string_view kind_group_prefix = "FROOM::REGIONS";

/// `category` is matched against the whole description, where logs keep it, and `name` against the start of the name.
struct KindRule {
    std::string_view category;
    std::string_view name;
    RegionKind kind;
    /// Programs have functions of such names too, so the rule is not for those that a compiler has instrumented.
    bool is_common_word = false;
};

/// The first rule that matches decides.
const std::vector<KindRule>& kind_rules() {
    using enum Activity;
    using enum Runtime;
    using enum Construct;
    constexpr std::string_view any = ".*";
    constexpr std::string_view copies = "gpu_memcpy|Memcpy";
    // clang-format off
    static const std::vector<KindRule> rules{
        {"gpu_user_annotation|(Spark|Flink) (job|stage|vertex|checkpoint)", "", {annotation}},
        {"Paraver state", "", {annotation}},
        {"Flink wait", "", {idle}},
        {any, R"(ProfilerStep#\d)", {annotation, none, step}},
        {any, R"(PyTorch Profiler \(\d+\)$|MEASUREMENT OFF$)", {annotation}},

        {any, R"((void )?[nr]ccl(Dev)?Kernel|(void )?mscclKernel|_Z\d+[nr]ccl\w*Kernel)", {communication, ccl, kernel}},
        {"[Kk]ernel", "", {work, none, kernel}},
        {copies, ".*([AD]to[AD]|Device -> Device)", {work, none, copy}},
        {copies, "", {communication, none, copy}},
        {"gpu_memset|Memset", "", {work, none, fill}},
        {"cuda_sync", "", {synchronisation, gpu_api}},
        {any, "CopyDeviceToDevice$|(?i:MEMCPY ?D(to|2)D)", {work, none, copy}},
        {any, "Copy(HostToDevice|DeviceToHost)$|(?i:MEMCPY ?(H(to|2)D|D(to|2)H|P(to|2)P))", {communication, none, copy}},
        {any, "FillBuffer$", {work, none, fill}},

        {any, R"(P?MPI_File_|p?mpi_file_\w+_$)", {io, mpi}},
        {any, R"(P?MPI_(Barrier|Ibarrier)\b|p?mpi_i?barrier_+$)", {synchronisation, mpi}},
        {any, R"(P?MPIX?_|p?mpi_\w+_$)", {communication, mpi}},
        {any, "(nccl|rccl|gloo|xccl|ucc|mpi):barrier|c10d::(monitored_)?barrier", {synchronisation, ccl}},
        {any, "(nccl|rccl|gloo|xccl|ucc|mpi):[^:]|c10d::|_c10d_functional::|record_param_comms$|[nr]ccl[A-Z]",
         {communication, ccl}},
        {any, "Horovod[A-Z]|(NEGOTIATE_|NCCL_|GLOO_|CCL_)?(ALLREDUCE|ALLGATHER|BROADCAST|ALLTOALL|REDUCESCATTER)$",
         {communication, ccl}},
        {any, "(nv|roc)?shmemx?_(barrier|sync|set_lock)", {synchronisation}},
        {any, "(nv|roc)?shmemx?_", {communication}},

        {any, R"((cu|cuda|hip)[A-Z]\w*Synchronize|cudaSynchronize|clFinish|clWaitForEvents|hsa_signal_wait|acc_wait)",
         {synchronisation, gpu_api}},
        {any, "DEVICE SYNCHRONIZE$|WAIT FOR COMMAND QUEUE$", {synchronisation, gpu_api}},
        {any, R"((cu|cuda|hip)Memcpy|clEnqueue(Read|Write)|hsa_(amd_)?memory_(async_)?copy|acc_(up|down)load)",
         {communication, gpu_api}},
        {any, "(cu|cuda|hip|cl)[A-Z]|hsa_|acc_", {work, gpu_api}, true},
        {"cuda_(runtime|driver)", "", {work, gpu_api}},

        {any, R"(!\$omp idle)", {idle, openmp}},
        {any, R"(!\$omp (critical|ordered) sblock)", {work, openmp}},
        {any, R"(!\$omp (implicit barrier|barrier|taskwait|wait_|critical|ordered|atomic|flush))",
         {synchronisation, openmp}},
        {any, "omp_set_(nest_)?lock|GOMP_(barrier|taskwait|(critical|critical_name|atomic|ordered)_start|"
              "(parallel|loop|sections|taskgroup)_end$)|OpenMP (?i:(implicit )?barrier|task ?wait|.*lock)",
         {synchronisation, openmp}},
        {any, R"(!\$omp |omp_|GOMP_|OpenMP[ _])", {work, openmp}, true},
        {any, "pthread_(join|barrier_wait|cond_(timed)?wait|(mutex|spin)_(timed)?lock|rwlock_(timed)?(rd|wr)lock)|"
              "sem_(timed)?wait|futex$", {synchronisation}},

        {any, R"((.* )?adios2(::|_)|(BP\d|BPFile|Sst|Ssc|Inline|HDF5|DataMan)\w*(Writer|Reader|erializer)\w*::)", {io}},
        {any, R"(H5[A-Z]{1,2}[a-z]|nc(mpi)?_(open|create|close|sync|enddef|put_|get_)|TRACE BUFFER FLUSH$)", {io}},
        {any, "IO::(Open|Define|Inquire|Remove|Get|Flush|other)", {io}, true},
        {any, R"((f?(open|close|read|write|sync)|p(read|write)v?|(read|write)v|[lf]seeko?|openat|creat|fflush|)"
              R"(fdopen|freopen|fdatasync|fgets|fputs)(64)?(\(\))?$)", {io}, true},

        {any, R"((?i:idle|sleeping)$|<idle>|COMPUTE IDLE$|swapper(/\d+)?( |$))", {idle}},
        {any, "(u|nano|clock_nano)?sleep$|p?poll$|epoll_p?wait$", {idle}, true},
        {"Memory Node State", "Nothing$", {idle}},
    };
    // clang-format on
    return rules;
}

/// Knows all rules at once, so that a name is read only once.
class KindMatcher {
public:
    KindMatcher() {
        for (const KindRule& rule : kind_rules()) {
            if (patterns_.Add(fmt::format("(?:{})\n(?:{})", rule.category, rule.name), nullptr) < 0) {
                fail("the rule for the regions {} is malformed.", rule.name);
            }
        }
        patterns_.Compile();
    }

    [[nodiscard]] const KindRule* find(const Region& region, const Strings& strings) const {
        std::vector<int> found;
        patterns_.Match(fmt::format("{}\n{}", strings[region.description], strings[region.name]), &found);
        std::sort(found.begin(), found.end());
        for (const int position : found) {
            const KindRule& rule = kind_rules()[static_cast<std::size_t>(position)];
            if (!rule.is_common_word || region.paradigm != OTF2_PARADIGM_COMPILER) {
                return &rule;
            }
        }
        return nullptr;
    }

private:
    RE2::Set patterns_{RE2::Latin1, RE2::ANCHOR_START};
};

Runtime runtime_of(OTF2_Paradigm paradigm) {
    switch (paradigm) {
    case OTF2_PARADIGM_MPI:
        return Runtime::mpi;
    case OTF2_PARADIGM_OPENMP:
        return Runtime::openmp;
    case OTF2_PARADIGM_CUDA:
    case OTF2_PARADIGM_HIP:
    case OTF2_PARADIGM_OPENCL:
    case OTF2_PARADIGM_OPENACC:
        return Runtime::gpu_api;
    default:
        return Runtime::none;
    }
}

/// What the role and the paradigm say, where they say anything.
std::optional<RegionKind> declared_kind(const Region& region) {
    constexpr OTF2_RegionRole kernel_role = 40; // of OTF2 3.1
    const Runtime runtime = runtime_of(region.paradigm);
    switch (region.role) {
    case kernel_role:
        return RegionKind{Activity::work, Runtime::none, Construct::kernel};
    case OTF2_REGION_ROLE_BARRIER:
    case OTF2_REGION_ROLE_IMPLICIT_BARRIER:
    case OTF2_REGION_ROLE_TASK_WAIT:
    case OTF2_REGION_ROLE_THREAD_WAIT:
    case OTF2_REGION_ROLE_CRITICAL:
    case OTF2_REGION_ROLE_ORDERED:
        return RegionKind{Activity::synchronisation, runtime};
    case OTF2_REGION_ROLE_FILE_IO:
    case OTF2_REGION_ROLE_FILE_IO_METADATA:
        return RegionKind{Activity::io, runtime};
    case OTF2_REGION_ROLE_DATA_TRANSFER:
        return RegionKind{Activity::communication, runtime};
    case OTF2_REGION_ROLE_ARTIFICIAL:
        // Score-P's PARALLEL spans the whole of an MPI program.
        return runtime == Runtime::mpi ? RegionKind{Activity::annotation} : RegionKind{Activity::work, runtime};
    default:
        break;
    }
    if (runtime == Runtime::mpi || region.paradigm == OTF2_PARADIGM_SHMEM || region.paradigm == OTF2_PARADIGM_GASPI) {
        return RegionKind{Activity::communication, runtime};
    }
    if (runtime == Runtime::gpu_api && region.role == OTF2_REGION_ROLE_FUNCTION) {
        return RegionKind{Activity::work, Runtime::none, Construct::kernel};
    }
    return runtime == Runtime::none ? std::nullopt : std::optional(RegionKind{Activity::work, runtime});
}

/// Not every tracer sets roles and paradigms, so the name comes first, unless it says no more than "work".
RegionKind evident_kind(const Region& region, const Strings& strings) {
    static const KindMatcher matcher;
    const KindRule* rule = matcher.find(region, strings);
    const auto declared = declared_kind(region);
    if (rule == nullptr) {
        return declared.value_or(RegionKind());
    }
    const bool says_little = rule->kind.activity == Activity::work && rule->kind.construct == Construct::call;
    return says_little && declared && declared->activity != Activity::work ? *declared : rule->kind;
}

template <class Enum, std::size_t size>
std::optional<Enum> enum_named(const std::array<std::string_view, size>& names, std::string_view name) {
    const auto found = std::find(names.begin(), names.end(), name);
    return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

/// Nothing for a group that is not one of ours.
std::optional<RegionKind> stored_kind(const Group& group, const Strings& strings) {
    static const RE2 pattern(fmt::format(R"({} (\w+) (\w+) (\w+))", kind_group_prefix));
    std::array<std::string, 3> words;
    if (group.type != OTF2_GROUP_TYPE_REGIONS ||
        !RE2::FullMatch(strings[group.name].data(), pattern, words.data(), &words[1], &words[2])) {
        return std::nullopt;
    }
    return RegionKind{activity_named(words[0]).value_or(Activity::work),
                      enum_named<Runtime>(runtime_names, words[1]).value_or(Runtime::none),
                      enum_named<Construct>(construct_names, words[2]).value_or(Construct::call)};
}

} // namespace

std::string_view name_of(Activity activity) {
    return activity_names.at(static_cast<std::size_t>(activity));
}

std::optional<Activity> activity_named(std::string_view name) {
    const std::string word = lower_case(trimmed(name));
    if (word == "i/o" || word == "synchronization") {
        return word == "i/o" ? Activity::io : Activity::synchronisation;
    }
    return enum_named<Activity>(activity_names, word);
}

RegionKinds::RegionKinds(const Definitions& definitions) {
    kinds_.reserve(definitions.regions.size());
    for (const Region& region : definitions.regions) {
        kinds_.push_back(evident_kind(region, definitions.strings));
    }
    for (const Group& group : definitions.groups) {
        if (const auto kind = stored_kind(group, definitions.strings)) {
            for (const std::uint64_t member : group.members) {
                if (member < kinds_.size()) {
                    kinds_[member] = *kind;
                }
            }
        }
    }
}

void RegionKinds::refine(const RegionKinds& other) {
    for (std::size_t id = 0; id < kinds_.size(); ++id) {
        kinds_[id] = kinds_[id] == RegionKind() ? other[Ref<Region>(id)] : kinds_[id];
    }
}

void RegionKinds::store_in(Definitions& definitions) const {
    std::map<RegionKind, std::size_t> groups;
    for (std::size_t id = 0; id < definitions.groups.size(); ++id) {
        if (const auto kind = stored_kind(definitions.groups.rows[id], definitions.strings)) {
            definitions.groups.rows[id].members.clear();
            groups.emplace(*kind, id);
        }
    }
    for (std::size_t id = 0; id < kinds_.size(); ++id) {
        const RegionKind kind = kinds_[id];
        if (kind == evident_kind(definitions.regions.rows.at(id), definitions.strings)) {
            continue;
        }
        const auto [group, is_new] = groups.try_emplace(kind, definitions.groups.size());
        if (is_new) {
            const std::string name = fmt::format("{} {} {} {}", kind_group_prefix, name_of(kind.activity),
                                                 runtime_names.at(static_cast<std::size_t>(kind.runtime)),
                                                 construct_names.at(static_cast<std::size_t>(kind.construct)));
            definitions.groups.add({definitions.strings.intern(name), OTF2_GROUP_TYPE_REGIONS, OTF2_PARADIGM_USER});
        }
        definitions.groups.rows[group->second].members.push_back(id);
    }
}

} // namespace froom
