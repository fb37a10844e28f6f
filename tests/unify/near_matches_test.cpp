#include "support/merging.hpp"

#include <filesystem>

namespace froom::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Function {
    const char* name;
    const char* file;
    const char* canonical = nullptr;
};

Sample build_with(const std::vector<Function>& functions, std::uint32_t first_line) {
    Sample run;
    run.add_ranks(1);
    for (const auto& [name, file, canonical] : functions) {
        const auto region =
            run.add_region(name, file, first_line + 100 * static_cast<std::uint32_t>(run.events[0].size()));
        run.definitions.regions[region].canonical_name = run.text(canonical != nullptr ? canonical : name);
        run.on(0).add({EventType::Enter, 1, {region.id}});
    }
    return run;
}

class NearMatches : public Merging {
protected:
    bool joins(const Function& a, const Function& b) {
        return merge({build_with({a}, 10), build_with({b}, 12)}).definitions.regions.size() == 1;
    }
};

TEST_F(NearMatches, GiveTwoBuildsOneRegionForEachFunction) {
    const Sample old_build = build_with({{"main", "/old/src/main.c"}, {"solve", "/old/src/solve.c"}}, 10);
    const Sample new_build = build_with({{"solve", "/new/src/solve.c"}, {"main", "/new/src/main.c"}}, 14);
    const Sample merged = merge({old_build, new_build}, {}, 2);
    EXPECT_THAT(merged.names(merged.definitions.regions), ElementsAre("main", "solve"));
    EXPECT_EQ(merged.definitions.strings[merged.definitions.regions.rows[1].file], "/old/src/solve.c");
    EXPECT_THAT(merged.lines(1), ElementsAre("1 Enter solve", "1 Enter main"));
    EXPECT_THAT(outcome.out, HasSubstr("2 inexact pairs"));
    EXPECT_EQ(contents(output + "/matches.csv"),
              "kind,input,name,file,line,kept_input,kept_name,kept_file,kept_line,reason,format_version\n"
              "region,b,solve,/new/src/solve.c,14,a,solve,/old/src/solve.c,110,other source folder + lines moved,1\n"
              "region,b,main,/new/src/main.c,114,a,main,/old/src/main.c,10,other source folder + lines moved,1\n");

    EXPECT_EQ(merge({old_build, new_build}, {"--match", "exact"}).definitions.regions.size(), 4U);
    EXPECT_FALSE(std::filesystem::exists(output + "/matches.csv"));
}

TEST_F(NearMatches, SeeThroughWhatACompilerChanges) {
    const std::vector<std::pair<Function, Function>> pairs{
        {{"_ZN2ns5solveEPKci", "a.cpp"}, {"ns::solve(char const *, int)", "a.cpp"}},
        {{"int solve(int)", "a.cpp", "_Z5solvei"}, {"_Z5solvei.isra.0", "a.cpp"}},
        {{"solve", "a.c"}, {"solve.constprop.0.isra.0", "a.c"}},
        {{"solve.part.1", "a.c"}, {"solve", ""}},
        {{"solve(int) [clone .part.0] [clone .cold]", "a.cpp"}, {"solve(int)", "b/a.cpp"}},
        {{"SOLVE", "a.F90"}, {"solve_", "a.F90"}},
        {{"Solve", "a.f"}, {"solve_", ""}},
        {{"!$omp parallel @a.c:42", "a.c"}, {"!$omp parallel @src/a.c:57", "a.c"}},
    };
    for (const auto& [a, b] : pairs) {
        EXPECT_TRUE(joins(a, b)) << a.name << " and " << b.name;
    }
}

TEST_F(NearMatches, LeaveDifferentCodeApart) {
    const std::vector<std::pair<Function, Function>> pairs{
        {{"_Z5solvei", "a.cpp"}, {"_Z5solved", "a.cpp"}},
        {{"solve", "a.cpp", "_Z5solvei"}, {"solve", "a.cpp", "_Z5solved"}},
        {{"solve<int>()", "a.cpp"}, {"solve<long>()", "a.cpp"}},
        {{"init", "a.c"}, {"init", "b.c"}},
        {{"Solve", "a.c"}, {"solve", "a.c"}},
        {{"solve_", "a.c"}, {"solve", "a.c"}},
        {{"Tensor.clone", "a.py"}, {"Tensor", "a.py"}},
        {{"!$omp parallel @a.c:42", ""}, {"!$omp parallel @b.c:42", ""}},
    };
    for (const auto& [a, b] : pairs) {
        EXPECT_FALSE(joins(a, b)) << a.name << " and " << b.name;
    }
}

TEST_F(NearMatches, NeedTheSameParadigmAndRole) {
    Sample paradigm = build_with({{"f", "a.c"}}, 2);
    paradigm.definitions.regions.rows[0].paradigm = OTF2_PARADIGM_USER;
    Sample role = build_with({{"f", "a.c"}}, 3);
    role.definitions.regions.rows[0].role = OTF2_REGION_ROLE_LOOP;
    EXPECT_EQ(merge({build_with({{"f", "a.c"}}, 1), paradigm, role}).definitions.regions.size(), 3U);
}

TEST_F(NearMatches, PairConstructsByTheNearerLine) {
    const auto build = [](const char* first, const char* second) {
        Sample run = simple_run();
        run.on(0).call(300, 300, first).call(400, 400, second);
        return run;
    };
    const Sample merged =
        merge({build("!$omp for @a.c:10", "!$omp for @a.c:50"), build("!$omp for @a.c:53", "!$omp for @a.c:12")});
    EXPECT_EQ(merged.lines(1).at(2), "300 Enter !$omp for @a.c:50");
    EXPECT_EQ(merged.lines(1).at(4), "400 Enter !$omp for @a.c:10");
}

TEST_F(NearMatches, UnifyCallPathsAndContextsInTurn) {
    std::vector<Sample> builds;
    for (const std::uint32_t line : {1U, 5U}) {
        Definitions& definitions = builds.emplace_back(build_with({{"main", "a.c"}, {"f", "a.c"}}, line)).definitions;
        definitions.callpaths.add({definitions.callpaths.add({{}, Ref<Region>(0)}), Ref<Region>(1)});
        definitions.calling_contexts.add(
            {Ref<Region>(1), {}, definitions.calling_contexts.add({Ref<Region>(0), {}, {}})});
    }
    const Definitions merged = merge(builds).definitions;
    EXPECT_EQ(merged.callpaths.size(), 2U);
    EXPECT_EQ(merged.calling_contexts.size(), 2U);
}

TEST_F(NearMatches, JoinAHostWithItsFullNameButNotTwoDomains) {
    const Sample merged = merge({simple_run(1, "n01"), simple_run(1, "n01.a.org"), simple_run(1, "n01.b.org")});
    EXPECT_THAT(merged.names(merged.definitions.nodes), ElementsAre("cluster", "n01", "n01.b.org"));
    EXPECT_EQ(merged.definitions.location_groups.rows[1].node, Ref<SystemTreeNode>(1));
    EXPECT_THAT(contents(output + "/matches.csv"), HasSubstr("\nhost,b,n01.a.org,,0,a,n01,,0,"));
}

} // namespace
} // namespace froom::test
