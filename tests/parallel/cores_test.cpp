#include "parallel/cores.hpp"

#include "support/program.hpp"

#include <filesystem>

namespace froom::parallel {
namespace {

std::optional<std::uint64_t> quota_with(const std::string& membership,
                                        const std::map<std::string, std::string>& files) {
    const test::Scratch mount;
    test::put_file(mount / "membership", membership);
    for (const auto& [name, content] : files) {
        std::filesystem::create_directories(std::filesystem::path(mount / name).parent_path());
        test::put_file(mount / name, content);
    }
    return cores_by_quota(mount / "membership", mount.path());
}

TEST(Cores, TheTightestQuotaAboveAGroupHolds) {
    EXPECT_EQ(quota_with("0::/user.slice/user-7.slice/session\n",
                         {{"user.slice/cpu.max", "600000 100000\n"},
                          {"user.slice/user-7.slice/cpu.max", "250000 100000\n"},
                          {"user.slice/user-7.slice/session/cpu.max", "max 100000\n"},
                          {"user.slice/user-8.slice/cpu.max", "100000 100000\n"}}),
              3U);
}

TEST(Cores, AContainerFindsItsQuotaAtTheTop) {
    EXPECT_EQ(quota_with("5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n0::/\n",
                         {{"cpu/cpu.cfs_quota_us", "50000\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}),
              1U);
}

TEST(Cores, ThereMayBeNoQuota) {
    EXPECT_EQ(quota_with("1:cpu:/\n0::/\n", {{"cpu/cpu.cfs_quota_us", "-1\n"},
                                             {"cpu/cpu.cfs_period_us", "100000\n"},
                                             {"cpu.max", "max 100000\n"}}),
              std::nullopt);
    EXPECT_EQ(quota_with("", {}), std::nullopt);
}

} // namespace
} // namespace froom::parallel
