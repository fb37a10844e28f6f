#include "otf2/definition_codec.hpp"

namespace froom::otf2 {

void adopt_early_type(std::uint8_t type, Region& region) {
    struct EarlyRegion {
        OTF2_RegionRole role;
        OTF2_Paradigm paradigm;
        OTF2_RegionFlag flags = OTF2_REGION_FLAG_NONE;
    };
    constexpr OTF2_RegionFlag dynamic = OTF2_REGION_FLAG_DYNAMIC;
    constexpr OTF2_RegionFlag dynamic_phase = dynamic | OTF2_REGION_FLAG_PHASE;
    static constexpr std::array by_type{
        EarlyRegion{OTF2_REGION_ROLE_UNKNOWN, OTF2_PARADIGM_UNKNOWN},
        EarlyRegion{OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_UNKNOWN},
        EarlyRegion{OTF2_REGION_ROLE_LOOP, OTF2_PARADIGM_USER},
        EarlyRegion{OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_UNKNOWN},
        EarlyRegion{OTF2_REGION_ROLE_FILE_IO, OTF2_PARADIGM_USER},
        EarlyRegion{OTF2_REGION_ROLE_PARALLEL, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_LOOP, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_SECTIONS, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_SECTION, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_WORKSHARE, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_SINGLE, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_MASTER, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_CRITICAL, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_ATOMIC, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_BARRIER, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_IMPLICIT_BARRIER, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_FLUSH, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_CRITICAL_SBLOCK, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_SINGLE_SBLOCK, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_WRAPPER, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_TASK, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_TASK_WAIT, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_BARRIER, OTF2_PARADIGM_MPI},
        EarlyRegion{OTF2_REGION_ROLE_COLL_ONE2ALL, OTF2_PARADIGM_MPI},
        EarlyRegion{OTF2_REGION_ROLE_COLL_ALL2ONE, OTF2_PARADIGM_MPI},
        EarlyRegion{OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_PARADIGM_MPI},
        EarlyRegion{OTF2_REGION_ROLE_COLL_OTHER, OTF2_PARADIGM_MPI},
        EarlyRegion{OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER},
        EarlyRegion{OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER, dynamic},
        EarlyRegion{OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER, dynamic_phase},
        EarlyRegion{OTF2_REGION_ROLE_LOOP, OTF2_PARADIGM_USER, dynamic},
        EarlyRegion{OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER, dynamic},
        EarlyRegion{OTF2_REGION_ROLE_LOOP, OTF2_PARADIGM_USER, dynamic_phase},
        EarlyRegion{OTF2_REGION_ROLE_TASK_CREATE, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_ORDERED, OTF2_PARADIGM_OPENMP},
        EarlyRegion{OTF2_REGION_ROLE_ORDERED_SBLOCK, OTF2_PARADIGM_OPENMP},
    };
    const EarlyRegion& early = by_type.at(type < by_type.size() ? type : 0);
    region.canonical_name = region.name;
    region.role = early.role;
    region.paradigm = early.paradigm;
    region.flags = early.flags;
}

void adopt_early_type(std::uint8_t type, Group& group) {
    static constexpr std::array<OTF2_GroupType, 7> by_type{
        OTF2_GROUP_TYPE_UNKNOWN,    OTF2_GROUP_TYPE_LOCATIONS, OTF2_GROUP_TYPE_REGIONS,       OTF2_GROUP_TYPE_METRIC,
        OTF2_GROUP_TYPE_COMM_GROUP, OTF2_GROUP_TYPE_COMM_SELF, OTF2_GROUP_TYPE_COMM_LOCATIONS};
    group.type = by_type.at(type < by_type.size() ? type : 0);
    group.paradigm = group.type >= OTF2_GROUP_TYPE_COMM_LOCATIONS ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_UNKNOWN;
}

} // namespace froom::otf2
